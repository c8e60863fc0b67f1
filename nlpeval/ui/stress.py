"""The stress test: a heat map of metric × perturbation that opens its examples."""

from typing import Any

import streamlit as st

from nlpeval.formats.systems import by_system
from nlpeval.reporting import marks
from nlpeval.studies.stress import sensitivity as stress
from nlpeval.studies.stress.contrasts import Trial
from nlpeval.studies.stress.result import VIEWS, StressTest
from nlpeval.tasks.generation.scoring import parse_specs
from nlpeval.ui import data, metrics, page, samples
from nlpeval.ui.examples import listing

_SLOTS = (
    data.Slot(
        "files",
        "Text or challenge sets",
        "A sentence a line; a table of reference and candidate; a table of reference, good, bad "
        "and phenomenon; or DEMETR's files.",
        several=True,
    ),
)


def stress_test(beside: Any) -> None:
    given = data.choose("stress", _SLOTS, {"Sample": samples.STRESS}, stress.ROLES, beside=beside)
    bar, names, tokenize, lang = metrics.toolbar(given)
    seed = int(
        bar.number_input(
            "Seed", 0, value=given.setting("seed", 0), key="stress:seed", width=120, **page.KEPT
        )
    )
    found, told = given.cached(
        ("read", lang, seed),
        lambda: stress.read_contrasts(by_system(given.files["files"]), lang, seed, given.columns),
    )
    trial = given.cached((tokenize, lang, seed), lambda: Trial(found, tokenize, lang))
    result = StressTest(trial, parse_specs(names), told)
    with page.working("Scoring"):
        summary = result.summary
    page.lead(summary)
    with bar:
        page.report_button(result)
    page.notices(result.notices)
    table = result.table()
    views = [view for view in VIEWS if table[view].notna().any()] or list(VIEWS)
    view = page.choice("Show", views, given.key("view"), format_func=VIEWS.get)
    clicked = page.clickable(result.chart(view), given.key(f"cells:{names}"), range(len(table)))
    page.download(lambda: table, "stress:table")
    if clicked is None:
        return page.note(
            "A change is noticed when it makes the score strictly worse. The synonyms and "
            "antonyms come from WordNet, which METEOR and meaning use too. Click a cell for its "
            "examples."
        )
    metric, name = table.loc[clicked, ["metric", "perturbation"]]
    frame = result.examples()
    frame = (
        frame[frame["perturbation"] == name]
        .drop(columns="perturbation")
        .sort_values(f"{metric} cost")
    )
    if (
        row := listing(
            frame, f"{name}, the cheapest under {metric} first", given.key("examples"), "example"
        )
    ) is not None:
        own = trial.contrasts[row]
        good, changed = own.acceptable[0], own.wrong[0]
        st.container(border=True).html(
            marks.rows(
                [
                    ("reference", own.references[0]),
                    ("good", marks.differences(good, changed)),
                    ("changed", marks.differences(changed, good)),
                ]
            )
        )
    return None
