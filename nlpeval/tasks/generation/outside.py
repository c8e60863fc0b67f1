"""Scores that were computed elsewhere, as metrics beside our own."""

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
from nlpeval.tasks.generation.score_files import SCORE, ScoreSet, read_score_files, scores_for
from nlpeval.tasks.generation.set_corpora import corpus_of_set
from nlpeval.utils.arrays import Ints
from nlpeval.utils.cache import Cache
from nlpeval.utils.wording import listed, quoted

_DESCRIBES_A_TEXT = re.compile(r"(.*_)?(ids?|len|length|count|tokens|words|chars|index|idx)")


@dataclass(frozen=True, eq=False, kw_only=True)
class MetricChoice:
    """The metrics of a request, of both kinds."""

    keys: Sequence[str]  # In the order in which they were asked for.
    specs: dict[str, Spec]  # Our own.
    outside: Mapping[str, list[Measure]]  # For each system.
    extras: Mapping[str, Sequence[object]]  # The user's columns, without those of scores.
    notices: Sequence[Notice]
    readings: Sequence[FileReading]

    def score(self, corpus: Corpus, system: int, rows: Ints) -> dict[str, Measure]:
        """Score one system's rows as a test set."""
        part = corpus_of_set(corpus, rows)
        own = {key: spec.measure(part)[system] for key, spec in self.specs.items()}
        return {key: own.get(key) or self.outside[key][system].take(rows) for key in self.keys}


def choose_metrics(dataset: Dataset, request: Request, cache: Cache) -> MetricChoice:
    """A file of scores is a metric without being asked for. A column is only offered."""
    files = cache.call(read_score_files, request.only(CANDIDATES, SCORES))
    in_files = list(dict.fromkeys(each.metric for each in files))
    if taken := [name for name in in_files if name in METRICS or ":" in name]:
        raise InputError(
            f"Scores cannot be named {quoted(taken[0])}, like one of our metrics or with a colon."
        )
    columns = {system.name: _score_columns(system) for system in dataset.systems}
    offered = list(_offered(dataset, columns))
    words = (
        list(request.get(TEXT_METRICS))
        if dataset.gold or TEXT_METRICS.name in request.options
        else []
    )
    words += (name for name in in_files if name not in map(metric_name, words))
    known = {*in_files, *(name for own in columns.values() for name in own)}
    if not (asked := [_parse(word, known, [*in_files, *offered]) for word in words]):
        raise InputError("No metric was chosen. Choose at least one.")
    measures, notices, readings = {}, list[Notice](), list[FileReading]()
    for spec in (spec for spec in asked if isinstance(spec, OutsideSpec)):
        given = [each for each in files if each.metric == spec.name]
        tables = [_scores_of(each, spec.name, given, dataset, request) for each in dataset.systems]
        values = np.array([table.values[SCORE.name] for table in tables], float)
        measures[spec.key] = outside_measures(spec, values)
        if spec.is_lower_better is None and not measures[spec.key][0].higher_is_better:
            notices.append(direction_notice(spec.name, words))
        notices += scale_warnings(spec.name, dict(zip(columns, values, strict=True)))
        notices += (notice for table in tables for notice in table.notices)
        readings += (
            replace(reading_of(table, []), columns=())
            for table in tables
            if table.system is None and given
        )
    used = set(map(metric_name, words))
    if unused := [name for name in offered if name not in used]:
        message = f"The data has columns of scores that can be metrics: {listed(unused, 8)}."
        notices.append(
            Notice(
                "outside-scores", message, remedy=SetOption(TEXT_METRICS.name, (*words, *unused))
            )
        )
    # Scores follow from the outputs, so as features they would explain any other score.
    of_scores = {
        column
        for own in columns.values()
        for name, column in own.items()
        if name in used - METRICS.keys() or name != _metric_name(column)
    }
    return MetricChoice(
        keys=list(dict.fromkeys(spec.key for spec in asked)),
        specs={spec.key: spec for spec in asked if isinstance(spec, Spec)},
        outside=measures,
        extras={name: cells for name, cells in dataset.extras.items() if name not in of_scores},
        notices=notices,
        readings=readings,
    )


def _score_columns(system: SystemOutputs) -> dict[str, str]:
    """Return the system's columns and nested fields that could hold scores, by metric."""
    free, [output] = list(system.table.free_columns()), system.table.roles[CANDIDATE.name]
    columns = (*free, *system.table.paths(free))
    return {_metric_name(without_system(column, output) or column): column for column in columns}


def _metric_name(text: str) -> str:
    """Drop the setting that an export adds. Any other colon would start one."""
    return (
        text.strip()
        .lower()
        .removesuffix(":lower=true")
        .removesuffix(":lower=false")
        .replace(":", "-")
    )


def _offered(dataset: Dataset, columns: Mapping[str, Mapping[str, str]]) -> Iterator[str]:
    """Yield the scores that every system has. A column that all share needs a metric's name."""
    shared, first = {*dataset.extras, *nested_columns(dataset.extras)}, dataset.systems[0]
    for name, column in columns[first.name].items():
        is_own = column not in shared or name != _metric_name(column) or SCORE.among([name])
        is_metric = name not in METRICS and not _DESCRIBES_A_TEXT.fullmatch(plain_name(name))
        is_everywhere = all(name in own for own in columns.values())
        if (
            is_own
            and is_metric
            and is_everywhere
            and any(first.table.column(column))
            and fits(first.table, column, kinds.SCORE)
        ):
            yield name


def _parse(word: str, known: Collection[str], offered: Sequence[str]) -> Spec | OutsideSpec:
    if (name := metric_name(word)) in METRICS:
        return parse_spec(word)
    if name in known:
        return parse_outside(word)
    raise InputError(
        f"There is no metric {quoted(word.partition(':')[0])}. Use one of: "
        f"{', '.join([*METRICS, *offered])}. For scores from another tool, give a column of that "
        "name, or their files.",
    )


def _scores_of(
    system: SystemOutputs,
    metric: str,
    given: Sequence[ScoreSet],
    dataset: Dataset,
    request: Request,
) -> Table:
    """Return the system's scores in the dataset's order: from a file, or else from a column."""
    table = scores_for(system, given, dataset, request)
    if table is None and (column := _score_columns(system).get(metric)):
        table = convert_cells(system.table.with_role(SCORE.name, column), [SCORE])
    if table is None:
        raise InputError(
            f"{system.name} has no scores for {quoted(metric)}. Give each system a file or a "
            "column of them, named after it.",
            SetOption(SCORES.name, system=system.owner, label=metric),
        )
    if blanks := np.flatnonzero(np.isnan(np.array(table.values[SCORE.name], float))).tolist():
        problem = (
            f"{quoted(metric)} has no score here for {system.name}. Give one for each segment."
        )
        raise table.error(problem, blanks[0])
    return table
