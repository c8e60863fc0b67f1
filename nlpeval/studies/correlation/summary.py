"""The headline of the correlation study: which metric to use, and how sure that is."""

from collections.abc import Iterator
from math import comb

from nlpeval.metrics.registry import METRICS
from nlpeval.studies.correlation.agreement import (
    FOR_SYSTEMS,
    PAIRWISE,
    SOFT_PAIRWISE,
    STATISTICS,
    TIE_CALIBRATED,
    Ranking,
    agreement_on,
)
from nlpeval.studies.correlation.rated import RatedRows
from nlpeval.utils.wording import capitalised, figure, format_interval, listed, p_value

DIGITS = 3
# Without ties, a tau of 0.2 orders 60% of pairs as the ratings do.
_WEAK_UNDER = {"kendall": 0.2, "kappa": 0.4}
_BACKWARDS = 0.25  # The share of pairs of systems that are in the right order.
_FEWEST_PAIRS = 6  # Four systems. Three are in reverse order by chance one time in six.


def headline(rated: RatedRows, statistic: str) -> Iterator[str]:
    """Yield the sentences that sum up one statistic on the kept rows, the advice first."""
    ranking, name = Ranking(rated, statistic), STATISTICS[statistic]
    best, score = next(iter(ranking.scores.items()))
    if score.value is None:
        yield f"{capitalised(name)} is undefined: {score.reason}."
        return
    interval = format_interval(score.low, score.high, DIGITS)
    value = f"{name} {figure(score.value, DIGITS)}"
    value += f", 95% confidence interval {interval}" if interval else ""
    if score.value <= 0:
        yield f"No metric agrees with {rated.raters} (at best {value}). Is a low rating good?"
        return
    systems = Ranking(rated, SOFT_PAIRWISE)
    has_two_uses = statistic not in FOR_SYSTEMS and systems.ranks.get(best, 1) > 1
    yield _advice(rated, ranking, value, " for single outputs" if has_two_uses else "")
    baseline = agreement_on(rated).all_ties() if statistic == TIE_CALIBRATED else None
    if baseline is not None:
        yield f"Calling every pair of outputs a tie scores {figure(baseline.value, DIGITS)}."
    if score.value < _WEAK_UNDER.get(statistic, 0):
        yield "The agreement is weak, so do not rely on the score of a single output."
    if has_two_uses:
        better = rated.titles[systems.with_rank(1)[0]]
        yield f"For ranking systems, {better} is significantly better."
    yield from _backwards(rated)
    metric = rated.specs[best].metric if best in rated.specs else METRICS.get(best)
    if metric and metric.developed_on:
        yield f"“{metric.title}” was developed on {metric.developed_on}."


def _advice(rated: RatedRows, ranking: Ranking, value: str, scope: str) -> str:
    best, *others = ranking.ranks
    titles = rated.titles
    title = titles[best] if ranking.statistic in FOR_SYSTEMS else rated.verdict_title(best)
    if not others:
        return f"Agreement of {title} with {rated.raters}: {value}."
    if (p := ranking.p(best, others[0])) is None:
        return f"{title} agrees best with {rated.raters} ({value}), on too little data for a test."
    if len(tied := ranking.with_rank(1)) == 1:
        return (
            f"Use {title}{scope}: it agrees best with {rated.raters} ({value}). Its lead over "
            f"{titles[others[0]]} is significant ({p_value(p)})."
        )
    names, which = listed(titles[key] for key in tied), "any of them" if tied[2:] else "either"
    return (
        f"{names} are tied, so use {which}{scope}. {title} agrees best with {rated.raters} "
        f"({value}), but its lead over {titles[others[0]]} is not significant ({p_value(p)})."
    )


def _backwards(rated: RatedRows) -> Iterator[str]:
    """Name the metric that ranks the systems worst, if its order is clearly the reverse."""
    pairs = comb(len(agreement_on(rated).systems), 2)
    if pairs < _FEWEST_PAIRS or not (ranking := Ranking(rated, PAIRWISE)).ranks:
        return
    score = ranking.scores[worst := list(ranking.ranks)[-1]]
    if score.value is not None and score.value <= _BACKWARDS and (score.high or 0) < 0.5:
        yield (
            f"{rated.titles[worst]} ranks the systems nearly backwards: it orders "
            f"{round(score.value * pairs)} of {pairs} pairs correctly."
        )
