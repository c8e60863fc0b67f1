"""The segments behind each part of a BLEU gap: those where that part is better or worse."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import compress

import numpy as np

from nlpeval.analysis.focus import BETTER, WORSE
from nlpeval.core.evaluation import Feature
from nlpeval.core.view import Condition, Relation
from nlpeval.metrics.bleu import score as bleu
from nlpeval.metrics.explaining import bleu_spec_for
from nlpeval.metrics.registry import Spec
from nlpeval.utils.arrays import Floats


def part_changed(spec: Spec, part: str, direction: str, *, system: str, baseline: str) -> Condition:
    """That a system's precision at one order, or its brevity penalty, is `BETTER` or `WORSE`."""
    return Condition(_filter_name(spec, part, baseline), Relation.EQUALS, _tag(direction, system))


def _filter_name(spec: Spec, part: str, baseline: str) -> str:
    return f"{spec.title} {part} against {baseline}"


def _tag(direction: str, system: str) -> str:
    return f"{direction} with {system}"


def part_filters(
    statistics: Callable[[Spec, str], Floats], specs: Iterable[Spec], systems: Sequence[str]
) -> dict[str, Callable[[], Feature]]:
    """One for each part of each form of BLEU in use, against each system as the baseline.

    `statistics` returns a system's statistics on each segment.
    """

    def changes(spec: Spec, part: int, baseline: int) -> Feature:
        values = np.array([_parts(statistics(spec, system))[:, part] for system in systems])
        tags = [_tag(direction, system) for direction in (BETTER, WORSE) for system in systems]
        holds = np.r_[values > values[baseline], values < values[baseline]]
        return Feature([tuple(compress(tags, row)) for row in holds.T])

    return {
        _filter_name(spec, name, system): partial(changes, spec, part, baseline)
        for spec in map(bleu_spec_for, specs)
        for part, name in enumerate(_part_names(spec))
        for baseline, system in enumerate(systems)
    }


def _part_names(spec: Spec) -> list[str]:
    return [*(f"{order}-grams" for order in range(1, spec.settings["order"] + 1)), "brevity"]


def _parts(stats: Floats) -> Floats:
    """For each segment. A precision is NaN, so neither better nor worse, without any n-gram."""
    return np.column_stack([bleu.precisions(stats, "none"), bleu.brevity_penalty(stats)])
