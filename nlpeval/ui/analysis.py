"""The analysis that every evaluation gets: the answer, then slices, findings, systems and gaps."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial

import streamlit as st

from nlpeval.analysis.estimates import TESTS, Method
from nlpeval.analysis.slices import feature_names, overall
from nlpeval.core.evaluation import Evaluation
from nlpeval.core.wording import figure, span
from nlpeval.reporting import marks
from nlpeval.reporting.scores import Scores
from nlpeval.ui import page, slices, systems
from nlpeval.ui.data import Given
from nlpeval.ui.examples import View, describe_plainly

Tab = Callable[[View], None]
SLICES, SYSTEMS, GAPS = "Slices", "Scores", "Group gaps"
_MAX_METRICS, _MAX_SYSTEMS = 6, 4  # Cards; the rest are under Scores.


def analyse(
    evaluation: Evaluation,
    given: Given,
    own_tabs: Mapping[str, Tab] | None = None,
    describe: Callable[[View, int], Iterable[tuple[str, str]]] = describe_plainly,
    first: str = SLICES,
) -> None:
    answer, bar = st.container(), page.toolbar()
    names = [system.name for system in evaluation.systems]
    with bar:
        titles = {key: evaluation.measures(key)[0].title for key in evaluation.metrics}
        metric = page.pick(
            "Metric", list(titles), given.key("metric"), width=190, format_func=titles.get
        )
        system = evaluation.system(
            page.pick(
                "System in focus",
                names,
                given.key("system"),
                help="Whose slices and errors are shown, and who is set against the baseline.",
            )
        )
        with st.popover("Statistics", icon=":material/tune:"):
            baseline = page.pick("Baseline", names, given.key("baseline"))
            test = page.pick("Paired test", TESTS, given.key("test"), given.setting("test"))
            seed = st.number_input(
                "Seed", 0, value=given.setting("seed", 0), key=given.key("seed"), **page.KEPT
            )
        view = View(
            evaluation,
            given,
            metric,
            system,
            Method(int(seed), test, names.index(baseline)),
            describe,
        )
        result = Scores(evaluation, view.method, metric)
        page.report_button(result)
    with answer:
        with page.working("Resampling"):
            summary = result.summary
        page.lead(summary)
        st.html(marks.cards(_cards(view)))
        page.notices(result.notices)
    with page.working("Describing the examples"):
        sliceable = bool(feature_names(evaluation))
    tabs: dict[str, Tab] = (
        {SLICES: slices.slices, "Weak slices": slices.findings} if sliceable else {}
    )
    tabs |= {**(own_tabs or {}), SYSTEMS: systems.scores}
    tabs |= {"Wins and losses": systems.wins_and_losses} if len(names) > 1 else {}
    tabs |= {GAPS: slices.gaps} if sliceable else {}
    ordered = sorted(tabs, key=lambda name: name != first)
    page.tabs(given.key(f"tabs:{first}"), {name: partial(tabs[name], view) for name in ordered})


def _cards(view: View) -> list[marks.Card]:
    """The only system on its first metrics, or the baseline and the best others on the chosen."""
    found, systems = overall(view.evaluation, view.method), view.evaluation.systems

    def card(number: int, key: str) -> marks.Card:
        system = systems[number]
        score, measure = found[system.name][key].score, system.measures[key]
        value, interval = (
            figure(score.value, measure.digits),
            span(score.low, score.high, measure.digits),
        )
        if len(systems) == 1:
            return marks.Card(measure.title, value, interval, number)
        return marks.Card(
            system.name, value, f"{measure.title}{interval and f', {interval}'}", number
        )

    if len(systems) == 1:
        return [card(0, key) for key in list(view.system.measures)[:_MAX_METRICS]]
    return [card(n, view.metric) for n in [view.method.baseline, *view.challengers][:_MAX_SYSTEMS]]
