"""Pages with their gold phrases, and the phrases that a system gives them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from nlpeval.core.files import Data
from nlpeval.core.notices import Notice, Severity, warning_about
from nlpeval.core.options import ColumnChoices
from nlpeval.core.reading import FileReading
from nlpeval.core.wording import counted, listed, quoted
from nlpeval.formats.columns import Role
from nlpeval.formats.given_back import ExamplesLayout
from nlpeval.formats.load import read_table
from nlpeval.formats.markup import checked_for_markup
from nlpeval.formats.outputs import output_column, with_foreign_choice, without_foreign_choice
from nlpeval.formats.pairing import GoldRows
from nlpeval.formats.table import Table
from nlpeval.metrics.pairing_check import GoldTexts
from nlpeval.tasks.keyphrases.cells import with_lists, with_tokens_as_separators

ID = Role("id", "url id")
PHRASES = Role("keyphrases", "key_?phrases keywords phrases", several=True)
TEXT = Role("text", "text document")
PREDICTION = Role("prediction", f"predictions? {PHRASES.usual}", several=True)
GOLD_ROLES = (ID, PHRASES, TEXT)
SYSTEM_ROLES = (ID, PREDICTION)
_EXAMPLES = ExamplesLayout(
    gold="gold phrases",
    output="phrases",
    is_computed=re.compile(r"(f1|precision|recall)@\d").fullmatch,
    lists=["gold phrases", "phrases"],
)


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
    columns = _phrase_columns(table, PHRASES)
    table = with_lists(table.using(PHRASES, *columns), columns)
    phrases = _phrases(table, columns[0])
    if bare := [line for line, wanted in zip(table.lines, phrases, strict=True) if not wanted]:
        table = table.leaving_out(len(bare), "no gold phrase").noting(
            "no-gold-phrases",
            f"{counted(len(bare), 'page')} with no gold phrase left out.",
            evidence=f"{table.line_word} {listed(bare, 3)}",
        )
    rows = GoldRows(table=table, id_role=ID, answers=columns, unit="page")
    table.index(rows.ids)  # Refuses repeated ids.
    return Pages(
        rows=rows,
        texts=table.optional_texts(TEXT) or [""] * len(table),
        phrases=phrases,
        extras=table.others([*map(rows.with_id.find, GOLD_ROLES), *columns, "VDOM"]),
    )


def read_predictions(gold: Pages, table: Table, *, strip: bool) -> Predictions:
    table = with_foreign_choice(table, PREDICTION, gold=gold.rows.table, gold_role=PHRASES)
    table = _EXAMPLES.as_outputs(table, PREDICTION)
    columns = _phrase_columns(table, PREDICTION)
    if strip:
        table = with_tokens_as_separators(table, columns[0])
    table = checked_for_markup(table.using(PREDICTION, *columns), columns, strip=strip)
    table = with_lists(table, columns)
    given, joined = _phrases(table, columns[0]), gold.rows.join_leniently(table, columns)
    phrases = [[] if row is None else given[row] for row in joined.rows]
    notices = list(joined.table.notices)
    if joined.is_unproven:
        wanted = GoldTexts([[" ".join(page)] for page in gold.phrases], "page")
        notices += wanted.check(table.name, list(map(" ".join, phrases)))
    if all(notice.severity is Severity.INFO for notice in notices):  # Else the cause is named.
        notices += _without_a_match(table.name, phrases, gold.phrases)
    return Predictions(phrases=phrases, notices=notices, reading=joined.reading(SYSTEM_ROLES))


def _phrase_columns(table: Table, role: Role) -> list[str]:
    """Several that were chosen hold one list between them."""
    chosen = table.find_all(role) if table.has_chosen(role) else []
    return list(dict.fromkeys(chosen)) or [output_column(table, role)]


def _without_a_match(
    name: str, given: Sequence[list[str]], wanted: Sequence[list[str]]
) -> Iterator[Notice]:
    """No phrases, or the right words without one right phrase, are signs of a misread file."""

    def words(phrases: list[str]) -> set[str]:
        return set(re.findall(r"\w+", " ".join(phrases)))

    if not any(given):
        statement = "no page has a phrase. Check that the right column was read."
        yield warning_about(name, "no-phrases", statement)
    pages = [
        (phrases, gold) for phrases, gold in zip(given, wanted, strict=True) if phrases and gold
    ]
    if any(set(phrases) & set(gold) for phrases, gold in pages):
        return
    near = [(phrases, gold) for phrases, gold in pages if words(phrases) & words(gold)]
    if 2 * len(near) > len(pages):
        predicted, gold = near[0]
        yield warning_about(
            name,
            "no-phrase-matches",
            "no phrase matches a gold one, though their words overlap on most pages. Give the bare "
            "phrases, as a list or with semicolons between them.",
            evidence=f"{quoted(predicted[0])} where the gold has {quoted(gold[0])}",
        )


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
