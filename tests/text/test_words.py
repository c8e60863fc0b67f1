"""Tests of the words, sentences and numbers that spaCy finds for features."""

from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlpeval.text import pipeline
from nlpeval.text.language import languages
from nlpeval.text.words import has_negation, has_number, sentence_ends, words


@pytest.mark.parametrize(
    ("text", "lang", "expected"),
    [
        ("We can’t pay 1,200.50, sorry.", "en", ["we", "can", "not", "pay", "1,200.50", "sorry"]),
        ("Der Zug hält.", "de", ["der", "zug", "hält"]),
        ("किताब पढ़ो", "hi", ["किताब", "पढ़ो"]),
        ("看书。", "zh", ["看", "书"]),
        ("2022年的iPhone，3.5元", "zh", ["2022", "年", "的", "iphone", "3.5", "元"]),
        ("さむい", "ja", ["さ", "む", "い"]),
        ("배는 떠난다.", "ko", ["배는", "떠난다"]),
        ("... !", "en", []),
    ],
)
def test_words(text, lang, expected):
    assert words(text, lang) == expected


@pytest.mark.parametrize("lang", languages())
def test_every_language_on_offer_is_split_without_more_packages(lang):
    assert has_number("7", lang)
    assert sentence_ends("7", lang) == [1]


@pytest.mark.parametrize(
    ("text", "lang", "negation", "number"),
    [
        ("It isn’t here", "en", True, False),
        ("It does n't work", "en", True, False),
        ("一个人", "zh", False, False),
        ("三个人", "zh", False, True),
        ("We cannot go", "en", True, False),
        ("No one came", "en", True, False),
        ("Another knot, often", "en", False, False),
        ("Ninety boats", "en", False, True),
        ("Gate B7", "en", False, True),
        ("Er kommt nicht", "de", True, False),
        ("Un bateau", "fr", False, False),
        ("Pas trois bateaux", "fr", True, True),
    ],
)
def test_cues(text, lang, negation, number):
    assert has_negation(words(text, lang), lang) == negation
    assert has_number(text, lang) == number


def test_sentence_ends():
    first, second = "Dr. Lee paid 3.5 pounds. ", "He left!"
    assert sentence_ends(first + second, "en") == [len(first), len(first + second)]


@given(st.text('aB. \n?。"', max_size=20))
def test_sentences_cover_the_text(text):
    spans = pairwise([0, *sentence_ends(text, "en")])
    assert "".join(text[start:end] for start, end in spans) == text


@given(st.from_regex(r"[A-Za-z]{1,12}", fullmatch=True) | st.sampled_from(["cannot", "Ten", "km"]))
def test_a_plain_word_is_one_token_to_spacy_too(piece):
    if pipeline.is_plain_word(piece, "en"):
        assert pipeline.english_tokens(piece) == [piece]
    assert words(piece, "en") == list(map(pipeline.spelling, pipeline.tokens(piece, "en")))
