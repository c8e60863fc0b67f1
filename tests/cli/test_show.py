"""`--show`: the dashboard's tabs in a terminal and in the JSON."""

import json
import re
from itertools import combinations
from math import log

import numpy as np
import pytest
import sacrebleu
from sklearn.calibration import calibration_curve
from sklearn.metrics import accuracy_score, confusion_matrix

import nlpeval
from nlpeval.core.bundle import bundled
from nlpeval.tasks import command_line, registry
from nlpeval.tasks.arguments import sample_request
from nlpeval.tasks.scoring_task import ScoringTask
from tests.messages import mentions

approx = pytest.approx
NLI = ["entailment", "neutral", "contradiction"]
MODELS = ["t5-small", "flan-t5-base", "bart-large-mnli"]
MNLI = ["glue", "mnli", *(f"glue/mnli/{name}.jsonl" for name in ["gold", *MODELS])]
SCORING_TASKS = [
    task for task in registry.TASKS.values() if isinstance(task, ScoringTask) and task.samples
]


@pytest.fixture(autouse=True)
def among_the_samples(monkeypatch):
    monkeypatch.chdir(bundled("data"))


def lines(path):
    return bundled("data", path).read_text("utf-8").splitlines()


def field(path, name):
    return [json.loads(line)[name] for line in lines(path)]


def gold():
    return np.array([NLI.index(label) for label in field("glue/mnli/gold.jsonl", "label")])


def probabilities(model):
    rounded = np.array(field(f"glue/mnli/{model}.jsonl", "probabilities"))
    return rounded / rounded.sum(axis=1, keepdims=True)


def predicted(model):
    return probabilities(model).argmax(axis=1)


def sections(cli, arguments, tab):
    shown = cli.json(*arguments, "--show", tab)["sections"]
    assert {section["tab"] for section in shown} == {tab}
    return {section["title"]: section for section in shown}


def column(section, name):
    return [row[name] for row in section["rows"]]


def test_confusion(cli):
    shown = sections(cli, MNLI, "confusion")
    for model in MODELS:
        section = shown[f"Confusion of {model}"]
        assert column(section, "label") == NLI
        counts = [[row[label] for label in NLI] for row in section["rows"]]
        assert counts == confusion_matrix(gold(), predicted(model)).tolist()


def test_calibration(cli):
    shown = sections(cli, MNLI, "calibration")
    for model in MODELS:
        section = shown[f"Calibration of {model}"]
        confidence = probabilities(model).max(axis=1)
        right, stated = calibration_curve(predicted(model) == gold(), confidence, n_bins=10)
        sizes, _ = np.histogram(confidence, bins=10, range=(0, 1))
        sizes = sizes[sizes > 0]
        assert column(section, "examples") == sizes.tolist()
        assert column(section, "accuracy") == approx(100 * right)
        assert column(section, "mean confidence") == approx(100 * stated)
        error = 100 * np.average(abs(right - stated), weights=sizes)
        assert mentions(section["answer"], round(error, 1))


def test_all_pairs(cli):
    accuracy = {model: 100 * accuracy_score(gold(), predicted(model)) for model in MODELS}
    rows = sections(cli, MNLI, "pairs")["All pairs"]["rows"]
    assert {(row["against"], row["system"]): row["difference"] for row in rows} == approx(
        {(a, b): accuracy[b] - accuracy[a] for a, b in combinations(MODELS, 2)}
    )
    assert all(row["difference_low"] < row["difference"] < row["difference_high"] for row in rows)


def test_wins_and_losses(cli):
    shown = sections(cli, MNLI, "wins-and-losses")
    baseline, *rivals = MODELS
    before = predicted(baseline) == gold()
    assert len(shown) == len(rivals)
    for model in rivals:
        after = predicted(model) == gold()
        rows = shown[f"Wins and losses of {model}"]["rows"]
        assert {row["change"]: row["examples"] for row in rows} == {
            "better": sum(after & ~before),
            "worse": sum(before & ~after),
            "same": sum(after == before),
        }


def test_the_bleu_gap(cli):
    files = ["translation/t5-small.txt", "translation/flan-t5-small.txt"]
    references = list(zip(*field("translation/references.jsonl", "references"), strict=True))
    before, after = (sacrebleu.corpus_bleu(lines(path), references) for path in files)
    log_ratios = {
        f"{order + 1}-grams": log(after.precisions[order] / before.precisions[order]) / 4
        for order in range(4)
    } | {"brevity": log(after.bp / before.bp)}
    points = (after.score - before.score) / sum(log_ratios.values())

    shown = sections(cli, ["score", *files, "-r", "translation/references.jsonl"], "bleu-gap")
    rows = shown["BLEU gap between flan-t5-small and t5-small"]["rows"]
    assert {row["part"]: row["points"] for row in rows} == approx(
        {part: points * ratio for part, ratio in log_ratios.items()}
    )


def test_the_terminal_prints_a_tab_and_lists_the_others(cli):
    out = cli(*MNLI, "--show", "Confusion").out
    counts = confusion_matrix(gold(), predicted(MODELS[0]))
    printed = [line.split() for line in out.splitlines()]
    for label, row in zip(NLI, counts, strict=True):
        assert [label, *map(str, row)] in printed
    more = out.splitlines()[-1]
    assert "calibration" in more
    assert "confusion" not in more


def test_python_shows_the_same(cli):
    result = nlpeval.glue("mnli", gold=MNLI[2], predictions=MNLI[3:])
    assert "sections" not in result.to_dict()
    shown = cli.json(*MNLI, "--show", "confusion", "--show", "systems")
    assert result.show("confusion", "systems").to_dict() == shown


@pytest.mark.parametrize("task", SCORING_TASKS, ids=lambda task: task.name)
def test_every_tab_that_is_offered_can_be_shown(cli, task, monkeypatch):
    request = sample_request(task, task.samples[0])
    if task.name == "all":  # Its command needs the gold files in one folder.
        arguments = ["glue", "all", "glue/cola/gold.jsonl", "glue/cola/t5-small.jsonl"]
    else:
        monkeypatch.chdir(bundled("data").parent)
        arguments = command_line.spell(task, request).split()[1:]
    [offered] = re.findall("More with --show: (.*)", cli(*arguments).out)
    flags = [word for tab in offered.split(", ") for word in ("--show", tab)]
    done = cli(*arguments, *flags)
    assert done.status == 0, done.err
    assert "More with --show" not in done.out
    assert cli.json(*arguments, *flags)["sections"]


def test_a_confusion_matrix_has_the_right_answers_on_its_diagonal():
    gold, predicted = list("aaabbc"), list("accbcc")  # The commonest differs between the two.
    [section] = nlpeval.classify(gold=gold, predictions=predicted).sections("confusion")
    table = section.table.set_index("label")
    assert list(table.columns) == list(table.index)
    expected = confusion_matrix(gold, predicted, labels=list(table.index))
    assert table.to_numpy().tolist() == expected.tolist()
