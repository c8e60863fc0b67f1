"""One system's outputs or several systems', as users give them, by name."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import PurePosixPath
from typing import TypeGuard

from nlpeval.core.files import Data, File
from nlpeval.core.wording import distinct
from nlpeval.formats.columns import CANDIDATE, ID, REFERENCE
from nlpeval.formats.load import as_source

ONLY_SYSTEM = "system"


def are_files(data: object) -> TypeGuard[Sequence[Data]]:
    """Whether this is a list of paths. Strings count if each names a file, else they are data."""

    def is_file(item: object) -> bool:
        if isinstance(item, str):
            return os.path.isfile(item)
        return isinstance(item, os.PathLike | File)

    return isinstance(data, list | tuple) and bool(data) and all(map(is_file, data))


def by_system(data: Data, gold_ids: Callable[[], Sequence[str]] = tuple) -> dict[str, Data]:
    """A list of files is several systems, and so is a dict unless its keys are the gold ids."""
    if isinstance(data, Mapping) and _holds_systems(data, gold_ids()):
        return {str(name): outputs for name, outputs in data.items()}
    items = data if are_files(data) else [data]
    sources = [source for item in items if (source := as_source(item))]
    if not sources:
        return {ONLY_SYSTEM: data}
    return dict(zip(system_names([source.path for source in sources]), sources, strict=True))


def _holds_systems(data: Mapping[object, object], gold_ids: Sequence[str]) -> bool:
    """Whether a dict maps names to systems, rather than ids to outputs or names to columns."""

    def is_data(value: object) -> bool:
        if isinstance(value, str):
            return not gold_ids or os.path.isfile(value)
        return not isinstance(value, int | float)

    keys = [str(key) for key in data]
    if not keys or not set(keys).isdisjoint(gold_ids):
        return False
    are_columns = CANDIDATE.among(keys) and (ID.among(keys) or REFERENCE.among(keys))
    return not are_columns and all(map(is_data, data.values()))


def system_names(paths: Sequence[PurePosixPath]) -> list[str]:
    """Name systems after their files, less the dot-separated parts that all the names share.

    >>> system_names([PurePosixPath("wmt.hyp.A.de"), PurePosixPath("wmt.hyp.B.de")])
    ['A', 'B']
    """
    if len(paths) < 2:
        return [path.stem for path in paths]
    same_name = len({path.name for path in paths}) == 1
    parts = [list(path.parent.parts) if same_name else path.name.split(".") for path in paths]
    shared = set.intersection(*map(set, parts))
    telling = (".".join(part for part in name if part not in shared) for name in parts)
    return distinct([name or path.stem for name, path in zip(telling, paths, strict=True)])
