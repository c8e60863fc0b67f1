"""Whether lower is better in a column: as the user says, and as the correlations suggest."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from nlpeval.core.notices import InputError, Notice, SetOption, warning
from nlpeval.core.score import Score
from nlpeval.metrics.options import TEXT_METRICS
from nlpeval.studies.correlation.reading import Ratings
from nlpeval.utils.wording import listed, quoted

_LOWER, _HIGHER = ":lower=true", ":lower=false"


class Directions(NamedTuple):
    metrics: list[str]  # Those that were asked for, less the ones that only give a direction.
    lower_is_better: frozenset[str]  # Columns.


def read_directions(asked: Sequence[str], ratings: Ratings) -> Directions:
    """`NAME:lower=true` among the metrics is about a numeric column, or about the ratings."""
    columns = {name.lower(): name for name in (ratings.human_column, *ratings.own_metrics)}
    metrics, lower = [], set()
    for spelling in asked:
        if not spelling.lower().endswith((_LOWER, _HIGHER)):
            metrics.append(spelling)
            continue
        name = spelling.rpartition(":")[0]
        if name.lower() not in columns:
            raise InputError(
                f"There is no numeric column {quoted(name)} to give a direction. Choose among "
                f"{listed(columns.values(), 12)}."
            )
        if spelling.lower().endswith(_LOWER):
            lower.add(columns[name.lower()])
    return Directions(metrics, frozenset(lower))


def direction_warnings(
    asked: Sequence[str],
    *,
    human_column: str,
    of_metrics: Sequence[Score],
    of_columns: Mapping[str, Score],
) -> list[Notice]:
    """The scores are Kendall's tau with the ratings. Only our metrics have a known direction."""

    def is_backwards(tau: Score) -> bool:
        return tau.high is not None and tau.high < 0

    known = [tau for tau in of_metrics if tau.value is not None]
    if any(map(is_backwards, known)) and all((tau.value or 0) < 0 for tau in known):
        message = (
            f"Every metric runs against the ratings in {quoted(human_column)}. Are those the other "
            "way round, as penalties are?"
        )
        return [warning("ratings-direction", message, _turning(asked, [human_column]))]
    if backwards := [name for name, tau in of_columns.items() if is_backwards(tau)]:
        message = (
            f"The ratings run against {listed(map(quoted, backwards))}. Is that the other way "
            "round, as an error rate is?"
        )
        return [warning("column-direction", message, _turning(asked, backwards))]
    return []


def _turning(asked: Sequence[str], columns: Sequence[str]) -> SetOption:
    """The same metrics, with these columns' directions reversed."""
    metrics = list(asked)
    for column in columns:
        was_lower = f"{column}{_LOWER}".lower() in map(str.lower, metrics)
        stated = (f"{column}{_LOWER}".lower(), f"{column}{_HIGHER}".lower())
        metrics = [spelling for spelling in metrics if spelling.lower() not in stated]
        metrics.append(column + (_HIGHER if was_lower else _LOWER))
    return SetOption(TEXT_METRICS.name, tuple(metrics))
