"""The BLEU lab's views of one score, which its sentences and its corpus share."""

from collections.abc import Sequence
from dataclasses import asdict

import pandas as pd
import streamlit as st

from nlpeval.metrics.bleu.explanation import BleuBreakdown, BleuExplanation
from nlpeval.metrics.bleu_variants import sacrebleu_call, variants
from nlpeval.metrics.corpus import Corpus
from nlpeval.metrics.registry import Spec
from nlpeval.reporting.charts import bleu as charts
from nlpeval.reporting.html import marks
from nlpeval.ui.state import address
from nlpeval.ui.state.exercise import Exercise, desk
from nlpeval.ui.widgets import figures
from nlpeval.ui.widgets.prose import heading, lead, note
from nlpeval.utils.wording import counted, figure

PATH, MODE_KEY, SENTENCES = "bleu", "lab:mode", "sentences"
WHY, OTHER_NUMBERS = "Why this score", "Why does my number differ?"


def open_example(example: Exercise) -> None:
    desk().open(example)
    address.choose(MODE_KEY, SENTENCES)


def precisions(bleu: BleuBreakdown, key: str) -> None:
    heading("Precision by order", "matched / total")
    figures.chart(charts.orders_chart(bleu), f"{key}:orders")
    figures.table(charts.orders_table(bleu), download_key=f"{key}:table")


def costs(bleu: BleuBreakdown, key: str) -> None:
    heading("From 100 to the score", "what each part costs")
    figures.chart(charts.costs_chart(bleu), f"{key}:costs")


def penalty(bleu: BleuBreakdown, key: str, reference_numbers: Sequence[int] = ()) -> None:
    heading("Brevity penalty", _lengths(bleu, reference_numbers))
    figures.chart(charts.penalty_chart(bleu), f"{key}:penalty")


def _lengths(bleu: BleuBreakdown, reference_numbers: Sequence[int]) -> str:
    if not isinstance(bleu, BleuExplanation):
        closest = "the closest references"
    elif len(reference_numbers) > 1:
        closest = f"reference {reference_numbers[bleu.closest_reference]}, the closest"
    else:
        closest = "the reference"
    tokens = counted(bleu.candidate_length, "token")
    return f"{tokens} against {bleu.reference_length:,} in {closest}"


def other_numbers(corpus: Corpus, spec: Spec, system: int, score: BleuBreakdown) -> None:
    others = corpus.cache.get(
        ("variants", spec.key, system), lambda: variants(corpus, spec, system)
    )
    scores = [score.score, *(variant.score for variant in others)]
    lead(
        f"The same text scores from {min(scores):.2f} to {max(scores):.2f}, depending on how BLEU "
        f"is computed. Here it is {score.score:.2f}."
    )
    differing = [each for each in others if figure(each.score) != figure(score.score)]
    rows = [
        (each.change, figure(each.score), f"{each.score - score.score:+z.2f}", each.note)
        for each in differing
    ]
    if rows:
        st.html(marks.grid(["change", "BLEU", "difference", "setting or cause"], rows))
    if same := [each.change for each in others if each not in differing]:
        note(f"No difference here: {'; '.join(same)}.")
    heading("Reproduce it", f"signature {score.signature}")
    st.code(sacrebleu_call(corpus, spec, system), wrap_lines=True)
    figures.download(lambda: pd.DataFrame(map(asdict, others)), "lab:variants")
