"""The experiments beside the failure cases: move a slider, and see how BLEU responds."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

import streamlit as st

from nlpeval.metrics.bleu.explanation import BleuExplanation
from nlpeval.metrics.explaining import sentence_bleu
from nlpeval.reporting.charts.plots import lines
from nlpeval.reporting.html import bleu_marks, marks
from nlpeval.studies.stress import experiments
from nlpeval.studies.stress.cases import Case
from nlpeval.ui.prose import lead, note
from nlpeval.ui.widgets import figures
from nlpeval.ui.widgets.controls import row
from nlpeval.utils.cache import Cache

_MAX_WORDS, _MAX_REPEATS = 200, 12
_CHART_HEIGHT = 290  # The height that is left on a projector.
_SENTENCE = "The old lighthouse keeper rowed across the bay to fetch fresh bread for his guests"
_KEPT: dict[str, Any] = {"persist_state": "session"}  # The widget keeps its value between pages.
_shuffles = Cache(32)


def experiment(case: Case) -> None:
    """Show the experiment that the case names in its `control`."""
    shown = {"shuffle": _shuffle, "repeat": _repeat, "shorten": _shorten, "references": _references}
    shown[str(case.control)](case)


def _show(
    bleu: BleuExplanation,
    curves: Mapping[str, Sequence[float]],
    axes: tuple[str, str],
    steps: Sequence[int],
    chosen: int,
) -> None:
    """Show the candidate and its BLEU at the slider's position, and a chart of all positions."""
    st.html(marks.rows([("candidate", " ".join(bleu.candidate)), ("BLEU", bleu.summary)]))
    chart = lines(steps, curves, *axes, mark=chosen)
    figures.chart(chart.update_layout(height=_CHART_HEIGHT), "experiment")


def _shuffle(_case: Case) -> None:
    left, right = st.columns([3, 2], gap="small")
    sentence = left.text_input("Your sentence", _SENTENCE, 1000, key="shuffle:text", **_KEPT)
    steps = experiments.SHUFFLE_STEPS
    share = right.select_slider("Words moved (%)", steps, 50, key="shuffle:share", **_KEPT)
    if not sentence.split():
        note("Type a sentence to shuffle.")
        return
    by_share = _shuffles.call(experiments.shuffles, sentence)
    curves = {
        f"{order + 1}-grams": [
            fmean(bleu.orders[order].precision or 0 for bleu in shuffles)
            for shuffles in by_share.values()
        ]
        for order in range(4)
    }
    _show(by_share[share][0], curves, ("words moved (%)", "mean precision"), steps, share)


def _repeat(case: Case) -> None:
    references, repeated = case.contrast.references, case.contrast.wrong[0].split()[0]
    with row(vertical_alignment="bottom"):
        words = list(dict.fromkeys(references[0].split()))
        index = words.index(repeated) if repeated in words else 0
        word = st.selectbox("Word", words, index, key="repeat:word", width=230, **_KEPT)
        count = st.slider("Repeats", 1, _MAX_REPEATS, 6, key="repeat:count", **_KEPT)
    by_count = experiments.repeats(word, references, _MAX_REPEATS)
    curves = {
        "word precision without clipping": [bleu.steps["Word precision"] for bleu in by_count],
        "with clipping": [bleu.steps["Clipping"] for bleu in by_count],
        "BLEU": [bleu.score for bleu in by_count],
    }
    _show(by_count[count - 1], curves, ("repeats", "score"), range(1, _MAX_REPEATS + 1), count)


def _shorten(case: Case) -> None:
    first, *others = case.contrast.references
    by_length = experiments.fragments([" ".join(first.split()[:_MAX_WORDS]), *others])
    longest = len(by_length)
    offered = range(1, max(longest, 2) + 1)  # A slider needs two ends.
    length = st.select_slider("Words kept", offered, min(4, longest), key="shorten:size", **_KEPT)
    curves = {
        "without the brevity penalty": [bleu.geometric_mean for bleu in by_length],
        "BLEU": [bleu.score for bleu in by_length],
    }
    axes = "words of the reference kept", "score"
    _show(by_length[min(length, longest) - 1], curves, axes, range(1, longest + 1), length)


def _references(case: Case) -> None:
    more = case.more_references
    counts = range(len(more) + 1)
    added = st.select_slider("References added", counts, len(more), key="references:added", **_KEPT)
    contrast = replace(case.contrast, references=case.contrast.references + more[:added])
    scores = sentence_bleu(contrast.candidates, contrast.references)
    st.html(marks.rows(("added", text) for text in more[:added]))
    lead(experiments.bleu_verdict(contrast, scores))
    st.html(bleu_marks.ranking(contrast.candidates, [bleu.score for bleu in scores]))
