"""The dashboard's few pieces of JavaScript, as Streamlit's components."""

from functools import cache
from pathlib import Path

import streamlit as st
from streamlit.components.v2.types import ComponentRenderer


def component(path: str) -> ComponentRenderer:
    """`path` is under this folder. Each server has its own, so none can be made on import."""
    name = f"nlpeval_{Path(path).stem}"
    return st.components.v2.component(name, js=_source(path), isolate_styles=False)


@cache
def _source(path: str) -> str:
    return (Path(__file__).parent / path).read_text("utf-8")
