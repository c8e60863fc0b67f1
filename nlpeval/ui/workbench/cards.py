"""The example cards: a page of them with their tags and notes, and the "Why" dialog."""

import math
from dataclasses import replace
from functools import partial

import streamlit as st
from markupsafe import Markup

from nlpeval.reporting.html import marks
from nlpeval.reporting.html.cards import card_html
from nlpeval.reporting.html.explanation import explanation_html
from nlpeval.reporting.results.result import AnyResult
from nlpeval.store.annotations import Tag, TagEdit
from nlpeval.ui.prose import note, showing_errors
from nlpeval.ui.scripts import run_script
from nlpeval.ui.state.owner import store
from nlpeval.ui.state.workspace import Workspace
from nlpeval.ui.widgets.controls import button, handle
from nlpeval.ui.widgets.progress import working
from nlpeval.utils.arrays import Ints
from nlpeval.utils.wording import counted, without_middle

_CARDS_PER_PAGE = 20


def card_list(workspace: Workspace, result: AnyResult, rows: Ints) -> int | None:
    """Show a page of cards with `cards.js`, and return the row whose "why" was just clicked."""
    view = workspace.view
    pages = max(1, math.ceil(len(rows) / _CARDS_PER_PAGE))
    page = min(view.page, pages)
    start = (page - 1) * _CARDS_PER_PAGE
    shown = rows[start : start + _CARDS_PER_PAGE].tolist()
    cards = zip(result.listing.cards(shown), shown, strict=True)
    examples, annotations = [result.rows.keys[row] for row in shown], result.annotations_in_view
    has_rivals = len(workspace.scored_systems) > 1
    data = {
        "html": "".join(card_html(card, result.rows.ids[row]) for card, row in cards),
        "list": repr((view.selection, view.order, view.tabs)),
        "examples": examples,
        "page": page,
        "pages": pages,
        "range": f"{start + 1:,}–{start + len(shown):,} of {len(rows):,}" if shown else "",
        "annotations": [
            (name, {"tags": each.tags, "note": each.note})
            for name in examples
            if (each := annotations.get(name))
        ],
        "tags": store().tags(workspace.analysis_id) if workspace.analysis_id else [],
        "system": result.tagged_system,
        "tagsLabel": f"Tags for {without_middle(result.tagged_system, 30)}" if has_rivals else "",
        "canAnnotate": workspace.can_be_stored,
        "canExplain": bool(result.listing.explained_metrics()),
        "work": workspace.name,
        "analysis": workspace.analysis_id,
    }

    def turn(number: int) -> None:
        handle(partial(workspace.change_view, page=max(1, number)))

    events = run_script("cards", data, key=workspace.key("cards"), page=turn, why=lambda _: None)
    return shown[examples.index(events["why"])] if events.get("why") in examples else None


@st.dialog("Why this score", width="large")
def why_dialog(workspace: Workspace, row: int) -> None:
    """Explain each system's score on one row, side by side."""
    result = workspace.result()  # As an argument, it would stay in memory with the dialog.
    if not (titles := result.listing.explained_metrics()):
        return
    example, controls = st.columns([5, 1])
    index = list(titles).index(result.listing.explained_metric())
    metric = controls.selectbox(
        "Metric", list(titles), index, titles.__getitem__, label_visibility="collapsed"
    )
    result = result.under(replace(result.view, metric=metric))
    [card], outputs = result.listing.cards([row]), result.listing.outputs(row)
    example.html(card_html(replace(card, folded=()), result.rows.ids[row]))
    for output, column in zip(outputs, st.columns(len(outputs), gap="medium"), strict=True):
        with column, showing_errors(st.error):
            with working("Explaining the score"):
                explanation = explanation_html(output.explain())
            name = marks.tag(output.label, output.shade)
            st.html(Markup('<div class="nl-of-system">{}{}</div>').format(name, explanation))


def offer_to_assign_tags(workspace: Workspace, result: AnyResult) -> None:
    """Offer to assign old tags, which were saved without a system, to the selected system."""
    if len(workspace.scored_systems) < 2 or not result.annotations:
        return
    keys = (result.rows.keys[row] for row in result.listing.selected())
    annotated = ((key, result.annotations[key]) for key in keys if key in result.annotations)
    if tags := [Tag(key, name) for key, each in annotated for name in each.example_tags]:
        system = result.tagged_system
        note(
            "These tags were saved by an earlier release, which did not record their system. "
            "Choose the system that you tagged under “System in focus”, then assign them. "
            "To assign only some of them, select those examples first."
        )
        edit = TagEdit(added=[tag._replace(system=system) for tag in tags], removed=tags)
        label = f"Assign {counted(len(tags), 'tag')} to {without_middle(system, 40)}"
        button(label, workspace.edit_tags, edit)
