"""Which groups of rows are resampled, and what the result says of them."""

import json
from dataclasses import replace

import pytest

import nlpeval
from nlpeval.tasks.arguments import request_for, sample_request
from nlpeval.tasks.classification.variants import variants
from nlpeval.tasks.common.clusters import CLUSTER
from nlpeval.tasks.common.metadata import METADATA
from nlpeval.tasks.registry import TASKS
from nlpeval.tasks.squad.task import SQUAD
from nlpeval.utils.cache import Cache
from tests.made_up import glue_rows, sentences

SIZE = 60
LABELS = ["yes", "no", "no"] * (SIZE // 3)


def in_groups(count):
    return [row % count for row in range(SIZE)]


def classify(cluster=None, **columns):
    gold = {"label": LABELS, "text": sentences(SIZE), **columns}
    return nlpeval.classify(gold=gold, predictions=LABELS[:50] + ["no"] * 10, cluster=cluster)


def clusters_of(result):
    """Those of every measure, which must be the evaluation's documents."""
    evaluation = result.evaluation
    measures = [each for system in evaluation.systems for each in system.measures.values()]
    measures += [system.row_measure for system in evaluation.systems if system.row_measure]
    if evaluation.documents is None:
        assert all(measure.clusters is None for measure in measures)
        return None
    names = list(dict.fromkeys(evaluation.documents.names))
    numbers = [names.index(name) for name in evaluation.documents.names]
    assert all(measure.clusters.tolist() == numbers for measure in measures)
    return numbers


def notice_of(result):
    return next((notice for notice in result.notices if notice.code == "clusters"), None)


@pytest.mark.parametrize(
    ("column", "cluster", "said"),
    [
        ("doc_id", None, "documents (30 "),
        ("DocID", "document", "documents (30 "),
        ("conversation_id", None, "conversations (30 "),
        ("Speaker", "speaker", "speakers (30 "),
        ("batch", "batch", "“batch” groups (30 "),
    ],
)
def test_columns(column, cluster, said):
    result = classify(cluster, **{column: in_groups(30)})
    assert clusters_of(result) == in_groups(30)
    notice = notice_of(result)
    assert (notice.severity, said in notice.message) == ("info", True)
    assert str(notice).endswith("cluster='none'")


@pytest.mark.parametrize(
    ("cluster", "columns"),
    [("none", {"doc_id": in_groups(30)}), (None, {"doc_id": in_groups(SIZE)}), (None, {})],
)
def test_rows(cluster, columns):
    result = classify(cluster, **columns)
    assert (clusters_of(result), notice_of(result)) == (None, None)


def test_a_row_with_no_value_is_its_own_cluster():
    result = classify(doc_id=[*in_groups(10)[:-2], None, ""])
    assert clusters_of(result) == [*in_groups(10)[:-2], 10, 11]


@pytest.mark.parametrize(
    ("count", "cluster", "is_clustered", "severity", "said"),
    [
        (1, None, False, "info", "only to this document"),
        (5, None, False, "info", "only to these 5 documents"),
        (5, "doc_id", True, "warning", "no test between systems can reach"),
        (6, None, True, "info", "intervals are wide"),
        (SIZE, "doc_id", False, "info", "on its own"),
    ],
)
def test_few_and_many(count, cluster, is_clustered, severity, said):
    result = classify(cluster, doc_id=in_groups(count))
    assert clusters_of(result) == (in_groups(count) if is_clustered else None)
    assert notice_of(result).severity == severity
    assert said in notice_of(result).message


@pytest.mark.parametrize(
    ("documents", "has_interval", "count"),
    [(in_groups(5), True, "5"), ([0] * 35 + list(range(1, 26)), False, "26")],
)
def test_a_limited_or_missing_interval_is_explained_beside_the_score(
    documents, has_interval, count
):
    result = classify(doc_id=documents)
    record = result.to_dict()["systems"][0]["scores"]["accuracy"]
    assert (record["low"] is not None) == has_interval
    assert count in record["interval_note"].split()
    assert record["interval_note"] in result.summary
    assert record["interval_note"] in result.layout.printed_sections()[0].note


@pytest.mark.parametrize(
    ("cluster", "message"),
    [
        ("split", "leaves nothing to resample"),
        ("speakr", "no feature or column “speakr”.*Choose among.*speaker.*none"),
        ("prediction", "depends on the output"),
    ],
)
def test_refusals(cluster, message):
    with pytest.raises(nlpeval.InputError, match=message):
        classify(cluster, speaker=in_groups(10), split=["dev"] * SIZE)


def test_passages_of_hugging_faces_rows():
    gold = [
        {"id": f"q{row}", "question": "who?", "context": f"ann {group}", "answers": ["ann"]}
        for row, group in enumerate(in_groups(7))
    ]
    result = nlpeval.squad(gold=gold, predictions={row["id"]: "ann" for row in gold})
    assert (clusters_of(result), result.evaluation.documents.unit) == (in_groups(7), "passage")


def test_passages_of_multirc_and_record_alone_and_among_all(write):
    for name in ("multirc", "record"):
        gold, predictions = glue_rows(variants()[name])
        for row, pair in enumerate(zip(gold, predictions, strict=True)):
            if name == "multirc":  # Three answers make a question.
                pair[0]["idx"]["paragraph"] = row // 6
            else:
                pair[0]["passage"] = f"story {row // 6}"
        result = nlpeval.glue(name, gold=gold, predictions=predictions)
        each = 2 if name == "multirc" else 6
        assert clusters_of(result) == [row // each for row in range(8 * each)]
        gold_file = write(f"gold/{name}.jsonl", "\n".join(map(json.dumps, gold)))
        own_file = write(f"own/{name}.jsonl", "\n".join(map(json.dumps, predictions)))
    result = nlpeval.glue("all", gold=gold_file.parent, predictions=own_file.parent)
    assert len(set(clusters_of(result))) == 16


def test_documents_of_wmts_sgml(write):
    documents = (
        f'<doc docid="d{number}"><seg id="1">a b</seg><seg id="2">c d</seg></doc>'
        for number in range(6)
    )
    references = write("ref.sgm", f"<refset>{''.join(documents)}</refset>")
    result = nlpeval.score(candidates=["a b", "c d"] * 6, references=references)
    assert clusters_of(result) == [row // 2 for row in range(12)]


def test_a_change_scores_nothing_again_and_the_default_finds_no_features():
    calls = []

    def evaluate(request, cache):
        calls.append("evaluate")
        evaluation = SQUAD.evaluate(request, cache)
        return replace(
            evaluation, describe=lambda: calls.append("features") or evaluation.describe()
        )

    task, cache = replace(SQUAD, evaluate=evaluate), Cache()
    request = sample_request(task, task.samples[0])
    results = [task.run(request, cache), task.run(request.with_option(CLUSTER, "none"), cache)]
    request = request.with_files(METADATA, {"half": ["a", "b"] * 126})
    results.append(task.run(request, cache))
    assert calls == ["evaluate"]
    results.append(task.run(request.with_option(CLUSTER, "article"), cache))
    assert all("article" in result.evaluation.features for result in results)
    assert calls == ["evaluate", "features"]
    assert len(set(clusters_of(results[-1]))) == 8
    assert results[0].evaluation.cache is not results[1].evaluation.cache


def test_a_row_measure_is_clustered_too():
    gold = {"score": [row / 12 for row in range(SIZE)], "doc_id": in_groups(10)}
    request = request_for(TASKS["stsb"], {"gold": gold, "predictions": gold["score"]}, Cache())
    result = TASKS["stsb"].run(request, Cache())
    assert result.evaluation.system().row_measure is not None
    assert clusters_of(result) == in_groups(10)
