"""Run the Hugging Face models behind the sample predictions (needs the `neural` extra)."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

import torch
from transformers import (
    AutoModelForSeq2SeqLM,
    AutoModelForSequenceClassification,
    AutoTokenizer,
    BatchEncoding,
    PreTrainedModel,
    PreTrainedTokenizerBase,
)

DATA = Path(__file__).parent.parent / "data"


@lru_cache(maxsize=1)
def load(name: str, kind: type) -> tuple[PreTrainedTokenizerBase, PreTrainedModel]:
    return AutoTokenizer.from_pretrained(name), kind.from_pretrained(name).eval()


def batches(texts: Sequence[str], size: int = 16) -> Iterator[list[int]]:
    """Positions of texts of like length, so that little is spent on padding."""
    order = sorted(range(len(texts)), key=lambda i: len(texts[i]))
    for start in range(0, len(order), size):
        yield order[start : start + size]


def encode(tokenizer: PreTrainedTokenizerBase, *texts: list[str]) -> BatchEncoding:
    return tokenizer(*texts, padding=True, truncation=True, max_length=512, return_tensors="pt")


@torch.inference_mode()
def generate(name: str, prompts: Sequence[str], **settings: float) -> list[str]:
    """A sequence-to-sequence model's output for each prompt; greedy unless told otherwise."""
    tokenizer, model = load(name, AutoModelForSeq2SeqLM)
    torch.manual_seed(0)
    outputs: dict[int, str] = {}
    for batch in batches(prompts):
        inputs = encode(tokenizer, [prompts[i] for i in batch])
        tokens = model.generate(**inputs, **{"max_new_tokens": 96, **settings})
        texts = tokenizer.batch_decode(tokens, skip_special_tokens=True)
        outputs.update(zip(batch, texts, strict=True))
    return [outputs[i] for i in range(len(prompts))]


@torch.inference_mode()
def logits(name: str, *columns: Sequence[str]) -> torch.Tensor:
    """A classifier's logits, in its own label order, for texts or for pairs of texts."""
    tokenizer, model = load(name, AutoModelForSequenceClassification)
    result = torch.empty(len(columns[0]), model.config.num_labels)
    for batch in batches(columns[0]):
        inputs = encode(tokenizer, *([column[i] for i in batch] for column in columns))
        result[batch] = model(**inputs).logits
    return result
