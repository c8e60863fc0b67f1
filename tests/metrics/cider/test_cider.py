"""CIDEr-D equals pycocoevalcap's on the same tokens."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from pycocoevalcap.cider.cider import Cider

from nlpeval.metrics.corpus import Corpus
from nlpeval.metrics.registry import parse_spec
from tests.metrics.rouge.test_rouge import segments


@settings(max_examples=80)
@given(segments(st.lists(st.sampled_from("abcde"), min_size=1, max_size=14).map(" ".join)))
@example([("", ["a b"]), ("a", ["c", ""])])
def test_cider(rows):
    candidates, references = zip(*rows, strict=True)
    [measure] = parse_spec("cider").measure(Corpus([candidates], references))
    mean, each = Cider().compute_score(
        dict(enumerate(references)), {i: [text] for i, text in enumerate(candidates)}
    )
    if measure.value() is None:  # Every weight is 0, which pycocoevalcap reports as a score.
        assert mean == 0
    else:
        assert [measure.value(), *measure.each()] == pytest.approx([100 * mean, *100 * each])


@pytest.mark.parametrize(("key", "same"), [("cider", True), ("cider:punctuation=true", False)])
def test_cider_drops_case_and_punctuation(key, same):
    corpus = Corpus(
        [["A big, red kite.", "Two old blue boats!"]], [["a big red kite"], ["two old blue boats"]]
    )
    assert (parse_spec(key).measure(corpus)[0].value() == pytest.approx(1000)) == same
