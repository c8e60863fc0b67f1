"""The failure cases page."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from nlpeval.metrics.options import TEXT_METRICS
from nlpeval.metrics.registry import LIGHT, METRICS, parse_specs
from nlpeval.ui.labs.cases.case_view import case_view
from nlpeval.ui.labs.cases.editor import case_form
from nlpeval.ui.labs.cases.grid import case_grid
from nlpeval.ui.prose import note, plain
from nlpeval.ui.state.cases import GUESS_FIRST, SUMMARY, CaseState
from nlpeval.ui.state.session import PageState
from nlpeval.ui.widgets.controls import button, entry, flat, page_header, segments, undo_buttons
from nlpeval.ui.widgets.options import option_widget
from nlpeval.utils.wording import listed

DEFAULT_METRICS = [name for name in LIGHT if name != "cider"]  # CIDEr-D needs a whole corpus.


def metrics_menu() -> Sequence[str]:
    """Show the choice of metrics. It is not in the address, so no link can load a model."""
    state = PageState.named("case-metrics")
    chosen, choose = state.get_all("metrics") or DEFAULT_METRICS, partial(state.set_all, "metrics")
    with st.popover("Metrics", **flat("tune")).container(width=480):
        option_widget(TEXT_METRICS, chosen, choose, key="cases:metrics")
        neural = {
            name: metric.title
            for name, metric in METRICS.items()
            if metric.neural and metric.available and not metric.needs_source and name not in chosen
        }
        if neural:
            button(f"Add {listed(neural.values())}", choose, [*chosen, *neural])
            note("Each of these loads a language model, which is downloaded on first use.")
    return chosen


state = CaseState.named("cases").enter()
with page_header("Failure cases"):
    entry(st.toggle, "Guess first", state.flag(GUESS_FIRST), state.set_guess_first)
    metrics = metrics_menu()
    case_form("Add a case", "add", state, None)
    undo_buttons(state.history)
    note("Sentences that are easy for people to rank, but that a metric may rank wrongly.")
titles = {key: plain(name) for key, name in state.names.items()}
titles[SUMMARY] = ":material/grid_on: All cases"
segments("Case", titles, state.key, state.open, widget=st.pills, wrap=True)
if state.key == SUMMARY:
    case_grid(state, parse_specs(metrics))
else:
    case_view(state, parse_specs(metrics))
