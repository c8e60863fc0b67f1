"""One system's outputs or several systems', as users give them, by name."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import PurePosixPath
from typing import TypeGuard

from nlpeval.core.files import Data, File
from nlpeval.core.wording import distinct
from nlpeval.formats.columns import CANDIDATE, ID, REFERENCE, plain_name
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

    def is_all_outputs(value: object) -> bool:
        if isinstance(value, list | tuple):
            return len(value) == len(gold_ids) != len(data)
        return are_files([value])

    keys = [str(key) for key in data]
    if not keys:
        return False
    if not set(keys).isdisjoint(gold_ids):  # Systems may still be named "1" and "2".
        return all(map(is_all_outputs, data.values()))
    are_columns = CANDIDATE.among(keys) and (ID.among(keys) or REFERENCE.among(keys))
    return not are_columns and all(map(is_data, data.values()))


def system_names(paths: Sequence[PurePosixPath]) -> list[str]:
    """Name systems after their files, less the dot-separated parts that all the names share.

    >>> system_names([PurePosixPath("wmt.hyp.A.de"), PurePosixPath("wmt.hyp.B.de")])
    ['A', 'B']
    """
    if len(paths) < 2:
        return list(map(stem, paths))
    same_name = len({path.name for path in paths}) == 1
    parts = [list(path.parent.parts) if same_name else _parts(path) for path in paths]
    shared = set.intersection(*map(set, parts))
    telling = (".".join(part for part in name if part not in shared) for name in parts)
    return distinct([name or stem(path) for name, path in zip(telling, paths, strict=True)])


def stem(path: PurePosixPath) -> str:
    """
    >>> stem(PurePosixPath("mt-v1.0.txt")), stem(PurePosixPath("model-lr0.01"))
    ('mt-v1.0', 'model-lr0.01')
    """
    return ".".join(_parts(path)[:-1]) or path.name


def _parts(path: PurePosixPath) -> list[str]:
    """A dot between two digits belongs to a number."""
    return re.split(r"(?<!\d)\.|\.(?!\d)", path.name)


def owner_of(path: PurePosixPath, systems: Mapping[str, PurePosixPath | None]) -> str | None:
    """The one system that a file is named after, lies beside, or has a folder named after.

    >>> owner_of(PurePosixPath("odds_bert-large.json"), {"bert": None, "bert-large": None})
    'bert-large'
    >>> owner_of(PurePosixPath("comet/GPT-4/scores.txt"), {"claude": None, "gpt4": None})
    'gpt4'
    """
    names = {
        system: {system, stem(its_file)} if its_file else {system}
        for system, its_file in systems.items()
    }
    lengths = {
        system: max(_length_in(path.name, name) for name in names[system]) for system in systems
    }
    named = [system for system, length in lengths.items() if 0 < length == max(lengths.values())]
    beside = [
        system
        for system, its_file in systems.items()
        if its_file and its_file.parent == path.parent
    ]
    by_folder = (
        [system for system in systems if _letters(folder) in map(_letters, names[system])]
        for folder in reversed(path.parent.parts)
    )
    return next((owners[0] for owners in (named, beside, *by_folder) if len(owners) == 1), None)


def _length_in(text: str, name: str) -> int:
    """How much of the text is the name, as whole words however they are joined."""
    spelling = "_?".join(_letters(name))
    match = re.search(f"_({spelling})_", f"_{plain_name(text)}_")
    return len(match[1]) if match else 0


def _letters(name: str) -> str:
    return plain_name(name).replace("_", "")
