"""Folders, zips and loose files, sorted by system and by task."""

import re
from collections.abc import Iterable, Sequence

from nlpeval.core.files import Data, File
from nlpeval.core.notices import InputError
from nlpeval.core.task import FilesBySystem
from nlpeval.core.wording import squeezed
from nlpeval.formats.load import as_source
from nlpeval.formats.source import Source
from nlpeval.formats.systems import system_names
from nlpeval.tasks.classification.variants import Variant, variant_named

FilesByVariant = dict[Variant, list[Source]]
_NOT_DEV = ("train", "test", "license", "readme", "ids", "original", "msr")


def group_by_system(files: Sequence[File]) -> FilesBySystem:
    """Each zip or folder of predictions is a system, and so are all loose files together."""
    packs = [file for file in files if Source(file.name, file.content).has_members]
    names = system_names([pack.path for pack in packs])
    systems: dict[str, tuple[File, ...]] = {
        name: (pack,) for name, pack in zip(names, packs, strict=True)
    }
    if loose := tuple(file for file in files if file not in packs):
        systems["predictions"] = loose
    return systems


def gold_files(given: Sequence[Data]) -> FilesByVariant:
    return _by_variant(filter(_may_be_dev, _members(given)))


def prediction_files(given: Sequence[Data]) -> FilesByVariant:
    return _by_variant(_members(given))


def only_file(variant: Variant, files: FilesByVariant) -> Source:
    first, *others = files[variant]
    if others:
        problem = f"{first.name} and {others[0].name} are both for {variant.title}."
        raise InputError(f"{problem} Keep one.")
    return first


def _members(given: Sequence[Data]) -> list[Source]:
    sources = [source for data in given if (source := as_source(data))]
    if len(sources) < len(given):
        raise InputError(
            "For all tasks at once, give the gold data and the predictions as folders, zips or "
            "files."
        )
    return [member for source in sources for member in source.members()]


def _may_be_dev(source: Source) -> bool:
    name = source.path.name.lower()
    # GLUE's download has the diagnostics twice: diagnostic-full.tsv is the one with labels.
    bare_diagnostics = name == "diagnostic.tsv" and source.path.parent.name == "diagnostic"
    return not bare_diagnostics and not any(word in name for word in _NOT_DEV)


def _by_variant(sources: Iterable[Source]) -> FilesByVariant:
    files: FilesByVariant = {}
    for source in sources:
        if variant := _variant_of(source):
            files.setdefault(variant, []).append(source)
    return files


def _variant_of(source: Source) -> Variant | None:
    """From the file's name, its folder's, or both: `MNLI-m.tsv`, `MNLI/dev_mismatched.tsv`."""
    stem, folder = source.path.name.split(".")[0], squeezed(source.path.parent.name)
    with_folder = (
        variant_named(folder + word) for word in re.split(r"[\W_]+", stem) if folder and word
    )
    return variant_named(stem) or next(filter(None, with_folder), None) or variant_named(folder)
