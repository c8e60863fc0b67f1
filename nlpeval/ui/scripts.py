"""The dashboard's few pieces of JavaScript, as Streamlit's components."""

from functools import cache
from pathlib import Path

import streamlit as st
from streamlit.components.v2.types import ComponentRenderer


def component(path: str) -> ComponentRenderer:
    """Register a script from `static/`. Components belong to a server, so this runs on use."""
    name = f"nlpeval_{Path(path).stem}"
    return st.components.v2.component(name, js=_source(path), isolate_styles=False)


@cache
def _source(path: str) -> str:
    return (Path(__file__).parent / "static" / path).read_text("utf-8")
