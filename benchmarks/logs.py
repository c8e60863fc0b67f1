"""Two Inspect logs of 10,000 samples: `nlpeval compare` against `read_eval_log` on both.

    python -m benchmarks.logs PYTHON [FOLDER]

PYTHON is the full path of an interpreter that has inspect-ai. The logs are kept in FOLDER, if one
is given.
"""

import json
import sys
import tempfile
from pathlib import Path

from benchmarks.timing import check_equal, run

SAMPLES = 10_000
# Inspect runs a few samples with its mock model, and writes them over and over under new ids.
WRITE = """
import random, sys
from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.log import write_eval_log
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import match

folder, size = sys.argv[1], int(sys.argv[2])
def reply(*_):
    output = ModelOutput.from_content("mockllm", "I add the two numbers, and I get 4")
    output.usage = ModelUsage()
    return output
samples = [Sample(f"What is 2 + {n}?", target=str(2 + n)) for n in (2, 3)]
model = get_model("mockllm/model", custom_outputs=reply)
[log] = eval(Task(samples, scorer=match()), model=model, log_dir=f"{folder}/run", display="none")
right, wrong = log.samples
for name, share in {"a": 0.6, "b": 0.65}.items():
    draw = random.Random(name)
    log.samples = [
        (right if draw.random() < share else wrong).model_copy(
            update={"id": n + 1, "input": f"Sum {n}", "target": "4", "metadata": {"level": n % 5}}
        )
        for n in range(size)
    ]
    log.results = log.reductions = None
    write_eval_log(log, f"{folder}/{name}.eval")
"""
READ = """
import sys
from inspect_ai.log import read_eval_log

for log in [read_eval_log(path) for path in sys.argv[1:]]:
    print(100 * sum(s.scores["match"].value == "C" for s in log.samples) / len(log.samples))
"""


def compare(python: str, folder: Path) -> None:
    """In processor time, which other work disturbs least."""
    paths = [folder / "a.eval", folder / "b.eval"]
    if not all(path.exists() for path in paths):
        run(python, "-c", WRITE, folder, SAMPLES)
    ours, theirs = run("nlpeval", "compare", *paths, "--json"), run(python, "-c", READ, *paths)
    check_equal(
        [system["scores"]["match"]["value"] for system in json.loads(ours.output)["systems"]],
        list(map(float, theirs.output.split())),
    )
    for name, process in {"nlpeval compare": ours, "read_eval_log": theirs}.items():
        print(f"{name:<16} {process.processor_seconds:5.1f} s  {process.megabytes:5.0f} MB")
    speed = theirs.processor_seconds / ours.processor_seconds
    print(f"{speed:.1f} times as fast, in {ours.megabytes / theirs.megabytes:.0%} of the memory")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        compare(sys.argv[1], Path(sys.argv[2] if len(sys.argv) > 2 else scratch))
