"""Naming systems, matching files to systems, and splitting a table that holds several."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from typing import TypeGuard

from nlpeval.core.files import Data, File
from nlpeval.inputs.load import as_source
from nlpeval.inputs.tables.cells import plain_name
from nlpeval.inputs.tables.roles import CANDIDATE, ID, REFERENCE, SYSTEM
from nlpeval.inputs.tables.table import Table, rows_by_value
from nlpeval.utils.wording import make_unique

SystemPaths = Mapping[str, PurePosixPath | None]  # Each system's outputs, if they are a file.

ONLY_SYSTEM = "system"


def are_files(data: object) -> TypeGuard[Sequence[Data]]:
    """Return whether this is a list of paths. Strings count only if each names a file."""

    def is_file(item: object) -> bool:
        if isinstance(item, str):
            return os.path.isfile(item)
        return isinstance(item, os.PathLike | File)

    return isinstance(data, list | tuple) and bool(data) and all(map(is_file, data))


def is_path(text: str) -> bool:
    """Return whether a string names a file, or is spelled like a file's name."""
    return os.path.isfile(text) or bool(re.fullmatch(r"\S+\.(txt|[ct]sv|jsonl?|xlsx|npy|gz)", text))


def by_system(data: Data, gold_ids: Callable[[], Sequence[str]] = tuple) -> dict[str, Data]:
    """Return each system's data, by the system's name.

    Files are named after their paths. A dict is read as one entry for each system, unless its keys
    are the gold rows' ids. Any other data is a single system.
    """
    if isinstance(data, Mapping) and _holds_systems(data, gold_ids()):
        return {str(name): outputs for name, outputs in data.items()}
    items = data if are_files(data) else [data]
    sources = [source for item in items if (source := as_source(item))]
    if not sources:
        return {ONLY_SYSTEM: data}
    return dict(zip(system_names([source.path for source in sources]), sources, strict=True))


def _holds_systems(data: Mapping[object, object], gold_ids: Sequence[str]) -> bool:
    """Return whether a dict maps names to systems, and not ids to outputs or names to columns."""

    def is_data(value: object) -> bool:
        if isinstance(value, str):
            return not gold_ids or os.path.isfile(value)
        return not isinstance(value, int | float)

    def is_all_outputs(value: object) -> bool:
        if isinstance(value, list | tuple):
            return len(value) == len(gold_ids) != len(data)
        return are_files([value])

    keys = [str(key) for key in data]
    if not set(keys).isdisjoint(gold_ids):  # Systems may still be named "1" and "2".
        return all(map(is_all_outputs, data.values()))
    are_columns = (ID.among(keys) and len(keys) > 1) or (
        CANDIDATE.among(keys) and REFERENCE.among(keys)
    )
    return bool(keys) and not are_columns and all(map(is_data, data.values()))


def system_names(paths: Sequence[PurePosixPath]) -> list[str]:
    """Name systems after their files, without the dot-separated parts that all the names share.

    >>> system_names([PurePosixPath("wmt.hyp.A.de"), PurePosixPath("wmt.hyp.B.de")])
    ['A', 'B']
    """
    if len(paths) < 2:
        return list(map(stem, paths))
    same_name = len({path.name for path in paths}) == 1
    parts = [list(path.parent.parts) if same_name else _parts(path) for path in paths]
    shared = set.intersection(*map(set, parts))
    own_parts = (".".join(part for part in name if part not in shared) for name in parts)
    return make_unique([name or stem(path) for name, path in zip(own_parts, paths, strict=True)])


def stem(path: PurePosixPath) -> str:
    """Return a file's name without its extension. A dot between two digits is part of a number.

    >>> stem(PurePosixPath("mt-v1.0.txt")), stem(PurePosixPath("model-lr0.01"))
    ('mt-v1.0', 'model-lr0.01')
    """
    return ".".join(_parts(path)[:-1]) or path.name


def _parts(path: PurePosixPath) -> list[str]:
    return re.split(r"(?<!\d)\.|\.(?!\d)", path.name)


def owners_of(paths: Sequence[PurePosixPath], systems: SystemPaths) -> list[str | None]:
    """Return the system that each file belongs to, judged by the file's name and folder.

    If as many files as systems are left over, they are paired in order. Otherwise those files get
    `None`.

    >>> files = [PurePosixPath("odds_bert-large.json"), PurePosixPath("x.json")]
    >>> owners_of(files, {"bert": None, "bert-large": None})
    ['bert-large', 'bert']
    """
    owners = [named_owner(path, systems) for path in paths]
    free = [name for name in systems if name not in owners]
    if owners.count(None) != len(free):
        return owners
    return [owner or free.pop(0) for owner in owners]


def named_owner(path: PurePosixPath, systems: SystemPaths) -> str | None:
    """Return the system that an extra file, such as a file of scores, belongs to, or `None`.

    It looks first for a system's name in the file's name, then for a system whose outputs are in
    the same folder, and then for a system's name in the names of the file's folders.
    """
    names = {system: {system, stem(file) if file else system} for system, file in systems.items()}

    def named_in(text: str) -> list[str]:
        lengths = {
            system: max(_length_in(text, name) for name in names[system]) for system in names
        }
        return [system for system in names if 0 < lengths[system] == max(lengths.values())]

    beside = [system for system, file in systems.items() if file and file.parent == path.parent]
    by_folder = map(named_in, reversed(path.parent.parts))
    return next(
        (found[0] for found in (named_in(path.name), beside, *by_folder) if len(found) == 1), None
    )


def _length_in(text: str, name: str) -> int:
    """Return the length of `name` if it occurs in the text as whole words, or else 0."""
    spelling = "_?".join(plain_name(name).replace("_", ""))
    found = re.search(f"_({spelling})_", f"_{plain_name(text)}_")
    return len(found[1]) if found else 0


def split_by_rows(table: Table) -> dict[str, Table]:
    """Split a table by its `system` column. Return `{}` if there are fewer than two systems."""
    columns = table.roles.get(SYSTEM.name)
    if not columns or len(rows := rows_by_value(table.keys(columns))) < 2:
        return {}
    return {
        name: replace(table.take(its_rows), name=f"{table.name} ({name})")
        for name, its_rows in rows.items()
    }


def split_by_columns(table: Table, role: str) -> dict[str, Table]:
    """Return a table for each of the role's columns, without the columns of the other systems.

    A column that is named after a system goes only to that system's table, without the system's
    name. For example, `big-comet` becomes `comet` in the table for `big` or `pred_big`.
    """
    outputs, free = table.roles[role], table.free_columns()
    shared, own = {}, {output: {output: table.column(output)} for output in outputs}
    for column, cells in table.columns.items():
        # The longest system's name that fits leaves the shortest rest.
        rests = {rest: output for output in outputs if (rest := without_system(column, output))}
        if rests and column in free:
            own[rests[min(rests, key=len)]][min(rests, key=len)] = cells
        elif column not in outputs:
            shared[column] = cells
    return {
        output: replace(table, columns=shared | columns).with_role(role, output)
        for output, columns in own.items()
    }


def without_system(column: str, output: str) -> str:
    """Remove a system's name from a column's name. Return "" if the column is not named after it.

    `output` is the name of the column that holds the system's outputs.

    >>> [without_system(column, "pred_big") for column in ("big-comet", "comet_big", "bigger")]
    ['comet', 'comet', '']
    """
    first, _, rest = output.partition("_")
    names = "|".join(
        map(re.escape, [output, rest] if rest and CANDIDATE.among([first]) else [output])
    )
    found = re.fullmatch(f"(?:{names})[-_ .:]+(.+)|(.+?)[-_ .:]+(?:{names})", column, re.IGNORECASE)
    return found[1] or found[2] if found else ""


def one_system_each(files: Sequence[File]) -> dict[str, tuple[File, ...]]:
    """Make each file a system that is named after it."""
    names = system_names([file.path for file in files])
    return {name: (file,) for name, file in zip(names, files, strict=True)}
