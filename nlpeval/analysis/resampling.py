"""Random weightings of rows, a chunk at a time so that memory stays flat."""

from collections.abc import Iterator, Sequence
from statistics import NormalDist

import numpy as np

from nlpeval.core.arrays import Floats, defined
from nlpeval.core.measure import Measure
from nlpeval.core.stopping import stoppable

RESAMPLES = 1000
TRIALS = 10_000
FEWEST_ROWS = 3  # For an interval that rests on how the rows vary.
Z = NormalDist().inv_cdf(0.975)
_CHUNK = 500_000
_UNSEEN_WEIGHT = 2.0


def chunks(count: int, rows: int) -> Iterator[int]:
    size = max(1, _CHUNK // max(rows, 1))
    return (min(size, count - done) for done in stoppable(range(0, count, size)))


def resamples_for(tests: int) -> int:
    """Enough that the smallest p-value is still below 0.02 once it is corrected for these tests."""
    return max(RESAMPLES, 50 * tests)


def bootstrap_weights(rows: int, seed: int, count: int = RESAMPLES) -> Iterator[Floats]:
    """How often each row is drawn. The draws depend on nothing but the arguments."""
    random = np.random.default_rng(seed)
    for size in chunks(count, rows):
        drawn = random.integers(rows, size=(size, rows)) + rows * np.arange(size)[:, None]
        yield np.bincount(drawn.ravel(), minlength=size * rows).reshape(size, rows).astype(float)


def bootstrap(measures: Sequence[Measure], seed: int, count: int = RESAMPLES) -> list[Floats]:
    """Each measure's scores on the same resamples of the rows."""
    pooled = [
        [measure.pool(weights, measure.stats) for measure in measures]
        for weights in bootstrap_weights(len(measures[0]), seed, count)
    ]
    draws = []
    for measure, parts in zip(measures, zip(*pooled, strict=True), strict=True):
        totals = np.vstack(parts)
        if (unseen := measure.unseen) is not None:
            random = np.random.default_rng([seed, 1])
            totals += random.poisson(_UNSEEN_WEIGHT / len(unseen), (count, len(unseen))) @ unseen
        draws.append(measure.finish(totals))
    return draws


def percentile_interval(
    value: float, draws: Floats, rows: int
) -> tuple[float | None, float | None]:
    """Hesterberg's expanded percentiles, since the plain ones are too narrow on few rows.

    Each tail is Φ(−t·√(n / (n − 1))), where t is Student's 97.5th percentile for n − 1 degrees.
    """
    from scipy.special import stdtrit

    draws = draws[np.isfinite(draws)]
    if rows < FEWEST_ROWS or len(draws) < RESAMPLES / 2:
        return None, None
    t = float(stdtrit(rows - 1, 0.975))
    tail = NormalDist().cdf(-t * (rows / (rows - 1)) ** 0.5)
    low, high = np.quantile(draws, [tail, 1 - tail])
    return defined(min(low, value)), defined(max(high, value))


def share_as_extreme(draws: Floats, observed: float) -> float:
    """A two-sided p-value from draws under the null hypothesis. No difference gives 1."""
    draws = draws[np.isfinite(draws)]
    return float((1 + (abs(draws) >= abs(observed) - 1e-12).sum()) / (1 + len(draws)))


def holm(p_values: Sequence[float], tested: int | None = None) -> list[float]:
    """Holm's correction. `tested` also counts tests whose p-values were too large to keep.

    >>> holm([0.01, 0.04, 0.03])
    [0.03, 0.06, 0.06]
    """
    order = np.argsort(p_values)
    corrected = np.empty(len(order))
    scaled = np.asarray(p_values)[order] * ((tested or len(order)) - np.arange(len(order)))
    corrected[order] = np.minimum(1, np.maximum.accumulate(scaled))
    return [float(p) for p in corrected]
