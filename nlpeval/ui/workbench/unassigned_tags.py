"""The question of which system the tags from an earlier release belong to."""

from functools import partial

import streamlit as st

from nlpeval.reporting.results.result import AnyResult
from nlpeval.store.annotations import Tag, TagEdit
from nlpeval.ui.state.workspace import Workspace
from nlpeval.ui.widgets.binding import attempt
from nlpeval.ui.widgets.prose import note, plain
from nlpeval.utils.wording import counted, without_middle


def offer_to_assign(workspace: Workspace, result: AnyResult) -> None:
    """Offer to give the selected examples' unassigned tags to the system in focus."""
    if len(workspace.work.scored_systems) < 2 or not result.annotations:
        return
    keys = (result.rows.keys[row] for row in result.listing.selected())
    annotated = ((key, result.annotations[key]) for key in keys if key in result.annotations)
    tags = [Tag(key, name) for key, each in annotated for name in each.example_tags]
    if not tags:
        return
    system = result.tagged_system
    edit = TagEdit(added=[tag._replace(system=system) for tag in tags], removed=tags)
    note(
        "An earlier release saved tags without their system. Put the system that you tagged in "
        "focus, and assign them. To assign only some, select those examples first."
    )
    st.button(
        plain(f"Assign {counted(len(tags), 'tag')} to {without_middle(system, 40)}"),
        on_click=partial(attempt, partial(workspace.work.edit_tags, edit)),
    )
