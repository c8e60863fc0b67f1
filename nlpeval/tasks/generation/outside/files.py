"""Files of scores from another tool: reading them, and finding the system that each belongs to."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from nlpeval.core.files import File
from nlpeval.core.notices import InputError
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

_USUAL_NAMES = r"x?comet(?:_?kiwi|_qe)?\d*|bleurt|metricx|gemba|mqm|esa|human|judge|rating|correct"
SCORE = Role("score", f"{_USUAL_NAMES} scores? {VALUE}", kinds.SCORE, several=True)
_TEXT = replace(CANDIDATE, required=False, several=False)


@dataclass(frozen=True, eq=False, kw_only=True)
class ScoreSet:
    """One system's scores on one metric, as read from a file.

    Attributes:
        metric: The metric's name, in lower case.
        table: The scores and, if the file has them, the texts that were scored.
        path: What identifies the system: its name if the file or its label gives one, and
            otherwise the file's path.
        is_named: Whether `path` is a system's name. Such scores are never assigned by order.
        owners: The names of the request's systems that the file was given for.
    """

    metric: str
    table: Table
    path: PurePosixPath
    is_named: bool
    owners: Sequence[str]


def read_score_files(request: Request) -> list[ScoreSet]:
    """Read each of a request's score files once."""
    owners: dict[File, list[str]] = {}
    for system in request.systems:
        for file in system.files_in(SCORES):
            assert isinstance(file, File)
            owners.setdefault(file, []).append(system.name)
    return [scores for file, names in owners.items() for scores in _score_sets(file, names)]


def _score_sets(file: File, owners: Sequence[str]) -> Iterator[ScoreSet]:
    """Yield the scores of each system in a file. Its label is `METRIC` or `SYSTEM=METRIC`."""
    labelled_system, _, metric = file.label.rpartition("=")
    role = replace(SCORE, usual=f"{re.escape(plain_name(metric))} {SCORE.usual}")
    roles = ID, SYSTEM, role, _TEXT
    table = load_table(file, roles, adapters=[read_comet])
    if not table.has_header and len(table.columns) == 2:  # `SYSTEM<TAB>score` or `ID<TAB>score`
        first, second = table.columns
        first_role = ID if len(set(table.keys([first]))) == len(table) else SYSTEM
        table = table.with_role(first_role.name, first).with_role(SCORE.name, second)
    table = assign_roles(table, roles)
    # If no column is named like a metric, each column of numbers holds one system's scores.
    numeric = (name for name in table.free_columns() if fits(table, name, kinds.SCORE))
    columns, by_system = table.roles[SCORE.name] or list(numeric), split_by_rows(table)
    if not columns or (len(columns) > 1 and by_system):
        problem = f"it is not clear which column holds the scores ({listed(table.columns, 12)})."
        raise table.error(f"{problem} Use that column's name as the metric's name.")
    for system, part in (by_system or {"": table}).items():
        for column in columns:
            name = system or (column if len(columns) > 1 else labelled_system)
            words = plain_name(f"{column} {file.path.name}")
            usual = re.search(f"_({_USUAL_NAMES})_", f"_{words}_")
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
    """Find a system's scores by output text, then by name, then by argument order.

    Returns the scores in the order of the dataset's rows, or `None` if none are the system's.
    """
    chosen = _by_name_or_order(system, given, dataset, request)
    if chosen is None or _TEXT.name in chosen.table.values:
        outputs = sorted(_outputs_as_written(system.file))
        options = [chosen, *given] if chosen else given
        chosen = next((each for each in options if sorted(_texts(each.table)) == outputs), chosen)
    if chosen is None:
        return None
    described = f"{chosen.table.format} with {system.name}'s {chosen.metric}"
    table = replace(chosen.table, format=described)
    return _check_texts(join_to_system(dataset.table, system, table, SCORE.name), system, dataset)


def _by_name_or_order(
    system: SystemOutputs, given: Sequence[ScoreSet], dataset: Dataset, request: Request
) -> ScoreSet | None:
    """Match sets of scores to systems by name or by argument order, and return this system's."""
    own = [each for each in given if system.owner in each.owners]
    owners = {name for each in own for name in each.owners}
    paths = output_paths(request, CANDIDATES)
    rivals = {name: paths.get(name) for name, by in dataset.all_systems.items() if by in owners}
    if len(own) > 1:
        own = [each for each in own if not each.is_named or named_owner(each.path, rivals)]
    names = owners_of([each.path for each in own], rivals)
    found = [each for each, name in zip(own, names, strict=True) if name == system.given_name]
    if len(found) > 1:
        raise InputError(
            f"{system.name} has several sets of scores named {quoted(found[0].metric)} "
            f"({listed(each.table.name for each in found)}). Keep one, or rename the others."
        )
    return found[0] if found else None


def _check_texts(scores: Table, system: SystemOutputs, dataset: Dataset) -> Table:
    """Attach a question for the user if the texts that were scored are not the system's outputs."""
    if not (texts := _texts(scores)):
        return scores
    cleaned, as_written = _comparable(system.outputs), _outputs_as_written(system.table)
    rows = zip(dataset.ids, texts, cleaned, as_written, strict=True)
    if not (differing := [name for name, scored, *outputs in rows if scored not in outputs]):
        return scores
    statement = (
        f"its scores were computed on other texts than those of {system.name}. Run the other "
        "tool again on this system's outputs."
    )
    evidence = f"{len(differing):,} of {len(texts):,} differ: {listed(differing, 3)}"
    return scores.asking("stale-scores", statement, evidence=evidence)


def _texts(scores: Table) -> list[str]:
    return _comparable(scores.values.get(_TEXT.name, ()))


def _outputs_as_written(outputs: Table) -> list[str]:
    return _comparable(outputs.column(outputs.roles[CANDIDATE.name][0]))


def _comparable(texts: Sequence[object]) -> list[str]:
    return [" ".join(key(str(text or "")).split()) for text in texts]
