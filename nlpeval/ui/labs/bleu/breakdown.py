"""The views of one BLEU score that the lab's sentence mode and corpus mode share."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from nlpeval.metrics.bleu.explanation import BleuBreakdown, BleuExplanation
from nlpeval.metrics.bleu_variants import sacrebleu_call, variants
from nlpeval.metrics.corpus import Corpus
from nlpeval.metrics.registry import Spec
from nlpeval.reporting.charts import bleu as charts
from nlpeval.reporting.html import bleu_marks, marks
from nlpeval.ui.prose import heading, lead, note
from nlpeval.ui.state.address import MODE
from nlpeval.ui.state.lab import Exercise, lab_state
from nlpeval.ui.state.session import PageState
from nlpeval.ui.widgets import figures
from nlpeval.ui.widgets.controls import state_choice
from nlpeval.utils.wording import counted, figure

PATH = "bleu"
WHY, VARIANTS = "Why this score", "Why does my number differ?"


def open_example(example: Exercise) -> None:
    """Put an example in the labs, and switch the BLEU lab to its sentence mode."""
    lab_state().open(example)
    PageState.named(PATH).set(MODE, None)


def marked_ngrams(state: PageState, bleu: BleuExplanation, **labels: Any) -> None:
    """Show the sentences with their n-grams of the chosen length marked."""
    with st.container(border=True, gap="xsmall"):
        lengths = {str(order.n): f"{order.n}-grams" for order in bleu.orders}
        length = int(state_choice(state, "n", "N-gram length", lengths))
        st.html(bleu_marks.marked_ngrams(bleu, length, **labels))


def precisions(bleu: BleuBreakdown) -> None:
    """Show the precision for each n-gram length, as a chart and a table."""
    heading("Precision for each n-gram length", "matched / total")
    figures.chart(charts.orders_chart(bleu), "bleu:orders")
    figures.table(table := charts.orders_table(bleu))
    figures.download(lambda: table, "bleu:table")


def costs(bleu: BleuBreakdown) -> None:
    """Show the points that each part of BLEU takes away from 100."""
    heading("From 100 to the score", "the points lost to each part")
    figures.chart(charts.costs_chart(bleu), "bleu:costs")


def penalty(bleu: BleuBreakdown, reference_numbers: Sequence[int] = ()) -> None:
    """Show the brevity penalty's curve, with this score's position on it."""
    if not isinstance(bleu, BleuExplanation):
        closest = "the closest references"
    elif len(reference_numbers) > 1:
        closest = f"reference {reference_numbers[bleu.closest_reference]}, the closest in length"
    else:
        closest = "the reference"
    tokens = counted(bleu.candidate_length, "token")
    heading("Brevity penalty", f"{tokens}, compared with {bleu.reference_length:,} in {closest}")
    figures.chart(charts.penalty_chart(bleu), "bleu:penalty")


def show_variants(corpus: Corpus, spec: Spec, system: int, bleu: BleuBreakdown) -> None:
    """Show the scores that other ways of computing BLEU give on the same text."""
    key = "variants", spec.key, system
    others = corpus.cache.get(key, partial(variants, corpus, spec, system))
    scores = [bleu.score, *(variant.score for variant in others)]
    lead(
        f"The same text scores from {min(scores):.2f} to {max(scores):.2f}, depending on how BLEU "
        f"is computed. With your settings it scores {bleu.score:.2f}."
    )
    differing = [each for each in others if figure(each.score) != figure(bleu.score)]
    rows = [
        (each.change, figure(each.score), f"{each.score - bleu.score:+z.2f}", each.note)
        for each in differing
    ]
    if rows:
        st.html(marks.grid(["change", "BLEU", "difference", "setting or cause"], rows))
    if same := [each.change for each in others if each not in differing]:
        note(f"These changes make no difference here: {'; '.join(same)}.")
    heading("Reproduce this score", f"signature {bleu.signature}")
    st.code(sacrebleu_call(corpus, spec, system), wrap_lines=True)
    figures.download(lambda: pd.DataFrame(map(asdict, others)), "bleu:variants")
