"""A DataFrame that was sorted before it was saved is never paired by position in silence."""

import pandas as pd
import pytest

import nlpeval
from tests.made_up import H, R

LABELS = ["yes", "no", "no", "yes"]
GOLD = pd.DataFrame({"label": LABELS})
NEW_ORDER = [2, 0, 3, 1]
WRITERS = {"csv": "to_csv", "parquet": "to_parquet", "xlsx": "to_excel", "json": "to_json"}


@pytest.fixture(params=WRITERS)
def save(request, tmp_path):
    def saved(frame, name):
        path = tmp_path / f"{name}.{request.param}"
        getattr(frame, WRITERS[request.param])(path)
        return path

    return saved


def codes(result):
    return [notice.code for notice in result.notices]


@pytest.mark.parametrize("order", [NEW_ORDER, [0, 1, 2, 3]])
def test_sorted_predictions_are_paired_by_their_index(save, order):
    predictions = save(pd.DataFrame({"prediction": LABELS}).iloc[order], "model")
    result = nlpeval.classify(gold=GOLD, predictions=predictions)
    assert result.score().value == 100


def test_sorted_metadata_is_put_back_or_a_warning(save):
    topics = ["law", "art", "sport", "art"]
    metadata = save(pd.DataFrame({"topic": topics}).iloc[NEW_ORDER], "topics")
    result = nlpeval.classify(gold=GOLD, predictions=LABELS, metadata=metadata)
    is_in_order = list(result.evaluation.extras["topic"]) == topics
    assert ("shuffled-index" in codes(result)) != is_in_order


def test_files_that_were_shuffled_together_need_no_warning(save):
    gold = save(GOLD.iloc[NEW_ORDER], "gold")
    predictions = save(pd.DataFrame({"prediction": LABELS}).iloc[NEW_ORDER], "model")
    result = nlpeval.classify(gold=gold, predictions=predictions)
    assert result.score().value == 100
    assert "shuffled-index" not in codes(result)


def test_an_index_is_not_offered_as_a_metric(save):
    candidates = save(pd.DataFrame({"candidate": H}).iloc[NEW_ORDER], "model")
    result = nlpeval.score(candidates=candidates, references=R)
    assert result.examples()["candidate"].tolist() == H
    assert "outside-scores" not in codes(result)


def test_an_earlier_index_can_be_chosen_as_the_id(save):
    ids = {"Unnamed: 0": [10, 11, 12, 13]}
    shuffled = pd.DataFrame({**ids, "prediction": LABELS}).iloc[NEW_ORDER]
    result = nlpeval.classify(
        gold=GOLD.assign(**ids),
        predictions=save(shuffled.reset_index(drop=True), "model"),
        columns={"id": "Unnamed: 0"},
    )
    assert result.score().value == 100
