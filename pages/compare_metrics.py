"""The page that compares metrics: with human ratings, under stress tests, and with each other."""

import streamlit as st

from nlpeval.metrics.registry import METRICS, NEURAL_HINT
from nlpeval.reporting.html import marks
from nlpeval.tasks.generation import sections
from nlpeval.tasks.generation.task import GENERATION
from nlpeval.ui.frame import script
from nlpeval.ui.state.address import MODE
from nlpeval.ui.state.session import address
from nlpeval.ui.workbench.task_page import Mode, task_page


def glossary() -> None:
    """List the text metrics, each with a summary and its paper."""
    rows = []
    for metric in METRICS.values():
        hint = "" if metric.available else f" Not installed. To add it, run {NEURAL_HINT}"
        rows.append((metric.title, f"{metric.summary} {metric.citation}.{hint}"))
    st.page_link(script("metrics"), label="See how each of them is computed, in the metric lab")
    st.html(marks.rows(rows))


if address().arrived_with(MODE) == "sentences":  # Released links to this former mode must work.
    st.switch_page(script("metrics"))
UNRATED = Mode("unrated", "Without ratings", GENERATION, sections.METRICS.name, GENERATION.about)
task_page("compare-metrics", more=[UNRATED, Mode("glossary", "The metrics", glossary)])
