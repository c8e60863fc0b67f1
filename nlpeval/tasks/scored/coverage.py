"""Checks on which rows each system has."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import compress

from nlpeval.core.notices import InputError, Notice, SetOption, warning_about
from nlpeval.inputs.dataset import Dataset
from nlpeval.inputs.systems.renaming import WITHOUT
from nlpeval.tasks.scored.rows import Paired
from nlpeval.utils.wording import listed


def refuse_repeated_ids(dataset: Dataset) -> None:
    """Raise an error if one system has several rows for an id."""
    for table in (system.file for system in dataset.systems if system.file.roles["id"]):
        try:
            table.row_of_id(table.keys(table.roles["id"]))
        except InputError as error:
            raise InputError(
                f"{error} If the rows are of several systems, choose the column that names them. "
                "Give each run as a system of its own, and the samples of one run as their mean."
            ) from None


def require_shared_subtask(subtasks: Mapping[str, Collection[str]], without: Sequence[str]) -> None:
    """Raise an error if no subtask is in every log. Its remedy keeps the most that share one.

    Args:
        subtasks: Each system's subtasks.
        without: The systems that are left out already.
    """
    holders = Counter(subtask for own in subtasks.values() for subtask in own)
    if not holders or max(holders.values()) == len(subtasks):
        return
    [(commonest, count)] = holders.most_common(1)
    others = (*without, *(name for name, own in subtasks.items() if commonest not in own))
    described = "; ".join(f"{name} has {listed(sorted(own), 3)}" for name, own in subtasks.items())
    raise InputError(
        f"No subtask is in every log: {described}. Give runs of the same tasks.",
        SetOption(WITHOUT.name, others if count > 1 else None) if len(subtasks) > 2 else None,
    )


def missing_row_notices(paired: Paired) -> Iterator[Notice]:
    """Yield a warning for each system that lacks rows that another has."""
    for name, has in zip(paired.rows, paired.present, strict=True):
        if missing := int((~has).sum()):
            where = listed(dict.fromkeys(filter(None, compress(paired.subtasks, ~has))), 3)
            evidence = f"{missing:,} of {len(has):,}" + (f", in {where}" if where else "")
            statement = (
                "rows that another system has are missing. Each score is on the system's own rows, "
                "and each difference is on the rows that both systems have."
            )
            yield warning_about(name, "unshared-rows", statement, evidence=evidence)
