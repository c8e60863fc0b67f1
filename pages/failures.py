from functools import partial

import streamlit as st

from nlpeval.metrics.options import TEXT_METRICS
from nlpeval.metrics.registry import LIGHT, parse_specs
from nlpeval.ui.frame import script
from nlpeval.ui.views import cases, lab_state
from nlpeval.ui.views.alignment import alignment
from nlpeval.ui.views.case_grid import case_grid
from nlpeval.ui.views.experiments import experiment
from nlpeval.ui.views.metric_sentences import glossary
from nlpeval.ui.views.verdicts import verdicts
from nlpeval.ui.widgets.controls import tabs, toolbar
from nlpeval.ui.widgets.options import kept_option
from nlpeval.ui.widgets.prose import header, note

header(
    "Failure cases",
    "A metric passes a case when every acceptable candidate beats every wrong one. A tie fails.",
)
grid = st.container()
with st.expander("Metrics", type="compact"):
    metrics = kept_option(TEXT_METRICS, LIGHT, key="cases:metrics")
    glossary()
specs = parse_specs(metrics)
with grid:
    case_grid(cases.gallery(), specs)

with toolbar():
    case = cases.choose()
    references, candidates = case.contrast.references, case.contrast.candidates
    if st.button("Open in the lab", icon=":material/science:"):
        lab_state.open_in_lab(references, candidates)
        st.switch_page(script("bleu"))
note(case.lesson)
views = {"Verdicts": partial(verdicts, case, specs)}
if case.control:
    views["Experiment"] = partial(experiment, case, specs)
views["Word alignment"] = partial(alignment, candidates, references, lang=case.lang, key="cases")
tabs("cases:tabs", views)
