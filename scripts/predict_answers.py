"""Write the free-form answers in data/answers, by greedy decoding."""

import json
from collections.abc import Iterator, Sequence

import torch
from models import DATA, load
from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM

MODELS = {
    "flan-t5-base": ("google/flan-t5-base", AutoModelForSeq2SeqLM),
    "smollm2-135m": ("HuggingFaceTB/SmolLM2-135M-Instruct", AutoModelForCausalLM),
}
# Each set's prompt, and its limit in tokens.
SETS = {"facts": ("{}", 40), "sums": ("{} Think step by step, and then give the answer.", 120)}
BATCH = 30


@torch.inference_mode()
def replies(name: str, kind: type, prompts: Sequence[str], limit: int) -> Iterator[dict[str, str]]:
    """Yield a model's output for each prompt, with the reason why it stopped."""
    tokenizer, model = load(name, kind)
    is_chat = kind is AutoModelForCausalLM
    if is_chat:
        chats = [[{"role": "user", "content": prompt}] for prompt in prompts]
        prompts = tokenizer.apply_chat_template(chats, tokenize=False, add_generation_prompt=True)
        tokenizer.padding_side = "left"
    for start in range(0, len(prompts), BATCH):
        inputs = tokenizer(prompts[start : start + BATCH], padding=True, return_tensors="pt")
        tokens = model.float().generate(**inputs, max_new_tokens=limit, do_sample=False)
        for own in tokens[:, inputs["input_ids"].shape[1] if is_chat else 0 :]:
            reason = "stop" if tokenizer.eos_token_id in own else "length"
            yield {
                "output": tokenizer.decode(own, skip_special_tokens=True),
                "finish_reason": reason,
            }


def main() -> None:
    for system, (name, kind) in MODELS.items():
        for folder, (prompt, limit) in SETS.items():
            with (DATA / "answers" / folder / "gold.jsonl").open(encoding="utf-8") as lines:
                gold = [json.loads(line) for line in lines]
            outputs = replies(name, kind, [prompt.format(row["question"]) for row in gold], limit)
            rows = ({"id": row["id"], **reply} for row, reply in zip(gold, outputs, strict=True))
            text = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
            (DATA / "answers" / folder / f"{system}.jsonl").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
