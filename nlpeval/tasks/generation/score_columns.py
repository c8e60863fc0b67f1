"""Columns that hold another tool's scores of the outputs beside them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from nlpeval.formats.columns import CANDIDATE, ID, REFERENCE, SOURCE, SYSTEM, plain_name
from nlpeval.formats.pandas_index import unnamed_index
from nlpeval.formats.score_sets import SCORE, holds_scores
from nlpeval.formats.table import Table

_BETWEEN = "-_ .:"
_DESCRIBES_A_TEXT = re.compile(r"(.*_)?(ids?|len|length|count|tokens|words|chars|index|idx)")


@dataclass(frozen=True, eq=False, kw_only=True)
class Output:
    """Where a system's texts stand."""

    name: str  # Before any renaming.
    owner: str  # The request's system whose file this is.
    table: Table  # With its rows in the segments' order.
    column: str

    @cached_property
    def texts(self) -> list[str]:
        return self.table.texts(self.column)

    @cached_property
    def named_columns(self) -> dict[str, str]:
        """By metric, those that are named after this system, as `SYSTEM-comet` is."""
        return _named_after(self.table, self.table.require_all(CANDIDATE))[self.column]

    @cached_property
    def score_columns(self) -> dict[str, str]:
        """By metric. Where the table has no other system, any other column may be one."""
        if len(self.table.require_all(CANDIDATE)) > 1:
            return self.named_columns
        used = [*_in_roles(self.table), *self.named_columns.values(), unnamed_index(self.table)]
        others = self.table.others(used)
        fields = (path for column in others for path in self.table.paths(column))
        return {_metric_name(column): column for column in (*others, *fields)} | self.named_columns

    def with_scores_in(self, column: str) -> Table:
        """The column may be a nested field."""
        return self.table.under({SCORE.name: column}).using(SCORE, column)

    def has_metric_in(self, name: str) -> bool:
        column = self.score_columns[name]
        return could_be_a_metric(name, self.with_scores_in(column).columns.get(column, ()))


def could_be_a_metric(name: str, cells: Sequence[object]) -> bool:
    return holds_scores(cells) and not _DESCRIBES_A_TEXT.fullmatch(plain_name(name))


def with_scored_outputs(table: Table) -> Table:
    """A system's scores are no outputs, though named like them; and texts that have scores are."""
    if not table.has_header or CANDIDATE.name in {*table.chosen, *table.settled}:
        return table
    usual = table.find_all(CANDIDATE)
    columns = usual or list(table.others(_in_roles(table)))
    texts = [column for column in columns if not holds_scores(table.columns[column])]
    scored = {
        text: [
            column
            for name, column in by_metric.items()
            if could_be_a_metric(name, table.columns[column])
        ]
        for text, by_metric in _named_after(table, texts).items()
    }
    if not (scores := {column for by_metric in scored.values() for column in by_metric}):
        return table
    outputs = [column for column in usual if column not in scores]
    return table.using(CANDIDATE, *(outputs or (text for text in texts if scored[text])))


def _in_roles(table: Table) -> list[str]:
    roles = (CANDIDATE, REFERENCE, SOURCE, SYSTEM)
    in_roles = (
        column
        for role in roles
        if role.name not in table.chosen or table.has_chosen(role)  # Else it is another file's.
        for column in table.find_all(role)
    )
    return [*in_roles, *ID.among(list(table.columns))]  # Not the key, which may be any column.


def _named_after(table: Table, outputs: Sequence[str]) -> dict[str, dict[str, str]]:
    """For each of the outputs, its columns by metric. The longest name that fits has a column."""
    names = [(name.lower(), output) for output in outputs for name in _system_names(output)]
    names.sort(key=lambda pair: -len(pair[0]))
    by_output: dict[str, dict[str, str]] = {output: {} for output in outputs}
    for column in table.others(outputs):
        for name, output in names:
            if metric := _without(name, column.lower()):
                by_output[output].setdefault(_metric_name(metric), column)
                break
    return by_output


def _system_names(output: str) -> list[str]:
    """
    >>> _system_names("pred_big_lm"), _system_names("big candidate"), _system_names("big_lm")
    (['pred_big_lm', 'big_lm'], ['big candidate', 'big'], ['big_lm'])
    """
    first, _, rest = output.partition("_")
    start, _, last = output.rpartition(" ")
    short = [name for name, word in ((rest, first), (start, last)) if CANDIDATE.among([word])]
    return [output, *filter(None, short)]


def _without(system: str, column: str) -> str:
    """
    >>> _without("big", "big-comet"), _without("big", "comet_big"), _without("big", "bigger")
    ('comet', 'comet', '')
    """
    if len(column) > len(system):
        if column.startswith(system) and column[len(system)] in _BETWEEN:
            return column[len(system) :].strip(_BETWEEN)
        if column.endswith(system) and column[-len(system) - 1] in _BETWEEN:
            return column[: -len(system)].strip(_BETWEEN)
    return ""


def _metric_name(text: str) -> str:
    """Less its setting, as we export it. Any other colon would start one."""
    return text.strip().lower().partition(":lower=")[0].replace(":", "-")
