"""Pages with their gold phrases, and the phrases that a system gives them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from nlpeval.core.files import Data
from nlpeval.core.notices import Notice
from nlpeval.core.options import ColumnChoices
from nlpeval.core.reading import FileReading
from nlpeval.core.wording import counted, listed
from nlpeval.formats.columns import Role
from nlpeval.formats.given_back import ExamplesLayout
from nlpeval.formats.load import read_table
from nlpeval.formats.markup import checked_for_markup
from nlpeval.formats.outputs import output_column, with_foreign_choice, without_foreign_choice
from nlpeval.formats.pairing import GoldRows
from nlpeval.formats.records import with_column
from nlpeval.formats.table import Table
from nlpeval.metrics.pairing_check import GoldTexts

ID = Role("id", "url id")
PHRASES = Role("keyphrases", "key_?phrases keywords phrases")
TEXT = Role("text", "text document")
PREDICTION = Role("prediction", f"predictions? {PHRASES.usual}")
GOLD_ROLES = (ID, PHRASES, TEXT)
SYSTEM_ROLES = (ID, PREDICTION)
_EXAMPLES = ExamplesLayout(
    gold="gold phrases",
    output="phrases",
    is_computed=re.compile(r"(f1|precision|recall)@\d").fullmatch,
    lists=["gold phrases", "phrases"],
)
_SEPARATORS = {";": "semicolons", "\n": "line breaks", "|": "bars", ",": "commas"}


@dataclass(frozen=True, eq=False, kw_only=True)
class Pages:
    rows: GoldRows
    texts: Sequence[str]
    phrases: Sequence[list[str]]
    extras: Mapping[str, Sequence[object]]


@dataclass(frozen=True, kw_only=True)
class Predictions:
    phrases: Sequence[list[str]]  # For each gold page, best first.
    notices: Sequence[Notice]
    reading: FileReading


def read_pages(data: Data, chosen: ColumnChoices) -> Pages:
    table = read_table(data, GOLD_ROLES, chosen, "gold")
    table = _EXAMPLES.as_gold(without_foreign_choice(table, PHRASES), PHRASES)
    column = output_column(table, PHRASES)
    table = _with_lists(table.using(PHRASES, column), column)
    phrases = _phrases(table, column)
    if bare := [line for line, wanted in zip(table.lines, phrases, strict=True) if not wanted]:
        table = table.leaving_out(len(bare), "no gold phrase").noting(
            "no-gold-phrases",
            f"{counted(len(bare), 'page')} with no gold phrase left out.",
            evidence=f"{table.line_word} {listed(bare, 3)}",
        )
    rows = GoldRows(table=table, id_role=ID, answers=[column], unit="page")
    table.index(rows.ids)  # Refuses repeated ids.
    return Pages(
        rows=rows,
        texts=table.optional_texts(TEXT) or [""] * len(table),
        phrases=phrases,
        extras=table.others([*map(rows.with_id.find, GOLD_ROLES), "VDOM"]),
    )


def read_predictions(gold: Pages, table: Table, *, strip: bool) -> Predictions:
    table = with_foreign_choice(table, PREDICTION, gold=gold.rows.table, gold_role=PHRASES)
    table = _EXAMPLES.as_outputs(table, PREDICTION)
    column = output_column(table, PREDICTION)
    table = checked_for_markup(table.using(PREDICTION, column), [column], strip=strip)
    table = _with_lists(table, column)
    given, joined = _phrases(table, column), gold.rows.join_leniently(table, [column])
    phrases = [[] if row is None else given[row] for row in joined.rows]
    notices = list(joined.table.notices)
    if joined.is_unproven:
        wanted = GoldTexts([[" ".join(page)] for page in gold.phrases], "page")
        notices += wanted.check(table.name, list(map(" ".join, phrases)))
    return Predictions(phrases=phrases, notices=notices, reading=joined.reading(SYSTEM_ROLES))


def _with_lists(table: Table, column: str) -> Table:
    """A flat file has a page's phrases in one cell. One separator holds for the whole column."""
    cells, lists = table.columns[column], table.lists(column)
    joined = {row: cell for row, cell in enumerate(cells) if lists[row] == [cell]}
    texts = [cell for cell in joined.values() if isinstance(cell, str)]
    # The first wins a tie, since phrases can have commas of their own.
    separator = max(_SEPARATORS, key=lambda mark: sum(mark in text for text in texts))
    split = [
        cell.split(separator) if row in joined and isinstance(cell, str) else lists[row]
        for row, cell in enumerate(cells)
    ]
    table = with_column(table, column, split)
    if separator == ";":
        return table
    return table.noting("split-phrases", f"the phrases were split at {_SEPARATORS[separator]}.")


def _phrases(table: Table, column: str) -> list[list[str]]:
    """Lower-cased, without blanks and repeats. A phrase is a string or a list of tokens."""
    pages = []
    for row, phrases in enumerate(table.columns[column]):
        split = [phrase.split() if isinstance(phrase, str) else phrase for phrase in phrases]
        if not all(map(_are_tokens, split)):
            raise table.error("a phrase must be a string or a list of tokens. Mend it.", row)
        joined = (" ".join(tokens).lower().strip() for tokens in split if tokens and tokens[0])
        pages.append(list(dict.fromkeys(joined)))
    return pages


def _are_tokens(phrase: object) -> bool:
    return isinstance(phrase, list) and all(isinstance(token, str) for token in phrase)
