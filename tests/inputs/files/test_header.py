"""Rows that look like data and are a header."""

import pandas as pd
import pytest

import nlpeval

GOLD = [0, 1, 1, 0, 1]
GUESSES = [0, 1, 0, 0, 1]


@pytest.mark.parametrize(
    "saved",
    [
        pd.Series(GUESSES),
        pd.Series(GUESSES).iloc[::-1],
        pd.DataFrame([[0.8 - 0.6 * guess, 0.2 + 0.6 * guess] for guess in GUESSES]),
        pd.Series(GUESSES, name="mood"),
        pd.Series(GUESSES, name="mood").iloc[::-1],
    ],
    ids=["series", "reordered", "probabilities", "unusual name", "that reordered"],
)
@pytest.mark.parametrize("gold", [GOLD, [{"idx": n, "label": x} for n, x in enumerate(GOLD)]])
def test_the_header_that_pandas_writes_is_no_row(write, saved, gold):
    result = nlpeval.glue("sst2", gold=gold, predictions=write("saved.csv", saved.to_csv()))
    assert result.score().value == 80


@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_a_repeated_header_is_no_row(write, mark):
    part = "label,prediction\ncat,cat\ndog,cat\n"
    result = nlpeval.classify(gold=write("joined.csv", part + mark + part))
    assert result.score().value == 50
    assert result.score("macro_f1").value == pytest.approx(100 / 3)
    assert "skipped-rows" in [notice.code for notice in result.notices]


@pytest.mark.parametrize(("name", "other"), [("target", "other"), ("0", "1")])
def test_a_single_column_may_be_named_as_one_of_its_values(write, name, other):
    gold = write("gold.csv", "\n".join([name, name, other, name, other]))
    guesses = [name, other, other, other]
    result = nlpeval.classify(gold=gold, predictions=guesses, columns={"label": name})
    assert result.score().value == 75
