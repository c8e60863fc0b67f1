"""The tokenizers of the extras `ja` and `ko`."""

import pytest
from sacrebleu.metrics import BLEU, TER

import nlpeval
from nlpeval.metrics.bleu_variants import variants
from nlpeval.metrics.corpus import Corpus
from nlpeval.metrics.registry import parse_spec
from nlpeval.text.tokens import tokenizer

TEXTS = {
    "ja-mecab": ("私は毎朝駅まで歩いて行きます", "私は毎晩駅まで走って行きます"),
    "ko-mecab": ("나는 아침마다 역까지 걸어서 갑니다", "나는 저녁마다 역까지 뛰어서 갑니다"),
}


@pytest.mark.parametrize("name", TEXTS)
def test_metrics_count_mecabs_words(name):
    candidate, reference = TEXTS[name]
    metrics = ["bleu", "ter", "rouge1", "rougel", "rougelsum"]
    result = nlpeval.score(
        candidates=[candidate], references=[reference], tokenize=name, metrics=metrics
    )
    oracle = BLEU(tokenize=name)
    assert result.score("bleu").value == pytest.approx(
        oracle.corpus_score([candidate], [[reference]]).score
    )
    assert result.score("bleu").signature == str(oracle.get_signature())
    ours, theirs = map(oracle.tokenizer, TEXTS[name])
    assert result.score("ter").value == pytest.approx(TER().sentence_score(ours, [theirs]).score)
    shared = len(set(ours.split()) & set(theirs.split()))  # No word is repeated.
    for metric in metrics[2:]:
        assert result.score(metric).value == pytest.approx(
            200 * shared / len(f"{ours} {theirs}".split())
        )
    assert "other-default-tokenizer" not in [notice.code for notice in result.notices]


def test_only_the_languages_own_is_a_variant_of_bleu():
    candidate, reference = TEXTS["ja-mecab"]
    changes = [
        each.change
        for each in variants(Corpus([[candidate]], [[reference]]), parse_spec("bleu"), 0)
    ]
    assert [change for change in changes if "mecab" in change] == ["Tokenizer ja-mecab"]


@pytest.mark.parametrize("extra", ["ja", "ko"])
def test_without_the_extra_the_error_says_how_to_get_it(monkeypatch, extra):
    monkeypatch.setattr(f"sacrebleu.tokenizers.tokenizer_{extra}_mecab.MeCab", None)
    tokenizer.cache_clear()
    with pytest.raises(nlpeval.InputError, match=rf'pip install "\.\[{extra}\]"'):
        nlpeval.score(candidates=["a"], references=["a"], tokenize=f"{extra}-mecab")


def test_wmt24_japanese(shared):
    folder = shared / "generation/wmt24"
    score = nlpeval.score(
        candidates=folder / "system-outputs/en-ja/GPT-4.txt",
        references=folder / "references/en-ja.refA.txt",
        metrics="bleu:tokenize=ja-mecab",
    ).score()
    assert score.value == pytest.approx(26.8092, abs=1e-4)
    assert "|tok:ja-mecab-0.996-IPA|" in score.signature
