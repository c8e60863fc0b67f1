"""pass@K and pass^K, for problems that a system attempted several times.

pass@K is the chance that at least one of K samples is right (Chen et al., 2021), and pass^K the
chance that all K are (Yao et al., 2024). Both use all of a problem's samples, and are unbiased.
A row is a problem, so confidence intervals and tests resample problems and not samples.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from math import comb

from nlpeval.core.evaluation import Feature, Features
from nlpeval.core.measure import Measure, mean_of
from nlpeval.core.notices import InputError
from nlpeval.utils.wording import counted

# For each problem, whether each of its samples is right. A problem without samples is not scored.
Verdicts = Sequence[Sequence[bool]]

SOLVED = "solved"
ALWAYS, SOMETIMES, NEVER = "always", "sometimes", "never"
_NAME = re.compile(r"pass([@^])([1-9]\d{0,8})")


@dataclass(frozen=True)
class PassMetric:
    """pass@K, or pass^K if all K samples must be right."""

    k: int
    needs_all: bool = False

    @property
    def name(self) -> str:
        """The metric's name, such as `pass@10`."""
        return f"pass{'^' if self.needs_all else '@'}{self.k}"

    def measure(self, verdicts: Verdicts) -> Measure:
        """Return the mean over problems, in percent. Each problem needs at least K samples.

        >>> PassMetric(2).measure([[True, False, False, False], [True, True]]).value()
        75.0
        """
        if (fewest := fewest_samples(verdicts)) < self.k:
            raise InputError(
                f"{self.name} needs {counted(self.k, 'sample')} of each problem, but a problem has "
                f"only {fewest:,}. Choose a smaller K, or generate more samples."
            )
        chances = [self._chance(len(own), sum(own)) if own else 0 for own in verdicts]
        counts = [bool(own) for own in verdicts]
        return mean_of(self.name, chances, counts=counts, signature="estimator:unbiased")

    def perfect(self, verdicts: Verdicts) -> Measure:
        """Return the measure as if every sample were right."""
        return self.measure([[True] * len(own) for own in verdicts])

    def _chance(self, samples: int, right: int) -> float:
        """Return the share of all sets of K samples that pass."""
        if self.needs_all:
            return comb(right, self.k) / comb(samples, self.k)
        return 1 - comb(samples - right, self.k) / comb(samples, self.k)


def parse_pass_metric(name: str) -> PassMetric | None:
    """Return the metric with this name, or `None` if it is not pass@K or pass^K.

    >>> parse_pass_metric("Pass^4"), parse_pass_metric("pass@k")
    (PassMetric(k=4, needs_all=True), None)
    """
    found = _NAME.fullmatch(name.strip().lower())
    return PassMetric(int(found[2]), needs_all=found[1] == "^") if found else None


def fewest_samples(verdicts: Verdicts) -> int:
    """Return the largest K that can be estimated: the fewest samples of any scored problem."""
    return min(filter(None, map(len, verdicts)), default=0)


def default_pass_metrics(verdicts: Verdicts) -> list[PassMetric]:
    """Return pass@1, and pass@K and pass^K for the largest K that the samples allow."""
    k = fewest_samples(verdicts)
    return [PassMetric(1), *([PassMetric(k), PassMetric(k, needs_all=True)] if k > 1 else [])]


def solved_feature(verdicts: Verdicts) -> Features:
    """Return the feature that says whether each problem is always, sometimes or never solved."""

    def how_often(own: Sequence[bool]) -> str:
        return ALWAYS if all(own) else SOMETIMES if any(own) else NEVER

    # It follows from the score, so it would be a trivial result of the search for weak slices.
    values = [how_often(own) if own else None for own in verdicts]
    return {SOLVED: Feature(values, searchable=False, order=(ALWAYS, SOMETIMES, NEVER))}
