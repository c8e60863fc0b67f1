"""A page of cards that can be tagged and noted. `cards.js` is its other half."""

import math
from dataclasses import replace

import streamlit as st

from nlpeval.reporting.html.cards import card_html
from nlpeval.reporting.results.result import AnyResult
from nlpeval.ui.scripts import component
from nlpeval.ui.state.workspace import Workspace
from nlpeval.utils.arrays import Ints
from nlpeval.utils.wording import without_middle

_CARDS_A_PAGE = 20


def card_list(workspace: Workspace, result: AnyResult, rows: Ints) -> int | None:
    """Gives the row whose explanation has just been asked for."""
    view, key = workspace.view, workspace.key("cards")
    pages = max(1, math.ceil(len(rows) / _CARDS_A_PAGE))
    page = min(view.page, pages)
    start = (page - 1) * _CARDS_A_PAGE
    shown = rows[start : start + _CARDS_A_PAGE].tolist()
    cards = zip(result.listing.cards(shown), shown, strict=True)
    examples, annotations = [result.rows.keys[row] for row in shown], result.annotations_in_view
    has_rivals = len(workspace.work.scored_systems) > 1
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
        "tags": workspace.work.tags(),
        "system": result.tagged_system,
        "tagsLabel": f"Tags for {without_middle(result.tagged_system, 30)}" if has_rivals else "",
        "canAnnotate": workspace.is_kept,
        "canExplain": bool(result.listing.explained_metrics()),
        "work": workspace.key("work"),
        "analysis": workspace.work.analysis_id,
    }

    def turn() -> None:
        if isinstance(wanted := st.session_state.get(key, {}).get("page"), int) and wanted > 0:
            workspace.look(replace(workspace.view, page=wanted))

    cards_js = component("cards.js")
    asked = cards_js(key=key, data=data, on_page_change=turn, on_why_change=lambda: None).get("why")
    return next((row for row, name in zip(shown, examples, strict=True) if name == asked), None)
