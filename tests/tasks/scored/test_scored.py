"""Rows that are scored already, against the harnesses' own figures and against arithmetic."""

import json
import math
import os
import subprocess
import sys
import zipfile
from functools import reduce
from operator import getitem
from random import Random

import numpy as np
import pandas as pd
import pytest
import sacrebleu
from sklearn.metrics import f1_score, matthews_corrcoef

import nlpeval
from nlpeval import InputError
from nlpeval.core.bundle import bundled
from nlpeval.core.files import File
from nlpeval.core.request import Request
from nlpeval.tasks.editing import with_outputs
from nlpeval.tasks.scored.task import COMPARE
from nlpeval.utils.cache import Cache
from tests.messages import mentions

STAMP = "2025-01-02T03-04-05.678"


def codes(result):
    return {notice.code for notice in result.notices if notice.severity == "warning"}


def value(result, metric, system=None):
    return result.evaluation.system(system).measures[metric].value()


def samples(folder, subtask, scores, stamp=STAMP, **fields):
    """A samples file with a row for each dict of metrics."""
    rows = (
        {
            "doc_id": place,
            "doc": {"question": f"Is {place} even?"},
            "target": "yes",
            "arguments": {"gen_args_0": {"arg_0": f"Q: Is {place} even?", "arg_1": {}}},
            "resps": [["Well, yes"]],
            "filtered_resps": ["yes"],
            "metrics": list(own),
            **own,
            **fields,
        }
        for place, own in enumerate(scores)
    )
    folder.mkdir(exist_ok=True)
    path = folder / f"samples_{subtask}_{stamp}.jsonl"
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


def results_file(folder, figures, stamp=STAMP, prefix="results", **fields):
    results = {"results": figures, "model_name": "lab/tiny", **fields}
    (folder / f"{prefix}_{stamp}.json").write_text(json.dumps(results))


def scores_of(result, metric):
    return {system["name"]: system["scores"][metric] for system in result.to_dict()["systems"]}


def inspect_log(path, values, **header):
    """`values` has, for each sample, its score in each epoch."""
    rows = [
        {"id": n, "epoch": epoch, "input": f"Sum {n}", "scores": {"judge": {"value": each}}}
        | {"metadata": {"topic": (n - 1) // 5}}
        for n, own in enumerate(values, 1)
        for epoch, each in enumerate(own, 1)
    ]
    log = {"version": 2, "status": "success", "eval": {"task": "sums", "model": "lab/m"}}
    path.write_text(json.dumps({**log, **header, "samples": rows}))
    return path


def test_the_sample_has_the_figures_that_the_harness_reported():
    result = nlpeval.compare(bundled("data", "logs"))
    subtasks = np.array(result.evaluation.extras["subtask"])
    paths = list(bundled("data", "logs").glob("*/results_*.json"))
    assert len(paths) == 2
    for path in paths:
        reported = json.loads(path.read_text())
        system = result.evaluation.system(reported["model_name"].split("/")[1])
        for subtask, figures in reported["results"].items():
            for metric in ("acc", "acc_norm"):
                ours = system.measures[metric].take(subtasks == subtask).value()
                assert ours == pytest.approx(100 * figures[f"{metric},none"])
        assert ((system.confidence >= 0.5) & (system.confidence <= 1)).all()
    assert len(set(result.evaluation.ids)) == 246
    assert not codes(result)


def test_real_harness_logs(shared):
    result = nlpeval.compare(shared / "logs" / "lm-eval")
    subtasks = np.array(result.evaluation.extras["subtask"])
    for subtask, metric, *expected in [
        ("rte_dev", "acc", 52.7076, 51.9856),
        ("rte_dev", "acc_norm", 50.9025, 49.4585),
        ("cola_dev", "acc", 66.3333, 51.3333),
        ("cola_dev", "f1", 79.5132, 57.5581),
        ("cola_dev", "mcc", 9.9562, 3.4687),
        ("sst2_free", "exact_match,whole", 0, 0),
        ("sst2_free", "exact_match,first-label", 43.3333, 55),
        ("wmt22_en_de", "bleu", 25.393366, 0.967252),
        ("wmt22_en_de", "chrf", 53.292224, 17.506514),
        ("wmt22_en_de", "ter", 62.938776, 112.489796),
    ]:
        for name, figure in zip(["t5-small", "SmolLM2-135M-Instruct"], expected, strict=True):
            measure = result.evaluation.system(name).measures[metric]
            assert measure.take(subtasks == subtask).value() == pytest.approx(figure, abs=1e-4)
    assert result.evaluation.counted("ter").sum() == 60
    assert not codes(result)


def test_models_in_one_folder_are_told_apart_and_cut_logs_are_noticed(shared):
    result = nlpeval.compare(sorted((shared / "logs" / "lm-eval-2025").glob("samples_mmlu*")))
    assert result.evaluation.system_names == ["gemma3_12b_u2", "gemma-3-12b-it-base"]
    assert "differs-from-reported" in codes(result)
    assert result.evaluation.inputs[0] in next(iter(result.evaluation.rows.values()))[0].prompt


@pytest.mark.parametrize(
    ("name", "scorer", "rows", "accuracy", "error"),
    [
        ("popularity-100.eval", "match", 100, 63, 4.85),
        ("popularity-10.b.eval", "match", 10, 80, None),
        ("data_arc_qwen.json", "choice", 3, 33.33, None),
        ("data_arc_sonnet.json", "choice", 5, 100, None),
        ("sst2-temperature-0.3.eval", "includes", 10, 63.33, 11.60),
        ("sst2-temperature-0.3.eval", "match", 10, 40, None),
        ("sst2-temperature-1.0.eval", "includes", 10, 56.67, 8.68),
        ("sst2-temperature-1.0.eval", "match", 10, 13.33, None),
    ],
)
def test_real_inspect_logs(shared, name, scorer, rows, accuracy, error):
    result = nlpeval.compare(shared / "logs" / "inspect" / name)
    score = result.to_dict()["systems"][0]["scores"][scorer]
    assert len(result.evaluation) == rows
    assert score["value"] == pytest.approx(accuracy, abs=0.005)
    assert error is None or score["se"] == pytest.approx(error, abs=0.005)
    assert not codes(result)


def test_interrupted_unscored_and_damaged_logs(shared):
    folder = shared / "logs" / "inspect"
    result = nlpeval.compare(folder / "sst2-interrupted.eval")
    assert "52 samples logged" in result.notices[0].message
    assert len(result.evaluation) == 40
    with pytest.raises(InputError, match="never scored"):
        nlpeval.compare(folder / "popularity-10.a.eval")
    whole = (folder / "sst2-temperature-0.3.eval").read_bytes()
    for damaged in (whole[:5000], whole[:9000] + bytes(500) + whole[9500:], b""):
        with pytest.raises(InputError, match="cannot be read"):
            nlpeval.compare(File("a.eval", damaged))


WRITE_WITH_INSPECT = """
import json, sys
from inspect_ai import Epochs, Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.log import write_eval_log
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import Score, match, mean, scorer

replies = iter("4 4 5 4 6 6 4 5 5".split())
def reply(*_):
    output = ModelOutput.from_content("mockllm", next(replies))
    output.usage = ModelUsage()
    return output
@scorer(metrics={"size": [mean()]})
def judge():
    async def score(state, target):
        return Score(value={"size": int(state.output.completion)}, explanation="It is a digit.")
    return score
samples = [Sample(f"2 + {n}?", target=str(2 + n), metadata={"n": n}) for n in (2, 3, 4)]
task = Task(samples, scorer=[match(), judge()], epochs=Epochs(3, ["mean", "max"]))
model = get_model("mockllm/model", custom_outputs=reply)
[log] = eval(task, model=model, log_dir=sys.argv[1], display="none", max_samples=1)
write_eval_log(log, sys.argv[1] + "/copy.json")
print(json.dumps([[s.name, s.reducer, next(iter(s.metrics.values())).value]
                  for s in log.results.scores]))
"""


def run_inspect(script, folder):
    if not (python := os.environ.get("INSPECT_PYTHON")):
        pytest.skip("needs INSPECT_PYTHON, an interpreter with tests/inspect-requirements.txt")
    done = subprocess.run([python, "-c", script, folder], capture_output=True, check=True)
    return json.loads(done.stdout.splitlines()[-1])


def test_a_log_that_inspect_has_just_written(tmp_path):
    figures = run_inspect(WRITE_WITH_INSPECT, tmp_path)
    assert len(figures) == 4
    for path in (next(tmp_path.glob("*.eval")), tmp_path / "copy.json"):
        result = nlpeval.compare(path)
        for name, reducer, figure in figures:
            metric, scale = ("match", 100) if name == "match" else ("judge.size", 1)
            metric += ",max" if reducer == "max" else ""
            assert value(result, metric) == pytest.approx(scale * figure)
        assert result.evaluation.extras["n"] == ["2", "3", "4"]
        assert result.evaluation.rows["model"][0].explanations["judge"] == "It is a digit."
        assert not codes(result)


CLUSTER_WITH_INSPECT = """
import json, sys
from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.scorer import Score, accuracy, scorer, stderr

@scorer(metrics=[accuracy(), stderr(cluster="story")])
def judge():
    async def score(state, target):
        return Score(value=target.text)
    return score
grades = ["C", "C", "C", "I", "unsure", "P", "C", "I", "I", "C", "C", "unsure"]
samples = [Sample("Why?", target=each, metadata={"story": n // 3}) for n, each in enumerate(grades)]
task = Task(samples, solver=[], scorer=judge())
[log] = eval(task, model="mockllm/model", log_dir=sys.argv[1], display="none")
print(json.dumps([metric.value for metric in log.results.scores[0].metrics.values()]))
"""


def test_clusters_and_unknown_grades_against_inspect(tmp_path):
    accuracy, error = run_inspect(CLUSTER_WITH_INSPECT, tmp_path)
    score = nlpeval.compare(tmp_path).score()
    assert (score.value, score.se) == pytest.approx((100 * accuracy, 100 * error))


def test_epochs_are_one_row_and_grades_are_numbers(tmp_path):
    result = nlpeval.compare(inspect_log(tmp_path / "a.json", ["CI", "P", ["yes", True, "N"]]))
    assert result.evaluation.measures()[0].each() == pytest.approx([50, 50, 200 / 3])
    result = nlpeval.compare(inspect_log(tmp_path / "a.json", ["C", ["good"], [math.nan]]))
    assert value(result, "judge") == 50  # Inspect counts an unknown grade as 0, and skips NaN.
    assert {"unknown-grades", "unscored"} <= codes(result)


@pytest.mark.parametrize("seed", range(3))
def test_pairs_are_pooled_over_their_own_subtask(tmp_path, seed):
    random = Random(seed)
    gold, predicted = ([random.randrange(2) for _ in range(40)] for _ in range(2))
    pairs = zip(gold, predicted, strict=True)
    samples(tmp_path, "labels", [{"f1": pair, "mcc": pair} for pair in pairs])
    samples(tmp_path, "text", [{"word_perplexity": [-6, 2]}, {"word_perplexity": [-4, 3]}])
    samples(tmp_path, "cloze", [{"perplexity": -1, "brier_score": [1, [0.25, 0.75]]}])
    result = nlpeval.compare(tmp_path)
    assert value(result, "f1") == pytest.approx(100 * f1_score(gold, predicted))
    assert value(result, "mcc") == pytest.approx(100 * matthews_corrcoef(gold, predicted))
    assert value(result, "word_perplexity") == pytest.approx(math.exp(10 / 5))
    assert value(result, "perplexity") == pytest.approx(math.e)
    assert value(result, "brier_score") == pytest.approx(2 * 0.25**2)
    assert result.evaluation.documents is None
    assert nlpeval.compare(tmp_path, metrics=["MCC", "f1"]).evaluation.metrics == ["mcc", "f1"]
    with pytest.raises(InputError, match="No log has the score"):
        nlpeval.compare(tmp_path, metrics="acc")
    assert not codes(result)


@pytest.mark.parametrize("average", ["weighted", "macro", "micro"])
@pytest.mark.parametrize("labels", [[0, 1], ["yes", "no", "maybe"]])
def test_f1_is_averaged_as_the_task_configuration_says(tmp_path, average, labels):
    random, expected = Random(0), {}
    for subtask, classes in {"all": labels, "two": labels[:2]}.items():
        gold, predicted = (random.choices(classes, k=40) for _ in range(2))
        samples(tmp_path, subtask, [{"f1": pair} for pair in zip(gold, predicted, strict=True)])
        expected[subtask] = f1_score(gold, predicted, average=average)
    source = f"def aggregate(items):\n    return f1_score(*zip(*items), average='{average}')"
    config = {"metric_list": [{"metric": "f1", "aggregation": source}]}
    figures = {subtask: {"f1,none": score} for subtask, score in expected.items()}
    results_file(tmp_path, figures, configs=dict.fromkeys(expected, config))
    result = nlpeval.compare(tmp_path)
    score = result.score()
    assert score.value == pytest.approx(100 * np.mean(list(expected.values())))
    assert score.low < score.value < score.high
    assert not codes(result)


def test_subtasks_that_average_f1_differently_are_not_mixed(tmp_path):
    gold, predicted = [1, 0, 0, 0], [1, 1, 0, 0]
    for subtask in ("binary", "other"):
        samples(tmp_path, subtask, [{"f1": pair} for pair in zip(gold, predicted, strict=True)])
    config = {"metric_list": [{"metric": "f1", "aggregation": "weighted_f1_score"}]}
    results_file(tmp_path, {}, configs={"other": config})
    result = nlpeval.compare(tmp_path, metrics="f1")
    assert value(result, "f1") == pytest.approx(100 * f1_score(gold, predicted))
    weighted = f1_score(gold, predicted, average="weighted")
    assert value(result, "f1,weighted_f1") == pytest.approx(100 * weighted)


def test_chrf_plus_plus_and_lists_of_flags(tmp_path):
    references, outputs = ["the ferry is late", "it rains"], ["the boat is late", "it rains a lot"]
    flags = [[True, False, True], [False]]
    rows = zip(references, outputs, flags, strict=True)
    samples(tmp_path, "notes", [{"chrf++": pair, "inst_level_acc": own} for *pair, own in rows])
    result = nlpeval.compare(tmp_path)
    expected = sacrebleu.corpus_chrf(outputs, [references], word_order=2).score
    assert value(result, "chrf++") == pytest.approx(expected)
    assert value(result, "inst_level_acc") == 100 * 2 / 4


def test_a_figure_that_is_not_reproduced_is_named_and_not_shown(tmp_path):
    samples(tmp_path, "quiz", [{"acc": 1, "time": seconds} for seconds in (1, 2, 9)])
    figures = {"quiz": {"acc,none": 1, "time,none": 2}, "essay": {"acc,none": 0.5}}
    config = {"metric_list": [{"metric": "time", "aggregation": "median"}]}
    results_file(tmp_path, figures, configs={"quiz": config})
    result = nlpeval.compare(tmp_path)
    messages = {notice.code: notice.message for notice in result.notices}
    assert result.evaluation.metrics == ["acc"]
    assert "time on quiz" in messages["unknown-metrics"]
    assert "acc on essay" in messages["not-reproduced"]


@pytest.mark.parametrize(
    ("small", "whole"), [(4 / 6, 6 / 16), ((1 + 0.5) / 2, (1 + 0.5 + 0.2) / 3)]
)
def test_a_group_is_weighted_as_its_reported_figure_shows(tmp_path, small, whole):
    rows = {"a": [1, 1], "b": [1, 1, 0, 0], "c": [1, 1] + [0] * 8, "other": [1, 0, 0, 0]}
    figures = {"small": small, "whole": whole} | {name: np.mean(rows[name]) for name in rows}
    for name, scores in rows.items():
        samples(tmp_path, name, [{"acc": score} for score in scores])
    groups = {"small": ["a", "b"], "whole": ["small", "c"], "other": []}
    reported = {name: {"acc,none": figure} for name, figure in figures.items()}
    results_file(tmp_path, reported, group_subtasks=groups)
    result = nlpeval.compare(tmp_path)
    assert result.score().value == pytest.approx(100 * (whole + 0.25) / 2)
    for group in ("small", "whole"):
        assert result.where(f"group = {group}").score().value == pytest.approx(100 * figures[group])
    assert not codes(result)
    results_file(tmp_path, reported | {"whole": {"acc,none": 0.9}}, group_subtasks=groups)
    assert codes(nlpeval.compare(tmp_path)) == {"differs-from-reported"}


@pytest.mark.parametrize("has_config", [True, False])
def test_rows_that_do_not_name_their_filter_follow_the_results_file(tmp_path, has_config):
    path = samples(tmp_path, "sums", [{"em": 0}, {"em": 1}])
    strict = path.read_text()
    path.write_text(strict + "\n" + strict.replace('"em": 0', '"em": 1'))
    with pytest.raises(InputError, match="results file"):
        nlpeval.compare(path)
    configs = {"sums": {"filter_list": [{"name": "strict"}, {"name": "loose"}]}}
    figures = {"sums": {"em,strict": 0.5, "em,loose": 1}}
    results_file(tmp_path, figures, configs=configs if has_config else {})
    result = nlpeval.compare(path)
    assert (value(result, "em,strict"), value(result, "em,loose")) == (50, 100)
    assert not codes(result)


def test_a_results_file_is_found_under_any_name_and_gives_the_direction(tmp_path):
    path = samples(tmp_path, "chat", [{"toxic": 0.25, "errors": 2}])
    directions = {"chat": {"toxic": False, "errors": True}}
    results_file(tmp_path, {}, prefix="a", higher_is_better=directions)
    result = nlpeval.compare(path)
    assert result.score("toxic").lower_is_better
    assert not result.score("errors").lower_is_better
    totals = File.from_text("tiny.json", json.dumps({"results": {"chat": {}}, "n-shot": {}}))
    with pytest.raises(InputError, match="log_samples"):
        nlpeval.compare(totals)


@pytest.mark.parametrize(
    ("fields", "setting"),
    [
        (lambda n, task: {"config": {"model_args": f"revision={n},device={task}"}}, "revision"),
        (lambda n, task: {"config": {"model_args": {"step": n, "api_key": task}}}, "step"),
        (lambda n, _: {"config": {"gen_kwargs": f"top_k={n}"}}, "top_k"),
        (lambda n, task: {"configs": {task: {"num_fewshot": n}}}, "shots"),
    ],
)
def test_harness_runs_are_grouped_and_named_by_their_settings(tmp_path, fields, setting):
    for second, (number, task) in enumerate([(1, "a"), (2, "b"), (2, "a"), (1, "b")]):
        stamp = f"2025-01-02T03-04-0{second}.1"
        samples(tmp_path, task, [{"acc": number / 4}], stamp)
        results_file(tmp_path, {}, stamp, **fields(number, task))
    for given in (tmp_path, sorted(tmp_path.glob("samples_*"), key=lambda path: path.name[-12:])):
        scores = scores_of(nlpeval.compare(given), "acc")
        values = {name: score["value"] for name, score in scores.items()}
        assert values == {f"tiny {setting} 1": 25, f"tiny {setting} 2": 50}


def test_a_setting_that_belongs_to_the_task_does_not_split_a_system(tmp_path):
    for shots, task in enumerate("ab"):
        stamp = f"2025-01-02T03-04-0{shots}.1"
        samples(tmp_path, task, [{"acc": shots}], stamp)
        results_file(tmp_path, {}, stamp, configs={task: {"num_fewshot": shots}})
    assert nlpeval.compare(tmp_path).evaluation.system_names == ["tiny"]


def test_inspect_logs_are_grouped_and_named_by_their_settings(tmp_path):
    for place, (temperature, task) in enumerate([(0, "a"), (1, "b"), (1, "a"), (0, "b")]):
        config = {"temperature": temperature, "max_connections": place}
        header = {"eval": {"task": task, "model": "lab/m"}, "plan": {"config": config}}
        inspect_log(tmp_path / f"{place}.json", ["CI"[temperature]], **header)
    scores = scores_of(nlpeval.compare(tmp_path), "judge")
    values = {name: score["value"] for name, score in scores.items()}
    assert values == {"m temperature 0": 100, "m temperature 1": 0}


@pytest.mark.parametrize("topics", [4, 8])
def test_inspects_clustered_standard_error(tmp_path, topics):
    metrics = {"stderr": {"value": 0, "params": {"cluster": "topic"}}}
    results = {"scores": [{"name": "judge", "metrics": metrics}]}
    log = inspect_log(tmp_path / "a.json", "CCCCCIIIII" * (topics // 2), results=results)
    assert nlpeval.compare(log).score().se == pytest.approx(50 / math.sqrt(topics - 1))
    by_row = nlpeval.compare(log, cluster="none")
    assert by_row.score().se == pytest.approx(50 / math.sqrt(5 * topics - 1))


def test_a_scorer_that_only_names_categories_is_no_metric(tmp_path):
    values = [[{"right": grade, "tone": tone}] for grade, tone in [("C", "calm"), ("I", "rude")]]
    result = nlpeval.compare(inspect_log(tmp_path / "a.json", values))
    assert result.evaluation.metrics == ["judge.right"]


@pytest.mark.parametrize("are_blank", [True, False])
def test_rows_that_one_system_lacks_change_only_the_difference(are_blank):
    random = np.random.default_rng(0)
    rows = pd.DataFrame({"id": range(90), "topic": list("xyz") * 30})
    tables = {name: rows.assign(score=random.integers(2, size=90).astype(float)) for name in "abc"}
    tables["a"].loc[:9, "score"] = tables["b"].loc[60:, "score"] = np.nan
    given = {name: table if are_blank else table.dropna() for name, table in tables.items()}
    result = nlpeval.compare(given)
    scores = scores_of(result, "score")
    for name, table in tables.items():
        alone = nlpeval.compare(table.dropna()).score()
        assert scores[name]["value"] == pytest.approx(100 * table["score"].mean())
        assert (scores[name]["low"], scores[name]["se"]) == pytest.approx((alone.low, alone.se))
    for name in "bc":
        shared = tables["a"]["score"].notna() & tables[name]["score"].notna()
        pair = nlpeval.compare({each: tables[each][shared] for each in ("a", name)})
        expected = scores_of(pair, "score")[name]
        for key in ("difference", "p"):
            assert scores[name][key] == pytest.approx(expected[key])
    assert codes(result) == {"missing-scores" if are_blank else "unshared-rows"}
    assert "that both have" in result.summary
    assert "80 examples" in result.sections("diagnosis")[0].answer


def test_what_does_not_add_up_is_a_warning(tmp_path):
    scores = [{"acc": 1, "own": {"a": 1}}, {"acc": 0, "own": {"a": 2}}]
    first = samples(tmp_path / "a", "even", scores)
    second = samples(tmp_path / "b", "even", [*scores, {"acc": 1}], doc={"question": "Why?"})
    results = {"results": {"even": {"acc,none": 0.75}}, "model_name": "lab/tiny"}
    (tmp_path / "a" / f"results_{STAMP}.json").write_text(json.dumps(results))
    with pytest.raises(InputError, match="other-documents"):
        nlpeval.compare([first, second])
    result = nlpeval.compare([first, second], accept="other-documents")
    assert result.evaluation.system_names == ["tiny", "b"]
    expected = {"differs-from-reported", "other-documents", "unshared-rows", "unknown-metrics"}
    assert codes(result) == expected
    with pytest.raises(InputError, match="none of its rows"):
        nlpeval.compare(tmp_path / "a" / f"results_{STAMP}.json")


def test_two_tasks_pair_only_if_they_have_the_same_documents(tmp_path):
    first = samples(tmp_path / "a", "plain", [{"acc": 1}, {"acc": 0}])
    second = samples(tmp_path / "b", "reasoning", [{"acc": 1}, {"acc": 1}], target="Yes.")
    result = nlpeval.compare([first, second])
    assert (result.evaluation.ids, result.table()["value"].tolist()) == (["0", "1"], [50, 100])
    assert not codes(result)
    other = samples(tmp_path / "c", "odd", [{"acc": 1}], doc={"question": "Why?"})
    with pytest.raises(InputError, match="other-documents"):
        nlpeval.compare([first, other])
    with pytest.raises(InputError, match="No subtask"):
        nlpeval.compare([first, inspect_log(tmp_path / "sums.json", "CI")])


def test_uploads_are_sorted_into_systems_and_a_zip_is_a_folder(tmp_path):
    paths = sorted(bundled("data", "logs").glob("*/*"))
    uploads = [File(path.name, path.read_bytes()) for path in paths]
    with zipfile.ZipFile(tmp_path / "runs.zip", "w") as archive:
        for path in paths:
            archive.write(path, f"{path.parent.name}/{path.name}")
    nlpeval.compare(bundled("data", "logs")).save(tmp_path / "runs.nlpeval")
    results = [nlpeval.load(tmp_path / "runs.nlpeval")]
    for files in (uploads, [File("runs.zip", (tmp_path / "runs.zip").read_bytes())]):
        results.append(COMPARE.run(with_outputs(COMPARE, Request(task="compare"), files), Cache()))
    for result in results:
        assert result.evaluation.system_names == ["SmolLM2-135M-Instruct", "t5-small"]
        assert len(result.evaluation) == 246


def test_tables_pair_by_id_and_outcomes_are_not_searched():
    rows = {"id": list("abcd"), "topic": list("xxyy"), "verdict": ["ok", "no", "ok", "ok"]}
    first = pd.DataFrame({**rows, "correct": [True, False, True, True], "mood": list("ppqq")})
    second = pd.DataFrame({**rows, "correct": ["no", "no", "yes", "0"], "mood": list("pqpq")})
    evaluation = nlpeval.compare({"one": first, "two": second[::-1]}).evaluation
    assert evaluation.system("two").measures["correct"].each().tolist() == [0, 0, 100, 0]
    assert [name for name, each in evaluation.features.items() if each.searchable] == ["topic"]
    assert evaluation.is_about_output("mood")


def test_a_long_table_with_nested_scores_runs_and_clusters():
    rows = [
        {"id": n, "model": f"m-seed{seed}", "judge": {"points": n * seed}, "topic": n // 2}
        for seed in (1, 2)
        for n in range(12)
    ]
    result = nlpeval.compare(
        rows, columns={"score": "judge.points"}, group_runs=True, cluster="topic"
    )
    [measure] = result.evaluation.measures("judge.points")
    assert measure.value() == pytest.approx((5.5 + 11) / 2)
    assert len(set(measure.clusters)) == 6
    assert list(result.evaluation.features) == ["topic"]


def test_a_total_below_the_rows_is_no_row():
    result = nlpeval.compare(File.from_text("a.csv", "id,score\n1,2\n2,4\nTotal,6\n"))
    assert value(result, "score") == 3


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("id,score\n1,1\n1,0\n", "also on line 2"),
        ("id,score\n1,1\n2,good\n", "line 3.*good"),
        ("id,topic,answer_index\n1,a,1\n2,b,0\n", "no column holds scores"),
        ("id,score\n1,1\n,0\n", "line 3.*no id"),
        ("version https://git-lfs.github.com/spec/v1\noid sha256:ab\n", "LFS"),
    ],
)
def test_bad_tables_are_refused(text, problem):
    with pytest.raises(InputError, match=problem):
        nlpeval.compare(File.from_text("a.csv", text))


def test_the_readers_of_logs_are_not_imported_at_start_up():
    script = "import sys, nlpeval.cli.commands, nlpeval.api; sys.exit('pydantic' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_a_table_needs_no_texts():
    result = nlpeval.compare([{"id": "q1", "correct": 1}, {"id": "q2", "correct": 0}])
    assert result.to_dict()["reading"]["first_pairs"][0] == {"id": "q1", "gold": {}, "outputs": {}}
    assert "First example: id “q1”" in result._repr_html_()


def test_only_the_harness_logs_perplexity_as_a_log_likelihood(tmp_path):
    table = nlpeval.compare([{"id": 1, "perplexity": 10}, {"id": 2, "perplexity": 20}])
    assert table.score().value == 15
    assert not table.focus.measure.higher_is_better
    logged = nlpeval.compare(samples(tmp_path, "lm", [{"perplexity": -1.0}, {"perplexity": -3.0}]))
    assert logged.score().value == pytest.approx(math.exp(2))


@pytest.mark.parametrize(
    ("name", "sign", "setting", "is_lower_better"),
    [
        ("errors", 1, "", True),
        ("MetricX-24", 1, "", True),
        ("mqm", -1, "", False),
        ("error_free", 1, "", False),
        ("errors", 1, ":lower=false", False),
        ("points", 1, ":lower=true", True),
    ],
)
def test_a_score_named_like_an_error_is_better_when_lower(name, sign, setting, is_lower_better):
    scores = sorted(sign * score for score in (2, 3, 5, 6))
    rows = pd.DataFrame({"model": list("aabb"), "id": [1, 2, 1, 2], name: scores})
    result = nlpeval.compare(rows, columns={"score": name}, metrics=[name + setting])
    assert result.summary.startswith("a is ahead" if is_lower_better else "b is ahead")
    assert ("lower_is_better" in scores_of(result, name.lower())["a"]) == is_lower_better
    assert not codes(result)


@pytest.mark.parametrize(("ending", "metric"), [("", "score"), ("_correct", "correct")])
def test_columns_can_be_systems(ending, metric):
    columns = {f"big{ending}": [1, 1, 1, 0], f"small{ending}": [1, 0, 0, 0]}
    rows = pd.DataFrame({"id": list("abcd"), **columns})
    [notice] = nlpeval.compare(rows).notices
    assert (notice.code, notice.remedy.role) == ("columns-of-systems", "system_score")
    result = nlpeval.compare(rows, columns={"system_score": list(columns)})
    assert [value(result, metric, name) for name in ("big", "small")] == [75, 25]
    assert not result.evaluation.extras


def test_bare_scores_pair_by_position():
    result = nlpeval.compare({"a": [1, 0, 1, 1], "b": [True, False, False, False]})
    assert result.table()["value"].tolist() == [75, 25]
    assert result.to_dict()["reading"]["files"][1]["paired"] == "by position"


def test_a_column_that_tells_repeated_ids_apart_is_the_subtask():
    rows = pd.DataFrame({"task": list("aaab"), "id": [1, 2, 3, 1], "correct": [1, 1, 1, 0]})
    assert nlpeval.compare(rows).score().value == 50
    assert nlpeval.compare(rows.assign(id=range(4))).score().value == 75


def test_an_unscored_log_is_left_out_of_its_folder_and_refused_alone(tmp_path):
    inspect_log(tmp_path / "done.json", [["C"], ["I"]])
    unscored = inspect_log(tmp_path / "cancelled.json", [[None]])
    result = nlpeval.compare(tmp_path)
    assert (result.score().value, codes(result)) == (50, {"unscored-log"})
    with pytest.raises(InputError, match="never scored"):
        nlpeval.compare([tmp_path / "done.json", unscored])


def test_systems_with_no_common_row_are_offered_the_most_that_have_one(tmp_path):
    for name, subtasks in {"a": "pq", "b": "xy", "c": "xy"}.items():
        for subtask in subtasks:
            samples(tmp_path / f"lab__{name}", subtask, [{"acc": 1}])
    with pytest.raises(InputError, match="No subtask") as refusal:
        nlpeval.compare(tmp_path)
    assert refusal.value.remedy.value == ("a",)


def test_a_subtask_that_one_system_lacks_stays_in_the_others_mean(tmp_path):
    samples(tmp_path / "lab__a", "hard", [{"acc": 0}] * 4)
    for name, wrong in {"a": 0, "b": 1}.items():
        samples(tmp_path / f"lab__{name}", "easy", [{"acc": n >= wrong} for n in range(4)])
    scores = scores_of(nlpeval.compare(tmp_path), "acc")
    assert (scores["a"]["value"], scores["b"]["value"]) == (50, 75)
    assert scores["b"]["difference"] == -25


def test_without_a_usual_name_each_column_of_numbers_is_a_metric():
    rows = pd.DataFrame(
        {"user_input": list("abc"), "reference": [7, 8, 9], "year": [2020, 2021, 2022]}
        | {"faithfulness": [1, 0.5, None], "relevancy": [0.2, 0.4, 0.9]}
    )
    result = nlpeval.compare(rows)
    assert {key: value(result, key) for key in result.evaluation.metrics} == pytest.approx(
        {"faithfulness": 75, "relevancy": 50}
    )
    beside_a_usual_name = nlpeval.compare(rows.assign(bleu_score=1), metrics="faithfulness")
    assert beside_a_usual_name.score().value == 75


def test_a_table_needs_no_ids():
    result = nlpeval.compare([{"grade": 5, "reason": "Good."}, {"grade": 2, "reason": "Weak."}])
    assert (list(result.evaluation.ids), result.score().value) == (["1", "2"], 3.5)
    swapped = {"a": [{"correct": 1}, {"correct": 0}], "b": [{"correct": 0}, {"correct": 1}]}
    assert not codes(nlpeval.compare(swapped))


def test_systems_with_equal_totals_are_not_taken_for_reordered(tmp_path):
    paths = [
        samples(tmp_path / name, "quiz", [{"acc": int(each)} for each in scores])
        for name, scores in {"a": "100", "b": "010"}.items()
    ]
    assert not codes(nlpeval.compare(paths))
    tables = {
        name: pd.DataFrame({"id": [1, 2], "correct": [right, 1 - right], "verdict": verdicts})
        for name, right, verdicts in [("a", 1, ["good", "bad"]), ("b", 0, ["bad", "good"])]
    }
    assert not codes(nlpeval.compare(tables))


def test_ids_that_partly_overlap_never_pair_by_position():
    def table(ids, **columns):
        return pd.DataFrame({"id": ids, "correct": [1, 0, 0], **columns})

    result = nlpeval.compare({"a": table([3, 4, 5]), "b": table([1, 2, 3])})
    assert scores_of(result, "correct")["b"]["difference"] == -100
    with pytest.raises(InputError, match="none of its ids"):
        nlpeval.compare({"a": table([4, 5, 6]), "b": table([1, 2, 3])})
    one_subtask = {"a": table(list("xyz"), subtask="quiz"), "b": table(list("zyx"))}
    assert nlpeval.compare(one_subtask).evaluation.measures()[1].each().tolist() == [0, 0, 100]


def test_input_comes_before_src():
    rows = [{"id": 1, "correct": 1, "src": "web", "input": "Why is it late?"}]
    assert nlpeval.compare(rows).evaluation.inputs == ["Why is it late?"]


@pytest.mark.parametrize("is_flat", [True, False])
@pytest.mark.parametrize("is_chosen", [True, False])
def test_nested_scores_are_systems_named_by_their_records(is_flat, is_chosen):
    rows = [
        {"6b_tuned": {"is_correct": n < 1}, "175b_verification": {"is_correct": n < 3}}
        for n in range(4)
    ]
    paths = [f"{name}.is_correct" for name in rows[0]]
    columns = {"system_score": paths} if is_chosen else None
    result = nlpeval.compare(pd.json_normalize(rows) if is_flat else rows, columns=columns)
    values = {name: score["value"] for name, score in scores_of(result, "is_correct").items()}
    assert values == {"6b_tuned": 25, "175b_verification": 75}


@pytest.mark.parametrize(
    ("option", "shown"),
    [
        ({}, "Answer: 0"),
        ({"keep_markup": True}, "<think>Hm.</think>Answer: 0"),
        ({"strip_markup": True}, "0"),
    ],
)
def test_markup_is_removed_from_the_outputs_as_in_other_tasks(option, shown):
    rows = [
        {"target": str(n), "output": f"<think>Hm.</think>Answer: {n}", "correct": n % 2}
        for n in range(20)
    ]
    result = nlpeval.compare(rows, **option)
    assert result.evaluation.system().outputs["output"][0] == shown
    assert (result.score().value, codes(result)) == (50, set())


@pytest.mark.parametrize("suffix", [".csv", ".jsonl"])
@pytest.mark.parametrize("names", [["big model"], ["big", "big model", "t5-v1.1"]])
def test_an_examples_file_is_read_back(cli, tmp_path, names, suffix):
    random = Random(0)
    for name in names:
        for subtask, size in {"quiz": 12, "sums": 8}.items():
            rows = [{"includes": random.random(), "own": random.random() * 5} for _ in range(size)]
            samples(tmp_path / f"lab__{name}", subtask, rows)
    result = nlpeval.compare(tmp_path)
    cli.json("compare", tmp_path, "--examples", tmp_path / f"examples{suffix}")
    again = nlpeval.compare(tmp_path / f"examples{suffix}")
    assert len(names) == 1 or again.evaluation.system_names == result.evaluation.system_names
    assert again.evaluation.metrics == ["includes", "own"]
    assert again.table()["value"].tolist() == pytest.approx(result.table()["value"].tolist())
    assert list(again.evaluation.ids) == list(result.evaluation.ids)
    assert again.evaluation.systems[-1].outputs["output"][0] == "Well, yes"


def test_a_systems_tables_are_one_table():
    parts = [File.from_text(f"{n}.csv", f"id,correct\nq{n},{n}\nr{n},1\n") for n in (0, 1)]
    assert nlpeval.compare({"all": parts}).score().value == 75


@pytest.mark.parametrize("wrong", [None, 7, "text", [1], {"a": 1}])
def test_a_log_with_a_field_of_another_type_is_read_or_refused(tmp_path, wrong):
    def paths_in(value, path=()):
        items = enumerate(value) if isinstance(value, list) else ()
        for key, inner in value.items() if isinstance(value, dict) else items:
            yield (*path, key)
            yield from paths_in(inner, (*path, key))

    config = {"metric_list": [{"metric": "acc", "aggregation": "mean"}]}
    samples(tmp_path / "a", "quiz", [{"acc": 1}])
    fields = {
        "configs": {"quiz": config},
        "config": {"model_args": ""},
        "group_subtasks": {"g": []},
    }
    results_file(tmp_path / "a", {"quiz": {"acc,none": 1}}, **fields)
    (tmp_path / "b").mkdir()
    inspect_log(tmp_path / "b" / "log.json", "C")
    refused = 0
    for file in tmp_path.glob("*/*"):
        original = file.read_text()
        for *outer, last in paths_in(json.loads(original)):
            edited = json.loads(original)
            reduce(getitem, outer, edited)[last] = wrong
            file.write_text(json.dumps(edited))
            try:
                assert nlpeval.compare(file.parent).score().value is not None
            except InputError:
                refused += 1
        file.write_text(original)
    assert refused


def test_a_subtask_is_shown_on_a_metric_that_it_has(tmp_path):
    samples(tmp_path, "quiz", [{"acc": 1.0}, {"acc": 0.0}, {"acc": 0.0}, {"acc": 0.0}])
    samples(tmp_path, "sums", [{"em": 1.0}, {"em": 0.0}])
    result = nlpeval.compare(tmp_path)
    [section] = result.sections("sets")
    assert section.table.to_numpy().tolist() == [["quiz", 4, "25.00"], ["sums (em)", 2, "50.00"]]
    assert [link.metric for link in section.links] == ["acc", "em"]
    assert mentions(result.where("subtask = sums").summary, "em", "50.00", "2 examples")
    [notice] = [notice for notice in result.notices if notice.code == "incomplete-sets"]
    assert "acc on quiz; em on sums" in notice.message
    result.table(tmp_path / "t.csv")
    assert list(pd.read_csv(tmp_path / "t.csv")) == ["System", "acc quiz", "em sums"]
    nlpeval.compare(tmp_path, metrics="acc").table(tmp_path / "t.md")
    assert "acc on 1 test set (4 examples)." in (tmp_path / "t.md").read_text()


@pytest.mark.parametrize(
    ("targets", "slices"),
    [(["no", "yes"], {"0", "1"}), (["yes", "no"], {"0 (a)", "1 (a)", "0 (b)", "1 (b)"})],
)
def test_a_label_is_one_slice_only_where_it_stands_for_one_target(targets, slices):
    rows = [
        {"subtask": name, "id": n, "row": n, "label": n % 2, "target": words[n % 2], "acc": n % 2}
        for name, words in (("a", ["no", "yes"]), ("b", targets))
        for n in range(4)
    ]
    result = nlpeval.compare(rows)
    assert set(result.slices("label")["slice"]) == slices
    assert result.where(f"label = {max(slices)}").score().value == 100
    assert "row" not in result.evaluation.features


def test_a_zip_has_the_baseline_of_its_folder(tmp_path):
    paths = [samples(tmp_path / f"lab__{name}", "quiz", [{"acc": 1.0}]) for name in "ba"]
    with zipfile.ZipFile(tmp_path / "runs.zip", "w") as archive:
        for path in paths:
            archive.write(path, path.relative_to(tmp_path))
    for given in (tmp_path, tmp_path / "runs.zip"):
        assert nlpeval.compare(given).evaluation.system_names == ["a", "b"]


@pytest.mark.parametrize(("right", "expected"), [("1", set()), ("100", {"mixed-scales"})])
def test_shares_beside_percentages_are_doubted(right, expected):
    flags = File.from_text("a.csv", "id,correct\n1,true\n2,false\n")
    numbers = File.from_text("b.csv", f"id,correct\n1,0\n2,{right}\n")
    assert codes(nlpeval.compare([flags, numbers])) == expected


def test_without_ids_each_systems_rows_pair_by_position():
    table = File.from_text("a.csv", "model,score\na,2\nb,3\na,4\nb,9\n")
    result = nlpeval.compare(table, columns={"id": ""})
    assert [each.each().tolist() for each in result.evaluation.measures()] == [[2, 4], [3, 9]]


@pytest.mark.parametrize(
    ("second", "is_doubted"), [({"id": [1, 2], "score": [5, 7]}, True), ({"about": ["x"]}, False)]
)
def test_a_sheet_that_fits_as_well_is_named(tmp_path, second, is_doubted):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        pd.DataFrame({"id": [1, 2], "score": [2, 4]}).to_excel(book, sheet_name="big", index=False)
        pd.DataFrame(second).to_excel(book, sheet_name="small", index=False)
    result = nlpeval.compare(tmp_path / "a.xlsx")
    assert value(result, "score") == 3
    assert any("“big”, not “small”" in each.message for each in result.notices) == is_doubted


def test_outputs_in_quotes_are_only_shown():
    rows = [{"target": str(n), "output": f'"{n}"', "correct": n % 2} for n in range(20)]
    result = nlpeval.compare(rows)
    assert (result.score().value, result.notices) == (50, [])
