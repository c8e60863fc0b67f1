"""Outputs that talk about the task: a preamble, a note, alternatives or a refusal."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import compress

import numpy as np

from nlpeval.checks.outputs.lengths import Lengths, is_closed
from nlpeval.checks.outputs.texts import Gold, prose_words, rows_holding, sizes
from nlpeval.utils.arrays import Mask

# All of these are matched in lower case.
_TRANSLATING = (
    *("translat", "übersetz", "tradu", "vertal", "översätt", "překl", "přelož", "tłumacz"),
    *("перев", "переклад", "翻訳", "翻译", "翻譯", "译文", "譯文", "訳文", "번역", "अनुवाद", "ترجم"),
)
_TALK_OF_TRANSLATING = re.compile("|".join(_TRANSLATING))
_PREAMBLE = re.compile(rf"\A[^:：]{{0,40}}(?:{_TALK_OF_TRANSLATING.pattern})[^:：.]{{0,50}}[:：]")
_TEXT_AROUND_A_FENCE = re.compile(r"[^\s`]\s*```+\s*[^\s`]")
# A label of one word, in any language, that opens a last bracket.
_CLOSING_NOTE = re.compile(r"[(（][^\W\d]{1,15}\.?[:：](?!//)[^()（）]{4,}[)）]\W*\Z")
_SECOND_PARAGRAPH = re.compile(r"\S[ \t\r]*\n[ \t\r]*\n\s*\S")
# Assistants fall back on these English phrases, whatever language they were asked for.
_ANNOUNCEMENT = re.compile(
    r"\A.{0,20}\bhere(?: is|['’]s| are) [^:.]{0,30}"
    r"(?:translation|summary|caption|answer|key ?(?:phrase|word))s?\b[^:.]{0,60}:"
    r"|\A\W*(?:summary|caption|answer):|(?:[\n(]|  )(?:note|explanation):"
)
_STATED_ANSWER = re.compile(r"\A\W*the (?:correct )?answer is\b")
_REFUSAL = re.compile(
    r"\bas an ai\b|\bi(?: am|['’]m)? (?:cannot|can['’]?t|unable to|not able to) "
    r"(?:help|assist|provide|answer|translate|summari[sz]e|fulfil+|comply|access|determine|find)\b"
    r"|\b(?:passage|context|text) (?:does not|doesn['’]t) "
    r"(?:say|mention|provide|contain|specify|state)\b"
)
_HINTS = (*_TRANSLATING, "```", ":", "：", "as an ai", "i can", "able to")  # Quick to look for.
_RELATED = 1 / 3  # Of a reference's words.
_CANNED_ROWS, _CANNED_SIZE = 3, 30


def has_stock_phrase(output: str, given: str) -> bool:
    """An assistant's announcement or refusal, which the row's own texts do not have.

    >>> has_stock_phrase("I cannot help with that.", "The ferry is late.")
    True
    """
    return _adds(output, given, _ANNOUNCEMENT, _STATED_ANSWER, _REFUSAL)


def commentary(outputs: Sequence[str], gold: Gold, lengths: Lengths) -> Mask:
    """The less an output's length gives it away, the surer a sign it takes."""
    flags, longer, far_longer = np.zeros(len(outputs), bool), lengths.longer, lengths.far_longer
    canned = _canned(outputs, gold) if lengths.follow_references else set()
    for row in {*np.flatnonzero(longer).tolist(), *rows_holding(outputs, _HINTS), *canned}:
        output, given = outputs[row], gold.given_texts[row]
        if _adds(output, given, _TEXT_AROUND_A_FENCE) or (
            _colons(output) > max(map(_colons, gold.references[row]), default=0)
            and _adds(output, given, _PREAMBLE, _ANNOUNCEMENT, _CLOSING_NOTE)
        ):
            flags[row] = True
        elif row in canned or _adds(output, given, _TALK_OF_TRANSLATING, _REFUSAL):
            is_instead = is_closed(output) and not _is_related(output, gold.references[row])
            flags[row] = longer[row] or is_instead
        elif far_longer[row]:
            # Unrelated text that breaks off is made up, and no remark or refusal.
            flags[row] = is_closed(output) or _is_related(output, gold.references[row])
        else:
            flags[row] = longer[row] and _adds(output, given, _SECOND_PARAGRAPH)
    return flags


def _adds(output: str, given: str, *patterns: re.Pattern[str]) -> bool:
    output = output.lower()
    return any(each.search(output) and not each.search(given.lower()) for each in patterns)


def _colons(text: str) -> int:
    return text.count(":") + text.count("：")


def _is_related(output: str, references: Sequence[str]) -> bool:
    words = set(prose_words(output))
    wanted = filter(None, (set(prose_words(text)) for text in references))
    return any(len(words & each) >= _RELATED * len(each) for each in wanted)


def _canned(outputs: Sequence[str], gold: Gold) -> set[int]:
    """The rows of a sentence that is given for several texts to which it is unrelated."""
    repeated = [text for text, count in Counter(outputs).items() if count >= _CANNED_ROWS]
    sentences = set(filter(is_closed, compress(repeated, sizes(repeated) >= _CANNED_SIZE)))
    rows = [
        row
        for row, text in enumerate(outputs)
        if text in sentences and not _is_related(text, gold.references[row])
    ]
    counts = Counter(text for text, _ in {(outputs[row], gold.given_texts[row]) for row in rows})
    return {row for row in rows if counts[outputs[row]] >= _CANNED_ROWS}
