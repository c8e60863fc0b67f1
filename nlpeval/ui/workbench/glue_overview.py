"""What each task of GLUE and SuperGLUE asks, and how it is scored."""

import streamlit as st

from nlpeval.reporting.html import marks
from nlpeval.tasks.classification.variants import Variant, variants
from nlpeval.ui.widgets.prose import heading, lead

_TITLES = {"mcc": "MCC", "f1": "F1", "exact": "EM", "pearson": "Pearson", "spearman": "Spearman"}


def overview() -> None:
    lead(
        "A benchmark's score is the mean of its tasks, after the metrics within each task are "
        "averaged. Diagnostic sets stay out of it."
    )
    for family in dict.fromkeys(variant.family for variant in variants().values()):
        heading(family)
        members = (variant for variant in variants().values() if variant.family == family)
        st.html(marks.rows((variant.title, _about(variant)) for variant in members))


def _about(variant: Variant) -> marks.Markup:
    metrics = " and ".join(_TITLES.get(key, key) for key in variant.metrics)
    aside = f"{' and '.join(variant.benchmarks)}; scored by {metrics}"
    return marks.with_note(f"{variant.asks} {variant.example}", aside)
