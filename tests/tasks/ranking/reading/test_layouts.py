"""However a run is laid out, it gets the right score."""

import json
import math
import random

import pytest
import pytrec_eval

import nlpeval
from tests.messages import naming

approx = pytest.approx
# The relevant documents are at ranks 2 and 1.
MRR = (1 / 2 + 1) / 2
QRELS = {"7": {"b": 1}, "8": {"c": 1}}
RESULTS = [("7", "a", 1, 9.5), ("7", "b", 2, 4.5), ("7", "c", 3, 2.5)]
RESULTS += [("8", "c", 1, 8.5), ("8", "a", 2, 3.5), ("8", "b", 3, 1.5)]


def lines(layout, header=""):
    rows = (
        layout.format(q=query, d=document, r=rank, s=score, whole=int(10 * score), n=number)
        for number, (query, document, rank, score) in enumerate(RESULTS)
    )
    return "\n".join([header, *rows]).lstrip("\n") + "\n"


def mrr(runs, qrels=QRELS, **settings):
    return nlpeval.rank(qrels=qrels, runs=runs, metrics="mrr", **settings)


def warned(result):
    return {notice.code: notice for notice in result.notices if notice.severity == "warning"}


@pytest.mark.parametrize(
    "layout",
    [
        "{q} {d} {r} {s}",
        "{q}\t{d}\t{s}\t{r}",
        "{q} {d} {whole} {r}",
        "{q} {d} {s}",
        "{q} {d} -{r}.5",
        "{q} {d} {whole}",
        "{q} {d} {r} {s} tag",
        "{q} {d} {r} tag",
        "{q} Q0 {d} {s}",
        "{d} {q} {r}",
        "{s} tag {d} Q0 {r} {q}",
    ],
)
def test_fields_are_told_by_their_values(write, layout):
    result = mrr(write("run.txt", lines(layout)))
    assert (result.score().value, warned(result)) == (MRR, {})


@pytest.mark.parametrize("name", ["run.csv", "run.tsv"])
@pytest.mark.parametrize(
    ("header", "layout"),
    [
        ("qid,docid,docno,rank,score,query", "{q},{n},{d},{r},{s},some words"),
        ("qid,docno,docid,score", "{q},{n},{d},{s}"),
        ("docid,name,qid,score", "{n},{d},{q},{s}"),
        ("article,need,similarity", "{d},{q},{s}"),
        ("row,need,article,score", "{n},{q},{d},{s}"),
        ("qid,pid,similarity,position", "{q},{d},{s},{r}"),
    ],
)
def test_the_ids_are_the_columns_whose_values_the_qrels_have(write, name, header, layout):
    text = lines(layout, header)
    result = mrr(write(name, text.replace(",", "\t") if name.endswith("tsv") else text))
    assert (result.score().value, warned(result)) == (MRR, {})


@pytest.mark.parametrize(
    "text",
    [
        "row,docid,need,relevance\n0,b,7,1\n1,a,7,0\n2,c,8,1\n",
        "need,article,verdict\n7,b,1\n7,a,0\n8,c,1\n",
        "row,qid,weight,article,rel\n1,7,0.3,b,1\n2,7,0.1,a,0\n3,8,0.7,c,1\n",
        "qid,docid\n7,b\n8,c\n",
    ],
)
def test_qrels_with_other_names(write, text):
    assert mrr(write("run", lines("{q} {d} {r}")), write("qrels.csv", text)).score().value == MRR


@pytest.mark.parametrize(
    "run",
    [
        {"7": ["a", "b", "c"], "8": ["c", "a"]},
        {7: [("a", 2.0), ("b", 1.0)], 8: [("c", 5.0)]},
        {
            "7": [{"docid": "a", "score": 2}, {"docid": "b", "score": 1}],
            "8": [{"id": "c", "score": 1}],
        },
        RESULTS,
    ],
)
def test_lists_of_documents(write, run):
    for data in (run, write("run.json", json.dumps(run))):
        assert mrr(data, {"7": ["b"], "8": ["c"]}).score().value == MRR


@pytest.mark.parametrize("name", ["run.txt", "run.tsv"])
@pytest.mark.parametrize(
    "text",
    [
        lines("{q};{d};{r}", "qid;pid;rank"),
        lines("{q}\t{d}\t{r}", "My best run\nqid\tpid\trank"),
    ],
)
def test_a_table_is_known_by_its_header(write, name, text):
    assert mrr(write(name, text)).score().value == MRR


def test_a_large_run_is_sampled_beyond_its_unjudged_start(write):
    rows = [(q, f"d{q}-{r}", r) for q in range(100) for r in range(1, 201)]
    text = "".join(f"{q}\tx{d}\t{d}\t{r}\n" for q, d, r in rows)
    qrels = {q: {f"d{q}-{r}": 1 for r in range(4, 200, 4)} for q in range(50, 100)}
    assert mrr(write("run.tsv", f"qid\tdocno\tname\trank\n{text}"), qrels).score().value == 1 / 4


def test_ranks_are_never_taken_for_ids(write):
    run = write("run", "1 50 1\n1 60 2\n2 50 1\n2 60 2\n")
    result = mrr(run, {"1": {"1": 1, "2": 1}, "2": {"1": 1, "2": 1}})
    assert result.score().value == 0
    assert (
        "query 1 has 50 and 60, and the qrels 1 and 2"
        in warned(result)["unknown-documents"].message
    )
    with pytest.raises(nlpeval.InputError, match="none of its queries"):
        mrr(write("other", "7 50 1\n7 60 2\n8 50 1\n8 60 2\n"), {"1": {"50": 1}, "2": {"60": 1}})


def test_a_run_of_one_result_a_query_has_each_first(write):
    assert mrr(write("run", "7 b 1 12\n8 c 1 30\n")).score().value == 1


def test_qrels_are_no_run(write):
    with pytest.raises(nlpeval.InputError, match="it has 4 fields"):
        mrr(write("run", "7 0 b 1\n8 0 c 2\n"))


def test_a_chosen_column_is_always_used(cli, write):
    run = write("run.csv", lines("{q},{d},{r},{s},{n}", "qid,pid,rank,score,later"))
    backwards = (1 / 2 + 1 / 3) / 2
    assert mrr(run, columns={"score": "later"}).score().value == approx(backwards)
    both = mrr({"x": run, "y": run}, columns={"y": {"score": "later"}})
    assert list(both.table()["value"]) == approx([MRR, backwards])
    distances = write("near.csv", lines("{q},{d},{r},{n}", "qid,pid,rank,score"))
    qrels = write("qrels", "7 0 b 1\n8 0 c 1\n")
    record = cli.json("rank", qrels, distances, "-m", "mrr", "--column", "rank=rank")
    assert record["systems"][0]["scores"]["mrr"]["value"] == MRR


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"document": "docno"}, "no column “docno”"),
        ({"score": ["rank", "score"]}, "only one column"),
        ({"grade": "score"}, "no column “score”"),
    ],
)
def test_a_choice_that_cannot_be_used_is_refused(write, columns, message):
    run = write("run.csv", lines("{q},{d},{r},{s}", "qid,pid,rank,score"))
    with pytest.raises(nlpeval.InputError, match=message):
        mrr(run, columns=columns)


@pytest.mark.parametrize("prefix", ["arg", ""])
def test_queries_that_retrieve_themselves(prefix):
    qrels = {f"{prefix}{n}": {f"{prefix}{n + 50}": 1} for n in range(3)}
    run = {query: [query, *relevant] for query, relevant in qrels.items()}
    result = nlpeval.rank(qrels=qrels, runs={"x": run, "y": run}, metrics="ndcg@10")
    assert result.score().value == approx(1 / math.log2(3))
    [notice] = [notice for notice in result.notices if notice.code == "self-retrieval"]
    assert notice.message.startswith("x and y: ")
    assert "nDCG@10 is 1.0000" in notice.message


def test_numeric_ids_that_coincide_by_chance_are_no_self_retrieval():
    draw, ids = random.Random(0), list(map(str, range(1, 41)))
    qrels = {query: dict.fromkeys(draw.sample(ids, 3), 1) for query in ids}
    run = {query: {document: draw.random() for document in ids} for query in ids}
    theirs = pytrec_eval.RelevanceEvaluator(qrels, {"recip_rank"}).evaluate(run)
    result = mrr(run, qrels)
    assert result.score().value == approx(sum(each["recip_rank"] for each in theirs.values()) / 40)
    assert "self-retrieval" not in [notice.code for notice in result.notices]


def test_what_was_read_is_recorded(write):
    run = write("run", lines("{q} Q0 {d} {r} {s} tag") + "9 Q0 a 1 1 tag\n")
    rows = mrr(run, write("qrels", "7 0 b 1\n7 0 a 0\n8 0 c 1\n")).rows
    of_qrels, of_run = rows.readings
    assert (of_qrels.rows, of_qrels.columns, of_qrels.roles["grade"]) == (3, (), ("field 4",))
    assert (of_run.rows, sum(of_run.left_out.values())) == (6, 1)
    assert (of_run.system, of_run.roles["document"]) == ("run", ("field 3",))
    assert rows.texts["relevant documents"] == [["b"], ["c"]]
    assert rows.systems[0].outputs["top documents"][1] == ["c", "a", "b"]


def test_several_systems_in_one_run_are_told_to_be_split():
    rows = [{"model": model, "qid": "7", "docid": "b", "score": 1} for model in "xy"]
    with pytest.raises(nlpeval.InputError, match=naming("model", "systems", "file")):
        mrr(rows)


def test_a_chosen_column_of_lists_is_refused_with_the_layouts_that_work(write):
    table = write("rag.csv", "query,found,relevant\n7,\"['a', 'b']\",['b']\n8,['c'],['c']\n")
    with pytest.raises(nlpeval.InputError, match=naming("relevant", "lists", "JSON")):
        mrr(table, table, columns={"grade": "relevant", "document": "found"})
