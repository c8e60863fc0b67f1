"""Runs the JavaScript files in `static/` as Streamlit components."""

from collections.abc import Callable, Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any

import streamlit as st

STATIC = Path(__file__).with_name("static")
Handler = Callable[[Any], object]


def run_script(
    name: str, data: object, *, key: str | None, **handlers: Handler
) -> Mapping[str, Any]:
    """Run a script in the browser, and return the events that it has just sent.

    Args:
        name: The script's file name, without `.js`.
        data: JSON values for the script.
        key: Identifies this use of the script. With `None`, new data starts the script afresh.
        handlers: For each event that the script can send, a function that receives its value.
    """

    def dispatch(event: str) -> None:
        if (value := st.session_state.get(key or "", {}).get(event)) is not None:
            handlers[event](value)

    callbacks: dict[str, Any] = {f"on_{each}_change": partial(dispatch, each) for each in handlers}
    # A component belongs to a running server, so it cannot be registered at import.
    script = st.components.v2.component(f"nlpeval_{name}", js=_source(name), isolate_styles=False)
    return script(key=key, data=data, **callbacks)


def run_hidden_script(name: str, data: object, *, key: str | None, **handlers: Handler) -> None:
    """Run a script that draws nothing, without leaving a gap on the page."""
    with st.container(key=f"unseen-{key or name}"):
        run_script(name, data, key=key, **handlers)


@cache
def _source(name: str) -> str:
    return (STATIC / f"{name}.js").read_text("utf-8")
