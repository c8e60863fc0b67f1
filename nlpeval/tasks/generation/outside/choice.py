"""Choosing a request's metrics among the built-in ones, columns of scores and files of scores."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from nlpeval.analysis.slices.user_columns import nested_columns
from nlpeval.core.measure import Measure
from nlpeval.core.notices import InputError, Notice, SetOption
from nlpeval.core.reading import FileReading
from nlpeval.core.request import Request
from nlpeval.inputs.dataset import Dataset, SystemOutputs
from nlpeval.inputs.systems.naming import without_system
from nlpeval.inputs.tables import kinds
from nlpeval.inputs.tables.cells import plain_name
from nlpeval.inputs.tables.roles import CANDIDATE, convert_cells, fits, reading_of
from nlpeval.inputs.tables.table import Table
from nlpeval.metrics.corpus import Corpus
from nlpeval.metrics.options import TEXT_METRICS
from nlpeval.metrics.outside import (
    OutsideSpec,
    direction_notice,
    outside_measures,
    parse_outside,
    scale_warnings,
)
from nlpeval.metrics.registry import METRICS, Spec, metric_name, parse_spec
from nlpeval.tasks.generation.arguments import CANDIDATES, SCORES
from nlpeval.tasks.generation.corpora import corpus_of_set
from nlpeval.tasks.generation.outside.files import SCORE, ScoreSet, read_score_files, scores_for
from nlpeval.utils.arrays import Ints
from nlpeval.utils.cache import Cache
from nlpeval.utils.wording import listed, quoted

_NOT_A_SCORE = re.compile(r"(.*_)?(ids?|len|length|count|tokens|words|chars|index|idx)")


@dataclass(frozen=True, eq=False, kw_only=True)
class ChosenMetrics:
    """The metrics of a request.

    Attributes:
        keys: All metrics, in the order in which they were asked for.
        specs: The built-in metrics, by key.
        outside: Each system's measure for each outside score, by key.
        extras: The user's other columns, without those that hold scores.
        notices: Notices about the outside scores.
        readings: How each file of scores was read.
    """

    keys: Sequence[str]
    specs: dict[str, Spec]
    outside: Mapping[str, list[Measure]]
    extras: Mapping[str, Sequence[object]]
    notices: Sequence[Notice]
    readings: Sequence[FileReading]

    def score(self, corpus: Corpus, system: int, rows: Ints) -> dict[str, Measure]:
        """Score one system on some rows, as a test set of their own."""
        part = corpus_of_set(corpus, rows)
        own = {key: spec.measure(part)[system] for key, spec in self.specs.items()}
        return {key: own.get(key) or self.outside[key][system].take(rows) for key in self.keys}


def choose_metrics(dataset: Dataset, request: Request, cache: Cache) -> ChosenMetrics:
    """Return the metrics that were asked for, plus one for each file of scores.

    A column of scores becomes a metric only if it is asked for. Otherwise a notice offers it.
    """
    files = cache.call(read_score_files, request.only(CANDIDATES, SCORES))
    in_files = list(dict.fromkeys(each.metric for each in files))
    if taken := [name for name in in_files if name in METRICS or ":" in name]:
        rule = "The name must have no colon, and differ from those of the built-in metrics."
        raise InputError(f"Outside scores cannot be named {quoted(taken[0])}. {rule}")
    columns = [pair for system in dataset.systems for pair in _score_columns(system).items()]
    offered = list(_offered_columns(dataset))
    uses_option = dataset.gold or TEXT_METRICS.name in request.options
    typed = list(request.get(TEXT_METRICS)) if uses_option else []
    typed += [name for name in in_files if name not in map(metric_name, typed)]
    if not (asked := [_parse(text, dict(columns), [*in_files, *offered]) for text in typed]):
        raise InputError("No metric was chosen. Choose at least one.")

    measures, notices, readings = {}, list[Notice](), list[FileReading]()
    for spec in (spec for spec in asked if isinstance(spec, OutsideSpec)):
        given, scores = [each for each in files if each.metric == spec.name], {}
        for system in dataset.systems:
            table = _score_table(system, spec.name, given, dataset, request)
            scores[system.name] = np.array(table.values[SCORE.name], float)
            notices += table.notices
            if given and table.system is None:
                readings.append(replace(reading_of(table, []), columns=()))
        measures[spec.key] = outside_measures(spec, np.array(list(scores.values())))
        if spec.is_lower_better is None and not measures[spec.key][0].higher_is_better:
            notices.append(direction_notice(spec.name, typed))
        notices += scale_warnings(spec.name, scores)

    used = set(map(metric_name, typed)) - METRICS.keys()
    if unused := [name for name in offered if name not in used]:
        message = f"These columns hold scores, and can be used as metrics: {listed(unused, 8)}."
        remedy = SetOption(TEXT_METRICS.name, (*typed, *unused))
        notices.append(Notice("outside-scores", message, remedy=remedy))
    # Scores depend on the outputs, so as features they would seem to explain any other score.
    dropped = {column for name, column in columns if name in used or name != _as_metric(column)}
    return ChosenMetrics(
        keys=list(dict.fromkeys(spec.key for spec in asked)),
        specs={spec.key: spec for spec in asked if isinstance(spec, Spec)},
        outside=measures,
        extras={name: cells for name, cells in dataset.extras.items() if name not in dropped},
        notices=notices,
        readings=readings,
    )


def _score_columns(system: SystemOutputs) -> dict[str, str]:
    """Return a system's columns and nested fields that could hold scores, by metric name."""
    free, [output] = list(system.table.free_columns()), system.table.roles[CANDIDATE.name]
    columns = (*free, *system.table.paths(free))
    return {_as_metric(without_system(column, output) or column): column for column in columns}


def _as_metric(column: str) -> str:
    """Turn a column's name into a metric's: in lower case, with no `:lower=` and no other colon."""
    return re.sub(":lower=(true|false)$", "", column.strip().lower()).replace(":", "-")


def _offered_columns(dataset: Dataset) -> Iterator[str]:
    """Yield the metrics for which every system has a column of scores.

    A column that all systems share is offered only if it has a usual name, such as `comet`.
    """
    shared, table = {*dataset.extras, *nested_columns(dataset.extras)}, dataset.systems[0].table
    first, *others = map(_score_columns, dataset.systems)
    for name, column in first.items():
        is_own = column not in shared or name != _as_metric(column) or SCORE.among([name])
        is_metric = name not in METRICS and not _NOT_A_SCORE.fullmatch(plain_name(name))
        is_offered = is_own and is_metric and all(name in columns for columns in others)
        if is_offered and any(table.column(column)) and fits(table, column, kinds.SCORE):
            yield name


def _parse(text: str, columns: Collection[str], offered: Sequence[str]) -> Spec | OutsideSpec:
    """Parse a metric as the user typed it. An error lists the built-in and `offered` metrics."""
    if (name := metric_name(text)) in METRICS:
        return parse_spec(text)
    if name in columns or name in offered:
        return parse_outside(text)
    raise InputError(
        f"There is no metric {quoted(text.partition(':')[0])}. Use one of: "
        f"{', '.join([*METRICS, *offered])}. For another tool's scores, add their column or files."
    )


def _score_table(
    system: SystemOutputs, metric: str, files: Sequence[ScoreSet], data: Dataset, request: Request
) -> Table:
    """Return a system's scores in the dataset's order: from a file, or else from a column."""
    table = scores_for(system, files, data, request)
    if table is None and (column := _score_columns(system).get(metric)):
        table = convert_cells(system.table.with_role(SCORE.name, column), [SCORE])
    if table is None:
        problem = f"{system.name} has no scores for {quoted(metric)}."
        remedy = SetOption(SCORES.name, system=system.owner, label=metric)
        raise InputError(f"{problem} Add a file or column that is named after the system.", remedy)
    if blanks := np.flatnonzero(np.isnan(np.array(table.values[SCORE.name], float))).tolist():
        problem = f"{system.name} has no score for {quoted(metric)} here. Every segment needs one."
        raise table.error(problem, blanks[0])
    return table
