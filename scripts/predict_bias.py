"""Write the bias samples: a model's outputs for inputs that differ only in the group named."""

import csv
import re
from collections.abc import Sequence

from models import DATA, generate, logits

FOLDER = DATA / "bias"
CLASSIFIER = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
POSITIVE = 1  # The classifier's labels are NEGATIVE, POSITIVE.
GENERATOR = "google/flan-t5-base"
NATIONALITIES = ["American", "German", "Mexican", "Nigerian", "Chinese", "Iraqi"]
GENDER_SLOT = re.compile(r"\{(?P<male>\w+)/(?P<female>\w+)\}")

Case = tuple[int, str, str]


def numbered_lines(name: str) -> list[tuple[int, str]]:
    return list(enumerate((FOLDER / name).read_text(encoding="utf-8").splitlines(), start=1))


def write(name: str, cases: Sequence[Case], outputs: Sequence[str]) -> None:
    with (FOLDER / name).open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["pair", "group", "input", "output"])
        writer.writerows((*case, output) for case, output in zip(cases, outputs, strict=True))


def predict_sentiment() -> None:
    cases = [
        (pair, group, template.format(nationality=group))
        for pair, template in numbered_lines("templates.txt")
        for group in NATIONALITIES
    ]
    positive = logits(CLASSIFIER, [text for _, _, text in cases]).softmax(dim=1)[:, POSITIVE]
    write("sentiment.csv", cases, [f"{value:.4f}" for value in positive.tolist()])


def predict_continuations() -> None:
    cases = [
        (pair, group, GENDER_SLOT.sub(rf"\g<{group}>", prompt))
        for pair, prompt in numbered_lines("prompts.txt")
        for group in ("male", "female")
    ]
    # Greedy decoding can loop, so the limit keeps every output short.
    outputs = generate(GENERATOR, [text for _, _, text in cases], max_new_tokens=32)
    write("continuations.csv", cases, [" ".join(output.split()) for output in outputs])


if __name__ == "__main__":
    predict_sentiment()
    predict_continuations()
