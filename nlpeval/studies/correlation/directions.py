"""Whether lower is better in a numeric column: as the user says, and as the data suggest."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from nlpeval.core.notices import InputError, Notice, SetOption, warning
from nlpeval.metrics.options import TEXT_METRICS
from nlpeval.studies.correlation.agreement import MetricRanking, agreement_on, surely_under
from nlpeval.studies.correlation.rated import RatedRows
from nlpeval.studies.correlation.reading.ratings import Ratings
from nlpeval.utils.wording import listed, quoted


@dataclass(frozen=True)
class MetricsAndDirections:
    """The `metrics` option, split into metric names and entries of the form `NAME:lower=true`.

    Attributes:
        metrics: The entries that name a metric.
        lower_is_better: The numeric columns, or the ratings' column, in which lower is better.
    """

    metrics: Sequence[str]
    lower_is_better: frozenset[str]

    @classmethod
    def parse(cls, entries: Sequence[str], ratings: Ratings) -> "MetricsAndDirections":
        """Split the option's entries, and check that each direction is for a numeric column."""
        columns = {name.lower(): name for name in (ratings.human_column, *ratings.own_metrics)}
        metrics, lower = [], set()
        for entry in entries:
            if not (direction := re.fullmatch(r"(.*):lower=(true|false)", entry.lower())):
                metrics.append(entry)
            elif direction[1] not in columns:
                problem = f"There is no numeric column {quoted(direction[1])} to apply “lower” to."
                raise InputError(f"{problem} Choose among {listed(columns.values(), 12)}.")
            elif direction[2] == "true":
                lower.add(columns[direction[1]])
        return cls(metrics, frozenset(lower))

    def reversing(self, columns: Collection[str]) -> SetOption:
        """Return the `metrics` setting that flips whether lower is better in these columns."""
        directions = [f"{name}:lower=true" for name in sorted(self.lower_is_better ^ set(columns))]
        restored = [f"{name}:lower=false" for name in columns if name in self.lower_is_better]
        return SetOption(TEXT_METRICS.name, (*self.metrics, *directions, *restored))


def direction_notices(rated: RatedRows, choice: MetricsAndDirections) -> Iterator[Notice]:
    """Say which scores were negated, and warn about columns whose direction seems to be wrong.

    The computed metrics have a known direction, so if they all correlate negatively with the
    ratings, it is the ratings that are reversed.
    """
    is_negative = partial(surely_under, limit=0)
    measures = rated.measures.values()
    score = partial(agreement_on(rated).score, statistic=MetricRanking(rated).statistic)
    taus = [score(rated.measures[key]) for key in rated.specs]
    if any(map(is_negative, taus)) and all(each.value is None or each.value < 0 for each in taus):
        column = rated.ratings.human_column
        message = (
            f"Every metric correlates negatively with the ratings in {quoted(column)}. Is lower "
            "better there, as it is for penalties?"
        )
        yield warning("ratings-direction", message, choice.reversing([column]))
    elif names := [n for n, each in rated.columns.items() if is_negative(score(each))]:
        message = (
            f"The ratings correlate negatively with {listed(map(quoted, names))}. Is lower better "
            "there, as it is for an error rate?"
        )
        yield warning("column-direction", message, choice.reversing(names))
    if negated := [each.title for each in (rated.human, *measures) if not each.higher_is_better]:
        message = f"Lower is better for {listed(negated)}, so the scores were negated."
        yield Notice("negated", f"{message} A positive correlation always means agreement.")
