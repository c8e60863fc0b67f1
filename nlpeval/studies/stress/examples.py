"""The examples of the stress test: a challenge set's rows, or perturbations of the user's texts."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from nlpeval.core.evaluation import Examples, Feature
from nlpeval.core.measure import Measure
from nlpeval.core.notices import InputError, Notice
from nlpeval.inputs.tables.cells import key
from nlpeval.inputs.tables.roles import REFERENCE, SOURCE, convert_cells
from nlpeval.inputs.tables.table import Table, rows_by_value
from nlpeval.metrics.registry import Spec
from nlpeval.studies.stress.contrasts import Contrast, ContrastSet
from nlpeval.studies.stress.perturbations import HARMFUL, PERTURBATIONS, perturb
from nlpeval.studies.stress.reading import (
    BAD,
    GOOD,
    PHENOMENON,
    SEVERITY,
    TEXT,
    StressFiles,
    file_reading,
)
from nlpeval.text.language import guess_language, language_code
from nlpeval.utils.wording import listed

PERTURBATION = "perturbation"  # The feature and the column that name a row's kind of change.


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class ContrastRows(Examples):
    """Examples that each have one good text and one changed text.

    Attributes:
        contrast_set: The texts, and each metric's scores for them.
        notices: The notices about the files.
        untried: The harmful perturbations that could not be applied to any text.
        are_own_references: Whether every good text is one of its own references.
        specs: The metrics to test, by key.
    """

    contrast_set: ContrastSet
    notices: Sequence[Notice]
    untried: Sequence[str]
    are_own_references: bool
    specs: Mapping[str, Spec] = field(default_factory=dict)

    @property
    def contrasts(self) -> Sequence[Contrast]:
        """Each row's references, good text and changed text."""
        return self.contrast_set.contrasts

    def measure(self, key: str) -> Measure:
        """Return one metric's scores for all the texts."""
        return self.contrast_set.measure(self.specs[key])


def contrast_rows(
    files: StressFiles, tokenize: str | None, lang: str | None, seed: int, *, with_sources: bool
) -> ContrastRows:
    """Make the examples of all files. `with_sources` says whether a metric needs the sources."""
    tables, contrasts = [], list[Contrast]()
    for table in files.tables:
        table = convert_cells(table, [SOURCE] if with_sources else [])
        sources = table.values.get(SOURCE.name) or [None] * len(table)
        if BAD.name in table.values:
            contrasts += _challenges(table, sources)
        else:
            table, perturbed = _perturb_texts(table, sources, lang, seed)
            contrasts += perturbed
        tables.append(table)
    if not contrasts:
        raise InputError("There is no text to test. Give one sentence a line, or a challenge set.")
    kinds, groups = [each.phenomenon for each in contrasts], [each.group for each in contrasts]
    untried = [p.name for p in PERTURBATIONS if p.group == HARMFUL and p.name not in kinds]
    return ContrastRows(
        unit="example",
        ids=[str(number) for number in range(1, len(contrasts) + 1)],
        inputs=[each.acceptable[0] for each in contrasts],
        texts={
            "reference": [each.references for each in contrasts],
            "good": [each.acceptable for each in contrasts],
            "changed": [each.wrong for each in contrasts],
        },
        readings=list(map(file_reading, tables)),
        describe=lambda: {PERTURBATION: Feature(kinds), "group": Feature(groups)},
        contrast_set=ContrastSet(contrasts, tokenize=tokenize, lang=lang),
        notices=[notice for table in tables for notice in table.notices],
        untried=[] if all(BAD.name in table.values for table in tables) else untried,
        are_own_references=all(each.acceptable[0] in each.references for each in contrasts),
    )


def _challenges(table: Table, sources: Sequence[str | None]) -> Iterator[Contrast]:
    roles = PHENOMENON, SEVERITY, REFERENCE, GOOD, BAD
    columns = (table.values.get(role.name) or [""] * len(table) for role in roles)
    spellings: dict[str, str] = {}  # "Negation" and "negation" are one phenomenon.
    for name, severity, references, good, bad, source in zip(*columns, sources, strict=True):
        phenomenon = spellings.setdefault(key(name).lower(), key(name) or "all")
        group = key(severity).lower() or HARMFUL
        yield Contrast(phenomenon, tuple(references), (good,), (bad,), group, source)


def _perturb_texts(
    table: Table, sources: Sequence[str | None], lang: str | None, seed: int
) -> tuple[Table, list[Contrast]]:
    """Perturb each distinct text.

    If the table has no references, each original text is used as the reference. If it has only
    references, each row's first reference is the text to perturb.
    """
    references = table.values.get(REFERENCE.name) or [[text] for text in table.values[TEXT.name]]
    texts = table.values.get(TEXT.name) or [first for first, *_ in references]
    rows = rows_by_value(zip(texts, map(tuple, references), sources, strict=True))
    code = language_code(lang) if lang else guess_language([each[0] for _, each, _ in rows])
    contrasts = [
        replace(contrast, source=source)
        for text, of_text, source in rows
        for contrast in perturb(text, of_text, code, seed)
    ]
    if left_out := [each.name for each in PERTURBATIONS if not each.supports(code)]:
        message = f"the text is not English, so {listed(left_out, 9)} were not tested."
        table = table.noting("not-english", message, evidence=code)
    table = table.counting_left_out(len(table) - len(rows), "the same text as an earlier row")
    order = [each.name for each in PERTURBATIONS]
    contrasts.sort(key=lambda contrast: order.index(contrast.phenomenon))
    return table.take([first for first, *_ in rows.values()]), contrasts
