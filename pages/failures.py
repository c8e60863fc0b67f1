from collections import Counter
from functools import partial

import streamlit as st

from nlpeval.core.wording import listed
from nlpeval.metrics.registry import LIGHT
from nlpeval.tasks.generation.scoring import parse_specs
from nlpeval.ui import cases, contrasts, lab_state, metrics, page

page.header(
    "Failure cases",
    "A metric passes a case when every acceptable candidate beats every wrong one. A tie fails.",
)
gallery = cases.gallery()
answer = st.container()
with st.expander("Metrics", type="compact"):
    specs = parse_specs(metrics.choose_metrics("cases:metrics", LIGHT))
    metrics.glossary()
with answer:
    with page.working("Scoring"):
        passed = Counter(
            {
                s.title: sum(
                    contrasts.judge(c.contrast, c.lang, s.key).outcome == "passes" for c in gallery
                )
                for s in specs
            }
        )
    most = max(passed.values())
    best = [title for title, count in passed.items() if count == most]
    page.lead(
        f"BLEU passes {passed['BLEU']} of {len(gallery)} cases. " * ("BLEU" in passed)
        + f"Best is {listed(best)}, with {most}."
    )
    cases.follow_click(contrasts.grid(gallery, specs))
    page.note(
        "The figure is the margin: the worst acceptable candidate's lead over the best wrong "
        "one. Click a cell to open its case."
    )

with page.toolbar():
    case = cases.choose()
    to_lab = st.button("Open in the lab", icon=":material/science:")
if to_lab:
    lab_state.open_in_lab(case.contrast.references, case.contrast.candidates)
    st.switch_page(page.script("bleu"))
page.note(case.lesson)
views = {"Verdicts": partial(contrasts.verdicts, case, specs)}
if case.control:
    views["Experiment"] = partial(contrasts.experiment, case, specs)
views["Word alignment"] = partial(
    contrasts.alignment, case.contrast.candidates, case.contrast.references, case.lang, "cases"
)
page.tabs("cases:tabs", views)
