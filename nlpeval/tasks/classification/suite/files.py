"""Sorting folders, zips and single files by system and by task."""

from collections.abc import Mapping, Sequence

from nlpeval.core.files import Data, File
from nlpeval.core.notices import InputError, Notice, warning, warning_about
from nlpeval.core.request import Request
from nlpeval.core.task import FilesBySystem
from nlpeval.inputs.files.source import Source
from nlpeval.inputs.load import as_source, load_table
from nlpeval.inputs.systems.naming import one_system_each
from nlpeval.tasks.classification.arguments import GOLD, PREDICTIONS
from nlpeval.tasks.classification.reading.recognition import variant_of_gold, variant_of_path
from nlpeval.tasks.classification.roles import ID, LABEL
from nlpeval.tasks.classification.variants import TaskVariant, variants
from nlpeval.utils.wording import listed

_FilesByTask = dict[TaskVariant, list[Source]]
_NOT_DEV = ("train", "test", "license", "readme", "ids", "original", "msr")


def group_by_system(files: Sequence[File]) -> FilesBySystem:
    """Treat each zip or folder of predictions as one system. All loose files form one more."""
    packs = [file for file in files if Source(file.name, file.content).has_members]
    systems = one_system_each(packs)
    loose = tuple(file for file in files if file not in packs)
    return {**systems, "predictions": loose} if loose else systems


def files_by_task(request: Request) -> tuple[dict[TaskVariant, list[Source]], list[Notice]]:
    """Return the gold file and then each system's file, for every task that has all of them."""
    notices: list[Notice] = []
    owners = {"gold data": _sorted_by_task(request.files_in(GOLD), notices, is_gold=True)}
    for system in request.systems:
        files = _sorted_by_task(system.files_in(PREDICTIONS), notices, is_gold=False)
        owners[f"predictions from {system.name}"] = files
    complete, incomplete = {}, []
    for variant in variants().values():
        lacking = [owner for owner, files in owners.items() if variant not in files]
        if not lacking:
            complete[variant] = [_only_file(variant, files) for files in owners.values()]
        elif len(lacking) < len(owners):
            incomplete.append(f"{variant.title} lacks {listed(lacking)}")
    if not complete:
        advice = "Name each file or its folder after its task, as in CoLA.tsv or CoLA/dev.tsv."
        raise InputError(f"No task has both gold data and predictions. {advice}")
    if incomplete:
        message = f"Some tasks were not scored: {'; '.join(incomplete)}."
        notices.append(warning("unpaired-tasks", message))
    return complete, notices


def _sorted_by_task(given: Sequence[Data], notices: list[Notice], *, is_gold: bool) -> _FilesByTask:
    """Group files by task, judging by their names. Gold files are also recognised by content.

    A warning about each unrecognised file is appended to `notices`.
    """
    by_name, by_content = _FilesByTask(), _FilesByTask()
    for source in map(as_source, given):
        if source is None:
            raise InputError("To score all tasks at once, give folders, zips or files.")
        for file in filter(_may_be_dev if is_gold else None, source.members()):
            is_wanted = file is source or (is_gold and _is_dev(file))
            if variant := variant_of_path(file.path):
                by_name.setdefault(variant, []).append(file)
            elif is_wanted and is_gold and (variant := _variant_by_content(file)):
                by_content.setdefault(variant, []).append(file)
            elif is_wanted:
                statement = (
                    "it was not scored, because its task is unknown. Name the file after its task, "
                    "as in CoLA.tsv."
                )
                notices.append(warning_about(file.name, "unknown-task", statement))
    return by_content | by_name


def _variant_by_content(source: Source) -> TaskVariant | None:
    texts = dict.fromkeys(role for variant in variants().values() for role in variant.text_roles)
    try:
        return variant_of_gold(load_table(source, [ID, LABEL, *texts]))
    except InputError:  # The caller reports that its task is unknown.
        return None


def _only_file(variant: TaskVariant, files: Mapping[TaskVariant, Sequence[Source]]) -> Source:
    first, *rest = files[variant]
    if rest:
        raise InputError(f"{first.name} and {rest[0].name} are both for {variant.title}. Keep one.")
    return first


def is_gold_file(file: File) -> bool:
    """Return whether a file in a folder or zip of gold data may be read."""
    return _may_be_dev(file) and (is_prediction_file(file) or _is_dev(file))


def is_prediction_file(file: File) -> bool:
    """Return whether a file in a folder or zip of predictions is named after a task."""
    return variant_of_path(file.path) is not None


def _is_dev(file: File) -> bool:
    return file.path.name.lower().startswith(("dev", "val"))


def _may_be_dev(file: File) -> bool:
    name = file.path.name.lower()
    # GLUE's download has the diagnostics twice, and only diagnostic-full.tsv has labels.
    lacks_labels = name == "diagnostic.tsv" and file.path.parent.name == "diagnostic"
    return not lacks_labels and not any(word in name for word in _NOT_DEV)
