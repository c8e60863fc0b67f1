"""Weighting subtasks so that a group of them, such as MMLU, gets the harness's score."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from nlpeval.core.evaluation import Sets
from nlpeval.utils.wording import listed


def weighted_as_groups(
    sets: Sets, groups: Mapping[str, Sequence[str]], by_size: Mapping[str, bool]
) -> Sets:
    """Return the subtasks with weights, so that each outermost group counts as one task.

    Args:
        sets: The subtasks.
        groups: The subtasks of each group that has a reported score.
        by_size: Whether a group weights its subtasks by their sizes, as it does by default.
    """
    sizes = {name: len(rows) for name, rows in sets.rows().items()}
    shares, described = dict[str, float](), []
    for group in sorted(groups, key=lambda name: -len(groups[name])):
        is_by_size = by_size.get(group, True)
        weights = {n: sizes[n] if is_by_size else 1 for n in groups[group] if n in sizes}
        if weights and shares.keys().isdisjoint(weights):
            shares |= {name: weight / sum(weights.values()) for name, weight in weights.items()}
            described.append(
                f"{group} weights its subtasks {'by size' if is_by_size else 'equally'}"
            )
    if not shares:
        return sets
    weighting = f"As in the harness, {listed(described)}."
    if len(described) > 1 or len(shares) < len(sizes):
        weighting += " Each group counts as one task in the mean."
    return replace(sets, weights=[shares.get(name, 1) for name in sets.names], weighting=weighting)
