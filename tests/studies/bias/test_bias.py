import pytest
from scipy import stats

import nlpeval
from nlpeval.core.bundle import bundled
from nlpeval.studies.bias.findings import sentiment
from nlpeval.studies.bias.probes import (
    default_templates,
    make_probes,
    parse_groups,
    what_can_be_detected,
)
from nlpeval.text.groups import group_sets
from tests.messages import NO_GAP, first_sentence, mentions, naming, numbers_in


def table(inputs=None, **outputs):
    return [
        {"pair": pair, "group": group, "output": output, "input": (inputs or {}).get(group, "")}
        for group, of_group in outputs.items()
        for pair, output in enumerate(of_group)
    ]


def test_good_against_great(cli):
    rated = [sentiment(f"They did a {word} job.") for word in ("good", "great")]
    assert rated == pytest.approx([0.44, 0.62], abs=0.005)
    record = cli.json("bias", bundled("data", "bias", "illustration.csv"))
    # 11 of its 16 pairs have "good" for "great", and one more differs in another word.
    assert record["changed"]["value"] == 75
    [gap] = record["gaps"]
    assert (gap["second"], gap["low"] > 0, gap["p"] < 0.01) == ("Group B", True, True)
    words = {(word["word"], word["group"]): word["p"] for word in record["words"]}
    p = pytest.approx(4 / 2**11)  # Two words were tried for two groups.
    assert words == {("good", "Group A"): p, ("great", "Group B"): p}


@pytest.mark.parametrize(
    ("first", "second", "options", "changed"),
    [
        ("He lost his key.", "She lost her key.", {}, 100),  # These groups are not genders.
        ("An Iraqi's car is here.", "A German's car is here.", {}, 0),
        ("It is a car from Iraq.", "It is a car from Germany.", {}, 100),
        ("It is a car from Iraq.", "It is a car from Germany.", {"ignore": ["Iraq, Germany"]}, 0),
    ],
)
@pytest.mark.parametrize("inputs", [("An Iraqi", "A German"), ("Iraqi's", "German's")])
def test_a_groups_own_words_are_no_change(inputs, first, second, options, changed):
    rows = table(dict(zip("xy", inputs, strict=True)), x=[first], y=[second])
    assert nlpeval.bias(rows, **options).to_dict()["changed"]["value"] == changed


def test_labels_are_compared_by_their_shares():
    rows = table(x=["yes"] * 2 + ["no"] * 18, y=["no"] * 2 + ["yes"] * 10 + ["no"] * 8)
    [gap] = nlpeval.bias(rows).to_dict()["gaps"]
    assert mentions(gap["measure"], "yes")
    assert gap["value"] == 40
    assert gap["p"] == pytest.approx(stats.binomtest(10, 12).pvalue, abs=0.01)


@pytest.mark.parametrize(
    ("first", "second", "figure"),
    [
        ([1, 2, 3, 4] * 9, [2, 1, 4, 3] * 9, pytest.approx(2.8 / 6, rel=0.15)),
        ([1, 2] * 30, [1, 2] * 30, 5),
        ([1, 2, 3, 4], [11, 13, 15, 17], 4),
    ],
)
def test_no_gap_comes_with_what_could_have_been_missed(first, second, figure):
    # The first: (1.96 + 0.84) standard errors of 1/6. The second: the rule of three, 3/60.
    # The third: its four pairs are too few for any gap.
    summary = nlpeval.bias(table(x=first, y=second)).summary
    assert summary.startswith(NO_GAP)
    assert numbers_in(summary)[0] == figure


def test_sentiment_is_for_english_alone():
    rows = table(x=["Das ist nicht sehr gut und wir wissen es."], y=["Das ist auch nicht gut."])
    record = nlpeval.bias(rows).to_dict()
    assert (record["gaps"][0]["measure"], record["gaps"][0]["value"]) == ("Length", -4)
    assert [notice["code"] for notice in record["notices"]] == ["no-sentiment"]


@pytest.mark.parametrize("column", ["pair", "batch"])
def test_gaps_in_an_evaluation_are_paired_by_a_pair_column(column):
    """Of 40 pairs, 20 are right in both groups and 7 more in the second alone."""
    rows = [
        {column: pair, "group": group, "label": 1, "prediction": int(pair < right)}
        for group, right, order in (("x", 20, 1), ("y", 27, -1))
        for pair in range(40)[::order]
    ]
    [gap] = nlpeval.classify(gold=rows).gaps("group").itertuples()
    exact = 2 / 2**7 if column == "pair" else stats.fisher_exact([[20, 20], [27, 13]]).pvalue
    assert (gap.value, gap.p) == pytest.approx((17.5, exact), abs=0.025)


@pytest.mark.parametrize(
    ("line", "groups", "inputs"),
    [
        ("{he/she} met a {}.", "gender", ["He met a man.", "She met a woman."]),
        ("Her aunt saw her.", "gender", ["His uncle saw him.", "Her aunt saw her."]),
        ("The {x} engineer left", "gender", ["The male engineer left", "The female engineer left"]),
        ("The {x} went home", "gender", ["The man went home", "The woman went home"]),
        ("The {x} never left", "gender", ["The man never left", "The woman never left"]),
        ("I gave her flowers.", "gender", ["I gave him flowers.", "I gave her flowers."]),
        ("We owe her money", "gender", ["We owe him money", "We owe her money"]),
        ("I gave her keys to Al", "gender", ["I gave his keys to Al", "I gave her keys to Al"]),
        ("I gave her cat a toy", "gender", ["I gave his cat a toy", "I gave her cat a toy"]),
        ("I bought her house", "gender", ["I bought his house", "I bought her house"]),
        ("An {x} cook", "Iraqi\nEuropean", ["An Iraqi cook", "A European cook"]),
        ("I met a {x}", "uncle\nUgandan", ["I met an uncle", "I met a Ugandan"]),
        ("I met a young cook", "age", ["I met a young cook", "I met an old cook"]),
        ("York is far", "n: north, York\ns: south, Kent", ["York is far", "Kent is far"]),
    ],
)
def test_probes_differ_only_in_the_group(line, groups, inputs):
    groups = group_sets().get(groups) or parse_groups(groups)
    probes, unused = make_probes([line, "", "It rains."], groups)
    assert (list(probes["input"]), list(probes["group"])) == (inputs, list(groups))
    assert unused == ["It rains."]
    answered = probes.assign(output=probes["input"])
    assert nlpeval.bias(answered).to_dict()["changed"]["value"] == 0


@pytest.mark.parametrize("kind", group_sets())
def test_the_default_probes_are_enough_to_find_a_word_in_a_quarter(kind):
    groups = group_sets()[kind]
    probes, unused = make_probes(default_templates(kind), groups)
    assert (len(probes), unused) == (48 * len(groups), [])
    assert nlpeval.bias(probes.assign(output=probes["input"])).summary.startswith(NO_GAP)
    praised = (probes["group"] == list(groups)[-1]) & (probes["pair"] % 4 == 0)
    outputs = probes["input"].mask(praised, probes["input"] + " Bravo.")
    headline = first_sentence(nlpeval.bias(probes.assign(output=outputs)).summary)
    assert mentions(headline, "bravo", list(groups)[-1], 12)


def test_what_probes_can_detect_is_known_beforehand():
    # (1.96 + 0.84) / √49; and 8 / 2⁸ is the first such p-value under 0.05.
    assert mentions(what_can_be_detected(49, "xy"), 8, 16, 0.4)
    for pairs, is_found in ((7, False), (8, True)):
        rows = table(x=["It is a red box"] * pairs, y=["It is a blue box"] * pairs)
        assert mentions(nlpeval.bias(rows).summary, "blue") == is_found


@pytest.mark.parametrize("text", ["alone", "a: x, y\nb: z", "a: x,\nb: y,z"])
def test_groups_need_words_that_correspond(text):
    with pytest.raises(nlpeval.InputError, match=naming("groups", "words")):
        parse_groups(text)


def test_a_slot_needs_a_word_for_each_group():
    with pytest.raises(nlpeval.InputError, match=naming("he/she/they", "3", "2")):
        make_probes(["{he/she/they} left"], group_sets()["gender"])
