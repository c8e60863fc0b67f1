"""Each task's output checks, through its public function."""

import numpy as np

import nlpeval

PASSAGE = "The ferry to Skarvik leaves at noon, and the crossing takes about two hours in summer."
QUESTION = "When does the ferry leave?"


def codes(result):
    """For each row, the code that flags it, if any."""
    evaluation = result.evaluation
    found = [None] * len(evaluation)
    for code, rows in evaluation.flagged(evaluation.system()).items():
        for row in np.flatnonzero(rows):
            assert found[row] is None
            found[row] = code
    return found


def squad(answers, *, version_2):
    wanted = [["at noon"]] * len(answers) + [[] if version_2 else ["at noon"]]
    gold = [
        {"id": f"q{n}", "question": QUESTION, "context": PASSAGE, "answers": {"text": texts}}
        for n, texts in enumerate(wanted)
    ]
    given = {f"q{n}": text for n, text in enumerate([*answers, "noon"]) if text is not None}
    return codes(nlpeval.squad(gold=gold, predictions=given, keep_markup=True))[:-1]


def test_generation():
    result = nlpeval.score(
        candidates=["Die Fähre kommt.", "", "The baker sells warm bread."],
        references=["Die Fähre kommt an.", "Es regnet.", "Der Bäcker verkauft warmes Brot."],
        source=["The ferry arrives.", "It rains.", "The baker sells warm bread."],
    )
    assert codes(result) == [None, "blank", "copy"]


def test_squad():
    expected = {
        "at noon": None,
        "the crossing takes about two hours in summer": None,  # Wrong, but a span like any other.
        "midday": None,
        "": "blank",
        PASSAGE: "copy",
        QUESTION: "copy",
        "noon " * 9: "looping",
        "The answer is noon": "commentary",
        "Laut dem Text fährt sie at noon": "commentary",
        "at noon</s>": "markup",
    }
    assert squad(list(expected), version_2=False) == list(expected.values())


def test_an_abstention_is_no_fault_but_a_missing_answer_is():
    assert squad(["", None, "noon"], version_2=True) == [None, "blank", None]


def test_qna():
    expected = {
        "The ferry fare is five euros, though it can be a good deal more in summer.": None,
        "No Answer Present.": None,
        "": "blank",
        "five euros " * 6: "looping",
        "I cannot answer that from these passages.": "commentary",
        "<pad> five euros": "markup",
    }
    rows = list(enumerate(expected))
    result = nlpeval.qna(
        references=[{"query_id": n, "query": "ferry fare", "answers": ["5 €"]} for n, _ in rows],
        candidates=[{"query_id": n, "answers": [text]} for n, text in rows],
        keep_markup=True,
    )
    assert codes(result) == list(expected.values())


def test_keyphrases():
    expected = [
        (["ferry", "ferry crossing", "boat"], None),
        ([], "blank"),
        ([PASSAGE], "copy"),
        (["ferry " * 9], "looping"),
        (["Here are the key phrases: ferry", "noon"], "commentary"),
        (["<b>ferry</b>", "noon"], "markup"),
    ]
    rows = list(enumerate(expected))
    result = nlpeval.keyphrases(
        gold=[{"url": f"u{n}", "text": PASSAGE, "KeyPhrases": ["ferry"]} for n, _ in rows],
        predictions=[{"url": f"u{n}", "KeyPhrases": phrases} for n, (phrases, _) in rows],
    )
    assert codes(result) == [code for _, code in expected]


def test_labels():
    expected = {
        "positive": None,
        "negative": None,
        "It is negative.": None,
        "": "blank",
        "positive or negative": "no-valid-label",
    }
    gold = [{"sentence": f"Film {n}.", "label": "positive"} for n in range(len(expected))]
    predictions = [{"prediction": text} for text in expected]
    result = nlpeval.glue("sst2", gold=gold, predictions=predictions)
    assert codes(result) == list(expected.values())
