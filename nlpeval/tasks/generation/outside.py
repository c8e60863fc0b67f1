"""Scores that were computed elsewhere, as metrics beside our own."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from nlpeval.core.arrays import Ints
from nlpeval.core.measure import Measure
from nlpeval.core.notices import InputError, Notice, SetOption
from nlpeval.core.reading import FileReading
from nlpeval.core.request import Cache, Request
from nlpeval.core.wording import listed, quoted
from nlpeval.formats.records import nested_columns
from nlpeval.formats.score_sets import SCORE, scores_in
from nlpeval.formats.table import Table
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
from nlpeval.tasks.generation.score_columns import Output
from nlpeval.tasks.generation.score_files import GivenScores, lined_up, read_score_files, scores_for
from nlpeval.tasks.generation.segments import Segments
from nlpeval.tasks.generation.set_corpora import corpus_of_set


@dataclass(frozen=True, eq=False, kw_only=True)
class MetricChoice:
    """The metrics of a request, of both kinds."""

    keys: Sequence[str]  # In the order in which they were asked for.
    specs: dict[str, Spec]  # Our own.
    outside: Mapping[str, list[Measure]]  # For each system.
    extras: Mapping[str, Sequence[object]]  # The user's columns, less those of scores.
    notices: Sequence[Notice]
    readings: Sequence[FileReading]

    def score(self, corpus: Corpus, system: int, rows: Ints) -> dict[str, Measure]:
        """Score one system's rows as a test set."""
        part = corpus_of_set(corpus, rows)
        own = {key: spec.measure(part)[system] for key, spec in self.specs.items()}
        return {key: own.get(key) or self.outside[key][system].take(rows) for key in self.keys}


def choose_metrics(segments: Segments, request: Request, cache: Cache) -> MetricChoice:
    """A file of scores is a metric without being asked for. A column is offered."""
    files = cache.call(read_score_files, request.only(CANDIDATES, SCORES))
    if taken := [name for name in files if name in METRICS or ":" in name]:
        problem = (
            "one of our own metrics has that name" if taken[0] in METRICS else "it has a colon"
        )
        raise InputError(f"Scores cannot be named {quoted(taken[0])}: {problem}. Choose another.")
    offered = _offered(segments)
    in_columns = {name for output in segments.outputs.values() for name in output.score_columns}
    words = _words(request, files, segments)
    asked = [_parse(word, {*files, *in_columns}, [*files, *offered]) for word in words]
    if not asked:
        raise InputError("No metric was chosen. Choose at least one.")
    outside = [spec for spec in asked if isinstance(spec, OutsideSpec)]
    measures, from_files, doubts = {}, [], list[Notice]()
    for spec in outside:
        given = files.get(spec.name, [])
        tables = [
            _table_of(spec.name, each, given, segments, request)
            for each in segments.outputs.values()
        ]
        values = np.array([scores_in(table, table.require(SCORE)) for table, _ in tables])
        measures[spec.key] = outside_measures(spec, values)
        if spec.is_lower_better is None and not measures[spec.key][0].higher_is_better:
            doubts.append(direction_notice(spec.name, words))
        doubts += scale_warnings(spec.name, dict(zip(segments.outputs, values, strict=True)))
        from_files += [table for table, is_file in tables if is_file]
    used = {spec.name for spec in outside}
    of_scores = _score_columns(segments, used)
    unused = [name for name in offered if name not in used]
    return MetricChoice(
        keys=list(dict.fromkeys(spec.key for spec in asked)),
        specs={spec.key: spec for spec in asked if isinstance(spec, Spec)},
        outside=measures,
        extras={name: cells for name, cells in segments.extras.items() if name not in of_scores},
        notices=[
            *(each for table in from_files for each in table.notices),
            *doubts,
            *_offer(unused, words),
        ],
        readings=[table.reading(()) for table in from_files],
    )


def _words(request: Request, in_files: Collection[str], segments: Segments) -> list[str]:
    is_chosen = TEXT_METRICS.name in request.options
    words = request.get(TEXT_METRICS) if is_chosen or segments.has_references else ()
    named = set(map(metric_name, words))
    return [*words, *(name for name in in_files if name not in named)]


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


def _table_of(
    metric: str, output: Output, given: Sequence[GivenScores], segments: Segments, request: Request
) -> tuple[Table, bool]:
    """In the segments' order, and whether it is a file of scores. That wins over a column."""
    if given and (scores := scores_for(output, given, segments.all_outputs, request)):
        return lined_up(scores, output, segments.ids), True
    if column := output.score_columns.get(metric):
        return output.with_scores_in(column), False
    is_held = any(output.owner in each.owners for each in given)
    why = ": none of those given have its name or its texts" if is_held else ""
    raise InputError(
        f"{output.name} has no scores for {quoted(metric)}{why}. Give every system a file or a "
        "column of them.",
        SetOption(SCORES.name, system=output.owner, label=metric),
    )


def _offered(segments: Segments) -> list[str]:
    """What every system has. A column that describes the segments needs a metric's name."""

    shared = {*segments.extras, *nested_columns(segments.extras)}

    def of(output: Output) -> Iterator[str]:
        for name, column in output.score_columns.items():
            is_own = column not in shared or name in output.named_columns
            if (is_own or SCORE.among([name])) and output.has_metric_in(name):
                yield name

    first, *others = (list(of(output)) for output in segments.outputs.values())
    return [name for name in first if name not in METRICS and all(name in each for each in others)]


def _score_columns(segments: Segments, used: Collection[str]) -> set[str]:
    """They follow from the outputs, so they would explain any score by itself."""
    return {
        column
        for output in segments.all_outputs
        for name, column in output.score_columns.items()
        if name in used or (name in output.named_columns and output.has_metric_in(name))
    }


def _offer(names: Sequence[str], asked: Sequence[str]) -> Iterator[Notice]:
    if names:
        yield Notice(
            "outside-scores",
            f"The data has columns of scores that can stand as metrics: {listed(names, 8)}.",
            remedy=SetOption(TEXT_METRICS.name, (*asked, *names)),
        )
