"""The BLEU lab on a corpus. Its files are those of the page that compares systems."""

from functools import partial
from operator import setitem
from typing import cast

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from nlpeval.core.request import Inputs
from nlpeval.core.wording import counted
from nlpeval.metrics.bleu_explained import BleuBreakdown, break_down, explain
from nlpeval.metrics.corpus import Corpus
from nlpeval.metrics.options import TEXT_METRICS, make_corpus
from nlpeval.metrics.registry import Spec, parse_spec, spell
from nlpeval.reporting import bleu as charts
from nlpeval.reporting import bleu_marks, marks
from nlpeval.reporting.marks import Tile
from nlpeval.reporting.scores import Scores
from nlpeval.reporting.tables import flat
from nlpeval.tasks.generation.scoring import GenerationEvaluation
from nlpeval.tasks.generation.task import GENERATION
from nlpeval.ui import address, exercise
from nlpeval.ui.exercise import Exercise
from nlpeval.ui.views import lab
from nlpeval.ui.views.lab_settings import settings_menu
from nlpeval.ui.views.origins import choose_data
from nlpeval.ui.views.workbench import load
from nlpeval.ui.widgets import figures, notices
from nlpeval.ui.widgets.controls import choice, tabs
from nlpeval.ui.widgets.prose import heading, lead, note

_SETTINGS = "lab:corpus:settings"


def corpus(bar: DeltaGenerator) -> None:
    usual = parse_spec("bleu")
    spec = parse_spec(st.session_state.get(_SETTINGS, usual.key))
    with bar:
        settings_menu(spec, usual, partial(setitem, st.session_state, _SETTINGS), key=_SETTINGS)
        note("A corpus's BLEU, taken apart.")
    if (workspace := choose_data(GENERATION)) is None:
        return
    address.write(workspace.query())
    workspace = workspace.fixing(Inputs(options={TEXT_METRICS.name: (spec.key,)}))
    if (result := load(workspace)) is None:
        return
    focus = cast(Scores, result).focus
    texts, system = cast(GenerationEvaluation, focus.evaluation).corpus, focus.place(focus.system)
    bleu = break_down(focus.measure, spec)
    lead(bleu.summary)
    score = Tile("BLEU", f"{bleu.score:.2f}", focus.system.name, shade=system)
    st.html(marks.tiles([score, *bleu_marks.part_tiles(bleu)]))
    notices.all_notices(result.notices, workspace)
    views = {
        lab.WHY: partial(_breakdown, bleu),
        "Segments": partial(_segments, texts, spec, system, workspace.key("segments")),
        lab.OTHER_NUMBERS: partial(lab.other_numbers, texts, spec, system, bleu),
    }
    tabs("lab:corpus:tabs", views)


def _breakdown(bleu: BleuBreakdown) -> None:
    st.latex(charts.formula(bleu))
    grid = st.grid(2, min_column_width=400, gap="medium")
    with grid.container():
        lab.precisions(bleu, "lab:corpus")
    with grid.container():
        lab.costs(bleu, "lab:corpus")
        lab.penalty(bleu, "lab:corpus")


def _segments(texts: Corpus, spec: Spec, system: int, key: str) -> None:
    candidates = texts.candidates[system]
    table = pd.DataFrame(
        {
            "segment": range(1, len(candidates) + 1),
            "BLEU": spec.measure(texts)[system].each(),
            "candidate": candidates,
            "references": list(map(flat, texts.references)),
        }
    )
    if (row := _chosen_row(table, key)) is None:
        return
    # The corpus's tokenizer holds for the segment too, whatever its own script.
    tokenizer = texts.tokenizer(spec.settings["tokenize"])
    settings = {**spec.settings, "effective": True, "tokenize": tokenizer}
    segment = make_corpus([[candidates[row]]], [texts.references[row]])
    spelling = spell("bleu", settings)
    [bleu] = explain(segment, parse_spec(spelling))
    lead(bleu.summary)
    with st.container(border=True):
        orders = [order.n for order in bleu.orders]
        order = choice("Order", orders, f"{key}:order", shown="{}-grams".format)
        st.html(bleu_marks.marked_ngrams(bleu, order))
    example = Exercise(
        references=tuple(texts.references[row]),
        candidates=(candidates[row],),
        choices={lab.PATH: {"metric": [spelling]}},
    )
    st.button("Open in the sentence view", on_click=partial(_open, example))


def _open(example: Exercise) -> None:
    exercise.desk().open(example)
    address.choose(lab.MODE_KEY, lab.SENTENCES)


def _chosen_row(table: pd.DataFrame, key: str) -> int | None:
    """From a list that can be searched, sorted and downloaded."""
    with st.container(horizontal=True, vertical_alignment="center"):
        title = st.container()
        search = st.text_input(
            "Search",
            key=f"{key}:search",
            placeholder="Search",
            label_visibility="collapsed",
            width=200,
            icon=":material/search:",
        )
        searched = table["candidate"] + "\n" + table["references"]
        matching = table[searched.str.contains(search, case=False, regex=False)]
        figures.download(lambda: matching, key)
    with title:
        aside = f"{counted(len(matching), 'segment')}; click a heading to sort"
        heading("Sentence BLEU, with effective order", aside)
    if matching.empty:
        return None
    return int(matching.index[figures.selectable(matching, f"{key}:{search}")])
