"""NLTK's METEOR, run on the bundled WordNet so that it needs no download."""

from dataclasses import dataclass
from types import SimpleNamespace

from nlpeval.core.measure import Measure, mean_of
from nlpeval.core.notices import Notice
from nlpeval.core.stopping import stoppable
from nlpeval.metrics.corpus import Corpus, TokenizerSetting
from nlpeval.text import wordnet
from nlpeval.text.language import porter_stemmer
from nlpeval.text.tokens import sentences
from nlpeval.text.word_caches import word_cache

_NOT_ENGLISH = Notice(
    "meteor-english",
    "METEOR's stems and synonyms are English, so on this text it counts little but exact words.",
)


def meteor(corpus: Corpus, *, tokenize: TokenizerSetting = "auto") -> list[Measure]:
    from nltk.tokenize import NLTKWordTokenizer
    from nltk.translate.meteor_score import single_meteor_score

    name: str = corpus.tokenizer(tokenize)
    if tokenize == "auto" and corpus.tokenize is None and name == "13a":
        name, split = "treebank", NLTKWordTokenizer().tokenize  # What `word_tokenize` does.
        texts = [
            [word for part in sentences(t) for word in split(part)] for t in stoppable(corpus.texts)
        ]
    else:
        texts = corpus.tokens(corpus.tokenizer(tokenize)).strings()
    tools = {
        "stemmer": SimpleNamespace(stem=porter_stemmer()),
        "wordnet": SimpleNamespace(synsets=_synsets),
    }
    scores = corpus.by_reference(
        [single_meteor_score(texts[r], texts[c], **tools) for c, r in stoppable(corpus.pairs())]
    )
    signature = f"{corpus.nrefs}|ref:best|variant:nltk|case:lc|tok:{name}|wordnet:3.0|corpus:mean"
    notices = () if corpus.language() == "en" else (_NOT_ENGLISH,)
    best = scores[corpus.best(scores)]
    return [mean_of("METEOR", values, signature=signature, notices=notices) for values in best]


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
