"""The BLEU lab's sentence mode, which explains the BLEU of typed sentences."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from nlpeval.checks.texts import check_texts
from nlpeval.core.notices import InputError, Notice, merge_notices
from nlpeval.metrics.bleu.explanation import STEPS, BleuExplanation
from nlpeval.metrics.explaining import SENTENCE_BLEU, explain_bleu_candidates
from nlpeval.metrics.options import sentence_corpus
from nlpeval.metrics.registry import Spec
from nlpeval.metrics.tokenizer_checks import check_script
from nlpeval.reporting.charts import bleu as charts
from nlpeval.reporting.html import bleu_marks
from nlpeval.ui.labs.bleu import breakdown
from nlpeval.ui.labs.bleu.settings import chosen_settings, settings_menu
from nlpeval.ui.labs.exercise_editor import editor, show_question
from nlpeval.ui.prose import lead, note, plain
from nlpeval.ui.state.lab import CANDIDATE, REFERENCE, LabState, lab_state
from nlpeval.ui.state.session import address
from nlpeval.ui.widgets import figures
from nlpeval.ui.widgets.controls import fold, state_choice
from nlpeval.ui.workbench.controls import notices
from nlpeval.utils.wording import listed

_TABS = {"why": breakdown.WHY, "steps": "Build it up", "variants": breakdown.VARIANTS}
_STEPS = {str(number): name for number, name in enumerate(STEPS, 1)}


def sentences(header: DeltaGenerator) -> None:
    """Draw the sentence mode."""
    lab = lab_state().enter()
    address().replace(lab.query())
    spec = chosen_settings(lab, "metric", SENTENCE_BLEU)
    with header:
        settings_menu(lab, "metric", spec, SENTENCE_BLEU)
        note("How BLEU is computed, word by word.")
    if not show_question(lab):
        return
    above = st.container()
    left, right = st.columns(2, gap="medium")
    with left:
        readouts = editor(lab, score_width=70)
    try:
        scores = explain_bleu_candidates(lab.corpus(), spec)
    except InputError as error:
        right.error(plain(error.message))  # Beside the boxes, where it is always in view.
        return
    if lab.guess is not None:
        with above:
            lead(_guess_and_answer(lab.guess, scores))
    for index, (readout, bleu) in enumerate(zip(readouts, scores, strict=True)):
        readout.html(bleu_marks.readout(bleu, index, with_words=index == lab.focus))
    with right.container(gap="xsmall", key="lab-panel"):
        tab = state_choice(lab, "tab", "View", _TABS)
        if tab == "why":
            _why(lab, scores[lab.focus])
        elif tab == "steps":
            _build_up(lab, scores)
        else:
            breakdown.show_variants(lab.corpus(), spec, lab.focus, scores[lab.focus])
    with left:
        found = _notices(lab, spec)
        notices.warnings(found)
        notices.information(found)
        if tab == "steps":
            figures.chart(charts.steps_chart(scores, lab.index("step", len(STEPS))), "bleu:steps")
        else:
            breakdown.costs(scores[lab.focus])


def _notices(lab: LabState, spec: Spec) -> list[Notice]:
    """Return notices about the typed sentences, such as an unsuitable tokenizer.

    An empty box gets no notice, because the user is probably about to type in it.
    """
    numbered = enumerate(lab.get_all(CANDIDATE), 1)
    filled = {f"Candidate {number}": text for number, text in numbered if text.strip()}
    found = []
    if filled:
        corpus = sentence_corpus(list(filled.values()), lab.get_all(REFERENCE))
        found += check_texts(corpus, list(filled))
    found += check_script(lab.corpus(), [spec])
    for measure in spec.measure(lab.corpus()):
        found += measure.display.notices
    return merge_notices(found)


def _guess_and_answer(guess: int, scores: Sequence[BleuExplanation]) -> str:
    best = max(bleu.score for bleu in scores)
    first = [index for index, bleu in enumerate(scores) if round(best - bleu.score, 9) == 0]
    names = listed(f"Candidate {index + 1}" for index in first)
    answer = "BLEU agrees" if first == [guess] else f"BLEU ranks {names} first"
    return f"You picked Candidate {guess + 1}. {answer}."


def _why(lab: LabState, bleu: BleuExplanation) -> None:
    name, numbers = f"Candidate {lab.focus + 1}", lab.reference_numbers
    lead(bleu.summary)
    st.html(bleu_marks.parts(bleu))
    breakdown.marked_ngrams(lab, bleu, name=name, reference_numbers=numbers)
    st.html(bleu_marks.formula(bleu))
    curves = fold("More charts: smoothing, BLEU-n and the brevity penalty", "bleu:curves")
    if curves.open:  # Otherwise each key press would draw them.
        with curves:
            breakdown.precisions(bleu)
            breakdown.penalty(bleu, numbers)


def _build_up(lab: LabState, scores: Sequence[BleuExplanation]) -> None:
    step, candidates = _STEPS[state_choice(lab, "step", "Step", _STEPS)], lab.get_all(CANDIDATE)
    lead(STEPS[step])
    st.html(bleu_marks.ranking(candidates, [bleu.steps[step] for bleu in scores]))
    table = pd.DataFrame(
        {
            "candidate": text,
            "naive precision": f"{bleu.unclipped_matches}/{bleu.candidate_length}",
            "clipped": f"{bleu.orders[0].matches}/{bleu.candidate_length}",
            "recall": "{}/{}".format(*bleu.recall),
            "product": bleu.product,
            "geometric mean": bleu.geometric_mean,
        }
        for text, bleu in zip(candidates, scores, strict=True)
    )
    with st.expander("Precision, recall, product and mean", type="compact"):
        figures.table(table)
        note(
            "BLEU does not use recall, and it takes the geometric mean of the precisions, not "
            "their product. Some tutorials confuse these."
        )
