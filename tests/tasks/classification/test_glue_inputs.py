"""What is no label, files that do not belong together, and the layouts that tools write."""

import json
from random import Random

import numpy as np
import pandas as pd
import pytest
from scipy.stats import pearsonr
from sklearn.metrics import f1_score, matthews_corrcoef

import nlpeval
from nlpeval import InputError
from nlpeval.core.bundle import bundled
from nlpeval.core.files import File
from nlpeval.tasks.arguments import sample_request
from nlpeval.tasks.classification.task import CLASSIFY, GLUE_TASKS
from nlpeval.utils.cache import Cache

approx = pytest.approx
NLI = ["entailment", "neutral", "contradiction"]
SENTIMENT = ["negative", "positive"]
REFUSAL = "I cannot determine that."


def run(task, **arguments):
    return nlpeval.classify(**arguments) if task == "classify" else nlpeval.glue(task, **arguments)


def values(result, system=0):
    scores = result.to_dict()["systems"][system]["scores"]
    return {key: score["value"] for key, score in scores.items()}


def told(result):
    return {notice.code: notice for notice in result.notices}


def warned(result):
    return {notice.code: notice for notice in result.notices if notice.severity == "warning"}


def noisy(names, size, seed=0):
    """Gold labels, and predictions that are mostly right."""
    random = Random(seed)
    gold = random.choices(names, k=size)
    return gold, [random.choice(names) if random.random() < 0.3 else label for label in gold]


def numbered(labels, name="prediction"):
    return [{"idx": n, name: label} for n, label in enumerate(labels)]


def shuffled(frame, seed):
    return frame.sample(frac=1, random_state=seed).reset_index(drop=True)


def sample(task, name):
    return bundled("data", "glue", task, f"{name}.jsonl")


@pytest.mark.parametrize("task", ["mnli", "classify"])
@pytest.mark.parametrize("mark", [-1, "-", "", None, -100, "N/A"])
@pytest.mark.parametrize("names", [(0, 1, 2), NLI])
@pytest.mark.parametrize("layout", ["all rows", "labelled rows", "labelled ids", "beside"])
def test_rows_without_a_gold_label_are_left_out(task, mark, names, layout):
    gold = [names[0], names[1], names[2], mark, names[0], names[1]]
    guesses = [names[n] for n in (0, 1, 2, 1, 0, 2)]
    predictions = {
        "all rows": guesses,
        "labelled rows": guesses[:3] + guesses[4:],
        "labelled ids": [row for row in numbered(guesses) if row["idx"] != 3],
    }.get(layout)
    if layout == "beside":
        gold = [{"label": a, "prediction": b} for a, b in zip(gold, guesses, strict=True)]
    result = run(task, gold=gold, predictions=predictions)
    assert result.score().value == 80
    assert list(result.examples()["id"]) == list("01245")
    assert list(warned(result)) == ["unlabelled-rows"]
    assert "1 of 6" in warned(result)["unlabelled-rows"].message
    reading = result.evaluation.readings[0]
    assert (reading.rows, reading.left_out) == (5, {"no label": 1})


@pytest.mark.parametrize(
    ("gold", "predictions", "labels"),
    [
        ([-1, 0, 1, 1], [-1, 0, 1, 0], None),
        ([-1, 1, 1, 1], [1, 1, 1, 1], None),
        ([-2, -1, 0, 1], [-2, 0, 0, 1], None),
        (["-", "+", "0", "+"], ["-", "+", "0", "0"], None),
        ([-1, 0, 1, 1], [0, 0, 1, 1], [-1, 0, 1]),
        ([-1, 0, 1, 1], np.eye(3)[[0, 1, 2, 1]], None),
        ([-1, 1, 1, 1], [0, 1, 1, 0], [-1, 1]),
        ([1, 2, 3, 3], [0, 1, 2, 1], [1, 2, 3]),
    ],
)
def test_a_real_class_stays_one(gold, predictions, labels):
    result = nlpeval.classify(gold=gold, predictions=predictions, labels=labels)
    assert (result.score().value, len(result.examples())) == (75, 4)


@pytest.mark.parametrize("stray", [REFUSAL, "", "unsure", "-1", "7"])
def test_a_prediction_that_is_no_label_is_wrong_in_every_measure(stray):
    gold, guesses = noisy(SENTIMENT, 300)
    guesses[10:25] = [stray] * 15
    result = nlpeval.classify(gold=gold, predictions=guesses)
    pairs = list(zip(gold, guesses, strict=True))
    as_errors = [b if b in SENTIMENT else SENTIMENT[a == "negative"] for a, b in pairs]
    assert values(result) == approx(
        {
            "accuracy": 100 * np.mean([a == b for a, b in pairs]),
            "macro_f1": 100 * f1_score(gold, guesses, labels=SENTIMENT, average="macro"),
            "mcc": 100 * matthews_corrcoef(gold, guesses),
            "f1": 100 * f1_score(gold, as_errors, pos_label="positive"),
        }
    )
    assert "15 of 300" in warned(result)["not-a-label"].message
    matrix = result.sections("confusion")[0].table
    assert sorted(matrix["label"]) == SENTIMENT
    assert matrix["(no label)"].sum() == 15


@pytest.mark.parametrize("test", ["bootstrap", "randomisation"])
def test_systems_with_and_without_such_predictions_are_compared(test):
    gold, guesses = noisy(NLI, 100)
    systems = {"a": guesses, "b": [REFUSAL] * 40 + guesses[40:], "c": ["?", *guesses[1:]]}
    result = nlpeval.classify(gold=gold, predictions=systems, test=test)
    assert result.score("mcc", "b").p < 0.01
    assert result.score("macro_f1", "b").p < 0.01
    assert [notice.code for notice in result.notices] == ["not-a-label"]


def test_no_label_in_pairs_questions_numbers_and_probabilities():
    pairs = nlpeval.glue("ax-g", gold=[0, 0, 1, 1], predictions=["?", "?", 1, 1])
    assert values(pairs) == {"accuracy": 50, "parity": 50}
    assert len(nlpeval.glue("ax-g", gold=[0, -1, 1, 1], predictions=[0, 0, 1, 0]).examples()) == 1
    options = [
        {"idx": {"paragraph": 0, "question": n // 2, "answer": n}, "prediction": guess}
        for n, guess in enumerate([1, 0, 1, REFUSAL])
    ]
    questions = nlpeval.glue("multirc", gold=[1, 0, 1, 0], predictions=options)
    assert values(questions) == approx({"f1": 80, "exact": 50})
    numbers = nlpeval.glue("stsb", gold=[0, 2, -1, 3, 5], predictions=[1, "Score: 2.5", 3, 4, ""])
    expected = 100 * pearsonr([0, 2, 3, 5], [1, 2.5, 4, 1]).statistic
    assert numbers.score().value == approx(expected)
    assert warned(numbers).keys() == {"unlabelled-rows", "not-a-label"}
    scores = [None, [0.1, 0.9], [0.9, 0.1], [float("nan")] * 2]
    assert nlpeval.glue("sst2", gold=[0, 1, 0, 0], predictions=scores).score().value == 50


@pytest.mark.parametrize("task", ["sst2", "stsb", "classify"])
def test_predictions_that_are_nearly_all_no_label_are_refused(task):
    with pytest.raises(InputError, match="19 of 20"):
        run(task, gold=[0, 1] * 10, predictions=[REFUSAL] * 19 + ["1"])


@pytest.mark.parametrize(
    ("task", "text", "label"),
    [
        ("sst2", "**negative**", "negative"),
        ("sst2", "The sentiment is positive", "positive"),
        ("sst2", "Positive. It does not drag.", "positive"),
        ("sst2", "Label: 1", "positive"),
        ("sst2", "not positive", None),
        ("sst2", "It isn’t very positive", None),
        ("sst2", "non-negative", None),
        ("sst2", "Positive? Hardly.", None),
        ("sst2", "positive or negative", None),
        ("sst2", "positively awful", None),
        ("rte", "This is not entailment.", "not_entailment"),
        ("rte", "There is no entailment", None),
        ("mnli", "not entailment", None),
        ("cola", "It is unacceptable", "unacceptable"),
        ("boolq", "No, it does not.", "false"),
        ("boolq", "There is no way to tell", None),
        ("copa", "I pick choice 2", "choice2"),
        ("copa", "Option 1", None),
    ],
)
def test_text_that_names_one_label(task, text, label):
    result = nlpeval.glue(task, gold=[0, 1, 0], predictions=[text, "1", "0"])
    assert result.examples()["prediction"][0] == (label or "(no label)")
    assert "1 of 3" in told(result)["label-in-text" if label else "not-a-label"].message


@pytest.mark.parametrize("task", ["sst2", "classify"])
def test_markup(task):
    guesses = [f"<think>negative or positive?</think>{label}" for label in SENTIMENT]
    assert run(task, gold=SENTIMENT, predictions=guesses).score().value == 100
    with pytest.raises(InputError, match="2 of 2"):
        run(task, gold=SENTIMENT, predictions=guesses, keep_markup=True)


def test_an_assumed_order_is_told():
    result = nlpeval.glue("mnli", gold=[{"idx": n, "label": n, "pred": n} for n in range(3)])
    assert "2 as contradiction" in told(result)["assumed-order"].message
    assert not nlpeval.glue("mnli", gold=NLI, predictions=NLI).notices


def test_an_absent_class_is_named():
    result = nlpeval.glue("cb", gold=NLI[::2], predictions=NLI[::2])
    assert result.score("f1").value == approx(200 / 3)
    assert "“neutral”" in warned(result)["absent-class"].message


@pytest.mark.parametrize("task", ["mnli", "stsb", "classify", "record"])
def test_shuffled_and_shifted_lines(task):
    names = {"stsb": range(6), "record": [f"name{n}" for n in range(50)]}.get(task, NLI)
    gold, guesses = noisy(list(names), 300)
    if task == "record":
        gold = [{"query": "@placeholder", "answers": [name]} for name in gold]
    assert not warned(run(task, gold=gold, predictions=guesses))
    shuffled = Random(1).sample(guesses, 300)
    if task != "record":  # Its answers show which rows they belong to, which is a question.
        assert list(warned(run(task, gold=gold, predictions=shuffled))) == ["chance-agreement"]
    with pytest.raises(InputError, match="shifted-rows"):
        run(task, gold=gold, predictions=guesses[:1] + guesses[:-1])


def test_real_ids_prove_the_pairing_of_a_model_at_chance():
    gold = [{"id": f"q{n}", "label": n % 2} for n in range(400)]
    guesses = {f"q{n}": n // 2 % 2 for n in range(400)}
    assert not warned(nlpeval.classify(gold=gold, predictions=guesses))


def test_record_as_hugging_faces_metric_takes_it():
    ids = [{"idx": {"passage": 0, "query": n}} for n in range(2)]
    gold = [each | {"answers": ["New York City"]} for each in ids]
    guesses = [ids[1] | {"prediction_text": "New York"}, ids[0] | {"prediction_text": "Leeds"}]
    assert values(nlpeval.glue("record", gold=gold, predictions=guesses)) == {"f1": 40, "exact": 0}


@pytest.mark.parametrize("layout", ["top", "top_k", "zero-shot", "in a cell"])
def test_the_records_of_a_pipeline(layout, write):
    ranked = [
        [{"label": "NEGATIVE", "score": 1 - p}, {"label": "POSITIVE", "score": p}]
        for p in (0.25, 0.75, 0.875, 0.125)
    ]
    predictions = {
        "top": [max(each, key=lambda choice: choice["score"]) for each in ranked],
        "top_k": write("a.jsonl", "\n".join(map(json.dumps, ranked))),
        "zero-shot": [
            {"sequence": "a", "labels": SENTIMENT, "scores": [each["score"] for each in choices]}
            for choices in ranked
        ],
        "in a cell": write("a.csv", pd.DataFrame({"prediction": ranked}).to_csv()),
    }[layout]
    result = nlpeval.glue("sst2", gold=[0, 1, 1, 1], predictions=predictions)
    assert result.score().value == 75
    assert list(result.examples()["confidence"]) == [0.75, 0.75, 0.875, 0.875]


@pytest.mark.parametrize("task", ["mnli", "stsb", "classify"])
@pytest.mark.parametrize("models", [["t5-small"], ["t5-small", "flan-t5-base"]])
def test_our_examples_given_back(cli, tmp_path, task, models):
    folder, path = "sst2" if task == "classify" else task, tmp_path / "examples.csv"
    command = ["classify"] if task == "classify" else ["glue", task]
    files = [sample(folder, name) for name in ("gold", *models)]
    first = cli.json(*command, *files, "--examples", path)
    pd.read_csv(path).assign(p_checked=[0, 1] * 75).to_csv(path, index=False)
    result = run(task, gold=path)
    assert result.evaluation.system_names == (models if len(models) > 1 else ["prediction"])
    for place, system in enumerate(first["systems"]):
        expected = {key: score["value"] for key, score in system["scores"].items()}
        assert values(result, place) == approx(expected)
    features = list(result.evaluation.features)
    assert "p_checked" in features
    assert not [name for name in features if name.endswith(("accuracy", "mae", "confidence"))]


@pytest.mark.parametrize("task", ["ax-g", "multirc", "record"])
def test_our_examples_given_back_where_a_row_has_parts(task):
    gold, guesses = [0, 0, 1, 1], [0, REFUSAL, 1, 1]
    if task == "multirc":
        ids = [{"paragraph": 0, "question": n // 2, "answer": n} for n in range(4)]
        gold = [{"idx": idx, "label": label} for idx, label in zip(ids, gold, strict=True)]
    elif task == "record":
        gold, guesses = [{"query": "q", "answers": ["a b", "c"]}] * 2, ["c", "d"]
    first = nlpeval.glue(task, gold=gold, predictions=guesses)
    assert values(nlpeval.glue(task, gold=first.examples())) == values(first)


@pytest.mark.parametrize("names", [("idx", "idx"), ("key", "key"), ("idx", "key"), ("key", "idx")])
@pytest.mark.parametrize("column", ["prediction", "label", "probabilities", "bert"])
@pytest.mark.parametrize("spelt", ["q{}", "{}"])
def test_the_key_is_found_by_its_values(names, column, spelt):
    gold, guesses = noisy([0, 1], 60)
    cells = [[1 - n, n] for n in guesses] if column == "probabilities" else guesses
    ids = [spelt.format(n) for n in range(60)]
    result = nlpeval.glue(
        "sst2",
        gold=shuffled(pd.DataFrame({"label": gold, names[0]: ids}), 0),
        predictions=shuffled(pd.DataFrame({column: cells, names[1]: ids}), 1),
    )
    assert result.score().value == approx(100 * np.mean(np.equal(gold, guesses)))
    assert result.evaluation.readings[1].roles["id"] == (names[1],)


def test_each_system_has_its_own_columns():
    table = pd.DataFrame({"x": [0, 1, 1], "y": [1, 1, 1]})
    gold, systems = pd.DataFrame({"truth2": [0, 1, 1]}), {"a": table, "b": table}
    shared = nlpeval.classify(
        gold=gold, predictions=systems, columns={"label": "truth2", "prediction": "x"}
    )
    assert shared.score("accuracy", "b").value == 100
    columns = {"a": {"prediction": "x"}, "b": {"prediction": "y"}}
    result = nlpeval.classify(gold=[0, 1, 1], predictions=systems, columns=columns)
    assert [result.score("accuracy", name).value for name in "ab"] == approx([100, 200 / 3])
    readings = result.evaluation.readings
    assert [(each.system, each.roles.get("prediction")) for each in readings[1:]] == [
        ("a", ("x",)),
        ("b", ("y",)),
    ]


def lines(name, labels):
    return File.from_text(name, "".join(f"{label}\n" for label in labels * 10))


def test_all_takes_a_label_order_for_each_system():
    two = ["entailment", "not_entailment"]
    gold = [lines("MNLI-m.txt", NLI), lines("RTE.txt", two), lines("WNLI.txt", two)]
    systems = {
        "a": [lines("MNLI-m.txt", "012"), lines("RTE.txt", "01"), lines("WNLI.txt", "10")],
        "b": [lines("MNLI-m.txt", "120"), lines("RTE.txt", "10"), lines("WNLI.txt", "10")],
    }
    first = nlpeval.glue("all", gold=gold, predictions=systems, accept="label-order")
    assert "MNLI mismatched" in warned(first)["average"].message
    assert [each.system for each in first.evaluation.readings] == [None] * 3 + [*"aaabbb"]
    labels = {}
    for title in ("MNLI", "RTE"):  # Each answer keeps the earlier ones.
        with pytest.raises(InputError, match=title) as asked:
            nlpeval.glue("all", gold=gold, predictions=systems, labels=labels or None)
        remedy = asked.value.choices[0].remedy
        labels = {remedy.system: remedy.value}
    mended = nlpeval.glue("all", gold=gold, predictions=systems, labels=labels)
    assert [mended.score("average", name).value for name in "ab"] == approx([100, 100])
    by_names = {"b": "contradiction,entailment,neutral"}
    named = nlpeval.glue("all", gold=gold, predictions=systems, labels=by_names, accept="all")
    assert named.score("average", "b").value == approx(200 / 3)


def test_all_knows_loose_dev_files_by_their_columns():
    mnli = "genre\tsentence1\tsentence2\tgold_label\n{0}\ta\tb\tneutral\n{0}\tc\td\tentailment\n"
    pair = "index\tsentence1\tsentence2\tlabel\n0\ta\tb\t{}\n1\tc\td\t{}\n"
    dev = {
        "cola": "gj04\t1\t\tIt rains.\ngj04\t0\t*\tRains it.\n",
        "sst2": "sentence\tlabel\nfine\t1\ndull\t0\n",
        "mrpc": "Quality\t#1 ID\t#2 ID\t#1 String\t#2 String\n1\t1\t2\ta\tb\n0\t3\t4\tc\td\n",
        "rte": pair.format("not_entailment", "entailment"),
        "wnli": pair.format(1, 0),
        "mnli": mnli.format("slate"),
        "mnli-mm": mnli.format("letters"),
    }
    gold = [File.from_text("dev.tsv", text) for text in (*dev.values(), "a\tb\n")]
    predictions = [File.from_text(f"{task}.txt", "1\n0\n") for task in dev]
    result = nlpeval.glue("all", gold=gold, predictions=predictions)
    assert {key.partition("/")[0] for key in values(result)} == {"average", *dev}
    assert result.score().value == approx(100)
    assert list(warned(result)) == ["unknown-task"]


@pytest.mark.parametrize(
    "task", [task for task in (*GLUE_TASKS, CLASSIFY) if task.samples], ids=lambda task: task.name
)
def test_no_sample_gives_a_warning(task):
    assert not warned(task.run(sample_request(task, task.samples[0]), Cache()))


def test_the_sample_for_gaps_has_its_label_order():
    result = CLASSIFY.run(sample_request(CLASSIFY, CLASSIFY.samples[0]), Cache())
    scores = [measure.value() for measure in result.evaluation.measures()]
    assert scores == approx([60.67, 79.33, 90.67], abs=0.005)


@pytest.mark.parametrize(
    ("gold", "guesses"),
    [([0, 2, 2, 0], [0, 1, 2, 0]), ([1] * 5, [0, 0, 0, 0, 1]), ([*range(10)], [*range(9), 10])],
)
def test_an_integer_that_the_numbering_implies_is_a_class(gold, guesses):
    result = nlpeval.classify(gold=gold, predictions=guesses)
    assert result.score("macro_f1").value == approx(100 * f1_score(gold, guesses, average="macro"))
    assert "absent-class" in warned(result)


@pytest.mark.parametrize(
    "columns",
    [
        {"a": [0, 0, 0], "b": [-1.5, 2.5, -0.3]},
        {"b": [0, 4, 1], "a": [5, 1, 2], "noise": [0.5, 0.25, 0.75]},
        {"bert": list("aba"), "noise": [0.5, 0.25, 0.75]},
        {"bert": list("aba"), "seed": [1, 1, 1]},
    ],
)
def test_columns_whose_names_tell_no_role(columns):
    result = nlpeval.classify(gold=list("abb"), predictions=pd.DataFrame(columns))
    assert result.score().value == approx(200 / 3)


@pytest.mark.parametrize("models", [["t5-small"], ["t5-small", "flan-t5-base"]])
def test_the_examples_of_all_tasks_given_back(models, write):
    tasks = ("sst2", "stsb", "mrpc")
    first = nlpeval.glue(
        "all",
        gold=[sample(task, "gold") for task in tasks],
        predictions={model: [sample(task, model) for task in tasks] for model in models},
    )
    table = first.examples().assign(checked=[0, 1] * 225).sample(frac=1, random_state=0)
    result = nlpeval.glue("all", gold=write("examples.csv", table.to_csv(index=False)))
    assert values(result, -1) == approx(values(first, -1))
    assert "checked" in result.evaluation.features
    assert not warned(result)
    with pytest.raises(InputError, match="Add the predictions"):
        nlpeval.glue("all", gold=sample("sst2", "gold"))


def test_all_keeps_each_tasks_output_checks():
    gold = [File.from_text("SST-2.txt", "0\n1\n"), File.from_text("STS-B.txt", "1\n2\n3\n4\n")]
    numbers = "index,prediction\n0,3.5\n1,Similarity: 4\n2,\n3,quite alike\n"
    predictions = [File.from_text("SST-2.txt", "unsure\n1\n"), File.from_text("STS-B.csv", numbers)]
    evaluation = nlpeval.glue("all", gold=gold, predictions=predictions).evaluation
    flags = evaluation.flagged(evaluation.system())
    rows = {code: np.flatnonzero(mask).tolist() for code, mask in flags.items()}
    assert rows == {"blank": [4], "no-valid-label": [0, 5]}


def test_the_average_counts_only_the_rows_that_are_in_it():
    files = [lines("SST-2.txt", SENTIMENT), lines("AX.txt", NLI)]
    [system] = nlpeval.glue("all", gold=files, predictions=files).to_dict()["systems"]
    assert (system["scores"]["average"]["examples"], system["scores"]["average"]["sets"]) == (
        20,
        ["sst2"],
    )
