"""What holds for every text metric. A new entry in the registry is tested with no change here."""

import math
import os

import numpy as np
import pytest

from nlpeval import InputError
from nlpeval.metrics import registry
from nlpeval.metrics.corpus import Corpus
from nlpeval.metrics.registry import LIGHT, METRICS, parse_spec, spell
from tests.messages import naming

REFERENCES = [
    "the ferry leaves the harbour at noon",
    "my aunt grows beans behind the shed",
    "snow fell on quiet roofs all night",
    "The bridge closed today. Traffic moved very slowly.",
]
NEAR = [
    "the ferry leaves the harbour at twelve",
    "my aunt grows beans behind a shed",
    "snow fell on the quiet roofs all night",
    "The bridge closed today. Traffic moved slowly.",
]
FAR = ["buses stop here", "an uncle sells peas", "rain", "Nobody came to open it again"]
SINGLE = [[text] for text in REFERENCES]
NEEDS_MODEL = pytest.mark.skipif(
    os.environ.get("NLPEVAL_TEST_MODELS") != "1", reason="needs a model: NLPEVAL_TEST_MODELS=1"
)


@pytest.fixture(params=[n if n in LIGHT else pytest.param(n, marks=NEEDS_MODEL) for n in METRICS])
def metric(request):
    return METRICS[request.param]


def measure(metric, *systems, references=SINGLE):
    return parse_spec(metric.name).measure(Corpus(systems, references, lang="en"))


def test_identical_text_is_best_and_nearer_text_is_better(metric):
    same, near, far = measure(metric, REFERENCES, NEAR, FAR)
    assert same.higher_is_better == metric.higher_is_better
    doubt = 2 if metric.name == "entailment" else 0  # A probability is never quite 1.
    for better, worse in [(same, near), (near, far)]:
        assert better.sign * (better.value() - worse.value()) > 0
        assert (better.sign * (better.each() - worse.each()) > -doubt).all()
    best = metric.range[metric.higher_is_better]
    assert same.value() == pytest.approx(best, abs=0.2 if metric.name == "meteor" else doubt + 1e-4)


def test_scores_stay_in_range(metric):
    low, high = metric.range
    odd = ["", "... !", "the " * 40, "雪 🙂 \u0301"]
    for scored in measure(metric, REFERENCES, NEAR, FAR, odd):
        assert all(low <= value <= high for value in [scored.value(), *scored.each()])


def test_order_of_segments_and_systems_changes_nothing(metric):
    near, far = measure(metric, NEAR, FAR)
    far_again, near_again = measure(metric, FAR[::-1], NEAR[::-1], references=SINGLE[::-1])
    [alone] = measure(metric, NEAR)
    for scored, again in [(near, near_again), (far, far_again), (alone, near_again)]:
        assert again.value() == pytest.approx(scored.value(), abs=1e-4)
        assert again.each()[::-1] == pytest.approx(scored.each(), abs=1e-4)


def test_a_weighting_of_rows_equals_scoring_those_rows_alone(metric):
    [whole], rows = measure(metric, NEAR), [0, 3, 3]
    [alone] = measure(metric, [NEAR[i] for i in rows], references=[SINGLE[i] for i in rows])
    [weighted] = whole.weigh(np.array([[1.0, 0, 0, 2]]))
    assert whole.take(np.array(rows)).value() == pytest.approx(weighted)
    # CIDEr-D's slices keep the whole set's weights for n-grams.
    assert (alone.value() == pytest.approx(weighted, abs=1e-4)) == (metric.name != "cider")


def test_a_reference_that_matches_helps_wherever_it_stands(metric):
    [one] = measure(metric, NEAR)
    for references in (zip(REFERENCES, NEAR, strict=True), zip(NEAR, REFERENCES, strict=True)):
        [two] = measure(metric, NEAR, references=list(references))
        assert two.sign * (two.value() - one.value()) > 0
        assert two.display.signature.startswith("nrefs:2|")


def test_segments_may_have_different_numbers_of_references(metric):
    [scored] = measure(metric, NEAR, references=[[REFERENCES[0]] * 3, *SINGLE[1:]])
    assert scored.value() == pytest.approx(measure(metric, NEAR)[0].value(), abs=1e-4)
    assert scored.display.signature.startswith("nrefs:var|")


def test_empty_text_earns_nothing(metric):
    nothing = 0 if metric.higher_is_better else 100
    [empty] = measure(metric, ["", " ", "", ""])
    assert [empty.value(), *empty.each()] == [nothing] * 5
    [unreferenced] = measure(metric, NEAR, references=[[""], *SINGLE[1:]])
    assert unreferenced.each()[0] == nothing
    [neither] = measure(metric, [""], references=[[""]])
    assert neither.value() == (None if metric.name == "cider" else 0)


def test_a_score_names_itself(metric):
    [scored] = measure(metric, NEAR)
    assert scored.title == metric.title
    assert scored.display.signature.startswith("nrefs:1|")
    assert metric.summary.endswith(".")
    assert metric.citation
    assert all(
        math.isfinite(number)
        for detail in scored.display.details(scored.totals()).values()
        for number in np.ravel(detail)
    )


@pytest.mark.parametrize("name", LIGHT)
def test_every_setting_is_spelled_and_read_back_and_shows_in_the_signature(name):
    corpus = Corpus([NEAR], SINGLE, lang="en")
    [usual] = parse_spec(name).measure(corpus)
    for key, setting in METRICS[name].settings.items():
        for choice in setting.choices:
            spec = parse_spec(spell(name, {key: choice}))
            [scored] = spec.measure(corpus)
            assert spec.settings[key] == choice
            assert (
                scored.display.signature != usual.display.signature
                or scored.value() == usual.value()
            )


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("blue", ["blue", "bleu1", "bleu"]),
        ("bleu:n=2", ["n", "order", "smooth"]),
        ("bleu:order=0", ["0", "1", "2"]),
        ("rouge1:stem", ["stem", "false", "true"]),
    ],
)
def test_a_wrong_spelling_is_refused_with_the_choices(text, named):
    with pytest.raises(InputError, match=naming(*named)):
        parse_spec(text)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(registry, "find_spec", lambda _: None)
    with pytest.raises(InputError, match=r"pip install .*\[neural\]"):
        parse_spec("bertscore")
