"""One failure case as a story: its sentences, what a person says, what BLEU says, and why."""

import zlib
from collections.abc import Sequence

import streamlit as st

from nlpeval.metrics.explaining import sentence_bleu
from nlpeval.metrics.registry import Spec
from nlpeval.reporting.html import bleu_marks, marks
from nlpeval.studies.stress.cases import Case
from nlpeval.studies.stress.contrasts import Contrast
from nlpeval.studies.stress.experiments import bleu_verdict
from nlpeval.ui.frame import page
from nlpeval.ui.labs import guess
from nlpeval.ui.labs.bleu import breakdown as lab
from nlpeval.ui.labs.cases import editor as cases
from nlpeval.ui.labs.cases.experiments import experiment
from nlpeval.ui.labs.cases.verdicts import verdicts
from nlpeval.ui.state.casework import EXPERIMENT_TAB, METRICS_TAB, Casework
from nlpeval.ui.state.exercise import Exercise
from nlpeval.ui.widgets.controls import bound_choice

_TABS = {METRICS_TAB: "Other metrics", EXPERIMENT_TAB: "Experiment"}
_METRIC_LAB = "metrics"
_LABS = {lab.PATH: "BLEU lab", _METRIC_LAB: "metric lab"}


def story(work: Casework, specs: Sequence[Spec]) -> None:
    case = work.cases[work.key]
    if work.hides_scores:
        _guess(work, case.contrast)
        return
    left, right = st.columns([3, 2], gap="medium")
    with left, st.container(gap="xsmall", key="story"):
        contrast = case.contrast
        scores = sentence_bleu(contrast.candidates, contrast.references)
        st.html(bleu_marks.judged(contrast.references, scores, len(contrast.acceptable)))
        told = {
            "You picked": work.guesses.get(work.key),
            "A person says": case.person,
            "BLEU says": bleu_verdict(contrast, scores),
            "Why": case.why,
        }
        st.html(marks.rows((name, text) for name, text in told.items() if text))
        with st.container(horizontal=True, vertical_alignment="center", key="actions"):
            _lab_buttons(case)
            cases.actions(work)
    with right, st.container(gap="xsmall", key="beside-story"):
        tab = work.tab if case.control and work.tab in _TABS else METRICS_TAB
        if case.control:
            bound_choice("View", _TABS, tab, work.open_tab, key="cases:tab")
        if tab == EXPERIMENT_TAB:
            experiment(case)
        else:
            verdicts(case, specs)


def _guess(work: Casework, contrast: Contrast) -> None:
    # In the case's own order, the first would always be right.
    candidates = sorted(contrast.candidates, key=lambda text: zlib.crc32(text.encode()))

    def reveal(place: int | None) -> None:
        work.reveal(None if place is None else candidates[place])

    question = guess.QUESTION if len(contrast.acceptable) == 1 else "Which candidate is worst?"
    guess.card(contrast.references, candidates, question, reveal, key=f"case-{work.key}")


def _lab_buttons(case: Case) -> None:
    example = Exercise(
        references=case.contrast.references,
        candidates=case.contrast.candidates,
        title=case.name,
        choices={_METRIC_LAB: {"lang": [case.lang]}},
    )
    for path, name in _LABS.items():
        if st.button(f"Open in the {name}", size="small"):
            lab.open_example(example)
            st.switch_page(page(path))
