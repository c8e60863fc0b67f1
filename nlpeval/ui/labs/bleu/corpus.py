"""The BLEU lab on a corpus. Its files are those of the page that compares systems."""

from functools import partial
from typing import cast

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from nlpeval.core.request import Inputs
from nlpeval.metrics.bleu.explanation import BleuBreakdown, break_down
from nlpeval.metrics.corpus import Corpus
from nlpeval.metrics.explaining import explain_bleu_candidates
from nlpeval.metrics.options import TEXT_METRICS, make_corpus
from nlpeval.metrics.registry import Spec, parse_spec, spell
from nlpeval.reporting.html import bleu_marks
from nlpeval.reporting.result_table import cell_text
from nlpeval.reporting.results.scores import Scores
from nlpeval.tasks.generation.scoring import GenerationEvaluation
from nlpeval.tasks.generation.task import GENERATION
from nlpeval.ui.labs.bleu import breakdown as lab
from nlpeval.ui.labs.bleu.settings import lab_spec, settings_menu
from nlpeval.ui.state import address
from nlpeval.ui.state.exercise import Exercise
from nlpeval.ui.widgets import figures
from nlpeval.ui.widgets.controls import action, choice
from nlpeval.ui.widgets.prose import lead, note
from nlpeval.ui.workbench.controls import notices
from nlpeval.ui.workbench.origins import choose_data
from nlpeval.ui.workbench.page import load
from nlpeval.ui.workbench.reading import reading_view
from nlpeval.utils.wording import counted

_SETTINGS = "lab:corpus:settings"
_IN_ADDRESS = "bleu"  # `metric` is taken by the view of the files.


def corpus(bar: DeltaGenerator) -> None:
    usual = parse_spec("bleu")
    if address.arrival() is not None:
        st.session_state[_SETTINGS] = lab_spec(address.arrived_with(_IN_ADDRESS) or usual.key).key
    spec = parse_spec(st.session_state.get(_SETTINGS, usual.key))
    if spec.key != usual.key:
        address.set_for_page({_IN_ADDRESS: [spec.key]})
    with bar:
        settings_menu(spec, usual, partial(address.choose, _SETTINGS), key=_SETTINGS)
        note("A corpus's BLEU, taken apart.")
    if (workspace := choose_data(GENERATION)) is None:
        return
    address.write(workspace.query())
    workspace = workspace.fixing(Inputs(options={TEXT_METRICS.name: (spec.key,)}))
    if (result := load(workspace)) is None:
        return
    focus = cast(Scores, result).focus
    evaluation = cast(GenerationEvaluation, focus.evaluation)
    texts, system = evaluation.corpus, evaluation.place(focus.system)
    bleu = break_down(focus.measure, spec.settings)
    lead(f"{focus.system.name}: {bleu.summary}")
    notices.warnings(result.notices, workspace)
    if workspace.work.shows_reading:
        leave = partial(workspace.show_reading, False)
        action("Back to the score", "arrow_back", leave, key="lab:corpus:back")
        reading_view(workspace, result)
        return
    views = {
        lab.WHY: partial(_breakdown, bleu),
        "Segments": partial(_segments, texts, spec, system, workspace.key("segments")),
        lab.OTHER_NUMBERS: partial(lab.other_numbers, texts, spec, system, bleu),
    }
    with st.container(horizontal=True, vertical_alignment="center"):
        view = choice("View", list(views), "lab:corpus:view")
        notices.information(result.notices, workspace)
    with st.spinner("Working"), st.container(gap="xsmall", key="lab-corpus"):
        views[view]()


def _breakdown(bleu: BleuBreakdown) -> None:
    st.html(bleu_marks.parts(bleu))
    st.html(bleu_marks.formula(bleu))
    grid = st.grid(2, min_column_width=400, gap="medium")
    with grid.container():
        lab.costs(bleu, "lab:corpus")
    with grid.container():
        lab.penalty(bleu, "lab:corpus")
    lab.precisions(bleu, "lab:corpus")


def _segments(texts: Corpus, spec: Spec, system: int, key: str) -> None:
    candidates = texts.candidates[system]
    table = pd.DataFrame(
        {
            "segment": range(1, len(candidates) + 1),
            "BLEU": spec.measure(texts)[system].each(),
            "candidate": candidates,
            "references": list(map(cell_text, texts.references)),
        }
    )
    left, right = st.columns([2, 3], gap="medium")
    with left:
        row = _chosen_row(table, key)
    if row is not None:
        with right, st.container(gap="xsmall", key="lab-panel"):
            _segment(texts, spec, system, row)


def _segment(texts: Corpus, spec: Spec, system: int, row: int) -> None:
    candidate, references = texts.candidates[system][row], texts.references[row]
    # The corpus's tokenizer holds for the segment too, whatever its own script.
    tokenizer = texts.tokenizer(spec.settings["tokenize"])
    settings = {**spec.settings, "effective": True, "tokenize": tokenizer}
    segment = make_corpus([[candidate]], [references])
    spelling = spell("bleu", settings)
    [bleu] = explain_bleu_candidates(segment, parse_spec(spelling))
    lead(f"Segment {row + 1}: {bleu.summary}")
    with st.container(border=True, gap="xsmall"):
        orders = [order.n for order in bleu.orders]
        order = choice("Order", orders, "lab:corpus:order", shown="{}-grams".format)
        st.html(bleu_marks.marked_ngrams(bleu, order))
    example = Exercise(
        references=tuple(references),
        candidates=(candidate,),
        choices={lab.PATH: {"metric": [spelling]}},
    )
    st.button("Open in the sentence view", on_click=partial(lab.open_example, example))


def _chosen_row(table: pd.DataFrame, key: str) -> int | None:
    """From a list that can be searched, sorted and downloaded."""
    with st.container(horizontal=True, vertical_alignment="center"):
        search = st.text_input(
            "Search",
            key=f"{key}:search",
            placeholder="Search",
            label_visibility="collapsed",
            icon=":material/search:",
        )
        searched = table["candidate"] + "\n" + table["references"]
        matching = table[searched.str.contains(search, case=False, regex=False)]
        figures.download(lambda: matching, key, in_words=False)
    note(f"{counted(len(matching), 'segment')}, scored with effective order. Click one.")
    if matching.empty:
        return None
    return int(matching.index[figures.selectable(matching, f"{key}:{search}")])
