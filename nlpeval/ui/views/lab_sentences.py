"""The BLEU lab on sentences that are typed."""

from collections.abc import Mapping, Sequence
from functools import partial

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from nlpeval.core.memo import Memo
from nlpeval.core.notices import InputError, warnings_first
from nlpeval.core.wording import listed
from nlpeval.metrics.bleu_explained import SENTENCE_BLEU, STEPS, BleuExplanation, explain
from nlpeval.metrics.options import sentence_corpus
from nlpeval.metrics.registry import Spec, parse_spec
from nlpeval.metrics.script_checks import check_script
from nlpeval.metrics.text_checks import check_texts
from nlpeval.reporting import bleu as charts
from nlpeval.reporting import bleu_marks
from nlpeval.ui import exercise
from nlpeval.ui.exercise import Desk
from nlpeval.ui.views import exercise_editor, lab
from nlpeval.ui.views.lab_settings import lab_spec, settings_menu
from nlpeval.ui.widgets import figures, notices
from nlpeval.ui.widgets.controls import bound_choice
from nlpeval.ui.widgets.prose import lead, note, plain

_TABS = {"why": lab.WHY, "steps": "Build it up", "variants": lab.OTHER_NUMBERS}
_STEPS = {str(number): name for number, name in enumerate(STEPS, 1)}


def sentences(bar: DeltaGenerator) -> None:
    desk = exercise.enter(lab.PATH)
    desk.write_address()
    spec = _linked_spec(desk)
    with bar:
        settings_menu(spec, parse_spec(SENTENCE_BLEU), partial(desk.choose, "metric"), key="lab")
        note("BLEU taken apart, word by word.")
    if not exercise_editor.question(desk):
        return
    left, right = st.columns(2, gap="medium")
    with left:
        readouts = exercise_editor.editor(desk, score_width=70)
    with right:  # A mistake is reported beside the boxes, however many they are.
        try:
            _scored(desk, spec, readouts, left)
        except InputError as error:
            st.error(plain(error.message))


def _linked_spec(desk: Desk) -> Spec:
    try:
        return lab_spec(next(reversed(desk.chosen("metric")), SENTENCE_BLEU))
    except InputError as error:
        st.warning(plain(f"The link's settings were not used. {error.message}"))
        return parse_spec(SENTENCE_BLEU)


def _scored(
    desk: Desk, spec: Spec, readouts: Sequence[DeltaGenerator], under_editor: DeltaGenerator
) -> None:
    references, candidates = desk.exercise.references, desk.exercise.candidates
    latest: Memo = st.session_state.setdefault("lab:corpus", Memo(1))
    corpus = latest((references, candidates), lambda: sentence_corpus(candidates, references))
    scores, focus = explain(corpus, spec), desk.exercise.focus
    for place, (readout, bleu) in enumerate(zip(readouts, scores, strict=True)):
        readout.html(bleu_marks.readout(bleu, place, with_words=place == focus))
    with st.container(key="lab-panel", gap="xsmall"):
        if desk.guess is not None:
            note(_guess_and_answer(desk.guess, scores))
        tab = _choice(desk, "View", "tab", _TABS)
        if tab == "why":
            _why(desk, scores[focus])
        elif tab == "steps":
            _build_up(desk, scores)
        else:
            lab.other_numbers(corpus, spec, focus, scores[focus])
    with under_editor:
        names = [f"Candidate {place + 1}" for place in range(len(scores))]
        of_scores = (notice for measure in spec.measure(corpus) for notice in measure.notices)
        of_texts = [*check_texts(corpus, names), *check_script(corpus, [spec])]
        notices.all_notices(warnings_first([*of_texts, *of_scores]))
        if tab == "steps":
            steps = charts.steps_chart(scores, int(desk.chosen_from("step", list(_STEPS))) - 1)
            figures.chart(steps, "lab:steps")
        else:
            lab.costs(scores[focus], "lab")


def _choice(desk: Desk, label: str, name: str, titles: Mapping[str, str]) -> str:
    """One that the address keeps under `name`."""
    chosen = desk.chosen_from(name, list(titles))
    bound_choice(label, titles, chosen, partial(desk.choose, name), key=f"lab-{name}")
    return chosen


def _guess_and_answer(guess: int, scores: Sequence[BleuExplanation]) -> str:
    best = max(bleu.score for bleu in scores)
    first = [place for place, bleu in enumerate(scores) if round(best - bleu.score, 9) == 0]
    names = listed(f"Candidate {place + 1}" for place in first)
    answer = "BLEU agrees" if first == [guess] else f"BLEU puts {names} first"
    return f"You picked Candidate {guess + 1}. {answer}."


def _why(desk: Desk, bleu: BleuExplanation) -> None:
    numbers = desk.exercise.reference_numbers
    lead(bleu.summary)
    st.html(bleu_marks.parts(bleu))
    with st.container(border=True, gap="xsmall"):
        orders = {str(order.n): f"{order.n}-grams" for order in bleu.orders}
        order = int(_choice(desk, "Order", "n", orders))
        name = f"Candidate {desk.exercise.focus + 1}"
        st.html(bleu_marks.marked_ngrams(bleu, order, name=name, reference_numbers=numbers))
    st.latex(charts.formula(bleu))
    title = "Smoothing, BLEU-n and the penalty's curve"
    fold = st.expander(title, type="compact", key="lab:curves", on_change="rerun")
    if fold.open:  # Each key press would draw them.
        with fold:
            lab.precisions(bleu, "lab")
            lab.penalty(bleu, "lab", numbers)


def _build_up(desk: Desk, scores: Sequence[BleuExplanation]) -> None:
    step = _STEPS[_choice(desk, "Step", "step", _STEPS)]
    lead(STEPS[step])
    st.html(bleu_marks.ranking(desk.exercise.candidates, [bleu.steps[step] for bleu in scores]))
    table = pd.DataFrame(
        {
            "candidate": text,
            "naive precision": f"{bleu.unclipped_matches}/{bleu.candidate_length}",
            "clipped": f"{bleu.orders[0].matches}/{bleu.candidate_length}",
            "recall": "{}/{}".format(*bleu.recall),
            "product": bleu.product,
            "geometric mean": bleu.geometric_mean,
        }
        for text, bleu in zip(desk.exercise.candidates, scores, strict=True)
    )
    with st.expander("Precision, recall, product and mean", type="compact"):
        figures.table(table)
        note(
            "BLEU never uses recall, and it takes the geometric mean of the precisions, not their "
            "product. Tutorials often give the one for the other."
        )
