import re

from hypothesis import given
from hypothesis import strategies as st

from nlpeval.reporting.html.marks import highlighted
from nlpeval.reporting.html.passages import marked_passage

LETTERS = "aAb. \nΣς"


@given(st.text(LETTERS, max_size=20), st.text(LETTERS, max_size=3), st.integers(0, 20))
def test_an_answer_is_marked_where_a_search_free_of_spaces_and_case_finds_it(context, answer, near):
    pattern = r"\s*".join(map(re.escape, "".join(answer.split())))
    found = [match.span() for match in re.finditer(pattern, context, re.IGNORECASE) if pattern]
    nearest = sorted(found, key=lambda span: abs(span[0] - near))[:1]
    marked = marked_passage(context, gold=[], gold_start=near, answer=answer)
    assert marked == highlighted(context, {"predicted": nearest})


def test_a_letter_that_folds_into_two_shifts_no_mark():
    marked = marked_passage("Große Straße hier", gold=[], gold_start=0, answer="STRASSE")
    assert marked == highlighted("Große Straße hier", {"predicted": [(6, 12)]})
