"""A generated run of the size of MS MARCO dev, against the `ir_measures` command.

Usage: python -m benchmarks.ranking
"""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.timing import best_run, check_equal, run

QUERIES, DEPTH, PASSAGES = 6980, 1000, 8_841_823


def write_files(folder: Path) -> tuple[Path, Path]:
    random = np.random.default_rng(0)
    qrels, ranked = folder / "qrels.txt", folder / "run.txt"
    with qrels.open("w") as judgements, ranked.open("w") as results:
        for query in random.choice(1_200_000, QUERIES, replace=False):
            *passages, unseen = random.choice(PASSAGES, DEPTH + 1, replace=False).tolist()
            scores = (30 - random.integers(1, 40, DEPTH).cumsum() / 1000).tolist()
            rows = enumerate(zip(passages, scores, strict=True), 1)
            results.writelines(
                f"{query} Q0 {name} {rank} {score:.3f} run\n" for rank, (name, score) in rows
            )
            place = int(random.pareto(0.4))
            judgements.write(f"{query} 0 {passages[place] if place < DEPTH else unseen} 1\n")
    return qrels, ranked


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        files = write_files(Path(scratch))
        print(f"The run: {files[1].stat().st_size / 1e6:.0f} MB")
        ours = best_run("nlpeval", "rank", *files, "--json")
        theirs = run("ir_measures", *files, "RR@10 nDCG@10 AP R@1000", "--places", "10")
    check_equal(
        [score["value"] for score in json.loads(ours.output)["systems"][0]["scores"].values()],
        [float(line.split()[-1]) for line in theirs.output.splitlines()],
    )
    print(
        f"Time: {ours.seconds:.1f} s, ir_measures {theirs.seconds:.1f} s, "
        f"{theirs.seconds / ours.seconds:.1f}x"
    )
    print(
        f"Memory: {ours.megabytes:.0f} MB, ir_measures {theirs.megabytes:.0f} MB, "
        f"{ours.megabytes / theirs.megabytes:.0%}"
    )
