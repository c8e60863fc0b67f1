"""Estimating the mean human score from an automatic judge and a human-scored random sample.

This is PPI++ (Angelopoulos, Duchi and Zrnic, 2023). `docs/methods/statistics.md` has the formulas.
"""

import numpy as np

from nlpeval.analysis.uncertainty.intervals import score_of
from nlpeval.analysis.uncertainty.resampling import Z
from nlpeval.core.measure import Display, Interval, Measure, mean_of
from nlpeval.utils.arrays import Floats, ratio
from nlpeval.utils.row_statistics import Stats

FEWEST_LABELS = 30  # The interval is a normal approximation.
_FEW_VERDICTS = 10  # Of each kind. With fewer, or half as many errors of the judge, it fails.


def prediction_powered(judge: Floats, human: Floats) -> Measure:
    """Return a measure that estimates the mean human score over all rows.

    NaN in `judge` or `human` marks a row without that score. If the human scores lie between 0 and
    1, the estimate is a percentage.
    """
    is_judged = ~np.isnan(judge)
    is_labelled, f, y = is_judged & ~np.isnan(human), np.nan_to_num(judge), np.nan_to_num(human)
    ceiling = 100 if ((y >= 0) & (y <= 1)).all() else None
    moments = np.stack([np.ones(len(f)), f, f * f, y, y * y, f * y], axis=1)
    rest = moments[:, :3] * (is_judged & ~is_labelled)[:, None]

    def finish(totals: Floats) -> Floats:
        return np.clip(100 * _estimate(totals)[0], 0, 100) if ceiling else _estimate(totals)[0]

    def interval(stats: Stats) -> tuple[float, float]:
        size, _, ff, right, yy, fy = stats.sum(axis=0)[:6]
        rarest = min(right, size - right, 2 * (ff + yy - 2 * fy))
        if ceiling and yy == right and rarest < _FEW_VERDICTS:  # Use people's verdicts alone.
            alone = score_of(mean_of("", np.arange(round(size)) < right), seed=0)
            return alone.low or 0, alone.high or ceiling
        mean, error = ((ceiling or 1) * float(each) for each in _estimate(stats.sum(axis=0)))
        return mean - Z * error, mean + Z * error

    reason = f"it needs {FEWEST_LABELS} examples that both people and the judge scored"
    return Measure(
        Display(
            "Estimated human score", reason=reason, signature="ppi++", digits=2 if ceiling else 4
        ),
        np.hstack([moments * is_labelled[:, None], rest]),
        finish,
        scores_rows=False,
        ceiling=ceiling,
        has_missing_rows=not is_judged.all(),
        interval=Interval(custom=interval),
    )


def _estimate(totals: Floats) -> tuple[Floats, Floats]:
    """Return the estimated mean human score and its standard error.

    In the code, `f` is the judge's score and `y` is the human score.
    """
    sums = np.moveaxis(totals, -1, 0)
    labelled, others, size = sums[0], sums[6], sums[0] + sums[6]
    f, ff, y, yy, fy = ratio(sums[1:6], np.where(labelled < FEWEST_LABELS, 0, labelled))
    other_f, other_ff = ratio(sums[7:], others, 0)
    variance = ratio(sums[2] + sums[8] - ratio((sums[1] + sums[7]) ** 2, size), size - 1)
    covariance = fy - f * y
    # The judge's weight minimises the estimate's variance. It is 0 for a useless judge.
    weight = np.clip(ratio(covariance * others, size * variance, 0), 0, 1)
    of_sample = yy - y**2 - 2 * weight * covariance + weight**2 * (ff - f**2)
    of_others = weight**2 * (other_ff - other_f**2)
    error = np.sqrt(abs(ratio(of_sample, labelled) + ratio(of_others, others, 0)))
    return y + weight * (other_f - f), error
