"""The error breakdown as users meet it: the JSON, `.errors()`, selections, exports and charts."""

import gzip
import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

import nlpeval
from nlpeval.core.bundle import bundled
from nlpeval.reporting.error_details import hotspot_sections

CITIES = [
    f"Port {first}{last}"
    for first in ("Al", "Dun")
    for last in ("by", "ford", "ham", "ley", "wick")
]


def questions(size, **columns):
    rows = {
        "id": range(size),
        "question": "Where?",
        "answers": [[CITIES[n % 10]] for n in range(size)],
    }
    return pd.DataFrame(rows | columns)


def answering(wordy=(), wrong=(), size=100):
    answers = {str(row): CITIES[row % 10] for row in range(size)}
    answers |= {str(row): f"It is in {answers[str(row)]}." for row in wordy}
    return answers | {str(row): "inland" for row in wrong}


@pytest.fixture(scope="module")
def terse_and_wordy():
    """`wordy` scores 30 against 80, but would score 90 if its extra words were accepted."""
    systems = {"terse": answering(wrong=range(20)), "wordy": answering(range(60), range(60, 70))}
    return nlpeval.squad(gold=questions(100), predictions=systems)


def by_kind(table, column):
    return dict(zip(table["kind"], table[column], strict=True))


def test_each_type_has_its_count_cost_and_part_of_the_gap(terse_and_wordy):
    table = terse_and_wordy.errors(system="wordy")
    assert by_kind(table, "examples") == {"extra words": 60, "wrong answer": 10}
    assert by_kind(table, "group") == {"extra words": "form", "wrong answer": "content"}
    assert by_kind(table, "cost") == pytest.approx({"extra words": 60, "wrong answer": 10})
    assert by_kind(table, "gap") == pytest.approx({"extra words": -60, "wrong answer": 10})
    assert table["low"][0] == pytest.approx(60 - 1.96 * (60 * 40 / 100) ** 0.5, abs=1.5)
    assert "gap" not in terse_and_wordy.errors(system="terse")


def test_a_type_that_only_the_baseline_has_is_in_the_gap():
    systems = {"old": answering(range(30), range(30, 35)), "new": answering(wrong=range(10))}
    table = nlpeval.squad(gold=questions(100), predictions=systems).errors(system="new")
    assert by_kind(table, "cost") == pytest.approx({"wrong answer": 10, "extra words": 0})
    assert by_kind(table, "gap") == pytest.approx({"wrong answer": -5, "extra words": 30})


def test_the_first_sentence_gives_the_lead_without_form_if_the_winner_changes(terse_and_wordy):
    first = terse_and_wordy.show("gap").summary.split(". ")[0]
    assert "extra words" in first
    assert "wordy" in first
    assert "10.00" in first


@pytest.mark.parametrize("order", [1, -1])
def test_the_gap_names_each_systems_weakness_if_they_offset(order):
    abstaining = answering() | dict.fromkeys(map(str, range(20)), "")
    systems = [("shy", abstaining), ("bold", answering(wrong=range(15)))]
    result = nlpeval.squad(gold=questions(100), predictions=dict(systems[::order]))
    assert re.search(r"shy \D+20.00 .+ bold \D+15.00 .+wrong answer", result.show("gap").summary)


def test_a_gap_is_not_explained_by_the_winners_errors_alone():
    def log(blank, wrong):
        outputs = [""] * blank + ["Fine."] * (100 - blank)
        scores = [0.0] * wrong + [1.0] * (100 - wrong)
        return pd.DataFrame({"id": range(100), "output": outputs, "score": scores})

    result = nlpeval.compare({"old": log(15, 15), "new": log(0, 40)})
    assert by_kind(result.errors(system="new"), "gap")["no prediction"] == pytest.approx(15)
    assert "no prediction" not in result.show("gap").summary


def test_the_rarer_confusions_are_not_named_as_the_main_error():
    gold = np.arange(400) % 40
    predictions = np.where(gold == 7, 9, gold)
    predictions[10:40] = gold[10:40] * 3 % 7
    [section] = nlpeval.classify(gold=gold, predictions=predictions).sections("errors")
    assert "7 predicted as 9" in section.answer
    assert "7.50" in section.answer
    assert "other confusions" not in section.answer


def test_scores_with_no_type_of_error_open_on_slices():
    log = pd.DataFrame({"id": range(40), "correct": [0, 1] * 20, "topic": list("aabb") * 10})
    result = nlpeval.compare(log)
    assert result.sections("errors")[0].table.equals(result.sections("slices")[0].table)


def test_the_terminal_prints_examples_of_a_selected_type(cli, write):
    gold = write("gold.jsonl", questions(100).to_json(orient="records", lines=True))
    answers = write("answers.json", json.dumps(answering(range(10, 30), range(30, 60))))
    printed = cli("squad", gold, answers, "--where", "error = extra words", "--show", "errors")
    assert printed.out.count("It is in") == 5
    assert "inland" not in printed.out


@pytest.mark.parametrize("metric", ["bleu", "ter"])
def test_the_json_adds_up_to_the_scores(cli, metric):
    folder = bundled("data", "translation")
    files = folder / "t5-small.txt", folder / "flan-t5-base.txt", "-r", folder / "references.jsonl"
    base, other = cli.json("score", *files, "-m", metric, "--show", "errors")["systems"]
    before, after = (system["scores"][metric]["value"] for system in (base, other))
    distance = 100 - after if metric == "bleu" else after
    assert sum(error["cost"] for error in other["errors"]) == pytest.approx(distance)
    assert sum(error["gap"] for error in other["errors"]) == pytest.approx(after - before)
    assert list(base["errors"][0]) == ["kind", "group", "examples", "cost", "low", "high"]


def test_a_type_can_be_selected_and_sliced_by(terse_and_wordy):
    selected = terse_and_wordy.where("error = extra words for wordy").examples()
    assert list(selected["id"]) == list(map(str, range(60)))
    assert set(selected["wordy error"]) == {"extra words"}
    sliced = terse_and_wordy.slices("error").query("system == 'terse'")
    assert dict(zip(sliced["slice"], sliced["examples"], strict=True)) == {
        "wrong answer": 20,
        "none": 80,
    }


def test_each_metric_has_its_own_errors():
    result = nlpeval.score(candidates=["The cat"], references=["the cat"], metrics=["bleu", "ter"])
    assert len(result.where("error = case").examples()) == 1
    assert list(result.errors("ter").query("cost > 0")["kind"]) == []


def test_a_users_column_named_error_keeps_its_name():
    gold = questions(100, error=["typo", "fine"] * 50)
    result = nlpeval.squad(gold=gold, predictions=answering(wrong=range(10)))
    assert len(result.where("error = typo").examples()) == 50
    assert len(result.where("error (exact) = wrong answer").examples()) == 10


def test_an_export_is_read_back_without_its_column_of_errors(terse_and_wordy):
    again = nlpeval.squad(gold=questions(100), predictions=terse_and_wordy.examples())
    assert not [name for name in again.evaluation.extras if "error" in name]
    assert list(again.errors(system=again.evaluation.system_names[1])["examples"]) == [60, 10]


def test_each_bar_selects_the_rows_that_it_counts(terse_and_wordy):
    result = terse_and_wordy.under(replace(terse_and_wordy.view, system="wordy"))
    [section] = result.sections("errors")
    counts = [len(result.meeting(link.selection)) for link in section.links]
    assert counts == [70, 60, 10, 100]
    assert sum(section.chart().data[0].x) == pytest.approx(70)


def test_the_rest_of_a_gap_selects_the_rows_that_it_counts():
    gold = questions(400, domain=["law", "news", "sport", "film"] * 100)
    systems = {
        "old": answering(size=400),
        "new": answering(wrong=[*range(0, 300, 4), 1, 2], size=400),
    }
    result = nlpeval.squad(gold=gold, predictions=systems)
    [section] = result.sections("gap-by-slice")
    counts = [len(result.meeting(link.selection)) for link in section.links[1:-1]]
    assert counts == list(section.table["examples"]) == [100, 300]


def test_each_type_is_found_in_the_slice_where_it_was_planted():
    rng, size = np.random.default_rng(0), 2000
    domain = rng.choice(["law", "news", "sport", "film"], size)
    wordy = np.flatnonzero(rng.random(size) < np.where(domain == "law", 0.4, 0.05))
    wrong = np.flatnonzero(rng.random(size) < np.where(domain == "sport", 0.4, 0.05))
    gold = questions(size, domain=domain)
    result = nlpeval.squad(gold=gold, predictions=answering(wordy, wrong, size))
    for kind, expected in (("extra words", "domain = law"), ("wrong answer", "domain = sport")):
        [section] = hotspot_sections(result.where(f"error = {kind}").focus)
        assert list(section.table["slice"]) == [expected]


def test_a_confusion_is_not_said_to_be_common_on_its_own_gold_label():
    gold = ["cat", "dog", "eel"] * 200
    predictions = ["dog" if row % 6 == 0 else label for row, label in enumerate(gold)]
    result = nlpeval.classify(gold=gold, predictions=predictions)
    [section] = hotspot_sections(result.where("error = cat predicted as dog").focus)
    assert section.table.empty


def test_an_outside_score_opens_on_slices():
    texts = [" ".join(["word"] * (1 + row % 9)) for row in range(60)]

    def brevity(candidates, references):
        return [1 / len(text) for text in candidates]

    result = nlpeval.score(candidates=texts, references=texts, metrics=[brevity])
    assert result.errors().empty
    [section] = result.sections(result.tabs()[0].name)
    assert section.table.equals(result.sections("slices")[0].table)


def test_the_interval_of_a_cause_that_barely_passes_covers_its_true_cost():
    """A tenth of the rows has 30% errors against 20%, which costs 1 point and is seldom found."""
    size, found = 2000, []
    metadata = {"group": [f"g{row % 10}" for row in range(size)]}
    gold = ["yes", "no", "no"] * (size // 3) + ["yes"] * (size % 3)
    for seed in range(60):
        rates = np.where(np.arange(size) % 10, 0.2, 0.3)
        is_wrong = np.random.default_rng(seed).random(size) < rates
        predictions = np.where(is_wrong, np.where(np.equal(gold, "yes"), "no", "yes"), gold)
        result = nlpeval.classify(gold=gold, predictions=predictions.tolist(), metadata=metadata)
        found += result.diagnose("accuracy").query("slice == 'group = g0'").to_dict("records")
    assert 15 < len(found) < 55
    assert np.mean([cause["low"] <= 1 <= cause["high"] for cause in found]) >= 0.9
    assert np.mean([cause["low"] < cause["cost"] / 2 for cause in found]) >= 0.9


@pytest.mark.parametrize("expected", [3, 7, 12])
def test_the_interval_of_a_rare_type_covers_its_true_cost(expected):
    """Coverage is exact here: each number of errors is weighted by its binomial probability."""
    size, counts = 300, np.arange(1, 30)
    systems = {f"s{count}": answering(wrong=range(count), size=size) for count in counts}
    result = nlpeval.squad(gold=questions(size), predictions=systems)
    found = pd.concat(result.errors(system=f"s{count}") for count in counts)
    cost, chances = 100 * expected / size, binom.pmf(counts, size, expected / size)
    assert np.average((found["low"] <= cost) & (cost <= found["high"]), weights=chances) >= 0.93


def test_gpt4_loses_to_fid_on_natural_questions_only_by_form(shared):
    rows = json.loads(gzip.decompress((shared / "answers/evouna/NQ.json.gz").read_bytes()))
    rows = [row for row in rows if not row["improper"]]
    answers = [row["golden_answer"].split("/") for row in rows]
    gold = pd.DataFrame({"id": range(len(rows)), "answers": answers})
    systems = {
        name: {str(at): row[f"answer_{name}"] or "" for at, row in enumerate(rows)}
        for name in ("fid", "gpt4")
    }
    result = nlpeval.squad(gold=gold, predictions=systems).show("gap")
    gaps = result.errors(system="gpt4").groupby("group")["gap"].sum()
    assert gaps["form"] < gaps.sum() < -50
    assert "form" in result.summary.split(". ")[0]
    assert result.to_dict()["systems"][1]["output_differences"]
