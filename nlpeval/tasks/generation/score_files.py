"""Files of another tool's scores: the scores in each, and the system that they belong to."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from re import escape, search

from nlpeval.core.files import File
from nlpeval.core.notices import InputError
from nlpeval.core.questions import question
from nlpeval.core.request import Request
from nlpeval.inputs.adapters.comet import read_comet
from nlpeval.inputs.dataset import Dataset, SystemOutputs
from nlpeval.inputs.load import load_table
from nlpeval.inputs.sides import join_to_system
from nlpeval.inputs.systems.naming import named_owner, owners_of, split_by_rows
from nlpeval.inputs.tables import kinds
from nlpeval.inputs.tables.cells import key, plain_name
from nlpeval.inputs.tables.roles import (
    CANDIDATE,
    ID,
    SYSTEM,
    Role,
    assign_roles,
    convert_cells,
    fits,
)
from nlpeval.inputs.tables.table import VALUE, Table
from nlpeval.tasks.common.companions import output_paths
from nlpeval.tasks.generation.arguments import CANDIDATES, SCORES
from nlpeval.utils.wording import listed, quoted

_USUAL_METRICS = (
    r"x?comet(?:_?kiwi|_qe)?\d*|bleurt|metricx|gemba|mqm|esa|human|judge|rating|correct"
)
SCORE = Role("score", f"{_USUAL_METRICS} scores? {VALUE}", kinds.SCORE, several=True)
_TEXT = replace(CANDIDATE, required=False, several=False)


@dataclass(frozen=True, eq=False, kw_only=True)
class ScoreSet:
    """One system's scores on one metric."""

    metric: str
    table: Table
    path: PurePosixPath  # What says whose they are: a system's name, or else the file's.
    is_named: bool  # Whether that is a system's name. Such scores never go to a system by order.
    owners: tuple[str, ...]  # The request's systems that hold the file.


def read_score_files(request: Request) -> list[ScoreSet]:
    owners: dict[File, tuple[str, ...]] = {}
    for system in request.systems:
        for file in system.files_in(SCORES):
            assert isinstance(file, File)
            owners[file] = (*owners.get(file, ()), system.name)
    return [scores for file, names in owners.items() for scores in _score_sets(file, names)]


def _score_sets(file: File, owners: tuple[str, ...]) -> Iterator[ScoreSet]:
    whose, _, metric = file.label.rpartition("=")
    role = replace(SCORE, usual=f"{escape(plain_name(metric))} {SCORE.usual}")
    roles = ID, SYSTEM, role, _TEXT
    table = load_table(file, roles, adapters=[read_comet])
    if not table.has_header and len(table.columns) == 2:  # `SYSTEM<TAB>score` or `ID<TAB>score`
        first, second = table.columns
        are_ids = len(set(table.keys([first]))) == len(table)
        table = table.with_role(ID.name if are_ids else SYSTEM.name, first).with_role(
            SCORE.name, second
        )
    table = assign_roles(table, roles)
    # Several columns of numbers, of which none is named like a metric, are one for each system.
    free = table.free_columns()
    columns = table.roles[SCORE.name] or [name for name in free if fits(table, name, kinds.SCORE)]
    by_system = split_by_rows(table)
    if not columns or (len(columns) > 1 and by_system):
        raise table.error(
            f"it is not clear which column holds the scores ({listed(table.columns, 12)}). Give "
            "the metric that column's name."
        )
    for system, part in (by_system or {"": table}).items():
        for column in columns:
            name = system or (column if len(columns) > 1 else whose)
            usual = search(f"_({_USUAL_METRICS})_", f"_{plain_name(f'{column} {file.path.name}')}_")
            yield ScoreSet(
                metric=metric.strip().lower() or (usual[1] if usual else SCORE.name),
                table=convert_cells(part.with_role(SCORE.name, column), [SCORE, _TEXT]),
                path=PurePosixPath(name.replace("\\", "/")) if name else file.path,
                is_named=bool(name),
                owners=owners,
            )


def scores_for(
    system: SystemOutputs, given: Sequence[ScoreSet], dataset: Dataset, request: Request
) -> Table | None:
    """Find a system's scores by output text, then by name, then by order; and join them."""
    own = [each for each in given if system.owner in each.owners]
    paths = output_paths(request, CANDIDATES)
    rivals = {
        name: paths.get(name)
        for name, owner in dataset.all_systems.items()
        if any(owner in each.owners for each in own)
    }
    if len(own) > 1:
        own = [each for each in own if not each.is_named or named_owner(each.path, rivals)]
    names = owners_of([each.path for each in own], rivals)
    placed = [each for each, name in zip(own, names, strict=True) if name == system.given_name]
    if len(placed) > 1:
        raise InputError(
            f"{system.name} has several sets of scores named {quoted(placed[0].metric)} "
            f"({listed(each.table.name for each in placed)}). Keep one, or name them apart."
        )
    texts = _comparable(system.file.column(system.file.roles[CANDIDATE.name][0]))
    same_texts = (
        each
        for each in (*placed, *given)
        if sorted(_comparable(each.table.values.get(_TEXT.name, ()))) == sorted(texts)
    )
    untold = [each for each in placed if _TEXT.name not in each.table.values]
    scores = next(iter([*untold, *same_texts, *placed]), None)
    if scores is None:
        return None
    table = replace(
        scores.table, format=f"{scores.table.format} with {system.name}'s {scores.metric}"
    )
    return _doubting_texts(
        join_to_system(dataset.table, system, table, SCORE.name), system, dataset.ids
    )


def _comparable(texts: Sequence[object]) -> list[str]:
    return [" ".join(key(str(text or "")).split()) for text in texts]


def _doubting_texts(scores: Table, system: SystemOutputs, ids: Sequence[str]) -> Table:
    if _TEXT.name not in scores.values:
        return scores
    as_written = system.table.column(system.table.roles[CANDIDATE.name][0])
    rows = zip(
        ids, *map(_comparable, (scores.values[_TEXT.name], system.outputs, as_written)), strict=True
    )
    if not (differing := [name for name, scored, *texts in rows if scored not in texts]):
        return scores
    statement = f"it scores other texts than those of {system.name}. Score these outputs again."
    evidence = f"{len(differing):,} of {len(ids):,}: {listed(differing, 3)}"
    return scores.with_notices(question(scores.name, "stale-scores", statement, evidence=evidence))
