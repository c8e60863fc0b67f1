import pytest

from nlpeval.analysis.slices.user_columns import with_columns
from nlpeval.tasks.common.features import overlap, question_words


@pytest.mark.parametrize(
    ("question", "word"),
    [
        ("To whom was it sold?", "who"),
        ("Whose is it?", "who"),
        ("How much is it?", "how many"),
        ("How so?", "how"),
        ("In which year, and why?", "which"),
        ("Is the whole thing sold?", "yes or no"),
        ("Name the showman.", "other"),
    ],
)
def test_question_words(question, word):
    assert question_words([question]).values == [word]


def test_overlap_is_of_the_first_texts_distinct_words():
    assert (overlap("a a b c D", "d e a", "en"), overlap("?", "a", "en")) == (50, None)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1", "n/a", "2.5"], [1, None, 2.5]),
        (["news; web", "", "web"], [("news", "web"), (), ("web",)]),
        ([["a", "b"], '["c"]'], [("a", "b"), ("c",)]),
        (["same", "same"], None),
        ([f"text {n}" for n in range(30)], None),
        ([{"a": "b"}, {"a": "c"}], None),
        ([[["a"]], [["b"]]], None),
    ],
)
def test_a_users_column_is_a_feature_if_it_can_group_rows(cells, values):
    feature = with_columns({}, {"mine": cells}).get("mine")
    assert (feature and feature.values) == values


def test_columns_about_the_outcome_are_not_searched():
    names = ["is_correct", "Loss", "pred_b", "comet", "genre", "problem", "predicate"]
    features = with_columns({}, {name: ["0", "1"] for name in names})
    assert [name for name in names if features[name].searchable] == names[4:]


def test_columns_that_only_name_a_row_or_its_document_are_not_searched():
    places = ["doc_id", "docid", "Segment ID", "conversation_id", "line", "line_no", "pairID"]
    others = ["speaker_id", "valid", "grid", "article", "line_length", "document_type"]
    features = with_columns({}, {name: ["a", "b", "a"] for name in places + others})
    assert [name for name, feature in features.items() if feature.searchable] == others


@pytest.mark.parametrize("name", ["doc_id", "speaker_id", "workerId"])
def test_numeric_ids_are_names(name):
    cells = ["7", "7.0", "n/a", "90071992547409931", "90071992547409932"]
    values = with_columns({}, {name: cells})[name].values
    assert values == [("7",), ("7",), (), ("90071992547409931",), ("90071992547409932",)]


def test_line_numbers_still_select_a_range():
    assert with_columns({}, {"line": ["1", "2", "3"]})["line"].values == [1, 2, 3]
