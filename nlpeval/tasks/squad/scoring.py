"""SQuAD 1.1 and 2.0: scores, kinds of error, and the no-answer threshold."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from statistics import mode

import numpy as np

from nlpeval.core.evaluation import Evaluation, Feature, System
from nlpeval.core.measure import Measure, mean_of
from nlpeval.core.results import Floats, InputError, Notice
from nlpeval.core.wording import counted, listed
from nlpeval.formats.columns import Chosen
from nlpeval.formats.load import Data, check_roles
from nlpeval.formats.systems import by_system, companions
from nlpeval.metrics.answers import normalised, score_answer
from nlpeval.tasks.squad.features import question_features
from nlpeval.tasks.squad.reading import ROLES, Answers, Questions, read_answers, read_questions
from nlpeval.text.tokens import tokenizer_for_script, words

DEFAULT_THRESHOLD = 1.0
KINDS = (
    "correct",
    "answered the unanswerable",
    "abstained wrongly",
    "span too long",
    "span too short",
    "overlapping",
    "elsewhere",
    "missing",
)
_TITLES = {"exact": "EM", "f1": "F1"}
_SIGNED_NUMBER = re.compile(r"(?:(?<!\w)-)?\d+(?:\.\d+)?")
_THOUSANDS_MARK = re.compile(r"[, ](?=\d{3})")
_ABSTAINING = re.compile(
    r"\W*(unanswerable|no[ _]answer( present)?|n/a|none|null|empty|unknown|impossible|cls"
    r"|not answerable|cannot be answered|i don't know)\W*",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Curve:
    """A score at each threshold where it changes. The first abstains on everything."""

    thresholds: Floats
    scores: Floats

    @property
    def best(self) -> float:
        return float(self.thresholds[self.scores.round(9).argmax()])


class Reading:
    """Answers scored once. A threshold only chooses between an answer's score and abstaining's."""

    def __init__(
        self, gold: Questions, systems: Mapping[str, Answers], abstain: str | None = None
    ) -> None:
        self.gold = gold
        self.systems = {name: _mapped(own, abstain) for name, own in systems.items()}
        self._answerable = np.array([bool(own) for own in gold.answers])
        self._raw = {name: _scores(gold, own) for name, own in self.systems.items()}
        self._describe = cache(partial(question_features, gold))
        self._notices = [*gold.notices, *self._warnings()]

    def _abstaining(self, name: str) -> Floats:
        """Each question's score if the system abstained on it."""
        present = np.array([text is not None for text in self.systems[name].texts])
        return np.where(present & ~self._answerable, 1.0, 0.0)

    def curves(self, name: str) -> dict[str, Curve]:
        """Tied no-answer scores move together: no threshold could part them."""
        numbers, places = np.unique(self.systems[name].no_answer_scores or [], return_inverse=True)
        start = self._abstaining(name)
        thresholds = np.r_[numbers[0] - max(1, abs(numbers[0])), numbers]
        gains = (np.bincount(places, raw - start) for raw in self._raw[name].T)
        return {
            key: Curve(thresholds, 100 * np.r_[start.sum(), gain].cumsum() / len(start))
            for key, gain in zip(_TITLES, gains, strict=True)
        }

    def _at(self, name: str, threshold: float) -> tuple[Floats, list[str | None]]:
        own = self.systems[name]
        if own.no_answer_scores is None:
            return self._raw[name], list(own.texts)
        silent = np.array(own.no_answer_scores) > threshold
        texts = [
            text and ("" if off else text) for text, off in zip(own.texts, silent, strict=True)
        ]
        return np.where(silent[:, None], self._abstaining(name)[:, None], self._raw[name]), texts

    def evaluate(self, threshold: float | None = None) -> Evaluation:
        scored = [name for name, own in self.systems.items() if own.no_answer_scores is not None]
        if threshold is not None and not (scored and np.isfinite(threshold)):
            raise InputError(
                "A threshold is a number that needs no-answer scores. Add --no-answer-scores FILE."
            )
        threshold = DEFAULT_THRESHOLD if threshold is None else threshold
        notices = list(self._notices)
        if scored:
            message = (
                f"{listed(scored)} abstains where its no-answer score is above {threshold:g}. Its "
                "best thresholds are tuned on these questions, so new data will score a little "
                "lower."
            )
            notices.append(Notice("threshold", message))
        gold = self.gold
        return Evaluation(
            "squad",
            "question",
            gold.ids,
            {
                "question": gold.questions,
                "answers": [list(dict.fromkeys(own)) for own in gold.answers],
                "context": gold.contexts,
            },
            gold.questions,
            [self._system(name, threshold) for name in self.systems],
            self._describe,
            notices,
        )

    def _system(self, name: str, threshold: float) -> System:
        scores, texts = self._at(name, threshold)
        measures = self._measures(name, scores, threshold)
        if self.systems[name].no_answer_scores is not None:
            measures |= self._best_measures(name)
        kinds = list(map(_kind, texts, self.gold.answers, *scores.T))
        outputs = {"answer": [text or "" for text in texts], "outcome": kinds}
        return System(name, measures, outputs, lambda: {"outcome": Feature(kinds, order=KINDS)})

    def _signature(self, name: str, threshold: float) -> str:
        rules = f"squad:{'2.0' if self.gold.version_2 else '1.1'}"
        has_scores = self.systems[name].no_answer_scores is not None
        return f"{rules}|threshold:{threshold}" if has_scores else rules

    def _measures(self, name: str, scores: Floats, threshold: float) -> dict[str, Measure]:
        signature = self._signature(name, threshold)
        groups = {"": np.ones_like(self._answerable)}
        if self.gold.version_2:
            groups |= {"HasAns": self._answerable, "NoAns": ~self._answerable}
        return {
            f"{group.lower()}_{key}".lstrip("_"): mean_of(
                f"{group} {title}".strip(), values, counts=counts, signature=signature
            )
            for group, counts in groups.items()
            for (key, title), values in zip(_TITLES.items(), scores.T, strict=True)
        }

    def _best_measures(self, name: str) -> dict[str, Measure]:
        """EM and F1, each at its own best threshold."""

        def best(key: str, column: int, threshold: float) -> Measure:
            return mean_of(
                f"Best {_TITLES[key]}",
                self._at(name, threshold)[0][:, column],
                signature=self._signature(name, threshold),
                details=lambda _: {"threshold": threshold},
            )

        curves = enumerate(self.curves(name).items())
        return {f"best_{key}": best(key, column, curve.best) for column, (key, curve) in curves}

    def _warnings(self) -> Iterator[Notice]:
        if tokenizer_for_script([text for own in self.gold.answers for text in own]) != "13a":
            yield Notice(
                "unspaced-script",
                "The official F1 splits at spaces, which this script lacks: it is close to EM.",
            )
        for name, own in self.systems.items():
            yield from own.notices
            yield from _abstention_notices(name, self.gold, own)
            yield from _normaliser_notices(name, self.gold, own, self._raw[name][:, 0])


def load(
    gold: Data,
    predictions: Data,
    no_answer_scores: Data | None = None,
    abstain: str | None = None,
    chosen: Chosen | None = None,
) -> Reading:
    check_roles(chosen, ROLES)
    questions = read_questions(gold, chosen)
    systems = by_system(predictions, ids=questions.ids)
    scores = companions(systems, no_answer_scores, questions.ids)
    answers = {
        n: read_answers(questions, n, data, scores.get(n), chosen) for n, data in systems.items()
    }
    return Reading(questions, answers, abstain)


def _mapped(answers: Answers, abstain: str | None) -> Answers:
    word = (abstain or "").strip().lower()
    texts = [text and ("" if text.strip().lower() == word else text) for text in answers.texts]
    return replace(answers, texts=texts)


def _scores(gold: Questions, answers: Answers) -> Floats:
    """A row of EM and F1 for each question. A missing answer scores 0."""
    version_2 = gold.version_2
    rows = zip(answers.texts, gold.answers, strict=True)
    scores = [(0, 0) if text is None else score_answer(text, own, version_2) for text, own in rows]
    return np.array(scores, float)


def _abstention_notices(name: str, gold: Questions, answers: Answers) -> Iterator[Notice]:
    rows = zip(answers.texts, gold.answers, strict=True)
    to_unanswerable = [text for text, wanted in rows if not wanted]
    worded = [text for text in to_unanswerable if text and _ABSTAINING.fullmatch(text)]
    if len(worded) > len(to_unanswerable) / 200:  # Now and then "none" is a span of the passage.
        yield Notice(
            "abstains-in-words",
            f"{name} seems to abstain in words on {counted(len(worded), 'question')}, which "
            f"officially is wrong. To count it as no answer, add --abstain “{mode(worded)}”.",
        )
    if to_unanswerable and answers.no_answer_scores is None and "" not in answers.texts:
        message = f"{name} never abstains. If it has no-answer scores, add them."
        yield Notice("never-abstains", message)


def _normaliser_notices(
    name: str, gold: Questions, answers: Answers, exact: Floats
) -> Iterator[Notice]:
    rows = zip(gold.ids, answers.texts, gold.answers, exact, strict=True)
    quirks = [
        question
        for question, text, wanted, right in rows
        if text and wanted and (_right_by_luck if right else _wrong_by_script)(text, wanted)
    ]
    if quirks:
        yield Notice(
            "normaliser",
            f"{name}: the official normaliser knows only ASCII punctuation and English articles, "
            f"which decides {counted(len(quirks), 'question')} ({listed(quirks, 3)}). The "
            "official score was kept.",
        )


def _right_by_luck(answer: str, gold: Sequence[str]) -> bool:
    """The normaliser erased what told it from the gold: "35" for "3.5", "the" for "A"."""

    def numbers(text: str) -> list[str]:
        return _SIGNED_NUMBER.findall(_THOUSANDS_MARK.sub("", text))

    if answer in gold:
        return False
    return not normalised(answer) or numbers(answer) not in map(numbers, gold)


def _wrong_by_script(answer: str, gold: Sequence[str]) -> bool:
    """It differs from the gold only in punctuation outside ASCII, or in how accents are coded."""

    def letters(text: str) -> str:
        return "".join(words(" ".join(normalised(unicodedata.normalize("NFC", text)))))

    return not all(map(str.isascii, (answer, *gold))) and letters(answer) in map(letters, gold)


def _kind(answer: str | None, gold: Sequence[str], exact: float, f1: float) -> str:
    if answer is None:
        return "missing"
    if exact:
        return "correct"
    if not gold:
        return "answered the unanswerable"
    if not answer.strip():
        return "abstained wrongly"
    if not f1:
        return "elsewhere"
    own, *wanted = (f" {' '.join(normalised(text))} " for text in (answer, *gold))
    if any(other in own for other in wanted if other.strip()):
        return "span too long"
    return "span too short" if any(own in other for other in wanted) else "overlapping"
