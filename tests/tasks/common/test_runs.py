"""Runs that differ only in the seed: which are grouped, under what name, and with what score."""

import json
import shlex
from dataclasses import replace
from pathlib import PurePosixPath
from random import Random
from statistics import fmean

import pytest
import sacrebleu
from sklearn.metrics import matthews_corrcoef

import nlpeval
from nlpeval.core.options import GROUP_RUNS
from nlpeval.core.view import View
from nlpeval.inputs.systems.naming import system_names
from nlpeval.inputs.systems.run_names import run_groups
from nlpeval.tasks import command_line
from nlpeval.tasks.arguments import sample_request
from nlpeval.tasks.registry import TASKS
from nlpeval.utils.cache import Cache
from tests.made_up import R2, H, R

GOLD = Random(0).choices("abc", k=60)


def guesses(seed):
    random = Random(seed)
    return [label if random.random() < 0.7 else random.choice("abc") for label in GOLD]


def notice_of(result):
    return next((notice for notice in result.notices if notice.code == "runs"), None)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ("bert-seed1.json t5-seed1.json bert-seed2.json t5-seed2.json", {"bert": 2, "t5": 2}),
        ("bert_seed_42_dev.txt bert_seed_7_dev.txt t5.txt", {"bert_dev": 2, "t5": 1}),
        ("bert.run-3.txt bert.run-4.txt", {"bert": 2}),
        ("bert/s1.txt bert/s2.txt", {"bert": 2}),
        ("bert/seed1/preds.json bert/seed2/preds.json", {"bert": 2}),
        ("seed1.txt seed2.txt", {"system": 2}),
        ("a/seed1/p.json a/seed2/p.json b/seed1/p.json b/seed2/p.json", {"a": 2, "b": 2}),
        ("a/seed1.txt a/seed2.txt b/seed1.txt b/seed2.txt", {"a": 2, "b": 2}),
        ("a/t5-s1.txt a/t5-s2.txt b/t5-s1.txt b/t5-s2.txt", {"a/t5": 2, "b/t5": 2}),
        ("s1-seed1.txt s1-seed2.txt s2-seed1.txt s2-seed2.txt", {"s1": 2, "s2": 2}),
        ("t5.txt t5-seed1.txt t5-seed2.txt", {"t5": 1, "t5 (runs)": 2}),
    ],
)
def test_names(files, expected):
    paths = list(map(PurePosixPath, files.split()))
    groups = run_groups(dict(zip(system_names(paths), paths, strict=True)))
    assert {name: len(runs) for name, runs in groups.items()} == expected


@pytest.mark.parametrize(
    "files",
    [
        "bert-base.txt bert-large.txt",
        "t5-3b.txt t5-11b.txt",
        "gpt-2.txt gpt-3.txt",
        "epoch1.txt epoch2.txt",
        "checkpoint-500/p.txt checkpoint-1000/p.txt",
        "steps100.txt steps200.txt",
        "sys1.txt sys2.txt",
        "seed1-epoch1.txt seed2-epoch2.txt",
        "seed-7b.txt seed-36b.txt",
        "bert/seed1.txt roberta/seed2.txt",
        "bert/seed1.txt roberta/seed1.txt",
    ],
)
def test_names_of_different_systems(files):
    paths = list(map(PurePosixPath, files.split()))
    names = system_names(paths)
    assert list(run_groups(dict(zip(names, paths, strict=True)))) == names


def test_the_score_is_the_mean_even_if_only_a_later_run_has_what_is_no_label():
    runs = {f"bert-seed{seed}": guesses(seed) for seed in range(3)}
    runs["bert-seed2"][0] = "unsure"
    result = nlpeval.classify(gold=GOLD, predictions={**runs, "t5": guesses(9)}, group_runs=True)
    assert result.evaluation.system_names == ["bert", "t5"]
    each = [100 * matthews_corrcoef(GOLD, run) for run in runs.values()]
    assert result.score("mcc", "bert").value == pytest.approx(fmean(each))
    assert result.score("mcc", "t5").value == pytest.approx(
        100 * matthews_corrcoef(GOLD, guesses(9))
    )
    assert result.score("mcc", "t5").p is not None
    assert "first run: bert-seed0" in notice_of(result).message
    assert any("bert-seed2" in each.message for each in result.notices if each.code != "runs")


def test_runs_that_are_columns_of_one_table():
    table = {"reference": R, "hyp_a_s1": H, "hyp_a_s2": R2, "hyp_b": R[::-1]}
    result = nlpeval.score(candidates=table, metrics="bleu", group_runs=True)
    each = [sacrebleu.corpus_bleu(run, [R]).score for run in (H, R2)]
    assert result.score(system="hyp_a").value == pytest.approx(fmean(each))
    evaluation = result.evaluation
    shown = [evaluation.corpus.candidates[evaluation.place(each)] for each in evaluation.systems]
    assert list(map(list, shown)) == [H, R[::-1]]


@pytest.mark.parametrize("tab", ["words", "ngrams", "bleu-gap"])
def test_the_tabs_about_words_show_each_groups_first_run(tab):
    runs = {"a-seed1": H, "a-seed2": R, "b": R2}
    grouped = nlpeval.score(candidates=runs, references=R, metrics="bleu", group_runs=True)
    firsts = nlpeval.score(candidates={"a": H, "b": R2}, references=R, metrics="bleu")
    [ours], [expected] = grouped.sections(tab), firsts.sections(tab)
    assert ours.table.equals(expected.table)
    for link in expected.links:
        assert list(grouped.meeting(link.selection)) == list(firsts.meeting(link.selection))


def test_notices_offer_it_and_say_when_there_is_nothing_to_group():
    def notice(names, **options):
        predictions = {name: guesses(name) for name in names}
        return notice_of(nlpeval.classify(gold=GOLD, predictions=predictions, **options))

    assert str(notice(["run1", "run2"])).endswith("group_runs=True")
    assert notice(["old", "new"]) is None
    assert notice(["old", "new"], group_runs=True).message.startswith("No runs were grouped")


def test_groups_by_folder_outlast_saving_and_lead_the_command(write, tmp_path, cli):
    names = ["a/seed1", "a/seed2", "b/seed3", "b/seed4"]
    files = [write(f"{name}.json", json.dumps(guesses(name))) for name in names]
    gold = write("gold.json", json.dumps(GOLD))
    result = nlpeval.classify(gold=gold, predictions=files, group_runs=True)
    result.save(tmp_path / "saved.nlpeval")
    assert nlpeval.load(tmp_path / "saved.nlpeval").evaluation.system_names == ["a", "b"]
    command = command_line.spell(*result.origin, View(baseline="b"))
    assert [each["name"] for each in cli.json(*shlex.split(command)[1:])["systems"]] == ["b", "a"]


@pytest.mark.parametrize("name", ["score", "squad", "rank", "qna", "keyphrases", "stsb", "all"])
def test_each_kind_of_task_shows_its_own_tabs_and_cards_for_a_group(name):
    task = TASKS[name]
    request = sample_request(task, task.samples[0])
    first, last = request.systems[0], request.systems[-1]
    systems = (
        replace(first, name="m-seed1"),
        replace(last, name="m-seed2"),
        replace(last, name="z"),
    )
    request, cache = replace(request, systems=systems), Cache()
    apart, result = task.run(request, cache), task.run(request.with_option(GROUP_RUNS, True), cache)
    for metric in result.evaluation.metrics:
        runs = [measure.value() for measure in apart.evaluation.measures(metric)[:2]]
        assert result.evaluation.measures(metric)[0].value() == pytest.approx(fmean(runs))
    assert result.evaluation.system("m").outputs == apart.evaluation.system("m-seed1").outputs
    assert len(task.cards(result.focus, [0])) == 1
    own_tabs = [tab for tab in result.tabs() if tab in task.tabs]
    assert all(tab.sections(result.focus) for tab in own_tabs)
