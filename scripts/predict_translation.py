"""Write the sample translations: English to German, and the rated candidates back to English."""

import json
from pathlib import Path
from typing import Any

from models import DATA, generate

TRANSLATION = DATA / "translation"
RATINGS = DATA / "ratings" / "ratings.jsonl"
SMALL = "google/flan-t5-small"
BASE = "google/flan-t5-base"
TO_GERMAN = {"t5-small": "google-t5/t5-small", "flan-t5-small": SMALL, "flan-t5-base": BASE}
TO_ENGLISH: dict[str, tuple[str, dict[str, float]]] = {
    "flan-t5-small": (SMALL, {}),
    "flan-t5-small-beam4": (SMALL, {"num_beams": 4}),
    "flan-t5-base": (BASE, {}),
    "flan-t5-base-beam4": (BASE, {"num_beams": 4}),
    "flan-t5-base-sampled": (BASE, {"do_sample": True, "temperature": 1.0, "top_k": 50}),
}

Row = dict[str, Any]  # A JSON object.


def read_rows(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def write_lines(path: Path, lines: list[str]) -> None:
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8", newline="\n")


def predict_german(segments: list[Row]) -> None:
    prompts = [f"translate English to German: {row['source']}" for row in segments]
    for system, model in TO_GERMAN.items():
        write_lines(TRANSLATION / f"{system}.txt", generate(model, prompts))


def predict_english(segments: list[Row]) -> None:
    # A score belongs to the text that was rated, so a changed candidate loses it.
    rated = read_rows(RATINGS) if RATINGS.exists() else []
    scores = {(row["system"], row["segment"], row["candidate"]): row["score"] for row in rated}
    # Three lines in ten give 12 from each domain's 40. A segment's number is its line number.
    chosen = {n: row for n, row in enumerate(segments, start=1) if n % 10 in (1, 4, 7)}
    prompts = [f"translate German to English: {row['references'][0]}" for row in chosen.values()]
    rows = [
        {
            "system": system,
            "segment": n,
            "domain": row["domain"],
            "source": row["references"][0],
            "reference": row["source"],
            "candidate": text,
            "score": scores.get((system, n, text)),
            "rater": "model",
        }
        for system, (model, settings) in TO_ENGLISH.items()
        for (n, row), text in zip(chosen.items(), generate(model, prompts, **settings), strict=True)
    ]
    write_lines(RATINGS, [json.dumps(row, ensure_ascii=False) for row in rows])


if __name__ == "__main__":
    references = read_rows(TRANSLATION / "references.jsonl")
    predict_german(references)
    predict_english(references)
