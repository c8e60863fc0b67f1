"""Folders, zips and loose files, sorted by system and by task."""

from collections.abc import Iterable, Sequence

from nlpeval.core.files import Data, File
from nlpeval.core.notices import InputError, Notice, warning_about
from nlpeval.core.task import FilesBySystem
from nlpeval.inputs.files.source import Source
from nlpeval.inputs.load import as_source, load_table
from nlpeval.inputs.systems.naming import system_names
from nlpeval.tasks.classification.resemblance import variant_of_gold, variant_of_path
from nlpeval.tasks.classification.roles import ID, LABEL
from nlpeval.tasks.classification.variants import Variant, variants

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


def gold_files(given: Sequence[Data]) -> tuple[FilesByVariant, list[Notice]]:
    """Sort the gold files by task: by their names, or else by their columns."""
    members = list(filter(_may_be_dev, _members(given)))
    named, files, notices = _by_variant(members), FilesByVariant(), []
    for source in members:
        if not variant_of_path(source.path) and (_is_loose(source, given) or _is_dev(source)):
            if variant := _variant_by_content(source):
                files.setdefault(variant, []).append(source)
            else:
                notices.append(_unplaced(source))
    return files | named, notices


def prediction_files(given: Sequence[Data]) -> tuple[FilesByVariant, list[Notice]]:
    """Sort a system's files by the task in their names."""
    members = _members(given)
    unnamed = (each for each in members if not variant_of_path(each.path))
    return _by_variant(members), [_unplaced(each) for each in unnamed if _is_loose(each, given)]


def _is_loose(member: Source, given: Sequence[Data]) -> bool:
    return any(source.name == member.name for source in filter(None, map(as_source, given)))


def _variant_by_content(source: Source) -> Variant | None:
    texts = dict.fromkeys(role for variant in variants().values() for role in variant.text_roles)
    try:
        return variant_of_gold(load_table(source, [ID, LABEL, *texts]))
    except InputError:  # It is then reported as a file of no known task.
        return None


def _unplaced(source: Source) -> Notice:
    statement = "it was not scored, since its task is not known. Name it as in CoLA.tsv."
    return warning_about(source.name, "unknown-task", statement)


def is_gold_file(file: File) -> bool:
    return _may_be_dev(file) and (is_prediction_file(file) or _is_dev(file))


def is_prediction_file(file: File) -> bool:
    return variant_of_path(file.path) is not None


def _is_dev(file: File) -> bool:
    return file.path.name.lower().startswith(("dev", "val"))


def only_file(variant: Variant, files: FilesByVariant) -> Source:
    first, *others = files[variant]
    if others:
        problem = f"{first.name} and {others[0].name} are both for {variant.title}."
        raise InputError(f"{problem} Keep one.")
    return first


def _members(given: Sequence[Data]) -> list[Source]:
    sources = [source for data in given if (source := as_source(data))]
    if len(sources) < len(given):
        raise InputError("To score all tasks at once, give folders, zips or files.")
    return [member for source in sources for member in source.members()]


def _may_be_dev(source: File) -> bool:
    name = source.path.name.lower()
    # GLUE's download has the diagnostics twice: diagnostic-full.tsv is the one with labels.
    bare_diagnostics = name == "diagnostic.tsv" and source.path.parent.name == "diagnostic"
    return not bare_diagnostics and not any(word in name for word in _NOT_DEV)


def _by_variant(sources: Iterable[Source]) -> FilesByVariant:
    files: FilesByVariant = {}
    for source in sources:
        if variant := variant_of_path(source.path):
            files.setdefault(variant, []).append(source)
    return files
