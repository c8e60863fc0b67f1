"""The BLEU lab on sentences that are typed."""

from collections.abc import Sequence
from functools import partial

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from nlpeval.core.memo import Memo
from nlpeval.core.notices import warnings_first
from nlpeval.metrics.bleu_explained import STEPS, BleuExplanation, explain
from nlpeval.metrics.options import sentence_corpus
from nlpeval.metrics.script_checks import check_script
from nlpeval.metrics.text_checks import check_texts
from nlpeval.reporting import bleu_marks, marks
from nlpeval.reporting.bleu import steps_chart
from nlpeval.ui.views import lab, lab_state
from nlpeval.ui.views.lab_state import CANDIDATE, MAX_TEXTS, REFERENCE
from nlpeval.ui.widgets import figures, notices
from nlpeval.ui.widgets.controls import KEPT, choice, tabs
from nlpeval.ui.widgets.prose import lead, note

_LABELS = {REFERENCE: "Reference", CANDIDATE: "Candidate"}


def sentences(bar: DeltaGenerator) -> None:
    with bar:
        spec = lab_state.settings(lab_state.SENTENCES)
        for kind, label in _LABELS.items():
            st.button(
                label,
                key=f"lab:add:{kind}",
                icon=":material/add:",
                disabled=len(lab_state.texts(kind)) >= MAX_TEXTS,
                on_click=partial(_add, kind),
            )
    with st.container(border=True, gap="xsmall"):
        _boxes(REFERENCE)
        readouts = _boxes(CANDIDATE)
        if lab_state.write_address(spec):
            note("To share this example, copy the page's address.")
        else:
            note("This example is too long to go in a link.")
    references, candidates = lab_state.texts(REFERENCE), lab_state.texts(CANDIDATE)
    latest: Memo = st.session_state.setdefault("lab:corpus", Memo(1))
    corpus = latest(
        (tuple(references), tuple(candidates)), lambda: sentence_corpus(candidates, references)
    )
    scores = explain(corpus, spec)
    for number, (readout, bleu) in enumerate(zip(readouts, scores, strict=True)):
        readout.html(bleu_marks.readout(bleu, number))
    names = [f"Candidate {number + 1}" for number in range(len(scores))]
    of_scores = (notice for measure in spec.measure(corpus) for notice in measure.notices)
    notices.all_notices(
        warnings_first([*check_texts(corpus, names), *check_script(corpus, [spec]), *of_scores])
    )

    def chosen() -> int:
        return choice("Candidate", range(len(names)), "lab:candidate", shown=names.__getitem__)

    def why() -> None:
        bleu = scores[chosen()]
        lead(bleu.summary)
        lab.marked_text(bleu, "lab")
        lab.breakdown(bleu, "lab")

    def other_numbers() -> None:
        number = chosen()
        lab.other_numbers(corpus, spec, number, scores[number])

    build_up = partial(_build_up, candidates, scores)
    tabs("lab:tabs", {lab.WHY: why, "Build it up": build_up, lab.OTHER_NUMBERS: other_numbers})


def _boxes(kind: str) -> list[DeltaGenerator]:
    """A row for each text. Gives the places beside the candidates where their scores go."""
    count, readouts = len(lab_state.texts(kind)), []
    for number in range(count):
        name = f"{_LABELS[kind]} {number + 1}"
        row_key = f"text-row-{kind}-{number}"
        with st.container(horizontal=True, vertical_alignment="center", wrap=False, key=row_key):
            st.html(marks.tag(name, number if kind == CANDIDATE else None), width=105)
            key = lab_state.text_key(kind, number)
            st.text_input(name, key=key, live=True, label_visibility="collapsed", **KEPT)
            if kind == CANDIDATE:
                readouts.append(st.container(width=290))
            st.button(
                ":material/close:",
                key=f"lab:remove:{kind}:{number}",
                help=f"Remove {name.lower()}",
                type="tertiary",
                disabled=count == 1,
                on_click=partial(_remove, kind, number),
            )
    return readouts


def _add(kind: str) -> None:
    lab_state.set_texts(kind, [*lab_state.texts(kind), ""])


def _remove(kind: str, number: int) -> None:
    texts = lab_state.texts(kind)
    lab_state.set_texts(kind, texts[:number] + texts[number + 1 :])


def _build_up(candidates: Sequence[str], scores: Sequence[BleuExplanation]) -> None:
    steps = list(STEPS)
    step = choice("Step", steps, "lab:step", shown=lambda name: f"{steps.index(name) + 1}. {name}")
    lead(STEPS[step])
    table = pd.DataFrame(
        {
            "candidate": text,
            "score at this step": bleu.steps[step],
            "naive precision": f"{bleu.unclipped_matches}/{bleu.candidate_length}",
            "clipped": f"{bleu.orders[0].matches}/{bleu.candidate_length}",
            "recall": "{}/{}".format(*bleu.recall),
            "product": bleu.product,
            "geometric mean": bleu.geometric_mean,
        }
        for text, bleu in zip(candidates, scores, strict=True)
    )
    ranks = table["score at this step"].round(9).rank(method="min", ascending=False)
    table.insert(0, "rank", ranks.astype(int))
    figures.table(table.sort_values("rank", kind="stable"))
    figures.chart(steps_chart(scores, steps.index(step)), "lab:steps")
    note(
        "BLEU never uses recall, and it takes the geometric mean of the precisions, not their "
        "product. Tutorials often give the one for the other."
    )
