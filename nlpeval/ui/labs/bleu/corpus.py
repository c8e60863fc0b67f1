"""The BLEU lab's corpus mode. It uses the files of the page "Compare systems"."""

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
from nlpeval.ui.labs.bleu import breakdown
from nlpeval.ui.labs.bleu.settings import chosen_settings, settings_menu
from nlpeval.ui.prose import lead, note
from nlpeval.ui.state.address import MODE
from nlpeval.ui.state.lab import CANDIDATE, REFERENCE, Exercise
from nlpeval.ui.state.session import PageState, address
from nlpeval.ui.widgets import figures
from nlpeval.ui.widgets.controls import SEARCH_BOX, button, flat, row, state_choice
from nlpeval.ui.workbench.controls import notices
from nlpeval.ui.workbench.controls.reading import reading_view
from nlpeval.ui.workbench.page import score
from nlpeval.ui.workbench.sources import choose_data
from nlpeval.utils.wording import counted

_SETTINGS = "bleu"  # Their name in the address, where `metric` belongs to the files' view.
_VIEWS = {"why": breakdown.WHY, "segments": "Segments", "variants": breakdown.VARIANTS}


def corpus(state: PageState, header: DeltaGenerator) -> None:
    """Draw the corpus mode."""
    spec = chosen_settings(state, _SETTINGS, "bleu")
    address().page_query = {MODE: ["corpus"], **({_SETTINGS: [spec.key]} if spec.changed else {})}
    with header:
        settings_menu(state, _SETTINGS, spec, "bleu")
        note("How the BLEU of a whole test set is computed.")
    if (workspace := choose_data(GENERATION)) is None:
        return
    address().push(workspace.query())
    workspace.fixed = Inputs(options={TEXT_METRICS.name: (spec.key,)})
    if (result := score(workspace)) is None:
        return
    focus = cast(Scores, result).focus
    evaluation = cast(GenerationEvaluation, focus.evaluation)
    texts, system = evaluation.corpus, evaluation.place(focus.system)
    bleu = break_down(focus.measure, spec.settings)
    lead(f"{focus.system.name}: {bleu.summary}")
    notices.warnings(result.notices, workspace)
    if workspace.shows_reading:
        button("Back to the score", workspace.toggle_reading, **flat("arrow_back"))
        reading_view(workspace, result)
        return
    with row():
        view = state_choice(state, "view", "View", _VIEWS)
        notices.information(result.notices, workspace)
    with st.spinner("Analysing"), st.container(gap="xsmall", key="lab-corpus"):
        if view == "why":
            _parts(bleu)
        elif view == "segments":
            _segments(state, texts, spec, system, workspace.key("segments"))
        else:
            breakdown.show_variants(texts, spec, system, bleu)


def _parts(bleu: BleuBreakdown) -> None:
    st.html(bleu_marks.parts(bleu))
    st.html(bleu_marks.formula(bleu))
    grid = st.grid(2, min_column_width=400, gap="medium")
    with grid.container():
        breakdown.costs(bleu)
    with grid.container():
        breakdown.penalty(bleu)
    breakdown.precisions(bleu)


def _segments(state: PageState, texts: Corpus, spec: Spec, system: int, key: str) -> None:
    """List the segments with their scores, and explain the one that is clicked."""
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
        with row():
            search = st.text_input("Search", key=f"{key}:search", **SEARCH_BOX)
            searched = table["candidate"] + "\n" + table["references"]
            matching = table[searched.str.contains(search, case=False, regex=False)]
            figures.download(lambda: matching, key, icon_only=True)
        note(f"{counted(len(matching), 'segment')}, each with its sentence BLEU. Click one.")
        if matching.empty:
            return
        index = int(matching.index[figures.selectable_table(matching, f"{key}:{search}")])
    with right.container(gap="xsmall", key="lab-panel"):
        # The corpus's tokenizer is used for the segment too, whatever the segment's own script.
        tokenizer = texts.tokenizer(spec.settings["tokenize"])
        spelling = spell("bleu", {**spec.settings, "effective": True, "tokenize": tokenizer})
        candidate, references = candidates[index], texts.references[index]
        segment = make_corpus([[candidate]], [references])
        [bleu] = explain_bleu_candidates(segment, parse_spec(spelling))
        lead(f"Segment {index + 1}: {bleu.summary}")
        breakdown.marked_ngrams(state, bleu)
        settings = {breakdown.PATH: {"metric": [spelling]}}
        example = Exercise({REFERENCE: references, CANDIDATE: [candidate]}, settings)
        button("Open in the sentence view", breakdown.open_example, example)
