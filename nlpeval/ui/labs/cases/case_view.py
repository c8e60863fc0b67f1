"""One failure case: its sentences, what a person would say, what BLEU says, and why."""

import zlib
from collections.abc import Sequence

import streamlit as st

from nlpeval.metrics.explaining import sentence_bleu
from nlpeval.metrics.registry import Spec
from nlpeval.reporting.html import bleu_marks, marks
from nlpeval.studies.stress.cases import Case
from nlpeval.studies.stress.contrasts import Contrast
from nlpeval.studies.stress.experiments import bleu_verdict
from nlpeval.tasks.generation.errors.types import ERROR_TYPES
from nlpeval.tasks.generation.task import GENERATION
from nlpeval.ui.frame import page
from nlpeval.ui.labs import guess
from nlpeval.ui.labs.bleu.breakdown import open_example
from nlpeval.ui.labs.cases.editor import case_actions
from nlpeval.ui.labs.cases.experiments import experiment
from nlpeval.ui.labs.cases.verdicts import verdict_table
from nlpeval.ui.state.cases import TAB, CaseState
from nlpeval.ui.state.lab import CANDIDATE, REFERENCE, TITLE, Exercise
from nlpeval.ui.state.session import session
from nlpeval.ui.widgets.controls import row, state_choice

_TABS = {"metrics": "Other metrics", "experiment": "Experiment"}
_LABS = {"bleu": "BLEU lab", "metrics": "metric lab"}


def case_view(state: CaseState, specs: Sequence[Spec]) -> None:
    """Show the open case, with the other metrics' verdicts or its experiment beside it."""
    case = state.cases[state.key]
    contrast = case.contrast
    if state.hides_scores:
        _ask_for_guess(state, contrast)
        return
    left, right = st.columns([3, 2], gap="medium")
    with left.container(gap="xsmall", key="story"):
        scores = sentence_bleu(contrast.candidates, contrast.references)
        st.html(bleu_marks.judged(contrast.references, scores, len(contrast.acceptable)))
        remarks = {
            "You picked": state.guesses.get(state.key),
            "A person says": case.person,
            "BLEU says": bleu_verdict(contrast, scores),
            "Why": case.why,
        }
        st.html(marks.rows((name, text) for name, text in remarks.items() if text))
        with row(key="actions"):
            _lab_buttons(case)
            _cost_button(state.key)
            case_actions(state)
    with right.container(gap="xsmall", key="beside-story"):
        if case.control and state_choice(state, TAB, "View", _TABS) == "experiment":
            experiment(case)
        else:
            verdict_table(case, specs)


def _ask_for_guess(state: CaseState, contrast: Contrast) -> None:
    # The candidates are shuffled, because in the case's own order the first is always right.
    candidates = sorted(contrast.candidates, key=lambda text: zlib.crc32(text.encode()))

    def reveal(index: int | None) -> None:
        state.reveal(None if index is None else candidates[index])

    question = guess.QUESTION if len(contrast.acceptable) == 1 else "Which candidate is worst?"
    guess.card(contrast.references, candidates, question, reveal)


def _cost_button(key: str) -> None:
    """Show a button that opens this case's type of error on the page "Compare systems"."""
    error = next((each for each in ERROR_TYPES.values() if each.failure_case == key), None)
    if error and st.button("See its cost on a test set", size="small"):
        session().wanted_error = error.name
        st.switch_page(page(GENERATION.page.path))


def _lab_buttons(case: Case) -> None:
    contrast = case.contrast
    texts = {REFERENCE: contrast.references, CANDIDATE: contrast.candidates, TITLE: [case.name]}
    for path, name in _LABS.items():
        if st.button(f"Open in the {name}", size="small"):
            open_example(Exercise(texts, {"metrics": {"lang": [case.lang]}}))
            st.switch_page(page(path))
