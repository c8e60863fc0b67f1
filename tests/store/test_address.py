"""A view in a page's address, and in JSON."""

from dataclasses import fields
from urllib.parse import parse_qs, urlencode

from hypothesis import given
from hypothesis import strategies as st

from nlpeval.core.view import Condition, Relation, View
from nlpeval.store.address import KEYS, view_from_query, view_to_query
from nlpeval.store.saved import records

TEXT = st.text(' "\r\n\0,=&\\aé中') | st.text()
NAME = st.none() | TEXT
SELECTION = st.lists(st.builds(Condition, TEXT, st.sampled_from(Relation), TEXT, NAME)).map(tuple)
FIELDS = {
    "metric": NAME,
    "system": NAME,
    "baseline": NAME,
    "tabs": st.lists(TEXT).map(tuple),
    "choices": st.dictionaries(TEXT, TEXT),
    "selection": SELECTION,
    "picked": SELECTION,
    "order": NAME,
    "page": st.integers(1, 10**6),
    "colours": st.lists(TEXT).map(tuple),
}


def test_a_new_field_of_the_view_needs_a_place_in_both_formats():
    assert {field.name for field in fields(View)} == set(FIELDS)


@given(st.builds(View, **FIELDS))
def test_no_view_is_changed(view):
    query = view_to_query(view)
    assert set(query) <= set(KEYS)
    assert view_from_query(parse_qs(urlencode(query, doseq=True), keep_blank_values=True)) == view
    text = records.to_json(view)
    assert records.from_json(View, text) == view


def test_defaults_are_left_out():
    assert view_to_query(View()) == {}
    assert records.to_json(View()) == "{}"


def test_links_that_have_been_sent_still_open():
    tests = ['"first word" = why', "length ≤ 9", "length > 2", "word has a", "text mentions b"]
    tests += ["row is 3", 'f1 "is changed" worse bert']
    view = view_from_query({"where": tests, "choice": ["Feature length"], "page": ["2"]})
    assert [str(test) for test in view.selection] == [
        *("first word = why", "length ≤ 9", "length > 2", "has “a”", "mentions “b”"),
        *("row 3", "worse with bert"),
    ]
    assert (view.choices, view.page) == ({"Feature": "length"}, 2)


def test_only_the_mangled_parts_are_lost():
    query = {"where": ["a ~ b", '"a = b', "a =", "a = b"], "page": ["9" * 5000], "metric": ["f1"]}
    kept = View(metric="f1", selection=(Condition("a", Relation.EQUALS, "b"),))
    assert view_from_query(query) == kept


@given(st.dictionaries(st.sampled_from(KEYS), st.lists(TEXT)))
def test_any_address_gives_a_view(query):
    assert view_from_query(query).page >= 1
