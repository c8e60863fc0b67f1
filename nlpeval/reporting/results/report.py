"""A result as HTML, for a notebook or as a report that opens offline."""

import platform
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.metadata import version
from typing import TYPE_CHECKING

import plotly.graph_objects as go

from nlpeval.core.notices import Notice
from nlpeval.reporting.html import marks
from nlpeval.reporting.html.cards import card_html
from nlpeval.reporting.sections import Section

if TYPE_CHECKING:
    from jinja2 import Template

_PACKAGES = ("nlpeval", "sacrebleu", "nltk", "simplemma", "spacy", "numpy", "pandas", "plotly")


def notebook_html(
    summary: str, notices: Sequence[Notice], sections: Iterable[Section], footer: Iterable[str]
) -> str:
    """Return the HTML that a notebook shows. It has no charts, and `footer` is its last lines."""
    template = _template("result.html")
    body = template.render(summary=summary, notices=notices, sections=sections, is_report=False)
    return "\n".join([body, *map(marks.note, footer)])


def report_html(summary: str, notices: Sequence[Notice], sections: Iterable[Section]) -> str:
    """Return a complete HTML page, which includes its charts, styles and scripts."""
    from plotly.offline import get_plotlyjs

    versions = ", ".join(f"{name} {version(name)}" for name in _PACKAGES)
    return _template("report.html").render(
        summary=summary,
        notices=notices,
        sections=sections,
        is_report=True,
        versions=f"{versions}, Python {platform.python_version()}",
        chart_html=_chart_html,
        plotly_script=get_plotlyjs(),
    )


def _chart_html(figure: go.Figure) -> marks.Markup:
    config = {"displaylogo": False, "toImageButtonOptions": {"format": "svg"}}
    figure.update_layout(template="plotly_white")
    return marks.Markup(figure.to_html(full_html=False, include_plotlyjs=False, config=config))


@cache
def _template(name: str) -> "Template":
    from jinja2 import Environment, PackageLoader, StrictUndefined  # Most commands need no HTML.

    loader = PackageLoader("nlpeval.reporting", "html")
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    return environment.get_template(name, globals={"marks": marks, "card_html": card_html})
