"""More columns for the rows: every layout gives each row its own value, or is refused."""

import json
from random import Random

import pandas as pd
import pytest

import nlpeval
from nlpeval.core.bundle import bundled
from tests.made_up import warnings_of

IDS = [f"q{number}" for number in range(8)]
SPEAKERS = ["ann", "bo", "bo", "cy", "ann", "cy", "bo", "ann"]
GOLD = [{"id": name, "label": "yes" if row % 2 else "no"} for row, name in enumerate(IDS)]
PAIRS = Random(0).sample(list(zip(IDS, SPEAKERS, strict=True)), len(IDS))
RECORDS = [{"id": name, "speaker": speaker} for name, speaker in PAIRS]
FRAME = pd.DataFrame({"speaker": SPEAKERS})


def classify(metadata, gold=GOLD, **options):
    return nlpeval.classify(gold=gold, predictions=["yes"] * 8, metadata=metadata, **options)


def lines(rows):
    return "".join(f"{row}\n" for row in rows)


def codes(result):
    return [notice.code for notice in result.notices]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("speaker.txt", lines(SPEAKERS)),
        ("dev.speaker", lines(SPEAKERS)),
        ("speaker.csv", lines(SPEAKERS)),
        ("a.csv", FRAME.to_csv(index=False)),
        ("a.csv", FRAME.to_csv()),
        ("a.csv", FRAME.assign(age=range(30, 38)).to_csv(sep=";", index=False)),
        ("a.tsv", pd.DataFrame(RECORDS).to_csv(sep="\t", index=False)),
        ("a.csv", lines(["utterance,speaker", *map(",".join, PAIRS)])),
        ("a.jsonl", lines(map(json.dumps, RECORDS))),
        ("a.json", FRAME.to_json()),
        ("speaker.json", json.dumps(dict(PAIRS))),
        ("a.json", json.dumps({name: {"speaker": speaker} for name, speaker in PAIRS})),
    ],
)
def test_files(write, name, content):
    result = classify(write(name, content))
    assert result.evaluation.extras["speaker"] == SPEAKERS
    assert warnings_of(result) == warnings_of(classify(None))


@pytest.mark.parametrize(
    "data", [FRAME, RECORDS, {"speaker": SPEAKERS}, {"speaker": FRAME["speaker"]}, [FRAME]]
)
def test_python_data_is_a_feature_and_is_saved(data, tmp_path):
    classify(data).save(tmp_path / "saved.nlpeval")
    # Of Bo's rows, 1, 2 and 6, only the first is "yes".
    for result in (classify(data), nlpeval.load(tmp_path / "saved.nlpeval")):
        assert result.where("speaker = bo").score().value == pytest.approx(100 / 3)


@pytest.mark.parametrize("first", [0, 1])
def test_shuffled_row_numbers_may_start_at_0_or_1(first):
    records = [{"id": int(name[1:]) + first, "speaker": speaker} for name, speaker in PAIRS]
    result = nlpeval.score(candidates=IDS, references=IDS, metadata=records)
    assert result.evaluation.extras["speaker"] == SPEAKERS


def test_rows_pair_by_their_text():
    gold = [{"text": f"this is {row['id']}", "label": row["label"]} for row in GOLD]
    records = [{"sentence": f"this is {name}", "speaker": speaker} for name, speaker in PAIRS]
    assert classify(records, gold).evaluation.extras == {"speaker": SPEAKERS}


def test_rows_that_it_lacks_have_no_value_and_unknown_ids_are_counted():
    result = classify([{"id": "q2", "speaker": "bo"}, {"id": "q99", "speaker": "cy"}])
    assert result.evaluation.extras["speaker"] == ["", "", "bo", "", "", "", "", ""]
    assert {"missing-metadata"} <= set(codes(result))
    reading = result.to_dict()["reading"]["files"][1]
    assert (reading["name"], reading["rows"], reading["paired"]) == ("metadata", 1, "by “id”")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", lines(SPEAKERS[1:]), "7 examples but .* 8"),
        ("a.docs", lines(["news\tone"] * 9), "9 examples but .* 8"),
        ("a.csv", lines(["speaker", *SPEAKERS[1:]]), "7 examples but .* 8"),
        ("a.csv", "id,speaker\nx,ann\ny,bo\n", "none of its ids"),
        ("a.csv", "id,speaker\nq1,ann\nq2,bo\nq1,cy\n", "line 4: the id “q1” is also on line 2"),
        ("a.csv", lines(["id", *IDS]), "no column but the ids"),
        ("a.json", '{"speaker": ["a"], "age": [1, 2]}', "unequal lengths"),
    ],
)
def test_refusals(write, name, content, message):
    with pytest.raises(nlpeval.InputError, match=message):
        classify(write(name, content))


def test_a_later_column_replaces_an_earlier_one_but_never_the_gold_label():
    later = pd.DataFrame({"speaker": SPEAKERS[::-1], "label": SPEAKERS})
    result = classify([FRAME, later])
    assert result.evaluation.extras["speaker"] == SPEAKERS[::-1]
    assert "replaced-columns" in codes(result)
    assert result.where("label = yes").score().value == 100
    assert "label (column)" in result.evaluation.features


def test_a_document_id_of_a_query_is_not_resampled():
    qrels = bundled("data", "ranking", "qrels.txt")
    queries = list(dict.fromkeys(line.split()[0] for line in qrels.read_text().splitlines()))
    table = pd.DataFrame({"qid": queries, "doc_id": [row // 2 for row in range(len(queries))]})
    run = bundled("data", "ranking", "bm25.txt")
    evaluation = nlpeval.rank(qrels=qrels, runs=run, metadata=table[::-1]).evaluation
    assert evaluation.extras["doc_id"] == list(map(str, table["doc_id"]))
    assert evaluation.documents is None


@pytest.mark.parametrize("name", ["documents/en-de.docs", "metadata/en-de.jsonl"])
def test_wmt24(shared, name):
    folder = shared / "generation" / "wmt24"
    rows = [line.split("\t") for line in (folder / "documents/en-de.docs").read_text().splitlines()]
    domains, documents = zip(*rows, strict=True)
    texts = ["a b"] * len(rows)
    evaluation = nlpeval.score(
        candidates=texts, references=texts, metrics="chrf", metadata=folder / name
    ).evaluation
    assert evaluation.extras["domain"] == list(domains)
    assert (evaluation.documents.unit, evaluation.documents.names) == ("document", list(documents))
