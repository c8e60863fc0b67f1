"""Contrasts from a challenge set, or from any text by perturbing it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from nlpeval.core.files import Data
from nlpeval.core.notices import InputError, Notice
from nlpeval.core.options import ColumnChoices
from nlpeval.formats.columns import CANDIDATE, REFERENCE, SOURCE, TEXT, Role
from nlpeval.formats.load import TABLE_SUFFIXES, as_source, read_table
from nlpeval.formats.systems import ONLY_SYSTEM, by_system
from nlpeval.formats.table import Table, key
from nlpeval.formats.texts import check_lengths, read_lines_or_table, reference_lists
from nlpeval.studies.stress.contrasts import Contrast
from nlpeval.studies.stress.perturbations import HARMFUL, PERTURBATIONS, perturb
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
) -> tuple[list[Contrast], list[Notice]]:
    """A challenge set's own contrasts; from any other text, perturbations.

    Unless a metric reads them, sources are left alone: they would set equal texts apart.
    """
    roles = ROLES if with_sources else _ALWAYS_READ
    contrasts: list[Contrast] = []
    notices: list[Notice] = []
    for name, data in files:
        table = _read(name, data, roles, chosen)
        notices += table.notices
        if table.find(BAD):
            contrasts += _challenges(table, with_sources)
            continue
        rows = _texts_and_references(table, with_sources)
        code = language_code(lang) if lang else guess_language([row.references[0] for row in rows])
        contrasts += _perturbed(rows, code, seed)
        if code != "en":
            message = f"The text is not English ({code}), so some perturbations were left out."
            notices.append(Notice("not-english", message))
    if not contrasts:
        raise InputError(
            "There is no text to test on. Give one sentence a line, or a challenge set."
        )
    return contrasts, notices


def _read(name: str, data: Data, roles: Sequence[Role], chosen: ColumnChoices | None) -> Table:
    source = as_source(data)
    if source is not None and source.suffix not in TABLE_SUFFIXES:
        table = read_lines_or_table(data, TEXT, chosen, name)
    else:
        table = read_table(data, roles, chosen, name)
    check_lengths(table, [column for role in roles for column in table.find_all(role)])
    return table


def _challenges(table: Table, with_sources: bool) -> Iterator[Contrast]:
    if "pert_check" in table.columns:  # DEMETR marks the items that its change did not fit.
        checks = enumerate(table.texts("pert_check"))
        table = table.take([row for row, fits in checks if fits.lower() in ("true", "1")])
    good, bad = table.require(GOOD), table.require(BAD)
    table = table.without_rows_blank_in([good, bad])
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
    sources = table.optional_texts(SOURCE) if are_wanted else None
    return sources or [None] * len(table)


def _texts_and_references(table: Table, with_sources: bool) -> list[_Text]:
    """Candidates are changed where there are any; else each text is its own reference."""
    column = table.find(CANDIDATE) or table.find(TEXT)
    if table.find(REFERENCE):
        references = list(map(tuple, reference_lists([table])))
        texts = table.texts(column) if column else [first for first, *_ in references]
    else:
        only = next(iter(table.columns)) if len(table.columns) == 1 else None
        texts = table.texts(column or only or table.require(TEXT))
        references = [(text,) for text in texts]
    return list(dict.fromkeys(map(_Text, texts, references, _sources(table, with_sources))))


def _perturbed(rows: Sequence[_Text], lang: str, seed: int) -> list[Contrast]:
    contrasts = [
        replace(contrast, source=row.source)
        for row in rows
        for contrast in perturb(row.text, row.references, lang, seed)
    ]
    order = [perturbation.name for perturbation in PERTURBATIONS]
    return sorted(contrasts, key=lambda contrast: order.index(contrast.phenomenon))
