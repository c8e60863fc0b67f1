"""The layouts of labels, answers, ratings and pairs."""

import numpy as np
import pandas as pd
import pytest

import nlpeval
from nlpeval.core.notices import InputError
from nlpeval.core.request import Request
from nlpeval.inputs.gold import gold_tables
from nlpeval.studies.bias.reading import read_pairs
from nlpeval.studies.correlation.reading.ratings import read_ratings
from nlpeval.tasks.classification.reading.schema import schema_of
from nlpeval.tasks.classification.variants import variants
from nlpeval.tasks.squad.reading import SCHEMA, Questions
from nlpeval.utils.cache import Cache

SENTIMENT = [{"idx": i, "sentence": "a", "label": label} for i, label in enumerate([0, 1, 1, 1])]
QUESTIONS = pd.DataFrame(
    {
        "id": ["q1", "q2"],
        "context": ["a red barn", "a field"],
        "answers": [
            {"text": np.array(["red barn", "barn"], object), "answer_start": np.array([2, 6])},
            {"text": np.array([], object), "answer_start": np.array([], int)},
        ],
    }
)


def read_gold(task, path):
    request = Request(task=task, files={"gold": (path,)})
    return gold_tables(schema_of(variants()[task]), request, Cache())[0]


@pytest.mark.parametrize("last_quote", ['12" pipe', 'a pipe"'])
def test_a_stray_quote_in_glue_swallows_no_rows(write, last_quote):
    text = f'sentence\tlabel\n"Wait here\t1\nno\t0\n{last_quote}\t0\nyes\t1\n'
    table = read_gold("sst2", write("dev.tsv", text))
    assert table.columns["label"] == ["1", "0", "0", "1"]
    assert table.columns["sentence"][0] == '"Wait here'


@pytest.mark.parametrize(
    ("task", "path", "rows"),
    [
        ("cola", "glue/CoLA/dev.tsv", 1043),
        ("mrpc", "glue/MRPC/dev.tsv", 408),
        ("stsb", "glue/STS-B/dev.tsv", 1500),
        ("multirc", "superglue/MultiRC/val.jsonl", 4848),
        ("wsc", "superglue/WSC/val.jsonl", 104),
    ],
)
def test_official_files_have_their_published_sizes(shared, task, path, rows):
    assert len(read_gold(task, shared / path)) == rows


LABEL_FILES = {  # Each predicts 0, 1, 1, 0.
    "lines.txt": "0\n1\n1\n0\n",
    "names.txt": "Negative.\nPOSITIVE\npositive\nLABEL_0\n",
    "savetxt.txt": "".join(f"{label:.18e}\n" for label in (0, 1, 1, 0)),
    "shuffled.tsv": "index\tprediction\n3\t0\n2\t1\n0\t0\n1\t1\n",
    "beside-gold.csv": "label,bert_pred\n0,0\n1,1\n1,1\n1,0\n",
    "logits.json": "[[2, -1], [0, 3], [0, 3], [2, -1]]",
    "shape-4-1.json": "[[0], [1], [1], [0]]",
    "named-columns.csv": "p_positive,p_negative\n.1,.9\n.8,.2\n.8,.2\n.1,.9\n",
    "first-class.csv": "p_negative\n.9\n.2\n.2\n.9\n",
    "decimal-commas.csv": "idx;probability\n0;0,1\n1;0,8\n2;0,8\n3;0,1\n",
}


@pytest.mark.parametrize("name", LABEL_FILES)
def test_predicted_labels(write, name):
    scores = nlpeval.glue("sst2", gold=SENTIMENT, predictions=write(name, LABEL_FILES[name]))
    assert scores.score().value == 75


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0\n1\n1\n", "3 examples but gold has 4"),
        ("a\nb\nc\nd\n", "line 1: .* not among the labels"),
        ("index\tprediction\n0\t0\n1\t1\n2\t1\n2\t0\n", "line 5: the id “2” is also on line 4"),
    ],
)
def test_labels_that_cannot_be_paired(write, text, message):
    with pytest.raises(InputError, match=message):
        nlpeval.glue("sst2", gold=SENTIMENT, predictions=write("a.txt", text))


@pytest.mark.parametrize("writer", ["to_csv", "to_parquet", "to_json"])
def test_hugging_face_questions_saved_by_pandas(tmp_path, writer):
    getattr(QUESTIONS, writer)(tmp_path / "gold")
    request = Request(task="squad", files={"gold": (tmp_path / "gold",)})
    questions = Questions(*gold_tables(SCHEMA, request, Cache()))
    assert (questions.answers, questions.starts) == ([["red barn", "barn"], []], [2, -1])


@pytest.mark.parametrize(
    "data",
    [
        {"q2": "", "q1": "barn"},
        pd.Series({"q2": None, "q1": "barn"}),
        [{"id": "q2", "prediction_text": ""}, {"id": "q1", "prediction_text": "barn"}],
        ["barn", ""],
    ],
    ids=["by-id", "series", "hugging-face", "in-order"],
)
def test_answers(data):
    assert nlpeval.squad(gold=QUESTIONS, predictions=data).examples()["answer"].tolist() == [
        "barn",
        "",
    ]


def test_ratings_keep_the_users_own_metrics_and_flag_a_slip_in_a_name(write):
    rows = "0;A;x;y;4,5;0,8\n1;a;z;y;2;0,3\n"
    ratings = read_ratings(write("a.csv", f"Unnamed: 0;system;hyp;ref;human;comet\n{rows}"))
    assert (ratings.human, ratings.own_metrics) == ([4.5, 2], {"comet": [0.8, 0.3]})
    assert [notice.code for notice in ratings.notices] == ["similar-names"]


def test_pairs_average_repeats_and_leave_out_incomplete_pairs(write):
    pairs = read_pairs(write("a.csv", "pair,group,output\n1,f,1\n1,f,2\n1,m,3\n2,f,4\n"))
    assert (pairs.kind, pairs.outputs) == ("score", {"f": ["1.5"], "m": ["3.0"]})
    assert [notice.code for notice in pairs.notices] == ["averaged", "incomplete-pairs"]
