"""A page of cards that can be tagged and noted. `cards.js` is its other half."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import streamlit as st

from nlpeval.core.annotations import MAX_NOTE, MAX_TAG
from nlpeval.core.arrays import Ints
from nlpeval.core.notices import InputError
from nlpeval.reporting.cards import card_html
from nlpeval.reporting.result import AnyResult
from nlpeval.ui.work import store
from nlpeval.ui.workspace import Workspace

_CARDS_A_PAGE = 20
_SCRIPT = Path(__file__).with_name("cards.js").read_text("utf-8")


def card_list(workspace: Workspace, result: AnyResult, rows: Ints) -> None:
    view, key = workspace.view, workspace.key("cards")
    pages = max(1, math.ceil(len(rows) / _CARDS_A_PAGE))
    page = min(view.page, pages)
    start = (page - 1) * _CARDS_A_PAGE
    shown = rows[start : start + _CARDS_A_PAGE].tolist()
    cards = zip(result.cards(shown), shown, strict=True)
    examples, annotations = [result.rows.keys[row] for row in shown], result.annotations
    stored, problem = st.session_state.get(f"{key}:receipt", ([], ""))
    data = {
        "html": "".join(card_html(card, result.rows.ids[row]) for card, row in cards),
        "list": repr((view.selection, view.order, view.tabs)),
        "examples": examples,
        "page": page,
        "pages": pages,
        "range": f"{start + 1:,}–{start + len(shown):,} of {len(rows):,}" if shown else "",
        "annotations": [
            (name, vars(annotations[name])) for name in examples if name in annotations
        ],
        "tags": list(dict.fromkeys(tag for each in annotations.values() for tag in each.tags)),
        "canAnnotate": workspace.is_kept,
        "maxTag": MAX_TAG,
        "maxNote": MAX_NOTE,
        "stored": stored,
        "problem": problem,
    }
    # Streamlit keeps its components for each server, so this cannot be made on import.
    component = st.components.v2.component("nlpeval_cards", js=_SCRIPT, isolate_styles=False)
    component(
        key=key,
        data=data,
        on_changes_change=lambda: _store_changes(workspace, key),
        on_page_change=lambda: _turn(workspace, key),
    )


def _sent(key: str, name: str) -> Any:
    return st.session_state[key].get(name)


def _turn(workspace: Workspace, key: str) -> None:
    if isinstance(page := _sent(key, "page"), int) and page > 0:
        workspace.look(replace(workspace.view, page=page))


def _store_changes(workspace: Workspace, key: str) -> None:
    """The page says "Saved" only of the changes whose numbers come back."""
    changes: Sequence[Mapping[str, Any]] = _sent(key, "changes") or ()
    stored, problem = [], ""
    for change in changes:
        try:
            _store_change(workspace.stored_id(), change)
            stored.append(change["number"])
        except InputError as error:
            problem = error.message
    st.session_state[f"{key}:receipt"] = stored, problem


def _store_change(analysis_id: str, change: Mapping[str, Any]) -> None:
    example = str(change["example"])
    if "note" in change:
        store().set_note(analysis_id, example, str(change["note"]))
    elif change["isOn"]:
        store().add_tag(analysis_id, example, str(change["tag"]))
    else:
        store().remove_tag(analysis_id, example, str(change["tag"]))
