"""The phrases in a cell, however a model or a library has written them down."""

import re
from collections.abc import Sequence
from typing import Any

from nlpeval.core.wording import listed, quoted
from nlpeval.formats.records import with_column
from nlpeval.formats.table import Table, as_number

_SEPARATORS = {";": "semicolons", "\n": "line breaks", "|": "bars", ",": "commas"}
_TOKEN_BETWEEN_WORDS = re.compile(r"(?<=\w) ?(?:<sep>|\[SEP\]|</s>|<extra_id_\d+>) ?(?=\w)")
_HEADING = re.compile(r"\A\s*key ?(?:words|phrases):", re.IGNORECASE)
_LIST_MARK = re.compile(r"\A\s*(?:\d{1,2}[.)]|[-–*•])\s+")


def with_tokens_as_separators(table: Table, column: str) -> Table:
    """If it were only stripped, a special token between two phrases would make them one."""
    cells = table.columns[column]
    marked = [_TOKEN_BETWEEN_WORDS.sub(";", c) if isinstance(c, str) else c for c in cells]
    if marked == list(cells):
        return table
    message = "the phrases were split at special tokens."
    return with_column(table, column, marked).noting("split-phrases", message)


def with_lists(table: Table, columns: Sequence[str]) -> Table:
    """With each page's phrases as a list in the first of these columns."""
    column = columns[0]
    if len(columns) == 1:
        table = _split(table, column)
    else:
        rows = zip(*map(table.lists, columns), strict=True)
        merged = [[phrase for cell in row for phrase in cell] for row in rows]
        table = with_column(table, column, merged).noting(
            "joined-columns",
            "the phrases of several columns were read as one list, in the order chosen.",
            evidence=listed(map(quoted, columns), 3),
        )
    return _without_list_marks(_without_scores(table, column), column)


def _split(table: Table, column: str) -> Table:
    """A flat file has a page's phrases in one cell. One separator holds for the whole column."""
    cells, lists = table.columns[column], table.lists(column)
    texts = {
        row: _HEADING.sub("", cell)
        for row, cell in enumerate(cells)
        if isinstance(cell, str) and lists[row] == [cell]
    }
    # The first wins a tie, since phrases can have commas of their own.
    separator = max(_SEPARATORS, key=lambda mark: sum(mark in text for text in texts.values()))
    split = [
        texts[row].split(separator) if row in texts else as_listed
        for row, as_listed in enumerate(lists)
    ]
    table = with_column(table, column, split)
    if separator == ";":
        return table
    return table.noting("split-phrases", f"the phrases were split at {_SEPARATORS[separator]}.")


def _without_scores(table: Table, column: str) -> Table:
    """KeyBERT and RAKE pair every phrase with a score. The tokens of “Web 2.0” only look so."""
    pages = table.columns[column]
    pairs = [phrase for page in pages for phrase in page]
    if len(pairs) < 2 or not all(isinstance(pair, list) and len(pair) == 2 for pair in pairs):
        return table
    for phrase, score in ((0, 1), (1, 0)):
        numbers = [as_number(pair[score]) for pair in pairs]
        if None not in numbers and any(number % 1 for number in filter(None, numbers)):
            bare = [[pair[phrase] for pair in page] for page in pages]
            message = "the score beside each phrase was ignored, and the order was kept."
            return with_column(table, column, bare).noting("scored-phrases", message)
    return table


def _without_list_marks(table: Table, column: str) -> Table:
    """Only where most phrases have one: “1. FC Köln” is a name."""

    def bare(phrase: Any) -> Any:
        return _LIST_MARK.sub("", phrase) if isinstance(phrase, str) else phrase

    pages = table.columns[column]
    phrases = [phrase for page in pages for phrase in page if phrase]
    if 2 * sum(bare(phrase) != phrase for phrase in phrases) <= len(phrases):
        return table
    table = with_column(table, column, [list(map(bare, page)) for page in pages])
    return table.noting("list-marks", "the numbers or bullets before the phrases were removed.")
