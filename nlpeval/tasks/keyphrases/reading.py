"""Pages with their gold phrases, and the phrases that a system gives them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from nlpeval.core.files import Data
from nlpeval.core.notices import Notice
from nlpeval.core.options import ColumnChoices
from nlpeval.core.wording import counted, listed
from nlpeval.formats.columns import Role
from nlpeval.formats.load import VALUE, read_table
from nlpeval.formats.records import join
from nlpeval.formats.table import Table

ID = Role("id", "url id")
PHRASES = Role("keyphrases", "key_?phrases keywords phrases")
TEXT = Role("text", "text document")
ROLES = (ID, PHRASES, TEXT)


@dataclass(frozen=True, kw_only=True)
class Pages:
    ids: Sequence[str]
    texts: Sequence[str]
    phrases: Sequence[list[str]]
    extras: Mapping[str, Sequence[object]]
    notices: Sequence[Notice]


def read_pages(data: Data, chosen: ColumnChoices) -> Pages:
    table = read_table(data, ROLES, chosen, "gold")
    ids, phrases = table.keys(table.require(ID)), _phrases(table)
    table.index(ids)  # Refuses repeated ids.
    notices = list(table.notices)
    if bare := [page for page, wanted in zip(ids, phrases, strict=True) if not wanted]:
        message = f"{counted(len(bare), 'page')} with no gold phrase left out ({listed(bare, 3)})."
        notices.append(Notice("no-gold-phrases", message))
    return Pages(
        ids=ids,
        texts=table.optional_texts(TEXT) or [""] * len(ids),
        phrases=phrases,
        extras=table.others([*map(table.find, ROLES), "VDOM"]),
        notices=notices,
    )


def read_predictions(gold: Pages, name: str, data: Data) -> tuple[list[list[str]], list[Notice]]:
    """The phrases for each gold page, best first."""
    table = read_table(data, (ID, PHRASES), name=name)
    phrases = _phrases(table)
    rows, notices = join(gold.ids, table, table.find(ID), "page")
    return [[] if row is None else phrases[row] for row in rows], notices


def _phrases(table: Table) -> list[list[str]]:
    """Lower-cased, without blanks and repeats. A phrase is a string or a list of tokens."""
    column = VALUE if VALUE in table.columns else table.require(PHRASES)
    pages = []
    for row, phrases in enumerate(table.lists(column)):
        if isinstance(cell := table.columns[column][row], str) and phrases == [cell]:
            phrases = cell.split(";")  # A flat file has them all in one cell.
        split = [phrase.split() if isinstance(phrase, str) else phrase for phrase in phrases]
        if not all(map(_are_tokens, split)):
            raise table.error("a phrase must be a string or a list of tokens. Mend it.", row)
        joined = (" ".join(tokens).lower().strip() for tokens in split if tokens and tokens[0])
        pages.append(list(dict.fromkeys(joined)))
    return pages


def _are_tokens(phrase: object) -> bool:
    return isinstance(phrase, list) and all(isinstance(token, str) for token in phrase)
