"""Detect outputs that talk about the task, with a preamble, a note, alternatives or a refusal."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import compress

import numpy as np

from nlpeval.checks.outputs.habits import unless_habit
from nlpeval.checks.outputs.lengths import Lengths, ends_a_sentence
from nlpeval.checks.outputs.texts import Gold, prose_words, rows_containing, sizes
from nlpeval.utils.arrays import Mask

# All the patterns below are matched against lower-case text.
_TRANSLATING = (
    *("translat", "übersetz", "tradu", "vertal", "översätt", "překl", "přelož", "tłumacz"),
    *("перев", "переклад", "翻訳", "翻译", "翻譯", "译文", "譯文", "訳文", "번역", "अनुवाद", "ترجم"),
)
_TALK_OF_TRANSLATING = re.compile("|".join(_TRANSLATING))
_PREAMBLE = re.compile(rf"\A[^:：]{{0,40}}(?:{_TALK_OF_TRANSLATING.pattern})[^:：.]{{0,50}}[:：]")
_TEXT_AROUND_A_FENCE = re.compile(r"[^\s`]\s*```+\s*[^\s`]")
# A final bracket that starts with a one-word label in any language, such as "(Note: ...)".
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
    r"\bi(?: am|['’]m)? (?:cannot|can['’]?t|unable to|not able to) "
    r"(?:help|assist|provide|answer|translate|summari[sz]e|fulfil+|comply|access|determine|find)\b"
    r"|\b(?:passage|context|text) (?:does not|doesn['’]t) "
    r"(?:say|mention|provide|contain|specify|state)\b"
)
_APOLOGY = re.compile(
    r"\A\W*(?:unfortunately|(?:i am |i['’]m )?sorry|i apologi[sz]e|as an ai\b[^,.]*)?,? ?(?:but )?"
    r"i(?: (?:do|could|should|will) ?n[o'’]t|['’]m not able| am not able| can ?n?[o'’]t) "
    r"(?:have (?:enough|access|any|suff)|find|feel comfortable|recommend|generate|do that)"
)
_OPENING = 200  # The characters in which an output that declines says so.
# Substrings that are quick to search for, and that pick out the outputs worth a closer look.
_QUICK_HINTS = (*_TRANSLATING, "```", ":", "：", "i can", "able to")
_RELATED_SHARE = 1 / 3  # An output is related to a reference if it has this share of its words.
_CANNED_ROWS, _CANNED_SIZE = 3, 30  # A canned reply is in 3 or more rows, and has 30 letters.


def has_stock_phrase(output: str, given: str) -> bool:
    """Return whether the output has a chatbot's preamble or note that the `given` texts lack."""
    return _adds(output, given, _ANNOUNCEMENT, _STATED_ANSWER)


def refuses(output: str, given: str) -> bool:
    """Return whether the output opens with a refusal that its input and references lack.

    >>> refuses("I cannot help with that.", "The ferry is late.")
    True
    """
    return _adds(output[:_OPENING], given, _REFUSAL)


def declines(output: str) -> bool:
    """Return whether the output opens with a refusal, or says that it lacks the information."""
    return _adds(output[:_OPENING], "", _REFUSAL, _APOLOGY)


def commentary(outputs: Sequence[str], gold: Gold, lengths: Lengths, *, is_chat: bool) -> Mask:
    """Flag the outputs that contain commentary or a refusal.

    An output that is far too long needs little other evidence to be flagged. An output of normal
    length needs a clear sign, such as a preamble. If most outputs have commentary, it counts as the
    system's style and is not flagged. A refusal that replaces the answer is always flagged.
    """
    flags, refused = np.zeros((2, len(outputs)), bool)
    longer, far_longer = lengths.longer, lengths.far_longer
    canned = _canned_replies(outputs, gold)
    if not lengths.follow_references and 2 * len(canned) <= len(outputs):
        canned = set()  # A few images may get the same caption.
    hinted = rows_containing([text.lower() for text in outputs], _QUICK_HINTS)
    for row in {*np.flatnonzero(longer).tolist(), *hinted, *canned}:
        output, given = outputs[row], gold.given_texts[row]
        if (row in canned or refuses(output, given)) and _replaces(output, gold.references[row]):
            refused[row] = True
        elif is_chat:
            continue
        elif _adds(output, given, _TEXT_AROUND_A_FENCE) or (
            _colons(output) > max(map(_colons, gold.references[row]), default=0)
            and _adds(output, given, _PREAMBLE, _ANNOUNCEMENT, _CLOSING_NOTE)
        ):
            flags[row] = True
        elif row in canned or _adds(output, given, _TALK_OF_TRANSLATING, _REFUSAL):
            flags[row] = longer[row] or _replaces(output, gold.references[row])
        elif far_longer[row]:
            # Unrelated text that stops mid-sentence is a hallucination, not commentary.
            flags[row] = ends_a_sentence(output) or _is_related(output, gold.references[row])
        else:
            flags[row] = longer[row] and _adds(output, given, _SECOND_PARAGRAPH)
    return refused | unless_habit(flags)


def _adds(output: str, given: str, *patterns: re.Pattern[str]) -> bool:
    """Return whether any pattern matches the output, but not its input or references (`given`)."""
    output = output.lower()
    return any(each.search(output) and not each.search(given.lower()) for each in patterns)


def _colons(text: str) -> int:
    return text.count(":") + text.count("：")


def _replaces(output: str, references: Sequence[str]) -> bool:
    """Return whether the output ends like a sentence and is unrelated to its references.

    A refusal like this replaces the answer, instead of coming before it.
    """
    return ends_a_sentence(output) and not _is_related(output, references)


def _is_related(output: str, references: Sequence[str]) -> bool:
    words = set(prose_words(output))
    wanted = filter(None, (set(prose_words(text)) for text in references))
    return any(len(words & each) >= _RELATED_SHARE * len(each) for each in wanted)


def _canned_replies(outputs: Sequence[str], gold: Gold) -> set[int]:
    """Return the rows that have a canned reply: one sentence given for several unrelated inputs."""
    repeated = [text for text, count in Counter(outputs).items() if count >= _CANNED_ROWS]
    sentences = set(filter(ends_a_sentence, compress(repeated, sizes(repeated) >= _CANNED_SIZE)))
    rows = [
        row
        for row, text in enumerate(outputs)
        if text in sentences and not _is_related(text, gold.references[row])
    ]
    counts = Counter(text for text, _ in {(outputs[row], gold.given_texts[row]) for row in rows})
    return {row for row in rows if counts[outputs[row]] >= _CANNED_ROWS}
