"""Several samples of each example, and a judge's preferences, against arithmetic."""

from itertools import combinations
from random import Random
from statistics import fmean

import numpy as np
import pandas as pd
import pytest
from scipy.stats import linregress

import nlpeval
from nlpeval import InputError
from nlpeval.reporting.html.cards import card_html
from tests.tasks.scored.test_scored import inspect_log

VERDICTS = [[1, 1, 0, 0], [0, 0, 0, 0], [1, 1, 1, 1]]


def values(result, metric=None):
    return {name: result.score(metric, name).value for name in result.evaluation.system_names}


def long_rows(verdicts=VERDICTS, trial=None, **fields):
    return [
        {"task_id": f"t{task}", "passed": right, **fields} | ({trial: n} if trial else {})
        for task, own in enumerate(verdicts)
        for n, right in enumerate(own)
    ]


def first_card(result):
    return str(card_html(result.task_cards(result.focus, [0])[0]))


LAYOUTS = {
    "repeated ids": long_rows(),
    "trial": long_rows(trial="trial"),
    "sample_id": long_rows(trial="sample_id"),
    "a unique id too": [row | {"id": n} for n, row in enumerate(long_rows(trial="epoch"))],
    "no id": pd.DataFrame(long_rows(trial="seed")).rename(columns={"task_id": "question"}),
    "lists": [{"responses": list("abcd"), "correct": own} for own in VERDICTS],
    "shuffled": Random(0).sample(long_rows(), 12),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_samples_are_repeats_of_one_row(layout):
    result = nlpeval.compare(LAYOUTS[layout])
    scores = {key: result.score(key).value for key in result.evaluation.metrics}
    assert scores == pytest.approx({"pass@1": 50, "pass@4": 200 / 3, "pass^4": 100 / 3})
    assert result.slices("solved").set_index("slice")["value"].to_dict() == {
        "always": 100,
        "sometimes": 50,
        "never": 0,
    }
    assert [notice.code for notice in result.notices] == ["samples"]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("metric", "passes"), [("pass@1", any), ("pass@2", any), ("pass^3", all)])
def test_a_long_table_of_models_gives_each_its_estimate_and_errors(seed, metric, passes):
    rng, k = Random(seed), int(metric[-1])
    verdicts = {
        name: [[rng.randrange(2) for _ in range(rng.randint(3, 6))] for _ in range(size)]
        for name, size in (("a", 15), ("b", 13))
    }
    rows = [
        row | {"output": rng.choice(["", "x", "y"])}
        for name, own in verdicts.items()
        for row in long_rows(own, model=name)
    ]
    result = nlpeval.compare(rows, metrics=metric)
    assert result.evaluation.metrics == [metric]
    for name, problems in verdicts.items():
        expected = 100 * fmean(fmean(map(passes, combinations(own, k))) for own in problems)
        assert values(result)[name] == pytest.approx(expected)
        assert result.errors(system=name)["cost"].sum() == pytest.approx(100 - expected)


def test_wrong_samples_are_split_by_whether_their_example_is_ever_solved():
    costs = nlpeval.compare(long_rows()).errors().set_index("kind")["cost"].to_dict()
    assert costs == pytest.approx(
        {"inconsistent answers": 50 / 3, "examples never solved": 100 / 3}
    )


def test_the_interval_is_over_examples_and_not_samples():
    once = nlpeval.compare(long_rows([[1], [0]] * 10)).score()
    repeated = nlpeval.compare(long_rows([[1] * 8, [0] * 8] * 10)).score()
    assert (repeated.low, repeated.high) == pytest.approx((once.low, once.high))


def test_epochs_keep_their_scorer_first(tmp_path):
    log = inspect_log(tmp_path / "a.json", ["CI", "II", "CC"])
    result = nlpeval.compare(log)
    assert result.evaluation.metrics == ["judge", "pass@2", "pass^2"]
    assert result.score("pass@2").value == pytest.approx(200 / 3)
    assert result.errors()["cost"].sum() == pytest.approx(50)
    assert nlpeval.compare(log, metrics=["pass^2", "judge"]).score().value == pytest.approx(100 / 3)


def test_repeated_ratings_are_averaged_and_have_no_pass_rate():
    rows = pd.DataFrame({"id": [1, 1, 1, 2], "trial": [1, 2, 3, 1], "score": [2, 3, 7, 8]})
    assert nlpeval.compare(rows).table()["value"].tolist() == [6]
    with pytest.raises(InputError, match="0 or 1"):
        nlpeval.compare(rows, metrics="pass@2")
    with pytest.raises(InputError, match="only 4"):
        nlpeval.compare(long_rows(), metrics="pass@5")


@pytest.mark.parametrize("key", ["id", "question"])
def test_a_column_that_may_name_systems_is_asked_about(key):
    rows = pd.DataFrame({key: list("xyzxyz"), "method": list("aaabbb"), "acc": [1, 0, 0, 1, 1, 0]})
    with pytest.raises(InputError, match="several-systems"):
        nlpeval.compare(rows)
    assert list(values(nlpeval.compare(rows, columns={"system": "method"}))) == ["a", "b"]
    assert nlpeval.compare(rows, columns={"trial": "method"}).score(
        "pass^2"
    ).value == pytest.approx(100 / 3)


@pytest.mark.parametrize(
    "more", [{"id": [1, 1, 2, 3]}, {"id": [1, 2, 1, 2], "input": list("abcd")}]
)
def test_a_stray_repeat_or_another_input_is_asked_about(more):
    rows = pd.DataFrame({**more, "acc": [1, 0, 0, 0]})
    with pytest.raises(InputError, match="repeated-ids"):
        nlpeval.compare(rows)
    assert len(nlpeval.compare(rows, accept="repeated-ids").evaluation) == len(set(more["id"]))


def test_a_transcript_is_folded_turns_of_text():
    call = {"function": {"name": "add", "arguments": '{"a": 1}'}}
    chat = [
        {"role": "user", "content": [{"type": "text", "text": "<b>Add</b> **them**"}]},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "content": "3"},
    ]
    result = nlpeval.compare([{"messages": chat, "reward": n} for n in (0, 1)])
    html = first_card(result)
    assert result.evaluation.inputs[0] == "<b>Add</b> **them**"
    assert not result.evaluation.extras
    assert "3 turns</summary>" in html
    assert "add({" in html
    assert "<b>" not in html
    assert "role" not in html


def annotations(preferences, name="tiny", opponent="big"):
    return [
        {
            "instruction": f"Sum {n}",
            "output_1": "It is seven.",
            "output_2": "Seven" * (1 + 2 * (n % 2)),
        }
        | {"generator_1": opponent, "generator_2": name, "preference": preference}
        | {"raw_completion": "The first is clearer."}
        for n, preference in enumerate(preferences)
    ]


def test_preferences_give_a_win_rate_with_its_verdicts_and_errors():
    result = nlpeval.compare(annotations([1, 1.25, 0, 1.5, 1.75, 2, None, -1]))
    assert result.score("win_rate").value == 50
    assert result.score().details == {"wins": 2, "draws": 2, "losses": 2}
    assert result.errors().set_index("kind")["cost"].to_dict() == pytest.approx(
        {"losses to a longer output": 100 / 6, "other losses": 75 / 6}
        | {"draws": 100 / 6, "uncertain wins": 25 / 6}
    )
    assert result.where("verdict = win").score().value == 87.5
    assert all(text in first_card(result) for text in ("Seven", "It is seven.", "is clearer"))


def test_preferences_as_a_spreadsheet_saves_them(write):
    rows = pd.DataFrame(annotations([1.125, 1.75])).rename(columns=str.title)
    path = write("annotations.csv", rows.to_csv(sep=";", decimal=",", index=False))
    assert nlpeval.compare(path).score("win_rate").value == 43.75


def test_win_rates_against_different_opponents_are_not_compared():
    logs = {"a": annotations([1, 2]), "b": annotations([2, 2], opponent="other")}
    with pytest.raises(InputError, match="other-documents"):
        nlpeval.compare(logs)


def test_battles_are_scored_against_the_model_in_all_of_them():
    rows = pd.DataFrame(
        [(1, "a", "base", "model_a"), (2, "base", "a", "tie"), (1, "base", "b", "model_a")],
        columns=["question_id", "model_a", "model_b", "winner"],
    )
    assert values(nlpeval.compare(rows)) == {"a": 75, "b": 0}
    with pytest.raises(InputError, match="every comparison"):
        nlpeval.compare(rows.assign(model_a=list("abc"), model_b=list("bca")))
    with pytest.raises(InputError, match="neither model"):
        nlpeval.compare(rows.assign(winner="left"))


@pytest.mark.parametrize("seed", range(3))
def test_the_gap_at_equal_length_is_the_intercept_of_a_regression(seed):
    rng = np.random.default_rng(seed)
    words = {"short": rng.integers(5, 40, 200), "long": rng.integers(15, 60, 200)}
    scores = {name: np.log(own) + rng.normal(0, 0.2, 200) for name, own in words.items()}
    result = nlpeval.compare(
        {
            name: pd.DataFrame({"output": ["a " * n for n in own], "judge_score": scores[name]})
            for name, own in words.items()
        }
    )
    longer = (words["long"] - words["short"]) / (words["long"] + words["short"])
    fit = linregress(longer, scores["long"] - scores["short"])
    [section] = result.sections("length")
    whole, with_length, rest = section.table.to_dict("records")
    assert rest["value"] == pytest.approx(fit.intercept)
    assert with_length["value"] + rest["value"] == pytest.approx(whole["value"])
    assert rest["high"] - rest["low"] == pytest.approx(3.92 * fit.intercept_stderr, rel=0.25)
    assert "Output length" in result._repr_html_()


def test_length_is_not_extrapolated_when_one_system_always_writes_more():
    logs = {
        name: [{"output": "a " * (size + n), "score": size + n % 3} for n in range(30)]
        for name, size in (("short", 1), ("long", 50))
    }
    assert nlpeval.compare(logs).sections("length")[0].table is None
