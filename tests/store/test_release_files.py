"""The saved analyses and `--examples` files of release 9d1e377 still open, with nothing lost."""

import json
from pathlib import Path
from zipfile import ZipFile

import pytest
import sacrebleu

import nlpeval

FOLDER = Path(__file__).parent / "versions" / "9d1e377"
EXPECTED = json.loads((FOLDER / "expected.json").read_text(encoding="utf-8"))
SAVED = EXPECTED["saved"]
# The release's scores that were wrong, with the right ones.
CORRECTED = {
    # Its rows now pair by their pandas index. They are those of `big` in classify.nlpeval.
    "classify-sorted-index-in-files.nlpeval": {
        "predictions": SAVED["classify.nlpeval"]["scores"]["big"]
    },
    # One of its three sets is a single row that scores 100. The mean is over the other two.
    "score-by-domain-with-one-row.nlpeval": {
        "big24": {"bleu": (3 * 61.506458 - 100) / 2, "chrf": (3 * 77.442757 - 100) / 2}
    },
    # `big` is right on 7 of its own 12 rows, two of which `small` has no score for.
    "compare-blank-scores.nlpeval": {"big": {"correct": 100 * 7 / 12}, "small": {"correct": 40}},
    # The results file weights the group's subtasks by size.
    "compare-harness-logs.nlpeval": {"big": {"acc": 100 * 7 / 12}, "small": {"acc": 50}},
    # The decoder's markup is now removed, as it was only on request.
    **{
        f"{name}.nlpeval": SAVED[f"{name}-stripped.nlpeval"]["scores"]
        for name in ("score-subwords", "score-reasoning", "squad-reasoning")
    },
}
# A missing output and subword marks. The texts that are scored now are checked against sacrebleu.
RESCORED = ("score-missing-output.nlpeval", "score-fairseq.nlpeval")


def scores_of(result):
    """Return the scores by system or group and then by metric; in the other studies, by metric."""
    found = result.to_dict()
    if found["task"] == "correlation":
        return {
            metric: {name: scores[name]["value"] for name in ("kendall", "pearson")}
            for metric, scores in found["metrics"].items()
        }
    if found["task"] == "stress":
        return {
            metric: {name: change["cost"] for name, change in scores["perturbations"].items()}
            for metric, scores in found["metrics"].items()
        }
    return {
        each["name"]: {metric: score["value"] for metric, score in each["scores"].items()}
        for each in found["groups" if found["task"] == "bias" else "systems"]
    }


def assert_has_scores(found, expected):
    """Check each expected score. A later release may add others."""
    assert found.keys() >= expected.keys()
    for name, scores in expected.items():
        kept = {metric: value for metric, value in found[name].items() if metric in scores}
        assert kept == pytest.approx(scores, abs=1e-5), name


def assert_annotated(result, expected):
    """Check each tag and note against its example's id, and against a word of its text."""
    rows = [row for row in result.examples().to_dict("records") if row["tag"] or row["note"]]
    assert len(rows) == len(expected)
    by_marks = {(row["tag"], row["note"]): row for row in rows}
    for example in expected:
        row = by_marks[example["tag"], example["note"]]
        assert {column: row[column] for column in example["id"]} == example["id"]
        for column, word in example["contains"].items():
            assert word in row[column]


def test_every_file_has_expected_results():
    assert {path.name for path in FOLDER.glob("*.nlpeval")} == SAVED.keys()
    listed = {export["file"] for export in EXPECTED["examples"]}
    assert {path.name for path in (FOLDER / "examples").iterdir()} == listed


@pytest.mark.parametrize("name", RESCORED)
def test_a_saved_analysis_opens_with_the_corrected_reading(name):
    result = nlpeval.load(FOLDER / name)
    outputs, references = (result.examples()[each].tolist() for each in ("candidate", "references"))
    assert (len(outputs), "@@" in "".join(outputs + references)) == (12, False)
    assert result.score("bleu").value == pytest.approx(
        sacrebleu.corpus_bleu(outputs, [references]).score
    )


@pytest.mark.parametrize("name", [name for name in SAVED if name not in RESCORED])
def test_a_saved_analysis_keeps_its_scores(name):
    expected = CORRECTED.get(name, SAVED[name]["scores"])
    assert_has_scores(scores_of(nlpeval.load(FOLDER / name)), expected)


@pytest.mark.parametrize("name", SAVED)
def test_tags_and_notes_stay_on_their_examples(name):
    assert_annotated(nlpeval.load(FOLDER / name), SAVED[name]["annotated"])


@pytest.mark.parametrize("name", SAVED)
def test_saving_again_keeps_scores_tags_and_notes(name, tmp_path):
    opened = nlpeval.load(FOLDER / name)
    opened.save(tmp_path / name)
    reopened = nlpeval.load(tmp_path / name)
    assert scores_of(reopened) == scores_of(opened)
    assert_annotated(reopened, SAVED[name]["annotated"])


def test_a_study_that_was_saved_with_strip_markup_still_strips_it(tmp_path):
    name = "correlate-subwords.nlpeval"
    with ZipFile(FOLDER / name) as saved, ZipFile(tmp_path / name, "w") as changed:
        for member in saved.namelist():
            content = saved.read(member)
            if member.endswith(".json") and "request" in (record := json.loads(content)):
                record["request"].setdefault("options", {})["strip_markup"] = True
                content = json.dumps(record)
            changed.writestr(member, content)
    expected = SAVED["correlate.nlpeval"]["scores"]  # The same texts, with no subword marks.
    assert_has_scores(scores_of(nlpeval.load(tmp_path / name)), expected)


def exports(outcome, *marks):
    """Return as test parameters the `--examples` files that have this outcome when read back."""
    return [
        pytest.param(export, id=export["file"], marks=marks)
        for export in EXPECTED["examples"]
        if export["read_back"] == outcome
    ]


def read_back(export):
    call, path = export["call"], FOLDER / "examples" / export["file"]
    files = dict.fromkeys(call["given_as"], path)
    return getattr(nlpeval, call["function"])(**files, **call["options"])


def assert_same_scores(result, export):
    prefix = f"{Path(export['file']).stem} "  # A file that is given twice names its systems.
    found = {name.removeprefix(prefix): scores for name, scores in scores_of(result).items()}
    expected = export["scores"]
    if len(found) == len(expected) == 1:  # The file of a single system does not hold its name.
        found = dict(zip(expected, found.values(), strict=True))
    assert_has_scores(found, expected)


MISREAD = pytest.mark.xfail(strict=True, raises=AssertionError, reason="it is read back wrongly")


@pytest.mark.parametrize("export", exports("same") + exports("different", MISREAD))
def test_an_examples_file_gives_the_scores_that_it_was_written_with(export):
    assert_same_scores(read_back(export), export)


@pytest.mark.parametrize("export", exports("refused"))
def test_an_examples_file_that_was_refused_never_gives_other_scores(export):
    try:
        result = read_back(export)
    except nlpeval.InputError:
        return
    assert_same_scores(result, export)
