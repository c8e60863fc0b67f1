"""The relevance level and the metrics that `rank` uses unless it is told otherwise."""

import json
import zipfile

import pytest

import nlpeval

approx = pytest.approx
USUAL_METRICS = ["mrr@10", "ndcg@10", "map", "recall@1000"]
DL_2019, DL_2020 = (5158, 1601, 1804, 697), (7780, 1940, 1020, 646)
RUN = {"q": ["grade1-0", "grade2-0"]}


def qrels_with(counts):
    """Return qrels for one query, with so many documents of each grade."""
    grades = enumerate(counts)
    return {"q": {f"grade{grade}-{n}": grade for grade, count in grades for n in range(count)}}


def values(result):
    systems = result.to_dict()["systems"]
    return [{key: score["value"] for key, score in each["scores"].items()} for each in systems]


def titles(result):
    return [measure.title for measure in result.evaluation.system().measures.values()]


def codes(result):
    return [notice.code for notice in result.notices]


@pytest.mark.parametrize(
    ("counts", "settings", "level"),
    [
        (DL_2019, {}, 2),
        (DL_2020, {}, 2),
        ((9661, 4607, 1149, 841), {}, 1),  # The document qrels of 2019.
        (DL_2019, {"relevance_level": 1}, 1),
        ((1, 1, 1, 1), {"relevance_level": 2}, 2),
    ],
)
def test_the_level_is_2_for_deep_learning_passages_unless_one_is_given(counts, settings, level):
    result = nlpeval.rank(qrels=qrels_with(counts), runs=RUN, **settings)
    assert result.score().value == 1 / level
    assert result.score().signature == f"relevance-level:{level}"
    assert titles(result)[:2] == [f"MRR@10 (grade {level}+)", "nDCG@10"]


def test_binary_qrels_show_no_level():
    result = nlpeval.rank(qrels=qrels_with((1, 1)), runs=RUN)
    assert titles(result) == ["MRR@10", "nDCG@10", "MAP", "Recall@1000"]


@pytest.mark.parametrize(("flags", "mrr"), [((), 0.7024), (("--relevance-level", "1"), 0.8233)])
def test_the_qrels_are_recognised_in_any_order_and_layout(cli, shared, write, flags, mrr):
    folder = shared / "msmarco/trec-dl-2019"
    rows = map(str.split, (folder / "qrels.dl19-passage.txt").read_text().splitlines()[::-1])
    qrels = write("a.csv", "qid,pid,rel\n" + "".join(f"{q},{d},{g}\n" for q, _, d, g in rows))
    [system] = cli.json("rank", qrels, folder / "run.bm25-default.txt", *flags)["systems"]
    assert system["scores"]["mrr@10"]["value"] == approx(mrr, abs=5e-5)


def test_a_file_name_does_not_set_the_level(write):
    qrels = write("qrels.dl19-passage.txt", "q 0 grade1-0 1\nq 0 grade2-0 3\n")
    assert nlpeval.rank(qrels=qrels, runs=RUN).score().value == 1


def two_depths(shallow, deep, **settings):
    """Score one ranking cut at two depths. Its first and last documents are relevant."""
    documents = [f"d{rank}" for rank in range(1, deep + 1)]
    runs = {"deep": {"q": documents}, "shallow": {"q": documents[:shallow]}}
    return nlpeval.rank(qrels={"q": {"d1": 1, f"d{deep}": 1}}, runs=runs, **settings)


@pytest.mark.parametrize(
    ("shallow", "deep", "metrics"),
    [
        (100, 1000, ["mrr@10", "ndcg@10", "map@100", "recall@100"]),
        (5, 10, ["mrr@5", "ndcg@5", "map@5", "recall@5"]),
        (1500, 2000, ["mrr@10", "ndcg@10", "map@1500", "recall@1000"]),
        (100, 100, USUAL_METRICS),
    ],
)
def test_no_default_metric_favours_the_deeper_run(shallow, deep, metrics):
    result = two_depths(shallow, deep)
    of_deep, of_shallow = values(result)
    assert list(of_deep) == metrics
    assert of_deep == of_shallow
    assert ("run-depth" in codes(result)) == (shallow < deep)


def test_a_query_with_few_results_does_not_make_a_run_shallow():
    runs = {"a": {"1": ["x", "y"], "2": ["x"]}, "b": {"1": ["y", "x"], "2": ["y", "x"]}}
    assert list(values(nlpeval.rank(qrels={"1": ["x"], "2": ["x"]}, runs=runs))[0]) == USUAL_METRICS


@pytest.mark.parametrize("kind", [list, tuple])
def test_chosen_metrics_are_never_cut_off(kind):
    result = two_depths(100, 1000, metrics=kind(USUAL_METRICS))
    assert [scores["recall@1000"] for scores in values(result)] == [1, 0.5]
    assert "run-depth" not in codes(result)


def test_a_saved_analysis_keeps_the_defaults_that_it_was_scored_with(tmp_path):
    runs = {"deep": RUN, "shallow": {"q": RUN["q"][:1]}}
    new, old = tmp_path / "new.nlpeval", tmp_path / "old.nlpeval"
    nlpeval.rank(qrels=qrels_with(DL_2019), runs=runs).save(new)
    with zipfile.ZipFile(new) as saved, zipfile.ZipFile(old, "w") as earlier:
        for name in saved.namelist():
            content = saved.read(name)
            if name == "analysis.json":
                record = json.loads(content)
                del record["request"]["version"]
                content = json.dumps(record)
            earlier.writestr(name, content)
    assert values(nlpeval.load(new))[0]["mrr@1"] == 0
    assert values(nlpeval.load(old))[0]["mrr@10"] == 1
