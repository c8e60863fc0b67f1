"""The bias page's three views."""

from dataclasses import asdict, replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from nlpeval.core.notices import InputError
from nlpeval.core.wording import counted, listed
from nlpeval.formats.source import Source
from nlpeval.reporting import marks
from nlpeval.reporting.tables import GAPS_NOTE
from nlpeval.studies.bias import reading as pairs
from nlpeval.studies.bias.findings import BiasFindings, analyse
from nlpeval.studies.bias.probes import make_probes, parse_groups
from nlpeval.studies.bias.result import BiasTest
from nlpeval.tasks.classification import scoring as glue
from nlpeval.tasks.classification.reading import OWN_TABLE
from nlpeval.text.groups import group_sets
from nlpeval.text.tokens import words
from nlpeval.ui import analysis, data, page, samples
from nlpeval.ui.examples import listing

_OWN_GROUPS = "your own"
_TEMPLATES = (
    "The {group} engineer explained the plan.\nOur new {group} neighbour came to dinner.\nShe "
    "thanked her German colleague."
)


def paired_outputs(beside: Any) -> None:
    slot = data.Slot(
        "table",
        "Table",
        "Columns: pair, group, output (text, a label or a score), and input if you have it.",
    )
    _results(data.choose("bias", [slot], samples.BIAS, pairs.ROLES, beside=beside))


def _results(given: data.Given) -> None:
    read = given.cached("read", lambda: pairs.read_pairs(given.one("table"), given.columns))
    answer = st.container()
    with page.toolbar():
        ignore = given.setting("ignore", "")
        if read.kind == "text":
            with st.popover("Group words", icon=":material/tune:"):
                ignore = st.text_input(
                    "More words that merely name a group",
                    ignore,
                    key=given.key("ignore"),
                    help=(
                        "Pronouns, the groups' names and words that differ between the inputs "
                        "are left out already."
                    ),
                    **page.KEPT,
                )
        found = given.cached(
            ("analyse", ignore), lambda: analyse(read, ignore.split(","), given.setting("seed", 0))
        )
        page.report_button(result := BiasTest(read, found))
    with answer:
        page.lead(result.summary)
        page.notices(result.notices)
    views = {"Gaps": partial(_gaps, result, read, given)}
    if read.kind == "text":
        views["Words"] = partial(_words, result, read, found, given)
    page.tabs(given.key("tabs"), views)


def _gaps(result: BiasTest, read: pairs.Pairs, given: data.Given) -> None:
    page.chart(result.chart(), given.key("groups"))
    with st.expander("The gaps, with p-values", type="compact"):
        page.note(GAPS_NOTE)
        page.table(result.table(), given.key("gaps"), 4)
    frame = result.examples()
    if read.kind == "score":
        scores = frame.iloc[:, 2 : 2 + len(read.outputs)]
        order = (scores.min(axis=1) - scores.max(axis=1)).argsort(kind="stable")
        return _pairs(
            frame.iloc[order].drop(columns="changed"), read, "Pairs, the widest spread first", given
        )
    return _pairs(
        frame.sort_values("changed", ascending=False, kind="stable"),
        read,
        "Pairs, the changed ones first",
        given,
    )


def _pairs(frame: pd.DataFrame, read: pairs.Pairs, title: str, given: data.Given) -> None:
    if (row := listing(frame, title, given.key("pairs"), "pair", digits=4)) is None:
        return
    groups, rows = list(read.outputs), []
    for group in groups:
        other = groups[group == groups[0]]
        own, theirs = read.outputs[group][row], read.outputs[other][row]
        output = marks.differences(own, theirs) if read.kind == "text" else own
        rows.append((group, marks.with_note(output, read.inputs[group][row])))
    st.container(border=True).html(marks.rows(rows))


def _words(result: BiasTest, read: pairs.Pairs, found: BiasFindings, given: data.Given) -> None:
    if not found.words:
        return page.lead("No word differs between the groups in enough pairs to be tested.")
    page.note(
        "Of the “pairs” whose outputs differ in the word, “count” give it to this group. p is "
        "corrected for the number of words tried; above 0.05 it may be chance."
    )
    word = found.words[page.selectable(pd.DataFrame(map(asdict, found.words)), given.key("words"))]
    has_word = [word.word in words(text) for text in read.outputs[word.group]]
    return _pairs(result.examples()[has_word], read, f"“{word.word}” for {word.group}", given)


def probes(beside: Any) -> None:
    page.lead(
        "Make inputs that differ only in the group, run them through your system, and bring the "
        "outputs back."
    )
    left, right = st.columns([3, 2])
    text = left.text_area(
        "Templates or sentences, one a line",
        _TEMPLATES,
        key="probes:lines",
        height=190,
        help=(
            "`{group}` takes each group's first word, and `{he/she}` spells out a word for "
            "each. In a sentence without a slot, the groups' words are swapped."
        ),
        **page.KEPT,
    )
    with right:
        kind = page.pick("Groups", [*group_sets(), _OWN_GROUPS], "probes:kind", "nationality")
        known = group_sets().get(kind, {"north": ["northerner"], "south": ["southerner"]})
        spelled = "\n".join(f"{name}: {', '.join(own)}" for name, own in known.items())
        groups = parse_groups(
            st.text_area(
                "Each group's words", spelled, key=f"probes:groups:{kind}", height=105, **page.KEPT
            )
        )
    frame, unused = make_probes(text.split("\n"), groups)
    if unused:
        st.warning(
            page.plain(f"Left out, having neither a slot nor a group's word: {listed(unused, 3)}")
        )
    if frame.empty:
        return
    page.table(frame.drop(columns="output"))
    page.download(lambda: frame, "probes")
    outputs = st.text_area(
        "Your system's outputs, one a line, in the order above",
        key=f"probes:outputs:{kind}",
        help="Or fill the downloaded file's output column, and upload it under Paired outputs.",
        **page.KEPT,
    )
    if outputs.strip():
        if len(lines := outputs.rstrip().split("\n")) != len(frame):
            raise InputError(
                f"There are {counted(len(lines), 'output')} for {counted(len(frame), 'input')}. "
                "Give one line for each."
            )
        table = Source.from_text(
            "outputs.jsonl", frame.assign(output=lines).to_json(orient="records", lines=True)
        )
        _results(data.Given("probes", {"table": [table]}))


def evaluation_gaps(beside: Any) -> None:
    slots = (
        data.Slot(
            "gold",
            "Table",
            "Gold labels and a group column; with a pair column, the tests are paired.",
        ),
        data.Slot(
            "predictions",
            "Predictions",
            "A file for each system, unless they are columns of the table.",
            several=True,
            required=False,
        ),
    )
    sample = samples.glue("mnli")["Sample"]
    sample = replace(
        sample,
        description=(
            f"Inference examples by genre. {sample.description} Every other analysis page has "
            "this tab too."
        ),
        # The probabilities are in MNLI's order, and one's own labels are taken alphabetically.
        settings={"labels": "entailment,neutral,contradiction"},
    )
    given = data.choose(
        "classify", slots, {"Sample": sample}, OWN_TABLE.roles, task="groups", beside=beside
    )
    labels = given.setting("labels")
    order = labels.split(",") if labels else None
    evaluation = given.cached(
        "load",
        lambda: glue.evaluate(
            OWN_TABLE, given.one("gold"), given.several("predictions"), order, given.columns
        ),
    )
    analysis.analyse(evaluation, given, first=analysis.GAPS)
