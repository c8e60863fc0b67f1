"""The BLEU lab on a corpus. Its files are those of the page that compares systems."""

from functools import partial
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
from nlpeval.reporting import marks
from nlpeval.reporting.marks import Tile
from nlpeval.reporting.scores import Scores
from nlpeval.reporting.tables import flat
from nlpeval.tasks.generation.scoring import GenerationEvaluation
from nlpeval.tasks.generation.task import GENERATION
from nlpeval.ui import address
from nlpeval.ui.views import lab, lab_state
from nlpeval.ui.views.origins import choose_data
from nlpeval.ui.views.workbench import load
from nlpeval.ui.widgets import figures, notices
from nlpeval.ui.widgets.controls import tabs
from nlpeval.ui.widgets.prose import heading, lead


def corpus(bar: DeltaGenerator) -> None:
    with bar:
        spec = lab_state.settings(lab_state.CORPUS)
    address.ignore_arrival()
    if (workspace := choose_data(GENERATION)) is None:
        return
    workspace = workspace.fixing(Inputs(options={TEXT_METRICS.name: (spec.key,)}))
    if (result := load(workspace)) is None:
        return
    focus = cast(Scores, result).focus
    texts, system = cast(GenerationEvaluation, focus.evaluation).corpus, focus.place(focus.system)
    bleu = break_down(focus.measure, spec)
    lead(bleu.summary)
    st.html(marks.tiles(_tiles(bleu, focus.system.name, system)))
    notices.all_notices(result.notices, workspace)
    views = {
        lab.WHY: partial(lab.breakdown, bleu, "lab:corpus"),
        "Segments": partial(_segments, texts, spec, system, workspace.key("segments")),
        lab.OTHER_NUMBERS: partial(lab.other_numbers, texts, spec, system, bleu),
    }
    tabs("lab:corpus:tabs", views)


def _tiles(bleu: BleuBreakdown, name: str, system: int) -> list[Tile]:
    precisions = (
        Tile(f"{each.n}-grams", f"{each.precision or 0:.1f}%", f"{each.matches:,} / {each.total:,}")
        for each in bleu.orders
    )
    lengths = f"{bleu.candidate_length:,} / {bleu.reference_length:,}"
    penalty = Tile("Brevity penalty", f"{bleu.brevity_penalty:.4f}", lengths)
    return [Tile("BLEU", f"{bleu.score:.2f}", name, shade=system), *precisions, penalty]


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
    [bleu] = explain(segment, parse_spec(spell("bleu", settings)))
    lead(bleu.summary)
    lab.marked_text(bleu, key)
    st.button(
        "Open in the sentence view",
        on_click=partial(lab_state.open_in_lab, texts.references[row], [candidates[row]], settings),
    )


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
