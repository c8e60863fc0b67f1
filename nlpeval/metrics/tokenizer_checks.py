"""Whether the tokenizers in use fit the script of the references."""

from collections import Counter
from collections.abc import Iterator, Sequence
from random import Random

import regex

from nlpeval.core.notices import Notice, Remedy, SetOption, TuneMetric, warning
from nlpeval.metrics.corpus import Corpus
from nlpeval.metrics.registry import Spec
from nlpeval.text.tokens import spread_sample, tokenizer_for_script, words

_BY_SPACES = ("13a", "intl", "none")
_SAMPLED = 200
_TELLING_WORDS = 6  # A shorter segment may be just a name or an address, in any script.
_MIXED_SHARE, _MIXED_SEGMENTS = 0.1, 3
_SCRIPT_SHARE = 0.2  # Of the letters.
# The letters that only this language has, and the tokenizer that sacrebleu takes for it.
_SACREBLEU_DEFAULTS = {
    "Korean": (r"\p{Hangul}", "ko-mecab"),
    "Japanese": (r"[\p{Hiragana}\p{Katakana}]", "ja-mecab"),
}


def check_script(corpus: Corpus, specs: Sequence[Spec] = ()) -> list[Notice]:
    """A metric among `specs` may have a tokenizer of its own, in place of the corpus's."""
    references = ["\n".join(texts) for texts in corpus.references]
    if has_mixed_scripts(references):
        message = (
            "The references mix scripts that need different tokenizers, and one is used for all. "
            "Word-based scores such as BLEU then mean little: score each language on its own."
        )
        return [warning("mixed-scripts", message)]
    return [*_fit(corpus, specs, references), *_sacrebleu_default(corpus, specs, references)]


def has_mixed_scripts(references: Sequence[str]) -> bool:
    """Return whether the texts mix scripts that need different tokenizers."""
    # At random, since every nth row of a table may be in the same language.
    sample = Random(0).sample(references, min(len(references), _SAMPLED))
    telling = [text for text in sample if len(words(text[:500])) >= _TELLING_WORDS]
    counts = Counter(tokenizer_for_script([text]) for text in telling)
    least = max(_MIXED_SEGMENTS, _MIXED_SHARE * len(telling))
    return sum(count >= least for count in counts.values()) > 1


def _fit(corpus: Corpus, specs: Sequence[Spec], references: Sequence[str]) -> Iterator[Notice]:
    if (fitting := tokenizer_for_script(references)) == "13a":
        return

    def misfit(used: object, remedy: Remedy) -> Notice:
        message = (
            f"The text has no spaces between words, so the tokenizer {used} takes whole phrases "
            f"for words. The usual choice is {fitting}."
        )
        return warning("tokenizer-misfit", message, remedy)

    settings = [spec.settings["tokenize"] for spec in specs if "tokenize" in spec.settings]
    for used in dict.fromkeys(setting for setting in settings if setting in _BY_SPACES):
        yield misfit(used, TuneMetric(f"tokenize={fitting}"))
    if settings and "auto" not in settings:
        return
    if corpus.tokenize in _BY_SPACES:
        yield misfit(corpus.tokenize, SetOption("tokenize", fitting))
    elif corpus.tokenize is None:
        message = f"The text has no spaces between words, so the tokenizer {fitting} was chosen."
        yield Notice("tokenizer-by-script", message)


def sacrebleu_tokenizers(texts: Sequence[str]) -> dict[str, str]:
    """Those that sacrebleu takes when it is told the texts' language, each with that language."""
    sample = spread_sample(texts)
    letters = sum(map(str.isalpha, sample))
    return {
        tokenizer: language
        for language, (script, tokenizer) in _SACREBLEU_DEFAULTS.items()
        if len(regex.findall(script, sample)) > _SCRIPT_SHARE * letters
    }


def _sacrebleu_default(
    corpus: Corpus, specs: Sequence[Spec], references: Sequence[str]
) -> Iterator[Notice]:
    chosen = {corpus.tokenize, *(spec.settings.get("tokenize") for spec in specs)}
    for tokenizer, language in sacrebleu_tokenizers(references).items():
        if tokenizer not in chosen:
            message = (
                f"Told that the target is {language}, sacrebleu uses the tokenizer {tokenizer}, "
                "which gives another BLEU. Compare only scores with the same signature."
            )
            yield Notice(
                "other-default-tokenizer", message, remedy=SetOption("tokenize", tokenizer)
            )
