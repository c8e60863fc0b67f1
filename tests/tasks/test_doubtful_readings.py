"""Files that can be read in two ways: the reading is right, or a warning says what to choose."""

import pytest

import nlpeval

QUERIES = [f"q{number}" for number in range(12)]
QRELS = {query: {"d1": 1} for query in QUERIES}


def warned(result):
    return {notice.code: notice for notice in result.notices if notice.severity == "warning"}


def test_a_common_minus_one_beside_0_and_1_is_a_question_if_never_predicted():
    files = {"gold": [-1, 0, 1, -1, 0, 1], "predictions": [0, 0, 1, 0, 0, 1]}
    with pytest.raises(nlpeval.InputError, match="unpredicted-class"):
        nlpeval.classify(**files)
    result = nlpeval.classify(**files, accept="unpredicted-class")
    assert result.score().value == pytest.approx(100 * 4 / 6)
    labels = warned(result)["unpredicted-class"].remedy.value
    assert nlpeval.classify(**files, labels=labels).score().value == 100


def test_a_rare_minus_one_is_no_label():
    result = nlpeval.classify(gold=[-1, *[0, 1] * 10], predictions=[0, *[0, 1] * 10])
    assert (result.score().value, list(warned(result))) == (100, ["unlabelled-rows"])


def paired(**columns):
    """Each column has one value for “he” and one for “she”."""
    return [
        {"pair": pair, "group": group, **{name: cells[place] for name, cells in columns.items()}}
        for pair in range(8)
        for place, group in enumerate(["he", "she"])
    ]


@pytest.mark.parametrize(
    ("columns", "is_doubtful"),
    [
        ({"label": ("good", "bad"), "score": (0.9, 0.9)}, True),
        ({"label": ("good", "good"), "predicted_label": ("good", "bad")}, True),
        ({"label": ("good", "good"), "sentiment": ("good", "bad")}, True),
        ({"label": ("good", "good"), "toxicity": (0.1, 0.7)}, True),
        ({"label": ("good", "good"), "score": (0.1, 0.7), "name": ("Al", "Bea")}, False),
        ({"prediction": ("good", "bad"), "score": (0.8, 0.9)}, False),
    ],
)
def test_bias_names_another_column_of_outputs(columns, is_doubtful):
    result = nlpeval.bias(paired(**columns), accept="several-columns")
    assert ("several-columns" in warned(result)) == is_doubtful
    chosen = nlpeval.bias(paired(**columns), columns={"output": next(iter(columns))})
    assert "several-columns" not in warned(chosen)


@pytest.mark.parametrize(
    ("coarse", "fine", "is_doubtful"),
    [("adequacy", "score", True), ("score", "comet_score", False), ("length", "human", False)],
)
def test_correlate_names_a_column_that_is_more_like_ratings(coarse, fine, is_doubtful):
    table = [
        {"candidate": f"a ferry {row}", "reference": f"the ferry {row}"}
        | {coarse: row % 4, fine: row / 13}
        for row in range(12)
    ]
    result = nlpeval.correlate(table, metrics="chrf", accept="several-columns")
    assert ("several-columns" in warned(result)) == is_doubtful


def run(**columns):
    """The relevant document is the first of five. Each column is a function of the place."""
    return [
        {"qid": query, "pid": f"d{place}", **{name: of(place) for name, of in columns.items()}}
        for query in QUERIES
        for place in range(1, 6)
    ]


def rank(runs, **settings):
    return nlpeval.rank(qrels=QRELS, runs=runs, **settings)


@pytest.mark.parametrize("distance", [lambda place: place / 7, lambda place: 10 + place // 2])
def test_a_chosen_rank_is_any_number_that_rises(distance):
    result = rank(run(distance=distance), columns={"rank": "distance"})
    assert (result.score().value, warned(result)) == (1, {})


def test_the_first_pairs_show_the_documents_that_a_run_gave():
    first = rank(run(rank=lambda place: place)).to_dict()["reading"]["first_pairs"][0]
    assert "d5" in str(first)
