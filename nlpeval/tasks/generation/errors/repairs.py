"""Fix a system's outputs one type of error at a time, and score them after each fix."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from nlpeval.core.errors import Repair
from nlpeval.core.evaluation import System
from nlpeval.core.measure import Measure
from nlpeval.metrics.corpus import Corpus
from nlpeval.metrics.registry import Spec
from nlpeval.tasks.common.sets import MOST_SETS
from nlpeval.tasks.generation.corpora import corpus_of_set
from nlpeval.tasks.generation.errors.edits import Edits, closest_reference
from nlpeval.tasks.generation.errors.types import CEILING, ERROR_TYPES, RepairStep
from nlpeval.tasks.generation.scoring import GenerationEvaluation
from nlpeval.utils.arrays import Ints
from nlpeval.utils.cache import Cache
from nlpeval.utils.cancellation import cancellable
from nlpeval.utils.progress import report_step

_ROUNDING = 1e-9
_LAST_WORDS = 3  # An output that ends with one of this many last words of the reference is not cut.


def with_repairs(evaluation: GenerationEvaluation) -> GenerationEvaluation:
    """Give each system a function that finds its errors, for the error breakdown.

    Call this after the rows are split into test sets, since each set may have its own language.
    """
    systems = [
        replace(system, repairs=_Repairer(evaluation, system).repairs)
        for system in evaluation.systems
    ]
    return replace(evaluation, systems=systems)


def repairable_spec(evaluation: GenerationEvaluation, metric: str) -> Spec | None:
    """Return a metric's spec if it can score the corrected outputs, or else `None`.

    Scores from another tool cannot be recomputed, and neural metrics are too slow.
    """
    spec = evaluation.specs.get(metric)
    return spec if spec and evaluation.has_references and not spec.metric.neural else None


class _Repairer:
    """Corrects one system's outputs step by step, and caches the scores by metric and test set."""

    def __init__(self, evaluation: GenerationEvaluation, system: System) -> None:
        self._evaluation, self._system, self._place = evaluation, system, evaluation.place(system)
        self._cache = Cache(MOST_SETS + 1)

    def repairs(self, metric: str) -> list[Repair]:
        """Return each type of error with its rows and the score once fixed, if it can be found."""
        if (spec := repairable_spec(self._evaluation, metric)) is None:
            return []
        repaired, repairs = self._cache.call(self._repair_outputs), []
        for step, error in ERROR_TYPES.items():
            rows = np.array([step in texts for texts in repaired])
            repairs.append(Repair(error, rows, partial(self._score_step, spec, step)))
        has_ceiling = spec.measure(self._evaluation.kept_set().corpus)[self._place].ceiling
        return [*repairs, self._ceiling(spec)] if has_ceiling else repairs

    def _repair_outputs(self) -> list[dict[RepairStep, str]]:
        """Return each output's text after each correction step that changes it."""
        report_step("Finding the errors")
        repaired: list[dict[RepairStep, str]] = [{} for _ in self._evaluation.ids]
        flags = self._system.check()
        fault_of = {row: code for code, rows in flags.items() for row in np.flatnonzero(rows)}
        for rows, corpus in self._evaluation.set_corpora():
            segments = zip(rows, corpus.candidates[self._place], corpus.references, strict=True)
            for row, output, references in cancellable(segments):
                reference = closest_reference(output, references)
                if output != reference and _is_faulty(fault_of.get(row), output, reference):
                    repaired[row] = {RepairStep.FAULTY: reference}
                elif output != reference:
                    repaired[row] = Edits(output, reference, corpus.language()).repaired()
        return repaired

    def _score_step(self, spec: Spec, step: RepairStep, rows: Ints) -> dict[str, Measure]:
        def score_all_steps() -> list[Measure]:
            repaired = self._cache.call(self._repair_outputs)
            # Only the changed rows are used. The others are left blank, which is quick to score.
            texts = [[repaired[row].get(each, "") for row in rows] for each in RepairStep]
            return _score(spec, corpus_of_set(self._evaluation.corpus, rows), texts)

        return {spec.key: self._cache.get((spec.key, rows.tobytes()), score_all_steps)[step]}

    def _ceiling(self, spec: Spec) -> Repair:
        """Return the points that even an exact copy of the reference loses, as a type of error."""
        is_short, perfect = np.zeros(len(self._evaluation), bool), {}
        for rows, corpus in self._evaluation.set_corpora():
            closest = map(closest_reference, corpus.candidates[self._place], corpus.references)
            [measure] = _score(spec, corpus, [list(closest)])
            stats = np.array(measure.stats)  # `mean_of` puts a row's value first, then its count.
            is_short[rows], stats[:, 0] = stats[:, 0] < stats[:, 1] - _ROUNDING, stats[:, 1]
            perfect[rows.tobytes()] = {spec.key: replace(measure, stats=stats)}
        return Repair(CEILING, is_short, lambda rows: perfect[rows.tobytes()])


def _is_faulty(check: str | None, output: str, reference: str) -> bool:
    """Return whether an output is so broken that it counts as one error, not word by word.

    `check` names the output check that flagged it, if any. Two flagged cases are still analysed
    word by word: a short repetition loop, and a short output that ends as the reference does.
    """
    if check == "cut-short":
        return set(output.split()[-1:]).isdisjoint(reference.split()[-_LAST_WORDS:])
    return len(output) > 2 * len(reference) if check == "looping" else check is not None


def _score(spec: Spec, corpus: Corpus, candidates: Sequence[Sequence[str]]) -> list[Measure]:
    return spec.measure(replace(corpus, candidates=candidates, cache=Cache()))
