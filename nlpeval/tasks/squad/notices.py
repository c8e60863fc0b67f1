"""Where the official score is not what a user would expect."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import mode

from nlpeval.core.notices import Notice, SetOption, notice_about, warning_about
from nlpeval.metrics.answers.score import normalised
from nlpeval.tasks.squad.arguments import ABSTAIN, NO_ANSWER_SCORES
from nlpeval.tasks.squad.reading import Answers, Questions
from nlpeval.text.tokens import tokenizer_for_script, words
from nlpeval.utils.arrays import Floats
from nlpeval.utils.wording import counted, listed, quoted

_SIGNED_NUMBER = re.compile(r"(?:(?<!\w)-)?\d+(?:\.\d+)?")
_THOUSANDS_MARK = re.compile(r"[, ](?=\d{3})")
_MANY_REPEATS, _MANY_SHARE = 5, 0.05
_ABSTAINING = re.compile(
    r"\W*(unanswerable|no[ _]answer( present)?|n/a|none|null|empty|unknown|impossible|cls"
    r"|not answerable|cannot be answered|i don't know)\W*",
    re.IGNORECASE,
)


def script_notices(gold: Questions) -> Iterator[Notice]:
    if tokenizer_for_script([text for answers in gold.answers for text in answers]) != "13a":
        yield Notice(
            "unspaced-script",
            "The official F1 splits at spaces, which this script lacks: it is close to EM.",
        )


def threshold_notice(name: str, threshold: float) -> Notice:
    return notice_about(
        name,
        "threshold",
        "a no-answer score above the threshold abstains. The best thresholds are tuned on these "
        "questions, so new data will score a little lower.",
        evidence=f"{threshold:g}",
    )


def abstention_notices(name: str, gold: Questions, answers: Answers) -> Iterator[Notice]:
    rows = zip(answers.texts, gold.answers, strict=True)
    to_unanswerable = [text for text, wanted in rows if not wanted]
    worded = [text for text in to_unanswerable if text and _ABSTAINING.fullmatch(text)]
    if len(worded) <= len(to_unanswerable) / 200:  # Now and then "none" is a span of the passage.
        worded = []
    if worded := worded or _stock_answers(gold, answers):
        yield warning_about(
            name,
            "abstains-in-words",
            "some answers seem to abstain in words, which officially is wrong. Do they mean no "
            "answer?",
            SetOption(ABSTAIN.name, mode(worded), system=name),
            evidence=f"{quoted(mode(worded))} in {counted(len(worded), 'question')}",
        )
    if to_unanswerable and answers.no_answer_scores is None and "" not in answers.texts:
        yield notice_about(
            name,
            "never-abstains",
            "every question is answered, so all that have no answer are wrong. If there are "
            "no-answer scores, add them.",
            SetOption(NO_ANSWER_SCORES.name, system=name),
        )


def _stock_answers(gold: Questions, answers: Answers) -> list[str]:
    """Each use of one text that many unanswerable questions get, and their passages lack."""
    rows = zip(answers.texts, gold.answers, gold.contexts, strict=True)
    given = [(text, passage) for text, wanted, passage in rows if not wanted]
    foreign = Counter(text for text, passage in given if text and text not in passage)
    least = max(_MANY_REPEATS, _MANY_SHARE * len(given))
    return [text for text, count in foreign.most_common(1) if count >= least for _ in range(count)]


def normaliser_notices(
    name: str, gold: Questions, answers: Answers, exact: Floats
) -> Iterator[Notice]:
    quirks = []
    for question, text, wanted, right in zip(
        gold.ids, answers.texts, gold.answers, exact, strict=True
    ):
        is_quirk = _right_by_luck if right else _wrong_by_script
        if text and wanted and is_quirk(text, wanted):
            quirks.append(question)
    if quirks:
        yield notice_about(
            name,
            "normaliser",
            "the official normaliser knows only ASCII punctuation and English articles, which "
            "decides some questions. The official score was kept.",
            evidence=f"{len(quirks):,}: {listed(quirks, 2)}",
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
