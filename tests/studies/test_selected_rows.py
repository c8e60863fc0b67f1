"""A study on the rows that a selection keeps is the study on a file of only those rows."""

import html
from functools import cache
from random import Random

import numpy as np
import pytest
from scipy.stats import rankdata

import nlpeval
from nlpeval.core.view import Condition, View
from nlpeval.metrics.bleu import score as bleu
from nlpeval.studies.bias import findings
from nlpeval.tasks.arguments import sample_request
from nlpeval.tasks.registry import TASKS
from nlpeval.utils.cache import Cache
from tests.messages import mentions, numbers_in

WORDS = ["red", "cat", "dog", "ran", "sat", "far", "good", "awful", "home", "late"]


def sentence(random):
    return " ".join(random.choices(WORDS, k=8))


@cache
def rated():
    random = Random(0)
    references = [sentence(random) for _ in range(24)]
    return [
        {
            "system": system,
            "segment": f"s{number}",
            "topic": "ab"[number % 2],
            "reference": reference,
            "candidate": sentence(random),
            "score": random.randrange(100),
        }
        for system in "xyz"
        for number, reference in enumerate(references)
    ]


def challenges():
    random = Random(1)
    return [
        {"reference": sentence(random), "good": sentence(random), "bad": sentence(random)}
        | {"phenomenon": "pqr"[number % 3], "severity": "major" if number % 3 else "minor"}
        for number in range(30)
    ]


def pairs(output):
    random = Random(2)
    return [
        {"pair": number, "group": group, "topic": "ab"[number % 2], "output": output(random)}
        for number in range(30)
        for group in ("north", "south")
    ]


def correlate(rows):
    return nlpeval.correlate(table=rows, metrics=["bleu", "chrf"])


def stress(rows):
    return nlpeval.stress(texts=rows, metrics=["bleu", "chrf"])


def bias(rows):
    return nlpeval.bias(table=rows)


def label(random):
    return random.choice(["Yes", "No", "Maybe"])


CASES = {
    "a column of the ratings": (correlate, rated, "topic = a", "topic"),
    "one rated system": (correlate, rated, "system = y", "system"),
    "one change": (stress, challenges, "perturbation = q", "phenomenon"),
    "a group of changes": (stress, challenges, "group = major", "severity"),
    "texts": (bias, lambda: pairs(sentence), "topic = b", "topic"),
    "labels": (bias, lambda: pairs(label), "topic = b", "topic"),
    "scores": (bias, lambda: pairs(Random.random), "topic = b", "topic"),
}


@pytest.mark.parametrize("case", CASES)
def test_a_selection_equals_a_file_of_its_rows(case):
    study, rows, condition, column = CASES[case]
    kept = study(rows()).where(condition)
    alone = study([row for row in rows() if row[column] == condition.split()[-1]])
    assert condition in kept.summary
    assert kept.summary.endswith(alone.summary)
    assert kept.table().equals(alone.table())
    assert kept.chart() == alone.chart()
    unlike = dict.fromkeys(["where", "reading", "notices"])
    assert kept.to_dict() | unlike == alone.to_dict() | unlike


def test_a_selection_scores_no_text_again(monkeypatch):
    results = [correlate(rated()), bias(pairs(sentence))]
    results[0].table()
    monkeypatch.setattr(bleu, "statistics", None)
    monkeypatch.setattr(findings, "_vader", None)
    for result in results:
        assert len(result.where("topic = a").table())


def on_sample(name):
    task = TASKS[name]
    return task.run(sample_request(task, task.samples[0]), Cache())


@pytest.mark.parametrize("case", [*CASES, "mnli", "stsb", "rank"])
def test_one_row_or_none_raises_nothing_and_every_mark_has_a_link(case):
    whole = CASES[case][0](CASES[case][1]()) if case in CASES else on_sample(case)
    ours = {"confusion", "calibration", "scatter", "first-relevant"}
    for selection in [(), (Condition.row(0),), (Condition.row(0), Condition.row(1))]:
        result = whole.under(View(selection=selection))
        tabs = [tab.name for tab in result.tabs() if case in CASES or tab.name in ours]
        for section in (section for tab in tabs for section in result.sections(tab)):
            if section.chart:
                marks = {p for trace in section.chart().data for [p] in trace.customdata or ()}
                assert marks == set(range(len(section.links))), section.title
        if case in CASES:
            assert result.chart() is not None
            assert result.show(*tabs).to_dict()
            assert result.listing.orders()
    if case in CASES:
        assert numbers_in(result.summary) == [1, 2, 0]  # The two conditions, and the rows left.


def test_a_metrics_bar_brings_its_worst_disagreement_first():
    result = correlate(rated())
    [link] = [link for link in result.sections("ratings")[0].links if link.metric == "chrf"]
    result = result.under(View(metric=link.metric))
    table = result.examples()
    distances = abs(rankdata(table["chrf"].round(9)) - rankdata(table["rating"]))
    assert (
        distances[result.listing.listed(result.sections("ratings")[0].order)[0]] == distances.max()
    )


def test_a_groups_bar_selects_the_pairs_behind_it():
    rows = pairs(Random.random)
    north, south = (np.array([row["output"] for row in rows[start::2]]) for start in (0, 1))
    result = bias(rows)
    selected = [
        result.meeting(link.selection).tolist() for link in result.sections("gaps")[0].links
    ]
    assert selected == [np.flatnonzero(a > b).tolist() for a, b in [(north, south), (south, north)]]
    rows = pairs(label)
    result = bias(rows)
    first_bar = result.sections("gaps")[0].links[0]
    wanted = [row["pair"] for row in rows[::2] if row["output"] == "Maybe"]
    assert result.meeting(first_bar.selection).tolist() == wanted


def test_classifiers_views_are_about_the_kept_rows():
    rows = [
        {"label": gold, "prediction": "a", "topic": topic, "probabilities": [sure, 1 - sure]}
        for gold, topic, sure in [("a", "x", 0.9), ("b", "x", 0.7), ("b", "y", 0.6)] * 3
    ]
    kept = nlpeval.classify(gold=rows, labels=["a", "b"]).where("topic = x")
    assert mentions(kept.sections("confusion")[0].answer, 50)
    assert numbers_in(kept.sections("calibration")[0].answer)[:2] == [80, 50]
    assert kept.listing.listed(kept.listing.orders()["most confident"]).tolist() == [
        0,
        3,
        6,
        1,
        4,
        7,
    ]


def test_the_first_relevant_rank_counts_only_the_kept_queries():
    qrels = {"q1": {"a": 1}, "q2": {"a": 1, "b": 1}, "q3": {"a": 1, "b": 1}}
    run = {"q1": {"a": 2.0}, "q2": {"a": 2.0}, "q3": {"z": 2.0}}
    kept = nlpeval.rank(qrels=qrels, runs={"m": run}).where("judgements = 2")
    answer = kept.sections("first-relevant")[0].answer
    assert numbers_in(answer) == [1, 2, 1]  # First for 1 of 2 queries, and absent for 1.


@pytest.mark.parametrize("case", ["one rated system", "one change", "texts"])
def test_a_report_is_about_the_kept_rows(case):
    study, rows, condition, _ = CASES[case]
    whole = study(rows())
    nothing = View(selection=(Condition.row(0), Condition.row(1)))
    for kept in (whole.where(condition), whole.under(nothing)):
        assert kept.summary != whole.summary
        assert kept.summary in html.unescape(kept.report())
