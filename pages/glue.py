"""The GLUE page, with an overview of the tasks in GLUE and SuperGLUE."""

import streamlit as st
from markupsafe import Markup

from nlpeval.reporting.html import marks
from nlpeval.tasks.classification.variants import TaskVariant, variants
from nlpeval.ui.prose import heading, lead
from nlpeval.ui.workbench.task_page import Mode, task_page

TITLES = {"mcc": "MCC", "f1": "F1", "exact": "EM", "pearson": "Pearson", "spearman": "Spearman"}


def overview() -> None:
    """List what each task asks, and how it is scored."""
    lead(
        "A task's score is the mean of its metrics, and a benchmark's score is the mean of its "
        "tasks. The diagnostic sets do not count towards it."
    )
    for family in dict.fromkeys(variant.family for variant in variants().values()):
        heading(family)
        members = (variant for variant in variants().values() if variant.family == family)
        st.html(marks.rows((variant.title, describe(variant)) for variant in members))


def describe(variant: TaskVariant) -> Markup:
    """Return a task's question and example, with its benchmarks and metrics in small type."""
    metrics = " and ".join(TITLES.get(key, key) for key in variant.metrics)
    aside = f"In {' and '.join(variant.benchmarks)}. Scored by {metrics}."
    return marks.with_note(f"{variant.asks} {variant.example}", aside)


task_page("glue", more=[Mode("overview", "Overview of the tasks", overview)], opens_on="mnli")
