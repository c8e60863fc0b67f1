"""Entailment on its default model, which is downloaded on first use."""

import os

import numpy as np
import pytest

import nlpeval
from nlpeval.metrics.common import neural
from nlpeval.metrics.corpus import Corpus
from nlpeval.metrics.entailment.score import MODELS, infer
from nlpeval.metrics.registry import parse_spec
from tests.messages import mentions, naming
from tests.metrics.model_oracles import entails

pytestmark = pytest.mark.skipif(
    os.environ.get("NLPEVAL_TEST_MODELS") != "1", reason="needs a model: NLPEVAL_TEST_MODELS=1"
)

FERRY = "The ferry leaves the harbour at noon."
BOAT = "A boat leaves."
AUNT = "My aunt grows beans behind the shed."


def score(candidates, references, key="entailment"):
    return nlpeval.score(candidates=candidates, references=references, metrics=key)


@pytest.fixture
def relabel(monkeypatch):
    config = neural.load(MODELS[0], "entailment", classifier=True).network.config
    return lambda *labels: monkeypatch.setattr(config, "id2label", dict(enumerate(labels)))


def test_equal_to_the_pipeline_with_the_best_reference():
    systems = [[BOAT, "Beans grow."], ["The ferry does not leave at noon.", " Le café ferme "]]
    references = [[AUNT, FERRY], [AUNT]]
    measures = parse_spec("entailment").measure(Corpus(systems, references))
    for candidates, measure in zip(systems, measures, strict=True):
        expected = 100 * np.array(
            [
                max(
                    ((entails(text, candidate), entails(candidate, text)) for text in texts),
                    key=sum,
                )
                for candidate, texts in zip(candidates, references, strict=True)
            ]
        )
        details = measure.display.details(measure.totals())
        assert measure.each() == pytest.approx(expected.mean(axis=1), abs=1e-3)
        assert [details["forward"], details["backward"]] == pytest.approx(
            expected.mean(axis=0), abs=1e-3
        )


def test_a_vaguer_candidate_follows_from_the_reference_but_does_not_imply_it():
    [inference] = infer([(BOAT, FERRY)])
    assert inference.forward["entailment"] > 0.9 > 0.1 > inference.backward["entailment"]
    assert sum(inference.backward.values()) == pytest.approx(1)


def test_the_order_of_the_labels_is_the_models(relabel):
    [before] = infer([(BOAT, FERRY)])
    relabel("ENTAILMENT", "NEUTRAL", "CONTRADICTION")
    [after] = infer([(BOAT, FERRY)])
    assert after.entailed == (before.forward["contradiction"], before.backward["contradiction"])


def test_a_model_for_another_job_is_refused(relabel):
    relabel("negative", "neutral", "positive")
    with pytest.raises(nlpeval.InputError, match=naming("entailment", "negative")):
        score([BOAT], [FERRY])


def test_a_long_pair_is_cut_as_the_pipeline_cuts_it_and_reported(monkeypatch):
    tokenizer = neural.load(MODELS[0], "entailment", classifier=True).tokenizer
    monkeypatch.setattr(tokenizer, "model_max_length", 16)
    long = f"{FERRY} {FERRY}"  # 16 tokens; with the four of the other and three markers, 23.
    result = score([BOAT, BOAT], [FERRY, long])
    [notice] = result.notices
    assert (notice.code, notice.severity) == ("truncated", "warning")
    assert mentions(notice.message, 2, 7)
    expected = 50 * (entails(long, BOAT, max_length=16) + entails(BOAT, long, max_length=16))
    assert result.evaluation.measures()[0].each()[1] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("text", ["Die Fähre verlässt den Hafen um zwölf Uhr.", "Το πλοίο φεύγει."])
def test_text_that_is_not_english_gets_a_warning(text):
    [notice] = score([text], [text]).notices
    assert (notice.code, notice.severity) == ("model-misfit", "warning")


def test_a_blank_candidate_counts_as_zero():
    assert score([" "], [FERRY]).score().value == 0
