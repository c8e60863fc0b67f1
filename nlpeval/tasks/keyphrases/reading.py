"""Reading pages with their gold phrases, and the phrases that each system predicts."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from unicodedata import normalize

from nlpeval.core.options import Slot
from nlpeval.inputs.adapters.export import ExportAdapter
from nlpeval.inputs.schema import Schema
from nlpeval.inputs.tables import kinds
from nlpeval.inputs.tables.cells import as_list, as_number, unpacked
from nlpeval.inputs.tables.roles import ID, Role
from nlpeval.inputs.tables.table import Table

GOLD = Slot(name="gold", label="Gold phrases", help="JSON Lines of url and KeyPhrases.")
PREDICTIONS = Slot(
    name="predictions",
    label="Predictions",
    help="For each system, the same layout, best phrase first.",
)
_SEPARATOR_TOKEN = re.compile(r"(?<=\w) ?(?:<sep>|\[SEP\]|</s>|<extra_id_\d+>) ?(?=\w)")
_HEADING = re.compile(r"\A\s*key ?(?:words|phrases):", re.IGNORECASE)
_LIST_MARK = re.compile(r"\A\s*(?:\d{1,2}[.)]|[-–*•])\s+")
_EMPHASIS = re.compile(r"\A(\*{1,3})(.+)\1\Z")  # Markdown's italics or bold.


def _convert(table: Table, column: str) -> list[list[str]]:
    """Return each cell's phrases as strings. A phrase may also be a list of tokens."""
    pages = []
    for page in _without_scores(list(map(as_list, table.column(column)))):
        # OpenKP's scorer skips a phrase whose first token is blank.
        pages.append([each for each in page if not isinstance(each, list) or all(each[:1])])
    texts = kinds.TEXTS.convert(table.with_columns({column: pages}), column)
    return [[_SEPARATOR_TOKEN.sub(";", text) for text in page] for page in texts]


def _without_scores(pages: list[list[Any]]) -> list[list[Any]]:
    """Drop the scores if every phrase is paired with one, as in KeyBERT's or RAKE's output."""
    pairs = [phrase for page in pages for phrase in page]
    if len(pairs) > 1 and all(isinstance(pair, list) and len(pair) == 2 for pair in pairs):
        for side in (0, 1):
            numbers = [as_number(pair[side]) for pair in pairs]
            if None not in numbers and any(number % 1 for number in filter(None, numbers)):
                return [[pair[1 - side] for pair in page] for page in pages]
    return pages


_KIND = replace(kinds.TEXTS, convert=_convert)
PHRASES = Role("keyphrases", "key_?phrases keywords phrases", _KIND, required=True, several=True)
PREDICTION = replace(PHRASES, name="prediction", usual=f"predictions? {PHRASES.usual}")
SCHEMA = Schema(
    unit="page",
    gold_slot=GOLD,
    output_slot=PREDICTIONS,
    id=replace(ID, usual=f"url {ID.usual}"),
    gold=PHRASES,
    inputs=[Role("text", "text document", kinds.TEXT)],
    output=PREDICTION,
    adapters=[ExportAdapter((PHRASES, "gold phrases"), (PREDICTION, "phrases"), r"\w+@\d")],
    not_features="vdom",
)


def phrases_in(table: Table, role: Role) -> list[list[str]]:
    """Return each page's phrases in lower case, without formatting, blanks or repeats."""
    pages: Sequence[Any] = [page or [] for page in table.values[role.name]]
    first, *others = table.roles[role.name]
    if not others and all(isinstance(unpacked(cell), str) for cell in table.column(first)):
        texts = [_HEADING.sub("", "".join(page)) for page in pages]
        # The whole column uses one separator. Commas lose a tie, because phrases can contain them.
        separator = max(";\n|,", key=lambda mark: sum(mark in text for text in texts))
        pages = [text.split(separator) for text in texts]
    # “1. FC Köln” is a name, so numbers and bullets are removed only if most phrases have one.
    if kinds.most(_LIST_MARK.match, [phrase for page in pages for phrase in page if phrase]):
        pages = [[_LIST_MARK.sub("", phrase) for phrase in page] for page in pages]
    return [list(dict.fromkeys(filter(None, map(_normalised, page)))) for page in pages]


def _normalised(phrase: str) -> str:
    return _EMPHASIS.sub(r"\2", " ".join(normalize("NFC", phrase).lower().split()))
