import json
from math import exp

import pytest

import nlpeval
from nlpeval.tasks.qna.reading import NO_ANSWER, passages_in

approx = pytest.approx
KEYS = ("bleu1", "bleu2", "bleu3", "bleu4", "rougel", "f1")


def rows(*answers):
    return [
        {"query_id": n, "answers": texts} for n, texts in enumerate(answers) if texts is not None
    ]


@pytest.mark.parametrize(
    ("references", "candidates", "size", "expected"),
    [
        (
            "dev_as_references",
            "dev_first_sentence_as_candidates",
            10_047,
            (17.63668123, 11.42279094, 8.90892799, 7.62156472, 12.10387796, 98.52027675),
        ),
        (
            "sample_references",
            "sample_candidates",
            5,
            (0.43745762, 2.396e-8, 9.099e-8, 1.773e-7, 2.06220419, 57.14285714),
        ),
        ("same_answer_test_references", "same_answer_test_candidates", 3, (100,) * 6),
        ("no_answer_test_references", "no_answer_test_candidates", 2, (0,) * 6),
    ],
)
def test_official_figures(cli, shared, references, candidates, size, expected):
    result = cli.json("qna", *(shared / f"msmarco/qna/{n}.json" for n in (references, candidates)))
    scores = result["systems"][0]["scores"]
    assert result["examples"] == size
    assert [scores[key]["value"] for key in KEYS] == approx(expected, rel=1e-7, abs=1e-10)


def test_the_v1_data_file(shared):
    path = shared / "msmarco/qna/v1.1.one-record.jsonl"
    record = json.loads(path.read_text("utf-8"))
    candidates = [{"query_id": record["query_id"], "answers": record["answers"][:1]}]
    assert nlpeval.qna(references=path, candidates=candidates).score().value == approx(100)


def test_rouge_takes_the_best_precision_and_the_best_recall_apart():
    result = nlpeval.qna(references=rows(["x y z w v", "X"]), candidates=rows(["x y q"]))
    precision, recall = 2 / 3, 1
    expected = (1 + 1.2**2) * precision * recall / (recall + 1.2**2 * precision)
    assert result.score("rougel").value == approx(100 * expected)


@pytest.mark.parametrize(
    ("second", "third", "rouge", "bleu1", "f1", "notice"),
    [
        (["in May"], [NO_ANSWER], 100, 100, 100, None),
        (["in May"], [], 100, 100, 100, None),
        (["in May"], ["soon"], 100, 100, 80, None),
        (["in May"], None, 100, 100, 80, "missing-predictions"),
        (["in May"], ["no answer present"], 100, 100, 80, "abstains-in-words"),
        ([NO_ANSWER], [NO_ANSWER], 50, 100 * exp(1 - 4 / 2), 200 / 3, None),
        (None, [NO_ANSWER], 50, 100 * exp(1 - 4 / 2), 200 / 3, "missing-predictions"),
    ],
)
def test_no_answer(second, third, rouge, bleu1, f1, notice):
    result = nlpeval.qna(
        references=rows(["by boat"], ["in May"], [NO_ANSWER]),
        candidates=rows(["By boat"], second, third),
    )
    scores = [result.score(key).value for key in ("rougel", "bleu1", "f1")]
    assert scores == approx([rouge, bleu1, f1])
    assert [told.code for told in result.notices] == ([notice] if notice else [])


def test_the_v2_data_file_and_its_well_formed_answers(write):
    columns = {
        "query_id": [7, 8],
        "query": ["who rows", "how many oars"],
        "query_type": ["PERSON", "NUMERIC"],
        "answers": [["Ann"], ["two"]],
        "wellFormedAnswers": [["Ann rows."], "[]"],
    }
    by_row = {name: dict(enumerate(cells)) for name, cells in columns.items()}
    data = {
        "references": write("dev.json", json.dumps(by_row)),
        "candidates": [{"query_id": 7, "answers": ["ann rows ."]}, {"query_id": 8, "answers": "x"}],
    }
    well_formed = nlpeval.qna(**data, well_formed=True)
    assert well_formed.score().value == approx(100)
    assert not any(notice.severity == "warning" for notice in well_formed.notices)
    assert well_formed.evaluation.readings[0].left_out == {"no well-formed answer": 1}
    slices = nlpeval.qna(**data).slices("query_type")
    rouge = (1 + 1.2**2) / 3 / (1 + 1.2**2 / 3)
    assert dict(slices[["slice", "value"]].values) == approx({"PERSON": 100 * rouge, "NUMERIC": 0})


def test_a_candidate_has_one_answer():
    with pytest.raises(nlpeval.InputError, match="several answers"):
        nlpeval.qna(references=rows(["a"]), candidates=rows(["a", "b"]))


@pytest.mark.parametrize("name", ["ground_truth", "reference"])
def test_ragas_names_for_the_gold_answer_come_before_answer(name):
    table = [
        {"question": "who rows the boat", "answer": "Ann", name: "Ann"},
        {"question": "how many oars are there", "answer": "six", name: "two"},
    ]
    assert nlpeval.qna(references=table, candidates=table).score().value == approx(50)


@pytest.mark.parametrize(
    ("cell", "selected"),
    [
        ([{"passage_text": "a", "is_selected": "0"}, {"passage_text": "b", "is_selected": "1"}], 1),
        ({"passage_text": ["a", "b"], "is_selected": ["0", "1"]}, 1),
        ({"passage_text": ["a", "b"]}, None),
        ("['a', 'b']", None),
    ],
)
def test_each_layout_of_passages(cell, selected):
    assert list(passages_in(cell)) == [("a", False), ("b", selected == 1)]
