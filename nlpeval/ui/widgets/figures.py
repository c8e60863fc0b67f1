"""Charts, tables and their downloads."""

import re
import zlib
from collections.abc import Callable, Sequence
from functools import partial

import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from streamlit.elements.lib.column_types import ColumnConfig

from nlpeval.core.notices import InputError
from nlpeval.reporting.charts.plots import cells_width
from nlpeval.reporting.export.formats import FORMATS, check_fits_a_sheet
from nlpeval.reporting.result_table import ResultTable
from nlpeval.ui.scripts import component
from nlpeval.ui.widgets.controls import choice
from nlpeval.ui.widgets.prose import note

PAGE_WIDTH = 1200  # In pixels, without a sidebar.
_PICTURE_FORMAT = "picture-format"
_DOWNLOADS = {".csv": "CSV", ".xlsx": "Excel", ".md": "Markdown", ".tex": "LaTeX"}
_NARROW_COLUMNS, _WIDE_COLUMNS = 4, 9
_NARROW_PIXELS = 220  # What a phone has left beside the rows' names.
_LONG_TEXT = 40
_UNSCROLLED_ROWS = 15


def picture_format() -> None:
    with st.container(
        key="pictures", horizontal=True, horizontal_alignment="right", vertical_alignment="center"
    ):
        st.caption("A chart's camera button saves", width="content")
        choice("Chart format", ["SVG", "PNG"], _PICTURE_FORMAT)


def _chart_config() -> dict[str, object]:
    kind = st.session_state.get(_PICTURE_FORMAT) or "SVG"
    saving = {"format": kind.lower(), "filename": "nlpeval", "scale": 3 if kind == "PNG" else 1}
    return {"displaylogo": False, "modeBarButtons": [["toImage"]], "toImageButtonOptions": saving}


def _size(figure: go.Figure) -> str:
    """On a phone, `layout.css` lets all but the narrow ones scroll."""
    if figure.data[0].type != "heatmap":
        return "narrow"
    columns = len(figure.data[0].z[0])
    if columns <= _NARROW_COLUMNS and cells_width(figure) <= _NARROW_PIXELS:
        return "narrow"
    return "wide" if columns <= _WIDE_COLUMNS else "widest"


def chart(figure: go.Figure, key: str) -> None:
    with st.container(key=f"chart-{_size(figure)}-{zlib.crc32(key.encode())}"):
        st.plotly_chart(figure, key=key, config=_chart_config())


def clickable_chart(figure: go.Figure, key: str) -> str:
    """Gives the name by which `listen` finds it."""
    name = f"marks-{zlib.crc32(key.encode())}"
    with st.container(key=name):
        chart(figure, key)
    return name


def listen(name: str, on_click: Callable[[int], None], *, lit: Sequence[int] = ()) -> None:
    """`on_click` gets the mark's place in the chart's data. The `lit` marks get a frame."""
    key = f"{name}:clicks"

    def on_mark() -> None:
        if isinstance(place := st.session_state.get(key, {}).get("mark"), int):
            on_click(place)

    with st.container(key=f"unseen-{name}"):
        data = {"container": name, "lit": lit}
        component("clicks.js")(key=key, data=data, on_mark_change=on_mark)


def _column_formats(frame: pd.DataFrame) -> dict[str, ColumnConfig]:
    """Rounded numbers, and long texts cut short enough to leave the numbers in view."""
    formats, longest = {}, {}
    for name, cells in frame.head(50).items():
        if pd.api.types.is_float_dtype(cells):
            formats[str(name)] = st.column_config.NumberColumn(format="%.2f")
        else:
            longest[str(name)] = max(map(len, map(str, cells)), default=0)
    wide = [name for name, size in longest.items() if size > _LONG_TEXT]
    width = max(260, 660 // max(len(wide), 1))
    for name in wide:
        formats[name] = st.column_config.Column(width=min(width, 7 * longest[name]))
    return formats


def table(frame: pd.DataFrame, *, download_key: str | None = None) -> None:
    """A table that can be sorted."""
    st.dataframe(
        frame,
        hide_index=True,
        column_config=_column_formats(frame),
        height="content" if len(frame) <= _UNSCROLLED_ROWS else "auto",
        placeholder="",
    )
    if download_key:
        download(lambda: frame, download_key)


def selectable(frame: pd.DataFrame, key: str) -> int:
    """Gives the position of the row that was clicked in, at first the top one."""
    event = st.dataframe(
        frame,
        hide_index=True,
        column_config=_column_formats(frame),
        height=min(38 + 35 * len(frame), 283),
        key=key,
        on_select="rerun",
        selection_mode="single-cell",  # A row could be selected only by its little button.
        placeholder="",
    )
    return next((row for row, _ in event["selection"]["cells"] if row < len(frame)), 0)


def download(
    frame: Callable[[], pd.DataFrame | ResultTable],
    key: str,
    *,
    in_words: bool = True,
    title: str = "",
) -> None:
    """Draw a menu of formats. The table is made only when the menu is opened."""
    menu_key = key if in_words else f"icon-{key}"
    menu = st.popover("Download", icon=":material/download:", key=menu_key, on_change="rerun")
    if not menu.open:
        return
    table, excel_problem = frame(), ""
    if isinstance(table, pd.DataFrame):
        table = ResultTable(table)
    try:
        check_fits_a_sheet(table.data)
    except InputError as error:
        excel_problem = error.message
    with menu:
        for suffix, name in _DOWNLOADS.items():
            st.download_button(
                name,
                partial(FORMATS[suffix], table),
                file_name="-".join(["nlpeval", *re.findall(r"\w+", title.lower())]) + suffix,
                key=f"{key}{suffix}",
                on_click="ignore",
                type="tertiary",
                disabled=suffix == ".xlsx" and bool(excel_problem),
            )
        if excel_problem:
            with st.container(width=260):
                note(excel_problem)
