"""The search behind `--discover`, which lists and scores every slice where a system does badly."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from nlpeval.analysis.slices.candidates import NESTED, Candidates, subject
from nlpeval.analysis.slices.conditions import SAME_ROWS
from nlpeval.analysis.slices.search import SliceResult, SliceSearch, Target
from nlpeval.analysis.uncertainty.differences import Method
from nlpeval.analysis.uncertainty.intervals import score_of
from nlpeval.core.evaluation import Evaluation, System, cached_analysis
from nlpeval.core.score import Score
from nlpeval.core.view import Selection, selection_text
from nlpeval.utils.arrays import Ints, none_if_nan
from nlpeval.utils.cancellation import cancellable
from nlpeval.utils.progress import report_step

_WEAKEST = 5


@dataclass(frozen=True, eq=False, kw_only=True)
class Finding:
    """A slice on which a system does badly, with its score there.

    Attributes:
        conditions: One condition, or two with the narrower one first.
        rows: The rows in the slice.
        score: The system's score on those rows.
        against: The baseline's name, or `None` if the slice is compared with the remaining rows.
        other: The score that it is compared with.
        p: The p-value, corrected for all the slices that were tested.
    """

    conditions: Selection
    rows: Ints = field(repr=False)
    score: Score
    against: str | None
    other: float
    p: float

    @property
    def slice(self) -> str:
        """The conditions as text that `--where` accepts."""
        return selection_text(self.conditions)


@dataclass(frozen=True)
class Discovery:
    """The result of a search for slices on which a system does badly.

    Attributes:
        findings: The significantly weak slices, the clearest first.
        weakest: If there are no findings, the few slices that came closest.
        tried: The number of tests.
    """

    findings: list[Finding]
    weakest: list[Finding]
    tried: int


@cached_analysis
def discover(
    evaluation: Evaluation, system: System, metric: str | None, method: Method
) -> Discovery:
    """Find the slices where a system is worse than on the other rows, or than the baseline."""
    metric, baseline = evaluation.metric(metric), evaluation.systems[method.baseline]
    rows = evaluation.scored_rows(metric, system, baseline)
    measure, base = (each.measures[metric].take(rows) for each in (system, baseline))
    if measure.value() is None:
        return Discovery([], [], tried=0)
    candidates = Candidates(evaluation, rows, causes_only=False)
    report_step(f"Searching for weak slices of {system.name}")
    own, rival = (each.by_row(metric).take(rows) for each in (system, baseline))
    targets = [Target(own)]
    if system is not baseline:
        targets.append(Target(own, rival, is_strict=True))
    weak = SliceSearch(candidates, targets).weak_slices()

    def scored(results: Iterable[SliceResult]) -> Iterator[Finding]:
        """Score each slice, skipping duplicates and slices whose actual score is not worse."""
        listed: list[SliceResult] = []
        for result in cancellable(results):
            if any(_repeats(result, earlier) for earlier in listed):
                continue
            mask, has_rival = result.candidate.mask, result.target.rival is not None
            compared, compared_rows = (base, mask) if has_rival else (measure, ~mask)
            part = measure.take(mask)
            value, other = part.value(), none_if_nan(compared.weigh(1.0 * compared_rows[None])[0])
            if value is None or other is None or measure.sign * (other - value) <= 0:
                continue
            listed.append(result)
            yield Finding(
                conditions=result.candidate.conditions,
                rows=rows[mask],
                score=score_of(part, method.seed),
                against=baseline.name if has_rival else None,
                other=other,
                p=result.p,
            )

    findings = list(scored(each for each in weak if each.is_significant))
    weakest = [] if findings else list(islice(scored(weak), _WEAKEST))
    return Discovery(findings, weakest, tried=candidates.count * len(targets))


def _repeats(result: SliceResult, clearer: SliceResult) -> bool:
    """Return whether a slice duplicates `clearer`, a more significant slice already listed.

    It does if the two have nearly the same rows, if it lies inside `clearer` and scores no worse,
    or if the two are overlapping ranges of the same features.
    """
    new, old = result.candidate, clearer.candidate
    if result.target is not clearer.target:
        return False
    if (shared := new.overlap(old)) <= min(new.size, old.size) / 2:
        return False
    return (
        shared > SAME_ROWS * (new.size + old.size - shared)
        or (shared > NESTED * new.size and result.shortfall <= clearer.shortfall)
        or set(map(subject, new.conditions)) == set(map(subject, old.conditions))
    )
