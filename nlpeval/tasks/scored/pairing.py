"""Line up the systems' rows. A row that a system lacks has no scores in it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from nlpeval.core.arrays import Mask
from nlpeval.core.notices import InputError, Notice, SetOption, warning_about
from nlpeval.core.wording import counted, joined, listed, quoted
from nlpeval.inputs.table_systems import WITHOUT
from nlpeval.tasks.scored.log import Log, Place, Row, in_order


@dataclass(frozen=True)
class Paired:
    ids: Sequence[str]
    subtasks: Sequence[str]  # Of each row.
    rows: Mapping[str, Sequence[Row]]  # By system.
    present: Mask  # Whether each system logged each row, as systems × rows.
    notices: Sequence[Notice]

    @property
    def first(self) -> Sequence[Row]:
        return next(iter(self.rows.values()))


def pair(logs: Mapping[str, Log], already_without: Sequence[str]) -> Paired:
    by_system = _under_one_subtask(logs) or {name: log.rows for name, log in logs.items()}
    first, *others = by_system.values()
    shared = [place for place in first if all(place in rows for rows in others)]
    if not shared:
        raise _nothing_shared(logs, already_without)
    documents: dict[Place, Row] = {}
    for by_place in by_system.values():
        documents |= {place: row for place, row in by_place.items() if place not in documents}
    places = sorted(documents, key=lambda place: in_order(place[0]))
    subtasks = [subtask for subtask, _ in places]
    has_several = len(set(subtasks)) > 1
    ids = [f"{subtask}/{name}" if has_several else name for subtask, name in places]
    rows = {
        name: [by_place.get(place) or _unanswered(documents[place]) for place in places]
        for name, by_place in by_system.items()
    }
    notices = [*_missing(by_system, places), *_other_documents(rows, ids)]
    present = np.array([[place in own for place in places] for own in by_system.values()])
    return Paired(ids, subtasks, rows, present, notices)


def _unanswered(row: Row) -> Row:
    return Row(input=row.input, target=row.target, identity=row.identity, fields=row.fields)


def _nothing_shared(logs: Mapping[str, Log], already_without: Sequence[str]) -> InputError:
    """The remedy keeps the most systems that have one row in common."""
    holders: dict[Place, list[str]] = {}
    by_contents: dict[str, list[str]] = {}
    for name, log in logs.items():
        by_contents.setdefault(_contents(log), []).append(name)
        for place in log.rows:
            holders.setdefault(place, []).append(name)
    told = (
        f"{joined(names)} {'have' if names[1:] else 'has'} {contents}"
        for contents, names in by_contents.items()
    )
    kept = max(holders.values(), key=len)
    others = (*already_without, *(name for name in logs if name not in kept))
    return InputError(
        f"No row is in every log: {'; '.join(told)}. Give runs of the same tasks and ids.",
        SetOption(WITHOUT.name, others if kept[1:] else None) if len(logs) > 2 else None,
    )


def _contents(log: Log) -> str:
    ids = listed((quoted(name) for _, name in log.rows), 2)
    return listed(log.subtasks, 3) + f" (ids {ids})" if any(log.subtasks) else f"the ids {ids}"


def _under_one_subtask(logs: Mapping[str, Log]) -> dict[str, dict[Place, Row]] | None:
    """Tasks of different names pair if they ask the same, as two prompts for one test set do."""
    subtasks = [log.subtasks for log in logs.values()]
    if any(len(names) > 1 for names in subtasks) or all(names == subtasks[0] for names in subtasks):
        return None
    named = (log for log in logs.values() if any(log.subtasks))
    if not set.intersection(*({row.identity for row in log.rows.values()} for log in named)):
        return None
    return {
        system: {(subtasks[0][0], name): row for (_, name), row in log.rows.items()}
        for system, log in logs.items()
    }


def _missing(by_system: Mapping[str, Mapping[Place, Row]], places: list[Place]) -> Iterator[Notice]:
    for name, rows in by_system.items():
        if missing := [place for place in places if place not in rows]:
            where = listed(dict.fromkeys(subtask for subtask, _ in missing if subtask), 3)
            evidence = f"{len(missing):,} of {len(places):,}" + (f", in {where}" if where else "")
            statement = (
                "rows that another system has are missing. Each score is on the system's own rows, "
                "and each difference is on the rows that both systems have."
            )
            yield warning_about(name, "unshared-rows", statement, evidence=evidence)


def _other_documents(rows: Mapping[str, Sequence[Row]], ids: Sequence[str]) -> Iterator[Notice]:
    (baseline, first), *others = rows.items()
    for name, its_rows in others:
        differing = [
            row_id
            for row_id, ours, theirs in zip(ids, its_rows, first, strict=True)
            if ours.identity.contradicts(theirs.identity)
        ]
        if differing:
            statement = (
                f"some ids stand for other documents than in {baseline}, so the paired tests "
                "mislead. Run both on the same data, in the same order."
            )
            evidence = f"{counted(len(differing), 'row')}: {listed(differing, 3)}"
            yield warning_about(name, "other-documents", statement, evidence=evidence)
