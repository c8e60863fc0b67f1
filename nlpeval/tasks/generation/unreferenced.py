"""Outside scores need no references. Blank ones then stand in, so that files are read as ever."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from nlpeval.analysis.user_columns import with_columns
from nlpeval.core.evaluation import Features
from nlpeval.core.notices import Notice, SetOption
from nlpeval.core.reading import FileReading
from nlpeval.core.request import Request
from nlpeval.formats.columns import CANDIDATE, REFERENCE
from nlpeval.formats.records import with_column
from nlpeval.formats.table import Table
from nlpeval.metrics.options import TEXT_METRICS
from nlpeval.metrics.registry import METRICS, metric_name
from nlpeval.tasks.derived import E
from nlpeval.tasks.generation.arguments import REFERENCES, SCORES
from nlpeval.tasks.generation.features import source_features

STAND_IN = "(no references)"  # The name of their column, and of a table that is made for them.
_NO_REFERENCES = Notice(
    "no-references",
    "There are no references, so there are only the outside scores, and no output checks.",
    remedy=SetOption(REFERENCES.name),
)


def needs_references(request: Request) -> bool:
    """Files of scores take the place of the default metrics, but of no metric that was chosen."""
    if TEXT_METRICS.name not in request.options:
        return not any(system.files_in(SCORES) for system in request.systems)
    return any(metric_name(word) in METRICS for word in request.get(TEXT_METRICS))


def with_blank_references(table: Table) -> Table:
    return with_column(table, STAND_IN, [""] * len(table)).using(REFERENCE, STAND_IN)


def gold_like(tables: Sequence[Table]) -> Table:
    """The rows of the first, with the columns on which all agree."""
    table, *others = tables
    columns = {
        name: cells
        for name, cells in table.others(table.find_all(CANDIDATE)).items()
        if all(
            sorted(map(str, each.columns.get(name, cells))) == sorted(map(str, cells))
            for each in others
        )
    }
    gold = replace(table, columns=columns, system=None, notices=(), format=STAND_IN)
    return with_blank_references(gold.using(CANDIDATE))


def without_stand_in(readings: Sequence[FileReading]) -> Iterator[FileReading]:
    for reading in readings:
        if reading.format != STAND_IN:
            roles = {
                role: () if STAND_IN in columns else columns
                for role, columns in reading.roles.items()
            }
            columns = tuple(column for column in reading.columns if column != STAND_IN)
            yield replace(reading, roles=roles, columns=columns)


def without_references(
    evaluation: E, sources: Sequence[str] | None, notices: Sequence[Notice]
) -> E:
    """Less all that is found from references. `notices` are those that are not about them."""
    inputs = sources or [""] * len(evaluation)

    def features() -> Features:
        return with_columns(source_features(sources) if sources else {}, evaluation.extras)

    return replace(
        evaluation,
        inputs=inputs,
        identities=(),
        texts={"source": sources} if sources else {},
        describe=features,
        filters={},
        systems=[replace(system, describe=dict, check=dict) for system in evaluation.systems],
        notices=[*notices, _NO_REFERENCES],
    )
