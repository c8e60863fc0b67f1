"""Stress tests: how often each metric notices each kind of change, and what it charges."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from nlpeval.analysis.estimates import score_of
from nlpeval.core.measure import mean_of
from nlpeval.core.results import InputError, Notice, Score
from nlpeval.formats.columns import CANDIDATE, REFERENCE, SOURCE, Chosen, Role
from nlpeval.formats.load import TABLE_SUFFIXES, Data, as_source, check_roles, read_table
from nlpeval.formats.table import Table, key
from nlpeval.metrics.registry import Spec
from nlpeval.studies.stress.contrasts import TIE, Contrast, Trial
from nlpeval.studies.stress.perturbations import HARMFUL, HARMLESS, PERTURBATIONS, perturb
from nlpeval.tasks.generation.reading import check_lengths, read_lines_or_table, reference_lists
from nlpeval.text.language import guess_language, language_code

GOOD = Role("good", "good(_translation)? acceptable correct mt_sent")
BAD = Role("bad", "bad(_translation)? wrong incorrect(_translation)? pert_sent")
PHENOMENON = Role("phenomenon", "phenomen(on|a) pert_name perturbation category")
TEXT = Role("text", "text sentence")
ROLES = (REFERENCE, GOOD, BAD, PHENOMENON, CANDIDATE, TEXT)
CONTROL = "base"  # DEMETR's controls stay out of the means.
_Texts = list[tuple[str, tuple[str, ...]]]  # Each with its references.


@dataclass(frozen=True)
class Cell:
    """One metric on one phenomenon."""

    group: str
    examples: int
    accuracy: Score  # How often the changed text scores strictly worse.
    cost: float | None
    above_harmless: float | None  # How often it costs more than a harmless change to the same text.


def read_contrasts(
    files: Mapping[str, Data], lang: str | None, seed: int, chosen: Chosen | None = None
) -> tuple[list[Contrast], list[Notice]]:
    """A challenge set's own contrasts; from any other text, perturbations."""
    check_roles(chosen, ROLES)
    contrasts: list[Contrast] = []
    notices: list[Notice] = []
    for name, data in files.items():
        table = _read(name, data, chosen)
        notices += table.notices
        if table.find(BAD):
            contrasts += _challenges(table)
            continue
        rows = _texts_and_references(table)
        code = language_code(lang) if lang else guess_language([own[0] for _, own in rows])
        contrasts += _perturbed(rows, code, seed)
        if code != "en":
            message = f"The text is not English ({code}), so some perturbations were left out."
            notices.append(Notice("not-english", message))
    if not contrasts:
        raise InputError(
            "There is no text to test on. Give one sentence a line, or a challenge set."
        )
    return contrasts, notices


def _read(name: str, data: Data, chosen: Chosen | None) -> Table:
    source = as_source(data)
    if source is not None and source.suffix not in TABLE_SUFFIXES:
        table = read_lines_or_table(data, TEXT, chosen, name)
    else:
        table = read_table(data, (*ROLES, SOURCE), chosen, name)
    check_lengths(table, [column for role in ROLES for column in table.find_all(role)])
    return table


def _challenges(table: Table) -> Iterator[Contrast]:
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
        strict=True,
    )
    spellings: dict[str, str] = {}  # "Negation" and "negation" are one phenomenon.
    for name, references, right, wrong, group in rows:
        phenomenon = spellings.setdefault(key(name).lower(), key(name) or "all")
        yield Contrast(
            phenomenon, tuple(references), (right,), (wrong,), key(group).lower() or HARMFUL
        )


def _texts_and_references(table: Table) -> _Texts:
    """Candidates are changed where there are any; else each text is its own reference."""
    column = table.find(CANDIDATE) or table.find(TEXT)
    if table.find(REFERENCE):
        references = list(map(tuple, reference_lists([table])))
        texts = table.texts(column) if column else [own[0] for own in references]
    else:
        only = next(iter(table.columns)) if len(table.columns) == 1 else None
        texts = table.texts(column or only or table.require(TEXT))
        references = [(text,) for text in texts]
    return list(dict.fromkeys(zip(texts, references, strict=True)))


def _perturbed(rows: _Texts, lang: str, seed: int) -> list[Contrast]:
    found = [contrast for text, own in rows for contrast in perturb(text, own, lang, seed)]
    order = [perturbation.name for perturbation in PERTURBATIONS]
    return sorted(found, key=lambda contrast: order.index(contrast.phenomenon))


def cells(trial: Trial, spec: Spec) -> dict[str, Cell]:
    return trial.corpus.memo(("cells", spec.key), lambda: _cells(trial, spec))


def _cells(trial: Trial, spec: Spec) -> dict[str, Cell]:
    verdicts = trial.verdicts(spec)
    harmless, members = defaultdict(list), defaultdict(list)
    for contrast, verdict in zip(trial.contrasts, verdicts, strict=True):
        members[contrast.phenomenon].append((contrast, verdict.margin))
        if contrast.group == HARMLESS and verdict.margin is not None:
            harmless[contrast.references, contrast.acceptable].append(verdict.margin)
    found = {}
    for name, rows in members.items():
        group, margins = rows[0][0].group, np.array([margin for _, margin in rows], float)
        known = ~np.isnan(margins)
        noticed = mean_of("Accuracy", margins > TIE, counts=known, reason=verdicts[0].reason or "")
        above = [
            margin > other + TIE
            for contrast, margin in rows
            if group != HARMLESS and margin is not None
            for other in harmless[contrast.references, contrast.acceptable]
        ]
        cost = float(margins[known].mean()) if known.any() else None
        found[name] = Cell(
            group, len(rows), score_of(noticed, 0), cost, 100 * fmean(above) if above else None
        )
    return found


def group_means(own: Mapping[str, Cell]) -> dict[str, float]:
    """The mean accuracy of each group's phenomena."""
    groups = defaultdict(list)
    for cell in own.values():
        if cell.group != CONTROL and cell.accuracy.value is not None:
            groups[cell.group].append(cell.accuracy.value)
    return {group: fmean(values) for group, values in groups.items()}


def mean_above_harmless(own: Sequence[Cell]) -> float | None:
    values = [cell.above_harmless for cell in own if cell.above_harmless is not None]
    return fmean(values) if values else None
