"""Count the outputs that each check flags, time the checks, and print a sample of the flags.

Usage: python -m benchmarks.checks OUTPUT... [-r REFERENCE] [-s SOURCE] [--sample 100] [--seed 0]
"""

import argparse
import random
import time

import nlpeval
from nlpeval.core.evaluation import Evaluation


def print_rates(evaluation: Evaluation) -> None:
    start = time.process_time()
    flags = {system.name: evaluation.flagged(system) for system in evaluation.systems}
    seconds = time.process_time() - start
    codes = list(flags[evaluation.systems[0].name])
    print("| system | flagged |", " | ".join(codes), "|")
    print("|---" * (2 + len(codes)) + "|")
    for name, by_code in flags.items():
        counts = [int(by_code[code].sum()) for code in codes]
        share = sum(counts) / len(evaluation)
        print(f"| {name} | {share:.1%} |", " | ".join(map(str, counts)), "|")
    print(f"\n{len(flags)} x {len(evaluation):,} outputs checked in {seconds:.2f} s")


def print_sample(evaluation: Evaluation, size: int, seed: int) -> None:
    flags = [
        (code, system, int(row))
        for system in sorted(evaluation.systems, key=lambda system: system.name)
        for code, rows in evaluation.flagged(system).items()
        for row in rows.nonzero()[0]
    ]
    for code, system, row in random.Random(seed).sample(flags, min(size, len(flags))):
        print(f"\n{code}: {system.name}, {evaluation.unit} {evaluation.ids[row]}")
        for name, cells in {**evaluation.texts, **system.outputs}.items():
            print(f"  {name}: {cells[row]}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("outputs", nargs="+")
    parser.add_argument("-r", "--reference", action="append")
    parser.add_argument("-s", "--source")
    parser.add_argument("--sample", type=int, default=0)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    scores = nlpeval.score(
        candidates=given.outputs, references=given.reference, source=given.source, metrics="chrf"
    )
    print_rates(scores.evaluation)
    print_sample(scores.evaluation, given.sample, given.seed)
