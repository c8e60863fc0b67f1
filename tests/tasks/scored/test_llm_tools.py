"""The files of tools that evaluate language models, in the layouts that those tools write."""

import gzip
import json
from contextlib import suppress

import pandas as pd
import pytest

import nlpeval
from nlpeval import InputError
from tests.tasks.scored.test_samples import values


def helm_record(instance, trial=0, **stats):
    named = [
        {"name": {"name": name, "split": "test"}, "mean": each} for name, each in stats.items()
    ]
    return {"instance_id": instance, "train_trial_index": trial, "stats": named}


def test_helm_merges_an_instances_records_and_leaves_out_perturbations():
    records = [
        *(helm_record(f"id{n}", num_references=4, finish_reason_length=n == 0) for n in range(4)),
        *(helm_record(f"id{n}", exact_match=n > 0, f1_score=0.5) for n in range(4)),
        helm_record("id1", exact_match=0) | {"perturbation": {"name": "typos"}},
    ]
    table = nlpeval.compare(records).table()
    assert table.set_index("metric")["value"].to_dict() == {"exact_match": 75, "f1_score": 50}
    trials = [helm_record(f"id{n}", t, exact_match=n + t > 0) for t in (0, 1) for n in (0, 1)]
    assert nlpeval.compare(trials, metrics="exact_match").score().value == 75


def test_helms_predictions_have_the_outputs():
    rows = [
        {"instance_id": f"id{n}", "train_trial_index": 0, "predicted_text": text}
        | {"stats": {"num_prompt_tokens": 9, "exact_match": n}}
        for n, text in enumerate("AB")
    ]
    result = nlpeval.compare(rows)
    assert (result.score().value, result.evaluation.metrics) == (50, ["exact_match"])
    assert result.evaluation.system().outputs["output"] == ["A", "B"]


def test_lighteval_has_subtasks_targets_and_only_metrics_of_single_rows():
    rows = [
        {
            "doc": {"id": n, "query": "Two?", "choices": ["1", "2"], "gold_index": [1]}
            | {"task_name": task},
            "metric": {"em": right, "bleu": {"golds": ["2"], "preds": ["1"]}},
            "model_response": {"text": [str(1 + right)], "input_tokens": [n]},
        }
        for task, n, right in [("a|0", 0, 1), ("a|0", 1, 0), ("b|0", 0, 1)]
    ]
    result = nlpeval.compare(rows)
    assert (result.score().value, result.evaluation.metrics) == (75, ["em"])
    assert result.evaluation.texts["target"] == ["2"] * 3
    assert result.evaluation.system().outputs["output"] == ["2", "1", "2"]


def test_opencompass_has_a_list_of_samples_in_each_row(write):
    details = [
        {"example_abbr": f"sums_test_{n}", "pred": ["7", "8"], "answer": ["7", "7"], "correct": own}
        for n, own in enumerate([[True, False], [False, False]])
    ]
    path = write("sums.json", json.dumps({"accuracy (2 runs average)": 25, "details": details}))
    result = nlpeval.compare(path)
    assert (result.score().value, result.score("pass@2").value) == (25, 50)
    assert result.evaluation.texts["target"] == ["7", "7"]


STAMP = "2026-01-02T10-11-12.123456"
FOLDERS = {
    "runs/v1/quiz:subject={task},model={model}/per_instance_stats.json": lambda task, n, right: (
        helm_record(f"id{n}", exact_match=right)
    ),
    f"details/org/{{model}}/{STAMP}/details_{{task}}_{STAMP}.parquet": lambda task, n, right: {
        "doc": {"id": n, "task_name": task},
        "metric": {"em": right},
        "model_response": {"text": ["A"]},
    },
    "results/{model}/{task}.json": lambda task, n, right: {
        "example_abbr": f"{task}_{n}",
        "correct": [right],
    },
}


@pytest.mark.parametrize("layout", FOLDERS)
def test_a_tools_folder_has_a_system_for_each_model(tmp_path, layout):
    verdicts = {
        "big": {"art": [1, 1], "law": [1, 0, 0, 0]},
        "small": {"art": [0, 1], "law": [0] * 4},
    }
    paths = []
    for model, tasks in verdicts.items():
        for task, own in tasks.items():
            paths.append(path := tmp_path / "out" / layout.format(model=model, task=task))
            path.parent.mkdir(parents=True, exist_ok=True)
            (path.parent / "stats.json").write_text("[]")
            frame = pd.DataFrame(FOLDERS[layout](task, *each) for each in enumerate(own))
            if path.suffix == ".parquet":
                frame.to_parquet(path)
            else:
                frame.to_json(path, orient="records")
    nlpeval.compare(tmp_path / "out").save(saved := tmp_path / "folder.nlpeval")
    nlpeval.compare(paths).save(from_files := tmp_path / "files.nlpeval")
    for result in (nlpeval.compare(paths), nlpeval.load(saved), nlpeval.load(from_files)):
        assert values(result) == {"big": 62.5, "small": 25}


def test_outputs_without_scores_are_sent_to_answers():
    with pytest.raises(InputError, match="nlpeval answers"):
        nlpeval.compare([{"answer": "A", "generated_text": "The answer is (A)."}])


@pytest.mark.parametrize(
    ("outputs", "names"),
    [("response baseline_response", ["model", "baseline"]), ("answer_a answer_b", ["A", "B"])],
)
def test_a_judges_table_needs_no_names_of_models(outputs, names):
    texts = dict(zip(outputs.split(), ["ours", "theirs"], strict=True))
    result = nlpeval.compare([texts | {"winner": name} for name in (names[0], *names, "tie")])
    assert result.score().details == {"wins": 2, "draws": 1, "losses": 1}
    assert set(result.evaluation.system().outputs["output"]) == {"ours"}


def test_mt_bench_has_a_system_for_each_model_and_resamples_questions():
    rows = [
        {"question_id": n, "model": name, "judge": ["gpt-4", "single-v1"], "turn": turn}
        | {"judgment": "Fine.", "score": -1 if (n, turn) == (0, 2) else base + turn}
        for name, base in (("a", 5), ("b", 7))
        for n in range(8)
        for turn in (1, 2)
    ]
    result = nlpeval.compare(rows)
    assert values(result) == pytest.approx({"a": 5 + 22 / 15, "b": 7 + 22 / 15})
    assert len(set(result.focus.measure.clusters)) == 8
    assert values(result.where("turn number = 2")) == {"a": 7, "b": 9}


def test_mt_bench_counts_orders_that_disagree_as_a_draw():
    winners = [("model_1", "model_1"), ("model_1", "model_2"), ("tie", "tie"), ("error", "model_2")]
    rows = [
        {"question_id": n // 2, "turn": 1 + n % 2, "model_1": "a", "model_2": "base"}
        | {"g1_winner": first, "g2_winner": second}
        for n, (first, second) in enumerate(winners)
    ]
    score = nlpeval.compare(rows).score()
    assert score.value == pytest.approx(200 / 3)
    assert score.details == {"wins": 1, "draws": 2, "losses": 0}


@pytest.mark.parametrize("layout", ["{1}_{0}", "{0}_{1}", "{0}.{1}"])
@pytest.mark.parametrize(("output", "score"), [("answer", "judge"), ("response", "is_correct")])
def test_columns_of_outputs_and_verdicts_are_systems(layout, output, score):
    columns = {"question": ["One?", "Two?"], "golden_answer": [1, 2], "improper": [False, False]}
    for name, answers in {"gpt-3.5": [1, 0], "t5_big": [1, 2]}.items():
        columns[layout.format(name, output)] = answers
        columns[layout.format(name, score)] = [bool(each) for each in answers]
    result = nlpeval.compare(pd.DataFrame(columns))
    assert values(result) == {"gpt-3.5": 50, "t5_big": 100}
    assert result.evaluation.system().outputs["output"] == ["1", "0"]


def test_options_are_not_outputs():
    reply = {"choices": [{"message": {"role": "assistant", "content": "A"}}]}
    rows = [{"candidates": ["7", "8"], "response": reply, "correct": True}]
    assert nlpeval.compare(rows).evaluation.system().outputs["output"] == ["A"]


@pytest.mark.parametrize("wrong", [None, 7, "text", [1], {"a": 1}, [{"role": [], "content": {}}]])
@pytest.mark.parametrize(
    "record",
    [
        helm_record("id0", exact_match=1),
        {"doc": {"id": 1}, "metric": {"em": 1}, "model_response": {"text": ["a"]}},
        {"task_id": 1, "reward": 1, "info": {}, "traj": [], "trial": 0},
        {"instruction": "a", "output_1": "b", "output_2": "c", "preference": 2},
        {"model_a": "a", "model_b": "b", "winner": "tie"},
        {"example_abbr": "a", "correct": [1, 0], "pred": ["a", "b"]},
    ],
    ids=lambda record: next(iter(record)),
)
def test_a_field_of_another_type_is_read_or_refused(record, wrong):
    for name in record:
        for rows in ([record | {name: wrong}], [record, record | {name: wrong}]):
            with suppress(InputError):
                assert nlpeval.compare(rows).summary


@pytest.fixture
def real(shared):
    return shared / "answers"


def test_real_gsm8k_solutions(real):
    result = nlpeval.compare(real / "gsm8k" / "example_model_solutions.jsonl.gz")
    assert values(result) == pytest.approx(
        {"6b_finetuning": 21.68, "6b_verification": 39.04}
        | {"175b_finetuning": 34.72, "175b_verification": 56.25},
        abs=0.005,
    )
    for system, unfinished in zip(result.evaluation.systems, [4, 1, 5, 1], strict=True):
        assert sum("\nA:" not in text for text in system.outputs["output"]) == unfinished


def test_a_column_can_be_chosen_by_its_name_in_the_file():
    rows = [
        {"instruction": f"Task {n}.", "output_1": "Old.", "output_2": "New.", "preference": value}
        for n, value in enumerate([2, 1, 1, 1.5])
    ]
    columns = {"id": "instruction", "score": "preference", "output": "output_2"}
    assert nlpeval.compare(rows, columns=columns).score("win_rate").value == 37.5


def test_real_alpaca_eval_annotations(real):
    leaderboard = {
        "claude-2.1": (15.7335, 1.1203, 115, 688, 2, 1096),
        "claude-2.1_concise": (9.2271, 0.8922, 72, 730, 3, 573),
        "FuseChat-Llama-3.1-8B-Instruct": (63.3316, 1.4225, 518, 286, 1, 2033),
        "FuseChat-Llama-3.2-1B-Instruct": (29.9219, 1.3935, 233, 570, 2, 2259),
    }
    result = nlpeval.compare(real / "alpaca-eval")
    for name, (rate, error, wins, losses, draws, length) in leaderboard.items():
        score, outputs = result.score("win_rate", name), result.evaluation.system(name).outputs
        assert (score.value, score.se) == pytest.approx((rate, error), abs=5e-5)
        assert score.details == {"wins": wins, "draws": draws, "losses": losses}
        assert sum(map(len, outputs["output"])) // 805 == length
        assert result.errors(system=name)["cost"].sum() == pytest.approx(100 - score.value)


def test_real_tau_bench_trials(real):
    published = {"pass^": [42, 27.33, 22, 20], "pass@": [42, 56.67, 66, 72]}
    metrics = [f"{name}{k}" for name in published for k in range(1, 5)]
    result = nlpeval.compare(real / "tau-bench" / "gpt-4o-airline.json.gz", metrics=metrics)
    expected = [*published["pass^"], *published["pass@"]]
    assert result.table()["value"].tolist() == pytest.approx(expected, abs=0.005)
    solved = result.evaluation.feature("solved").values
    assert (solved.count("always"), solved.count("never")) == (10, 14)


def test_real_evouna_verdicts(real):
    people = {"fid": 68.93, "gpt35": 65.49, "chatgpt": 72.97, "gpt4": 78.83, "newbing": 79.93}
    with gzip.open(real / "evouna" / "NQ.json.gz") as file:
        rows = [row for row in json.load(file) if not row["improper"]]
    rows = [row for row in rows if all(row[f"judge_{name}"] is not None for name in people)]
    assert values(nlpeval.compare(rows)) == pytest.approx(people, abs=0.005)


@pytest.mark.parametrize(
    ("judge", "accepted", "judged"), [("human", 816, 1490), ("gpt-4", 768, 1488)]
)
def test_real_verdicts_on_open_answers(real, judge, accepted, judged):
    path = real / "openqa" / f"NQ301_{judge}.tsv"
    result = nlpeval.compare(path, columns={"id": "", "score": "Acceptable?"})
    assert result.score().value == pytest.approx(100 * accepted / judged)
