from functools import partial

import streamlit as st

from nlpeval.tasks.squad import scoring as squad
from nlpeval.tasks.squad.reading import ROLES
from nlpeval.ui import analysis, data, page, samples
from nlpeval.ui import squad as views

SLOTS = (
    data.Slot("gold", "Gold data", "SQuAD's JSON, or Hugging Face rows."),
    data.Slot(
        "predictions",
        "Predictions",
        "A map from id to answer, for each system. The first is the baseline.",
        several=True,
    ),
    data.Slot(
        "no_answer_scores",
        "No-answer scores",
        "A map from id to number. Start its name with its system's.",
        several=True,
        required=False,
    ),
)

page.header(
    "SQuAD", "Where a reading model goes wrong, and whether it knows when there is no answer."
)
bar = page.toolbar()
given = data.choose("squad", SLOTS, {"Sample": samples.SQUAD}, ROLES, beside=bar)
with bar.popover("Settings", icon=":material/tune:"):
    abstain = st.text_input(
        "A prediction that means no answer",
        given.setting("abstain", ""),
        key=f"{given.place}:abstain",
        placeholder="unanswerable",
        **page.KEPT,
    )
files = given.one("gold"), given.files["predictions"], given.several("no_answer_scores")
reading = given.cached(abstain, lambda: squad.load(*files, abstain, given.columns))

tabs: dict[str, analysis.Tab] = {"Kinds of error": views.errors}
threshold = None
if any(own.no_answer_scores for own in reading.systems.values()):
    key = given.key("threshold")
    threshold = st.session_state.get(key, given.setting("threshold", squad.DEFAULT_THRESHOLD))
    tabs["Threshold"] = partial(views.threshold, reading, key, threshold)
tabs["Why 2.0?"] = views.teaching
evaluation = given.cached((abstain, threshold), lambda: reading.evaluate(threshold))
analysis.analyse(evaluation, given, tabs, partial(views.describe_question, reading.gold))
