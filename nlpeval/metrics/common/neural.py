"""What the neural metrics share: loading a model, batching its inputs, and what it cannot read."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import regex

from nlpeval.core.notices import InputError, Notice, warning
from nlpeval.metrics.corpus import Corpus
from nlpeval.text.tokens import spread_sample
from nlpeval.utils.wording import listed

if TYPE_CHECKING:
    from transformers import PreTrainedModel, PreTrainedTokenizerBase

_MAX_TOKENS, _BATCH = 512, 32
_FOREIGN_SHARE = 0.2  # Of the letters; English may quote a few of another script.
_Input = TypeVar("_Input")


class Model(NamedTuple):
    tokenizer: "PreTrainedTokenizerBase"
    network: "PreTrainedModel"

    @property
    def limit(self) -> int:
        """The most tokens that it is given at once."""
        return min(_MAX_TOKENS, int(self.tokenizer.model_max_length))


@lru_cache(maxsize=2)  # One for each neural metric.
def load(name: str, metric: str, *, classifier: bool = False) -> Model:
    """A model from Hugging Face or a folder; with its classifying head if `classifier`."""
    import transformers as hub

    hub.logging.set_verbosity_error()
    kind = hub.AutoModelForSequenceClassification if classifier else hub.AutoModel
    try:
        return Model(hub.AutoTokenizer.from_pretrained(name), kind.from_pretrained(name).eval())
    except (OSError, ValueError) as error:
        raise InputError(
            f"{metric}: the model “{name}” could not be loaded ({type(error).__name__}). Check "
            "the name and the connection, or give the folder of a saved model."
        ) from error


def batches(inputs: Iterable[_Input], length: Callable[[_Input], int]) -> list[list[_Input]]:
    """A batch is padded to its longest input, so none has one of over 1.25 times its shortest."""
    filled: list[list[_Input]] = []
    for item in sorted(inputs, key=length):
        if not filled or len(filled[-1]) == _BATCH or length(item) > 1.25 * length(filled[-1][0]):
            filled.append([])
        filled[-1].append(item)
    return filled


def on_truncation(title: str, limit: int, lengths: Iterable[tuple[int, int]]) -> tuple[Notice, ...]:
    """A warning if any input is too long. `lengths` has each input's segment and its tokens."""
    cuts = [f"segment {at + 1} by {size - limit} tokens" for at, size in lengths if size > limit]
    message = f"{title} reads {limit} tokens at most, and cut {listed(dict.fromkeys(cuts))}."
    return (warning("truncated", message),) if cuts else ()


def language_to_read(corpus: Corpus) -> str:
    """The text's language, or "" if its script rules that language out."""
    language = corpus.language()
    # The guess knows few languages, and a few words are taken for English.
    return "" if language in ("en", "tr") and _is_in_another_script(corpus) else language


def _is_in_another_script(corpus: Corpus) -> bool:
    sample = spread_sample([texts[0] for texts in corpus.references])
    other = regex.findall(r"[^\P{Letter}\p{Latin}]", sample)
    return len(other) > _FOREIGN_SHARE * sum(map(str.isalpha, sample))


def base_name(model: str) -> str:
    """A model's name without its owner or folder."""
    return model.rstrip("/").rpartition("/")[2]
