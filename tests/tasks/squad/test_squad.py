import json

import pytest

import nlpeval
from nlpeval.tasks.squad.outcomes import KINDS
from nlpeval.text.pipeline import installed_pipeline

approx = pytest.approx
V1, V2 = "dev-v1.1.json", "dev-v2.0.rebuilt.json"
KEYS = ("exact", "f1", "hasans_exact", "hasans_f1", "noans_exact")
PASSAGE = "Nobody was in. Maria Keller painted the big red barn near Boston in May 1990."


def gold(*answers, question="What was painted?"):
    """Hugging Face rows, with the ids q1, q2, …; an empty answer is no answer."""
    return [
        {"id": f"q{n}", "question": question, "context": PASSAGE, "answers": {"text": [text]}}
        for n, text in enumerate(answers, 1)
    ]


def by_id(*values):
    return {f"q{n}": value for n, value in enumerate(values, 1)}


def codes(result):
    return {notice.code for notice in result.notices}


@pytest.mark.parametrize(
    ("data", "predictions", "expected"),
    [
        (V2, "v2.0/bert-single", (78.741683, 81.775281, 74.105938, 80.181833, 83.364172)),
        (V2, "v2.0/bidaf-selfattn-elmo", (65.703697, 67.876489, 61.420378, 65.772192, 69.974769)),
        (V2, "v2.0/xlnet", (42.491367, 45.895920, 85.104588, 91.923458, 0)),
        (V1, "v1.1/bert-ensemble", (86.206244, 92.195580)),
        (V1, "v1.1/logistic-regression", (40.141911, 50.981536)),
        (V1, "v1.1/match-lstm-ensemble", (67.634816, 76.755562)),
        ("xquad/xquad.en.json", "xquad/en.explainaboard-sample", (63.949580, 76.592861)),
        ("xquad/xquad.es.json", "xquad/es.mt5-base", (55.714286, 74.220990)),
        ("xquad/xquad.zh.json", "xquad/zh.mt5-base", (54.789916, 59.002086)),
    ],
)
def test_official_figures(cli, shared, data, predictions, expected):
    result = cli.json(
        "squad", shared / "squad" / data, shared / f"squad/predictions/{predictions}.json"
    )
    scores = result["systems"][0]["scores"]
    assert [scores[key]["value"] for key in KEYS if key in scores] == approx(expected, abs=1e-6)
    assert result["examples"] == {V1: 10_570, V2: 11_873}.get(data, 1190)
    told = {notice["code"] for notice in result["notices"]}
    assert ("missing-predictions" in told) == ("logistic" in predictions)
    assert ("never-abstains" in told) == ("xlnet" in predictions)
    assert ("unspaced-script" in told) == (".zh." in data)
    assert "abstains-in-words" not in told


def test_official_figures_with_no_answer_scores(shared):
    folder = shared / "squad/predictions/v2.0"
    best_for_exact, best_for_f1 = -3.247753381729126, -2.7931251525878906
    for threshold, expected in {
        None: (77.495157, 80.602806, 80.752362, 86.976572, 74.247267),
        best_for_f1: (79.769224, 82.626406, 76.501350, 82.223906, 83.027754),
    }.items():
        result = nlpeval.squad(
            gold=shared / "squad" / V2,
            predictions=folder / "xlnet.json",
            no_answer_scores=folder / "xlnet.null_odds.json",
            threshold=threshold,
        )
        assert result.score("best_exact").details == {"threshold": best_for_exact}
        assert result.score("best_f1").details == {"threshold": best_for_f1}
        values = [result.score(key).value for key in (*KEYS, "best_exact", "best_f1")]
        assert values == approx([*expected, 79.861871, 82.626406], abs=1e-6)


@pytest.mark.parametrize(
    ("second", "options", "exact", "notice"),
    [
        ("", {}, 100, None),
        ("unanswerable", {}, 50, "abstains-in-words"),
        ("Unanswerable", {"abstain": "unanswerable"}, 100, None),
        ("a tractor", {}, 50, "never-abstains"),
        ("a tractor", {"no_answer_scores": by_id(0.1, 0.9)}, 50, "threshold"),
        ("a tractor", {"no_answer_scores": by_id(0.1, 0.9), "threshold": 0.5}, 100, "threshold"),
        ("a tractor", {"no_answer_scores": by_id(0.1, 0.9), "threshold": 0.9}, 50, "threshold"),
    ],
)
def test_abstaining(second, options, exact, notice):
    result = nlpeval.squad(
        gold=gold("the red barn", ""),
        predictions=by_id("red barn", second),
        cluster="none",
        **options,
    )
    assert result.score("exact").value == result.score("f1").value == exact
    assert notice in codes(result) if notice else not codes(result)
    assert ("best_exact" in set(result.table()["metric"])) == ("no_answer_scores" in options)


@pytest.mark.parametrize(("scores", "best"), [((0.1, 0.9), 100), ((0.5, 0.5), 50), ((9, 1), 50)])
def test_the_best_threshold_is_one_that_can_be_set(scores, best):
    predictions = [
        {"id": name, "prediction_text": text, "no_answer_probability": score}
        for name, text, score in zip(("q1", "q2"), ("red barn", "a tractor"), scores, strict=True)
    ]
    data = {"gold": gold("the red barn", ""), "predictions": predictions}
    tuned = nlpeval.squad(**data).score("best_exact")
    assert tuned.value == best
    assert nlpeval.squad(**data, threshold=tuned.details["threshold"]).score().value == best


def test_a_threshold_needs_scores():
    with pytest.raises(nlpeval.InputError, match="Use no_answer_scores="):
        nlpeval.squad(gold=gold("barn", ""), predictions=by_id("barn", ""), threshold=0.5)


def test_each_system_has_its_own_scores_threshold_and_text_for_no_answer():
    guess = by_id("red barn", "a tractor")
    result = nlpeval.squad(
        gold=gold("the red barn", ""),
        predictions={
            "odds": guess,
            "probabilities": guess,
            "default": guess,
            "worded": by_id("red barn", "none"),
            "unmapped": by_id("red barn", "none"),
        },
        no_answer_scores={
            "odds": by_id(-9, -2),
            "probabilities": by_id(0.1, 0.9),
            "default": by_id(0.1, 0.9),
        },
        threshold={"odds": -5, "probabilities": 0.5},
        abstain={"worded": "none"},
    )
    exact = result.table().query("metric == 'exact'")
    assert list(exact["value"]) == [100, 100, 50, 100, 50]
    assert [signature.removeprefix("squad:2.0") for signature in exact["signature"]] == [
        "|threshold:-5",
        "|threshold:0.5",
        "|threshold:1.0",
        "",
        "",
    ]


def test_a_systems_own_threshold_needs_its_own_scores():
    answers = by_id("barn", "")
    with pytest.raises(nlpeval.InputError, match=r"b has none.*no_answer_scores=\{'b'"):
        nlpeval.squad(
            gold=gold("barn", ""),
            predictions={"a": answers, "b": answers},
            no_answer_scores={"a": by_id(0.1, 0.9)},
            threshold={"b": 0.5},
        )


@pytest.mark.parametrize("second", ["Tuesday", ""])
def test_a_missing_prediction_scores_zero_even_if_there_is_no_answer(second):
    result = nlpeval.squad(gold=gold("red barn", second), predictions={"q1": "red barn", "x": "y"})
    assert result.score().value == 50
    told = {notice.code: notice.message for notice in result.notices}
    assert "(1 of 2: q2)" in told["missing-predictions"]
    assert "(1: x)" in told["unknown-ids"]


@pytest.mark.parametrize(
    ("wanted", "answer", "exact", "notice"),
    [
        ("1914–1918", "1914-1918", 0, "normaliser"),
        ("“Blue Moon”", "Blue Moon", 0, "normaliser"),
        ("北京大学", "北京", 0, "unspaced-script"),
        ("3.5", "35", 100, "normaliser"),
        ("-4", "4", 100, "normaliser"),
        ("A", "the", 100, "normaliser"),
        ("1,000 men.", "1000 men", 100, None),
        ("café", "bar", 0, None),
    ],
)
def test_the_normalisers_quirks_are_kept_and_named(wanted, answer, exact, notice):
    result = nlpeval.squad(gold=gold(wanted), predictions=by_id(answer))
    assert result.score().value == exact
    assert codes(result) == {notice} - {None}


def test_each_kind_of_error():
    answers = by_id("Red barn.", "barn", "", "big red barn", "barn", "big red", "Boston")
    data = gold("red barn", "", *["red barn"] * 6)
    assert tuple(nlpeval.squad(gold=data, predictions=answers).examples()["outcome"]) == KINDS


def test_features():
    data = gold("May 1990", question="When was the barn not painted?") + gold("", "")[1:]
    data[1] |= {"question": "How much?", "level": "hard"}
    data[0] |= {"level": "easy"}
    features = nlpeval.squad(gold=data, predictions=by_id("", "")).evaluation.features
    assert {name: feature.values[0] for name, feature in features.items()} == {
        "level": ("easy",),
        "question word": "when",
        "answerable": "yes",
        "answer type": "date",
        "answer length": 2,
        "question length": 6,
        "answer position (%)": 100 * PASSAGE.index("May") // len(PASSAGE),
        "overlap with the answer's sentence (%)": 50,  # "was" is in the other sentence.
        "negation": "yes",
    }


def test_entities_with_a_trained_pipeline(monkeypatch):
    monkeypatch.delenv("NLPEVAL_NO_PIPELINE")
    if not installed_pipeline("en"):
        pytest.skip("needs a trained spaCy pipeline for English")
    data = gold("Maria Keller", "Boston", "May 1990", "red barn", "")
    features = nlpeval.squad(gold=data, predictions=by_id(*"abcde")).evaluation.features
    assert features["answer entity"].values == ["PERSON", "GPE", "DATE", "no entity", None]


def test_discovery_finds_that_bert_is_weak_on_answerable_why_questions(cli, shared):
    predictions = shared / "squad/predictions/v2.0/bert-single.json"
    result = cli.json("squad", shared / "squad" / V2, predictions, "--discover")
    by_name = {finding["slice"]: finding for finding in result["systems"][0]["findings"]}
    why = by_name["question word = why and answerable = yes"]
    assert (why["value"], why["examples"]) == (approx(48, abs=2), approx(100, abs=10))
    assert not any("outcome =" in name for name in by_name)


def test_a_slice_counts_only_the_rows_that_its_metric_scores(shared):
    gold = shared / "squad/dev-v2.0.rebuilt.json"
    result = nlpeval.squad(
        gold=gold, predictions=shared / "squad/predictions/v2.0/bert-single.json"
    )
    why = {
        metric: result.slices("question word", metric).set_index("slice").loc["why", "examples"]
        for metric in ("f1", "hasans_f1", "noans_f1")
    }
    assert why == {"f1": 194, "hasans_f1": 100, "noans_f1": 94}

    findings = result.discover("noans_exact").set_index("slice")["examples"]
    [warsaw] = [each for each in json.loads(gold.read_bytes())["data"] if each["title"] == "Warsaw"]
    unanswerable = sum(not qa["answers"] for part in warsaw["paragraphs"] for qa in part["qas"])
    assert findings["article = Warsaw"] == unanswerable
    assert not findings.index.str.contains("answerable").any()


@pytest.mark.parametrize("name", ["ground_truth", "ground_truths", "reference"])
def test_ragas_names_for_the_gold_answer_come_before_answer(name):
    rows = [
        {"question": "What was painted?", "answer": "barn", name: "barn"},
        {"question": "Where was it painted?", "answer": "Paris", name: "Boston"},
    ]
    assert nlpeval.squad(gold=rows, predictions=rows).score().value == 50


@pytest.mark.parametrize(("stated", "start"), [(14, 14), (3, 2), (-4, 2), (99, 2)])
def test_answer_start_is_used_only_if_the_answer_is_there(stated, start):
    answers = {"text": ["barn"], "answer_start": [stated]}
    data = [{"id": "q1", "question": "What?", "context": "A barn, a red barn", "answers": answers}]
    assert nlpeval.squad(gold=data, predictions=by_id("barn")).evaluation.gold.starts == [start]


@pytest.mark.parametrize(("wanted", "message"), [("barn", "q2 is marked as"), ("", "no question")])
def test_gold_data_that_lacks_its_answers_is_refused(wanted, message):
    data = gold(wanted, "")
    for row in data:
        row["is_impossible"] = not wanted
    with pytest.raises(nlpeval.InputError, match=message):
        nlpeval.squad(gold=data, predictions=by_id("barn", ""))


@pytest.mark.parametrize(("text", "is_warned"), [("Keine Antwort", True), ("Boston", False)])
def test_a_frequent_answer_that_is_not_in_the_passage_may_mean_no_answer(text, is_warned):
    result = nlpeval.squad(gold=gold("barn", *[""] * 6), predictions=by_id("barn", *[text] * 6))
    assert ("abstains-in-words" in codes(result)) == is_warned
