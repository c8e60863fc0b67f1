"""Write the MS MARCO style question answering predictions in data/qna."""

import json
from collections.abc import Sequence

from models import DATA, generate
from predict_squad import TINYROBERTA, best_spans

FLAN_T5 = "google/flan-t5-base"
NO_ANSWER = "No Answer Present."
# FLAN was tuned to reply "unanswerable", so ask for that word and translate it afterwards.
PROMPT = (
    "Read the passage and answer the question. "
    'If the passage does not give the answer, say "unanswerable".\n\n{}\n\nQuestion: {}?'
)


def write(file: str, ids: Sequence[int], answers: Sequence[str]) -> None:
    rows = [{"query_id": i, "answers": [answer]} for i, answer in zip(ids, answers, strict=True)]
    text = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    (DATA / "qna" / file).write_text(text, encoding="utf-8")


def main() -> None:
    with (DATA / "qna" / "references.jsonl").open(encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    ids = [row["query_id"] for row in rows]
    queries = [row["query"] for row in rows]
    # Every passage, selected or not: is_selected would give away which queries have no answer.
    contexts = [" ".join(p["passage_text"] for p in row["passages"]) for row in rows]

    prompts = [PROMPT.format(*pair) for pair in zip(contexts, queries, strict=True)]
    replies = generate(FLAN_T5, prompts)
    answers = [
        NO_ANSWER if text.lower().strip(" .") == "unanswerable" else text for text in replies
    ]
    write("flan-t5-base.jsonl", ids, answers)

    spans = best_spans(TINYROBERTA, queries, contexts)
    write("tinyroberta-squad2.jsonl", ids, [span.or_abstain(NO_ANSWER) for span in spans])


if __name__ == "__main__":
    main()
