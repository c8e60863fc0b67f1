"""The frame of every page, and the few ways in which anything is put on one."""

import logging
import re
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from nlpeval.core.bundle import bundled
from nlpeval.core.notices import InputError, Notice
from nlpeval.core.wording import counted
from nlpeval.reporting import marks
from nlpeval.reporting.export import FORMATS
from nlpeval.reporting.result import Result
from nlpeval.store import opened as launch

T = TypeVar("T")
KEPT: dict[str, Any] = {"persist_state": "session"}  # A widget's value survives a change of page.
_LAYOUT = """
[data-testid="stMainBlockContainer"] { max-width: 78rem; padding-inline: 2rem; }
.st-key-header h1 { padding: 0; }
.st-key-header { align-items: baseline; }
.js-plotly-plot svg > g:not(.hoverlayer) text {
  fill: currentColor !important; fill-opacity: 1 !important;
}
"""
_LONG_TEXT = 40
_DOWNLOADS = {".csv": "CSV", ".xlsx": "Excel", ".md": "Markdown", ".tex": "LaTeX"}
# These say that a score is probably not what the user meant, so they are not folded away.
_URGENT = {
    "abstains-in-words", "blank-references", "constant-predictions", "label-order",
    "missing-predictions", "missing-queries", "pre-tokenised", "score-rises-with-rank",
    "special-tokens", "tokenizer-misfit", "truncated", "average", "unpaired-tasks",
}  # fmt: skip


def script(path: str) -> Path:
    return bundled("pages", f"{path.replace('-', '_')}.py")


def run(current: Any) -> None:
    """Run a page. Bad input ends it with the message, below the inputs that caused it."""
    st.logo(str(bundled("data", "icon.svg")))
    st.html(f"<style>{marks.STYLES}{_LAYOUT}</style>")
    first_visit = not st.session_state.get("started")
    st.session_state["started"] = True
    if first_visit and not current.url_path and (opened := launch.opened(*launch.PAGES)):
        st.switch_page(script(launch.PAGES[opened["command"]]))
    try:
        current.run()
    except InputError as error:
        st.error(plain(str(error)))
    if current.url_path:
        st.space("small")
        with st.container(
            horizontal=True, horizontal_alignment="right", vertical_alignment="center"
        ):
            st.caption("A chart's camera button saves", width="content")
            choice("Chart format", ["SVG", "PNG"], "chart-format")


def plain(text: str) -> str:
    """Text that Streamlit's Markdown shows as it is."""
    # Links, emoji and arrows are made after escapes are read, so a word joiner breaks them up.
    text = re.sub(
        r"(?i):(?=//|[\w+/-]+:)|ww(?=w\.)|@(?=\w+\.)|-(?=>)|<(?=[-=])|[>~](?==)",
        "\\g<0>\u2060",
        text,
    )
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", text).replace("\n", "  \n")


def header(title: str, tagline: str) -> None:
    with st.container(horizontal=True, key="header"):
        st.title(title, anchor=False, width="content")
        st.html(marks.note(tagline), width="content")


def lead(text: str) -> None:
    st.html(marks.lead(text))


def note(text: str) -> None:
    st.html(marks.note(text))


def notices(found: Sequence[Notice]) -> None:
    for notice in found:
        if notice.code in _URGENT:
            st.warning(plain(notice.message))
    if others := [notice for notice in found if notice.code not in _URGENT]:
        with st.expander(counted(len(others), "notice"), type="compact"):
            st.html("".join(marks.note(notice.message) for notice in others))


def toolbar() -> Any:
    return st.container(horizontal=True, vertical_alignment="bottom")


def choice(label: str, options: Sequence[T], key: str, default: T | None = None, **more: Any) -> T:
    """One of a few options of ours. Users' names go in `pick`, which reads no Markdown."""
    first = default if default in options else options[0]
    chosen = st.segmented_control(
        label,
        options,
        default=first,
        required=True,
        key=key,
        label_visibility="collapsed",
        size="large",
        **KEPT,
        **more,
    )
    return options[0] if chosen is None else chosen


def pick(
    label: str,
    options: Sequence[T],
    key: str,
    default: T | None = None,
    width: int = 230,
    **more: Any,
) -> T:
    """A drop-down list; not shown when there is nothing to choose."""
    if len(options) == 1:
        return options[0]
    index = options.index(default) if default in options else 0
    chosen: T = st.selectbox(label, options, index, key=key, width=width, **KEPT, **more)
    return chosen


def tabs(key: str, views: Mapping[str, Callable[[], None]]) -> None:
    """Only the open tab is computed."""
    remembered = st.session_state.get(f"{key}:open")
    names = list(views)
    if key not in st.session_state and remembered in names:
        st.session_state[key] = remembered
    for name, tab in zip(names, st.tabs(names, key=key, on_change="rerun"), strict=True):
        if tab.open:
            st.session_state[f"{key}:open"] = name
            with tab, st.spinner("Working"):
                views[name]()


@contextmanager
def working(message: str) -> Iterator[None]:
    """A spinner, and under it whatever the library reports of its progress."""
    status, thread, logger = st.empty(), threading.get_ident(), logging.getLogger("nlpeval")

    class Progress(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if record.thread == thread:
                status.caption(plain(record.getMessage()))

    logger.setLevel(logging.DEBUG)
    logger.addHandler(handler := Progress())
    try:
        with st.spinner(message, show_time=True):
            yield
    finally:
        logger.removeHandler(handler)
    status.empty()


def _chart_config() -> dict[str, Any]:
    kind = st.session_state.get("chart-format") or "SVG"
    saving = {"format": kind.lower(), "filename": "nlpeval", "scale": 3 if kind == "PNG" else 1}
    return {"displaylogo": False, "modeBarButtons": [["toImage"]], "toImageButtonOptions": saving}


def chart(figure: go.Figure, key: str) -> None:
    st.plotly_chart(figure, key=key, config=_chart_config())


def clickable(figure: go.Figure, key: str, items: Sequence[T]) -> T | None:
    """Draw a chart whose marks stand for `items`, and give the one that was clicked."""
    event = st.plotly_chart(
        figure, key=key, config=_chart_config(), on_select="rerun", selection_mode="points"
    )
    places = [
        point["customdata"][0] for point in event["selection"]["points"] if point.get("customdata")
    ]
    return items[places[0]] if places and places[0] < len(items) else None


def _formats(frame: pd.DataFrame, digits: int) -> dict[str, Any]:
    """Rounded numbers, and long texts cut short enough to leave the numbers in view."""
    formats: dict[str, Any] = {}
    longest = {}
    for name, cells in frame.head(50).items():
        if pd.api.types.is_float_dtype(cells):
            formats[str(name)] = st.column_config.NumberColumn(
                format=f"%.{4 if name == 'p' else digits}f"
            )
        else:
            longest[str(name)] = max(map(len, map(str, cells)), default=0)
    wide = [name for name, size in longest.items() if size > _LONG_TEXT]
    width = max(260, 660 // max(len(wide), 1))
    formats |= {name: st.column_config.Column(width=min(width, 7 * longest[name])) for name in wide}
    return formats | {"id": st.column_config.Column(width=70)}


def table(frame: pd.DataFrame, key: str | None = None, digits: int = 2) -> None:
    """With a key, it can be downloaded."""
    height: Any = "content" if len(frame) < 16 else "auto"
    st.dataframe(
        frame, hide_index=True, column_config=_formats(frame, digits), height=height, placeholder=""
    )
    if key:
        download(lambda: frame, key)


def selectable(frame: pd.DataFrame, key: str, digits: int = 2) -> int:
    """A table with one row selected, at first the top one; gives its position."""
    event = st.dataframe(
        frame,
        hide_index=True,
        column_config=_formats(frame, digits),
        height=min(38 + 35 * len(frame), 283),
        key=key,
        on_select="rerun",
        selection_mode="single-row-required",
        placeholder="",
    )
    return next((row for row in event["selection"]["rows"] if row < len(frame)), 0)


def download(frame: Callable[[], pd.DataFrame], key: str) -> None:
    def content(suffix: str) -> bytes:
        return FORMATS[suffix](frame())

    with st.popover("Download", icon=":material/download:"):
        for suffix, name in _DOWNLOADS.items():
            st.download_button(
                name,
                partial(content, suffix),
                f"nlpeval{suffix}",
                key=f"{key}{suffix}",
                on_click="ignore",
                type="tertiary",
            )


def report_button(result: Result) -> None:
    st.download_button(
        "Report",
        lambda: result.report(),
        "nlpeval-report.html",
        "text/html",
        on_click="ignore",
        icon=":material/description:",
        help="One HTML file with the charts, findings and examples. It opens offline.",
    )


def lines(text: str) -> tuple[str, ...]:
    return tuple(line.strip() for line in text.split("\n") if line.strip())
