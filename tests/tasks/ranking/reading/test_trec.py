"""Qrels and runs, in every layout."""

import os
import random
from collections import namedtuple

import pytest

from nlpeval.core.notices import InputError
from nlpeval.inputs.files.source import Source
from nlpeval.tasks.ranking.reading.trec import read_qrels, read_run

QRELS = "1 0 a 2\n1 0 b 0\n2 0 a 1\n"
RUN = "1 Q0 b 2 1.5 x\n2 Q0 a 1 3 x\n1 Q0 a 1 2.5 x\n"


def ranked(run):
    return {query: ranking.documents.to_pylist() for query, ranking in run.rankings.items()}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", QRELS),
        ("a.txt", "\ufeff" + QRELS.replace("\n", "\r\n")),
        ("a.txt", "# judged in March\n\n" + QRELS.replace(" ", " \t")),
        ("a.tsv", "query-id\tcorpus-id\tscore\n1\ta\t2\n1\tb\t0\n2\ta\t1\n"),
        ("a.tsv", "\tgrade\tdocid\tqid\n0\t2\ta\t1\n1\t0\tb\t1\n2\t1\ta\t2\n"),
        ("a.tsv", '"qid"\t"docid"\t"rel"\n1\t"a"\t2\n1\t"b"\t0\n2\t"a"\t1\n'),
        ("a.txt", QRELS.replace("a", '"a"')),
        ("a.csv", QRELS.replace(" ", ",")),
        ("a.csv", "docid;qid;relevance\na;1.0;2\nb;1.0;0\na;2.0;1\n"),
        ("a.json", '{"1": {"a": 2, "b": 0}, "2": {"a": 1}}'),
    ],
)
def test_qrels(write, name, text):
    assert read_qrels(write(name, text)).grades == {"1": {"a": 2, "b": 0}, "2": {"a": 1}}


def test_qrels_without_grades_and_in_memory(write):
    judgement = namedtuple("Qrel", "query_id doc_id relevance")
    for data in (write("a.txt", "1 a\n"), [judgement(1, "a", 1)], {1: {"a": 1}, 2: {}}):
        assert (qrels := read_qrels(data)).grades == {"1": {"a": 1}}
    assert [notice.code for notice in qrels.notices] == ["empty-judgements"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", RUN),
        ("a.txt", RUN.replace(" x", "")),
        ("a.txt", RUN.replace(" x", "  my run")),
        ("a.txt", RUN.replace("\n", "\n\ufeff")),
        ("a.txt", "qid Q0 docid rank score tag\n" + RUN),
        ("a.txt", RUN.encode("utf-16")),
        ("a.tsv", "1\ta\t1\n1\tb\t2\n2\ta\t1\n"),
        ("a.tsv", "1\ta\t0\n1\tb\t1\n2\ta\t0\n"),
        ("a.tsv", "qid\tdocid\tscore\n1\tb\t1\n1\ta\t2\n2\ta\t1\n"),
        ("a.csv", "qid,pid,rank\n1,b,2\n1,a,1\n2,a,1\n"),
        ("a.json", '{"1": {"b": 1.5, "a": 2.5}, "2": {"a": 3}}'),
    ],
)
def test_runs(write, name, text):
    assert ranked(read_run(write(name, text), "a")) == {"1": ["a", "b"], "2": ["a"]}


# This makes a run large enough for the fast parser. A comment forces the general one.
FILLER = "".join(f"filler Q0 d{rank} {rank} -{rank} x\n" for rank in range(1, 20_000))
both_parsers = pytest.mark.parametrize("prefix", [FILLER, "# A comment\n"], ids=["fast", "general"])


@both_parsers
@pytest.mark.parametrize(
    ("scores", "order"),
    [
        ({"10": 1, "20": 1, "9": 1}, ["9", "20", "10"]),
        ({"a": 0.999999992, "b": 0.999999991}, ["a", "b"]),
    ],
)
def test_order_is_trec_evals_in_float64(write, prefix, scores, order):
    text = "".join(f"1 Q0 {name} 1 {score} x\n" for name, score in scores.items())
    assert ranked(read_run(write("a.txt", prefix + text), "a"))["1"] == order


@pytest.mark.parametrize("layout", ["{q} Q0 {d} {r} {s} x\n", "{q}\t{d}\t{r}\r\n", "{q} {d} {s}\n"])
@pytest.mark.parametrize("prefix", ["", "# A comment\n"])
def test_a_large_run_in_any_order_of_lines(write, prefix, layout):
    expected = {f"00{q}": [f"d{q}#{rank}" for rank in range(1000)] for q in range(30)}
    lines = [
        layout.format(q=query, d=document, r=rank, s=-rank / 7)
        for query, documents in expected.items()
        for rank, document in enumerate(documents)
    ]
    random.Random(0).shuffle(lines)
    run = read_run(write("a.txt", prefix + "".join(lines)), "a")
    assert ranked(run) == expected
    assert run.rows == 30_000
    assert run.rankings["000"].ranks is None or run.rankings["000"].ranks[0] == 1


@pytest.mark.parametrize(
    ("last", "message"),
    [
        ("filler Q0 d1 1 5 x", "twice, on lines 1 and 20000"),
        ("1 Q0 a 1 nan x", "line 20000: “nan”"),
        ("1 Q0 a 1 high x", "line 20000: “high”"),
        ("1 Q0 a", "line 20000: it has 3 fields"),
        ("1 Q0  1 2 x", "line 20000"),
    ],
)
def test_a_fault_at_the_end_of_a_large_run_is_located(write, last, message):
    with pytest.raises(InputError, match=message):
        read_run(write("a.txt", FILLER + last), "a")


@pytest.mark.parametrize("header", ["", "qid\tpid\trank\n"])
def test_plain_lines_have_no_limit_on_rows(write, monkeypatch, header):
    for module in ("inputs.files.source", "tasks.ranking.reading.loading"):
        monkeypatch.setattr(f"nlpeval.{module}.MAX_ROWS", 2)
    run = read_run(write("a.tsv", header + "1\ta\t1\n1\tb\t2\n2\ta\t1\n"), "a")
    assert ranked(run) == {"1": ["a", "b"], "2": ["a"]}


def test_nested_dicts_do_not_become_a_table_of_queries_by_documents():
    run = {query: {f"{query}-{n}": n for n in range(10)} for query in range(3000)}
    assert ranked(read_run(run, "a"))["7"][0] == "7-9"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.txt", RUN + "1 Q0 a 3 1 x\n", "query 1 has the document a twice, on lines 3 and 4"),
        ("a.txt", "1 a 1\n1 b 1\n", "query 1 has the rank 1 twice, on lines 1 and 2"),
        ("a.txt", RUN + "1 Q0 c 3 nan x\n", "line 4: “nan”"),
        ("a.txt", "1 a high\n", "line 1: it has 3 fields"),
        ("a.csv", "qid,pid,rank\n1,a,1.5\n", "line 2: the rank “1.5” is not a whole number"),
        ("a.csv", "qid,pid,rank\n1,a,1\n1,,2\n", "line 3: the document is blank"),
        ("a.txt", "1\ta\t1\n1\t\t2\n", "line 2: it has 2 fields"),
        ("a.txt", QRELS, "line 1: it has 4 fields"),
        ("a.txt", "\n", "no rows"),
        ("a.csv", "qid,pid,score\n\n1,a,high\n", "line 3: “high”"),
    ],
)
def test_bad_runs(write, name, text, message):
    with pytest.raises(InputError, match=message):
        read_run(write(name, text), "a")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (RUN, "line 1: it has 6 fields.* give the qrels before the runs"),
        (QRELS + "1 0 a 1\n", "query 1 has the document a twice, on lines 1 and 4"),
        ("1 0 a 0.5\n", "line 1: the grade “0.5” is not a whole number"),
    ],
)
def test_bad_qrels(write, text, message):
    with pytest.raises(InputError, match=message):
        read_qrels(write("a.txt", text))


@pytest.mark.skipif(os.name != "posix", reason="needs /dev/fd")
def test_a_repeat_is_located_in_a_pipe_too():
    reading, writing = os.pipe()
    os.write(writing, (RUN + "1 Q0 a 3 1 x\n").encode())
    os.close(writing)
    with pytest.raises(InputError, match="on lines 3 and 4"):
        read_run(Source.from_path(f"/dev/fd/{reading}"), "a")
    os.close(reading)


def test_a_repeat_is_located_in_an_iterator_too():
    with pytest.raises(InputError, match="1 and 2"):
        read_run(iter([("1", "a", 1), ("1", "a", 2)]), "a")
