from dataclasses import replace

import streamlit as st

from nlpeval.store import opened as launch
from nlpeval.tasks.classification import average as glue_average
from nlpeval.tasks.classification import scoring as glue
from nlpeval.tasks.classification.reading import OWN_TABLE, tasks
from nlpeval.ui import analysis, data, page, samples
from nlpeval.ui import glue as views

OVERVIEW, ALL = "overview", "all"
TASKS = {OWN_TABLE.name: OWN_TABLE} | tasks()
TITLES = {OVERVIEW: "Overview of the tasks", ALL: "All tasks, with the average"} | {
    n: t.title for n, t in TASKS.items()
}
GOLD = data.Slot("gold", "Gold data", "The original layout, Hugging Face rows, or your own table.")
PREDICTIONS = data.Slot(
    "predictions",
    "Predictions",
    "A file for each system: labels, probabilities or logits. None if they are columns of the "
    "gold data.",
    several=True,
    required=False,
)

page.header(
    "GLUE and SuperGLUE",
    "Where a classifier goes wrong, on every task of both benchmarks or on your own labels.",
)
opened = launch.opened("glue", "classify")
with (bar := page.toolbar()):
    name = page.pick(
        "Task",
        list(TITLES),
        "glue:task",
        opened.get("task", opened.get("command", "mnli")),
        260,
        format_func=TITLES.get,
    )

if name == OVERVIEW:
    views.overview()
elif name == ALL:
    hint = "Zips, or files named after their tasks, such as CoLA.tsv."
    slots = [replace(slot, help=hint, several=True, required=True) for slot in (GOLD, PREDICTIONS)]
    given = data.choose("glue", slots, {"Sample": samples.GLUE_AVERAGE}, task=ALL, beside=bar)
    evaluation = given.cached(
        ALL, lambda: glue_average.evaluate_all(given.files["gold"], given.files["predictions"])
    )
    analysis.analyse(evaluation, given)
else:
    task = TASKS[name]
    if task.asks:
        page.note(f"{task.asks} {task.example}")
    command, own = ("classify", None) if task is OWN_TABLE else ("glue", name)
    slots = [
        GOLD,
        replace(PREDICTIONS, required=st.session_state.get(f"glue:{name}:origin") == data.PUBLIC),
    ]
    given = data.choose(command, slots, samples.glue(name), task.roles, task=own, beside=bar)
    labels = given.setting("labels", "")
    if name not in ("stsb", "record"):
        with bar.popover("Label order", icon=":material/tune:"):
            labels = st.text_input(
                "What the predictions' 0, 1, 2 stand for",
                labels,
                key=given.key("labels"),
                placeholder=",".join(task.labels),
                **page.KEPT,
            )
    order = labels.split(",") if labels.strip() else None
    evaluation = given.cached(
        labels,
        lambda: glue.evaluate(
            task, given.one("gold"), given.several("predictions"), order, given.columns
        ),
    )
    analysis.analyse(evaluation, given, views.own_tabs(evaluation))
