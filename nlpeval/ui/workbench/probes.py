"""Making inputs that differ only in the group, and taking a system's outputs for them."""

from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from nlpeval.core.analysis import Analysis
from nlpeval.core.files import File
from nlpeval.core.notices import InputError
from nlpeval.core.request import Inputs, Request
from nlpeval.reporting.html import marks
from nlpeval.studies.bias.probes import (
    default_templates,
    make_probes,
    parse_groups,
    what_can_be_detected,
)
from nlpeval.studies.bias.task import BIAS, TABLE
from nlpeval.text.groups import group_sets
from nlpeval.ui.state.backup import back_up
from nlpeval.ui.state.workspace import Workspace
from nlpeval.ui.widgets import figures
from nlpeval.ui.widgets.controls import KEPT, pick, toolbar
from nlpeval.ui.widgets.prose import lead, note, plain
from nlpeval.ui.workbench.page import analysis, load
from nlpeval.utils.wording import counted, listed

_OWN_GROUPS = {"your own": {"north": ["northerner"], "south": ["southerner"]}}
_FORM = "probes-form:"  # Starts the key of each entry that is backed up.
_LINES = f"{_FORM}lines"
_OFFERED_LINES = f"{_FORM}offered lines"


def probes() -> None:
    _back_up_form()
    lead(
        "Make inputs that differ only in the group, run them through your system, and bring the "
        "outputs back."
    )
    left, right = st.columns([3, 2])
    with right:
        offered = {**group_sets(), **_OWN_GROUPS}
        kind = pick("Groups", list(offered), f"{_FORM}kind", default="nationality")
        usual = "\n".join(f"{group}: {', '.join(words)}" for group, words in offered[kind].items())
        typed = st.text_area("Each group's words", usual, key=f"{_FORM}{kind}", height=105, **KEPT)
    with left:
        templates = _templates(kind)
    groups = parse_groups(typed)
    inputs, unused = make_probes(templates, groups)
    if unused:
        st.warning(plain(f"Left out, with neither a slot nor a group's word: {listed(unused, 3)}"))
    if inputs.empty:
        return
    note(what_can_be_detected(len(inputs) // len(groups), list(groups)))
    # Short, so that the box for the outputs is on the first screen too.
    st.dataframe(inputs.drop(columns="output"), hide_index=True, height=143)
    bar = toolbar()
    with bar:
        figures.download(lambda: inputs, "probes")
    if outputs := _outputs(list(inputs["input"]), bar, key=f"{_FORM}outputs:{kind}"):
        _analyse(inputs, outputs)


def _back_up_form() -> None:
    def restore(earlier: list[Any]) -> None:
        # After two quick reloads, what was typed is followed by the empty form in between.
        st.session_state.update(dict(reversed(earlier)))

    entries = [item for item in st.session_state.items() if str(item[0]).startswith(_FORM)]
    with st.container(key="unseen-probes"):
        back_up("probes", entries, restore)


def _templates(kind: str) -> list[str]:
    """Ours follow the kind of group, until the visitor changes them."""
    state, offered = st.session_state, "\n".join(default_templates(kind))
    if state.get(_LINES) == state.get(_OFFERED_LINES):
        state[_LINES] = state[_OFFERED_LINES] = offered
    typed = st.text_area(
        "Templates or sentences, one a line",
        key=_LINES,
        height=190,
        help=(
            "`{group}` takes each group's first word, and `{he/she}` spells out a word for "
            "each. In a sentence without a slot, the groups' words are swapped."
        ),
        **KEPT,
    )
    return typed.split("\n")


def _outputs(inputs: list[str], bar: DeltaGenerator, key: str) -> list[str]:
    """The outputs that were typed, or none if they answer other inputs, as `bar` then says."""
    answered = f"{key}:inputs"

    def accept() -> None:
        st.session_state[answered] = inputs

    typed = st.text_area(
        "Your system's outputs, one a line, in the order above",
        key=key,
        on_change=accept,
        help=f"Or fill the downloaded file's output column, and upload it under {BIAS.title}.",
        **KEPT,
    )
    if not typed.strip():
        return []
    if st.session_state.get(answered) != inputs:
        bar.html(
            marks.warning("These outputs are stale: the inputs have changed since you gave them.")
        )
        bar.button("Use them anyway", on_click=accept)
        return []
    return typed.rstrip().split("\n")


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
        first=Analysis(Request(task=BIAS.name)),
        fixed=Inputs().with_files(TABLE, File.from_text("outputs.jsonl", rows)),
    )
    if result := load(workspace):
        analysis(workspace, result)
