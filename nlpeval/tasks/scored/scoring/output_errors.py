"""The types of error that show in an output itself, for metrics that add types of their own."""

from collections.abc import Sequence

from nlpeval.core.errors import ErrorGroup, ErrorType
from nlpeval.core.measure import mean_of
from nlpeval.tasks.scored.reading.rows import LoggedRow
from nlpeval.tasks.scored.scoring.errors import logged_repairs
from nlpeval.tasks.scored.scoring.metrics import LoggedMeasure
from nlpeval.utils.arrays import Mask


def output_errors(rows: Sequence[LoggedRow], is_right: Mask, metric: str) -> dict[ErrorType, Mask]:
    """Return the wrong rows that have each type of error other than wrong content."""
    logged = LoggedMeasure(mean_of("", is_right), lambda: mean_of("", [True] * len(rows)))
    repairs = logged_repairs(rows, {metric: logged}, metric)
    return {each.error: each.rows for each in repairs if each.error.group != ErrorGroup.CONTENT}
