"""Scoring answers by the official rules, at any no-answer threshold."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from nlpeval.analysis.slices.user_columns import with_columns
from nlpeval.checks.outputs.suites import AnswerChecks
from nlpeval.core.errors import ErrorType, Repair
from nlpeval.core.evaluation import Documents, Evaluation, Feature, Features, System
from nlpeval.core.measure import Measure, mean_of
from nlpeval.core.notices import InputError, SetOption
from nlpeval.core.request import Request
from nlpeval.inputs.dataset import SystemOutputs
from nlpeval.inputs.pipeline import read_dataset
from nlpeval.metrics.answers.errors import answer_error, answer_repairs
from nlpeval.metrics.answers.explanation import ANSWER_METRICS
from nlpeval.metrics.answers.score import score_answer
from nlpeval.tasks.squad import notices
from nlpeval.tasks.squad.arguments import ABSTAIN, DEFAULT_THRESHOLD, NO_ANSWER_SCORES, THRESHOLD
from nlpeval.tasks.squad.features import question_features
from nlpeval.tasks.squad.notices import Answers
from nlpeval.tasks.squad.outcomes import KINDS, OUTCOME, outcome
from nlpeval.tasks.squad.reading import NO_ANSWER, SCHEMA, Questions
from nlpeval.utils.arrays import Floats, Mask
from nlpeval.utils.cache import Cache

_PREFIXES = ("", "hasans_", "noans_", "best_")
# For each metric, the score that it averages: `exact` or `f1`.
BASE_METRICS = {prefix + key: key for prefix in _PREFIXES for key in ANSWER_METRICS}


@dataclass(frozen=True)
class ThresholdCurve:
    """A score as a function of the no-answer threshold, listed wherever the score changes.

    At the first threshold, the system answers no question.
    """

    thresholds: Floats
    scores: Floats

    @property
    def best(self) -> float:
        """The lowest threshold with the highest score."""
        return float(self.thresholds[self.scores.round(9).argmax()])


class ScoredAnswers:
    """One system's answers, each scored once. A threshold only decides which are withheld.

    Args:
        gold: The questions.
        outputs: The system's predictions and no-answer scores.
        abstain: The prediction that means no answer, if the user named one.
    """

    def __init__(self, gold: Questions, outputs: SystemOutputs, abstain: str | None) -> None:
        self.name, self.owner, self._gold = outputs.name, outputs.owner, gold
        self.no_answer_scores = _no_answer_scores(outputs)
        refusal = (abstain or "").strip().lower()
        self._texts = ["" if t and t.strip().lower() == refusal else t for t in outputs.outputs]
        scores = [
            (0, 0) if text is None else score_answer(text, wanted, gold.version_2)
            for text, wanted in zip(self._texts, gold.answers, strict=True)
        ]
        self._answerable = np.array([bool(wanted) for wanted in gold.answers])
        is_present = np.array([text is not None for text in self._texts])
        self._if_answering = dict(zip(ANSWER_METRICS, np.array(scores, float).T, strict=True))
        self._if_abstaining = np.where(is_present & ~self._answerable, 1.0, 0.0)
        self.notices = [
            *notices.abstention_notices(self.name, gold, self._texts),
            *notices.normaliser_notices(self.name, gold, self._texts, self._if_answering["exact"]),
        ]
        if gold.version_2 and self.no_answer_scores is None and "" not in self._texts:
            self.notices.append(notices.never_abstains_notice(self.name))

    def curve(self, key: str, rows: Mask | slice) -> ThresholdCurve:
        """Return EM or F1 on these rows at each threshold. Tied no-answer scores move together."""
        assert self.no_answer_scores is not None
        values, groups = np.unique(self.no_answer_scores[rows], return_inverse=True)
        start = self._if_abstaining[rows]
        gains = np.bincount(groups, self._if_answering[key][rows] - start)
        thresholds = np.r_[values[0] - max(1, abs(values[0])), values]
        return ThresholdCurve(thresholds, 100 * np.r_[start.sum(), gains].cumsum() / len(start))

    def system(self, threshold: float) -> System:
        """Return the system's measures and outputs at a threshold."""
        subsets = {"HasAns": self._answerable, "NoAns": ~self._answerable}
        measures = {key: self._measure(key, "", threshold) for key in ANSWER_METRICS}
        for subset, key in product(subsets if self._gold.version_2 else (), ANSWER_METRICS):
            measure = self._measure(key, subset, threshold, counts=subsets[subset])
            measures[f"{subset.lower()}_{key}"] = measure
        confidence = None
        if self.no_answer_scores is not None:
            measures |= {f"best_{key}": self._best_measure(key) for key in ANSWER_METRICS}
            confidence = abs(self.no_answer_scores - threshold)
        texts = self._answers_at(threshold)
        scores = (self._scores(key, threshold) for key in ANSWER_METRICS)
        outcomes = list(map(outcome, texts, self._gold.answers, *scores))
        return System(
            name=self.name,
            measures=measures,
            outputs={"answer": [text or "" for text in texts], OUTCOME: outcomes},
            describe=lambda: {OUTCOME: Feature(outcomes, order=KINDS)},
            confidence=confidence,
            check=partial(_check_outputs, self._gold, texts),
            repairs=partial(self._repairs, measures, threshold),
        )

    def _repairs(
        self, measures: Mapping[str, Measure], threshold: float, metric: str
    ) -> list[Repair]:
        """Return each type of error, with its questions and the score once it is fixed.

        For Best EM and Best F1, the errors are those made at that metric's best threshold.
        """
        if metric.startswith("best_"):
            threshold = self.curve(BASE_METRICS[metric], slice(None)).best
        texts, measure = self._answers_at(threshold), measures[metric]
        perfect = mean_of(metric, 1.0, counts=measure.counted())
        return answer_repairs(
            metric, measure, perfect, lambda row: error_in(self._gold, row, texts[row])
        )

    def _answers_at(self, threshold: float) -> list[str | None]:
        pairs = zip(self._texts, self._abstains(threshold), strict=True)
        return ["" if text and abstains else text for text, abstains in pairs]

    def _abstains(self, threshold: float) -> Mask:
        scores = self.no_answer_scores
        return np.zeros_like(self._answerable) if scores is None else scores > threshold

    def _scores(self, key: str, threshold: float) -> Floats:
        return np.where(self._abstains(threshold), self._if_abstaining, self._if_answering[key])

    def _measure(self, key: str, prefix: str, threshold: float, **options: Any) -> Measure:
        signature = f"squad:{'2.0' if self._gold.version_2 else '1.1'}"
        if self.no_answer_scores is not None:
            signature += f"|threshold:{threshold}"
        title = f"{prefix} {ANSWER_METRICS[key]}".strip()
        return mean_of(title, self._scores(key, threshold), signature=signature, **options)

    def _best_measure(self, key: str) -> Measure:
        best = self.curve(key, slice(None)).best
        return self._measure(key, "Best", best, details=lambda _: {"threshold": best})


def error_in(gold: Questions, row: int, answer: str | None) -> ErrorType:
    """Return the type of error in an answer that did not get a perfect score."""
    question, passage = gold.questions[row], gold.contexts[row]
    return answer_error(answer, gold.answers[row], question, passage, gold.starts[row])


def _no_answer_scores(outputs: SystemOutputs) -> Floats | None:
    """Return a system's no-answer scores, if it has any. A missing one gets the lowest value."""
    scores = outputs.details.get(NO_ANSWER.name)
    # Hugging Face's metric requires this field, so people often fill it with zeros.
    if not scores or (not any(scores) and outputs.table.roles[NO_ANSWER.name]):
        return None
    values = np.array(scores, float)
    return np.where(np.isnan(values), np.nanmin(values), values)


def _check_outputs(gold: Questions, texts: Answers) -> dict[str, Mask]:
    """Run the output checks. In SQuAD 2.0, an empty answer means no answer and is not a fault."""
    checks = AnswerChecks(
        gold.answers, questions=gold.questions, passages=gold.contexts, are_spans=True
    )
    blank = [text is None or not (gold.version_2 or text.strip()) for text in texts]
    return checks.flags([text or "" for text in texts], blank=blank)


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class SquadEvaluation(Evaluation):
    """An evaluation on SQuAD.

    Attributes:
        gold: The questions.
        answers: Each system's scored answers, by name.
        thresholds: The threshold of each system that has no-answer scores, by name.
    """

    gold: Questions
    answers: Mapping[str, ScoredAnswers]
    thresholds: Mapping[str, float]


def evaluate(request: Request, cache: Cache) -> SquadEvaluation:
    """Read a request's files and score each system at its threshold."""
    dataset = read_dataset(SCHEMA, request, cache)
    gold, answers = cache.call(Questions, dataset.table), []
    for outputs in dataset.systems:
        abstain = request.get(ABSTAIN, request.system(outputs.owner))
        answers.append(cache.call(ScoredAnswers, gold, outputs, abstain))
    thresholds = _thresholds(request, answers)
    distinct_answers = [list(dict.fromkeys(wanted)) for wanted in gold.answers]

    def describe() -> Features:
        return with_columns(cache.call(question_features, gold), dataset.extras, [OUTCOME])

    return SquadEvaluation(
        task="squad",
        unit="question",
        ids=gold.ids,
        inputs=gold.questions,
        texts={"question": gold.questions, "answers": distinct_answers},
        long_texts={"context": gold.contexts},
        describe=describe,
        extras=dataset.extras,
        documents=Documents("passage", gold.contexts),
        systems=[each.system(thresholds.get(each.name, DEFAULT_THRESHOLD)) for each in answers],
        notices=[
            *dataset.notices,
            *gold.notices,
            *notices.script_notices(gold),
            *(notice for each in answers for notice in each.notices),
            *(notices.threshold_notice(name, value) for name, value in thresholds.items()),
        ],
        readings=dataset.readings,
        gold=gold,
        answers={each.name: each for each in answers},
        thresholds=thresholds,
    )


def _thresholds(request: Request, systems: Sequence[ScoredAnswers]) -> dict[str, float]:
    """Return the threshold of each system that has no-answer scores.

    Raise an error if a threshold is not finite, or if there are no scores to apply it to.
    """
    thresholds = {}
    none_has_scores = all(system.no_answer_scores is None for system in systems)
    for system in systems:
        owner = request.system(system.owner)
        threshold = request.get(THRESHOLD, owner)
        if threshold is not None and not np.isfinite(threshold):
            raise InputError(f"The threshold is {threshold}. Give a finite number.")
        is_own = owner is not None and THRESHOLD.name in owner.options
        if system.no_answer_scores is not None:
            thresholds[system.name] = DEFAULT_THRESHOLD if threshold is None else threshold
        elif threshold is not None and (is_own or none_has_scores):
            problem = f"A threshold needs no-answer scores, and {system.name} has none."
            remedy = SetOption(NO_ANSWER_SCORES.name, system=system.owner)
            raise InputError(f"{problem} Add them, or remove the threshold.", remedy)
    return thresholds
