"""The harness's groups of subtasks, such as MMLU, as weights for the mean over test sets."""

from collections.abc import Mapping
from dataclasses import replace

from nlpeval.core.evaluation import Sets
from nlpeval.tasks.scored.report import Report
from nlpeval.utils.wording import listed


def leaves(report: Report, name: str) -> list[str]:
    """Return the subtasks of a group and of the groups in it. A subtask is its own only leaf."""
    names = [name]
    for each in names:
        names += [member for member in report.groups.get(each, ()) if member not in names]
    return [each for each in names if each not in report.groups]


def weighted_as_groups(sets: Sets, report: Report, by_size: Mapping[str, bool]) -> Sets:
    """Return the subtasks with weights, so that each outermost group counts as one task.

    Args:
        sets: The subtasks.
        report: What the harness said about its groups.
        by_size: For each group that has a score, whether it weights its subtasks by their sizes.
    """
    sizes = {name: len(rows) for name, rows in sets.rows().items()}
    shares: dict[str, float] = {}
    described = []
    for group in sorted(by_size, key=lambda name: -len(leaves(report, name))):
        members = [name for name in leaves(report, group) if name in sizes]
        if members and shares.keys().isdisjoint(members):
            weights = {name: sizes[name] if by_size[group] else 1 for name in members}
            shares |= {name: weight / sum(weights.values()) for name, weight in weights.items()}
            described.append(
                f"{group} weights its subtasks {'by size' if by_size[group] else 'equally'}"
            )
    if not shares:
        return sets
    weighting = f"As in the harness, {listed(described)}."
    if len(described) > 1 or len(shares) < len(sizes):
        weighting += " Each group counts as one task in the mean."
    return replace(sets, weights=[shares.get(name, 1) for name in sets.names], weighting=weighting)
