"""A run that can be read in two ways gets a question, and each answer gives its own score."""

import shlex

import pytest

import nlpeval
from nlpeval.core.notices import ChooseColumn

approx = pytest.approx
QUERIES = [f"q{number}" for number in range(12)]
QRELS = {query: {"d1": 1} for query in QUERIES}


def run(layout, header=""):
    """Return a run whose relevant document is the first of five."""
    lines = (
        layout.format(q=query, d=f"d{r}", r=r, down=6 - r, near=r / 7, mixed=r % 3 + r / 10)
        for query in QUERIES
        for r in range(1, 6)
    )
    return "\n".join([header, *lines]).lstrip() + "\n"


def mrr(runs, qrels=QRELS, **settings):
    return nlpeval.rank(qrels=qrels, runs=runs, metrics="mrr", **settings)


def answers(runs, qrels=QRELS):
    """Return the question's code, and the score under each of its answers."""
    with pytest.raises(nlpeval.InputError) as asked:
        mrr(runs, qrels)
    remedies = [choice.remedy for choice in asked.value.choices]
    settings = [
        {"columns": {each.role: each.value}}
        if isinstance(each, ChooseColumn)
        else {"accept": each.value}
        for each in remedies
    ]
    return remedies[-1].value[0], [mrr(runs, qrels, **each).score().value for each in settings]


@pytest.mark.parametrize(
    ("text", "code", "scores"),
    [
        (run("{q} Q0 {d} {r} {r} tag"), "score-rises-with-rank", [1, 1 / 5]),
        (run("{q},{d},{r},{near}", "qid,pid,rank,score"), "score-rises-with-rank", [1, 1 / 5]),
        (run("{q} {d} {down}"), "rank-or-score", [1 / 5, 1]),
        (run("{q} {d} {near}"), "rank-or-score", [1, 1 / 5]),
        (run("{q},{d},{near}", "qid,pid,score"), "backwards-run", [1, 1 / 5]),
        (run("{q},{d},{down}", "qid,pid,rank"), "backwards-run", [1, 1 / 5]),
        (run("{q},{d},{mixed},{down}", "qid,pid,score,logit"), "several-columns", [1, 1 / 4]),
        (run("{q},{d},{down},{mixed}", "qid,pid,score,new_score"), "several-columns", [1 / 4, 1]),
    ],
    ids=lambda value: value.split("\n")[0] if isinstance(value, str) else "",
)
def test_a_doubtful_order_is_asked_about(write, text, code, scores):
    assert answers(write("run.txt", text)) == (code, approx(scores))


def test_nested_distances_can_be_reversed():
    distances = {query: {f"d{rank}": rank / 7 for rank in range(1, 6)} for query in QUERIES}
    assert answers(distances) == ("backwards-run", approx([1, 1 / 5]))


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        (run("{q},{d},{near}", "qid,pid,distance"), {}),
        (run("{q},{d},1{r}", "qid,pid,distance"), {}),
        (run("{q},{d},1{r}", "qid,pid,edits"), {"rank": "edits"}),
        (run("{q},{d},{down},-{r}", "qid,pid,score,bm25_score"), {}),
        (run("{q},{d},{down},{mixed}", "qid,pid,score,length"), {}),
    ],
    ids=["distances", "whole distances", "chosen", "two scores, one order", "another number"],
)
def test_a_clear_order_is_not_asked_about(write, text, columns):
    result = mrr(write("run.csv", text), columns=columns)
    assert result.score().value == 1
    assert [notice for notice in result.notices if notice.severity == "warning"] == []


def test_a_chosen_order_is_obeyed_even_if_it_seems_backwards(write):
    result = mrr(write("run.txt", run("{q} {d} {near}")), columns={"score": "field 3"})
    assert result.score().value == approx(1 / 5)
    assert result.notices[0].code == "backwards-run"


def test_an_answer_reverses_only_the_run_in_question(cli, write):
    qrels = write("qrels", "".join(f"{query} 0 d1 1\n" for query in QUERIES))
    good = write("good.txt", run("{q} Q0 {d} 0 {down} tag"))
    reversed_run = write("near.txt", run("{q} Q0 {d} 0 {near} tag"))
    answer = cli("rank", qrels, good, reversed_run).err.splitlines()[1]
    flags = shlex.split(answer[answer.index("--column") :])
    systems = cli.json("rank", qrels, good, reversed_run, *flags)["systems"]
    assert [system["scores"]["mrr@10"]["value"] for system in systems] == [1, 1]


def test_documents_of_another_collection_are_asked_about(write):
    assert answers(write("run", run("{q} doc-{d} {r}"))) == ("unknown-documents", [0])


def test_queries_of_another_test_set_are_asked_about(write):
    qrels = {query: {"d1": 1} for query in ("q0", "a", "b", "c")}
    assert answers(write("run", run("{q} {d} {r}")), qrels) == ("missing-queries", [1 / 4])
