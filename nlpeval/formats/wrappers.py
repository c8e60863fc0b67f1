"""What stands around most of a column's texts and is no part of them: ids, quotes, a preamble."""

import ast
import json
import re
import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from nlpeval.core.notices import SetOption, Severity
from nlpeval.core.options import STRIP_MARKUP
from nlpeval.core.wording import quoted
from nlpeval.formats.records import with_column
from nlpeval.formats.table import Table

_Gold = Sequence[Sequence[str]]  # Each row's acceptable texts.
_ENOUGH, _SAMPLE = 10, 300  # Different texts.
_NEARLY_ALL, _MOST, _MANY, _FEW = 0.9, 0.5, 0.2, 0.05
_LAYERS = 3  # Of one kind, as in "Assistant: Translation: …".
_LONGEST = 300  # Characters, of an opening or an ending.
_WORD = re.compile(r"[^\s:：]+[:：]?")
_ID = re.compile(r"(?=\S*\d)([!-~]+)(?: +|\Z)")
_STRING = re.compile(r"""b?(["']).*\1""", re.DOTALL)
_TAG = re.compile(r"\S*[_<>\[\]|#]\S*")


@dataclass(frozen=True)
class _Wrapper:
    name: str
    strip: Callable[[str], str] | None  # None for prose, which may be the system's own.


def checked_for_wrappers(
    table: Table, columns: Sequence[str], *, gold: _Gold = (), strip: bool
) -> Table:
    """With a warning that names each; or, with `strip`, without those that are surely no text.

    Only the gold texts can show that a usual opening or ending does not belong.
    """
    if any(notice.code == "read-as-text" for notice in table.notices):
        return table  # The cause is named already, and stripping would mend only a part of it.
    finders: list[Callable[[Sequence[str]], _Wrapper | None]] = [_quotes, _line_ids]
    finders += [partial(_affix, gold=gold, at_end=at_end) for at_end in (False, True) if gold]
    for column in columns:
        texts = table.columns[column]
        if not all(isinstance(text, str) for text in texts):
            continue
        sample = _sample(texts)
        for find in finders:
            for _ in range(_LAYERS):
                if len(sample) < _ENOUGH or not (wrapper := find(sample)):
                    break
                table = _noting(table, wrapper, strip=strip)
                if not wrapper.strip:
                    break
                sample = _sample(texts := list(map(wrapper.strip, texts)))
        if strip:
            table = with_column(table, column, texts)
    return table


def _sample(texts: Sequence[str]) -> list[str]:
    """A repeated text counts once: a system may well give one answer often."""
    different = list(dict.fromkeys(filter(None, map(str.strip, texts))))
    return different[:: 1 + len(different) // _SAMPLE]


def _noting(table: Table, wrapper: _Wrapper, *, strip: bool) -> Table:
    if strip and wrapper.strip:
        return table.noting("markup-stripped", "markup was stripped.", evidence=wrapper.name)
    return table.noting(
        "wrapped-texts",
        "what stands around the texts was scored as a part of them. If it is none, remove it.",
        SetOption(STRIP_MARKUP.name, True) if wrapper.strip else None,
        evidence=wrapper.name,
        severity=Severity.WARNING,
    )


def _quotes(texts: Sequence[str]) -> _Wrapper | None:
    if sum(bool(_STRING.fullmatch(text)) for text in texts) < _NEARLY_ALL * len(texts):
        return None
    return _Wrapper("the quotes and escapes of JSON or Python", _unquoted)


def _unquoted(text: str) -> str:
    if not _STRING.fullmatch(literal := text.strip()):
        return text
    try:
        with warnings.catch_warnings(action="ignore"):  # Of unknown escapes.
            value = json.loads(literal) if literal[0] == '"' else ast.literal_eval(literal)
        # Encoding fails on half a surrogate pair, which could not be shown or saved.
        return (value if isinstance(value, bytes) else value.encode()).decode()
    except (ValueError, SyntaxError, AttributeError, RecursionError, MemoryError):
        return literal.removeprefix("b")[1:-1]


def _line_ids(texts: Sequence[str]) -> _Wrapper | None:
    """Every text has a first word of its own, with a digit. Plain numbers must also rise."""
    ids = [match[1] for text in texts if (match := _ID.match(text))]
    if len(set(ids)) < len(texts) or sum(" " in text for text in texts) < _MOST * len(texts):
        return None
    numbers = [name.zfill(20) for name in ids if re.fullmatch(r"\W?[\d.,]+\W?", name)]
    if numbers != sorted(numbers):
        return None
    return _Wrapper(f"an id at the start of each, such as {quoted(ids[0])}", _without_id)


def _without_id(text: str) -> str:
    match = _ID.match(text := text.lstrip())
    return text[match.end() :] if match else text


def _affix(texts: Sequence[str], *, gold: _Gold, at_end: bool) -> _Wrapper | None:
    """An opening or an ending that most outputs have, and that the gold texts hardly hold."""
    words = [
        _WORD.findall(text[-_LONGEST:])[::-1] if at_end else _WORD.findall(text[:_LONGEST])
        for text in texts
    ]
    for first, _ in Counter(each[0] for each in words if len(each) > 1).most_common(3):
        run, count = _shared_run(first, words)
        run = run[::-1] if at_end else run
        affix = " ".join(run)
        is_label = not at_end and affix.endswith((":", "："))
        is_usual = count > max(_ENOUGH / 2, (_MANY if is_label else _MOST) * len(texts))
        if not is_usual or not re.search(r"\w", affix) or _is_in_gold(run, gold):
            continue
        spelt = r"\s*".join(map(re.escape, run))
        pattern = re.compile(rf"{spelt}\Z" if at_end else rf"\A{spelt}")
        name = f"{count / len(texts):.0%} {'end' if at_end else 'start'} with {quoted(affix)}"
        is_markup = is_label or _TAG.fullmatch(affix)
        return _Wrapper(name, partial(_without, pattern) if is_markup else None)
    return None


def _without(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub("", text.strip()).strip()


def _shared_run(first: str, texts: Sequence[list[str]]) -> tuple[list[str], int]:
    """The words that nearly all texts with this first one start with, and how many have them."""
    run, having = [first], [words for words in texts if len(words) > 1 and words[0] == first]
    while True:
        place = len(run)
        going_on = [words for words in having if len(words) > place + 1]
        [(word, count)] = Counter(words[place] for words in going_on).most_common(1) or [("", 0)]
        if count < _NEARLY_ALL * len(having) or run[-1].endswith((":", "：")):
            return run, len(having)
        run.append(word)
        having = [words for words in going_on if words[place] == word]


def _is_in_gold(run: Sequence[str], gold: _Gold) -> bool:
    """Whatever its case, spacing and punctuation."""

    def spaced(text: str) -> str:
        return " ".join(["", *re.findall(r"\w+", text.lower()), ""])

    wanted = spaced(" ".join(run))
    rows = [texts for texts in gold[:: 1 + len(gold) // _SAMPLE] if texts]
    return sum(wanted in spaced(" ".join(texts)) for texts in rows) > _FEW * len(rows)
