"""Figures that others published or measured with the reference scorers, through the command."""

import csv
import re

import pytest

# WMT gave the Chinese references in the order B, A, and chrF takes the first on a tie.
REFERENCES = {"en-de": "AB", "en-cs": "BC", "en-zh": "BA"}


def score_wmt(cli, shared, pair, references, metrics):
    folder = shared / "generation" / f"wmt22-{pair}"
    systems = sorted(folder.glob("*.hyp.*"))
    options = [part for name in references for part in ("-r", *folder.glob(f"*.ref.{name}.*"))]
    options += [part for metric in metrics for part in ("-m", metric)]
    return figures(cli.json("score", *systems, *options))


def figures(output):
    return {
        (system["name"], metric): score["value"]
        for system in output["systems"]
        for metric, score in system["scores"].items()
    }


def measured(shared, folder, columns):
    """From the folder's table of systems in the data's notes: (system, metric) to figure."""
    notes = (shared / "generation" / "SOURCES.md").read_text("utf-8")
    table = re.search(rf"## {folder}/.*?\n(\| system .*?)\n\n", notes, re.DOTALL)[1]
    header, _, *rows = (line.strip("| ").split(" | ") for line in table.splitlines())
    return {
        (row[0], metric): float(row[header.index(column)])
        for row in rows
        for metric, column in columns.items()
    }


@pytest.mark.parametrize(
    ("pair", "name"),
    [(pair, name) for pair, names in REFERENCES.items() for name in (*names, "all")],
)
def test_wmt22_bleu_and_chrf(cli, shared, pair, name):
    table = shared / "generation" / f"wmt22-{pair}" / "automatic-scores.tsv"
    published = {
        (row["system"], metric): float(row["score"])
        for row in csv.DictReader(table.read_text("utf-8").splitlines(), delimiter="\t")
        for metric in ("bleu", "chrf")
        if row["metric"] == f"{metric}-{name}"
    }
    references = REFERENCES[pair] if name == "all" else name
    scores = score_wmt(cli, shared, pair, references, ["bleu", "chrf"])
    assert scores == pytest.approx(published, abs=1e-9)


@pytest.mark.parametrize(
    ("pair", "name", "columns"),
    [
        ("en-de", "A", {"chrf++": "chrf++-A", "ter": "ter-A"}),
        ("en-cs", "B", {"chrf++": "chrf++-B", "ter": "ter-B"}),
        ("en-zh", "A", {"chrf++": "chrf++-A", "bleu:tokenize=13a": "bleu13a-A"}),
    ],
)
def test_wmt22_other_metrics(cli, shared, pair, name, columns):
    scores = score_wmt(cli, shared, pair, name, columns)
    assert scores == pytest.approx(measured(shared, f"wmt22-{pair}", columns), abs=5e-5)


@pytest.mark.parametrize("folder", ["thumb-mscoco", "thumb-cnndm"])
def test_captions_and_summaries(cli, shared, folder):
    columns = {"bleu": "BLEU", "chrf": "chrF"} | {
        f"{name.lower()}:stem=true:tokenize=ascii": name for name in ("rouge1", "rouge2", "rougeL")
    }
    table = shared / "generation" / folder / "human.jsonl"  # It leaves the human system out.
    scores = figures(cli.json("score", table, *(part for key in columns for part in ("-m", key))))
    expected = measured(shared, folder, columns)
    expected = {key: value for key, value in expected.items() if not key[0].startswith("Human")}
    assert scores == pytest.approx(expected, abs=5e-5)
