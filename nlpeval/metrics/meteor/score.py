"""NLTK's METEOR, run on the bundled WordNet so that it needs no download."""

from collections.abc import Callable
from dataclasses import dataclass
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
    "METEOR's stems and synonyms are English, so on this text it counts little but exact words.",
)


def meteor(corpus: Corpus, *, tokenize: TokenizerSetting = "auto") -> list[Measure]:
    from nltk.translate.meteor_score import single_meteor_score

    name = "treebank" if _is_treebank(corpus, tokenize) else corpus.tokenizer(tokenize)
    texts = list(map(splitter(corpus, tokenize), cancellable(corpus.texts)))
    score = partial(single_meteor_score, **tools())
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
    from nltk.tokenize import NLTKWordTokenizer

    if _is_treebank(corpus, tokenize):
        split = NLTKWordTokenizer().tokenize  # What `word_tokenize` does.
        return lambda text: [word for part in sentences(text) for word in split(part)]
    spaced = tokenizer(corpus.tokenizer(tokenize))
    return lambda text: spaced(text.rstrip()).split()


def tools() -> dict[str, SimpleNamespace]:
    """The stemmer and the WordNet, as NLTK's functions take them."""
    return {
        "stemmer": SimpleNamespace(stem=porter_stemmer()),
        "wordnet": SimpleNamespace(synsets=_synsets),
    }


@dataclass(frozen=True)
class _Lemma:
    word: str

    def name(self) -> str:
        return self.word


@dataclass(frozen=True)
class _Synset:
    members: list[_Lemma]

    def lemmas(self) -> list[_Lemma]:
        return self.members


@word_cache(2**15)
def _synsets(word: str) -> list[_Synset]:
    """All of a word's synonyms as one synset, in the shape that NLTK asks for."""
    names = {name for number in wordnet.senses(word) for name in wordnet.synset(number).words}
    return [_Synset([_Lemma(name) for name in names])]
