"""One failure case as a story: its sentences, what a person says, what BLEU says, and why."""

import zlib
from collections.abc import Sequence

import streamlit as st

from nlpeval.metrics.bleu_explained import explain_each
from nlpeval.metrics.registry import Spec
from nlpeval.reporting import bleu_marks, marks
from nlpeval.studies.stress.cases import Case
from nlpeval.studies.stress.experiments import bleu_verdict
from nlpeval.ui import exercise
from nlpeval.ui.casework import EXPERIMENT_TAB, METRICS_TAB, Casework
from nlpeval.ui.exercise import Exercise
from nlpeval.ui.frame import page
from nlpeval.ui.views import cases, lab
from nlpeval.ui.views.experiments import experiment
from nlpeval.ui.views.verdicts import verdicts
from nlpeval.ui.widgets import guess
from nlpeval.ui.widgets.controls import bound_choice
from nlpeval.ui.widgets.prose import lead

_TABS = {METRICS_TAB: "Other metrics", EXPERIMENT_TAB: "Experiment"}
_METRIC_LAB = "metrics"


def story(work: Casework, specs: Sequence[Spec]) -> None:
    case = work.cases[work.key]
    if work.hides_scores:
        _guess(work, case)
        return
    left, right = st.columns([3, 2], gap="medium")
    with left, st.container(gap="xsmall", key="story"):
        contrast = case.contrast
        scores = explain_each(contrast.candidates, contrast.references)
        st.html(bleu_marks.judged(contrast.references, scores, len(contrast.acceptable)))
        told = {
            "You picked": work.guesses.get(work.key),
            "A person says": case.person,
            "BLEU says": bleu_verdict(contrast, scores),
            "Why": case.lesson,
        }
        st.html(marks.rows((name, text) for name, text in told.items() if text))
        with st.container(horizontal=True, vertical_alignment="center", key="editor-actions"):
            _lab_buttons(case)
            cases.actions(work)
    with right, st.container(gap="xsmall", key="beside-story"):
        tabs = _TABS if case.control else {METRICS_TAB: _TABS[METRICS_TAB]}
        tab = work.tab if work.tab in tabs else METRICS_TAB
        bound_choice("View", tabs, tab, work.open_tab, key="cases:tab")
        if tab == EXPERIMENT_TAB:
            experiment(case)
        else:
            verdicts(case, specs)


def _guess(work: Casework, case: Case) -> None:
    # In the case's own order, the first would always be right.
    candidates = sorted(case.contrast.candidates, key=lambda text: zlib.crc32(text.encode()))
    key = work.key

    def reveal(place: int | None) -> None:
        work.guesses[key] = None if place is None else candidates[place]

    with st.container(border=True, key="guess"):
        st.html(marks.rows(("Reference", text) for text in case.contrast.references))
        lead(guess.QUESTION)
        guess.ballot(candidates, reveal, f"case-{key}")


def _lab_buttons(case: Case) -> None:
    example = Exercise(
        references=case.contrast.references,
        candidates=case.contrast.candidates,
        title=case.name,
        choices={_METRIC_LAB: {"lang": [case.lang]}},
    )
    for path, label in {
        lab.PATH: "Open in the BLEU lab",
        _METRIC_LAB: "Open in the metric lab",
    }.items():
        if st.button(label, size="small"):
            exercise.desk().open(example)
            st.session_state[lab.MODE_KEY] = lab.SENTENCES
            st.switch_page(page(path))
