"""METEOR, computed by NLTK with the bundled copy of WordNet, so that it needs no download."""

from collections.abc import Callable
from functools import partial
from types import SimpleNamespace

from nlpeval.core.measure import Measure, mean_of
from nlpeval.core.notices import Notice
from nlpeval.metrics.corpus import Corpus, TokenizerSetting
from nlpeval.text import wordnet
from nlpeval.text.language import porter_stemmer
from nlpeval.text.tokens import sentences, tokenizer
from nlpeval.text.word_caches import word_cache
from nlpeval.utils.cancellation import cancellable

_NOT_ENGLISH = Notice(
    "meteor-english",
    "METEOR's stems and synonyms are English, so on this text it mostly counts exact matches.",
)


def meteor(corpus: Corpus, *, tokenize: TokenizerSetting = "auto") -> list[Measure]:
    """Score each system with METEOR. `docs/methods/metrics.md` describes the settings."""
    from nltk.translate.meteor_score import single_meteor_score

    name = "treebank" if _is_treebank(corpus, tokenize) else corpus.tokenizer(tokenize)
    texts = list(map(splitter(corpus, tokenize), cancellable(corpus.texts)))
    score = partial(single_meteor_score, **nltk_arguments())
    scores = corpus.by_reference(
        [score(texts[r], texts[c]) for c, r in cancellable(corpus.pairs())]
    )
    signature = f"{corpus.nrefs}|ref:best|variant:nltk|case:lc|tok:{name}|wordnet:3.0|corpus:mean"
    notices = () if corpus.language() == "en" else (_NOT_ENGLISH,)
    best = scores[corpus.best(scores)]
    return [mean_of("METEOR", values, signature=signature, notices=notices) for values in best]


def _is_treebank(corpus: Corpus, tokenize: TokenizerSetting) -> bool:
    return tokenize == "auto" and corpus.tokenize is None and corpus.tokenizer() == "13a"


def splitter(corpus: Corpus, tokenize: TokenizerSetting) -> Callable[[str], list[str]]:
    """Return the function that splits a text into words for METEOR."""
    from nltk.tokenize import NLTKWordTokenizer

    if _is_treebank(corpus, tokenize):
        split = NLTKWordTokenizer().tokenize  # The tokenizer behind NLTK's `word_tokenize`.
        return lambda text: [word for part in sentences(text) for word in split(part)]
    spaced = tokenizer(corpus.tokenizer(tokenize))
    return lambda text: spaced(text.rstrip()).split()


def nltk_arguments() -> dict[str, SimpleNamespace]:
    """Return the `stemmer` and `wordnet` arguments for NLTK's METEOR functions."""
    return {
        "stemmer": SimpleNamespace(stem=porter_stemmer()),
        "wordnet": SimpleNamespace(synsets=_synsets),
    }


@word_cache(2**15)
def _synsets(word: str) -> list[SimpleNamespace]:
    """Return all of a word's synonyms as one synset, which NLTK reads as `lemmas()[i].name()`."""
    names = {name for number in wordnet.senses(word) for name in wordnet.synset(number).words}
    lemmas = [SimpleNamespace(name=partial(str, name)) for name in names]
    return [SimpleNamespace(lemmas=lambda: lemmas)]
