"""The headline of the stress test: which kinds of harmful change a metric misses."""

from collections.abc import Iterator
from statistics import fmean

from nlpeval.studies.stress.examples import ContrastRows
from nlpeval.studies.stress.perturbations import HARMLESS
from nlpeval.studies.stress.sensitivity import CONTROL, sensitivities
from nlpeval.utils.wording import counted, listed

_MAX_LISTED = 10  # There are this many harmful perturbations. A challenge set may have more.


class Misses:
    """Which kinds of harmful change one metric fails to penalise, among the selected rows.

    Attributes:
        has_rewordings: Whether any text has a harmless rewording to compare the changes with.
        shares: For each kind, the percentage of changes that worsen the score more than a harmless
            rewording does, lowest first. Without rewordings, any worsening counts.
        missed: The kinds whose share is at most 50%.
        mean_caught: The mean of the shares, if there are rewordings.
    """

    def __init__(self, rows: ContrastRows, key: str) -> None:
        results = sensitivities(rows, key).items()
        harmful = {name: each for name, each in results if each.group not in (HARMLESS, CONTROL)}
        self.has_rewordings = any(each.compared for each in harmful.values())
        scores = {n: e.caught if self.has_rewordings else e.noticed for n, e in harmful.items()}
        shares = {name: score.value for name, score in scores.items() if score.value is not None}
        self.shares = dict(sorted(shares.items(), key=lambda item: item[1]))
        self.missed = [name for name, share in self.shares.items() if share <= 50]
        self.mean_caught = fmean(shares.values()) if self.has_rewordings and shares else None
        self._title = rows.specs[key].title
        self._untested = [*rows.untried, *(name for name in harmful if name not in shares)]
        # Almost any change lowers a perfect score, so noticing it shows nothing.
        self._is_inconclusive = rows.are_own_references and not (self.has_rewordings or self.missed)

    def in_brief(self) -> str:
        """Return the kinds of change that the metric misses, as the text of a table cell."""
        if not self.shares:
            return "undefined"
        if self._is_inconclusive:
            return "inconclusive"
        return ", ".join(self.missed) or "none of those tested"

    def sentences(self) -> Iterator[str]:
        """Yield a sentence on which changes the metric misses, and then any caveats."""
        if not self.shares:
            yield f"{self._title} has no score for any harmful change here."
            return
        if self._is_inconclusive:
            yield (
                f"These texts cannot show what {self._title} misses, because each is its own "
                "reference and none has a harmless rewording. Add separate references."
            )
        else:
            yield self._main_result()
            if not self.has_rewordings:
                yield "No harmless rewording was tested for comparison, so it may miss more."
        if self._untested:
            yield f"Not tested on these texts: {listed(self._untested, _MAX_LISTED)}."

    def _main_result(self) -> str:
        if self.missed:
            effect = "does not lower the score"
            if self.has_rewordings:
                effect = "lowers the score no more than a harmless rewording does"
            kinds = listed(self.missed, _MAX_LISTED)
            return f"{self._title} misses {kinds}: at least half the time, such a change {effect}."
        weakest, share = next(iter(self.shares.items()))
        verb = "catches" if self.has_rewordings else "notices"
        changes = f"harmful changes of the {counted(len(self.shares), 'kind')} tested"
        if share == 100:
            return f"{self._title} {verb} all {changes}."
        rate = f"misses {weakest} {100 - share:.0f}% of the time"
        if len(self.shares) == 1:
            return f"{self._title} {rate}."
        return f"{self._title} {verb} most {changes}. At worst, it {rate}."
