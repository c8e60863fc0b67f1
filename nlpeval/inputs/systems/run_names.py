"""Recognising training runs of one system by names that differ only in a seed or run number."""

import re
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from pathlib import PurePosixPath

from nlpeval.inputs.systems.naming import ONLY_SYSTEM, stem

_NUMBER = r"\d+(?![^\W_]|\.\d)"  # An integer, but not a model size such as 3b.
_SEED_OR_RUN = re.compile(
    rf"(?:(?:random[-_ ]?)?seed|(?<![a-z])run)[-_=. ]?{_NUMBER}", re.IGNORECASE
)
# "s1" may also be a stage or a setting, so it is used only if the name has no "seed" or "run".
_SHORT_FOR_SEED = re.compile(rf"(?<![^\W_])s{_NUMBER}", re.IGNORECASE)
_NUMBERED_REPEAT = re.compile(r" \(\d+\)$")  # The suffix that tells two files of one name apart.
_SEPARATORS = "-_.,=/ "

Paths = Mapping[str, PurePosixPath | None]  # Of each system's outputs, if they are a file.


def without_run(name: str) -> str:
    """Return a name without its seed or run number.

    >>> [without_run(name) for name in ("bert-seed_42-large", "run-3", "t5.s1", "t5-3b")]
    ['bert-large', '', 't5', 't5-3b']
    """
    number = _SEED_OR_RUN if _SEED_OR_RUN.search(name) else _SHORT_FOR_SEED
    if not number.search(name):
        return name
    rest = re.sub(rf"[{_SEPARATORS}]?[(\[]?\0[)\]]?", "", number.sub("\0", name))
    return rest.strip(_SEPARATORS)


def run_groups(paths: Paths) -> dict[str, list[str]]:
    """Group the names that are training runs of one system. Any other name is a group of one.

    >>> run_groups(dict.fromkeys(["bert-seed1", "t5-seed1", "bert-seed2"]))
    {'bert': ['bert-seed1', 'bert-seed2'], 't5-seed1': ['t5-seed1']}
    """
    plain = {name: _NUMBERED_REPEAT.sub("", name) for name in paths}
    repeated = {without_run(name) for name, count in Counter(plain.values()).items() if count > 1}
    groups: dict[Hashable, list[str]] = {}
    for name, path in paths.items():
        shared = without_run(plain[name])
        if shared == plain[name]:
            groups[name] = [name]
            continue
        # bert/seed1.json and roberta/seed2.json are named seed1 and seed2.
        needs_folder = not shared or shared in repeated
        folder = _folders(path, plain[name]) if needs_folder else ()
        groups.setdefault((shared, folder), []).append(name)
    return _named(list(groups.values()), paths)


def _folders(path: PurePosixPath | None, name: str) -> tuple[str, ...]:
    """Return the folder names in a training run's path, without any seed or run number.

    The result is empty if the run has a name that the user gave, and not one from its path.
    """
    if path is None or not all(part in str(path) for part in name.split(".")):
        return ()
    return tuple(filter(None, map(without_run, path.parent.parts)))


def _named(groups: Sequence[list[str]], paths: Paths) -> dict[str, list[str]]:
    wanted = [runs[0] if len(runs) == 1 else _shared_name(runs, paths) for runs in groups]
    named: dict[str, list[str]] = {}
    for name, runs in zip(wanted, groups, strict=True):
        if len(runs) > 1 and wanted.count(name) > 1:
            folders = _folders(paths[runs[0]], _NUMBERED_REPEAT.sub("", runs[0]))
            folder = next((part for part in reversed(folders) if part not in (name, "/")), None)
            name = f"{folder}/{name}" if folder else f"{name} (runs)"
        while len(runs) > 1 and (name in named or name in paths):
            name += " (runs)"
        named[name] = runs
    return named


def _shared_name(runs: Sequence[str], paths: Paths) -> str:
    """Name a group of runs by what their names share, or else after a folder in their path."""
    if shared := without_run(_NUMBERED_REPEAT.sub("", runs[0])):
        return shared
    if (path := paths[runs[0]]) is None:
        return ONLY_SYSTEM
    parts = [*path.parent.parts, stem(path)]
    numbered = [place for place, part in enumerate(parts) if without_run(part) != part]
    place = numbered[-1] + 1 if numbered else 0
    nearest = [*reversed(parts[:place]), *parts[place:]] if numbered else []
    names = (without_run(part).strip(_SEPARATORS) for part in nearest)
    return next(filter(None, names), ONLY_SYSTEM)
