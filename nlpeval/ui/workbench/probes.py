"""The form that makes bias probes (inputs that differ only in a group) and takes their outputs."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from nlpeval.core.files import File
from nlpeval.core.notices import InputError
from nlpeval.core.request import Inputs, Request
from nlpeval.store.saved.analysis import Analysis
from nlpeval.studies.bias.probes import (
    default_templates,
    make_probes,
    parse_groups,
    what_can_be_detected,
)
from nlpeval.studies.bias.task import BIAS, TABLE
from nlpeval.text.groups import group_sets
from nlpeval.ui.prose import lead, note, plain, warning
from nlpeval.ui.state.session import PageState
from nlpeval.ui.state.workspace import Workspace
from nlpeval.ui.widgets import figures
from nlpeval.ui.widgets.controls import button, dropdown, entry, row
from nlpeval.ui.workbench.page import score, show_analysis
from nlpeval.utils.wording import counted, listed

_OWN_GROUPS = {"your own": {"north": ["northerner"], "south": ["southerner"]}}
_TEMPLATE_HELP = (
    "`{group}` is replaced by each group's first word. `{he/she}` lists one word for each group. "
    "In a sentence without braces, the groups' words are swapped."
)


def probes() -> None:
    """Draw the form and, once it has a system's outputs, their analysis."""
    form = PageState.named("probe-form")

    def restore(earlier: list[Any]) -> None:
        for values in reversed(earlier):
            form.values = {**values, **form.values}

    def text_area(label: str, name: str, default: str, **style: Any) -> str:
        entry(st.text_area, label, form.get(name, default), partial(form.set, name), **style)
        return form.get(name, default)

    form.back_up([form.values], restore)
    lead(
        "Make inputs that differ only in the group that they mention. Run your system on them, "
        "and paste its outputs below."
    )
    left, right = st.columns([3, 2])
    with right:
        offered = {**group_sets(), **_OWN_GROUPS}
        kind = form.choice("kind", offered, "nationality")
        dropdown("Groups", list(offered), kind, partial(form.set, "kind"), width=230)
        usual = "\n".join(f"{group}: {', '.join(words)}" for group, words in offered[kind].items())
        typed_groups = text_area("Each group's words", f"groups:{kind}", usual, height=105)
    with left:
        label, usual = "Templates or sentences, one per line", "\n".join(default_templates(kind))
        templates = text_area(label, "templates", usual, height=190, help=_TEMPLATE_HELP)
    groups = parse_groups(typed_groups)
    inputs, unused = make_probes(templates.split("\n"), groups)
    if unused:
        lines = listed(unused, 3)
        st.warning(
            plain(f"These lines have no braces and no group's word, and are unused: {lines}")
        )
    if inputs.empty:
        return
    note(what_can_be_detected(len(inputs) // len(groups), list(groups)))
    # The table is short, so that the box for the outputs is on the first screen too.
    st.dataframe(inputs.drop(columns="output"), hide_index=True, height=143)
    toolbar = row(vertical_alignment="bottom")
    with toolbar:
        figures.download(lambda: inputs, "probes")
    if outputs := _outputs(form, f"outputs:{kind}", list(inputs["input"]), toolbar):
        _analyse(inputs, outputs)


def _outputs(
    form: PageState, name: str, inputs: Sequence[str], toolbar: DeltaGenerator
) -> list[str]:
    """Return the typed outputs. If they were given for other inputs, warn and return none."""

    def accept(text: str) -> None:
        form.set(name, text)
        form.set_all(f"{name}:inputs", inputs)

    label, typed = "Your system's outputs, one per line, in the order above", form.get(name)
    hint = f"Or fill in the output column of the downloaded file, and upload it under {BIAS.title}."
    entry(st.text_area, label, typed, accept, help=hint)
    if not typed.strip():
        return []
    if form.get_all(f"{name}:inputs") != inputs:
        with toolbar:
            warning("These outputs are out of date: the inputs have changed since you gave them.")
            button("Use them anyway", accept, typed)
        return []
    return typed.rstrip().split("\n")


def _analyse(inputs: pd.DataFrame, outputs: list[str]) -> None:
    if len(outputs) != len(inputs):
        raise InputError(
            f"You gave {counted(len(outputs), 'output')} for {counted(len(inputs), 'input')}. "
            "Give one line for each input."
        )
    rows = inputs.assign(output=outputs).to_json(orient="records", lines=True)
    workspace = Workspace.named("probes", Analysis(Request(task=BIAS.name)))
    workspace.fixed = Inputs().with_files(TABLE, File.from_text("outputs.jsonl", rows))
    if result := score(workspace):
        show_analysis(workspace, result)
