import csv
import json
import shutil
from collections import Counter
from dataclasses import replace
from functools import partial
from random import Random
from statistics import fmean

import numpy as np
import pytest
from scipy.stats import pearsonr, spearmanr
from sklearn.metrics import accuracy_score, f1_score, matthews_corrcoef

import nlpeval
from nlpeval import InputError
from nlpeval.analysis.focus import Focus
from nlpeval.tasks.classification.views.explanation import explain_label

approx = pytest.approx
NLI = ["entailment", "neutral", "contradiction"]
TWO_WAY = ["entailment", "not_entailment"]
BERT_ORDER = ["contradiction", "entailment", "neutral"]
ORACLES = {
    "accuracy": accuracy_score,
    "mcc": matthews_corrcoef,
    "f1": lambda a, b: f1_score(a, b, average="macro" if max(a) > 1 else "binary"),
    "pearson": lambda a, b: pearsonr(a, b).statistic,
    "spearman": lambda a, b: spearmanr(a, b).statistic,
}


def values(result, system=0):
    scores = result.to_dict()["systems"][system]["scores"]
    return {key: score["value"] for key, score in scores.items()}


def told(result):
    return {notice.code: notice for notice in result.notices}


def records(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        if path.suffix == ".jsonl":
            return [json.loads(line) for line in file]
        names = ["source", "label", "mark", "sentence"] if "CoLA" in path.parts else None
        return list(csv.DictReader(file, names, delimiter="\t", quoting=csv.QUOTE_NONE))


def json_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def leaderboard_tsv(labels):
    return "index\tprediction\n" + "".join(f"{n}\t{label}\n" for n, label in enumerate(labels))


def labelled(labels):
    return [{"idx": n, "label": label} for n, label in enumerate(labels)]


@pytest.mark.parametrize(
    ("seed", "kind", "accuracy", "mcc"),
    [
        (1, "labels", 84.849720, 77.299245),
        (1, "logits", 84.849720, 77.299245),
        (2, "labels", 84.839531, 77.303637),
    ],
)
def test_mnli_figures(shared, seed, kind, accuracy, mcc):
    data = {
        "gold": shared / "glue/MNLI/dev_matched.5col.tsv",
        "predictions": shared / f"glue/predictions/mnli-m.bert-base.seed{seed}.{kind}.json",
    }
    assert nlpeval.glue("mnli", **data, labels=BERT_ORDER).score().value == approx(accuracy)
    assert nlpeval.classify(**data, labels=BERT_ORDER).score("mcc").value == approx(mcc)
    with pytest.raises(InputError) as asked:
        nlpeval.glue("mnli", **data)
    assert [each.remedy.value for each in asked.value.choices] == [
        tuple(BERT_ORDER),
        ("label-order",),
    ]
    misread = nlpeval.glue("mnli", **data, accept="label-order")
    assert seed == 2 or misread.score().value == approx(6.36, abs=0.005)
    assert told(misread)["label-order"].remedy.value == tuple(BERT_ORDER)


SST2 = ("sst2", "glue/SST-2/test.labelled.tsv")
AX_B, AX_G = ("ax-b", "superglue/AX-b/AX-b.jsonl"), ("ax-g", "superglue/AX-g/AX-g.jsonl")


@pytest.mark.parametrize(
    ("task", "gold", "predictions", "expected"),
    [
        (*SST2, "sst2-test.cnn.txt", {"accuracy": 85.722131}),
        (*SST2, "sst2-test.lstm.txt", {"accuracy": 88.028556}),
        (*AX_B, "AX-b.bart-mam200-mnli.jsonl", {"mcc": 52.975596, "accuracy": 76.086957}),
        (*AX_B, "AX-b.bart-prefix.jsonl", {"mcc": 17.665377, "accuracy": 53.351449}),
        (*AX_G, "AX-g.bart-mam200-mnli.jsonl", {"accuracy": 65.168539, "parity": 92.134831}),
        (*AX_G, "AX-g.bart-prefix.jsonl", {"accuracy": 50.561798, "parity": 100}),
    ],
)
def test_figures_of_real_predictions(cli, shared, task, gold, predictions, expected):
    path = shared / gold.split("/")[0] / "predictions" / predictions
    scores = cli.json("glue", task, shared / gold, path)["systems"][0]["scores"]
    assert {key: score["value"] for key, score in scores.items()} == approx(expected)


def test_diagnostic_figures_by_category(shared):
    result = nlpeval.glue(
        "ax",
        gold=shared / "glue/diagnostic/diagnostic-full.tsv",
        predictions=shared / "glue/submission-format/AX.tsv",
    )
    assert values(result) == approx({"mcc": 9.2452976, "accuracy": 43.75})
    assert {s.slice: (s.examples, s.value) for s in result.slices("category").itertuples()} == {
        "Lexical Semantics": (368, approx(6.1129655)),
        "Predicate-Argument Structure": (424, approx(13.4307792)),
        "Logic": (364, approx(4.8556498)),
        "Knowledge": (284, approx(10.3667303)),
    }
    fine = ("Lexical Semantics", "Predicate-Argument Structure", "Logic", "Knowledge")
    assert [len(result.slices(name)) for name in fine] == [7, 12, 12, 2]


@pytest.mark.parametrize(
    ("task", "metric", "expected"),
    [
        ("cola", "mcc", [56.4076, 62.3610, 61.8064, 65.3197, 56.0449]),
        ("mnli-m", "accuracy", [82.6667, 82.6667, 84, 88, 89.3333]),
        ("mnli-mm", "accuracy", [82.6667, 88, 88, 90.6667, 81.3333]),
        ("mrpc", "accuracy", [90, 92, 90, 92, 66]),
        ("mrpc", "f1", [89.7959, 91.6667, 90.5660, 92, 72.1311]),
        ("qnli", "accuracy", [84, 90, 92, 94, 84]),
        ("qqp", "accuracy", [80, 88, 84, 90, 78]),
        ("qqp", "f1", [80, 88.4615, 84, 89.3617, 79.2453]),
        ("rte", "accuracy", [70, 82, 78, 84, 88]),
        ("sst2", "accuracy", [88, 96, 96, 96]),
        ("stsb", "pearson", [83.0418, 88.2603, 90.2164, 92.8472, 80.9139]),
        ("stsb", "spearman", [81.8579, 86.8462, 89.1445, 91.0842, 72.4148]),
    ],
)
def test_figures_of_columns_beside_the_gold(shared, task, metric, expected):
    models = ("bert-base", "bert-large", "roberta-base", "roberta-large", "ChatGPT")
    names = [f"pred_{model}" for model in models[: len(expected)]]
    result = nlpeval.glue(
        task,
        gold=shared / f"glue/predictions/chatgpt-vs-bert/{task}-dev.csv",
        columns={"prediction": names} if task == "sst2" else None,  # Its last column holds 0.5.
    )
    assert [result.score(metric, name).value for name in names] == approx(expected, abs=1e-4)


@pytest.mark.parametrize("layout", ["leaderboard", "hugging face"])
@pytest.mark.parametrize(
    ("task", "file", "size", "column", "names", "metrics"),
    [  # `names` are the file's labels, in the order of Hugging Face's integers.
        ("cola", "CoLA/dev.tsv", 1043, "label", "01", "mcc"),
        ("sst2", "SST-2/dev.tsv", 872, "label", "01", "accuracy"),
        ("mrpc", "MRPC/dev.tsv", 408, "Quality", "01", "f1 accuracy"),
        ("stsb", "STS-B/dev.tsv", 1500, "score", None, "pearson spearman"),
        ("qqp", "QQP/dev.head9.tsv", 9, "is_duplicate", "01", "f1 accuracy"),
        ("qqp", "QQP/train.sample32.tsv", 32, "is_duplicate", "01", "f1 accuracy"),
        ("mnli", "MNLI/dev_matched.head2.tsv", 2, "gold_label", NLI, "accuracy"),
        ("mnli-mm", "MNLI/dev_mismatched.head2.tsv", 2, "gold_label", NLI, "accuracy"),
        ("mnli", "MNLI/train.sample48.tsv", 48, "gold_label", NLI, "accuracy"),
        ("mnli", "MNLI/dev_matched.5col.tsv", 9815, "gold_label", NLI, "accuracy"),
        ("qnli", "QNLI/dev.tsv", 2000, "label", TWO_WAY, "accuracy"),
        ("rte", "RTE/dev.tsv", 277, "label", TWO_WAY, "accuracy"),
        ("wnli", "WNLI/dev.tsv", 71, "label", "01", "accuracy"),
        ("ax", "diagnostic/diagnostic-full.tsv", 1104, "Label", NLI, "mcc"),
        ("boolq", "BoolQ/val.jsonl", 2000, "label", [False, True], "accuracy"),
        ("cb", "CB/val.jsonl", 56, "label", [NLI[0], NLI[2], NLI[1]], "accuracy f1"),
        ("copa", "COPA/val.jsonl", 100, "label", [0, 1], "accuracy"),
        ("rte", "RTE/val.jsonl", 277, "label", TWO_WAY, "accuracy"),
        ("wic", "WiC/val.jsonl", 638, "label", [False, True], "accuracy"),
        ("wsc", "WSC/val.jsonl", 104, "label", [False, True], "accuracy"),
        ("ax-b", "AX-b/AX-b.jsonl", 1104, "label", TWO_WAY, "mcc"),
    ],
)
def test_against_an_oracle(shared, write, layout, task, file, size, column, names, metrics):
    is_glue, random = file.endswith(".tsv"), Random(0)
    gold = shared / ("glue" if is_glue else "superglue") / file
    rows = records(gold)
    truth = [list(names).index(row[column]) if names else float(row[column]) for row in rows]
    guesses = [random.choice(truth) if random.random() < 0.4 else label for label in truth]
    spelled = [str(names[guess] if names else guess) for guess in guesses]
    if layout == "hugging face":
        gold, predictions = write("gold.jsonl", json_lines(labelled(truth))), guesses
    elif is_glue:
        predictions = write("system.tsv", leaderboard_tsv(spelled))
    else:
        lines = [
            {"idx": int(row["idx"]), "label": label}
            for row, label in zip(rows, spelled, strict=True)
        ]
        predictions = write("system.jsonl", json_lines(random.sample(lines, size)))
    result = nlpeval.glue(task, gold=gold, predictions=predictions)
    assert len(result.examples()) == size
    assert list(values(result))[: len(metrics.split())] == metrics.split()
    for metric in metrics.split():
        assert result.score(metric).value == approx(100 * ORACLES[metric](truth, guesses))


@pytest.mark.parametrize("layout", ["leaderboard", "hugging face"])
def test_multirc_against_an_oracle(shared, layout):
    gold, random = shared / "superglue/MultiRC/val.jsonl", Random(0)
    predictions, rows = records(gold), []
    for passage in predictions:
        for question in passage["passage"]["questions"]:
            for answer in question["answers"]:
                ids = {"paragraph": passage["idx"], "question": question["idx"]}
                rows.append({"idx": ids | {"answer": answer["idx"]}, "label": answer["label"]})
                rows[-1]["prediction"] = answer["label"] = answer["label"] ^ (random.random() < 0.2)
    truth, guesses = ([row[name] for row in rows] for name in ("label", "prediction"))
    failed = {row["idx"]["question"] for row in rows if row["label"] != row["prediction"]}
    if layout == "hugging face":
        gold = [{"idx": row["idx"], "label": row["label"]} for row in rows]
        predictions = [{"idx": row["idx"], "prediction": row["prediction"]} for row in rows]
    result = nlpeval.glue("multirc", gold=gold, predictions=predictions[::-1])
    assert (len(rows), len(result.examples())) == (4848, 953)
    expected = {"f1": 100 * f1_score(truth, guesses), "exact": 100 - 100 * len(failed) / 953}
    assert values(result) == approx(expected)


def test_a_multirc_question_belongs_to_its_paragraph():
    cells = [(0, 1, 1), (0, 0, 0), (1, 1, 1), (1, 0, 1)]
    rows = [
        {"idx": {"paragraph": p, "question": 0, "answer": n}, "label": label, "prediction": guess}
        for n, (p, label, guess) in enumerate(cells)
    ]
    assert values(nlpeval.glue("multirc", gold=rows)) == approx({"f1": 80, "exact": 50})


@pytest.mark.parametrize("layout", ["leaderboard", "hugging face"])
@pytest.mark.parametrize("name", ["train.fewglue32", "train.dev32", "val.head2"])
def test_record_against_arithmetic(shared, layout, name):
    gold = shared / f"superglue/ReCoRD/{name}.jsonl"
    queries = [query for passage in records(gold) for query in passage["qas"]]
    answers = [[answer["text"] for answer in query["answers"]] for query in queries]
    guesses = ["xyzzy" if n % 3 == 0 else texts[-1].upper() for n, texts in enumerate(answers)]
    predictions = [{"idx": q["idx"], "label": g} for q, g in zip(queries, guesses, strict=True)]
    if layout == "hugging face":
        ids = [{"idx": {"passage": 0, "query": query["idx"]}} for query in queries]
        gold = [i | {"query": "", "answers": texts} for i, texts in zip(ids, answers, strict=True)]
        predictions = [i | {"prediction_text": g} for i, g in zip(ids, guesses, strict=True)]
    result = nlpeval.glue("record", gold=gold, predictions=predictions[::-1])
    right = 100 * fmean(guess != "xyzzy" for guess in guesses)
    assert len(result.examples()) == len(queries)
    assert values(result) == approx({"f1": right, "exact": right})


def test_record_gives_partial_credit_and_none_for_a_missing_answer():
    gold = [{"idx": n, "query": "@placeholder won", "answers": ["New York City"]} for n in (0, 1)]
    result = nlpeval.glue("record", gold=gold, predictions=[{"idx": 0, "label": "New York"}])
    assert values(result) == approx({"f1": 80 / 2, "exact": 0})
    assert "missing-predictions" in told(result)


def test_ax_g_is_scored_in_pairs():
    result = nlpeval.glue("ax-g", gold=labelled([0, 0, 1, 1]), predictions=[1, 1, 0, 1])
    assert values(result) == {"accuracy": 25, "parity": 50}
    assert list(result.slices("label")["slice"]) == TWO_WAY
    with pytest.raises(InputError, match="ids 2 have no partner"):
        nlpeval.glue("ax-g", gold=labelled([0, 0, 1]), predictions=[0, 1, 1])


@pytest.mark.parametrize("task", ["mnli", "cb", "classify"])
@pytest.mark.parametrize("beside", [False, True])
@pytest.mark.parametrize("names", [(0, 1, 2), NLI])
@pytest.mark.parametrize("coding", [(2, 1, 0), (1, 2, 0)])
def test_the_advice_on_label_order_works(task, beside, names, coding):
    gold, predictions = labelled([*names] * 15), [*coding] * 15
    if beside:
        gold = [row | {"prediction": code} for row, code in zip(gold, predictions, strict=True)]
    data = {"gold": gold, "predictions": None if beside else predictions}

    def run(labels):
        if task == "classify":
            return nlpeval.classify(**data, labels=labels)
        return nlpeval.glue(task, **data, labels=labels)

    if task == "classify" and names == NLI:  # These need an order, which is then obeyed.
        remedy = told(run(NLI))["label-order"].remedy
    else:
        with pytest.raises(InputError) as asked:
            run(None)
        remedy = asked.value.choices[0].remedy
    assert remedy.system == (None if beside else "system")
    mended = run(remedy.value)
    assert (mended.score().value, told(mended)) == (100, {})


@pytest.mark.parametrize("task", ["mnli", "classify"])
def test_each_system_has_its_own_label_order(task):
    gold = ["entailment", "neutral", "contradiction", "neutral"]
    orders = {"bert": BERT_ORDER, "bart": NLI[::-1]}
    predictions = {name: [order.index(label) for label in gold] for name, order in orders.items()}
    predictions["bart"][0] = 0  # A contradiction, which is wrong.
    run = nlpeval.classify if task == "classify" else partial(nlpeval.glue, task)
    result = run(gold=gold, predictions=predictions, labels=orders)
    assert [result.score("accuracy", name).value for name in orders] == [100, 75]
    assert not result.notices


def test_a_systems_label_order_may_name_a_class_that_the_gold_lacks():
    labels = {"a": ["dog", "fox", "cat"]}
    result = nlpeval.classify(
        gold=["cat", "dog", "dog"], predictions={"a": [2, 0, 1]}, labels=labels
    )
    assert list(result.examples()["prediction"]) == ["cat", "dog", "fox"]


@pytest.mark.parametrize(
    "labels",
    [
        "contradiction, entailment, neutral",
        np.array(BERT_ORDER),
        [2, 0, 1],
        "201",
        {"contradiction": 0, "entailment": 1, "neutral": 2},
        {"entailment": 1, "neutral": 2, "contradiction": 0},
        {"system": BERT_ORDER},
    ],
    ids=["commas", "array", "integers", "digits", "label2id", "unsorted-label2id", "by-system"],
)
def test_every_spelling_of_a_label_order(labels):
    result = nlpeval.glue("mnli", gold=BERT_ORDER, predictions=[0, 1, 2], labels=labels)
    assert result.score().value == 100


def test_a_string_without_commas_is_an_order_of_one_letter_labels():
    assert nlpeval.classify(gold=["a", "b"], predictions=[1, 0], labels="ba").score().value == 100


def test_a_label_order_for_an_unknown_system_is_refused():
    with pytest.raises(InputError, match=r"no system “bart”.* Choose among bert"):
        nlpeval.glue("mnli", gold=NLI, predictions={"bert": [0, 1, 2]}, labels={"bart": NLI})


def test_no_advice_for_classes_that_an_order_cannot_rename():
    assert not nlpeval.classify(gold=labelled([1, 2, 3]), predictions=[3, 1, 2]).notices


@pytest.mark.parametrize(
    ("task", "gold", "predictions", "expected"),
    [
        ("cola", [1, 1, 1, 0], [1, 1, 1, 1], {"mcc": 0, "accuracy": 75}),
        ("mrpc", [1, 1, 1, 0], [1, 1, 1, 1], {"f1": 600 / 7, "accuracy": 75}),
        ("mrpc", [1, 1, 1, 0], [1, 1, 0, 0], {"f1": 80, "accuracy": 75}),
        ("sst2", [1, 0, 0, 1], ["1", "0", "0", "1"], {"accuracy": 100}),
        ("sst2", [1, 0, 0, 1], np.array([[1], [0], [0], [1]]), {"accuracy": 100}),
        (
            "stsb",
            [0.2, 0.9, 1.4, 1.8],
            [0.8, 0.1, 1.9, 1.2],
            {"pearson": 49.43, "spearman": 60, "mae": 2.5 / 4},
        ),
        (
            "stsb",
            [0.2, 0.9, 1.4, 1.8],
            [2.5] * 4,
            {"pearson": None, "spearman": None, "mae": 5.7 / 4},
        ),
    ],
)
def test_small_cases(task, gold, predictions, expected):
    result = nlpeval.glue(task, gold=labelled(gold), predictions=predictions)
    assert values(result) == approx(expected, abs=0.005)
    assert ("constant-predictions" in told(result)) == (len(np.unique(predictions)) == 1)


def test_the_majority_baseline():
    result = nlpeval.glue("mrpc", gold=labelled([1, 1, 1, 0]), predictions=[0, 1, 0, 0])
    baselines = [result.score(key).details["majority_baseline"] for key in ("f1", "accuracy")]
    assert baselines == approx([600 / 7, 75])


@pytest.mark.parametrize(
    ("gold", "predictions", "message"),
    [
        ([-1] * 4, [0, 1, 1, 0], "no row has a label"),
        ([1, 0, 1], [0.9, 0.2, 0.99], "probabilities"),
        ([1, 0, 1], [1, 0], "2 examples but gold has 3"),
        (["cat", "dog"], [0, 1], r"as in cat,dog\. Use labels="),
    ],
)
def test_refusals(gold, predictions, message):
    with pytest.raises(InputError, match=message):
        nlpeval.classify(gold=labelled(gold), predictions=predictions)


def test_a_class_that_is_only_predicted_counts_once_it_is_named():
    gold, guesses = ["cat", "dog", "dog", "cat", "dog"], ["Cat", "dog", "fox", "dog", "dog"]
    remedy = told(nlpeval.classify(gold=labelled(gold), predictions=guesses))["not-a-label"].remedy
    result = nlpeval.classify(gold=labelled(gold), predictions=guesses, labels=remedy.value)
    guesses = [guess.lower() for guess in guesses]
    macro_f1, mcc = f1_score(gold, guesses, average="macro"), matthews_corrcoef(gold, guesses)
    assert values(result) == approx({"accuracy": 60, "macro_f1": 100 * macro_f1, "mcc": 100 * mcc})


@pytest.mark.parametrize("labels", [None, ["yes", "no"], ["no", "yes"]])
def test_f1_is_of_the_class_whose_name_is_positive(labels):
    gold, guesses = labelled(["yes", "yes", "yes", "no"]), ["yes", "yes", "no", "no"]
    scores = values(nlpeval.classify(gold=gold, predictions=guesses, labels=labels))
    assert (scores["f1"], scores["macro_f1"]) == approx((80, 220 / 3))


def test_features_of_a_pair(shared):
    gold = shared / "glue/MNLI/train.sample48.tsv"
    slices = nlpeval.glue("mnli", gold=gold, predictions=[[0.1, 0.15, 0.75]] * 48).slices()
    of_the_input = {"genre", "label", "length", "word overlap (%)", "negation", "numbers"}
    assert set(slices["feature"]) == of_the_input | {"prediction", "confidence"}
    sizes = slices.set_index(["feature", "slice"])["examples"]
    assert sizes["genre"].to_dict() == Counter(row["genre"] for row in records(gold))
    assert sizes["confidence"].to_dict() == {"70 to 80%": 48}


@pytest.fixture
def glue_folders(write, tmp_path):
    """Gold data laid out as GLUE's download is, and a submission with known scores."""
    header, numbers = "sentence1\tsentence2\tlabel\n", [0.2, 0.9, 1.4, 1.8]
    for gold, labels, file, guesses in [
        ("MRPC/dev", [1, 1, 1, 0], "MRPC", [1, 1, 0, 0]),
        ("STS-B/dev", numbers, "STS-B", [2 * number for number in numbers]),
        ("MNLI/dev_matched", NLI[:2], "MNLI-m", NLI[:2]),
        ("MNLI/dev_mismatched", NLI[:2], "MNLI-mm", ["neutral"] * 2),
        ("diagnostic/diagnostic-full", NLI, "AX", NLI),
    ]:
        write(f"gold/{gold}.tsv", header + "".join(f"a\tb\t{label}\n" for label in labels))
        write(f"mine/{file}.tsv", leaderboard_tsv(guesses))
    for unused in ("MRPC/train", "MRPC/test", "MRPC/dev_ids", "diagnostic/diagnostic", "RTE/dev"):
        write(f"gold/{unused}.tsv", header)
    return tmp_path / "gold", tmp_path / "mine"


@pytest.mark.parametrize("packing", ["folders", "zips", "files"])
def test_the_glue_average(cli, glue_folders, packing):
    gold, mine = glue_folders
    paths = {
        "folders": lambda: glue_folders,
        "zips": lambda: [shutil.make_archive(path, "zip", path) for path in glue_folders],
        "files": lambda: [gold, *mine.iterdir()],
    }[packing]()
    result = cli.json("glue", "all", *paths, "--slices", "--discover")
    scores = {key: score["value"] for key, score in result["systems"][0]["scores"].items()}
    assert scores == approx(
        {"average": fmean([(80 + 75) / 2, 100, (100 + 50) / 2]), "ax/mcc": 100}
        | {"mrpc/f1": 80, "mrpc/accuracy": 75, "stsb/pearson": 100, "stsb/spearman": 100}
        | {"mnli/accuracy": 100, "mnli-mm/accuracy": 50}
    )
    notices = {notice["code"]: notice["message"] for notice in result["notices"]}
    assert "over MRPC, STS-B and MNLI." in notices["average"]
    assert notices["constant-predictions"].startswith("MNLI")
    assert "RTE lacks predictions" in notices["unpaired-tasks"]


def test_the_superglue_average_of_two_systems(shared, write):
    folders = []
    for system, mistaken in (("perfect", 0), ("flawed", 25)):
        for task in ("COPA", "CB"):
            rows = records(shared / f"superglue/{task}/val.jsonl")
            for row in rows[:mistaken] if task == "COPA" else ():
                row["label"] = 1 - row["label"]
            lines = [{"idx": row["idx"], "label": row["label"]} for row in rows]
            folder = write(f"{system}/{task}.jsonl", json_lines(lines)).parent
        folders.append(folder)
    gold = [shared / "superglue" / task for task in ("COPA", "CB", "ReCoRD")]
    result = nlpeval.glue("all", gold=gold, predictions=folders)
    flawed = result.score("average", "flawed")
    assert (result.score().value, flawed.value) == approx((100, (75 + 100) / 2))
    assert flawed.low < flawed.value < flawed.high
    assert flawed.p < 0.001


def test_all_refuses_a_label_order_that_names_no_task(cli, glue_folders):
    assert "differ by task" in cli("glue", "all", *glue_folders, "--labels", "1,0").err
    assert cli("glue", "all", *glue_folders, "--labels", "").status == 0


def test_all_refuses_two_files_for_one_task(glue_folders, write):
    write("mine/MRPC.txt", "1\n1\n0\n0\n")
    with pytest.raises(InputError, match="are both for MRPC"):
        nlpeval.glue("all", gold=glue_folders[0], predictions=glue_folders[1])


@pytest.mark.parametrize(("task", "classes"), [("cb", 3), ("mrpc", 2), ("classify", 2)])
def test_a_card_works_out_the_f1_that_was_scored(task, classes):
    gold, guesses = [0, 1, 1, 1, classes - 1, 0], [1, 1, 0, 1, classes - 1, 0]
    run = nlpeval.classify if task == "classify" else partial(nlpeval.glue, task)
    focus = run(gold=gold, predictions=guesses).focus
    focus = Focus(focus.evaluation, replace(focus.view, metric="f1"))
    explanation = explain_label(focus, 0, focus.system)
    assert explanation.value == approx(100 * ORACLES["f1"](gold, guesses))
