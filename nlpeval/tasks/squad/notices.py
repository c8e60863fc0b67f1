"""Notices for the cases in which the official score is not what a user would expect."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import mode

from nlpeval.core.notices import Notice, SetOption, notice_about, warning_about
from nlpeval.metrics.answers.score import normalised
from nlpeval.tasks.squad.arguments import ABSTAIN, NO_ANSWER_SCORES
from nlpeval.tasks.squad.reading import Questions
from nlpeval.text.tokens import tokenizer_for_script, words
from nlpeval.utils.arrays import Floats
from nlpeval.utils.wording import counted, listed, quoted

Answers = Sequence[str | None]  # One system's answers, with `None` for a missing prediction.

_SIGNED_NUMBER = re.compile(r"(?:(?<!\w)-)?\d+(?:\.\d+)?")
_THOUSANDS_MARK = re.compile(r"[, ](?=\d{3})")
_MANY_REPEATS, _MANY_SHARE = 5, 0.05
_ABSTAINING = re.compile(
    r"\W*(unanswerable|no[ _]answer( present)?|n/a|none|null|empty|unknown|impossible|cls"
    r"|not answerable|cannot be answered|i don't know)\W*",
    re.IGNORECASE,
)


def script_notices(gold: Questions) -> Iterator[Notice]:
    """Yield a notice if the answers are in a script without spaces, such as Chinese."""
    if tokenizer_for_script([text for answers in gold.answers for text in answers]) != "13a":
        message = (
            "The official F1 splits text at spaces. The answers' language is written without "
            "spaces, so F1 is almost the same as exact match."
        )
        yield Notice("unspaced-script", message)


def threshold_notice(name: str, threshold: float) -> Notice:
    """Return the notice that says how a system's no-answer scores were used."""
    statement = (
        "it gives no answer if its no-answer score is above the threshold. Best EM and Best F1 "
        "use thresholds tuned on these questions, so expect slightly lower scores on new data."
    )
    return notice_about(name, "threshold", statement, evidence=f"{threshold:g}")


def never_abstains_notice(name: str) -> Notice:
    """Return the notice for a system that answers even the unanswerable questions."""
    statement = "all unanswerable questions were answered. If you have no-answer scores, add them."
    remedy = SetOption(NO_ANSWER_SCORES.name, system=name)
    return notice_about(name, "never-abstains", statement, remedy)


def abstention_notices(name: str, gold: Questions, answers: Answers) -> Iterator[Notice]:
    """Warn if a system seems to answer unanswerable questions with a text that means no answer.

    That is a usual phrase such as "none", or a frequent answer that is not in the passages.
    """
    rows = zip(answers, gold.answers, gold.contexts, strict=True)
    given = [(text or "", passage) for text, wanted, passage in rows if not wanted]
    refusals = [text for text, _ in given if _ABSTAINING.fullmatch(text)]
    if len(refusals) <= len(given) / 200:  # Now and then, "none" is a span of the passage.
        invented = Counter(text for text, passage in given if text not in passage).most_common(1)
        least = max(_MANY_REPEATS, _MANY_SHARE * len(given))
        refusals = [text for text, count in invented if count >= least for _ in range(count)]
    if refusals:
        statement = "some answers seem to mean “no answer”, but were scored as ordinary text."
        remedy = SetOption(ABSTAIN.name, mode(refusals), system=name)
        evidence = f"{quoted(mode(refusals))} in {counted(len(refusals), 'question')}"
        yield warning_about(name, "abstains-in-words", statement, remedy, evidence=evidence)


def normaliser_notices(
    name: str, gold: Questions, answers: Answers, exact: Floats
) -> Iterator[Notice]:
    """List the questions whose exact match is decided by a quirk of the official normaliser."""
    ids = []
    for question, text, wanted, right in zip(gold.ids, answers, gold.answers, exact, strict=True):
        is_quirk = _right_by_luck if right else _wrong_by_script
        if text and wanted and is_quirk(text, wanted):
            ids.append(question)
    if ids:
        statement = (
            "the official scorer may have misjudged some answers. Before comparing answers, it "
            "deletes ASCII punctuation and English articles, so “3.5” matches “35”. It keeps other "
            "punctuation, such as curly quotes. The official score is shown unchanged."
        )
        evidence = f"{counted(len(ids), 'question')}: {listed(ids, 2)}"
        yield notice_about(name, "normaliser", statement, evidence=evidence)


def _right_by_luck(answer: str, gold: Sequence[str]) -> bool:
    """Return whether normalising erased a real difference, as between "35" and "3.5"."""
    if answer in gold:
        return False
    return not normalised(answer) or _numbers(answer) not in map(_numbers, gold)


def _wrong_by_script(answer: str, gold: Sequence[str]) -> bool:
    """Return whether an answer differs only in non-ASCII punctuation or the coding of accents."""
    return not all(map(str.isascii, (answer, *gold))) and _letters(answer) in map(_letters, gold)


def _numbers(text: str) -> list[str]:
    return _SIGNED_NUMBER.findall(_THOUSANDS_MARK.sub("", text))


def _letters(text: str) -> str:
    return "".join(words(" ".join(normalised(unicodedata.normalize("NFC", text)))))
