"""References in whatever shape they come, as a list of texts for each segment."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from nlpeval.core.notices import Severity
from nlpeval.core.wording import quoted
from nlpeval.formats.columns import ID, REFERENCE
from nlpeval.formats.keys import Side
from nlpeval.formats.outputs import are_token_ids, are_tokens, is_chat, joined_tokens, text_in
from nlpeval.formats.pairing import GoldRows
from nlpeval.formats.records import with_column
from nlpeval.formats.table import Table, unpacked

_MOST = 0.8
_TOKENS_IN_COMMON = 2  # An output seldom has two of a list of one-word alternatives.
_SENTENCE = 4  # Words.


def segment_rows(table: Table) -> GoldRows:
    answers = table.require_all(REFERENCE)
    return GoldRows(
        table=table,
        id_role=ID,
        answers=answers,
        unit="segment",
        first_number=1,
        may_be_numbered=True,
    )


def with_reference_texts(table: Table, candidates: Sequence[str]) -> Table:
    """Records, lists of tokens and ids are no references as they stand."""
    for column in table.require_all(REFERENCE):
        cells = table.columns[column]
        cells = list(map(unpacked, cells)) if table.has_header else cells
        if all(isinstance(cell, str) for cell in cells):
            continue
        if sum(map(are_token_ids, cells)) > _MOST * len(cells) and not _are_numbers(candidates):
            raise table.error(f"{quoted(column)} holds token ids. Decode them to text.")
        table = with_column(table, column, list(map(_texts, cells)))
        if all(map(are_tokens, cells)):
            table = _as_tokens_or_words(table, column, candidates)
    return table


def _are_numbers(texts: Sequence[str]) -> bool:
    return sum(text.strip().isdecimal() for text in texts) > len(texts) / 2


def _texts(cell: object) -> object:
    """A list may hold records, or a list of tokens for each reference, as NLTK takes them."""
    if not isinstance(cell, list):
        return text_in(cell)
    if is_chat(cell):  # With no reply it stays a list of records, which is refused.
        replies = [turn for turn in cell if turn["role"] in ("assistant", "model")]
        return [text_in(replies[-1])] if replies else cell
    return [" ".join(item) if are_tokens(item) else text_in(item) for item in cell]


def _as_tokens_or_words(table: Table, column: str, candidates: Sequence[str]) -> Table:
    """A list of single words is one text's tokens if the outputs have several of its words."""
    lists = table.columns[column]
    if fmean(map(len, lists)) < _TOKENS_IN_COMMON:
        return table
    outputs = [set(text.lower().split()) for text in candidates]
    in_common = (
        len(words.intersection(map(str.lower, tokens)))
        for words, tokens in zip(outputs, lists, strict=True)
    )
    if fmean(in_common) >= _TOKENS_IN_COMMON:
        return joined_tokens(table, column)
    if min(fmean(map(len, lists)), fmean(map(len, outputs))) < _SENTENCE:
        return table
    return table.noting(
        "token-lists",
        "each word in a list was scored as a reference of its own. If the lists are tokens, join "
        "each into one text.",
        severity=Severity.WARNING,
    )


def with_a_row_for_each_segment(table: Table, outputs: Table, columns: Sequence[str]) -> Table:
    """Rows that share the key of one of the outputs are one segment's several references."""
    key, _ = segment_rows(table).shared_key(outputs, columns, gold_may_repeat=True)
    if key is not None and key.gold.columns:
        side = key.gold if key.other.is_unique else None
    else:  # The outputs have no ids, so only the count can tell.
        named = Side.of(table, ids) if (ids := table.id_columns(ID)) else None
        side = named if named and len(named.distinct) == len(outputs) else None
    return table if side is None or side.is_unique else merged(table, side)


def merged(table: Table, side: Side) -> Table:
    """A row for each value of the key, with all its references, and the columns that they share."""
    groups: dict[str, list[int]] = {}
    for row, name in enumerate(side.values):
        groups.setdefault(name, []).append(row)
    references = table.require_all(REFERENCE)
    firsts = table.take([rows[0] for rows in groups.values()])
    columns = {
        name: firsts.columns[name]
        for name, cells in table.others(references).items()
        if all(cells[row] == cells[rows[0]] for rows in groups.values() for row in rows)
    }
    for name in references:
        lists = table.lists(name)
        columns[name] = [[text for row in rows for text in lists[row]] for rows in groups.values()]
    return (
        replace(firsts, columns=columns, has_header=True)
        .using(ID, *side.columns)
        .noting(
            "references-by-row",
            "rows that share an id were read as one segment's references.",
            evidence=f"{len(table):,} rows, {len(groups):,} segments",
        )
    )
