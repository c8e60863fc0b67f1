"""Charts, tables and their downloads."""

import re
import zlib
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from nlpeval.core.notices import InputError
from nlpeval.reporting.charts.plots import cells_width
from nlpeval.reporting.export.formats import FORMATS, check_fits_a_sheet
from nlpeval.reporting.result_table import ResultTable
from nlpeval.ui.prose import note
from nlpeval.ui.scripts import run_hidden_script
from nlpeval.ui.state.session import PageState
from nlpeval.ui.widgets.controls import handle, row, state_choice

AnyTable = pd.DataFrame | ResultTable
PAGE_WIDTH = 1200  # In pixels, without a sidebar.
_IMAGE_FORMATS = {"svg": "SVG", "png": "PNG"}
_DOWNLOADS = {".csv": "CSV", ".xlsx": "Excel", ".md": "Markdown", ".tex": "LaTeX"}
_NARROW_COLUMNS, _WIDE_COLUMNS = 4, 9
_NARROW_PIXELS = 220  # The width that a phone has left beside the rows' names.
_LONG_TEXT = 40
_UNSCROLLED_ROWS = 15


def image_format_choice() -> None:
    """Show the choice of the format in which charts are saved."""
    with row(key="pictures", horizontal_alignment="right"):
        st.caption("A chart's camera button saves it as", width="content")
        state_choice(PageState.named("charts"), "format", "Chart format", _IMAGE_FORMATS)


def chart(figure: go.Figure, key: str) -> None:
    """Show a chart, with a button that saves it as an image."""
    kind = PageState.named("charts").choice("format", _IMAGE_FORMATS)
    saving = {"format": kind, "filename": "nlpeval", "scale": 3 if kind == "png" else 1}
    config = {"displaylogo": False, "modeBarButtons": [["toImage"]], "toImageButtonOptions": saving}
    name = f"chart-{_width_class(figure)}-{zlib.crc32(key.encode())}"
    st.container(key=name).plotly_chart(figure, key=key, config=config)


def _width_class(figure: go.Figure) -> str:
    """Return "narrow", "wide" or "widest" for a chart.

    On a phone, `layout.css` lets wide and widest charts scroll sideways.
    """
    if figure.data[0].type != "heatmap":
        return "narrow"
    columns = len(figure.data[0].z[0])
    if columns <= _NARROW_COLUMNS and cells_width(figure) <= _NARROW_PIXELS:
        return "narrow"
    return "wide" if columns <= _WIDE_COLUMNS else "widest"


def clickable_chart(figure: go.Figure, key: str) -> str:
    """Show a chart with clickable bars or cells, and return the name by which `listen` finds it."""
    name = f"marks-{zlib.crc32(key.encode())}"
    with st.container(key=name):
        chart(figure, key)
    return name


def listen(name: str, on_click: Callable[[int], None], highlighted: Sequence[int] = ()) -> None:
    """Call `on_click` with the index of a clicked bar or cell, and outline those `highlighted`."""
    data = {"container": name, "lit": highlighted}
    run_hidden_script("clicks", data, key=f"clicks-{name}", mark=lambda i: handle(on_click, i))


def table(frame: pd.DataFrame, **style: Any) -> Any:
    """Show a sortable table. Numbers are rounded, and long texts are cut to keep them in view."""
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
    style.setdefault("height", "content" if len(frame) <= _UNSCROLLED_ROWS else "auto")
    return st.dataframe(frame, hide_index=True, column_config=formats, placeholder="", **style)


def selectable_table(frame: pd.DataFrame, key: str) -> int:
    """Show a table, and return the position of the row that was clicked, or else 0."""
    height = min(38 + 35 * len(frame), 283)
    # In the mode "single-row", only the small button at the start of a row would select it.
    event = table(frame, height=height, key=key, on_select="rerun", selection_mode="single-cell")
    return next((index for index, _ in event["selection"]["cells"] if index < len(frame)), 0)


def download(
    make_table: Callable[[], AnyTable], key: str, *, title: str = "", icon_only: bool = False
) -> None:
    """Show a menu of file formats. The table is made only when the menu is opened."""
    menu_key = f"icon-{key}" if icon_only else key
    menu = st.popover("Download", icon=":material/download:", key=menu_key, on_change="rerun")
    if not menu.open:
        return
    data, excel_problem = make_table(), ""
    if isinstance(data, pd.DataFrame):
        data = ResultTable(data)
    try:
        check_fits_a_sheet(data.data)
    except InputError as error:
        excel_problem = error.message
    for suffix, name in _DOWNLOADS.items():
        menu.download_button(
            name,
            partial(FORMATS[suffix], data),
            file_name="-".join(["nlpeval", *re.findall(r"\w+", title.lower())]) + suffix,
            key=f"{key}{suffix}",
            on_click="ignore",
            type="tertiary",
            disabled=suffix == ".xlsx" and bool(excel_problem),
        )
    if excel_problem:
        with menu.container(width=260):
            note(excel_problem)
