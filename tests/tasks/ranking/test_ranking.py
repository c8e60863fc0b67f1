from statistics import fmean

import pytest
import pytrec_eval
from hypothesis import given
from hypothesis import strategies as st

import nlpeval
from tests.messages import mentions

approx = pytest.approx
CUTS = (5, 10, 15, 20, 30, 100, 200, 500, 1000)
TREC_EVAL_NAMES = {
    "map": "map",
    "mrr": "recip_rank",
    "ndcg": "ndcg",
    **{f"success@{k}": f"success_{k}" for k in (1, 5, 10)},
    **{
        f"{ours}@{k}": f"{theirs}_{k}"
        for ours, theirs in [
            ("precision", "P"),
            ("recall", "recall"),
            ("ndcg", "ndcg_cut"),
            ("map", "map_cut"),
        ]
        for k in CUTS
    },
}


def told(result):
    return {notice.code: notice.message for notice in result.notices}


def trec(*results):
    """A run for query 1 from documents and scores, ranked in the order given."""
    return "".join(f"1 Q0 {name} {n} {score} tag\n" for n, (name, score) in enumerate(results, 1))


@pytest.mark.parametrize("qrels", ["qrels.dev.small.tsv", "qrels.msmarco-passage.dev-subset.txt"])
@pytest.mark.parametrize(("run", "mrr"), [("top1", 0.104154727794), ("partial", 0.001600150089)])
def test_ms_marco_figures(cli, shared, qrels, run, mrr):
    folder = shared / "msmarco/passage-dev"
    result = cli.json("rank", folder / qrels, folder / f"run.bm25.{run}.tsv", "-m", "mrr@10")
    assert result["examples"] == 6980
    assert result["systems"][0]["scores"]["mrr@10"]["value"] == approx(mrr)


def test_figures_with_the_qrels_cut_to_the_run(shared, write):
    run = shared / "msmarco/passage-dev/run.bm25.partial.tsv"
    queries = {line.split()[0] for line in run.read_text().splitlines()}
    lines = run.with_name("qrels.dev.small.tsv").read_text().splitlines()
    qrels = write("qrels", "\n".join(line for line in lines if line.split()[0] in queries))
    result = nlpeval.rank(qrels=qrels, runs=run, metrics=["mrr@10", "recall@100", "recall@1000"])
    assert list(result.table()["value"]) == approx([0.2148, 0.6538, 0.8077], abs=5e-5)


@pytest.mark.parametrize(
    ("run", "expected"),
    [
        ("bm25-default", (0.5058, 0.3013, 0.7024, 0.4116, 0.4910, 0.7501, 0.3773)),
        ("bm25-rankvicuna.top100", (0.6682, 0.3316, 0.8486, 0.5628, 0.4910, 0.4910, 0.3617)),
        ("splade-pp-ed.top100", (0.7308, 0.4464, 0.9186, 0.6279, 0.6390, 0.6390, 0.4382)),
    ],
)
def test_trec_deep_learning_figures(shared, run, expected):
    folder = shared / "msmarco/trec-dl-2019"
    data = {"qrels": folder / "qrels.dl19-passage.txt", "runs": folder / f"run.{run}.txt"}
    metrics = ["ndcg@10", "map", "mrr@10", "precision@10", "recall@100", "recall@1000"]
    strict = nlpeval.rank(**data, metrics=metrics)
    queries = folder / "queries.dl19-passage.tsv"
    lenient = nlpeval.rank(**data, metrics="map", relevance_level=1, queries=queries)
    assert [*strict.table()["value"], lenient.score().value] == approx(expected, abs=5e-5)
    assert "relevance-level" in told(strict).keys() - told(lenient).keys()
    for feature in ("question word", "query length", "judgements", "first relevant rank"):
        assert lenient.slices(feature)["examples"].sum() == 43


@pytest.mark.parametrize(
    ("output", "qrels", "run", "level"),
    [
        ("out.test", "qrels.test.with-comments", "results.test", 1),
        ("out.test.a", "qrels.test", "results.test", 1),
        ("out.test.aq", "qrels.test", "results.test", 1),
        ("out.test.aqc", "qrels.test", "results.trunc", 1),
        ("out.test.aqcM", "qrels.test", "results.trunc", 1),
        ("out.test.aql", "qrels.rel_level", "results.test", 2),
    ],
)
def test_trec_evals_expected_outputs(shared, output, qrels, run, level):
    folder, names = shared / "msmarco/trec_eval", TREC_EVAL_NAMES
    if output.endswith("M"):  # Cut at 100 results.
        names = {"map@100": "map", "mrr@100": "recip_rank", "recall@100": "recall_1000"}
    evaluation = nlpeval.rank(
        qrels=folder / qrels, runs=folder / run, metrics=list(names), relevance_level=level
    ).evaluation
    ours = {}
    for key, measure in evaluation.system().measures.items():
        scores = zip([*evaluation.ids, "all"], [*measure.each(), measure.value()], strict=True)
        ours |= {(names[key], query): f"{score:.4f}" for query, score in scores}
    lines = map(str.split, (folder / output).read_text().splitlines())
    theirs = {(name, query): score for name, query, score in lines if name in names.values()}
    assert len(theirs) > 10
    assert {key: ours[key] for key in theirs} == theirs


def by_query(values):
    documents = st.sampled_from([*"abcdefgh", "9", "10", "20", "D1", "é"])
    query = st.dictionaries(documents, values, min_size=1)
    return st.fixed_dictionaries({"1": query}, optional={"2": query, "3": query})


@given(
    qrels=by_query(st.integers(0, 3)),
    run=by_query(st.integers(-4, 4).map(lambda n: n / 2)),  # Many ties, and none in float32 alone.
    level=st.integers(1, 3),
)
def test_every_measure_equals_pytrec_evals(qrels, run, level):
    wanted = {"map", "recip_rank", "ndcg", "success", "P", "recall", "ndcg_cut", "map_cut"}
    theirs = pytrec_eval.RelevanceEvaluator(qrels, wanted, relevance_level=level).evaluate(run)
    settings = {"metrics": list(TREC_EVAL_NAMES), "relevance_level": level, "accept": "all"}
    evaluation = nlpeval.rank(qrels=qrels, runs={"run": run}, **settings).evaluation
    for key, measure in evaluation.system().measures.items():
        scores = [theirs[query][TREC_EVAL_NAMES[key]] if query in run else 0 for query in qrels]
        assert measure.value() == approx(fmean(scores)), key


ELEVEN = trec(*((f"d{n}", -n) for n in range(1, 12)))
EIGHT_QUERIES = "".join(f"{n} 0 a 1\n" for n in range(1, 9))


@pytest.mark.parametrize(
    ("qrels", "run", "metric", "value", "notice"),
    [
        (
            "1 0 10 1",
            trec((10, 1), (20, 1), (9, 1)),
            "mrr",
            1 / 3,
            ("tied-scores", "MRR", 0.3333, 1),
        ),
        ("1 0 10 1", "1 10 1\n1 20 2\n1 9 3", "mrr", 1, ()),
        ("1 0 a 1", trec(("a", 0.999999992), ("b", 0.999999991)), "mrr", 1, ("float32-ties",)),
        ("1 0 a 1\n2 0 b 1", "1 a 1", "mrr", 0.5, ("missing-queries", 1, 2)),
        (EIGHT_QUERIES, "1 a 1", "mrr", 0.125, ("missing-queries", 1, 8, "larger")),
        ("1 0 a 1", "1 a 1\n2 a 1", "mrr", 1, ("unjudged-queries", 1)),
        ("1 0 d11 1", ELEVEN, "mrr@10", 0, ("unjudged-results", 100, 10)),
        ("1 0 d11 1", ELEVEN, "mrr", 1 / 11, ()),
        ("1 0 d2 0\n1 0 d11 1", ELEVEN, "judged@5", 1 / 5, ()),
        ("1 0 a 1\n1 0 b 3", "1 a 1\n1 b 2", "map", 1, ("relevance-level", 2)),
        ("1\ta", "1 a 1", "mrr", 1, ()),
        ("1 0 a 1\n1 0 b 1", "1 a 1", "recall@1", 0.5, ()),
        ("1 0 a 1\n1 0 b 1", "1 a 1", "success@1", 1, ()),
        ("1 0 a 1", "1 a 0\n1 b 1", "mrr@10", 1, ("ranks-from-zero", 0)),
        ("1 0 10 0\n1 0 20 1", "1 10 1\n1 20 2", "mrr@10", 0.5, ()),
        ("1 0 0 1", "1 10 1", "mrr@10", 0, ()),
        ("1 0 a 1", "1 a 1\n1 b 2\n1 c 3", "mrr", 1, ()),
    ],
)
def test_small_cases(write, qrels, run, metric, value, notice):
    result = nlpeval.rank(qrels=write("qrels", qrels), runs=write("run", run), metrics=metric)
    assert result.score().value == approx(value)
    if notice:
        code, *facts = notice
        assert mentions(told(result)[code], *facts)


@pytest.mark.parametrize(("level", "value"), [(2, 0.5), (4, 0)])
def test_the_relevance_level(write, level, value):
    data = {"qrels": write("qrels", "1 0 a 1\n1 0 b 3"), "runs": write("run", "1 a 1\n1 b 2")}
    result = nlpeval.rank(**data, metrics="map", relevance_level=level)
    assert (result.score().value, result.score().signature) == (value, f"relevance-level:{level}")
    assert ("relevance-level" in told(result)) == (level == 4)


def test_a_query_without_judgements_is_left_out_and_named():
    qrels = {"1": {"a": 1}, "2": {}, "3": {"c": 1}}
    result = nlpeval.rank(qrels=qrels, runs={"1": {"a": 1.0}, "3": {"c": 1.0}})
    assert result.score().value == 1
    assert told(result)["empty-judgements"].endswith("(2).")


@pytest.mark.parametrize(
    ("run", "message"),
    [
        (trec(("a", 3), ("b", 2), ("a", 1)), "query 1 has the document a twice, on lines 1 and 3"),
        ("7 a 1", "none of its queries"),
    ],
)
def test_refusals(write, run, message):
    with pytest.raises(nlpeval.InputError, match=message):
        nlpeval.rank(qrels=write("qrels", "1 0 a 1"), runs=write("run", run))
