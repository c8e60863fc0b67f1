"""Seeded data for the variants of GLUE that have no sample."""

from random import Random

SIZE = 48


def glue_rows(variant):
    """The gold rows and a system's predictions, of which about three in four are right."""
    random = Random(0)
    answers = ["New York City", "York", "Paris"] if variant.kind == "text" else variant.labels
    gold, predictions = [], []
    for number in range(SIZE):
        right = random.choice(answers)
        idx = number
        if variant.row == "question":
            idx = {"paragraph": number // 12, "question": number // 3, "answer": number}
        label = {"answers": [right]} if variant.kind == "text" else {"label": right}
        gold.append({"idx": idx, **dict.fromkeys(variant.texts, "some text"), **label})
        guess = right if random.random() < 0.5 else random.choice(answers)
        predictions.append({"idx": idx, "prediction": guess})
    return gold, predictions
