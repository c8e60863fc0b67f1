"""Sections as HTML: for a notebook, and as one file that opens offline."""

import platform
import re
from collections.abc import Iterable, Sequence
from html import escape
from importlib.metadata import version

import pandas as pd

from nlpeval.core.notices import Notice
from nlpeval.reporting.export.formats import cell_text
from nlpeval.reporting.html import marks
from nlpeval.reporting.html.cards import card_html
from nlpeval.reporting.sections import Section
from nlpeval.reporting.tables import with_even_decimals

_PACKAGES = ("nlpeval", "sacrebleu", "nltk", "simplemma", "spacy", "numpy", "pandas", "plotly")
_BEFORE_P = re.compile(r"(?<=, )(?=p (=|&lt;) )")
_STYLES = """
body {
  font: 16px/1.5 system-ui, sans-serif; color: #1d2330; background: #fff;
  max-width: 68rem; margin: 2rem auto; padding: 0 1rem;
}
h2 { margin-top: 2.2rem; font-size: 1.25rem; }
"""


def html_table(table: pd.DataFrame) -> marks.Markup:
    def row(tag: str, cells: Iterable[object]) -> str:
        # A dollar in its own element cannot start a notebook's TeX.
        texts = (escape(cell_text(cell)).replace("$", "<span>$</span>") for cell in cells)
        # In a narrow column, a p-value goes below its score, and not out of sight.
        texts = (_BEFORE_P.sub("<wbr>", text) for text in texts)
        return "<tr>" + "".join(f'<{tag} dir="auto">{text}</{tag}>' for text in texts) + "</tr>"

    body = "".join(row("td", cells) for cells in zip(*with_even_decimals(table), strict=True))
    head = row("th", table.columns)
    return marks.Markup(
        f'<div class="nl-table"><table><thead>{head}</thead><tbody>{body}</tbody></table></div>'
    )


def html_body(
    summary: str, notices: Sequence[Notice], sections: Iterable[Section], footer: Iterable[str]
) -> str:
    """For a notebook, where a remedy is a keyword."""
    told = (_notice(notice, str(notice)) for notice in notices)
    parts = (_section(section, with_chart=False) for section in sections)
    return "\n".join([marks.lead(summary), *told, *parts, *map(marks.note, footer)])


def _notice(notice: Notice, text: str) -> str:
    return f'<p class="nl-{notice.severity}">{notice.severity.heading}: {escape(text)}</p>'


def _section(section: Section, *, with_chart: bool) -> str:
    parts = [f"<h2>{escape(section.title)}</h2>"]
    if section.answer:
        parts.append(f"<p>{escape(section.answer)}</p>")
    if section.note:
        parts.append(marks.note(section.note))
    if with_chart and section.chart:
        if section.caption:
            parts.append(marks.note(section.caption))
        figure = section.chart().update_layout(template="plotly_white")
        config = {"displaylogo": False, "toImageButtonOptions": {"format": "svg"}}
        parts.append(figure.to_html(full_html=False, include_plotlyjs=False, config=config))
    if section.cards:
        parts += map(card_html, section.cards)
    elif section.table is not None and len(section.table):
        parts.append(html_table(section.table))
    return "\n".join(parts)


def html_report(
    title: str, summary: str, notices: Sequence[Notice], sections: Iterable[Section]
) -> str:
    from plotly.offline import get_plotlyjs

    versions = ", ".join(f"{name} {version(name)}" for name in _PACKAGES)
    told = (_notice(notice, notice.message) for notice in notices)
    parts = (_section(section, with_chart=True) for section in sections)
    body = "\n".join([marks.lead(summary), *told, *parts])
    return (
        '<!doctype html><html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(title)}</title><style>{_STYLES}{marks.STYLES}</style>"
        f"<script>{get_plotlyjs()}</script></head><body><h1>{escape(title)}</h1>"
        f"{body}<h2>Versions</h2>"
        f"{marks.note(f'{versions}, Python {platform.python_version()}')}</body></html>"
    )
