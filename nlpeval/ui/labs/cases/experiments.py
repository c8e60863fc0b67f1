"""The experiment beside a failure case: a control to move, and what BLEU makes of it."""

from dataclasses import replace
from functools import lru_cache
from statistics import fmean

import plotly.graph_objects as go
import streamlit as st

from nlpeval.metrics.bleu.explanation import BleuExplanation
from nlpeval.metrics.explaining import sentence_bleu
from nlpeval.reporting.charts.plots import lines
from nlpeval.reporting.html import bleu_marks, marks
from nlpeval.studies.stress import experiments
from nlpeval.studies.stress.cases import Case
from nlpeval.ui.widgets import figures
from nlpeval.ui.widgets.controls import KEPT, pick, toolbar
from nlpeval.ui.widgets.prose import lead, note

_MAX_WORDS, _MAX_REPEATS = 200, 12
_CHART_HEIGHT = 290  # What a projector has left.
_shuffles = lru_cache(maxsize=32)(experiments.shuffles)


def experiment(case: Case) -> None:
    match case.control:
        case "shuffle":
            _shuffle()
        case "repeat":
            _repeat(case)
        case "shorten":
            _shorten(case)
        case "references":
            _add_references(case)


def _show(bleu: BleuExplanation) -> None:
    st.html(marks.rows([("candidate", " ".join(bleu.candidate)), ("BLEU", bleu.summary)]))


def _plot(curves: go.Figure, key: str) -> None:
    figures.chart(curves.update_layout(height=_CHART_HEIGHT), key)


def _shuffle() -> None:
    left, right = st.columns([3, 2], gap="small")
    sentence = left.text_input(
        "Your sentence",
        "The old lighthouse keeper rowed across the bay to fetch fresh bread for his guests",
        key="shuffle:text",
        max_chars=1000,
        **KEPT,
    )
    share = right.select_slider(
        "Words moved (%)", experiments.SHUFFLE_STEPS, 50, key="shuffle:share", **KEPT
    )
    if not sentence.split():
        note("Type a sentence to shuffle.")
        return
    by_share = _shuffles(sentence)
    _show(by_share[share][0])
    curves = {
        f"{order + 1}-grams": [
            fmean(bleu.orders[order].precision or 0 for bleu in shuffles)
            for shuffles in by_share.values()
        ]
        for order in range(4)
    }
    up = "mean precision"
    _plot(lines(list(by_share), curves, "words moved (%)", up, mark=share), "shuffle")


def _repeat(case: Case) -> None:
    references = case.contrast.references
    with toolbar():
        words = list(dict.fromkeys(references[0].split()))
        word = pick("Word", words, "repeat:word", default=case.contrast.wrong[0].split()[0])
        count = st.slider("Repeats", 1, _MAX_REPEATS, 6, key="repeat:count", **KEPT)
    by_count = experiments.repeats(word, references, _MAX_REPEATS)
    _show(by_count[count - 1])
    curves = {
        "word precision without clipping": [bleu.steps["Word precision"] for bleu in by_count],
        "with clipping": [bleu.steps["Clipping"] for bleu in by_count],
        "BLEU": [bleu.score for bleu in by_count],
    }
    counts = range(1, _MAX_REPEATS + 1)
    _plot(lines(counts, curves, "repeats", "score", mark=count), "repeat")


def _shorten(case: Case) -> None:
    first, *others = case.contrast.references
    by_length = experiments.fragments([" ".join(first.split()[:_MAX_WORDS]), *others])
    longest = len(by_length)
    offered = range(1, max(longest, 2) + 1)  # A slider needs two ends.
    length = st.select_slider("Words kept", offered, min(4, longest), key="shorten:size", **KEPT)
    _show(by_length[min(length, longest) - 1])
    curves = {
        "without the brevity penalty": [bleu.geometric_mean for bleu in by_length],
        "BLEU": [bleu.score for bleu in by_length],
    }
    across = "words of the reference kept"
    _plot(lines(range(1, longest + 1), curves, across, "score", mark=length), "shorten")


def _add_references(case: Case) -> None:
    more = case.more_references
    added = st.select_slider(
        "References added", range(len(more) + 1), len(more), key="references:added", **KEPT
    )
    contrast = replace(case.contrast, references=case.contrast.references + more[:added])
    scores = sentence_bleu(contrast.candidates, contrast.references)
    st.html(marks.rows(("added", text) for text in more[:added]))
    lead(experiments.bleu_verdict(contrast, scores))
    st.html(bleu_marks.ranking(contrast.candidates, [bleu.score for bleu in scores]))
