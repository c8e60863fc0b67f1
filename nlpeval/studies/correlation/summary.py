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
    MetricRanking,
    agreement_on,
    surely_under,
)
from nlpeval.studies.correlation.rated import RatedRows
from nlpeval.utils.wording import (
    SIGNIFICANCE,
    capitalised,
    figure,
    format_interval,
    listed,
    p_value,
)

DIGITS = 3
# Without ties, a tau of 0.2 orders 60% of pairs as the ratings do.
_WEAK_UNDER = {"kendall": 0.2, "kappa": 0.4}
_BACKWARDS = 0.25  # The share of pairs of systems that are in the right order.
_FEWEST_PAIRS = 6  # Four systems. Three are in reverse order by chance one time in six.


def headline(rated: RatedRows, statistic: str) -> Iterator[str]:
    """Yield the headline's sentences for one statistic, starting with which metric to use."""
    ranking, name = MetricRanking(rated, statistic), STATISTICS[statistic]
    best, score = next(iter(ranking.scores.items()))
    if score.value is None:
        yield f"{capitalised(name)} is undefined: {score.reason}."
        return
    interval = format_interval(score.low, score.high, DIGITS)
    value = f"{name} {figure(score.value, DIGITS)}, "
    value += f"95% confidence interval {interval}" if interval else "with no interval because"
    value += f" {score.interval_note}" if score.interval_note else ""
    if min(score.value, 1 if score.low is None else score.low) <= 0:
        yield f"No metric agrees with {rated.raters} better than chance (at best {value})."
        return
    systems = MetricRanking(rated, SOFT_PAIRWISE)
    leader = next(iter(systems.scores))
    has_two_uses = statistic not in FOR_SYSTEMS and systems.differ(leader, best)
    yield _advice(rated, ranking, value, " for single outputs" if has_two_uses else "")
    if statistic == TIE_CALIBRATED:
        baseline = figure(agreement_on(rated).all_ties().value, DIGITS)
        yield f"Calling every pair of outputs a tie scores {baseline}."
    if score.value < _WEAK_UNDER.get(statistic, 0):
        yield "The agreement is weak, so do not rely on the score of a single output."
    if has_two_uses:
        test = p_value(systems.lead(leader, best).p or 0)
        yield f"For ranking systems, {rated.titles[leader]} is significantly better ({test})."
    yield from _system_orders(rated, leader if has_two_uses else best)
    metric = rated.specs[best].metric if best in rated.specs else METRICS.get(best)
    if metric and metric.developed_on:
        yield f"“{metric.title}” was developed on {metric.developed_on}."


def _advice(rated: RatedRows, ranking: MetricRanking, value: str, scope: str) -> str:
    best, *others = (rated.titles[key] for key in ranking.ranks)
    if not others:
        return f"Agreement of {best} with {rated.raters}: {value}."
    lead = ranking.lead(*list(ranking.ranks)[:2])
    agrees = f"agrees best with {rated.raters} ({value})"
    if lead.p is None or (lead.low is None and lead.value and lead.p >= SIGNIFICANCE):
        return f"{best} {agrees}, on too little data for a test."
    test = p_value(lead.p, lead.p_is_bound)
    if (tied := len(ranking.with_rank(1))) == 1:
        return f"Use {best}{scope}: it {agrees}. Its lead over {others[0]} is significant ({test})."
    names, which = listed([best, *others][:tied]), "any of them" if tied > 2 else "either"
    return (
        f"{names} are tied, so use {which}{scope}. {best} {agrees}, but its lead over "
        f"{others[0]} is not significant ({test})."
    )


def _system_orders(rated: RatedRows, advised: str) -> Iterator[str]:
    """Say how well the recommended metric ranks the systems, and if any ranks them backwards."""
    pairs = comb(len(agreement_on(rated).systems), 2)
    if pairs < _FEWEST_PAIRS or advised not in (ranking := MetricRanking(rated, PAIRWISE)).ranks:
        return
    right = {key: round((ranking.scores[key].value or 0) * pairs) for key in ranking.ranks}
    yield f"{rated.titles[advised]} orders {right[advised]} of {pairs} pairs of systems correctly."
    worst = list(right)[-1]
    if right[worst] <= _BACKWARDS * pairs and surely_under(ranking.scores[worst], 0.5):
        yield f"{rated.titles[worst]} ranks them nearly backwards ({right[worst]} of {pairs})."
