import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlpeval.text import pipeline, tokens
from nlpeval.text.groups import group_sets, swap_words


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("We can’t pay 1,200.50, sorry.", ["we", "can’t", "pay", "1,200.50", "sorry"]),
        ("किताब पढ़ो", ["किताब", "पढ़ो"]),
        ("看GPT书", ["看", "gpt", "书"]),
        ("... !", []),
    ],
)
def test_words(text, words):
    assert tokens.words(text) == words


@pytest.mark.parametrize(
    "sentences",
    [
        ["Mr. J. Lee paid 3.5 pounds.", "He left!", "why?"],
        ['She said "Go."', "We went."],
        ["下雨了。", "走吧"],
        [""],
    ],
)
def test_sentences(sentences):
    assert tokens.sentences(" ".join(sentences)) == sentences


@given(st.text('aB. \n?。"', max_size=20))
def test_sentences_lose_nothing_but_the_space_around_them(text):
    pattern = r"\s*".join(map(re.escape, ["", *tokens.sentences(text), ""]))
    assert re.fullmatch(pattern, text)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("The sign said 出口 above the door", "13a"),
        ("배는 정오에 떠난다", "13a"),
        ("我用 iPhone 看书", "zh"),
        ("今日は図書館で本を読む", "char"),
        ("เรือออกตอนเที่ยง", "char"),
        ("", "13a"),
    ],
)
def test_tokenizer_for_script(text, name):
    assert tokens.tokenizer_for_script([text]) == name


def test_number_words():
    numbers = [tokens.NUMBER_WORDS[word] for word in ("zero", "nineteen", "twenty", "ninety")]
    assert numbers == [0, 19, 20, 90]


@pytest.mark.parametrize(
    ("text", "swapped"),
    [
        ("She gave her the book.", "He gave him the book."),
        ("Her own sister met her there.", "His own brother met him there."),
        ("Other shelves", "Other shelves"),
    ],
)
def test_swap_words(text, swapped):
    gender = group_sets()["gender"]
    assert swap_words(text, gender["female"], gender["male"]) == swapped


def test_spacy_s_tokenizer_needs_no_pipeline():
    assert pipeline.installed_pipeline("en") is None
    assert pipeline.english_tokens("We can't go.") == ["We", "ca", "n't", "go", "."]


def test_a_trained_pipeline_finds_entities_and_parts_of_speech(monkeypatch):
    monkeypatch.delenv("NLPEVAL_NO_PIPELINE")
    if (name := pipeline.installed_pipeline("en")) is None:
        pytest.skip("needs a trained pipeline: python -m spacy download en_core_web_sm")
    assert pipeline.entities(name, ["She lives in France."]) == [[(13, 19, "GPE")]]
    assert pipeline.tagged(name, ["She lives"]) == [[("she", "PRON"), ("lives", "VERB")]]
    [tagged] = pipeline.tagged(name, ["I can't see the colour"])
    assert [word for word, _ in tagged] == ["i", "can", "not", "see", "the", "colour"]
