"""A nested field is chosen by its path, in every task."""

import json

import pytest

import nlpeval

RIGHT_HALF = {
    "classify": (
        {"gold": [{"label": "a"}, {"label": "b"}]},
        [{"prediction": "a"}, {"prediction": "a"}],
    ),
    "glue": (
        {"gold": [{"sentence": "fine", "label": 1}, {"sentence": "dull", "label": 0}]},
        [{"prediction": 1}, {"prediction": 1}],
    ),
    "squad": (
        {
            "gold": [
                {"id": "x", "question": "Who?", "context": "Ann ran.", "answers": ["Ann"]},
                {"id": "y", "question": "When?", "context": "At noon.", "answers": ["noon"]},
            ]
        },
        [{"id": "y", "prediction": "never"}, {"id": "x", "prediction": "Ann"}],
    ),
    "qna": (
        {"references": [{"id": "x", "answers": ["a red hat"]}, {"id": "y", "answers": ["two"]}]},
        [{"id": "y", "prediction": "nine"}, {"id": "x", "prediction": "a red hat"}],
    ),
    "keyphrases": (
        {"gold": [{"id": "x", "keyphrases": ["tea"]}, {"id": "y", "keyphrases": ["jam"]}]},
        [{"id": "y", "prediction": ["oil"]}, {"id": "x", "prediction": ["tea"]}],
    ),
    "rank": (
        {"qrels": [{"query": query, "document": "d", "grade": 1} for query in "xy"]},
        [{"query": "x", "document": "d", "score": 1}, {"query": "y", "document": "e", "score": 1}],
    ),
    "score": (
        {"references": [{"id": "x", "reference": "a b c d"}, {"id": "y", "reference": "e f g h"}]},
        [{"id": "y", "candidate": "i j k l"}, {"id": "x", "candidate": "a b c d"}],
    ),
}
OUTPUTS = {"rank": "runs", "score": "candidates", "qna": "candidates"}


@pytest.mark.parametrize("task", RIGHT_HALF)
def test_every_role_can_be_a_nested_field(write, task):
    gold, outputs = RIGHT_HALF[task]
    records = {**gold, OUTPUTS.get(task, "predictions"): outputs}
    files = {
        slot: write(f"{slot}.jsonl", "".join(json.dumps({"doc": row}) + "\n" for row in rows))
        for slot, rows in records.items()
    }
    columns = {role: f"doc.{role}" for rows in records.values() for role in rows[0]}
    member = {"task": "sst2"} if task == "glue" else {}
    result = getattr(nlpeval, task)(**member, **files, columns=columns)
    assert result.score("f1@1" if task == "keyphrases" else None).value == pytest.approx(
        0.5 if task == "rank" else 50
    )


ROWS = [
    {"doc": {"topic": "ab"[n % 2], "text": f"w{n} x y z"}, "out": {"text": f"w{n} x", "q": n}}
    for n in range(8)
]
TEXTS = {"candidate": "out.text", "reference": "doc.text"}


def test_a_nested_field_is_a_metric_a_slice_and_a_cluster():
    result = nlpeval.score(candidates=ROWS, columns=TEXTS, metrics="out.q", cluster="doc.topic")
    assert result.where("doc.topic = b").score().value == (1 + 3 + 5 + 7) / 4
    assert len(set(result.evaluation.measures()[0].clusters)) == 2
    assert not result.evaluation.features["doc.topic"].searchable


@pytest.mark.parametrize(
    ("study", "rows"),
    [
        (
            "correlate",
            [
                {"candidate": "a b c d"[: n + 1], "reference": "a b c d", "human": n}
                for n in range(7)
            ],
        ),
        ("bias", [{"pair": n // 2, "group": "ab"[n % 2], "output": n % 3} for n in range(8)]),
    ],
)
def test_a_study_reads_nested_rows_as_it_reads_flat_ones(study, rows):
    run = getattr(nlpeval, study)
    nested = run([{"doc": row} for row in rows], columns={role: f"doc.{role}" for role in rows[0]})
    assert str(nested).splitlines()[:4] == str(run(rows)).splitlines()[:4]
