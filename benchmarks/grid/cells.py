"""The cells of the grid: a kind of measure on data of one structure and size."""

from dataclasses import dataclass, replace
from functools import cache
from itertools import product

import numpy as np
from numpy.random import Generator

from benchmarks.grid import kinds
from benchmarks.grid.kinds import Kind
from nlpeval.analysis.averages import mean_of_sets
from nlpeval.core.evaluation import Sets
from nlpeval.core.measure import Measure, mean_of_runs
from nlpeval.metrics.correlation import spearman
from nlpeval.utils.arrays import Floats, Ints

_POPULATION = 200_000


@dataclass(frozen=True)
class Design:
    """How the data are structured.

    Attributes:
        structure: The column of the summary that it belongs to.
        size: A description of its size.
        sets: The number of rows in each test set.
        documents: The number of documents, if the rows come in documents.
        unevenness: The standard deviation of the logarithm of the documents' sizes.
        likeness: The correlation between the qualities of a document's rows.
        runs: The number of training runs of the baseline, and of the other systems.
        run_sd: The standard deviation of the runs' mean quality.
        changed: The share of the rows in which a system's output is its own.
        lead: How much better the better system's own outputs are, in quality.
        is_steady: Whether the equally good system is the kind's `steady` one.
    """

    structure: str
    size: str
    sets: tuple[int, ...]
    lead: float
    documents: int = 0
    unevenness: float = 0.7
    likeness: float = 0.3
    runs: tuple[int, int] = (1, 1)
    run_sd: float = 0
    changed: float = 0.5
    is_steady: bool = False


@dataclass(frozen=True)
class Cell:
    """A baseline, a better system and an equally good one, on one measure and design."""

    kind: Kind
    design: Design

    @property
    def name(self) -> str:
        return f"{self.kind.name}, {self.kind.level}: {self.design.size}"

    def draw(self, random: Generator) -> list[Measure]:
        """Return the three systems' measures on new data."""
        design, rows = self.design, sum(self.design.sets)
        counts = design.runs[0], design.runs[1], design.runs[1]
        clusters = _documents(design, random)
        inputs, shared = random.random(rows), _outputs(design, clusters, random)
        outputs = []
        for lead in np.repeat([0, design.lead, 0], counts):
            own = _outputs(design, clusters, random, lead)
            outputs.append(np.where(random.random(rows) < design.changed, own, shared))
            outputs[-1][0] += design.run_sd * random.normal()
        runs = iter(self._score(inputs, outputs))
        groups = [[next(runs) for _ in range(count)] for count in counts]
        systems = [mean_of_runs(group) if group[1:] else group[0] for group in groups]
        if design.is_steady and self.kind.steady:
            systems[2] = self.kind.steady(inputs, truth(self)[0])
        return [each.clustered(clusters) for each in systems] if design.documents else systems

    def _score(self, inputs: Floats, outputs: list[Floats]) -> list[Measure]:
        if len(sizes := self.design.sets) == 1:
            return self.kind.score(inputs, outputs)
        places = np.arange(len(sizes))
        sets = Sets(feature="set", names=list(map(str, places)), of_row=np.repeat(places, sizes))
        by_set = [
            self.kind.score(inputs[rows], [each[:, rows] for each in outputs])
            for rows in sets.rows().values()
        ]
        return [
            mean_of_sets(dict(zip(sets.names, parts, strict=True)), sets)
            for parts in zip(*by_set, strict=True)
        ]


def _documents(design: Design, random: Generator) -> Ints:
    """Return each row's document. Every document has at least one row."""
    rows = sum(design.sets)
    if not design.documents:
        return np.arange(rows)
    weights = random.lognormal(0, design.unevenness, design.documents)
    ends = np.cumsum(weights) / weights.sum() * (rows - design.documents)
    return np.repeat(np.arange(design.documents), 1 + np.diff(ends.round(), prepend=0).astype(int))


def _outputs(design: Design, clusters: Ints, random: Generator, lead: float = 0) -> Floats:
    of_documents, of_rows = random.normal(size=(2, len(clusters)))
    quality = design.likeness**0.5 * of_documents[clusters] + (1 - design.likeness) ** 0.5 * of_rows
    return np.array([quality + lead, random.random(len(clusters))])


@cache
def truth(cell: Cell) -> tuple[float, float]:
    """Return the baseline's true score and the better system's lead, from very many rows.

    With training runs, these are integrated over the runs' quality.
    """
    design, random = cell.design, np.random.default_rng(0)
    inputs, noise = random.random((2, _POPULATION))
    quality = random.normal(size=_POPULATION)
    leads = design.lead * (random.random(_POPULATION) < design.changed)
    nodes, weights = np.polynomial.hermite_e.hermegauss(3 if design.run_sd else 1)
    values = []
    for shift in design.run_sd * nodes:
        outputs = [np.array([quality + shift + lead, noise]) for lead in (0, leads, 0)]
        values.append([each.value() for each in cell.kind.score(inputs, outputs)[:2]])
    base, better = np.average(values, axis=0, weights=weights)
    return float(base), float(better - base)


def rows(count: int, **settings: float) -> Design:
    return replace(Design("rows", f"{count} rows", (count,), 9 / count**0.5), **settings)


def alike(count: int, changed: float) -> Design:
    return Design("rows", f"{count} rows, {changed:.0%} changed", (count,), 3, changed=changed)


def steady(count: int) -> Design:
    return replace(rows(count), size=f"{count} rows, against a steady system", is_steady=True)


def documents(count: int) -> Design:
    return Design("documents", f"{count} documents", (10 * count,), 5 / count**0.5, count)


def sets(*sizes: int) -> Design:
    size = " and ".join(map(str, sizes)) if len(set(sizes)) > 1 else f"{len(sizes)} × {sizes[0]}"
    lead = 9 * sum(1 / each for each in sizes) ** 0.5 / len(sizes)
    return Design("test sets", f"sets of {size} rows", sizes, lead)


def runs(of_baseline: int, of_others: int, sd: float) -> Design:
    size = f"{of_baseline} and {of_others} {'unsteady' if sd > 0.1 else 'steady'} runs"
    lead = 0.4 + 5 * sd
    return Design("runs", size, (200,), lead, runs=(of_baseline, of_others), run_sd=sd)


REPEATS = Design("repeats", "40 questions × 4", (160,), 1.2, 40, unevenness=0, likeness=0.7)
KINDS = (
    *(kinds.accuracy(0.7), kinds.accuracy(0.99)),
    *(kinds.mqm(), kinds.lognormal(1)),
    *(kinds.corpus_bleu("about 30", 0.2), kinds.corpus_bleu("about 4", -0.9)),
    *(kinds.macro_f1(7, 0.7), kinds.macro_f1(7, 0.98)),
    *(kinds.correlated(0.5), kinds.correlated(0.95)),
)
DESIGNS = (
    *(rows(30), rows(200), alike(300, 0.03)),
    *(documents(10), documents(50), REPEATS),
    *(sets(30, 30, 30), sets(*[30] * 6), sets(300, 30)),
    *(runs(2, 2, 0.2), runs(3, 3, 0.02), runs(3, 1, 0.2)),
)
OTHER_KINDS = kinds.token_f1(0.6), kinds.token_f1(0.95), kinds.mcc(0.75), kinds.mcc(0.98)
MORE_CELLS = (
    *(Cell(*each) for each in product(OTHER_KINDS, (rows(30), documents(10), sets(30, 30, 30)))),
    Cell(kinds.macro_f1(7, 0.7), sets(*[200] * 10)),
    Cell(kinds.macro_f1(20, 0.7), sets(*[200] * 10)),
    Cell(kinds.accuracy(0.95), sets(1000, 30)),
    Cell(kinds.macro_f1(150, 0.7), rows(1500)),
    Cell(kinds.macro_f1_by_class(150, 0.6), rows(1500, lead=1.5)),
    Cell(kinds.macro_f1_by_class(1000, 0.6), rows(2000, lead=1.5)),
    *(Cell(kinds.accuracy(0.7), alike(count, 0.04)) for count in (100, 1000)),
    *(Cell(kinds.accuracy(0.7), runs(count, count, 0.02)) for count in (2, 5)),
    *(Cell(kinds.accuracy(0.7), runs(5, 1, sd)) for sd in (0.02, 0.2)),
    *(Cell(kind, steady(100)) for kind in (kinds.mqm(), kinds.token_f1(0.95))),
    *(Cell(kinds.lognormal(sigma), steady(100)) for sigma in (1, 1.5, 2)),
    Cell(kinds.correlated(0.8, spearman), rows(30)),
)
CELLS = {cell.name: cell for cell in (*(Cell(*c) for c in product(KINDS, DESIGNS)), *MORE_CELLS)}
