from functools import partial
from operator import setitem

import streamlit as st

from nlpeval.metrics.options import TEXT_METRICS
from nlpeval.metrics.registry import LIGHT, METRICS, parse_specs
from nlpeval.ui.labs.cases import editor as cases
from nlpeval.ui.labs.cases.grid import case_grid, show_opened_case
from nlpeval.ui.labs.cases.story import story
from nlpeval.ui.state import casework
from nlpeval.ui.widgets.binding import bound_box
from nlpeval.ui.widgets.prose import note
from nlpeval.ui.workbench.controls.options import option_widget
from nlpeval.utils.wording import listed

# No link holds the metrics, so none can make the server load a model.
CHOSEN = "cases:metrics"
USUAL = [name for name in LIGHT if name != "cider"]  # It needs a corpus, and a case stands alone.


def metrics_menu() -> list[str]:
    chosen = list(st.session_state.get(CHOSEN, USUAL))
    choose = partial(setitem, st.session_state, CHOSEN)
    with st.popover("Metrics", icon=":material/tune:", type="tertiary"), st.container(width=480):
        option_widget(TEXT_METRICS, chosen, choose, key=f"{CHOSEN}:list")
        neural = {
            name: metric.title
            for name, metric in METRICS.items()
            if metric.neural and metric.available and not metric.needs_source and name not in chosen
        }
        if neural:
            st.button(f"Add {listed(neural.values())}", on_click=choose, args=([*chosen, *neural],))
            note("Each loads a language model, which is downloaded the first time.")
    return chosen


work = casework.enter()
with st.container(horizontal=True, vertical_alignment="center", key="header"):
    st.title("Failure cases", anchor=False, width="content")
    st.toggle("Guess first", **bound_box("cases:guess", work.guess_first, work.set_guess_first))
    metrics = metrics_menu()
    cases.add_menu(work)
    note("Sentences that any reader can rank, and that a metric may not.")
cases.choose(work)
if work.key == casework.SUMMARY:
    case_grid(work, parse_specs(metrics))
else:
    story(work, parse_specs(metrics))
show_opened_case()
