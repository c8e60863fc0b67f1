"""Contrasts from a challenge set, or from any text by perturbing it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from nlpeval.core.files import Data
from nlpeval.core.notices import InputError, Notice
from nlpeval.core.options import ColumnChoices
from nlpeval.core.reading import FileReading
from nlpeval.core.wording import listed, quoted
from nlpeval.formats.columns import CANDIDATE, REFERENCE, SOURCE, TEXT, Role
from nlpeval.formats.load import PLAIN_LINES, TABLE_SUFFIXES, as_source, read_table
from nlpeval.formats.markup import checked_for_markup
from nlpeval.formats.one_column import with_one_column_each
from nlpeval.formats.outputs import with_plain_texts
from nlpeval.formats.systems import ONLY_SYSTEM, by_system
from nlpeval.formats.table import Table, key
from nlpeval.formats.texts import check_lengths, read_lines_or_table, reference_lists
from nlpeval.studies.stress.contrasts import Contrast
from nlpeval.studies.stress.perturbations import HARMFUL, PERTURBATIONS, perturb, untried
from nlpeval.text.language import guess_language, language_code

GOOD = Role("good", "good(_translation)? acceptable correct mt_sent")
BAD = Role("bad", "bad(_translation)? wrong incorrect(_translation)? pert_sent")
PHENOMENON = Role("phenomenon", "phenomen(on|a) pert_name perturbation category")
_ALWAYS_READ = (REFERENCE, GOOD, BAD, PHENOMENON, CANDIDATE, TEXT)
ROLES = (*_ALWAYS_READ, SOURCE)


class _Text(NamedTuple):
    text: str
    references: tuple[str, ...]
    source: str | None


class Contrasts(NamedTuple):
    contrasts: list[Contrast]
    notices: list[Notice]
    readings: list[FileReading]
    untried: list[str]  # Harmful kinds of change. A challenge set has only its own kinds.


def named_sets(data: Data) -> dict[str, Data]:
    """A dict holds sets of texts by name, unless its keys are a challenge set's columns."""
    keys = list(map(str, data)) if isinstance(data, Mapping) else []
    return {ONLY_SYSTEM: data} if REFERENCE.among(keys) and BAD.among(keys) else by_system(data)


def read_contrasts(
    files: Sequence[tuple[str, Data]],
    *,
    lang: str | None,
    seed: int,
    chosen: ColumnChoices | None = None,
    with_sources: bool = False,
    strip_markup: bool = False,
) -> Contrasts:
    """A challenge set's own contrasts; from any other text, perturbations.

    Unless a metric reads them, sources are left alone: they would set equal texts apart.
    """
    roles = ROLES if with_sources else _ALWAYS_READ
    read = Contrasts([], [], [], [])
    is_perturbed = False
    for name, data in files:
        table = _with_texts(_with_roles(_read(name, data, roles, chosen), roles), strip_markup)
        if table.find(BAD):
            table = _usable_challenges(table)
            read.contrasts.extend(_challenges(table, with_sources))
        else:
            table, rows = _distinct_texts(table, with_sources)
            firsts = [row.references[0] for row in rows]
            code = language_code(lang) if lang else guess_language(firsts)
            read.contrasts.extend(_perturbed(rows, code, seed))
            is_perturbed = True
            if left_out := [each.name for each in PERTURBATIONS if not each.is_made_in(code)]:
                message = f"the text is not English, so {listed(left_out, 9)} were not tried."
                table = table.noting("not-english", message, evidence=code)
        read.notices.extend(table.notices)
        read.readings.append(table.reading(roles))
    if not read.contrasts:
        raise InputError(
            "There is no text to test on. Give one sentence a line, or a challenge set."
        )
    return read._replace(untried=untried(read.contrasts)) if is_perturbed else read


def _read(name: str, data: Data, roles: Sequence[Role], chosen: ColumnChoices | None) -> Table:
    source = as_source(data)
    if source is not None and source.suffix not in TABLE_SUFFIXES:
        return replace(read_lines_or_table(data, TEXT, chosen, name), format=PLAIN_LINES)
    return read_table(data, roles, chosen, name)


def _with_roles(table: Table, roles: Sequence[Role]) -> Table:
    """Only the roles that will be read keep their columns."""
    if table.find(BAD) or table.has_chosen(GOOD):
        table.require(BAD)
        role, others, unread = GOOD, [CANDIDATE, TEXT], [CANDIDATE, TEXT]
    else:
        role, others, unread = TEXT, [CANDIDATE], [CANDIDATE, GOOD, PHENOMENON]
    # One column is changed, or set against the bad one, under whichever role it was chosen.
    chosen = [each for each in (role, *others) if table.has_chosen(each)]
    if len(chosen) > 1:
        first, second = (quoted(each.name) for each in chosen[:2])
        raise table.error(f"only one of {first} and {second} can be tested. Choose one.")
    if role is TEXT and table.has_chosen(PHENOMENON):
        table.require(BAD)
    tested = chosen[0] if chosen else CANDIDATE if role is TEXT and table.find(CANDIDATE) else role
    singles = [each for each in (BAD, PHENOMENON, SOURCE) if each in roles and each not in unread]
    table = with_one_column_each(table, [tested, *singles])
    columns = table.find_all(tested)
    if not columns and (role is GOOD or not table.find(REFERENCE)):
        columns = [_only_texts(table) if role is TEXT else table.require(GOOD)]
    for each in unread:
        table = table.using(each)
    return table.using(role, *columns)


def _only_texts(table: Table) -> str:
    """The only column, or under a header the only one that holds sentences."""
    columns = list(table.columns)
    if len(columns) > 1 and table.has_header:
        columns = [name for name in columns if _are_sentences(table.columns[name])]
    return columns[0] if len(columns) == 1 else table.require(TEXT)


def _are_sentences(cells: Sequence[object]) -> bool:
    sentences = {cell for cell in cells if isinstance(cell, str) and " " in cell}
    return 2 * len(sentences) > len(cells)


def _with_texts(table: Table, strip: bool) -> Table:
    outputs = [column for role in (TEXT, GOOD, BAD) for column in table.find_all(role)]
    for column in outputs:
        table = with_plain_texts(table, column)
    texts = [*outputs, *table.find_all(REFERENCE)]
    check_lengths(table, [*texts, *table.find_all(PHENOMENON)])
    return checked_for_markup(table, texts, strip=strip)


def _usable_challenges(table: Table) -> Table:
    if "pert_check" in table.columns:  # DEMETR marks the items that its change did not fit.
        checks = enumerate(table.texts("pert_check"))
        fitting = [row for row, fits in checks if fits.lower() in ("true", "1")]
        if unfit := len(table) - len(fitting):
            table = table.take(fitting).leaving_out(unfit, "a change that did not fit them")
    return table.without_rows_blank_in([table.require(GOOD), table.require(BAD)])


def _challenges(table: Table, with_sources: bool) -> Iterator[Contrast]:
    good, bad = table.require(GOOD), table.require(BAD)
    blank = [""] * len(table)
    rows = zip(
        table.optional_texts(PHENOMENON) or blank,
        reference_lists([table]),
        table.texts(good),
        table.texts(bad),
        table.optional_texts(Role("severity", "severity")) or blank,
        _sources(table, with_sources),
        strict=True,
    )
    spellings: dict[str, str] = {}  # "Negation" and "negation" are one phenomenon.
    for name, references, right, wrong, group, source in rows:
        phenomenon = spellings.setdefault(key(name).lower(), key(name) or "all")
        yield Contrast(
            phenomenon=phenomenon,
            references=tuple(references),
            acceptable=(right,),
            wrong=(wrong,),
            group=key(group).lower() or HARMFUL,
            source=source,
        )


def _sources(table: Table, are_wanted: bool) -> Sequence[str | None]:
    if are_wanted:
        check_lengths(table, table.find_all(SOURCE))
    sources = table.optional_texts(SOURCE) if are_wanted else None
    return sources or [None] * len(table)


def _distinct_texts(table: Table, with_sources: bool) -> tuple[Table, list[_Text]]:
    """A text with no reference is its own, and a reference with no text is itself changed."""
    if table.find(REFERENCE):
        references = list(map(tuple, reference_lists([table])))
        texts = table.optional_texts(TEXT) or [first for first, *_ in references]
    else:
        texts = table.texts(table.require(TEXT))
        references = [(text,) for text in texts]
    first_rows: dict[_Text, int] = {}
    for row, text in enumerate(map(_Text, texts, references, _sources(table, with_sources))):
        first_rows.setdefault(text, row)
    if repeats := len(table) - len(first_rows):
        table = table.take(list(first_rows.values())).leaving_out(repeats, "an earlier row's text")
    return table, list(first_rows)


def _perturbed(rows: Sequence[_Text], lang: str, seed: int) -> list[Contrast]:
    contrasts = [
        replace(contrast, source=row.source)
        for row in rows
        for contrast in perturb(row.text, row.references, lang, seed)
    ]
    order = [perturbation.name for perturbation in PERTURBATIONS]
    return sorted(contrasts, key=lambda contrast: order.index(contrast.phenomenon))
