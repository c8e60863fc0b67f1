"""Check that the tokenizers in use suit the script (writing system) of the references."""

from collections import Counter
from collections.abc import Iterator, Sequence
from random import Random

from nlpeval.core.notices import Notice, Remedy, SetOption, TuneMetric, warning
from nlpeval.metrics.corpus import Corpus
from nlpeval.metrics.registry import Spec
from nlpeval.text.tokens import has_script, tokenizer_for_script, words

_BY_SPACES = ("13a", "intl", "none")
_SAMPLED = 200
_MIN_WORDS = 6  # A shorter segment may be just a name or an address, in any script.
_MIXED_SHARE, _MIXED_SEGMENTS = 0.1, 3
# For each language, the letters that only it has, and sacrebleu's default tokenizer for it.
_SACREBLEU_DEFAULTS = {
    "Korean": (r"\p{Hangul}", "ko-mecab"),
    "Japanese": (r"[\p{Hiragana}\p{Katakana}]", "ja-mecab"),
}


def check_script(corpus: Corpus, specs: Sequence[Spec] = ()) -> list[Notice]:
    """Return notices about tokenizers that do not suit the references' script.

    It checks the corpus's tokenizer, and any tokenizer that one of `specs` sets for itself.
    """
    references = ["\n".join(texts) for texts in corpus.references]
    if has_mixed_scripts(references):
        message = (
            "The references mix scripts that need different tokenizers, but only one is used. This "
            "makes word-based scores such as BLEU unreliable. Score each language separately."
        )
        return [warning("mixed-scripts", message)]
    return [
        *_wrong_tokenizer_notices(corpus, specs, references),
        *_sacrebleu_notices(corpus, specs, references),
    ]


def has_mixed_scripts(references: Sequence[str]) -> bool:
    """Return whether the texts mix scripts that need different tokenizers."""
    # The sample is random, because languages may alternate from row to row.
    sample = Random(0).sample(references, min(len(references), _SAMPLED))
    long_enough = [text for text in sample if len(words(text[:500])) >= _MIN_WORDS]
    counts = Counter(tokenizer_for_script([text]) for text in long_enough)
    least = max(_MIXED_SEGMENTS, _MIXED_SHARE * len(long_enough))
    return sum(count >= least for count in counts.values()) > 1


def _wrong_tokenizer_notices(
    corpus: Corpus, specs: Sequence[Spec], references: Sequence[str]
) -> Iterator[Notice]:
    if (usual := tokenizer_for_script(references)) == "13a":
        return

    def wrong_tokenizer(used: object, remedy: Remedy) -> Notice:
        message = (
            f"The text has no spaces between words, so the tokenizer {used} treats whole phrases "
            f"as single words. The usual tokenizer for this script is {usual}."
        )
        return warning("tokenizer-misfit", message, remedy)

    settings = [spec.settings["tokenize"] for spec in specs if "tokenize" in spec.settings]
    for used in dict.fromkeys(setting for setting in settings if setting in _BY_SPACES):
        yield wrong_tokenizer(used, TuneMetric(f"tokenize={usual}"))
    if settings and "auto" not in settings:
        return
    if corpus.tokenize in _BY_SPACES:
        yield wrong_tokenizer(corpus.tokenize, SetOption("tokenize", usual))
    elif corpus.tokenize is None:
        message = f"The text has no spaces between words, so the tokenizer {usual} was chosen."
        yield Notice("tokenizer-by-script", message)


def sacrebleu_tokenizers(texts: Sequence[str]) -> dict[str, str]:
    """Return sacrebleu's special tokenizers for these texts, each with its language's name."""
    defaults = _SACREBLEU_DEFAULTS.items()
    return {name: language for language, (script, name) in defaults if has_script(texts, script)}


def _sacrebleu_notices(
    corpus: Corpus, specs: Sequence[Spec], references: Sequence[str]
) -> Iterator[Notice]:
    chosen = {corpus.tokenize, *(spec.settings.get("tokenize") for spec in specs)}
    for tokenizer, language in sacrebleu_tokenizers(references).items():
        if tokenizer not in chosen:
            message = (
                f"For {language}, sacrebleu uses the tokenizer {tokenizer}, which gives a "
                "different BLEU. Only compare scores that have the same signature."
            )
            yield Notice(
                "other-default-tokenizer", message, remedy=SetOption("tokenize", tokenizer)
            )
