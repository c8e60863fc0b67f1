"""One system's scores and errors. A question with several samples gets their mean score."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain

import numpy as np

from nlpeval.checks.outputs.suites import AnswerChecks
from nlpeval.core.errors import ErrorType, Repair, scorer_of
from nlpeval.core.evaluation import Features, System
from nlpeval.core.measure import Measure, mean_of
from nlpeval.metrics.answers.errors import differing_rows
from nlpeval.metrics.answers.extraction import Extracted
from nlpeval.metrics.answers.free_form import FREE_FORM_METRICS, Problem
from nlpeval.metrics.answers.output_errors import OUTPUT_ERRORS, Attempt, cut_off, output_error
from nlpeval.metrics.repeats import parse_pass_metric, solved_feature
from nlpeval.tasks.answers.reading import ACCURACY, VERDICT
from nlpeval.tasks.common.features import lengths
from nlpeval.text.language import guess_language
from nlpeval.utils.arrays import Floats, Mask, ratio
from nlpeval.utils.cancellation import cancellable

TITLES = {**FREE_FORM_METRICS, ACCURACY: "Accuracy", VERDICT.name: "File's own score"}


class ScoredAttempts:
    """One system's attempts (its sampled outputs) in one list, with their scores and error types.

    Args:
        problems: Each question.
        by_row: The attempts at each question.
        passing: The metric that decides whether a sample passes, for pass@K.
    """

    def __init__(
        self, problems: Sequence[Problem], by_row: Sequence[list[Attempt]], passing: str
    ) -> None:
        self.by_row, self._passing = by_row, passing
        self.attempts = list(chain.from_iterable(by_row))
        self._row_of = np.repeat(np.arange(len(by_row)), list(map(len, by_row)))
        self.problems = [problems[row] for row in self._row_of.tolist()]
        self.starts = np.searchsorted(self._row_of, range(len(by_row)))  # Each row's first attempt.
        self._scores: dict[str, Floats] = {}

    def base_metric(self, metric: str) -> str:
        """Return the metric that scores one attempt: `metric` itself, unless it is a pass@K.

        For pass@K and pass^K, it is the metric that decides whether a sample passes.
        """
        return self._passing if parse_pass_metric(metric) else metric

    def scores(self, metric: str) -> Floats:
        """Return each attempt's score from 0 to 1, or NaN if it has no verdict."""
        if (metric := self.base_metric(metric)) not in self._scores:
            scores = map(partial(_score, metric), self.problems, cancellable(self.attempts))
            self._scores[metric] = np.array(list(scores), float)
        return self._scores[metric]

    def verdicts(self, scores: Floats) -> list[list[bool]]:
        """Return whether each of a question's scored attempts is right."""
        return [(own[~np.isnan(own)] == 1).tolist() for own in np.split(scores, self.starts[1:])]

    def _measure(self, metric: str, scores: Floats) -> Measure:
        counts = np.bincount(self._row_of, ~np.isnan(scores))
        if pass_metric := parse_pass_metric(metric):
            verdicts = self.verdicts(scores)
            for row, own in enumerate(self.by_row):
                if own == [Attempt("")]:  # Each sample of a missing question is wrong.
                    verdicts[row] *= pass_metric.k
            measure = pass_metric.measure(verdicts)
        else:
            means = ratio(np.bincount(self._row_of, np.nan_to_num(scores)), counts, 0)
            measure = mean_of(TITLES[metric], means, counts=counts > 0)
        return replace(measure, has_missing_rows=not counts.all())

    @cached_property
    def extracted(self) -> list[Extracted | None]:
        """The number or the option that each attempt gives."""
        pairs = zip(self.problems, self.attempts, strict=True)
        return [p.extract(p.extraction, each.output) if p.extraction else None for p, each in pairs]

    def answer(self, at: int) -> str:
        """Return the part of an attempt that is scored: its number or option, or the whole text."""
        if found := self.extracted[at]:
            return found.value
        return "" if self.problems[at].extraction else self.attempts[at].output

    @cached_property
    def _cut_off(self) -> list[bool]:
        pairs = zip(self.problems, self.attempts, strict=True)
        is_right = [p.score(p.extraction or "contains", each.output) == 1 for p, each in pairs]
        return cut_off(self.attempts, is_right)

    def error(self, metric: str, at: int) -> ErrorType | None:
        """Return the type of error in one attempt, or `None` if it loses no points."""
        if not self.scores(metric)[at] < 1:
            return None
        return output_error(
            self.attempts[at].output,
            self.problems[at],
            is_cut_off=self._cut_off[at],
            is_logged=self.base_metric(metric) == VERDICT.name,
        )

    def _repairs(self, metric: str) -> list[Repair]:
        """Return each type of error with its rows and the score once it is fixed."""
        errors = [self.error(metric, at) for at in cancellable(range(len(self.attempts)))]
        scores, repairs = self.scores(metric), []
        measure = self._measure(metric, scores)
        is_imperfect = differing_rows(measure, self._measure(metric, 0 * scores + 1))
        for error in filter(errors.__contains__, OUTPUT_ERRORS):
            has_error = np.array([each is error for each in errors])
            scores = np.where(has_error, 1, scores)
            rows = is_imperfect & (np.bincount(self._row_of, has_error) > 0)
            repairs.append(Repair(error, rows, scorer_of(metric, self._measure(metric, scores))))
        return repairs

    def system(self, name: str, metrics: Sequence[str]) -> System:
        """Return the system's measures, with the first output for each question."""
        texts = [own[0].output for own in self.by_row]
        outputs = {"output": texts}
        if any(problem.extraction for problem in self.problems):
            outputs["extracted"] = list(map(self.answer, self.starts))
        return System(
            name=name,
            measures={metric: self._measure(metric, self.scores(metric)) for metric in metrics},
            outputs=outputs,
            describe=partial(self._features, texts),
            check=partial(self._check, texts),
            repairs=self._repairs,
        )

    def _features(self, texts: Sequence[str]) -> Features:
        features = {"output length": lengths(texts, guess_language(texts), "outputs")}
        if len(self.attempts) == len(self.by_row):
            return features
        return {**solved_feature(self.verdicts(self.scores(self._passing))), **features}

    def _check(self, texts: Sequence[str]) -> dict[str, Mask]:
        problems = [self.problems[at] for at in self.starts]
        checks = AnswerChecks([p.gold for p in problems], questions=[p.question for p in problems])
        return checks.flags(texts, blank=[not text.strip() for text in texts])


def _score(metric: str, problem: Problem, attempt: Attempt) -> float | None:
    if metric == ACCURACY:
        metric = problem.extraction or "exact"
    if metric != VERDICT.name:
        return problem.score(metric, attempt.output)
    if attempt.extracted is None or attempt.verdict is not None:
        return attempt.verdict
    return float(problem.is_gold(attempt.extracted))
