"""Which model BERTScore takes. None is loaded here."""

import pytest

from nlpeval.metrics.bertscore.models import choose_model
from nlpeval.metrics.corpus import Corpus

MULTILINGUAL = "bert-base-multilingual-cased"
ENGLISH = "the ferry leaves the harbour at noon"
GERMAN = "Die Fähre verlässt den Hafen heute um zwölf Uhr"
RUSSIAN = "паром выходит из гавани ровно в полдень"
CHINESE = "渡轮今天中午离开港口"


def chosen(text, model="auto", lang=None):
    model, notices = choose_model(model, Corpus([[text]], [[text]], lang=lang))
    return model, [notice.code for notice in notices]


@pytest.mark.parametrize(
    ("text", "model"),
    [
        (GERMAN, MULTILINGUAL),
        (RUSSIAN, MULTILINGUAL),
        ("да", MULTILINGUAL),
        ("페리는 오늘 정오에 떠납니다", MULTILINGUAL),
        ("フェリーは今日の正午に港を出ます", MULTILINGUAL),
        (CHINESE, "bert-base-chinese"),
        ("Feribot bugün öğlen limandan ayrılıyor", "dbmdz/bert-base-turkish-cased"),
    ],
)
def test_a_guessed_language_gets_its_model_and_a_notice(text, model):
    assert chosen(text) == (model, ["model-by-language"])


@pytest.mark.parametrize("text", [ENGLISH, "the angle α is small", "42", ""])
def test_english_keeps_roberta_base(text):
    assert chosen(text) == ("roberta-base", [])


def test_a_language_that_is_given_decides():
    assert chosen("Hafen", lang="de") == (MULTILINGUAL, [])
    assert chosen(RUSSIAN, lang="en") == ("roberta-base", ["model-misfit"])


@pytest.mark.parametrize(
    ("text", "model", "codes"),
    [
        (RUSSIAN, "roberta-base", ["model-misfit"]),
        (GERMAN, "FacebookAI/roberta-large", ["model-misfit"]),
        (ENGLISH, "bert-base-chinese", ["model-misfit"]),
        (RUSSIAN, "xlm-roberta-base", []),
        (ENGLISH, MULTILINGUAL, []),
        (CHINESE, "models/my-own", []),
    ],
)
def test_a_model_that_is_named_is_used(text, model, codes):
    assert chosen(text, model) == (model, codes)
