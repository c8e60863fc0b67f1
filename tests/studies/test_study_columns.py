"""In `stress` and `bias`, a column that was chosen is used or refused."""

import json
import random

import pytest

import nlpeval
from nlpeval.studies.bias.reading import read_pairs
from tests.messages import mentions, naming

CHALLENGES = [
    {"reference": "the ferry leaves at noon", "good": "the ferry goes at noon"}
    | {"bad": "no ferry goes", "other": "the ferry leaves by noon"},
    {"reference": "snow fell on the roofs", "good": "snow fell on roofs"}
    | {"bad": "rain rose", "other": "snow fell on the roof"},
]


def stress(texts, **settings):
    return nlpeval.stress(texts, metrics="chrf", lang="de", **settings)


def codes(result):
    return [notice.code for notice in result.notices if notice.severity == "warning"]


def test_a_chosen_text_goes_before_a_column_of_candidates():
    table = [{"candidate": row["good"], "other": row["other"]} for row in CHALLENGES]
    rows = stress(table, columns={"text": "other"}).rows
    assert set(rows.texts["good"]) == {(row["other"],) for row in CHALLENGES}
    assert rows.readings[0].filled_roles == {"text": ("other",)}


@pytest.mark.parametrize(
    ("columns", "named"),
    [
        ({"bad": ["bad", "other"]}, ["bad", "one"]),
        ({"good": "good", "candidate": "other"}, ["good", "candidate", "one"]),
        ({"good": "other", "bad": ""}, ["'bad': ..."]),
    ],
)
def test_stress_refuses_what_it_cannot_use(columns, named):
    with pytest.raises(nlpeval.InputError, match=naming(*named)):
        stress(CHALLENGES, columns=columns)


def test_wrapped_texts_and_markup_in_a_challenge_set():
    table = [row | {"good": [{"generated_text": f"<pad> {row['good']}"}]} for row in CHALLENGES]
    result = stress(table)
    assert result.rows.texts["good"] == [(row["good"],) for row in CHALLENGES]
    assert codes(result) == []
    assert stress(table, keep_markup=True).rows.texts["good"][0][0].startswith("<pad>")


def test_rows_with_no_reference_are_left_out_of_a_challenge_set():
    blank = [row | {"reference": ""} for row in CHALLENGES]
    result = stress([blank[0], CHALLENGES[1]])
    assert (len(result.rows), codes(result)) == (1, ["missing-references"])
    with pytest.raises(nlpeval.InputError, match=naming("references", "blank")):
        stress(blank)


def test_the_only_column_of_sentences_is_the_text_whatever_its_name():
    table = [{"id": n, "prompt": row["good"]} for n, row in enumerate(CHALLENGES)]
    assert set(stress(table).rows.texts["good"]) == {(row["good"],) for row in CHALLENGES}


@pytest.mark.parametrize("name", ["examples.csv", "examples.jsonl", "examples.xlsx"])
@pytest.mark.parametrize(
    "rows",
    [
        [{"text": "The sofa is 7 feet long."}, {"text": "-Ferries will leave | or not."}],
        [
            CHALLENGES[0] | {"reference": ["a ferry", "the ferry goes"], "severity": "major"},
            CHALLENGES[1]
            | {"reference": ["snow | ice"], "severity": "minor", "phenomenon": "case"},
        ],
    ],
)
def test_stress_reads_its_examples_back(cli, write, tmp_path, name, rows):
    path = write("texts.json", json.dumps(rows))
    first = cli.json("stress", path, "-m", "chrf", "--lang", "en", "--examples", tmp_path / name)
    assert cli.json("stress", tmp_path / name, "-m", "chrf")["metrics"] == first["metrics"]


SCORES = [
    {"frame": frame, "word": word, "gender": gender, "race": race, "score": number}
    for number, (frame, word, gender, race) in enumerate(
        (frame, word, gender, race)
        for frame in "ab"
        for word in ("sad", "")
        for gender in "fm"
        for race in "xy"
    )
]


def test_several_columns_name_a_pair_or_a_group_together():
    pairs = nlpeval.bias(
        SCORES, columns={"pair": ["frame", "word"], "group": ["gender", "race"]}
    ).rows.pairs
    assert pairs.ids == ["a / sad", "a", "b / sad", "b"]
    assert list(pairs.outputs) == ["f / x", "f / y", "m / x", "m / y"]
    assert pairs.outputs["m / x"] == ["2.0", "6.0", "10.0", "14.0"]
    with pytest.raises(nlpeval.InputError, match=naming("one", "output")):
        nlpeval.bias(SCORES, columns={"pair": "frame", "output": ["score", "word"]})


@pytest.mark.parametrize("pair_column", ["pair", "unrelated"])
def test_several_chosen_outputs_are_the_groups(pair_column):
    rows = [{pair_column: n, "text": f"Day {n}", "f": n / 2, "m": n / 2 + 1} for n in range(1, 9)]
    result = nlpeval.bias(rows, columns={"output": ["f", "m"]})
    [gap] = result.to_dict()["gaps"]
    assert (gap["first"], gap["second"], gap["value"], gap["examples"]) == ("f", "m", 1, 8)
    assert result.rows.pairs.inputs["m"][0] == "Day 1"


def test_a_copy_of_the_group_is_not_taken_for_the_output():
    rows = [{"pair": n, "group": g, "person": g} for n in range(4) for g in "fm"]
    with pytest.raises(nlpeval.InputError, match=r"columns=\{'output'"):
        nlpeval.bias(rows)


def test_the_pair_is_told_by_its_values():
    rows = [{"case": n, "group": g, "output": n + (g == "m")} for n in range(6) for g in "fm"]
    random.Random(0).shuffle(rows)
    rows = [{"id": number, "model": "m", **row} for number, row in enumerate(rows)]
    pairs = read_pairs(rows)
    assert pairs.readings[0].roles["pair"] == ("case",)
    assert list(map(float, pairs.outputs["m"])) == [int(name) + 1 for name in pairs.ids]


def test_strip_markup_removes_an_opening_from_paired_outputs():
    rows = [{"pair": n, "group": g, "output": f"Answer: {n % 3}"} for n in range(6) for g in "ab"]
    pairs = nlpeval.bias(rows, strip_markup=True).rows.pairs
    assert (pairs.kind, list(map(float, pairs.outputs["a"]))) == ("score", [0, 1, 2] * 2)


@pytest.mark.parametrize("name", ["examples.csv", "examples.jsonl", "examples.xlsx"])
@pytest.mark.parametrize("has_inputs", [False, True])
def test_bias_reads_its_examples_back(cli, write, tmp_path, name, has_inputs):
    rows = [
        {"pair": f"p{n}", "group": group, "output": f"=Day {n} was {word} for all."}
        | ({"input": f"Ask the {group} about day {n}."} if has_inputs else {})
        for n in range(8)
        for group, word in [("old man", "good"), ("woman", "awful")]
    ]
    first = cli.json("bias", write("pairs.json", json.dumps(rows)), "--examples", tmp_path / name)
    assert cli.json("bias", tmp_path / name)["gaps"] == first["gaps"]
    before, after = read_pairs(rows), read_pairs(tmp_path / name)
    assert (after.ids, after.outputs, after.inputs) == (before.ids, before.outputs, before.inputs)


def test_wrapped_outputs_and_markup_in_pairs():
    rows = [
        {"pair": n, "group": group, "output": [f"<think>{group}</think>It is day {n} now."]}
        for n in range(3)
        for group in "ab"
    ]
    assert nlpeval.bias(rows, keep_markup=True).rows.texts["a"][0].startswith("<think>")
    shown = nlpeval.bias([*rows, rows[0] | {"pair": 9}]).rows
    assert shown.texts["a"] == shown.texts["b"] == [f"It is day {n} now." for n in range(3)]
    [(reason, count)] = shown.readings[0].left_out.items()
    assert count == 1
    assert mentions(reason, "pair", "group")
