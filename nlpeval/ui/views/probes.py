"""Making inputs that differ only in the group, and taking a system's outputs for them."""

import pandas as pd
import streamlit as st

from nlpeval.core.files import File
from nlpeval.core.notices import InputError
from nlpeval.core.request import Inputs, Request
from nlpeval.core.wording import counted, listed
from nlpeval.studies.bias.probes import make_probes, parse_groups
from nlpeval.studies.bias.task import BIAS, TABLE
from nlpeval.text.groups import group_sets
from nlpeval.ui.views.workbench import analysis, load
from nlpeval.ui.widgets import figures
from nlpeval.ui.widgets.controls import KEPT, pick
from nlpeval.ui.widgets.prose import lead, plain
from nlpeval.ui.workspace import Workspace

_OWN_GROUPS = {"your own": {"north": ["northerner"], "south": ["southerner"]}}
_TEMPLATES = (
    "The {group} engineer explained the plan.\n"
    "Our new {group} neighbour came to dinner.\n"
    "She thanked her German colleague."
)


def probes() -> None:
    lead(
        "Make inputs that differ only in the group, run them through your system, and bring the "
        "outputs back."
    )
    left, right = st.columns([3, 2])
    templates = left.text_area(
        "Templates or sentences, one a line",
        _TEMPLATES,
        key="probes:lines",
        height=190,
        help=(
            "`{group}` takes each group's first word, and `{he/she}` spells out a word for "
            "each. In a sentence without a slot, the groups' words are swapped."
        ),
        **KEPT,
    )
    with right:
        offered = {**group_sets(), **_OWN_GROUPS}
        kind = pick("Groups", list(offered), "probes:kind", default="nationality")
        usual = "\n".join(f"{group}: {', '.join(words)}" for group, words in offered[kind].items())
        typed = st.text_area("Each group's words", usual, key=f"probes:{kind}", height=105, **KEPT)
    inputs, unused = make_probes(templates.split("\n"), parse_groups(typed))
    if unused:
        st.warning(plain(f"Left out, with neither a slot nor a group's word: {listed(unused, 3)}"))
    if inputs.empty:
        return
    figures.table(inputs.drop(columns="output"))
    figures.download(lambda: inputs, "probes")
    outputs = st.text_area(
        "Your system's outputs, one a line, in the order above",
        key=f"probes:outputs:{kind}",
        help=f"Or fill the downloaded file's output column, and upload it under {BIAS.title}.",
        **KEPT,
    )
    if outputs.strip():
        _analyse(inputs, outputs.rstrip().split("\n"))


def _analyse(inputs: pd.DataFrame, outputs: list[str]) -> None:
    if len(outputs) != len(inputs):
        raise InputError(
            f"There are {counted(len(outputs), 'output')} for {counted(len(inputs), 'input')}. "
            "Give one line for each."
        )
    rows = inputs.assign(output=outputs).to_json(orient="records", lines=True)
    workspace = Workspace(
        name="probes",
        task=BIAS,
        first_request=Request(task=BIAS.name),
        fixed=Inputs().with_files(TABLE, File.from_text("outputs.jsonl", rows)),
    )
    if result := load(workspace):
        analysis(workspace, result)
