"""Wrappers: quotes, ids, tags or an opening such as “Answer:” around a column's texts.

A model may have written these itself, so they are removed only if the user asks.
"""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from nlpeval.core.notices import Alternative, SetOption, warning_about
from nlpeval.core.options import STRIP_MARKUP
from nlpeval.inputs.cleaning.markup import map_texts, texts_among, with_removed
from nlpeval.inputs.tables.cells import as_text, python_literal
from nlpeval.inputs.tables.table import SAMPLE_ROWS, Table
from nlpeval.utils.wording import quoted

_ENOUGH_ROWS = 10
_MANY = 0.2  # The share of texts with a wrapper must exceed this, and 4 times the gold share.
_LAYERS = 3  # As in "Assistant: Translation: ...".
_QUOTED = re.compile(r"""b?(["']).*\1""", re.DOTALL)
_LINE_ID = re.compile(r"(?=\S*\d)[!-~]+\s+")
_TAGGED = re.compile(r"<([\w-]+)(?: [^<>]*)?>(.*)</\1>|```\w*\s(.*)```", re.DOTALL)
_TAG = r"(?:[a-z]{3}_[A-Z][a-z]{3}|(?!<unk>|\[UNK)[<\[_#]\S{1,30}[>\]_#])"
_OPENING = re.compile(rf"\A(?:[^\W\d][^\n:：.]{{0,80}}(?::\s|：)|{_TAG}\s)")
_ENDING = re.compile(rf"\s{_TAG}\Z")


@dataclass(frozen=True)
class _Wrapper:
    name: str
    remove: Callable[[str], str]
    is_from_the_file: bool = False  # No model writes it, so a score that counts it is wrong.


def unwrap(table: Table, role: str, gold: Sequence[str], *, remove: bool) -> Table:
    """Remove wrappers such as “Answer:” from a column's texts, or report one if not `remove`.

    Args:
        table: Its values for the role are strings, or lists of strings.
        role: The role to look at.
        gold: A sample of gold texts. Anything that they also have is not a wrapper.
        remove: Whether the user asked to remove wrappers.
    """
    for _ in range(_LAYERS):
        values = table.values[role]
        sample = texts_among(values[:SAMPLE_ROWS])
        texts = [text.strip() for text in sample if text.strip()]
        if len(texts) >= _ENOUGH_ROWS and (label := _inner_label(texts, gold)):
            statement = (
                f"every output has a line that starts with {quoted(label)}, as if it repeats the "
                "prompt. If so, remove the prompt from the outputs."
            )
            return table.warning("copies-input", statement)
        if (len(texts) < _ENOUGH_ROWS and not remove) or not (wrapper := _find(texts, gold)):
            break
        if not remove:
            return _report(table, wrapper)
        unwrapped = map_texts(partial(_without, wrapper), list(values))
        table = with_removed(table, role, unwrapped, [wrapper.name])
    return table


def _without(wrapper: _Wrapper, text: str) -> str:
    return wrapper.remove(text.strip()).strip()


def _report(table: Table, wrapper: _Wrapper) -> Table:
    """Ask the user about a wrapper that comes from the file's format, or warn about any other."""
    remedy, code = SetOption(STRIP_MARKUP.name, True), "wrapped-texts"
    if wrapper.is_from_the_file:
        statement, choice = f"every text has {wrapper.name}.", Alternative("Remove them", remedy)
        return table.asking(code, statement, choice, as_given="Score them as text")
    statement = f"many outputs have {wrapper.name}, which was scored as part of their text."
    return table.with_notices(warning_about(table.name, code, statement, remedy))


def _find(texts: Sequence[str], gold: Sequence[str]) -> _Wrapper | None:
    def is_usual(test: Callable[[str], object]) -> bool:
        in_texts, in_gold = (
            sum(map(bool, map(test, each))) / max(len(each), 1) for each in (texts, gold)
        )
        return bool(gold) and in_texts > max(_MANY, 4 * in_gold)

    if texts and all(map(_QUOTED.fullmatch, texts)):
        return _Wrapper("the quotes of JSON or Python", _unquoted, is_from_the_file=True)
    ids = [found[0] for text in texts if (found := _LINE_ID.match(text))]
    if len(set(ids)) == len(texts) > 1 and _are_ids(ids):
        name = f"an id at the start, such as {quoted(ids[0].strip())}"
        return _Wrapper(name, lambda text: _after(_LINE_ID, text), is_from_the_file=True)
    if is_usual(_TAGGED.fullmatch):
        return _Wrapper("an enclosing tag or code fence", _untagged)
    for pattern, spelling in ((_OPENING, r"\A{}"), (_ENDING, r"{}\Z")):
        affixes = [found[0].strip() for text in texts if (found := pattern.search(text))]
        affix = max(affixes, key=affixes.count, default="")
        exact = re.compile(spelling.format(re.escape(affix)))
        if affix and is_usual(exact.search):
            return _Wrapper(quoted(affix), partial(exact.sub, ""))
    return None


def _inner_label(texts: Sequence[str], gold: Sequence[str]) -> str:
    """Return a label such as "German:" that starts a later line of all texts, but of no gold text.

    A label like this suggests that the outputs repeat the whole prompt. Removing just their first
    label would not clean them.
    """
    for line in texts[0].split("\n")[1:] if gold and _OPENING.match(texts[0]) else ():
        label = found[0].strip() if (found := _OPENING.match(line)) else ""
        if all(f"\n{label}" in text for text in texts) and not any(label in text for text in gold):
            return label
    return ""


def _are_ids(words: Sequence[str]) -> bool:
    """Return whether these first words are ids. Plain numbers are ids only if they increase."""
    numbers = [word.strip().zfill(20) for word in words if not re.search(r"[^\W\d]", word)]
    return numbers == sorted(numbers)


def _after(pattern: re.Pattern[str], text: str) -> str:
    return text[found.end() :] if (found := pattern.match(f"{text} ")) else text


def _untagged(text: str) -> str:
    return (found[2] or found[3] or "") if (found := _TAGGED.fullmatch(text)) else text


def _unquoted(text: str) -> str:
    if not _QUOTED.fullmatch(text):
        return text
    with suppress(ValueError, SyntaxError, RecursionError, MemoryError):
        return str(as_text(json.loads(text) if text[0] == '"' else python_literal(text)))
    return text.removeprefix("b")[1:-1]
