"""SQuAD 1.1 and 2.0: scores, kinds of error, and the no-answer threshold."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from nlpeval.metrics.answers import normalised, score_answer
from nlpeval.metrics.measure import Measure, mean_of
from nlpeval.readers.columns import Chosen
from nlpeval.readers.load import Data, check_roles
from nlpeval.readers.squad import ROLES, Answers, Questions, read_answers, read_questions
from nlpeval.readers.systems import by_system, companions
from nlpeval.results import Floats, InputError, Notice
from nlpeval.tasks.evaluation import Evaluation, Feature, System
from nlpeval.tasks.squad_features import question_features
from nlpeval.text.tokens import tokenizer_for_script, words
from nlpeval.wording import counted, listed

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
        version_2 = gold.version_2
        self._raw = {
            name: np.array(
                [
                    (0, 0) if text is None else score_answer(text, wanted, version_2)
                    for text, wanted in zip(own.texts, gold.answers, strict=True)
                ],
                float,
            )
            for name, own in self.systems.items()
        }
        self._describe = cache(partial(question_features, gold))
        self._notices = [*gold.notices, *self._warnings()]

    def _abstaining(self, name: str) -> Floats:
        """Each question's score if the system abstained on it."""
        present = np.array([text is not None for text in self.systems[name].texts])
        return (present & ~self._answerable).astype(float)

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
                "best thresholds are tuned on these questions, so new data will score a little lower."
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
        has_scores = self.systems[name].no_answer_scores is not None
        rules = f"squad:{'2.0' if self.gold.version_2 else '1.1'}"
        signature = rules + f"|threshold:{threshold}" * has_scores
        groups = {"": np.ones(len(scores))}
        if self.gold.version_2:
            groups |= {"HasAns": self._answerable, "NoAns": ~self._answerable}
        measures: dict[str, Measure] = {
            f"{group.lower()}_{key}".lstrip("_"): mean_of(
                f"{group} {title}".strip(), values, counts=counts, signature=signature
            )
            for group, counts in groups.items()
            for (key, title), values in zip(_TITLES.items(), scores.T, strict=True)
        }
        for column, (key, curve) in enumerate(self.curves(name).items() if has_scores else ()):
            measures[f"best_{key}"] = mean_of(
                f"Best {_TITLES[key]}",
                self._at(name, curve.best)[0][:, column],
                signature=f"{rules}|threshold:{curve.best}",
                details=lambda _, best=curve.best: {"threshold": best},
            )
        kinds = list(map(_kind, texts, self.gold.answers, scores[:, 0], scores[:, 1]))
        outputs = {"answer": [text or "" for text in texts], "outcome": kinds}
        return System(name, measures, outputs, lambda: {"outcome": Feature(kinds, order=KINDS)})

    def _warnings(self) -> Iterator[Notice]:
        gold = self.gold
        if tokenizer_for_script([text for own in gold.answers for text in own]) != "13a":
            message = (
                "The official F1 splits at spaces, which this script lacks: it is close to EM."
            )
            yield Notice("unspaced-script", message)
        for name, own in self.systems.items():
            yield from own.notices
            rows = list(zip(gold.ids, own.texts, gold.answers, self._raw[name][:, 0], strict=True))
            worded = [
                t for _, t, wanted, _ in rows if t and not wanted and _ABSTAINING.fullmatch(t)
            ]
            if worded and len(worded) > (~self._answerable).sum() / 200:
                message = (
                    f"{name} seems to abstain in words on {counted(len(worded), 'question')}, which "
                    f"officially is wrong. To count it as no answer, add --abstain “{worded[0]}”."
                )
                yield Notice("abstains-in-words", message)
            if quirks := [i for i, t, wanted, exact in rows if t and _is_quirk(t, wanted, exact)]:
                message = (
                    f"{name}: the official normaliser knows only ASCII punctuation and English "
                    f"articles, which decides {counted(len(quirks), 'question')} ({listed(quirks, 3)}). "
                    "The official score was kept."
                )
                yield Notice("normaliser", message)
            if gold.version_2 and own.no_answer_scores is None and "" not in own.texts:
                message = f"{name} never abstains. If it has no-answer scores, add them."
                yield Notice("never-abstains", message)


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


def _is_quirk(answer: str, gold: Sequence[str], exact: float) -> bool:
    """Right only by the normaliser's doing ("3.5" for "35"), or wrong only for lack of it."""
    if answer in gold or not gold:
        return False
    if exact:
        numbers = [
            re.findall(r"(?:(?<!\w)-)?\d+(?:\.\d+)?", re.sub("[, ](?=\\d{3})", "", t))
            for t in (answer, *gold)
        ]
        return not normalised(answer) or numbers[0] not in numbers[1:]
    if all(map(str.isascii, (answer, *gold))):
        return False
    own, *wanted = (
        "".join(words(" ".join(normalised(unicodedata.normalize("NFC", t)))))
        for t in (answer, *gold)
    )
    return own in wanted


def _kind(answer: str | None, gold: Sequence[str], exact: float, f1: float) -> str:
    if answer is None or exact:
        return "missing" if answer is None else "correct"
    if not gold or not answer.strip():
        return "abstained wrongly" if gold else "answered the unanswerable"
    if not f1:
        return "elsewhere"
    own, *wanted = (f" {' '.join(normalised(text))} " for text in (answer, *gold))
    if any(other in own for other in wanted if other.strip()):
        return "span too long"
    return "span too short" if any(own in other for other in wanted) else "overlapping"
