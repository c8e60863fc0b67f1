"""Metrics side by side: on a corpus, rated or not, and on a few sentences."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from nlpeval.core.arrays import defined
from nlpeval.core.measure import Measure, mean_of
from nlpeval.core.memo import Memo
from nlpeval.core.notices import InputError
from nlpeval.core.wording import figure, shortened
from nlpeval.formats.systems import by_system
from nlpeval.metrics.registry import LIGHT
from nlpeval.reporting import marks
from nlpeval.reporting.export import cell_text
from nlpeval.reporting.plots import Cell, heat_map, pair_matrix, scatter
from nlpeval.studies.correlation import reading as ratings
from nlpeval.studies.correlation.agreement import STATISTICS, Study, rank_shares
from nlpeval.studies.correlation.result import Correlations
from nlpeval.tasks.generation.reading import read_segments
from nlpeval.tasks.generation.scoring import parse_specs, sentence_corpus
from nlpeval.ui import contrasts, data, metrics, page, samples
from nlpeval.ui.examples import listing

_RATED_SLOTS = (
    data.Slot(
        "table",
        "Table or candidates",
        "A table of system, segment, reference, candidate and score; other numeric columns "
        "count as metrics. Or candidate files, with references.",
        several=True,
    ),
    data.Slot(
        "references",
        "References",
        "Only with candidate files: a file for each reference.",
        several=True,
        required=False,
    ),
)


def _read(given: data.Given) -> ratings.Ratings:
    if references := given.several("references"):
        own = read_segments(by_system(given.files["table"]), references)
        rows = [
            {"system": name, "segment": number, "candidate": text, "references": wanted}
            for name, texts in own.systems.items()
            for number, (text, wanted) in enumerate(zip(texts, own.references, strict=True), 1)
        ]
        return replace(ratings.read_ratings(rows, need_human=False), notices=own.notices)
    if len(given.files["table"]) > 1:
        raise InputError(
            "There are several files and no references. Give one table, or add the references."
        )
    return ratings.read_ratings(given.one("table"), given.columns, need_human=False)


def corpus(beside: Any) -> None:
    given = data.choose(
        "correlate", _RATED_SLOTS, {"Sample": samples.RATINGS}, ratings.ROLES, beside=beside
    )
    bar, names, tokenize, lang = metrics.toolbar(given)
    study = given.cached((tokenize, lang), lambda: Study(_read(given), tokenize, lang))
    with page.working("Scoring and resampling"):
        measures = study.measures(names)
        result = Correlations(study, measures, given.setting("seed", 0))
        summary = (
            result.summary
            if study.ratings.human
            else "There are no ratings here, so the metrics are set against each other."
        )
    page.lead(summary)
    page.notices(result.notices)
    views: dict[str, Callable[[], None]] = {}
    if study.ratings.human:
        with bar:
            page.report_button(result)
        views["Against the ratings"] = partial(_against_ratings, result, study, measures, given)
    if len(measures) > 1:
        views["Metric against metric"] = partial(
            _against_each_other, result, study, measures, given
        )
    views |= {"Systems": partial(_systems, study, measures), "The metrics": metrics.glossary}
    page.tabs(given.key("tabs"), views)


def _against_ratings(
    result: Correlations, study: Study, measures: dict[str, Measure], given: data.Given
) -> None:
    statistic = page.choice(
        "Statistic", list(STATISTICS), "metrics:statistic", format_func=STATISTICS.get
    )
    page.chart(result.chart(statistic), "metrics:agreement")
    page.note(
        "Intervals resample the segments. Tau-b, Pearson and Spearman are by segment; the other "
        "two use each system's corpus score."
    )
    page.table(result.leaderboard(), "metrics:table")
    if leads := study.leads(measures, given.setting("seed", 0)):
        st.html(
            marks.heading(
                "Is a lead more than chance?",
                "tau-b of the row less the column; p is corrected for the number of pairs",
            )
        )
        named = {(measures[a].title, measures[b].title): gap for (a, b), gap in leads.items()}
        page.chart(pair_matrix(named, 3), "metrics:leads")


def _systems(study: Study, measures: dict[str, Measure]) -> None:
    page.note("Each system's corpus score, and its rank under each metric.")
    shown = list(measures.values())
    if study.ratings.human:
        shown.insert(0, mean_of("ratings", study.ratings.human, scale=1))
    masks = [np.array(study.ratings.systems) == name for name in study.systems]
    scores = {m.title: ([float(m.weigh(1.0 * mask)) for mask in masks], m.sign) for m in shown}
    _ranking(list(study.systems), scores, "metrics:systems")


def _ranks(values: Sequence[float], sign: int) -> "pd.Series[float]":
    return (sign * pd.Series(values)).round(9).rank(method="min", ascending=False)


def _ranking(names: Sequence[str], scores: dict[str, tuple[list[float], int]], key: str) -> None:
    """Each column's scores with their ranks, darker for better."""
    cells = []
    for title, (values, sign) in scores.items():
        ranks = _ranks(values, sign)
        digits = 1 if np.nanmax(np.abs([0, *values])) > 10 else 3
        for name, value, rank in zip(names, values, ranks, strict=True):
            text = "n/a" if defined(value) is None else f"{value:.{digits}f}\n#{rank:.0f}"
            cells.append(Cell(name, title, defined(-rank), text))
    page.chart(heat_map(cells), key)


def _against_each_other(
    result: Correlations, study: Study, measures: dict[str, Measure], given: data.Given
) -> None:
    shares, keys, titles = (
        rank_shares(measures),
        list(measures),
        {k: m.title for k, m in measures.items()},
    )
    agreement = shares.corr()
    cells = [
        Cell(titles[a], titles[b], defined(r := agreement.at[a, b]), figure(defined(r)))
        for a in keys
        for b in keys
    ]
    left, right = st.columns(2, gap="medium")
    with left:
        st.html(marks.heading("Agreement by segment", "Spearman's correlation"))
        page.chart(heat_map(cells), "metrics:matrix")
    frame = result.examples()
    with right:
        with page.toolbar():
            x = page.pick("Across", keys, given.key("x"), width=170, format_func=titles.get)
            y = page.pick("Up", keys, given.key("y"), keys[-1], width=170, format_func=titles.get)
        drawing = scatter(
            measures[x].each().tolist(),
            measures[y].each().tolist(),
            titles[x],
            titles[y],
            study.ratings.candidates,
        )
        row = page.clickable(drawing, given.key(f"scatter:{x}:{y}"), range(len(frame)))
    if row is None:
        order = (shares[x] - shares[y]).abs().sort_values(ascending=False, kind="stable").index
        title = f"Where {titles[x]} and {titles[y]} disagree most; or click a point"
        row = listing(frame.loc[order], title, given.key("disagree"), "row")
    if row is not None:
        with st.container(border=True):
            st.html(
                marks.rows(
                    (str(name), cell_text(value))
                    for name, value in frame.loc[row].items()
                    if name in ("system", "reference", "candidate", "rating", x, y)
                )
            )
            contrasts.alignment(
                [study.ratings.candidates[row]],
                study.ratings.references[row],
                study.corpus.language(),
                "metrics",
            )


def sentences(beside: Any) -> None:
    left, right = st.columns(2)
    references = page.lines(
        left.text_area(
            "References, one a line",
            "I have a maroon car.",
            key="metrics:references",
            height=150,
            **page.KEPT,
        )
    )
    opening = (
        "I have a red car.\nI have a blue car.\nI have a maroon boat.\nI own a maroon "
        "automobile.\nI do not have a maroon car."
    )
    candidates = page.lines(
        right.text_area(
            "Candidates, one a line", opening, key="metrics:candidates", height=150, **page.KEPT
        )
    )
    with page.toolbar():
        specs = parse_specs(
            metrics.choose_metrics(
                "metrics:sentences",
                [name for name in LIGHT if name in metrics.COMPARED or name == "rouge1"],
            )
        )
        tokenize, lang = metrics.text_options("metrics:sentences", {})
    if not 0 < len(candidates) <= 50:
        raise InputError("Give from 1 to 50 candidates, one a line. For more, load a corpus.")
    recent: Memo = st.session_state.setdefault("metrics:corpus", Memo(1))
    text = recent(
        (references, candidates, tokenize, lang),
        lambda: sentence_corpus(candidates, references, tokenize, lang),
    )
    with page.working("Scoring"):
        found = {spec.title: spec.measure(text) for spec in specs}
    scores = {
        title: ([float(m.each()[0]) for m in own], own[0].sign) for title, own in found.items()
    }
    ranks = (_ranks(*own) for own in scores.values())
    votes = Counter(candidates[own.argmin()] for own in ranks if (own == 1).sum() == 1)
    for top, count in votes.most_common(1):
        page.lead(f"{count} of {len(specs)} metrics put “{shortened(top)}” first.")
    if not votes:
        page.lead("No metric puts one candidate ahead of all the others.")
    _ranking(
        [f"{number}. {own}" for number, own in enumerate(candidates, 1)], scores, "metrics:ranking"
    )
    page.notices(list(dict.fromkeys(notice for own in found.values() for notice in own[0].notices)))
    st.html(marks.heading("How meaning gets its score", "this project's own, experimental metric"))
    contrasts.alignment(candidates, references, text.language(), "metrics:sentences")
