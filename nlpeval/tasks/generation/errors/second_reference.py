"""Score the second reference as a system, to show how many points a correct text loses."""

from dataclasses import replace
from functools import partial

import numpy as np

from nlpeval.core.evaluation import System, cached_analysis
from nlpeval.core.measure import Measure
from nlpeval.tasks.common.sets import scored
from nlpeval.tasks.generation.corpora import corpus_of_set
from nlpeval.tasks.generation.errors.repairs import repairable_spec, with_repairs
from nlpeval.tasks.generation.scoring import GenerationEvaluation
from nlpeval.utils.arrays import Ints
from nlpeval.utils.cache import Cache
from nlpeval.utils.wording import make_unique


@cached_analysis
def beside_second_reference(
    evaluation: GenerationEvaluation, system: System, metric: str
) -> GenerationEvaluation | None:
    """Score a system and then the second reference, both against the first reference alone.

    The system's usual score is not comparable, because more references give more matches. The
    result keeps the selected rows that have a second reference. It is `None` if there are none, or
    if the metric has no error breakdown. A group of runs is represented by its first run.
    """
    whole, spec = evaluation.corpus, repairable_spec(evaluation, metric)
    kept = np.flatnonzero(evaluation.kept_mask() & (np.diff(whole.first) > 1))
    if spec is None or not len(kept):
        return None
    texts = [whole.candidates[evaluation.place(system)], [r[:2][-1] for r in whole.references]]
    firsts = [references[:1] for references in whole.references]
    corpus = replace(whole, candidates=texts, references=firsts, cache=Cache())

    def score(place: int, rows: Ints) -> dict[str, Measure]:
        return {metric: spec.measure(corpus_of_set(corpus, rows))[place]}

    names = make_unique([system.name, "reference 2"])
    systems = [
        System(name=name, score=partial(score, place), outputs={"candidate": texts[place]})
        for place, name in enumerate(names)
    ]
    systems[0] = replace(systems[0], check=(system.runs or [system])[0].check)
    pair = replace(evaluation, corpus=corpus, runs=names, systems=systems, cache=Cache())
    pair, everything = scored(with_repairs(pair)), np.arange(len(evaluation))
    systems = [
        replace(each, measures={metric: evaluation.clustered(each.measures[metric], everything)})
        for each in pair.systems
    ]
    return replace(pair, systems=systems, kept=kept)
