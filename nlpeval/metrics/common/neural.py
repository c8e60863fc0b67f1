"""Helpers for the neural metrics: loading a model, batching inputs, and checking its limits."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from nlpeval.core.notices import InputError, Notice, warning
from nlpeval.metrics.corpus import Corpus
from nlpeval.text.tokens import has_script
from nlpeval.utils.wording import listed

if TYPE_CHECKING:
    from transformers import PreTrainedModel, PreTrainedTokenizerBase

_MAX_TOKENS, _BATCH = 512, 32
_NOT_LATIN = r"[^\P{Letter}\p{Latin}]"
_Input = TypeVar("_Input")


class Model(NamedTuple):
    """A Hugging Face model and its tokenizer."""

    tokenizer: "PreTrainedTokenizerBase"
    network: "PreTrainedModel"

    @property
    def limit(self) -> int:
        """The maximum number of tokens in one input."""
        return min(_MAX_TOKENS, int(self.tokenizer.model_max_length))


@lru_cache(maxsize=2)  # One model for each of the two neural metrics.
def load(name: str, metric: str, *, classifier: bool = False) -> Model:
    """Load a model from Hugging Face or a folder, with its classification head if `classifier`."""
    import transformers as hub

    hub.logging.set_verbosity_error()
    kind = hub.AutoModelForSequenceClassification if classifier else hub.AutoModel
    try:
        return Model(hub.AutoTokenizer.from_pretrained(name), kind.from_pretrained(name).eval())
    except (OSError, ValueError) as error:
        raise InputError(
            f"{metric}: the model “{name}” could not be loaded ({type(error).__name__}). Check "
            "the name and your internet connection, or give the folder of a saved model."
        ) from error


def batches(inputs: Iterable[_Input], length: Callable[[_Input], int]) -> list[list[_Input]]:
    """Group inputs of similar length into batches, so that little time is wasted on padding."""
    filled: list[list[_Input]] = []
    for item in sorted(inputs, key=length):
        if not filled or len(filled[-1]) == _BATCH or length(item) > 1.25 * length(filled[-1][0]):
            filled.append([])
        filled[-1].append(item)
    return filled


def truncation_warnings(
    title: str, limit: int, lengths: Iterable[tuple[int, int]]
) -> tuple[Notice, ...]:
    """Return a warning if any input is longer than `limit` tokens.

    `lengths` has each input's segment index and number of tokens.
    """
    cuts = [f"segment {i + 1} by {size - limit} tokens" for i, size in lengths if size > limit]
    message = (
        f"{title} reads at most {limit} tokens, so it truncated {listed(dict.fromkeys(cuts))}."
    )
    return (warning("truncated", message),) if cuts else ()


def language_to_read(corpus: Corpus) -> str:
    """Return the corpus's language code, for choosing a model.

    Return "" if the code is English or Turkish but the text is not in the Latin script.
    """
    language = corpus.language()
    # The guess only covers common languages, and it falls back on English for short texts.
    references = [texts[0] for texts in corpus.references]
    return "" if language in ("en", "tr") and has_script(references, _NOT_LATIN) else language


def base_name(model: str) -> str:
    """Return a model's name without its owner or folder."""
    return model.rstrip("/").rpartition("/")[2]
