"""What a metric misses: the stress test's answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Self

from nlpeval.studies.stress.sensitivity import Sensitivity
from nlpeval.utils.wording import counted, listed

_HALF = 50
_MOST_NAMED = 10  # All the harmful perturbations. A challenge set may have many more.


@dataclass(frozen=True)
class Misses:
    """One metric on the harmful kinds of change.

    Attributes:
        shares: How often each kind is caught (%), the least first.
        is_against_rewordings: If not, no text had one, and `shares` are only of what is noticed.
        is_against_itself: Whether each text is its own reference.
        unjudged: The harmful kinds that have no share.
    """

    shares: Mapping[str, float]
    is_against_rewordings: bool
    is_against_itself: bool
    unjudged: Sequence[str]

    @classmethod
    def of(
        cls, results: Mapping[str, Sensitivity], untried: Sequence[str], *, is_against_itself: bool
    ) -> Self:
        harmful = {name: each for name, each in results.items() if each.is_harmful}
        is_against_rewordings = any(each.compared for each in harmful.values())
        values = {
            name: (each.caught if is_against_rewordings else each.noticed).value
            for name, each in harmful.items()
        }
        shares = {name: value for name, value in values.items() if value is not None}
        return cls(
            shares={name: shares[name] for name in sorted(shares, key=shares.__getitem__)},
            is_against_rewordings=is_against_rewordings,
            is_against_itself=is_against_itself,
            unjudged=[*untried, *(name for name in values if name not in shares)],
        )

    @property
    def missed(self) -> list[str]:
        """The kinds that are caught no more often than not."""
        return [name for name, share in self.shares.items() if share <= _HALF]

    @property
    def mean_caught(self) -> float | None:
        return fmean(self.shares.values()) if self.is_against_rewordings and self.shares else None

    @property
    def _is_inconclusive(self) -> bool:
        """Almost any change lowers a perfect score, so only a rewording gives it a bar to clear."""
        return self.is_against_itself and not (self.is_against_rewordings or self.missed)

    @property
    def in_brief(self) -> str:
        if not self.shares:
            return "undefined"
        if self._is_inconclusive:
            return "cannot be told"
        return ", ".join(self.missed) or "none of those tested"

    def sentences(self, title: str) -> list[str]:
        """The answer, then what it does not cover."""
        if not self.shares:
            return [f"{title} has no score for a harmful change here."]
        if self._is_inconclusive:
            sentences = [
                f"These texts cannot show what {title} misses: no harmless rewording was tried, "
                "and almost any change lowers the score of a text that is its own reference.",
                "Give candidates with other references.",
            ]
        elif self.is_against_rewordings:
            sentences = [self._answer(title)]
        else:
            sentences = [
                self._answer(title),
                "No harmless rewording was tried, so it may miss more.",
            ]
        if self.unjudged:
            sentences.append(f"Not tested on this text: {listed(self.unjudged, _MOST_NAMED)}.")
        return sentences

    def _answer(self, title: str) -> str:
        if self.missed:
            bar = ", or no more than a harmless rewording" if self.is_against_rewordings else ""
            subject = "it" if len(self.missed) == 1 else "each"
            return (
                f"{title} misses {listed(self.missed, _MOST_NAMED)}: at least half the time, "
                f"{subject} costs nothing{bar}."
            )
        weakest, share = next(iter(self.shares.items()))
        verb = "catches" if self.is_against_rewordings else "notices"
        tested = counted(len(self.shares), "kind")
        if share == 100:
            return f"{title} {verb} every harmful change of the {tested} tested."
        if len(self.shares) == 1:
            return f"{title} misses {weakest} {100 - share:.0f}% of the time."
        return (
            f"{title} {verb} most harmful changes of the {tested} tested, and misses {weakest} "
            f"most often: {100 - share:.0f}% of the time."
        )
