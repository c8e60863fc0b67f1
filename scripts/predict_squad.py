"""Write the extractive question answering predictions in data/squad."""

import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import torch
from models import DATA, batches, encode, load
from transformers import AutoModelForQuestionAnswering

DISTILBERT = "distilbert/distilbert-base-cased-distilled-squad"
TINYROBERTA = "deepset/tinyroberta-squad2"
MAX_ANSWER_TOKENS = 30


class Span(NamedTuple):
    text: str
    no_answer: float  # sigmoid(null score - span score); meaningful only for a SQuAD 2.0 model

    def or_abstain(self, abstention: str) -> str:
        return abstention if self.no_answer > 0.5 else self.text


@torch.inference_mode()
def best_spans(name: str, questions: Sequence[str], contexts: Sequence[str]) -> list[Span]:
    """The best span of each context. The samples are short, so one window covers each."""
    tokenizer, model = load(name, AutoModelForQuestionAnswering)
    spans: dict[int, Span] = {}
    for batch in batches(contexts):
        inputs = encode(tokenizer, [questions[i] for i in batch], [contexts[i] for i in batch])
        output = model(**inputs)
        for row, i in enumerate(batch):
            scores = output.start_logits[row, :, None] + output.end_logits[row, None, :]
            # An answer lies inside the context, runs forwards and is short.
            inside = torch.tensor([part == 1 for part in inputs.sequence_ids(row)])
            allowed = (inside[:, None] & inside[None, :]).triu().tril(MAX_ANSWER_TOKENS - 1)
            first, last = divmod(
                int(scores.masked_fill(~allowed, -torch.inf).argmax()), len(inside)
            )
            # Slice the context, since decoding tokens would change its spacing.
            start, end = (
                inputs.token_to_chars(row, first).start,
                inputs.token_to_chars(row, last).end,
            )
            # SQuAD 2.0 models say "no answer" by pointing at the first token.
            no_answer = torch.sigmoid(scores[0, 0] - scores[first, last])
            spans[i] = Span(contexts[i][start:end].strip(), float(no_answer))
    return [spans[i] for i in range(len(contexts))]


def predict(name: str, gold: str) -> dict[str, Span]:
    articles = json.loads((DATA / "squad" / gold).read_text(encoding="utf-8"))["data"]
    rows = [
        (qa["id"], qa["question"], paragraph["context"])
        for article in articles
        for paragraph in article["paragraphs"]
        for qa in paragraph["qas"]
    ]
    ids, questions, contexts = zip(*rows, strict=True)
    return dict(zip(ids, best_spans(name, questions, contexts), strict=True))


def write(file: str, values: Mapping[str, str | float]) -> None:
    text = json.dumps(values, ensure_ascii=False, indent=1)
    (DATA / "squad" / file).write_text(text + "\n", encoding="utf-8")


def main() -> None:
    for gold, prefix in [("gold.json", ""), ("teaching.json", "teaching.")]:
        # Trained on SQuAD 1.1, this model never learnt to abstain.
        spans = predict(DISTILBERT, gold)
        write(f"{prefix}distilbert-squad1.json", {i: span.text for i, span in spans.items()})

        spans = predict(TINYROBERTA, gold)
        # The sample keeps every best span, and leaves abstaining to the dashboard's threshold.
        answers = {i: span.or_abstain("") if prefix else span.text for i, span in spans.items()}
        write(f"{prefix}tinyroberta-squad2.json", answers)
        if not prefix:
            probabilities = {i: round(span.no_answer, 4) for i, span in spans.items()}
            write("tinyroberta-squad2.no-answer.json", probabilities)


if __name__ == "__main__":
    main()
