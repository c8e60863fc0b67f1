"""Answers scored by the official rules, at any no-answer threshold."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from nlpeval.analysis.slices.user_columns import with_columns
from nlpeval.checks.outputs.suites import AnswerChecks
from nlpeval.core.evaluation import Documents, Evaluation, Feature, System
from nlpeval.core.measure import Measure, mean_of
from nlpeval.core.notices import InputError, SetOption
from nlpeval.core.request import Request, SystemInputs
from nlpeval.inputs.dataset import SystemOutputs
from nlpeval.inputs.pipeline import read_dataset
from nlpeval.metrics.answers.score import score_answer
from nlpeval.tasks.squad import notices
from nlpeval.tasks.squad.arguments import (
    ABSTAIN,
    DEFAULT_THRESHOLD,
    NO_ANSWER_SCORES,
    THRESHOLD,
)
from nlpeval.tasks.squad.features import question_features
from nlpeval.tasks.squad.outcomes import KINDS, OUTCOME, outcome
from nlpeval.tasks.squad.reading import NO_ANSWER, SCHEMA, Answers, Questions, questions_in
from nlpeval.utils.arrays import Floats, Mask
from nlpeval.utils.cache import Cache

TITLES = {"exact": "EM", "f1": "F1"}  # In the order of a row of scores.


@dataclass(frozen=True)
class Curve:
    """A score at each threshold where it changes. The first abstains on everything."""

    thresholds: Floats
    scores: Floats

    @property
    def best(self) -> float:
        return float(self.thresholds[self.scores.round(9).argmax()])


class ScoredAnswers:
    """One system's answers, scored once. A threshold only chooses between those and abstaining."""

    def __init__(self, name: str, gold: Questions, answers: Answers) -> None:
        self.name = name
        self.has_no_answer_scores = answers.no_answer_scores is not None
        self._gold, self._answers = gold, answers
        self._answerable = np.array([bool(wanted) for wanted in gold.answers])
        version_2 = gold.version_2
        self._if_answering = np.array(
            [
                (0, 0) if text is None else score_answer(text, wanted, version_2)
                for text, wanted in zip(answers.texts, gold.answers, strict=True)
            ],
            float,
        )
        is_present = np.array([text is not None for text in answers.texts])
        self._if_abstaining = np.where(is_present & ~self._answerable, 1.0, 0.0)
        self.notices = [
            *notices.abstention_notices(name, gold, answers),
            *notices.normaliser_notices(name, gold, answers, self._if_answering[:, 0]),
        ]

    @cached_property
    def curves(self) -> dict[str, Curve]:
        return self.curves_on(np.ones(len(self._answerable), bool))

    def curves_on(self, rows: Mask) -> dict[str, Curve]:
        """Tied no-answer scores move together: no threshold could part them."""
        no_answer_scores = np.array(self._answers.no_answer_scores)[rows]
        numbers, places = np.unique(no_answer_scores, return_inverse=True)
        start = self._if_abstaining[rows]
        thresholds = np.r_[numbers[0] - max(1, abs(numbers[0])), numbers]
        gains = (np.bincount(places, scores - start) for scores in self._if_answering[rows].T)
        return {
            key: Curve(thresholds, 100 * np.r_[start.sum(), gain].cumsum() / len(start))
            for key, gain in zip(TITLES, gains, strict=True)
        }

    def system(self, threshold: float) -> System:
        scores, texts = self._at(threshold)
        measures = self._measures(scores, threshold)
        if self.has_no_answer_scores:
            measures |= self._best_measures()
        outcomes = list(map(outcome, texts, self._gold.answers, *scores.T))
        return System(
            name=self.name,
            measures=measures,
            outputs={"answer": [text or "" for text in texts], OUTCOME: outcomes},
            describe=lambda: {OUTCOME: Feature(outcomes, order=KINDS)},
            confidence=self._confidence(threshold),
            check=partial(self._flags, texts),
        )

    def _flags(self, texts: Sequence[str | None]) -> dict[str, Mask]:
        """In version 2.0 an empty answer abstains, and only a missing one is blank."""
        gold, version_2 = self._gold, self._gold.version_2
        checks = AnswerChecks(
            gold.answers, questions=gold.questions, passages=gold.contexts, are_spans=True
        )
        blank = [text is None or not (version_2 or text.strip()) for text in texts]
        return checks.flags([text or "" for text in texts], blank=blank)

    def _confidence(self, threshold: float) -> Floats | None:
        """A system is surer of its answer, or of having none, the further from the threshold."""
        scores = self._answers.no_answer_scores
        return None if scores is None else abs(np.array(scores) - threshold)

    def _at(self, threshold: float) -> tuple[Floats, list[str | None]]:
        """A row of EM and F1 for each question, and the answers that are left."""
        if self._answers.no_answer_scores is None:
            return self._if_answering, list(self._answers.texts)
        abstains = np.array(self._answers.no_answer_scores) > threshold
        texts = [
            "" if silent and text is not None else text
            for text, silent in zip(self._answers.texts, abstains, strict=True)
        ]
        return np.where(abstains[:, None], self._if_abstaining[:, None], self._if_answering), texts

    def _signature(self, threshold: float) -> str:
        rules = f"squad:{'2.0' if self._gold.version_2 else '1.1'}"
        return f"{rules}|threshold:{threshold}" if self.has_no_answer_scores else rules

    def _measures(self, scores: Floats, threshold: float) -> dict[str, Measure]:
        signature = self._signature(threshold)
        groups = {"": np.ones_like(self._answerable)}
        if self._gold.version_2:
            groups |= {"HasAns": self._answerable, "NoAns": ~self._answerable}
        return {
            f"{group.lower()}_{key}".lstrip("_"): mean_of(
                f"{group} {title}".strip(), values, counts=counts, signature=signature
            )
            for group, counts in groups.items()
            for (key, title), values in zip(TITLES.items(), scores.T, strict=True)
        }

    def _best_measures(self) -> dict[str, Measure]:
        """EM and F1, each at its own best threshold."""

        def best(key: str, column: int) -> Measure:
            threshold = self.curves[key].best
            scores, _ = self._at(threshold)
            return mean_of(
                f"Best {TITLES[key]}",
                scores[:, column],
                signature=self._signature(threshold),
                details=lambda _: {"threshold": threshold},
            )

        return {f"best_{key}": best(key, column) for column, key in enumerate(TITLES)}


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class SquadEvaluation(Evaluation):
    gold: Questions
    answers: dict[str, ScoredAnswers]  # By system.
    thresholds: dict[str, float]  # Of the systems that have no-answer scores.


def evaluate(request: Request, cache: Cache) -> SquadEvaluation:
    dataset = read_dataset(SCHEMA, request, cache)
    gold = cache.call(questions_in, dataset.table)
    owners = {system.name: request.system(system.owner) for system in dataset.systems}
    answers = {
        system.name: cache.call(_score, gold, system, request.get(ABSTAIN, owners[system.name]))
        for system in dataset.systems
    }
    thresholds = _thresholds(request, owners, answers)
    return SquadEvaluation(
        task="squad",
        unit="question",
        ids=gold.ids,
        inputs=gold.questions,
        texts={
            "question": gold.questions,
            "answers": [list(dict.fromkeys(wanted)) for wanted in gold.answers],
        },
        long_texts={"context": gold.contexts},
        describe=lambda: with_columns(
            cache.call(question_features, gold), dataset.extras, [OUTCOME]
        ),
        extras=dataset.extras,
        documents=Documents("passage", gold.contexts),
        systems=[
            scored.system(thresholds.get(name, DEFAULT_THRESHOLD))
            for name, scored in answers.items()
        ],
        notices=[
            *dataset.notices,
            *gold.notices,
            *notices.script_notices(gold),
            *(notice for scored in answers.values() for notice in scored.notices),
            *(notices.threshold_notice(name, value) for name, value in thresholds.items()),
        ],
        readings=dataset.readings,
        gold=gold,
        answers=answers,
        thresholds=thresholds,
    )


def _score(gold: Questions, system: SystemOutputs, abstain: str | None) -> ScoredAnswers:
    no_answer = (abstain or "").strip().lower()
    texts = ["" if text and text.strip().lower() == no_answer else text for text in system.outputs]
    scores = system.details.get(NO_ANSWER.name)
    if scores and not any(scores) and system.table.roles[NO_ANSWER.name]:
        scores = None  # Hugging Face's metric demands the field, so it is often all 0.
    if scores:
        lowest = min(score for score in scores if score is not None)
        scores = [lowest if score is None else score for score in scores]
    answers = Answers(texts=texts, no_answer_scores=scores)
    return ScoredAnswers(system.name, gold, answers)


def _thresholds(
    request: Request,
    owners: Mapping[str, SystemInputs | None],
    answers: Mapping[str, ScoredAnswers],
) -> dict[str, float]:
    thresholds = {}
    for name, owner in owners.items():
        threshold = request.get(THRESHOLD, owner)
        if threshold is not None and not np.isfinite(threshold):
            raise InputError(f"The threshold is {threshold}. Give a finite number.")
        if answers[name].has_no_answer_scores:
            thresholds[name] = DEFAULT_THRESHOLD if threshold is None else threshold
        elif owner and THRESHOLD.name in owner.options:
            raise _needs_scores(owner.name)
    if not thresholds and request.get(THRESHOLD) is not None:
        raise _needs_scores(request.systems[0].name)
    return thresholds


def _needs_scores(system: str) -> InputError:
    return InputError(
        f"A threshold needs no-answer scores, and {system} has none. Add them, or leave the "
        "threshold out.",
        SetOption(NO_ANSWER_SCORES.name, system=system),
    )
