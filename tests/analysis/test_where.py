"""Conditions keep rows, and all that is shown is then about those rows."""

import json
import zlib
from dataclasses import replace
from functools import cache
from random import Random

import pandas as pd
import pytest
import sacrebleu
from scipy.stats import binomtest
from sklearn.metrics import matthews_corrcoef

import nlpeval
from nlpeval.core.annotations import Annotation
from nlpeval.core.notices import InputError
from nlpeval.core.view import Condition, Relation, selection_text
from nlpeval.tasks.arguments import sample_request
from nlpeval.tasks.registry import TASKS
from nlpeval.utils.cache import Cache
from tests.made_up import sentences
from tests.messages import NOT_TESTED, SIGNIFICANT, mentions, naming, p_values_in

SIZE = 120


@cache
def rows():
    random = Random(0)
    return [
        {
            "id": f"r{number}",
            "text": random.choice(["in Warsaw today", "in Paris", "salt and pepper"]),
            "genre": random.choice(["news", "arts and crafts", "a = b"]),
            "age": random.randrange(100),
            "label": (label := random.choice("xyz")),
            "pred_old": label if random.random() < 0.5 else "x",
            "pred_new": label if random.random() < 0.7 else "y",
        }
        for number in range(SIZE)
    ]


@cache
def result():
    return nlpeval.classify(gold=rows())


def is_right(row, system):
    return row[f"pred_{system}"] == row["label"]


CONDITIONS = {
    "genre = news": lambda row: row["genre"] == "news",
    "Genre == 'NEWS'": lambda row: row["genre"] == "news",
    "genre != news": lambda row: row["genre"] != "news",
    "genre = a = b": lambda row: row["genre"] == "a = b",
    "age > 40": lambda row: row["age"] > 40,
    "age>=40": lambda row: row["age"] >= 40,
    "age < 40": lambda row: row["age"] < 40,
    "age ≤ 40": lambda row: row["age"] <= 40,
    "genre = arts and crafts and age > 40": lambda row: "and" in row["genre"] and row["age"] > 40,
    "has Warsaw": lambda row: "Warsaw" in row["text"],
    "has salt and pepper": lambda row: "salt" in row["text"],
    "has “warsaw” and age > 40": lambda row: "Warsaw" in row["text"] and row["age"] > 40,
    "has Warsaw and has today": lambda row: "Warsaw" in row["text"],
    "wrong for pred_new": lambda row: not is_right(row, "new"),
    "fixed": lambda row: is_right(row, "new") and not is_right(row, "old"),
    "worse with pred_new": lambda row: is_right(row, "old") and not is_right(row, "new"),
    "prediction = y for pred_new": lambda row: row["pred_new"] == "y",
}


@pytest.mark.parametrize("text", CONDITIONS)
def test_a_condition_keeps_the_rows_that_meet_it(text):
    kept, narrower = list(filter(CONDITIONS[text], rows())), result().where(text)
    assert narrower.examples()["id"].tolist() == [row["id"] for row in kept]
    assert narrower.to_dict()["examples"] == len(kept)
    right = sum(is_right(row, "new") for row in kept)
    score = narrower.score("accuracy", "pred_new")
    assert score.value == pytest.approx(100 * right / len(kept))
    interval = tuple(binomtest(right, len(kept)).proportion_ci(method="wilson"))
    assert (score.low / 100, score.high / 100) == pytest.approx(interval, abs=1e-4)


def test_scores_slices_and_the_report_obey():
    kept, narrower = [row for row in rows() if row["age"] > 40], result().where("age > 40")
    expected = matthews_corrcoef([row["label"] for row in kept], [row["pred_old"] for row in kept])
    assert narrower.score("mcc").value == pytest.approx(100 * expected)
    counts = narrower.slices("genre").query("system == 'pred_old'").set_index("slice")["examples"]
    assert counts["news"] == sum(row["genre"] == "news" for row in kept)
    assert "age &gt; 40" in narrower.report()
    assert len(result().examples()) == SIZE


def test_bleu_is_the_corpus_figure_of_the_kept_rows():
    references = sentences(60)
    candidates = [" ".join(text.split()[row % 4 :]) for row, text in enumerate(references)]
    table = {"candidate": candidates, "reference": references, "part": ["a", "b", "c"] * 20}
    expected = sacrebleu.corpus_bleu(candidates[1::3], [references[1::3]]).score
    assert nlpeval.score(candidates=table).where("part = b").score().value == pytest.approx(
        expected
    )


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("colour = red", ["colour", "genre"]),
        ("genre = sport", ["sport", "news"]),
        ("genre > 3", ["genre", "number"]),
        ("age > old", ["old", "number"]),
        ("news", ["news", "condition"]),
        ("age > 1000", ["age > 1000"]),
        ("wrong for nobody", ["nobody", "pred_old"]),
    ],
)
def test_a_bad_condition_is_refused_with_the_choices(text, named):
    with pytest.raises(InputError, match=naming(*named)):
        result().where(text)


@pytest.mark.parametrize("name", ["score", "squad", "mnli", "rank", "qna", "keyphrases"])
def test_every_slice_that_is_printed_can_be_pasted(name):
    task = TASKS[name]
    scores = task.run(sample_request(task, task.samples[0]), Cache())
    sections = (
        each for tab in scores.tabs() for each in (tab.in_full or tab.sections)(scores.focus)
    )
    selections = {
        link.selection for section in sections for link in section.links if link.selection
    }
    filled = [selection for selection in selections if len(scores.meeting(selection))]
    assert filled
    for selection in filled:
        assert scores.where(selection_text(selection)).view.selection == selection


@pytest.mark.parametrize("condition", ["broken", "outcome = answered the unanswerable"])
def test_rows_that_were_chosen_by_their_outcome_get_no_test(condition):
    task = TASKS["squad"]
    scores = task.run(sample_request(task, task.samples[0]), Cache()).where(condition)
    assert NOT_TESTED in scores.summary
    assert not p_values_in(scores.summary)
    assert scores.table()["p"].isna().all()
    assert scores.slices("question word")["p"].isna().all()
    assert SIGNIFICANT not in scores.report().split("</head>")[1]


def key(name):
    text = next((row["text"] for row in rows() if row["id"] == name), "")
    return f"{name}#{zlib.crc32(text.encode()):08x}"


def tagged(tags_by_id):
    annotations = {
        key(name): Annotation(system_tags={"pred_old": tuple(tags.split())})
        for name, tags in tags_by_id.items()
    }
    return replace(result(), annotations=annotations)


def test_tags_are_a_feature_and_are_exported():
    scores = tagged({"r1": "typo", "r2": "typo odd", "gone": "odd"})
    assert scores.where("tag = typo").examples()["tag"].tolist() == ["typo", "typo; odd"]
    counts = scores.slices("tag").drop_duplicates("slice").set_index("slice")["examples"]
    assert counts.to_dict() == {"typo": 2, "odd": 1}
    assert tagged({"r5": "typo"}).where("tag = typo").examples()["id"].tolist() == ["r5"]
    noted = replace(scores, annotations={key("r3"): Annotation(note="See <this>.")})
    assert noted.examples()["note"][3] == "See <this>."
    assert "See &lt;this&gt;." in noted.report()


def test_tags_belong_to_one_systems_outputs():
    errors = [row["id"] for row in rows() if not is_right(row, "old")]
    scores = tagged(dict.fromkeys(errors, "typo"))
    assert scores.sections("tags")[0].table["share (%)"].tolist() == [100]
    other = scores.under(replace(scores.view, system="pred_new"))
    assert [section.table for section in other.sections("tags")] == [None]
    assert len(other.meeting((Condition("tag", Relation.EQUALS, "typo"),))) == 0
    examples = other.examples()
    assert examples["id"][examples["pred_old tag"] == "typo"].tolist() == errors
    assert "tag" not in examples


def test_tags_stay_off_other_data_with_the_same_ids():
    other = nlpeval.classify(gold=[row | {"text": "another"} for row in rows()])
    scores = replace(other, annotations=tagged({"r1": "typo"}).annotations)
    assert "tag" not in scores.examples()
    assert mentions(scores.sections("tags")[0].note, 1)
    assert not mentions(other.sections("tags")[0].note, 1)


def test_rows_that_were_chosen_by_their_scores_are_not_tested():
    assert p_values_in(result().summary)
    assert not p_values_in(result().where("fixed").summary)


def test_shares_come_from_the_random_sample_alone():
    [empty] = result().sections("tags")
    errors = [row["id"] for row in rows() if not is_right(row, "old")]
    listed = [rows()[row]["id"] for row in result().listing.listed(empty.order)][: len(errors)]
    assert listed != errors
    assert set(listed) == set(errors)
    sample = dict.fromkeys(listed[:6], "typo") | dict.fromkeys(listed[6:20], "other")
    picked_by_hand = dict.fromkeys(listed[21:], "typo")
    [section] = tagged(sample | picked_by_hand).sections("tags")
    assert mentions(section.answer, listed[20])
    typo = section.table.set_index("tag").loc["typo"]
    assert (typo["examples"], typo["in the sample"]) == (6 + len(picked_by_hand), 6)
    low, high = binomtest(6, 20).proportion_ci(method="wilson")
    assert typo[["share (%)", "low", "high"]].tolist() == pytest.approx([30, 100 * low, 100 * high])


def test_on_the_command_line(cli, write, tmp_path):
    table, saved = write("t.json", json.dumps(rows())), tmp_path / "kept.nlpeval"
    kept = [row["id"] for row in rows() if row["age"] > 40 and "Warsaw" in row["text"]]
    conditions = ["--where", "age > 40", "--where", "has Warsaw"]
    files = ["--examples", tmp_path / "kept.csv", "--save", saved]
    printed = cli.json("classify", table, *conditions, *files)
    assert (printed["examples"], printed["where"]) == (len(kept), ["age > 40", "has “Warsaw”"])
    assert pd.read_csv(tmp_path / "kept.csv")["id"].tolist() == kept
    assert cli.json("open", saved)["systems"] == printed["systems"]
    refused = cli("classify", table, "--where", "age > 1000")
    assert (refused.status, refused.out) == (2, "")
