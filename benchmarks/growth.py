"""What ten times the rows cost each command, on made-up rows of two systems.

Usage: python -m benchmarks.growth [COMMAND...]
"""

import json
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from benchmarks.timing import run
from nlpeval.core.bundle import bundled

ROWS = 5000
SYSTEMS = {"a": 0.8, "b": 0.7}  # The share of its words, or its labels, that each gets right.
WORDS = bundled("data", "ranking", "collection.tsv").read_text("utf-8").split()
random = Random(0)
Record = dict[str, object]


def sentence(length: int = 15) -> str:
    return " ".join(random.choices(WORDS, k=random.randint(length // 2 + 1, length)))


def garbled(text: str, skill: float) -> str:
    return " ".join(w if random.random() < skill else random.choice(WORDS) for w in text.split())


def written(path: Path, records: Iterable[Record]) -> Path:
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def by_system(folder: Path, records: Callable[[float], Iterable[Record]]) -> list[Path]:
    return [written(folder / f"{name}.jsonl", records(skill)) for name, skill in SYSTEMS.items()]


def score(folder: Path, rows: int) -> list[object]:
    texts = [sentence() for _ in range(rows)]
    gold = written(folder / "gold.jsonl", ({"reference": text} for text in texts))
    files = by_system(folder, lambda skill: ({"candidate": garbled(t, skill)} for t in texts))
    return ["score", *files, "-r", gold, "--diagnose"]


def squad(folder: Path, rows: int) -> list[object]:
    answers = [sentence(4) for _ in range(rows)]
    questions = (
        {
            "id": f"q{row}",
            "question": sentence(),
            "context": f"{answer} {sentence(60)}",
            "answers": {"text": [answer], "answer_start": [0]},
        }
        for row, answer in enumerate(answers)
    )

    def predictions(skill: float) -> Iterable[Record]:
        return ({"id": f"q{n}", "prediction": garbled(t, skill)} for n, t in enumerate(answers))

    gold = written(folder / "gold.jsonl", questions)
    return ["squad", gold, *by_system(folder, predictions), "--diagnose"]


def classify(folder: Path, rows: int) -> list[object]:
    def example(label: str) -> Record:
        predictions = {
            f"prediction_{name}": label if random.random() < skill else random.choice("xyz")
            for name, skill in SYSTEMS.items()
        }
        return {"text": sentence(), "label": label, **predictions}

    examples = map(example, random.choices("xyz", k=rows))
    return ["classify", written(folder / "rows.jsonl", examples), "--diagnose"]


def glue(folder: Path, rows: int) -> list[object]:
    labels = [5 * random.random() for _ in range(rows)]
    pairs = ({"sentence1": sentence(), "sentence2": sentence(), "label": each} for each in labels)
    files = by_system(folder, lambda s: ({"prediction": random.gauss(x, 1 - s)} for x in labels))
    return ["glue", "stsb", written(folder / "gold.jsonl", pairs), *files, "--diagnose"]


def rank(folder: Path, rows: int) -> list[object]:
    def results(skill: float) -> Iterable[Record]:
        return (
            {"query": query, "document": document, "score": random.gauss(skill * (document == 0))}
            for query in range(rows)
            for document in range(10)
        )

    judgements = ({"query": query, "document": 0, "grade": 1} for query in range(rows))
    qrels = written(folder / "qrels.jsonl", judgements)
    return ["rank", qrels, *by_system(folder, results), "--diagnose"]


def qna(folder: Path, rows: int) -> list[object]:
    texts = list(enumerate(sentence() for _ in range(rows)))

    def answers(skill: float) -> Iterable[Record]:
        return ({"query_id": row, "answers": [garbled(text, skill)]} for row, text in texts)

    gold = written(folder / "gold.jsonl", (each | {"query": sentence()} for each in answers(1)))
    return ["qna", gold, *by_system(folder, answers), "--diagnose"]


def keyphrases(folder: Path, rows: int) -> list[object]:
    texts = list(enumerate(sentence(5) for _ in range(rows)))

    def phrases(skill: float) -> Iterable[Record]:
        return (
            {"url": f"page{row}", "KeyPhrases": [[word] for word in garbled(text, skill).split()]}
            for row, text in texts
        )

    gold = written(folder / "gold.jsonl", (each | {"text": sentence(60)} for each in phrases(1)))
    return ["keyphrases", gold, *by_system(folder, phrases), "--diagnose"]


def compare(folder: Path, rows: int) -> list[object]:
    questions = list(enumerate(sentence() for _ in range(rows)))

    def scored(skill: float) -> Iterable[Record]:
        return ({"id": n, "question": q, "correct": random.random() < skill} for n, q in questions)

    return ["compare", *by_system(folder, scored), "--diagnose"]


def correlate(folder: Path, rows: int) -> list[object]:
    rated = (
        {
            "segment": segment,
            "system": name,
            "reference": text,
            "candidate": garbled(text, skill),
            "human": random.gauss(skill, 0.1),
        }
        for segment, text in enumerate(sentence() for _ in range(rows // len(SYSTEMS)))
        for name, skill in SYSTEMS.items()
    )
    return ["correlate", written(folder / "rated.jsonl", rated)]


def stress(folder: Path, rows: int) -> list[object]:
    texts = (sentence() for _ in range(rows // 10))  # Each is changed in about ten ways.
    pairs = ({"reference": text, "candidate": garbled(text, 0.9)} for text in texts)
    return ["stress", written(folder / "pairs.jsonl", pairs)]


def bias(folder: Path, rows: int) -> list[object]:
    outputs = ({"pair": n // 2, "group": "AB"[n % 2], "output": sentence()} for n in range(rows))
    return ["bias", written(folder / "outputs.jsonl", outputs)]


COMMANDS = (score, squad, classify, glue, rank, qna, keyphrases, compare, correlate, stress, bias)

if __name__ == "__main__":
    for command in COMMANDS:
        if sys.argv[1:] and command.__name__ not in sys.argv:
            continue
        with TemporaryDirectory() as scratch:
            few, many = (
                run("nlpeval", *command(Path(scratch), rows), NLPEVAL_NO_PIPELINE="1")
                for rows in (ROWS, 10 * ROWS)
            )
        print(
            f"{command.__name__}: {few.processor_seconds:.1f} s and {few.megabytes:.0f} MB, then "
            f"{many.processor_seconds / few.processor_seconds:.1f}x the processor time and "
            f"{many.megabytes / few.megabytes:.1f}x the memory",
            flush=True,
        )
