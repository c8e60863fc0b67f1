import importlib
import subprocess
import sys

import pytest

from nlpeval import InputError
from nlpeval.metrics.registry import LIGHT
from nlpeval.text.closed_classes import function_words
from nlpeval.text.language import guess_language, language_code, languages, lemma
from nlpeval.text.pipeline import stop_words
from tests.messages import naming


def test_stop_words_load_in_every_language():
    filled = {lang for lang in languages() if stop_words(lang)}
    assert len(filled) > 70
    assert all(isinstance(word, str) for lang in filled for word in stop_words(lang))


@pytest.mark.parametrize(("lang", "word"), [("en", "the"), ("de", "und"), ("zh", "的")])
def test_stop_words_are_spacy_s(lang, word):
    assert word in stop_words(lang)
    assert stop_words(lang) == importlib.import_module(f"spacy.lang.{lang}.stop_words").STOP_WORDS


@pytest.mark.parametrize(
    ("lang", "negators"),
    [("fr", "pas non jamais rien aucun aucune sans"), ("sv", ""), ("zh", "")],
)
def test_function_words_without_a_list_of_ours_are_spacy_s_less_the_negators(lang, negators):
    spacy_s = importlib.import_module(f"spacy.lang.{lang}.stop_words").STOP_WORDS
    assert function_words(lang) == spacy_s - set(negators.split())


@pytest.mark.parametrize(
    ("text", "metrics"),
    [
        ("The ferry leaves at noon and it is always late.", LIGHT),
        # Without function words of ours, `meaning` needs spaCy's stop words.
        ("Le bateau part à midi et il est en retard.", [m for m in LIGHT if m != "meaning"]),
    ],
)
def test_scores_do_not_import_spacy(text, metrics):
    program = (
        f"import sys, nlpeval; texts = [{text!r}];"
        f"nlpeval.score(candidates=texts, references=texts, metrics={metrics}).to_dict();"
        "assert 'spacy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize(
    ("text", "lang"),
    [
        ("The ferry leaves at noon, and it is never late.", "en"),
        ("Die Fähre fährt um zwölf ab, und sie ist nie zu spät.", "de"),
        ("Le bateau part à midi et il n'est jamais en retard.", "fr"),
        ("Паром уходит в полдень, и он никогда не опаздывает.", "ru"),
        ("我今天下午去图书馆看书", "zh"),
        ("きょうはとてもさむいですね", "ja"),
        ("เรือออกตอนเที่ยง", "th"),
        ("12 345", "en"),
        ("", "en"),
    ],
)
def test_guess_language(text, lang):
    assert guess_language([text]) == lang


def test_language_codes():
    assert {language_code(name) for name in ("de", " DE", "de-AT", "de_CH")} == {"de"}
    with pytest.raises(InputError, match=naming("German", "de")):
        language_code("German")


@pytest.mark.parametrize(
    ("word", "lang", "base"),
    [
        ("Children", "en", "child"),
        ("grande", "fr", "grand"),
        ("看书", "zh", "看书"),
        ("", "en", ""),
    ],
)
def test_lemma(word, lang, base):
    assert lemma(word, lang) == base
