"""A result as sections, and sections as one HTML file that opens offline."""

import platform
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from html import escape
from importlib.metadata import version

import pandas as pd
import plotly.graph_objects as go

from nlpeval.core.results import Notice
from nlpeval.reporting import marks
from nlpeval.reporting.export import cell_text

_PACKAGES = ("nlpeval", "sacrebleu", "nltk", "simplemma", "numpy", "pandas", "plotly")
_STYLES = """
body {
  font: 16px/1.5 system-ui, sans-serif; color: #1d2330; background: #fff;
  max-width: 68rem; margin: 2rem auto; padding: 0 1rem;
}
h2 { margin-top: 2.2rem; font-size: 1.25rem; }
.scroll { overflow-x: auto; margin: 1rem 0; }
table { border-collapse: collapse; font-size: .9rem; }
th, td {
  padding: .3rem .7rem; border-bottom: 1px solid #dfe3e8;
  text-align: left; vertical-align: top; white-space: pre-wrap;
}
"""


@dataclass(frozen=True)
class Section:
    """A part of a result, as the terminal, a notebook and a report all show it."""

    title: str
    table: pd.DataFrame | None = None
    text: str = ""
    chart: Callable[[], go.Figure] | None = None


def html_table(table: pd.DataFrame) -> str:
    def row(tag: str, cells: Iterable[object]) -> str:
        # A dollar in its own element cannot start a notebook's TeX.
        texts = (escape(cell_text(cell)).replace("$", "<span>$</span>") for cell in cells)
        return "<tr>" + "".join(f'<{tag} dir="auto">{text}</{tag}>' for text in texts) + "</tr>"

    body = "".join(row("td", cells) for cells in table.itertuples(index=False))
    head = row("th", table.columns)
    return f'<div class="scroll"><table><thead>{head}</thead><tbody>{body}</tbody></table></div>'


def html_body(
    summary: str, notices: Sequence[Notice], sections: Iterable[Section], charts: bool
) -> str:
    parts = [
        marks.lead(summary),
        *(f"<p>Notice: {escape(notice.message)}</p>" for notice in notices),
    ]
    for section in sections:
        parts.append(f"<h2>{escape(section.title)}</h2>")
        if section.text:
            parts.append(f"<p>{escape(section.text)}</p>")
        if charts and section.chart:
            figure = section.chart().update_layout(template="plotly_white")
            config = {"displaylogo": False, "toImageButtonOptions": {"format": "svg"}}
            parts.append(figure.to_html(full_html=False, include_plotlyjs=False, config=config))
        if section.table is not None and len(section.table):
            parts.append(html_table(section.table))
    return "\n".join(parts)


def html_report(
    title: str, summary: str, notices: Sequence[Notice], sections: Iterable[Section]
) -> str:
    from plotly.offline import get_plotlyjs

    versions = ", ".join(f"{name} {version(name)}" for name in _PACKAGES)
    return (
        '<!doctype html><html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(title)}</title><style>{_STYLES}{marks.STYLES}</style>"
        f"<script>{get_plotlyjs()}</script></head><body><h1>{escape(title)}</h1>"
        f"{html_body(summary, notices, sections, charts=True)}<h2>Versions</h2>"
        f"{marks.note(f'{versions}, Python {platform.python_version()}')}</body></html>"
    )
