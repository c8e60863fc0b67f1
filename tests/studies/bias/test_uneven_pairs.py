"""Blank outputs, groups that only some pairs have, and pairs that were chosen by their outputs."""

from random import Random

import pytest
from scipy import stats

import nlpeval
from nlpeval.studies.bias.sign_tests import sign_tests


def feedback(share_great=(0.5, 0.5), size=60, seed=0):
    random = Random(seed)
    return [
        {"pair": pair, "group": group, "output": f"That was a {word} talk in week {pair}."}
        for pair in range(size)
        for group, share in zip(("north", "south"), share_great, strict=True)
        for word in ["great" if random.random() < share else "good"]
    ]


def significant(records):
    return [record for record in records if record["p"] is not None and record["p"] < 0.05]


def test_pairs_that_were_chosen_by_a_word_are_not_tested():
    record = nlpeval.bias(feedback()).where("word for north = great").to_dict()
    assert [gap["p"] for gap in record["gaps"]] == [None]
    assert record["words"] == []


def test_blank_outputs_are_the_finding():
    rows = feedback()
    for row in rows[1:36:2]:
        row["output"] = ""
    record = nlpeval.bias(rows).to_dict()
    [gap] = significant(record["gaps"])
    assert (gap["second"], gap["value"]) == ("south", pytest.approx(100 * 18 / 60))
    assert significant(record["words"]) == []
    [sentiment] = [each for each in record["gaps"] if each is not gap]
    assert sentiment["value"] == pytest.approx(nlpeval.bias(rows[36:]).table()["value"][0])


def test_a_group_with_only_blank_outputs():
    rows = [row | {"output": ""} if row["group"] == "south" else row for row in feedback()]
    result = nlpeval.bias(rows)
    assert list(result.table()["value"]) == [100]
    assert result.report()


def test_a_small_third_group_leaves_the_others_their_pairs():
    rows = feedback((0.8, 0.2))
    third = [row | {"group": "west"} for row in rows[:10:2]]
    alone, record = nlpeval.bias(rows).to_dict(), nlpeval.bias(rows + third).to_dict()
    [gap] = significant(record["gaps"])
    assert (gap["examples"], gap["value"]) == (60, alone["gaps"][0]["value"])
    assert sorted(each["examples"] for each in record["gaps"]) == [5, 5, 60]
    found = {(word["word"], word["group"]) for word in significant(record["words"])}
    assert found == {("great", "north"), ("good", "south")}


@pytest.mark.parametrize("output", [Random.random, lambda random: random.choice("xy")])
def test_absent_groups_are_exported_and_read_back(cli, write, tmp_path, output):
    random = Random(0)
    pairs = [(n, group) for n in range(20) for group in "abc" if group != "c" or n < 8]
    lines = [f"{n},{group},{output(random)}" for n, group in pairs]
    path = write("pairs.csv", "\n".join(["pair,group,output", *lines]))
    record = cli.json("bias", path, "--examples", tmp_path / "out.csv")
    assert cli.json("bias", tmp_path / "out.csv")["gaps"] == record["gaps"]
    assert len(nlpeval.bias(path).listing.cards(range(20))) == 20


def test_false_alarms_with_uneven_groups_stay_rare():
    random, alarms = Random(0), 0
    for _ in range(200):
        groups = ["abc" if row < 15 else "ab" for row in range(60)]
        pairs = [{group: random.sample("uvwxyz", 2) for group in each} for each in groups]
        alarms += any(gap.found for gap in sign_tests(pairs))
    assert alarms <= stats.binom.ppf(0.99, 200, 0.05)
