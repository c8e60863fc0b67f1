"""Causes, their costs, and the parts of a gap, on data where arithmetic gives the answer."""

import json
from functools import partial

import numpy as np
import pandas as pd
import pytest
import sacrebleu
from sklearn.metrics import matthews_corrcoef

import nlpeval
from benchmarks import causes as sim
from benchmarks.simulations import rate
from tests.messages import mentions

ROWS = np.arange(2000)
GENRES = np.where(ROWS % 5 == 0, "letters", "news")
SPOKEN = np.where(ROWS // 5 % 4 == 0, "yes", "no")


def classified(wrong, gold=None, task="classify", **columns):
    """`wrong` says which rows each system gets wrong."""
    gold = ROWS // 20 % 2 if gold is None else gold
    table = pd.DataFrame({"text": "the same text", "label": gold, **columns})
    predictions = {name: np.where(rows, 1 - gold, gold).tolist() for name, rows in wrong.items()}
    if task == "classify":
        return nlpeval.classify(gold=table, predictions=predictions)
    return nlpeval.glue(
        task, gold=table.rename(columns={"text": "sentence"}), predictions=predictions
    )


def errors(chances, seed=0):
    return np.random.default_rng(seed).random(len(ROWS)) < chances


def test_a_cause_costs_what_the_score_would_gain_without_it():
    wrong = errors(np.where(GENRES == "letters", 0.5, 0.1))
    [cause] = classified({"a": wrong}, genre=GENRES).diagnose().itertuples()
    assert (cause.slice, cause.examples) == ("genre = letters", 400)
    assert cause.value == pytest.approx(100 * (1 - wrong[GENRES == "letters"].mean()))
    assert cause.comparable == pytest.approx(100 * (1 - wrong[GENRES == "news"].mean()))
    assert cause.cost == pytest.approx(100 * (wrong.mean() - wrong[GENRES == "news"].mean()))


def test_costs_do_not_overlap():
    wrong = errors(np.where((GENRES == "letters") | (SPOKEN == "yes"), 0.6, 0.1))
    table = classified({"a": wrong}, genre=GENRES, spoken=SPOKEN).diagnose()
    assert set(table.slice) == {"genre = letters", "spoken = yes"}
    neither = (GENRES == "news") & (SPOKEN == "no")
    assert table.cost.sum() == pytest.approx(100 * (wrong.mean() - wrong[neither].mean()))


def test_two_conditions_are_named_only_where_both_are_needed():
    wrong = errors(np.where((GENRES == "letters") & (SPOKEN == "yes"), 0.9, 0.1))
    table = classified({"a": wrong}, genre=GENRES, spoken=SPOKEN).diagnose()
    assert list(table.slice) == ["genre = letters and spoken = yes"]


def test_a_feature_that_only_goes_with_the_cause_is_not_one():
    formal = np.where((GENRES == "letters") ^ errors(0.1, seed=1), "yes", "no")
    result = classified(
        {"a": errors(np.where(GENRES == "letters", 0.6, 0.1))}, genre=GENRES, formal=formal
    )
    assert "formal = yes" in list(result.discover().slice)
    assert list(result.diagnose().slice) == ["genre = letters"]


def test_a_slope_is_one_cause():
    size = ROWS % 101
    table = classified({"a": errors(size / 120)}, size=size).diagnose()
    assert [text.split(" > ")[0] for text in table.slice] == ["size"]


def test_a_part_of_a_cause_under_another_name_is_not_one():
    size = ROWS % 101
    kind = np.where(size > 60, "large", "small")
    wrong = errors(np.select([size > 80, size > 60], [0.7, 0.5], 0.1))
    assert len(classified({"a": wrong}, size=size, kind=kind).diagnose()) == 1


def test_a_feature_is_compared_among_the_rows_that_have_it():
    size = np.where(GENRES == "letters", (ROWS % 97).astype(str), "")
    wrong = errors(np.where(GENRES == "letters", 0.6, 0.1))
    assert classified({"a": wrong}, size=size).diagnose().empty


def test_there_are_seven_causes_at_most():
    topic = [f"topic {number}" for number in ROWS % 40]
    wrong = errors(np.where(ROWS % 40 < 10, 0.95, 0.02))
    assert len(classified({"a": wrong}, gold=ROWS // 40 % 2, topic=topic).diagnose()) == 7


def test_rarer_values_are_no_cause():
    author = [f"author {row % 50 if row < 1600 else row // 2}" for row in ROWS]
    result = classified({"a": errors(np.where(ROWS >= 1600, 0.7, 0.1))}, author=author)
    assert any(text.startswith("author = ") for text in result.discover().slice)
    assert result.diagnose().empty


@pytest.mark.parametrize("column", ["rival", "big-model ok", "other_score"])
def test_another_systems_output_or_score_is_no_cause(column):
    gold, hard = ROWS // 20 % 2, errors(0.2)
    cells = np.where(hard, 1 - gold, gold) if column == "rival" else np.where(hard, "no", "yes")
    result = classified({"small": hard, "big-model": hard & errors(0.9, 1)}, **{column: cells})
    assert result.diagnose().empty


def test_a_column_that_is_left_out_is_named():
    result = classified({"a": errors(0.2)}, ocr_score=ROWS % 7, genre=GENRES).show("diagnosis")
    assert result.to_dict()["systems"][0]["not_searched"] == ["ocr_score"]
    assert "“ocr_score”" in result.sections("diagnosis")[0].note


def test_a_flag_that_goes_with_a_numbered_label_can_be_a_cause():
    gold = ROWS // 20 % 2
    flag = errors(np.where(gold, 0.45, 0.05), seed=1).astype(int)
    table = classified({"a": errors(np.where(flag, 0.4, 0.05))}, flag=flag).diagnose()
    assert list(table.slice) == ["flag = 1"]


@pytest.mark.parametrize("chance", [0.2, 0.5])
def test_a_slice_of_most_rows_is_a_cause_if_it_is_far_weaker_or_alone(chance):
    wrong = errors(np.where(GENRES == "news", chance, 0.05))
    assert list(classified({"a": wrong}, genre=GENRES).diagnose().slice) == ["genre = news"]


def test_a_cause_counts_its_whole_slice_but_costs_only_its_sound_outputs():
    gold, refused = ROWS // 20 % 2, ROWS % 7 == 0
    wrong = errors(np.where(GENRES == "letters", 0.5, 0.1))
    result = nlpeval.classify(
        gold=pd.DataFrame({"text": "a text", "label": gold, "genre": GENRES}),
        predictions=np.where(refused, "I will not say", np.where(wrong, 1 - gold, gold)).tolist(),
    )
    _, cause = result.diagnose().itertuples()
    letters = GENRES == "letters"
    excess = wrong[letters & ~refused].mean() - wrong[~letters & ~refused].mean()
    assert (cause.slice, cause.examples) == ("genre = letters", letters.sum())
    assert cause.cost == pytest.approx(100 * excess * (letters & ~refused).sum() / (~refused).sum())
    assert result.where(cause.slice).score().value == pytest.approx(cause.value)


def test_rows_are_compared_within_their_test_set():
    formal = np.where((GENRES == "letters") ^ errors(0.1, seed=1), "yes", "no")
    wrong = errors(np.where(GENRES == "letters", 0.5, 0.1) + 0.3 * (SPOKEN == "yes"))
    gold = pd.DataFrame({"text": "a text", "label": ROWS // 20 % 2, "genre": GENRES})
    gold = gold.assign(formal=formal, spoken=SPOKEN)
    result = nlpeval.classify(gold=gold, predictions=list(predicted(wrong)), by="genre")
    [cause] = result.diagnose().itertuples()
    gains = [
        wrong[genre == GENRES].mean() - wrong[(genre == GENRES) & (SPOKEN == "no")].mean()
        for genre in ("letters", "news")
    ]
    assert (cause.slice, cause.cost) == ("spoken = yes", pytest.approx(100 * np.mean(gains)))


def of_runs(predictions):
    gold = pd.DataFrame({"text": "a text", "label": ROWS // 20 % 2, "genre": GENRES, "id": ROWS})
    runs = {f"m-seed{seed}": list(run) for seed, run in enumerate(predictions)}
    return nlpeval.classify(gold=gold, predictions=runs, group_runs=True)


def predicted(wrong):
    return np.where(wrong, 1 - ROWS // 20 % 2, ROWS // 20 % 2).astype(str)


def test_a_weakness_of_one_run_is_no_cause_and_no_finding():
    chances = [0.1, np.where(GENRES == "letters", 0.7, 0.1), 0.1]
    result = of_runs(predicted(errors(each, seed)) for seed, each in enumerate(chances))
    assert result.diagnose().empty
    assert result.discover().empty


def test_a_fault_in_any_run_is_counted_whatever_their_order():
    sound = [predicted(errors(0.1, seed)) for seed in range(3)]
    runs = [*sound[:2], np.where(ROWS % 7 == 0, "I will not say", sound[2])]
    first, last = (of_runs(order).diagnose() for order in (runs, runs[::-1]))
    assert list(first.examples) == list(last.examples) == [286]
    assert first.cost[0] == pytest.approx(last.cost[0])


@pytest.mark.parametrize(
    ("marked", "plain", "causes"),
    [("cats of rome", "cats in bern", ["has “rome”"]), ("cats of", "cats in", [])],
)
def test_a_function_word_is_never_a_cause(marked, plain, causes):
    texts = np.where(GENRES == "letters", marked, plain)
    result = classified({"a": errors(np.where(GENRES == "letters", 0.6, 0.1))}, text=texts)
    assert list(result.diagnose().slice) == causes


def test_one_character_of_japanese_is_no_cause():
    texts = np.where(GENRES == "letters", "ねこがみずをのんだ", "ねこがみずをのみます")
    result = classified({"a": errors(np.where(GENRES == "letters", 0.6, 0.1))}, text=texts)
    assert not any("has" in text for text in result.diagnose().slice)


def test_under_mcc_a_label_costs_what_correcting_its_errors_would_gain():
    gold = (ROWS % 10 < 7).astype(int)
    wrong = np.where(gold == 1, ROWS // 10 % 2 == 0, ROWS // 10 % 10 == 0)  # 50% against 10%.
    result = classified({"a": wrong}, gold=gold, task="cola")
    [cause] = result.diagnose().itertuples()
    fixed = np.where(ROWS // 10 % 10 == 0, 1 - gold, gold)
    gain = matthews_corrcoef(gold, fixed) - matthews_corrcoef(gold, np.where(wrong, 1 - gold, gold))
    assert (cause.slice, cause.cost) == ("label = acceptable", pytest.approx(100 * gain))


def test_a_slice_can_be_pasted_and_has_three_typical_errors():
    wrong = errors(np.where(GENRES == "letters", 0.5, 0.1))
    result = classified({"a": wrong}, genre=GENRES, id=ROWS)
    [cause] = result.show("diagnosis").to_dict()["systems"][0]["causes"]
    assert result.where(cause["slice"]).score().value == pytest.approx(cause["value"])
    assert [(GENRES[int(row)], wrong[int(row)]) for row in cause["typical"]] == [("letters", 1)] * 3
    assert result.where("genre = news").diagnose().empty


def test_the_parts_of_a_gap_add_up_to_it():
    base = errors(0.2)
    other = np.where(GENRES == "letters", errors(0.7, seed=1), errors(0.2, seed=2))
    result = classified({"base": base, "other": other}, genre=GENRES, spoken=SPOKEN)
    letters, rest = result.show("gap").to_dict()["systems"][1]["gap"]
    gains = 100 * (base.astype(int) - other) / len(ROWS)
    assert (letters["slice"], rest["examples"]) == ("genre = letters", 1600)
    assert letters["points"] == pytest.approx(gains[GENRES == "letters"].sum())
    assert rest["points"] == pytest.approx(gains[GENRES == "news"].sum())


def test_a_gap_names_the_slice_where_the_better_system_is_slightly_behind():
    other = np.where(GENRES == "letters", errors(0.34, seed=1), errors(0.05, seed=2))
    result = classified({"base": errors(0.3), "other": other}, genre=GENRES)
    assert result.show("gap").to_dict()["systems"][1]["gap"][0]["slice"] == "genre = letters"


def test_causes_are_found_in_the_mean_of_runs():
    chances = np.where(GENRES == "letters", 0.3, 0.1)
    wrong = np.array([errors(chances, seed) for seed in range(3)])
    [system] = of_runs(map(predicted, wrong)).show("diagnosis").to_dict()["systems"]
    assert system["runs"] == 3
    assert system["scores"]["accuracy"]["sd"] == pytest.approx(100 * wrong.mean(1).std(ddof=1))
    [cause] = system["causes"]
    assert all(wrong[0, int(row)] for row in cause["typical"])
    assert cause["cost"] == pytest.approx(100 * (wrong.mean() - wrong[:, GENRES == "news"].mean()))


def test_bert_on_squad_has_a_few_causes_and_none_twice(shared):
    folder = shared / "squad"
    gold = json.loads((folder / "dev-v2.0.rebuilt.json").read_text("utf-8"))
    kept = ("Warsaw", "Normans", "Oxygen", "Rhine", "Force", "Prime_number", "Geology")
    gold["data"] = [article for article in gold["data"] if article["title"] in kept]
    table = nlpeval.squad(gold=gold, predictions=folder / "predictions/v2.0/bert-single.json")
    causes = [set(text.split(" and ")) for text in table.diagnose().slice]
    assert {"answerable = no", "article = Warsaw"} in causes
    assert sum(any("overlap" in condition for condition in cause) for cause in causes) <= 1


def test_gemini_loses_to_its_commentary_and_not_on_short_segments(cli, shared):
    folder = shared / "generation/wmt24"
    files = [folder / f"system-outputs/en-de/{name}.txt" for name in ("GPT-4", "Gemini-1.5-Pro")]
    arguments = ["score", *files, "-r", reference := folder / "references/en-de.refA.txt"]
    [warning] = [each for each in cli.json(*arguments)["notices"] if each["severity"] == "warning"]
    assert warning["code"] == "order-changes"
    assert mentions(warning["message"], "Gemini-1.5-Pro", "GPT-4")

    gemini = cli.json(*arguments, "--diagnose")["systems"][1]
    assert not any("length" in cause["slice"] for cause in gemini["causes"])
    assert max(gemini["checks"], key=lambda check: check["cost"])["code"] == "commentary"
    flagged = {int(row) - 1 for check in gemini["checks"] for row in check["ids"]}
    outputs, references = (
        [
            line
            for row, line in enumerate(path.read_text("utf-8").split("\n")[:-1])
            if row not in flagged
        ]
        for path in (files[1], reference)
    )
    fixed = gemini["scores"]["bleu"]["value"] + sum(check["cost"] for check in gemini["checks"])
    assert fixed == pytest.approx(sacrebleu.corpus_bleu(outputs, [references]).score)


def test_where_every_output_is_faulty_that_is_the_answer():
    result = nlpeval.score(candidates=[""] * 30, references=["the cat sat on the mat"] * 30)
    assert mentions(result.sections("diagnosis")[0].answer, 30, "blank")
    assert result.show("diagnosis").to_dict()["systems"][0]["checks"][0]["cost"] is None


def test_the_report_opens_on_the_errors():
    result = classified({"a": errors(np.where(GENRES == "letters", 0.5, 0.1))}, genre=GENRES)
    assert result.report().split("<h2>")[1].startswith(result.sections("errors")[0].title)


# Each bound lies between the rate that is promised and twice that rate.


def test_three_overlapping_causes_are_each_found_once_at_their_cost():
    rates = sim.planted_rates(runs=12)
    assert min(rates.once.values()) >= 80
    assert rates.extra < 0.3
    assert rates.cost_error < 20


@pytest.mark.parametrize(
    "trial",
    [
        partial(sim.noise, 500, 0.98),
        partial(sim.noise, 500, 0.5),
        partial(sim.noise_in_documents, 500),
    ],
    ids=["rare errors", "rows", "documents"],
)
def test_noise_seldom_gives_a_cause(trial):
    assert rate(trial, 100) <= 7


def test_documents_that_are_taken_for_rows_give_false_causes():
    assert rate(partial(sim.noise_in_documents, 500, clustered=False), 30) > 10


@pytest.mark.parametrize("trial", [sim.findings_in_documents, sim.noise_in_a_gap])
def test_the_other_searches_allow_for_documents(trial):
    assert rate(partial(trial, 500), 100) <= 7
