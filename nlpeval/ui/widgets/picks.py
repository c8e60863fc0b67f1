"""HTML of ours whose buttons answer the server. `picks.js` is its other half."""

from collections.abc import Callable

import streamlit as st

from nlpeval.reporting.html.marks import Markup
from nlpeval.ui.scripts import component


def pickable(html: Markup, pick: Callable[[str], None], *, key: str) -> None:
    """`pick` is given a button's `data-pick`; after a drag, each `data-item` in the new order."""

    def on_pick() -> None:
        if isinstance(picked := st.session_state.get(key, {}).get("pick"), str):
            pick(picked)

    component("picks.js")(key=key, data={"html": str(html)}, on_pick_change=on_pick)
