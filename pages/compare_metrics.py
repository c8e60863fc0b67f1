from dataclasses import replace

import streamlit as st

from nlpeval.metrics.registry import METRICS, NEURAL_HINT
from nlpeval.reporting.html import marks
from nlpeval.tasks.generation import sections
from nlpeval.tasks.generation.task import GENERATION
from nlpeval.ui.frame import script
from nlpeval.ui.state import address
from nlpeval.ui.workbench.task_page import Mode, task_page


def glossary() -> None:
    rows = []
    for metric in METRICS.values():
        hint = "" if metric.available else f" Unavailable; add it with {NEURAL_HINT}"
        rows.append((metric.title, f"{metric.summary} {metric.citation}.{hint}"))
    st.page_link(script("metrics"), label="See any of them worked out, in the metric lab")
    st.html(marks.rows(rows))


if address.arrived_with(address.MODE) == "sentences":  # Links to it are kept.
    st.switch_page(script("metrics"))
task_page(
    "compare-metrics",
    more=[
        replace(
            Mode.of(GENERATION, sections.METRICS.name), name="unrated", title="Without ratings"
        ),
        Mode(name="glossary", title="The metrics", draw=glossary),
    ],
)
