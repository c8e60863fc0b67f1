"""The changes that widgets make to a workspace's options, columns, files and systems."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import TypeVar

from nlpeval.core.files import File
from nlpeval.core.options import COLUMNS, Option, Slot, as_list
from nlpeval.core.request import Request
from nlpeval.inputs.systems import renaming
from nlpeval.reporting.tabs.sets import SETS
from nlpeval.store.database import StoreError
from nlpeval.tasks import editing
from nlpeval.tasks.arguments import with_system_option
from nlpeval.tasks.common.sets import BY, names_sets
from nlpeval.ui.state.owner import store
from nlpeval.ui.state.workspace import Edit, Workspace

T = TypeVar("T")


def set_option(
    workspace: Workspace, option: Option[T], value: T, system: str | None = None
) -> None:
    """Set an option for the named system, or for all systems if `system` is `None`.

    Systems that were read from one shared file cannot have separate options, so naming one of them
    also sets the option for all.
    """
    set_for_each(workspace, option, {system: value})


def set_for_each(workspace: Workspace, option: Option[T], values: Mapping[str | None, T]) -> None:
    """Set an option to a separate value for each system, as one step for Undo."""

    def change(request: Request) -> Request:
        for system, value in values.items():
            if system is not None and request.system(system):
                request = with_system_option(request, system, option, value)
            else:
                request = request.with_option(option, value)
        return request

    workspace.edit(change)
    if option.name == BY.name and names_sets(workspace.request.get(BY)):
        workspace.open_tab(SETS.name)


def chosen_columns(workspace: Workspace, role: str, system: str | None) -> Sequence[str]:
    """Return the columns that the user has chosen for a role."""
    request = workspace.request
    return as_list(request.get(COLUMNS, request.system(system)).get(role, ()))


def choose_columns(
    workspace: Workspace, by_role: Mapping[str, Sequence[str]], system: str | None
) -> None:
    """Use these columns for these roles. A role with no columns is found automatically again."""
    owner = workspace.request.system(system) or workspace.request
    columns = {role: names for role, names in owner.get(COLUMNS).items() if role not in by_role}
    columns |= {role: tuple(names) for role, names in by_role.items() if names}
    set_option(workspace, COLUMNS, columns, system)


def is_outputs(workspace: Workspace, slot: Slot) -> bool:
    """Return whether this file argument takes the systems' outputs, so a new file adds a system."""
    return slot in workspace.task.system_slots[:1]


def files_in(workspace: Workspace, slot: Slot, system: str | None = None) -> list[File]:
    """Return the files of one file argument (slot), of the whole request or of one system."""
    if is_outputs(workspace, slot):
        return editing.output_files(workspace.task, workspace.request)
    owner = workspace.request.system(system) or workspace.request
    return [file for file in owner.files_in(slot) if isinstance(file, File)]


def add_files(workspace: Workspace, slot: Slot, system: str | None, uploads: list[File]) -> None:
    """Add uploads to a file argument (slot). If it takes only one file, that file is replaced."""
    workspace.refresh()  # Otherwise a file that another tab has just added would be dropped.
    files = [_moved_to_store(workspace, upload) for upload in uploads]
    if is_outputs(workspace, slot):
        add = partial(editing.with_outputs, workspace.task, files=files)
        names = editing.shorter_names(workspace.task, workspace.request, add(workspace.request))
        _edit_and_rename(workspace, lambda request: editing.renamed(add(request), names), names)
    else:
        kept = files_in(workspace, slot, system) if slot.several else []
        set_files(workspace, slot, list(dict.fromkeys([*kept, *files])), system)


def _moved_to_store(workspace: Workspace, upload: File) -> File:
    """Move an uploaded file from memory to the store.

    If the store refuses it, return it unchanged. The next edit then reports the error.
    """
    with suppress(StoreError):
        return store().keep(workspace.stored_id(), upload)
    return upload


def remove_file(workspace: Workspace, slot: Slot, file: File, system: str | None) -> None:
    """Remove one of the input files. A system is removed together with its last output file."""
    if is_outputs(workspace, slot):
        _edit_keeping_colours(workspace, partial(editing.without_output, workspace.task, file=file))
    else:
        others = [each for each in files_in(workspace, slot, system) if each != file]
        set_files(workspace, slot, others, system)


def set_files(workspace: Workspace, slot: Slot, files: list[File], system: str | None) -> None:
    """Replace the files of one file argument (slot), of the whole request or of one system."""

    def change(request: Request) -> Request:
        if owner := request.system(system):
            return request.with_system(owner.name, owner.with_files(slot, *files))
        return request.with_files(slot, *files)

    workspace.edit(change)


def shares_a_table(workspace: Workspace, system: str) -> bool:
    """Return whether a system is one of several that were read from the same file."""
    scored = workspace.scored_systems
    return system in scored and renaming.shares_a_table(workspace.request, system, scored)


def remove_system(workspace: Workspace, name: str) -> None:
    """Remove a system. The other systems keep their colours."""
    remove = renaming.left_out if shares_a_table(workspace, name) else editing.without_system
    _edit_keeping_colours(workspace, partial(remove, name=name))


def _edit_keeping_colours(workspace: Workspace, change: Edit) -> None:
    colours = tuple(workspace.view.palette(workspace.system_names))
    workspace.edit(change)
    workspace.change_view(colours=colours)


def rename_system(workspace: Workspace, old: str, typed: str) -> None:
    """Rename a system, also in its tags and wherever the view refers to it."""
    new = typed.strip()
    editing.check_name(new, taken=[name for name in workspace.system_names if name != old])
    if shares_a_table(workspace, old):
        change = partial(renaming.with_new_name, name=old, new=new)
    else:
        change = partial(editing.renamed, names={old: new})
    _edit_and_rename(workspace, change, {old: new})


def _edit_and_rename(workspace: Workspace, change: Edit, names: dict[str, str]) -> None:
    workspace.edit(change, list(names.items()))
    earlier = {old: names.get(new, new) for old, new in workspace.new_names.items()}
    workspace.new_names = earlier | names
    workspace.view = workspace.view.renamed(names)
