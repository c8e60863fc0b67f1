"""How much each kind of change lowers a metric's score, and how often.

The *cost* of a change is how much worse the changed text scores. A change is *noticed* if its cost
is above zero. A harmful change is *caught* if it also costs more than every harmless rewording of
the same text.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from nlpeval.analysis.uncertainty.intervals import score_of
from nlpeval.core.evaluation import cached_analysis, cached_for_all_rows
from nlpeval.core.measure import mean_of
from nlpeval.core.score import Record, Score
from nlpeval.studies.stress.contrasts import TIE
from nlpeval.studies.stress.examples import ContrastRows
from nlpeval.studies.stress.perturbations import HARMLESS, SURFACE
from nlpeval.utils.arrays import Floats

CONTROL = "base"  # The severity of DEMETR's control items, which are left out of the means.


@dataclass(frozen=True)
class ChangeCosts:
    """How much each change to a text worsens one metric's score (its cost). NaN means undefined.

    Attributes:
        of_change: How much worse the changed text scores than the good one.
        excess: That cost minus the highest positive cost of a harmless rewording of the same text.
        rewording: Maps a harmful change's row to the row of its text's costliest rewording.
    """

    of_change: Floats
    excess: Floats
    rewording: Mapping[int, int]


@dataclass(frozen=True)
class Sensitivity:
    """One metric's results on one kind of change.

    Attributes:
        group: Harmful or harmless, or a challenge set's severity.
        examples: The number of changed texts.
        noticed: The percentage of the changes that worsen the score at all.
        cost: The mean amount by which a change worsens the score.
        compared: The number of changes whose text also has a harmless rewording.
        caught: The percentage of the `compared` changes that worsen the score more than every
            harmless rewording of the same text does.
    """

    group: str
    examples: int
    noticed: Score
    cost: float | None
    compared: int
    caught: Score

    def to_dict(self) -> Record:
        """Return the results under the keys that the JSON and the tables use."""
        noticed, caught = self.noticed, self.caught
        record: Record = {"group": self.group, "examples": self.examples}
        record |= {"accuracy": noticed.value, "low": noticed.low, "high": noticed.high}
        record |= {"cost": self.cost, "above_harmless": caught.value, "compared": self.compared}
        record |= {"above_harmless_low": caught.low, "above_harmless_high": caught.high}
        return record | ({"reason": noticed.reason} if noticed.reason else {})


@cached_for_all_rows
def change_costs(rows: ContrastRows, key: str) -> ChangeCosts:
    """Return how much each change worsens one metric's score.

    This covers all rows, because a filter may select a change but not its text's rewordings.
    """
    measure = rows.measure(key)
    good, changed = measure.sign * measure.each()[np.transpose(rows.contrast_set.segments)]
    of_change = good - changed
    rewordings, costliest = defaultdict(list), {}
    for row, each in enumerate(rows.contrasts):
        if each.group == HARMLESS and each.phenomenon not in SURFACE:
            rewordings[each.references, each.acceptable].append(row)
    for row, each in enumerate(rows.contrasts):
        if each.group != HARMLESS and (of_text := rewordings[each.references, each.acceptable]):
            costliest[row] = max(of_text, key=of_change.__getitem__)
    # A rewording may raise the score, but a harmful change must still cost something.
    thresholds = np.full(len(of_change), np.nan)
    thresholds[list(costliest)] = np.maximum(of_change[list(costliest.values())], 0)
    return ChangeCosts(of_change, of_change - thresholds, costliest)


@cached_analysis
def sensitivities(rows: ContrastRows, key: str) -> dict[str, Sensitivity]:
    """Return one metric's results on the selected rows, for each kind of change."""
    costs, reason = change_costs(rows, key), rows.measure(key).display.reason

    def share_positive(values: Floats) -> Score:
        return score_of(mean_of("Share", values > TIE, counts=~np.isnan(values), reason=reason), 0)

    def sensitivity(members: list[int]) -> Sensitivity:
        of_change = costs.of_change[members]
        return Sensitivity(
            group=rows.contrasts[members[0]].group,
            examples=len(members),
            noticed=share_positive(of_change),
            cost=None if np.isnan(of_change).all() else float(np.nanmean(of_change)),
            compared=sum(row in costs.rewording for row in members),
            caught=share_positive(costs.excess[members]),
        )

    by_kind = defaultdict(list)
    for row in np.flatnonzero(rows.kept_mask()).tolist():
        by_kind[rows.contrasts[row].phenomenon].append(row)
    return {name: sensitivity(members) for name, members in by_kind.items()}


def group_means(rows: ContrastRows, key: str) -> dict[str, float]:
    """Return how often a change worsens the score (%), for each group such as harmful changes.

    Each figure is the mean over the group's kinds of change.
    """
    groups = defaultdict(list)
    for result in sensitivities(rows, key).values():
        if result.group != CONTROL and result.noticed.value is not None:
            groups[result.group].append(result.noticed.value)
    return {group: fmean(values) for group, values in groups.items()}
