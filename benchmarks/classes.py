"""`nlpeval classify` at size: many classes against three, and many rows against scikit-learn.

Usage: python -m benchmarks.classes
"""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.timing import best_run, check_equal

PEER = """
import json, sys
import pandas as pd
from sklearn.metrics import classification_report
table = pd.read_csv(sys.argv[1])
print(json.dumps(classification_report(table["label"], table["prediction"], output_dict=True)))
"""
WORDS = ["the", "a", "cat", "dog", "sat", "ran", "on", "not", "very", "7", "and", "was", "seen"]


def labelled_rows(rows: int, classes: int) -> pd.DataFrame:
    """A system that is right four times in five, but less often on one of the genres."""
    random = np.random.default_rng(0)
    genre = random.choice(["news", "fiction", "speech", "letters"], rows)
    gold, guess = random.integers(classes, size=(2, rows))
    is_known = random.random(rows) < np.where(genre == "speech", 0.6, 0.85)
    predicted = np.where(is_known, gold, guess)
    return pd.DataFrame({"label": gold, "prediction": predicted, "genre": genre})


def with_texts(table: pd.DataFrame) -> pd.DataFrame:
    random = np.random.default_rng(1)
    lengths = random.integers(4, 25, len(table))
    return table.assign(text=[" ".join(random.choice(WORDS, length)) for length in lengths])


def many_classes(folder: Path) -> None:
    runs = {}
    for classes in (3, 1000):
        path = folder / f"{classes}-classes.csv"
        with_texts(labelled_rows(50_000, classes)).to_csv(path, index=False)
        runs[classes] = best_run("nlpeval", "classify", path, "--slices", "--diagnose")
    few, many = runs.values()
    print(
        f"1,000 classes: {many.seconds:.1f} s and {many.megabytes:.0f} MB; three classes: "
        f"{few.seconds:.1f} s and {few.megabytes:.0f} MB; {many.seconds / few.seconds:.1f}x"
    )


def many_rows(folder: Path) -> None:
    path = folder / "rows.csv"
    labelled_rows(2_000_000, 2).drop(columns="genre").to_csv(path, index=False)
    ours, theirs = (
        best_run("nlpeval", "classify", path, "--json"),
        best_run("python", "-c", PEER, path),
    )
    scores, report = json.loads(ours.output)["systems"][0]["scores"], json.loads(theirs.output)
    check_equal(
        [scores[name]["value"] / 100 for name in ("accuracy", "macro_f1")],
        [report["accuracy"], report["macro avg"]["f1-score"]],
    )
    print(
        f"Two million rows: {ours.seconds:.1f} s and {ours.megabytes:.0f} MB; scikit-learn: "
        f"{theirs.seconds:.1f} s and {theirs.megabytes:.0f} MB; "
        f"{ours.seconds / theirs.seconds:.2f}x its time"
    )


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        many_classes(Path(scratch))
        many_rows(Path(scratch))
