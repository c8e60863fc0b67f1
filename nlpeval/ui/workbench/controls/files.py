"""The visitor's files: uploaded or pasted into a task's slots. No path is ever typed."""

from dataclasses import replace
from functools import partial
from itertools import chain, count

import streamlit as st

from nlpeval.core.files import File
from nlpeval.core.options import Slot
from nlpeval.core.request import SystemInputs
from nlpeval.store.saved import archive
from nlpeval.store.saved.copies import stored_bytes
from nlpeval.tasks.common.metadata import METADATA
from nlpeval.tasks.registry import AnyTask
from nlpeval.ui.state import opening
from nlpeval.ui.state.workspace import Workspace
from nlpeval.ui.widgets.binding import bound_box
from nlpeval.ui.widgets.prose import note, plain
from nlpeval.ui.widgets.uploads import upload_box
from nlpeval.utils.wording import listed


def open_slots(task: AnyTask) -> list[Slot]:
    """The slots that belong to no one system, with the required ones first."""
    slots = [*task.slots, *task.system_slots[:1]]
    return sorted(slots, key=lambda slot: (not slot.required, slot is METADATA))


def all_uploaders(workspace: Workspace, *, columns: int) -> None:
    slots = open_slots(workspace.task)
    grid = st.grid(min(columns, len(slots)), min_column_width=240)
    for slot in slots:
        with grid.container(gap="xxsmall"):
            uploader(workspace, slot, key="files")
    if companions := [slot.label for slot in workspace.task.system_slots[1:]]:
        note(f"{listed(companions)} belong to one system: add them in the menu beside its name.")


def uploader(workspace: Workspace, slot: Slot, *, key: str, system: str | None = None) -> None:
    """A place to drop files, and under it those that are there."""
    key = workspace.key(key, slot.name, system)

    def take(files: list[File]) -> None:
        if files[0].suffix == archive.SUFFIX:
            opening.open_saved_file(files[0])
        else:
            workspace.add_files(slot, files, system)

    upload_box(
        slot.label if slot.required else f"{slot.label} ({slot.when_optional})",
        take,
        key=key,
        takes_several=slot.several or workspace.is_outputs(slot),
        hint=plain(slot.help),
    )
    for place, file in enumerate(workspace.files(slot, system)):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            note(file.name)
            st.button(
                "Remove",
                key=f"{key}:remove:{place}",
                type="tertiary",
                size="small",
                on_click=partial(workspace.remove_file, slot, file, system),
            )


def paste_boxes(workspace: Workspace) -> None:
    """A box for each slot that takes text. Where it takes several, a full box brings another."""
    slots = [slot for slot in open_slots(workspace.task) if slot.takes_text]
    for slot, column in zip(slots, st.columns(len(slots)), strict=True):
        texts = list(map(_pasted_text, workspace.files(slot)))
        if not texts or slot.several or workspace.is_outputs(slot):
            texts.append("")
        names = _box_names(workspace, slot)
        for place, text in enumerate(texts):
            column.text_area(
                plain(names[place]),
                height=68 if place and not text else 130,
                placeholder="Optional" if place else "One segment a line",
                **bound_box(
                    workspace.key("paste", slot.name, place),
                    text,
                    partial(_paste, workspace, slot, place),
                ),
            )


def _box_names(workspace: Workspace, slot: Slot) -> list[str]:
    """Those of the full boxes, which are their systems' or their files', and one that is free."""
    taken = [file.name for file in workspace.files(slot)]
    if workspace.is_outputs(slot):
        taken = [system.name for system in workspace.request.systems]
    numbered = (f"{slot.label} {number}" for number in count(2))
    return [*taken, next(name for name in chain([slot.label], numbered) if name not in taken)]


def _pasted_text(file: File) -> str:
    return stored_bytes(file).decode(errors="replace").removesuffix("\n")


def _paste(workspace: Workspace, slot: Slot, place: int, text: str) -> None:
    """Fill a box, or take it away if it was emptied."""
    name = _box_names(workspace, slot)[place]
    pasted = [File.from_text(name, f"{text}\n")] if text.strip() else []
    if not workspace.is_outputs(slot):
        files = workspace.files(slot)
        files[place : place + 1] = pasted
        workspace.set_files(slot, files)
        return
    systems = list(workspace.request.systems)
    system = systems[place] if place < len(systems) else SystemInputs(name=name)
    systems[place : place + 1] = [system.with_files(slot, file) for file in pasted]
    workspace.edit(lambda request: replace(request, systems=tuple(systems)))
