import pandas as pd
import pytest

import nlpeval

approx = pytest.approx
KEYS = [f"{name}@{k}" for k in (1, 3, 5) for name in ("precision", "recall", "f1")]


def pages(*phrases):
    return [{"url": f"page{n}", "KeyPhrases": page} for n, page in enumerate(phrases)]


@pytest.mark.parametrize("predictions", ["candidate.json", "roberta-joint.dev.head200.jsonl"])
def test_official_figures(cli, shared, predictions):
    folder = shared / "msmarco/openkp"
    result = cli.json("keyphrases", folder / "reference.json", folder / predictions)
    scores = result["systems"][0]["scores"]
    assert next(iter(scores)) == "f1@3"
    expected = [0, 0, 0, 200 / 3, 200 / 3, 200 / 3, 40, 200 / 3, 50]
    assert [scores[key]["value"] for key in KEYS] == approx(expected)


@pytest.mark.parametrize(
    "phrases",
    [
        [["Night", "Ferry"], ["harbour"]],
        ["night ferry", "Harbour"],
        "night ferry; harbour",
        [[], ["", "x"], "night ferry", "NIGHT FERRY", "harbour"],
    ],
)
def test_every_spelling_of_phrases_scores_alike(phrases):
    result = nlpeval.keyphrases(gold=pages(["night ferry", "harbour"]), predictions=pages(phrases))
    expected = [100, 50, 200 / 3, 200 / 3, 100, 80, 40, 100, 400 / 7]
    assert [result.score(key).value for key in KEYS] == approx(expected)


def test_a_page_without_a_prediction_counts_and_one_without_gold_does_not():
    result = nlpeval.keyphrases(gold=pages(["a"], [], ["b"]), predictions=pages(["a"], ["c"]))
    assert result.score("f1@1").value == 50
    assert {n.code for n in result.notices} == {"no-gold-phrases", "missing-predictions"}


def test_a_phrase_cannot_be_an_object_without_text():
    with pytest.raises(nlpeval.InputError, match="record 1"):
        nlpeval.keyphrases(gold=pages(*[["a"]] * 3), predictions=pages([{"n": 1}], ["a"], ["a"]))


def perfect(predictions, **settings):
    """F1@3 and the warnings, for what should be the two gold phrases of each of two pages."""
    gold = pages(*[["night ferry", "web 2.0"]] * 2)
    result = nlpeval.keyphrases(gold=gold, predictions=predictions, **settings)
    return result.score().value, [n.code for n in result.notices if n.severity == "warning"]


@pytest.mark.parametrize(
    "phrases",
    [
        [["night ferry", 0.7], ["web 2.0", 0.4]],
        [[4.5, "night ferry"], [1, "web 2.0"]],
        [["night", "ferry"], ["web", "2.0"]],
        "1. night ferry\n2. web 2.0",
        "- night ferry\n- web 2.0",
        "Here are the keyphrases:\n\n1. **night ferry**\n2. **web 2.0**",
        "*night ferry*, web 2.0",
        "Keywords: night ferry, web 2.0",
        "<s> night ferry <sep> web 2.0 </s>",
        "[CLS] night ferry, web 2.0 [SEP]",
    ],
)
def test_what_stands_around_the_phrases_is_not_scored(phrases):
    assert perfect(pages(phrases, phrases), strip_markup=True) == (approx(80), [])


def test_keyberts_pairs_saved_by_pandas(tmp_path):
    phrases = [("night ferry", 0.7), ("web 2.0", 0.4)]
    pd.DataFrame({"keybert": [phrases, phrases]}).to_csv(tmp_path / "keybert.csv")
    assert perfect(tmp_path / "keybert.csv") == (approx(80), [])


def test_chosen_columns_are_one_list():
    table = [{"url": f"page{n}", "first": "night ferry", "second": "web 2.0"} for n in range(2)]
    assert perfect(table, columns={"prediction": ["first", "second"]}) == (approx(80), [])


@pytest.mark.parametrize("phrases", ["night ferry / web 2.0", "", []])
def test_a_system_without_one_right_phrase_gets_a_warning(phrases):
    assert perfect(pages(phrases, phrases)) == (0, ["no-phrase-matches"])
