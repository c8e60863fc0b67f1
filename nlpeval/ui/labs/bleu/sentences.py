"""The BLEU lab on sentences that are typed."""

from collections.abc import Mapping, Sequence
from functools import partial

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from nlpeval.checks.texts import check_texts
from nlpeval.core.notices import InputError, Notice, merge_notices
from nlpeval.metrics.bleu.explanation import STEPS, BleuExplanation
from nlpeval.metrics.corpus import Corpus
from nlpeval.metrics.explaining import SENTENCE_BLEU, explain_bleu_candidates
from nlpeval.metrics.options import sentence_corpus
from nlpeval.metrics.registry import Spec, parse_spec
from nlpeval.metrics.tokenizer_checks import check_script
from nlpeval.reporting.charts import bleu as charts
from nlpeval.reporting.html import bleu_marks
from nlpeval.ui.labs import exercise_editor
from nlpeval.ui.labs.bleu import breakdown as lab
from nlpeval.ui.labs.bleu.settings import lab_spec, settings_menu
from nlpeval.ui.state import exercise
from nlpeval.ui.state.exercise import Desk, Exercise
from nlpeval.ui.widgets import figures
from nlpeval.ui.widgets.controls import bound_choice
from nlpeval.ui.widgets.prose import lead, note, plain
from nlpeval.ui.workbench.controls import notices
from nlpeval.utils.cache import Cache
from nlpeval.utils.wording import listed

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
    above = st.container()
    left, right = st.columns(2, gap="medium")
    with left:
        readouts = exercise_editor.editor(desk, score_width=70)
    try:
        corpus = _corpus(desk.exercise)
        scores = explain_bleu_candidates(corpus, spec)
    except InputError as error:
        right.error(plain(error.message))  # Beside the boxes, however many they are.
        return
    if desk.guess is not None:
        with above:
            lead(_guess_and_answer(desk.guess, scores))
    focus = desk.exercise.focus
    for place, (readout, bleu) in enumerate(zip(readouts, scores, strict=True)):
        readout.html(bleu_marks.readout(bleu, place, with_words=place == focus))
    with right, st.container(gap="xsmall", key="lab-panel"):
        tab = _choice(desk, "View", "tab", _TABS)
        if tab == "why":
            _why(desk, scores[focus])
        elif tab == "steps":
            _build_up(desk, scores)
        else:
            lab.other_numbers(corpus, spec, focus, scores[focus])
    with left:
        notices.all_notices(_notices(corpus, spec))
        if tab == "steps":
            steps = charts.steps_chart(scores, int(desk.chosen_from("step", list(_STEPS))) - 1)
            figures.chart(steps, "lab:steps")
        else:
            lab.costs(scores[focus], "lab")


def _linked_spec(desk: Desk) -> Spec:
    try:
        return lab_spec(next(reversed(desk.chosen("metric")), SENTENCE_BLEU))
    except InputError as error:
        st.warning(plain(f"The link's settings were not used. {error.message}"))
        return parse_spec(SENTENCE_BLEU)


def _corpus(typed: Exercise) -> Corpus:
    """It keeps its scores, so a click scores nothing twice."""
    texts = typed.candidates, typed.references
    latest: Cache = st.session_state.setdefault("lab:sentences", Cache(1))
    return latest.get(texts, lambda: sentence_corpus(*texts))


def _notices(corpus: Corpus, spec: Spec) -> list[Notice]:
    names = [f"Candidate {place + 1}" for place in range(len(corpus.candidates))]
    of_texts = [*check_texts(corpus, names), *check_script(corpus, [spec])]
    of_scores = [notice for measure in spec.measure(corpus) for notice in measure.display.notices]
    # An empty box is plain to see, and is about to be typed in.
    return merge_notices(each for each in of_texts + of_scores if each.code != "blank-candidates")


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
    st.html(bleu_marks.formula(bleu))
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
