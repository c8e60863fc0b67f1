"""The dashboard's navigation and theme."""

import streamlit as st

from nlpeval.core.bundle import bundled
from nlpeval.ui import page

PAGES = {
    "home": "Home",
    "bleu": "BLEU lab",
    "failures": "Failure cases",
    "compare-systems": "Compare systems",
    "compare-metrics": "Compare metrics",
    "squad": "SQuAD",
    "glue": "GLUE",
    "msmarco": "MS MARCO",
    "bias": "Bias",
}


def main() -> None:
    st.set_page_config(page_icon=str(bundled("data", "icon.svg")), layout="wide")
    pages = [
        st.Page(page.script(path), title=title, url_path=path, default=path == "home")
        for path, title in PAGES.items()
    ]
    page.run(st.navigation(pages, position="top"))


# With a callable, a deep link that is the server's first request still comes through `main`.
app = st.App(main)
