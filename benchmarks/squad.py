"""SQuAD 2.0 dev with features, intervals and a diagnosis, and ten times as much.

Usage: python -m benchmarks.squad GOLD PREDICTIONS   (`nlpeval fetch squad-2.0` downloads them)
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import Process, best_run


def analyse(gold: Path, predictions: Path) -> Process:
    return best_run(
        "nlpeval",
        "squad",
        gold,
        predictions,
        "--diagnose",
        "--json",
        NLPEVAL_NO_PIPELINE="1",
    )


def write_tenfold(gold: Path, predictions: Path, folder: Path) -> tuple[Path, Path]:
    """Every copy has its own ids, passages and questions, so that no work can be shared."""
    articles, answers = [], json.loads(predictions.read_bytes())
    for copy in range(10):
        copied = json.loads(gold.read_bytes())["data"]
        articles += copied
        for paragraph in (paragraph for article in copied for paragraph in article["paragraphs"]):
            paragraph["context"] += f" {copy}"
            for question in paragraph["qas"]:
                question["id"] += f"-{copy}"
                question["question"] += f" {copy}"
    copies = {f"{name}-{copy}": text for copy in range(10) for name, text in answers.items()}
    (folder / "gold.json").write_text(json.dumps({"data": articles}))
    (folder / "answers.json").write_text(json.dumps(copies))
    return folder / "gold.json", folder / "answers.json"


if __name__ == "__main__":
    files = Path(sys.argv[1]), Path(sys.argv[2])
    once = analyse(*files)
    print(f"Whole command: {once.seconds:.1f} s, {once.megabytes:.0f} MB")
    with TemporaryDirectory() as scratch:
        tenfold = analyse(*write_tenfold(*files, Path(scratch)))
    print(
        f"Ten times the questions: {tenfold.seconds / once.seconds:.1f}x the time, "
        f"{tenfold.megabytes:.0f} MB"
    )
