"""The boxes in which a user uploads or pastes a task's files. No path is ever typed."""

from dataclasses import replace
from functools import partial
from itertools import chain, count

import streamlit as st

from nlpeval.core.files import File
from nlpeval.core.options import Slot
from nlpeval.core.request import SystemInputs
from nlpeval.store.saved.copies import stored_bytes
from nlpeval.tasks.common.metadata import METADATA
from nlpeval.tasks.registry import AnyTask
from nlpeval.ui.prose import note, plain
from nlpeval.ui.state import edits
from nlpeval.ui.state.workspace import Workspace
from nlpeval.ui.widgets.controls import button, entry, row
from nlpeval.ui.widgets.uploads import upload_box
from nlpeval.utils.wording import listed


def shared_slots(task: AnyTask) -> list[Slot]:
    """Return the file arguments that do not belong to a single system, the required ones first."""
    slots = [*task.slots, *task.system_slots[:1]]
    return sorted(slots, key=lambda slot: (not slot.required, slot is METADATA))


def all_uploaders(workspace: Workspace, *, columns: int) -> None:
    """Show an upload box for each file argument that does not belong to a single system."""
    slots = shared_slots(workspace.task)
    grid = st.grid(min(columns, len(slots)), min_column_width=240)
    for slot in slots:
        with grid.container(gap="xxsmall"):
            uploader(workspace, slot, key="files")
    if labels := [slot.label for slot in workspace.task.system_slots[1:]]:
        note(f"{listed(labels)} belong to one system. Add them in the menu beside its name.")


def uploader(workspace: Workspace, slot: Slot, *, key: str, system: str | None = None) -> None:
    """Show the upload box for one file argument, and under it the files already uploaded."""
    key = workspace.key(key, slot.name, system)
    label = slot.label if slot.required else f"{slot.label} ({slot.when_optional})"
    add = partial(edits.add_files, workspace, slot, system)
    takes_several = slot.several or edits.is_outputs(workspace, slot)
    upload_box(label, add, key=key, accept_multiple_files=takes_several, help=plain(slot.help))
    for index, file in enumerate(edits.files_in(workspace, slot, system)):
        with row(wrap=False):
            note(file.name)
            remove = partial(edits.remove_file, workspace, slot, file, system)
            button("Remove", remove, key=f"{key}:remove:{index}", type="tertiary", size="small")


def paste_boxes(workspace: Workspace) -> None:
    """Show a box for each input that can be pasted, plus an empty box if it takes several texts."""
    slots = [slot for slot in shared_slots(workspace.task) if slot.takes_text]
    for slot, column in zip(slots, st.columns(len(slots)), strict=True):
        texts = list(map(_pasted_text, edits.files_in(workspace, slot)))
        if not texts or slot.several or edits.is_outputs(workspace, slot):
            texts.append("")
        for index, (name, text) in enumerate(zip(_box_names(workspace, slot), texts, strict=False)):
            entry(
                column.text_area,
                plain(name),
                text,
                partial(_paste, workspace, slot, index),
                key=workspace.key("paste", slot.name, index),
                height=68 if index and not text else 130,
                placeholder="Optional" if index else "One text per line",
            )


def _box_names(workspace: Workspace, slot: Slot) -> list[str]:
    """Return the names of the filled boxes, and then an unused name for the empty one."""
    taken = [file.name for file in edits.files_in(workspace, slot)]
    if edits.is_outputs(workspace, slot):
        taken = [system.name for system in workspace.request.systems]
    numbered = (f"{slot.label} {number}" for number in count(2))
    return [*taken, next(name for name in chain([slot.label], numbered) if name not in taken)]


def _pasted_text(file: File) -> str:
    return stored_bytes(file).decode(errors="replace").removesuffix("\n")


def _paste(workspace: Workspace, slot: Slot, index: int, text: str) -> None:
    """Store a box's text as a file, or remove its file if the box was emptied."""
    name = _box_names(workspace, slot)[index]
    pasted = [File.from_text(name, f"{text}\n")] if text.strip() else []
    if edits.is_outputs(workspace, slot):
        systems = list(workspace.request.systems)
        system = systems[index] if index < len(systems) else SystemInputs(name=name)
        systems[index : index + 1] = [system.with_files(slot, file) for file in pasted]
        workspace.edit(lambda request: replace(request, systems=tuple(systems)))
    else:
        files = edits.files_in(workspace, slot)
        files[index : index + 1] = pasted
        edits.set_files(workspace, slot, files, None)
