"""For every task, the page, the command that it shows, and the function give the same figures."""

import json
import re
import shlex
import subprocess
from functools import partial

import pytest

import nlpeval
from nlpeval.core.bundle import bundled
from nlpeval.reporting.result_table import cell_text
from nlpeval.tasks.classification.variants import variants
from nlpeval.tasks.registry import TASKS
from tests.made_up import glue_rows, without_folders


def public_function(task):
    function = getattr(nlpeval, task.command)
    return partial(function, task.name) if task.family else function


def on_sample(task, visit):
    """The page on the task's sample, and the same as keywords."""
    sample, keywords = task.samples[0], {}
    for name, paths in sample.files.items():
        files = [bundled("data", path) for path in paths]
        keywords[name] = files if len(files) > 1 else files[0]
    keywords.pop("collection", None)  # Only shown, so the function does not take it.
    return visit(task.page.path).task(task.name), {**keywords, **sample.options}


def on_uploads(task, visit, write):
    page, keywords = visit(task.page.path).task(task.name).set("Data", "Your files"), {}
    slots = [slot for slot in (*task.slots, *task.system_slots) if slot.name != "metadata"]
    for slot, rows in zip(slots, glue_rows(variants()[task.name]), strict=True):
        name, content = f"{slot.name}.jsonl", "\n".join(map(json.dumps, rows))
        keywords[slot.name] = write(name, content)
        page.upload(slot.label, name, content)
    return page, keywords


def assert_shows_the_scores(page, printed):
    [first, *_] = printed["systems"]
    shared = [key for key in first["scores"] if all(key in s["scores"] for s in printed["systems"])]
    for key in shared:
        if len(shared) > 1:
            page.set("Metric in view", key)
        digits = 4 if printed["task"] == "ranking" or key == "mae" else 2
        for system in printed["systems"]:
            value, low, high = (system["scores"][key][part] for part in ("value", "low", "high"))
            assert f"{value:z.{digits}f} ({low:z.{digits}f} to {high:z.{digits}f})" in page.text
            if len(printed["systems"]) > 1:
                assert page.scores[system["name"]] == f"{value:z.{digits}f}"


def assert_shows_the_correlations(page, printed):
    taus = sorted((each["kendall"]["value"] for each in printed["metrics"].values()), reverse=True)
    table = page.figures("rank")
    cells = table["value"][table["statistic"] == "Kendall's tau-b"]
    assert list(cells) == [f"{tau:.4f}" for tau in taus]


def assert_shows_the_stress_test(page, printed):
    table = page.figures("perturbation").set_index("perturbation")
    for key, metric in printed["metrics"].items():
        kinds = metric["perturbations"].items()
        caught = {name: each["above_harmless"] for name, each in kinds if each["compared"]}
        assert table[key].astype(float).to_dict() == pytest.approx(caught, abs=0.006)


def assert_shows_the_gaps(page, printed):
    assert list(page.figures("gap")["value"]) == [
        cell_text(gap["value"]) for gap in printed["gaps"]
    ]


STUDIES = {
    "correlate": assert_shows_the_correlations,
    "stress": assert_shows_the_stress_test,
    "bias": assert_shows_the_gaps,
}


@pytest.mark.parametrize("task", TASKS.values(), ids=TASKS)
def test_page_command_and_function_agree(task, visit, cli, write, tmp_path, monkeypatch):
    page, keywords = on_sample(task, visit) if task.samples else on_uploads(task, visit, write)
    page.set("Seed", 7)  # So that no default can be what they have in common.

    (tmp_path / "data").symlink_to(bundled("data"))
    with monkeypatch.context() as patch:
        patch.chdir(tmp_path)
        *preparation, command = page.command.splitlines()
        subprocess.run(["sh", "-ec", "\n".join(preparation)], check=True)
        printed = cli.json(*shlex.split(command)[1:])

    result = public_function(task)(**keywords, seed=7)
    shown = re.findall(r"--show (\S+)", command)
    returned = json.loads(json.dumps(result.show(*shown).to_dict()))
    assert without_folders(printed) == without_folders(returned)
    if task.name not in STUDIES:
        page.view("Systems")
    assert result.summary in page.text
    STUDIES.get(task.name, assert_shows_the_scores)(page, printed)
