"""The notice codes and environment variables that released docs showed still have their effect.

Each case is input that the docs say gets that code. `CHANGELOG.md` lists the codes that are gone.
`NLPEVAL_CACHE` and `NLPEVAL_MIRROR` are tested in `tests/store/test_downloads.py`.
"""

import json

import pytest

import nlpeval
from nlpeval.core.request import Request
from nlpeval.store.analyses import Store
from nlpeval.store.database import StoreFull
from nlpeval.store.saved.analysis import Analysis
from nlpeval.tasks.registry import TASKS

FERRY, AUNT = "the ferry leaves the harbour at noon", "my aunt grows beans behind the shed"
CHINESE = "我今天下午去图书馆看书"
STAMP = "2025-01-02T03-04-05.678"


def codes(result):
    return {notice.code for notice in result.notices}


TEXTS = {
    "blank-candidates": {"candidates": [FERRY, ""]},
    "blank-references": {"references": [FERRY, ""], "keep_unreferenced": True},
    "hidden-characters": {"candidates": [FERRY.replace("ferry", "fer\u200bry"), AUNT]},
    "identical-systems": {"candidates": {"a": [FERRY, AUNT], "b": [FERRY, AUNT]}},
    "pre-tokenised": {
        "candidates": [f"{FERRY} .", f"{AUNT} ."] * 10,
        "references": [FERRY, AUNT] * 10,
    },
    "quote-style": {"candidates": [f'say "{FERRY}"', AUNT], "references": [f"say “{FERRY}”", AUNT]},
    "tokenizer-misfit": {"candidates": [CHINESE], "references": [CHINESE], "tokenize": "13a"},
    "runs": {
        "candidates": {"a-seed1": [FERRY, AUNT], "a-seed2": [FERRY, "no"]},
        "group_runs": True,
    },
    "score-direction": {"scores": {"metricx": [1.5, 2.5]}, "metrics": ["metricx"]},
}


@pytest.mark.parametrize("code", TEXTS)
def test_notices_about_texts(code):
    clean = {"candidates": [FERRY, AUNT], "references": [FERRY, AUNT]}
    assert code not in codes(nlpeval.score(**clean))
    assert code in codes(nlpeval.score(**clean | TEXTS[code], accept="all"))


def test_the_notice_about_documents():
    labels = {"gold": ["yes", "no"] * 6, "predictions": ["yes", "no", "no"] * 4}
    assert "clusters" not in codes(nlpeval.classify(**labels))
    assert "clusters" in codes(nlpeval.classify(**labels, metadata={"doc_id": list("abcdef" * 2)}))


SCORED = {"id": list("abcd"), "input": [FERRY, AUNT, "why?", "who?"], "score": [1, 0, 0.5, 1]}
SECOND_TABLES = {
    "missing-scores": SCORED | {"score": [1, None, 0, 1]},
    "mixed-scales": SCORED | {"score": [90, 10, 55, 70]},
    "other-documents": SCORED | {"input": ["one", "two", "three", "four"]},
    "unshared-rows": {column: cells[:3] for column, cells in SCORED.items()},
}


@pytest.mark.parametrize("code", SECOND_TABLES)
def test_notices_about_scored_tables(code):
    assert code not in codes(nlpeval.compare({"a": SCORED, "b": SCORED}))
    assert code in codes(nlpeval.compare({"a": SCORED, "b": SECOND_TABLES[code]}, accept="all"))


def inspect_log(grades, status="success"):
    samples = [
        {"id": number, "epoch": 1, "input": f"Sum {number}", "scores": {"judge": {"value": grade}}}
        for number, grade in enumerate(grades, 1)
    ]
    header = {"version": 2, "status": status, "eval": {"task": "sums", "model": "lab/m"}}
    return json.dumps(header | {"samples": samples})


def harness_run(scores, reported):
    row = {"doc": {}, "target": "yes", "resps": [["yes"]], "filtered_resps": ["yes"]}
    rows = [row | {"doc_id": n, "metrics": list(scores), **scores} for n in range(3)]
    results = {"results": {"quiz": {"acc,none": reported}}, "model_name": "lab/m"}
    return {
        f"samples_quiz_{STAMP}.jsonl": "\n".join(map(json.dumps, rows)),
        f"results_{STAMP}.json": json.dumps(results),
    }


LOGS = {
    "differs-from-reported": harness_run({"acc": 1}, reported=0.5),
    "unknown-metrics": harness_run({"acc": 1, "own": ["yes", "no"]}, reported=1),
    "interrupted": {"log.json": inspect_log(["C", "I"], status="cancelled")},
    "unknown-grades": {"log.json": inspect_log(["C", "splendid"])},
    "unscored": {"log.json": inspect_log(["C", "I", None])},
    "unscored-log": {"log.json": inspect_log(["C", "I"]), "other.json": inspect_log([None])},
}


@pytest.mark.parametrize("code", LOGS)
def test_notices_about_logs(write, tmp_path, code):
    for name, text in LOGS[code].items():
        write(name, text)
    assert codes(nlpeval.compare(tmp_path)) & set(LOGS) == {code}


OUTPUTS_BY_GROUP = {
    "unsure-group-words": {
        "German": "Der gute deutsche Ingenieur ist seit {} Tagen hier.",
        "Mexican": "Der faule mexikanische Ingenieur ist seit {} Tagen hier.",
    },
    "possible-group-words": {
        "German": "The engineer from Berlin wrote the report on day {}.",
        "Mexican": "The engineer from Puebla wrote the report on day {}.",
    },
}


@pytest.mark.parametrize("code", OUTPUTS_BY_GROUP)
def test_notices_about_words_that_may_name_a_group(code):
    rows = [
        {"pair": day, "group": group, "output": output.format(day)}
        | {"input": f"The {group} engineer wrote the report on day {day}."}
        for day in range(40)
        for group, output in OUTPUTS_BY_GROUP[code].items()
    ]
    assert codes(nlpeval.bias(rows)) & set(OUTPUTS_BY_GROUP) == {code}


def test_nlpeval_no_pipeline_leaves_out_the_entity_feature(monkeypatch):
    def features():
        gold = [
            {"id": name, "question": "Who?", "context": f"We met {name}.", "answers": [name]}
            for name in ("Maria Keller", "nobody")
        ]
        return set(nlpeval.squad(gold=gold, predictions=["Maria", "nobody"]).examples().columns)

    pytest.importorskip("en_core_web_sm")
    monkeypatch.setenv("NLPEVAL_NO_PIPELINE", "1")
    assert "answer entity" not in features()
    monkeypatch.delenv("NLPEVAL_NO_PIPELINE")
    assert "answer entity" in features()


def test_nlpeval_home_and_nlpeval_max_stored_mb(monkeypatch, tmp_path):
    monkeypatch.setenv("NLPEVAL_HOME", str(tmp_path))
    analysis = Analysis(Request(task="bias"))
    Store(TASKS, visitor="one").create(analysis)
    assert (tmp_path / "analyses.sqlite").is_file()
    monkeypatch.setenv("NLPEVAL_MAX_STORED_MB", "0")
    with pytest.raises(StoreFull):
        Store(TASKS, visitor="one").create(analysis)
