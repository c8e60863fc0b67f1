"""BERTScore on roberta-base and multilingual BERT, which are downloaded on first use."""

import os

import numpy as np
import pytest

import nlpeval
from nlpeval.metrics.bertscore.models import KNOWN_MODELS, choose_model
from nlpeval.metrics.corpus import Corpus
from nlpeval.metrics.registry import parse_spec
from tests.messages import mentions, naming
from tests.metrics.model_oracles import english_bert_score

pytestmark = pytest.mark.skipif(
    os.environ.get("NLPEVAL_TEST_MODELS") != "1", reason="needs a model: NLPEVAL_TEST_MODELS=1"
)

FERRY = "the ferry leaves the harbour at noon"
AUNT = "my aunt grows beans behind the shed"
SNOW = "snow fell on quiet roofs all night"


def score(candidates, references, key="bertscore"):
    return nlpeval.score(candidates=candidates, references=references, metrics=key)


@pytest.mark.parametrize("order", [[0, 1, 2], [2, 0, 1], [1]])
def test_batch_and_order_change_nothing(order):
    candidates = np.array([FERRY, "snow fell", "my aunt grows beans"])[order]
    references = np.array([["the ferry leaves"], ["snow fell on roofs"], [f"{AUNT} every summer"]])
    [measure] = parse_spec("bertscore").measure(Corpus([candidates], references[order].tolist()))
    assert measure.each() == pytest.approx(np.array([92.57, 91.26, 94.43])[order], abs=0.006)


def test_the_first_word_keeps_its_leading_space():
    bertscore = score(["Ferries leave at noon"], ["The ferry leaves at noon"]).score()
    assert bertscore.value == pytest.approx(92.01, abs=0.006)
    assert "model:roberta-base|layer:10|idf:no|transformers:" in bertscore.signature


def test_unrelated_text_scores_high_until_rescaled():
    bertscore = score([SNOW], [AUNT]).score()
    assert (bertscore.value, bertscore.details["rescaled"]) == pytest.approx(
        (81.81, 1.98), abs=0.006
    )


def test_truncation_is_reported():
    start = f"{FERRY} " * 80  # With the 7 tokens after it and two markers, 569 tokens.
    [notice] = score([FERRY, start + SNOW], [FERRY, start + SNOW]).notices
    assert (notice.code, notice.severity) == ("truncated", "warning")
    assert mentions(notice.message, 2, 57)


def test_idf_from_one_reference_is_undefined():
    bertscore = score([FERRY], [FERRY], "bertscore:idf=true").score()
    assert bertscore.value is None
    assert "idf" in bertscore.reason


def test_an_empty_candidate_counts_as_zero():
    result = score([FERRY, ""], [FERRY, FERRY])
    assert result.score().value == pytest.approx(50)
    assert result.notices[0].code == "blank-candidates"
    assert mentions(result.notices[0].message, 2)


@pytest.mark.parametrize(
    ("key", "named"),
    [("model=other", "NAME:layer=N"), ("layer=13", "12")],
)
def test_a_layer_that_cannot_be_used_is_refused(key, named):
    with pytest.raises(nlpeval.InputError, match=naming(named)):
        score([FERRY], [FERRY], f"bertscore:{key}")


@pytest.mark.parametrize("idf", [False, True])
def test_equal_to_the_bert_score_package(idf):
    candidates = ["Ferries leave at noon.", SNOW, " Le café ferme tôt ", f"{AUNT}, " * 70]
    references = [[FERRY, "A boat sails at 12."], [AUNT], ["The café shuts early"], [AUNT, SNOW]]
    precision, recall, f1 = english_bert_score(candidates, references, idf)
    [measure] = parse_spec(f"bertscore:idf={idf}").measure(Corpus([candidates], references))
    details = measure.display.details(measure.totals())
    assert measure.each() == pytest.approx(100 * f1.numpy(), abs=1e-3)
    assert (details["precision"], details["recall"]) == pytest.approx(
        (100 * precision.mean().item(), 100 * recall.mean().item()), abs=1e-3
    )


def test_models_and_layers_are_those_of_the_bert_score_package():
    from bert_score.utils import lang2model, model2layers

    assert {
        name: known.layer for name, known in KNOWN_MODELS.items()
    }.items() <= model2layers.items()
    for lang in ("de", "ru", "ja", "ko", "zh", "tr"):
        assert choose_model("auto", Corpus([[""]], [[""]], lang=lang))[0] == lang2model[lang]


def test_russian_equals_the_bert_score_package():
    import bert_score

    candidates = ["Снег шёл всю ночь на тихие крыши.", "Паром уходит из гавани в полдень."]
    references = ["Моя тётя выращивает фасоль за сараем.", "В полдень паром покидает порт."]
    *_, f1 = bert_score.score(
        candidates, references, model_type="google-bert/bert-base-multilingual-cased", num_layers=9
    )
    result = score(candidates, references)
    unrelated, related = result.examples()["bertscore"]
    assert [unrelated, related] == pytest.approx(100 * f1.numpy(), abs=1e-3)
    assert unrelated < 70
    assert "model:bert-base-multilingual-cased|layer:9|" in result.score().signature

    in_english = score(candidates, references, "bertscore:model=roberta-base")
    assert in_english.evaluation.measures()[0].each().min() > 85
    [warning] = in_english.notices
    assert (warning.code, warning.severity) == ("model-misfit", "warning")
    assert warning.remedy.setting == "model=bert-base-multilingual-cased"
