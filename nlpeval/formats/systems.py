"""One system's predictions or several systems', as users give them, by name."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from nlpeval.core.results import InputError
from nlpeval.core.wording import listed
from nlpeval.formats.columns import CANDIDATE, ID, REFERENCE
from nlpeval.formats.load import Data, as_source
from nlpeval.formats.source import Source, system_names

ONLY_SYSTEM = "system"


def are_files(data: object) -> bool:
    """A list of paths. Strings count if each names a file: else they are the data."""
    return (
        isinstance(data, list | tuple)
        and bool(data)
        and all(
            isinstance(x, os.PathLike | Source) or (isinstance(x, str) and os.path.isfile(x))
            for x in data
        )
    )


def by_system(data: Data | None, *, ids: Sequence[str] = ()) -> dict[str, Data]:
    """A list of files is several systems, and so is a dict unless its keys are the gold `ids`."""
    if data is None:
        return {}
    if isinstance(data, Mapping) and _holds_systems(data, ids):
        return {str(name): own for name, own in data.items()}
    several: Any = data if are_files(data) else [data]
    sources = [source for own in several if (source := as_source(own))]
    if not sources:
        return {ONLY_SYSTEM: data}
    return dict(zip(system_names([source.path for source in sources]), sources, strict=True))


def _holds_systems(data: Mapping[Any, Any], ids: Sequence[str]) -> bool:
    """Whether a dict maps names to systems, rather than ids to outputs or names to columns."""

    def is_data(value: object) -> bool:
        if isinstance(value, str):
            return not ids or os.path.isfile(value)
        return not isinstance(value, int | float)

    keys = [str(key) for key in data]
    if not keys or not set(keys).isdisjoint(ids):
        return False
    are_columns = CANDIDATE.among(keys) and (ID.among(keys) or REFERENCE.among(keys))
    return not are_columns and all(map(is_data, data.values()))


def companions(
    systems: Mapping[str, Data], data: Data | None, ids: Sequence[str]
) -> dict[str, Data]:
    """Files that each belong to a system, such as its no-answer scores: by name, else in order."""
    given = by_system(data, ids=ids)
    if not given or given.keys() <= systems.keys():
        return given
    if paired := _by_name(systems, given):
        return paired
    if len(given) != len(systems):
        raise InputError(
            f"It is not clear which of {listed(systems)} the no-answer scores belong to. Give a "
            "file for each system, or start the file's name with its system's."
        )
    return dict(zip(systems, given.values(), strict=True))


def _by_name(systems: Mapping[str, Data], given: Mapping[str, Data]) -> dict[str, Data]:
    stems = {
        name: source.path.stem if (source := as_source(own)) else name
        for name, own in systems.items()
    }
    paired = {}
    for own in given.values():
        file = source.path.name if (source := as_source(own)) else ""
        fits = [name for name, stem in stems.items() if file.startswith(stem)]
        if fits and len(set(stems.values())) == len(stems):
            paired[max(fits, key=lambda name: len(stems[name]))] = own
    return paired if len(paired) == len(given) else {}
