"""Building contrasts: one from each row of a challenge set, and several from any other text."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from nlpeval.core.notices import InputError, Notice
from nlpeval.core.reading import FileReading
from nlpeval.inputs.tables.cells import key
from nlpeval.inputs.tables.roles import REFERENCE, SOURCE, convert_cells
from nlpeval.inputs.tables.table import Table, rows_by_value
from nlpeval.studies.stress.contrasts import Contrast
from nlpeval.studies.stress.perturbations import HARMFUL, PERTURBATIONS, perturb, untried
from nlpeval.studies.stress.reading import (
    BAD,
    GOOD,
    PHENOMENON,
    SEVERITY,
    TEXT,
    Texts,
    file_reading,
)
from nlpeval.text.language import guess_language, language_code
from nlpeval.utils.wording import listed


class Contrasts(NamedTuple):
    contrasts: list[Contrast]
    notices: list[Notice]
    readings: list[FileReading]
    untried: list[str]  # The harmful perturbations that no text allowed.


def make_contrasts(texts: Texts, *, lang: str | None, seed: int, with_sources: bool) -> Contrasts:
    """Return the contrasts of all files. Sources are used only if a metric needs them."""
    made = Contrasts([], [], [], [])
    for table in texts.tables:
        table = convert_cells(table, [SOURCE] if with_sources else [])
        sources = table.values.get(SOURCE.name) or [None] * len(table)
        if BAD.name in table.values:
            contrasts = list(_challenges(table, sources))
        else:
            table, contrasts = _perturbed(table, sources, lang, seed)
        made.contrasts.extend(contrasts)
        made.notices.extend(table.notices)
        made.readings.append(file_reading(table))
    if not made.contrasts:
        raise InputError("There is no text to test. Give one sentence a line, or a challenge set.")
    is_perturbed = any(BAD.name not in table.values for table in texts.tables)
    return made._replace(untried=untried(made.contrasts)) if is_perturbed else made


def _challenges(table: Table, sources: Sequence[str | None]) -> Iterator[Contrast]:
    roles = PHENOMENON, SEVERITY, REFERENCE, GOOD, BAD
    columns = (table.values.get(role.name) or [""] * len(table) for role in roles)
    spellings: dict[str, str] = {}  # "Negation" and "negation" are one phenomenon.
    for name, severity, references, good, bad, source in zip(*columns, sources, strict=True):
        phenomenon = spellings.setdefault(key(name).lower(), key(name) or "all")
        group = key(severity).lower() or HARMFUL
        yield Contrast(phenomenon, tuple(references), (good,), (bad,), group, source)


def _perturbed(
    table: Table, sources: Sequence[str | None], lang: str | None, seed: int
) -> tuple[Table, list[Contrast]]:
    """Perturb each distinct text. A text is its own reference if it has none, and vice versa."""
    references = table.values.get(REFERENCE.name) or [[text] for text in table.values[TEXT.name]]
    firsts = [first for first, *_ in references]
    texts = table.values.get(TEXT.name, firsts)
    rows = rows_by_value(zip(texts, map(tuple, references), sources, strict=True))
    code = language_code(lang) if lang else guess_language([each[0] for _, each, _ in rows])
    contrasts = [
        replace(contrast, source=source)
        for text, of_text, source in rows
        for contrast in perturb(text, of_text, code, seed)
    ]
    if left_out := [each.name for each in PERTURBATIONS if not each.is_made_in(code)]:
        message = f"the text is not English, so {listed(left_out, 9)} were not tried."
        table = table.noting("not-english", message, evidence=code)
    table = table.counting_left_out(len(table) - len(rows), "an earlier row's text")
    order = [each.name for each in PERTURBATIONS]
    contrasts.sort(key=lambda contrast: order.index(contrast.phenomenon))
    return table.take([first for first, *_ in rows.values()]), contrasts
