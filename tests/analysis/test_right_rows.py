"""Every task says which rows are right, and a count agrees with the list under it."""

import json
import re
from dataclasses import replace
from random import Random

import pytest
import sacrebleu

import nlpeval
from nlpeval.core.bundle import bundled
from nlpeval.core.view import Condition, View
from tests.messages import numbers_in


def assert_wins_and_losses(result, metric, old_errors, new_errors):
    """The errors are by row, of the rows that the metric scores."""
    view = View(metric=metric, system=result.evaluation.system_names[1])
    result = result.under(view)
    [section] = result.sections("wins-and-losses")
    better = [row for row in old_errors if new_errors[row] < old_errors[row] - 1e-6]
    worse = [row for row in old_errors if new_errors[row] > old_errors[row] + 1e-6]
    assert better
    assert worse
    same = len(old_errors) - len(better) - len(worse)
    assert list(section.table["examples"]) == [len(better), len(worse), same]
    for link, rows in zip(section.links, (better, worse), strict=True):
        assert (
            result.under(replace(view, selection=link.selection)).listing.selected().tolist()
            == rows
        )
    listed = [new_errors[row] for row in result.listing.listed(result.listing.order())]
    assert listed == pytest.approx(sorted(new_errors.values(), reverse=True))


@pytest.mark.parametrize("metric", ["mcc", "macro_f1"])
def test_six_classes(metric):
    gold, old, new = (Random(seed).choices("abcdef", k=90) for seed in range(3))
    result = nlpeval.classify(gold=gold, predictions={"old": old, "new": new})
    errors = ({row: int(labels[row] != gold[row]) for row in range(90)} for labels in (old, new))
    assert_wins_and_losses(result, metric, *errors)


@pytest.mark.parametrize(
    ("metric", "rows"),
    [("average", range(60)), ("cola/mcc", range(30)), ("stsb/pearson", range(30, 60))],
)
def test_all_tasks(write, tmp_path, metric, rows):
    values = {}
    for seed, name in enumerate(["gold", "old", "new"]):
        cola = Random(seed).choices([0, 1], k=30)
        stsb = Random(seed + 3).choices([0.5, 2.0, 3.5, 5.0], k=30)
        values[name] = cola + stsb
        for task, cells in {"cola": cola, "stsb": stsb}.items():
            column = "label" if name == "gold" else "prediction"
            lines = (json.dumps({"idx": row, column: cell}) for row, cell in enumerate(cells))
            write(f"{name}/{task}.jsonl", "\n".join(lines))
    systems = {name: tmp_path / name for name in ("old", "new")}
    result = nlpeval.glue("all", gold=tmp_path / "gold", predictions=systems)
    # STS-B's error counts as a share of its scale.
    errors = (
        {row: abs(values[name][row] - values["gold"][row]) / (1 if row < 30 else 5) for row in rows}
        for name in systems
    )
    assert_wins_and_losses(result, metric, *errors)


def test_a_word_is_found_with_its_possessive(shared):
    gold = shared / "squad/dev-v2.0.rebuilt.json"
    result = nlpeval.squad(
        gold=gold, predictions=shared / "squad/predictions/v2.0/bert-single.json"
    )
    articles = json.loads(gold.read_bytes())["data"]
    asked = (qa for article in articles for part in article["paragraphs"] for qa in part["qas"])
    count = sum(bool(re.search(r"(?i)\bwarsaw\b", qa["question"])) for qa in asked)
    assert (
        len(result.under(View(selection=(Condition.has("Warsaw"),))).listing.selected())
        == count
        == 143
    )


@pytest.mark.parametrize(("system", "worst"), [("a", 7), ("b", 21), ("c", 35)])
def test_the_report_opens_its_examples_with_the_worst_of_the_system_in_focus(system, worst):
    gold = [{"text": f"text-{row}", "label": row % 2} for row in range(40)]
    predictions = {
        name: [(row + (row == wrong)) % 2 for row in range(40)]
        for name, wrong in {"a": 7, "b": 21, "c": 35}.items()
    }
    result = nlpeval.classify(gold=gold, predictions=predictions).under(View(system=system))
    _, examples = result.report().split(f"Examples, worst for {system} first")
    assert re.search(r"text-(\d+)", examples)[1] == str(worst)


@pytest.mark.parametrize(("metric", "order"), [("bleu1", 1), ("bleu:order=2", 2), ("bleu", 4)])
def test_the_bleu_gap_is_of_the_chosen_bleu(metric, order):
    folder = bundled("data", "translation")
    references, old, new = (
        (folder / f"{name}.txt").read_text("utf-8").splitlines()
        for name in ("t5-small", "flan-t5-small", "flan-t5-base")
    )
    result = nlpeval.score(
        candidates={"old": old, "new": new}, references=references, metrics=["bleu", metric]
    )
    oracle = sacrebleu.BLEU(max_ngram_order=order, references=[references])
    gap = oracle.corpus_score(new, None).score - oracle.corpus_score(old, None).score
    [section] = result.under(View(metric=metric)).sections("bleu-gap")
    assert section.table["points"].sum() == pytest.approx(gap)
    assert len(section.table) == order + 1  # With the brevity penalty.


def test_a_word_of_one_group_lists_the_pairs_that_it_counts():
    """In the last 20 pairs, both groups get the word."""
    rows = [
        {"pair": pair, "group": group, "output": f"They did a {word if pair < 20 else 'good'} job."}
        for pair in range(40)
        for group, word in {"a": "good", "b": "great"}.items()
    ]
    result = nlpeval.bias(rows)
    [section] = result.sections("words")
    [link] = [link for link in section.links if link.label.startswith("“good”")]
    assert numbers_in(link.label)[:2] == [20, 20]
    assert result.under(View(selection=link.selection)).listing.selected().tolist() == list(
        range(20)
    )
