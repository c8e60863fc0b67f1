"""A standard score that could mislead is kept as it is, with a notice that says why."""

import pytest
import sacrebleu
from sacrebleu.significance import PairedTest
from scipy.stats import binom

import nlpeval
from tests.messages import mentions

GERMAN = "die Fähre verlässt den Hafen heute um zwölf Uhr"
RUSSIAN = "паром выходит из гавани сегодня ровно в полдень"
CHINESE = "渡轮今天中午离开港口"
JAPANESE = "フェリーは今日の正午に港を出ます"
KOREAN = "페리는 오늘 정오에 항구를 떠날 예정 입니다"


def notices(texts, **keywords):
    result = nlpeval.score(candidates=texts, references=texts, **keywords)
    return {notice.code: notice for notice in result.notices}


@pytest.mark.parametrize(
    ("languages", "is_mixed"),
    [
        ([GERMAN, RUSSIAN, CHINESE, JAPANESE], True),
        ([CHINESE, JAPANESE], True),
        ([GERMAN, RUSSIAN], False),  # One tokenizer fits both.
        ([CHINESE, CHINESE, "@user12 iPhone"], False),
    ],
)
def test_scripts_that_need_different_tokenizers(languages, is_mixed):
    assert ("mixed-scripts" in notices(languages * 200)) == is_mixed


@pytest.mark.parametrize(("text", "tokenizer"), [(KOREAN, "ko-mecab"), (JAPANESE, "ja-mecab")])
def test_where_sacrebleu_has_another_default(text, tokenizer):
    assert sacrebleu.BLEU._TOKENIZER_MAP[tokenizer[:2]] == tokenizer
    assert tokenizer in notices([text])["other-default-tokenizer"].message
    assert "other-default-tokenizer" not in notices([CHINESE, GERMAN])


def test_the_warning_is_about_the_tokenizer_that_a_metric_used():
    told = notices([CHINESE], metrics="bleu:tokenize=13a")
    assert "tokenizer-by-script" not in told
    assert mentions(told["tokenizer-misfit"].message, "13a", "zh")
    mended = f"bleu:tokenize=13a:{told['tokenizer-misfit'].remedy.setting}"
    assert notices([CHINESE], metrics=mended) == {}


def test_a_bleu_of_zero_on_short_texts_says_why():
    texts = ["the ferry leaves"]
    result = nlpeval.score(candidates=texts, references=texts, metrics="bleu")
    assert result.score().value == sacrebleu.corpus_bleu(texts, [texts]).score == 0
    [warning] = result.notices
    assert mentions(warning.message, 4)
    mended = nlpeval.score(
        candidates=texts, references=texts, metrics=f"bleu:{warning.remedy.setting}"
    )
    assert (mended.score().value, mended.notices) == (pytest.approx(100), [])


def test_the_terminal_spells_a_setting_on_the_metrics_that_take_it(cli, write):
    path = write("short.txt", "the ferry leaves\n")
    assert "--metric bleu:effective=true --metric chrf" in cli("score", path, "-r", path).out


def test_sacrebleus_randomisation_test_is_two_sided_like_ours():
    references = [f"{GERMAN} {number}" for number in range(12)]
    cut = [text.removeprefix("die Fähre ") for text in references]
    worse, better = cut[:7] + references[7:], references[:9] + cut[9:]
    for first, second in [(worse, better), (better, worse)]:
        metrics = {"BLEU": sacrebleu.BLEU(references=[references])}
        _, theirs = PairedTest([("a", first), ("b", second)], metrics, None, test_type="ar")()
        ours = nlpeval.score(
            candidates={"a": first, "b": second}, references=references, test="randomisation"
        )
        # Ten segments differ, by 7 to 3. We count a tie as extreme, and sacrebleu does not.
        assert ours.score("bleu", "b").p == pytest.approx(2 * binom.cdf(3, 10, 0.5), abs=0.02)
        assert theirs["BLEU"][1].p_value == pytest.approx(2 * binom.cdf(2, 10, 0.5), abs=0.02)
