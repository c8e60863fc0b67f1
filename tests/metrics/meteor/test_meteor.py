"""METEOR and the bundled WordNet index against NLTK on WordNet's own files."""

import io
import random
from pathlib import Path

import nltk
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk.corpus.reader.wordnet import WordNetCorpusReader
from nltk.translate.meteor_score import meteor_score

from nlpeval.metrics.corpus import Corpus
from nlpeval.metrics.registry import parse_spec
from nlpeval.text import wordnet

DATABASE = Path("/usr/share/wordnet")
WORDS = "the The car cars auto machine big large bigger ran run go went child kid children Paris"
TEXTS = st.lists(st.sampled_from(WORDS.split()), max_size=10).map(" ".join)


class DebianWordNet(WordNetCorpusReader):
    """Debian leaves out the names of the lexicographers' files and the index of senses."""

    def open(self, file):
        if file == "lexnames":
            return io.StringIO("".join(f"{n} file{n} 0\n" for n in range(45)))
        return super().open(file)

    def map_wn(self, version="wordnet"):
        return None


@pytest.fixture(scope="module")
def oracle():
    if not (DATABASE / "data.noun").exists():
        pytest.skip("needs WordNet's files: apt install wordnet-base")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(nltk.data, "path", [str(DATABASE)])  # NLTK reads only from its data path.
        with pytest.warns(UserWarning, match="multilingual"):
            reader = DebianWordNet(str(DATABASE), None)
        yield reader


@settings(max_examples=100)
@given(TEXTS, st.lists(TEXTS, min_size=1, max_size=3))
def test_meteor(oracle, candidate, references):
    [measure] = parse_spec("meteor").measure(Corpus([[candidate]], [references]))
    expected = meteor_score([r.split() for r in references], candidate.split(), wordnet=oracle)
    assert measure.value() == pytest.approx(100 * expected)


def test_meteor_splits_as_the_treebank_does(oracle):
    corpus = Corpus([["We can't go. It's a big car."]], [["We cannot run. It is a large auto."]])
    candidate, reference = (
        "We ca n't go . It 's a big car .",
        "We can not run . It is a large auto .",
    )
    expected = meteor_score([reference.split()], candidate.split(), wordnet=oracle)
    assert parse_spec("meteor").measure(corpus)[0].value() == pytest.approx(100 * expected)


@pytest.fixture(scope="module")
def sample(oracle):
    """Base forms, regular inflections real or not, and irregular ones."""
    draw = random.Random(0).sample
    bases = draw(sorted(oracle.all_lemma_names()), 400)
    irregular = draw(
        sorted({form for forms in oracle._exception_map.values() for form in forms}), 300
    )
    inflected = [base + ending for base in bases for ending in ("s", "es", "ed", "ing", "er")]
    return [*bases, *inflected, *irregular, "", "good", "hotter", "men", "wolves", "rose"]


def test_senses(oracle, sample):
    for word in sample:
        synsets = [list(wordnet.synset(number).words) for number in wordnet.senses(word)]
        assert synsets == [synset.lemma_names() for synset in oracle.synsets(word)], word


def test_relations(oracle, sample):
    def ours(numbers):
        return {wordnet.synset(number).words for number in numbers}

    def theirs(synsets):
        return {tuple(synset.lemma_names()) for synset in synsets}

    for word in sample:
        senses = map(wordnet.synset, wordnet.senses(word))
        for sense, other in zip(senses, oracle.synsets(word), strict=True):
            assert ours(sense.hypernyms) == theirs(other.hypernyms() + other.instance_hypernyms())
            assert ours(sense.similar) == theirs(other.similar_tos())
            assert {
                (sense.words[word_place], wordnet.synset(number).words[place])
                for word_place, number, place in sense.antonyms
            } == {(a.name(), b.name()) for a in other.lemmas() for b in a.antonyms()}
