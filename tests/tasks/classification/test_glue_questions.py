"""What classification asks about, what it settles itself, and what it scores with a warning."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score

import nlpeval
from nlpeval import InputError
from nlpeval.core.notices import SetForEach

approx = pytest.approx
NLI = np.array(["entailment", "neutral", "contradiction"])
BERT_ORDER = ["contradiction", "entailment", "neutral"]


def noisy(classes, size, seed=0, shares=None):
    """Return gold classes, and predictions that are mostly right."""
    random = np.random.default_rng(seed)
    gold, guesses = random.choice(classes, (2, size), p=shares)
    return gold, np.where(random.random(size) < 0.75, gold, guesses)


def codes(result):
    return {notice.code for notice in result.notices if notice.severity == "warning"}


def asked(code, function, *task, **arguments):
    """Return the question's choices other than accepting it."""
    with pytest.raises(InputError) as raised:
        function(*task, **arguments)
    *choices, accepting = raised.value.choices
    assert accepting.remedy.value == (code,)
    assert code in codes(function(*task, **arguments, accept=code))
    return [choice.remedy for choice in choices]


OUTPUTS = {  # From the classes to a column of predictions, and the label order that it needs.
    "names": lambda classes: (pd.Series(NLI[classes]), None),
    "integers": lambda classes: (pd.DataFrame({"prediction": classes}), None),
    "another order": lambda classes: (pd.Series((classes + 1) % 3), BERT_ORDER),
    "probabilities": lambda classes: (pd.DataFrame(0.1 + 0.7 * np.eye(3)[classes]), None),
}


@pytest.mark.parametrize("layout", OUTPUTS)
@pytest.mark.parametrize("moved", ["predictions", "gold", "both, then reset", "gold, then run"])
def test_rows_follow_a_pandas_index(layout, moved, tmp_path):
    classes, guesses = noisy(3, 120)
    gold, (predictions, labels) = pd.DataFrame({"label": NLI[classes]}), OUTPUTS[layout](guesses)
    order = np.argsort(guesses, kind="stable") if layout == "names" else np.roll(range(120), 50)
    if moved != "predictions":
        gold = gold.iloc[order]
    if moved != "gold":
        predictions = predictions.iloc[order]
    if "then" in moved:
        predictions = predictions.reset_index(drop=True)
    if "reset" in moved:
        gold = gold.reset_index(drop=True)
    result = nlpeval.glue("mnli", gold=gold, predictions=predictions, labels=labels)
    result.save(tmp_path / "saved.nlpeval")
    for each in (result, nlpeval.load(tmp_path / "saved.nlpeval")):
        assert each.score().value == approx(100 * accuracy_score(classes, guesses))
        assert not codes(each)


@pytest.mark.parametrize(("classes", "digits"), [(20, 2), (5, 1), (100, 3)])
@pytest.mark.parametrize("beside_labels", [False, True])
def test_rounded_probabilities_are_renormalised(classes, digits, beside_labels):
    rounded = np.random.default_rng(0).dirichlet([0.3] * classes, 40 * classes).round(digits)
    best = rounded.argmax(axis=1)
    table = {"prediction": best, "probabilities": rounded.tolist()}
    result = nlpeval.classify(
        gold=best, predictions=pd.DataFrame(table) if beside_labels else rounded
    )
    assert list(result.examples()["confidence"]) == approx(rounded.max(1) / rounded.sum(1))


@pytest.mark.parametrize("wrapper", ["Answer: {}", "<answer>{}</answer>"])
def test_record_is_cleaned_as_squad_is(wrapper):
    names = [f"Town{letter}" for letter in "abcdefghijkl"]
    data = {
        "gold": [{"idx": n, "query": "@placeholder", "answers": [x]} for n, x in enumerate(names)],
        "predictions": list(map(wrapper.format, names)),
    }
    assert "wrapped-texts" in codes(nlpeval.glue("record", **data))
    assert nlpeval.glue("record", **data, strip_markup=True).score("exact").value == 100


def table(texts, labels):
    columns = {name: [f"{name} {row}" for row in range(len(labels))] for name in texts.split()}
    return pd.DataFrame({**columns, "label": labels, "prediction": labels}).to_csv(index=False)


@pytest.mark.parametrize(
    ("task", "name", "texts", "labels"),
    [
        ("sst2", "cola-dev.csv", "sentence", [0, 1] * 6),
        ("qqp", "MRPC/validation.csv", "sentence1 sentence2", [0, 1] * 6),
        ("stsb", "a.csv", "sentence1 sentence2", [0, 1, 2] * 4),
        ("ax-g", "a.csv", "sentence1 sentence2", [0, 0, 1, 1] * 3),
        ("sst2", "a.csv", "question sentence", [0, 1] * 6),
        ("mrpc", "a.csv", "premise hypothesis", [0, 1] * 6),
        ("cola", "a.csv", "sentence", [0, 1] * 436),
    ],
)
def test_gold_data_of_another_task_is_a_question(write, task, name, texts, labels):
    asked("another-task", nlpeval.glue, task, gold=write(name, table(texts, labels)))


@pytest.mark.parametrize(
    ("task", "name", "texts"),
    [
        ("sst2", "sst2-dev.csv", "sentence"),
        ("sst2", "chocolate.csv", "review"),
        ("mnli-mm", "mnli.csv", "text1 text2"),
        ("rte", "bart-large-mnli.csv", "sentence1 sentence2"),
    ],
)
def test_a_users_own_table_is_no_other_tasks(write, task, name, texts):
    assert not codes(nlpeval.glue(task, gold=write(name, table(texts, [0, 1] * 6))))


def test_predictions_of_another_task_or_split_are_a_question(write):
    gold = [{"idx": n, "label": n % 6} for n in range(12)]
    asked("another-task", nlpeval.glue, "stsb", gold=gold, predictions=[0, 1] * 6)
    gold = [{"idx": n, "label": n % 2} for n in range(12)]
    named = write("CoLA.txt", "0\n1\n" * 6)
    asked("another-task", nlpeval.glue, "sst2", gold=gold, predictions=named)
    asked("unknown-ids", nlpeval.glue, "sst2", gold=gold[:8], predictions=gold)
    asked("missing-predictions", nlpeval.glue, "sst2", gold=gold, predictions=gold[:2])
    submission = [{"index": n, "prediction": n % 2} for n in range(12)]
    asked("swapped-files", nlpeval.glue, "sst2", gold=submission, predictions=gold)


@pytest.mark.parametrize(
    ("task", "names"),
    [
        ("mnli", ["contradiction", "neutral", "entailment"]),
        ("rte", ["not_entailment", "entailment"]),
    ],
)
def test_integers_with_no_known_names_are_shown_until_they_are_named(task, names):
    gold, guesses = noisy(len(names), 60)
    rows = pd.DataFrame({"id": range(60), "label (ours)": gold, "pred": guesses})
    plain, named = (nlpeval.glue(task, gold=rows, labels=labels) for labels in (None, names))
    assert list(plain.examples()["label"]) == list(map(str, gold))
    assert [n.remedy.name for n in plain.notices if n.code == "unnamed-labels"] == ["labels"]
    assert list(named.examples()["label"]) == [names[n] for n in gold]
    assert plain.score().value == named.score().value == approx(100 * np.mean(gold == guesses))


@pytest.mark.parametrize("classes", [2, 3, 20])
@pytest.mark.parametrize("as_scores", [False, True])
def test_another_label_order_is_a_question_and_a_given_one_is_obeyed(classes, as_scores):
    gold, guesses = noisy(classes, 600)
    coded = (guesses + 1) % classes
    data = {"gold": gold, "predictions": np.eye(classes)[coded] if as_scores else coded}
    [remedy] = asked("label-order", nlpeval.classify, **data)
    right = nlpeval.classify(**data, labels=remedy.value)
    assert right.score().value == approx(100 * accuracy_score(gold, guesses))
    obeyed = nlpeval.classify(**data, labels=range(classes))
    assert obeyed.score().value == approx(100 * accuracy_score(gold, coded))


def test_one_answer_gives_every_system_its_order():
    gold, guesses = noisy(3, 90)
    systems = {"a": (guesses + 1) % 3, "b": 2 - guesses, "c": guesses}
    data = {"gold": NLI[gold], "predictions": systems}
    [remedy] = asked("label-order", nlpeval.glue, "mnli", **data)
    assert isinstance(remedy, SetForEach)
    result = nlpeval.glue("mnli", **data, labels={s.system: s.value for s in remedy.settings})
    right = 100 * accuracy_score(gold, guesses)
    assert [result.score("accuracy", name).value for name in systems] == approx([right] * 3)


def test_permuted_names_and_counting_from_zero_are_questions():
    gold, guesses = noisy(3, 90)
    asked("label-order", nlpeval.glue, "mnli", gold=gold, predictions=NLI[2 - guesses])
    [remedy] = asked("label-order", nlpeval.classify, gold=gold + 1, predictions=guesses)
    result = nlpeval.classify(gold=gold + 1, predictions=guesses, labels=remedy.value)
    assert result.score().value == approx(100 * accuracy_score(gold, guesses))


@pytest.mark.parametrize("shares", [[0.5, 0.5], [0.9, 0.1], [0.7, 0.2, 0.1], [1 / 60] * 60])
@pytest.mark.parametrize("in_one_table", [False, True])
def test_a_random_baseline_is_scored_with_a_warning(shares, in_one_table):
    random = np.random.default_rng(0)
    # It prefers the rare classes, so another order would score far more by chance alone.
    gold, guesses = (random.choice(len(shares), 900, p=p) for p in (shares, shares[::-1]))
    if in_one_table:
        result = nlpeval.classify(gold=pd.DataFrame({"label": gold, "prediction": guesses}))
    else:
        result = nlpeval.classify(gold=gold, predictions=guesses)
    assert result.score().value == approx(100 * accuracy_score(gold, guesses))
    assert codes(result) == {"chance-agreement"}


def test_scores_that_fall_as_the_gold_rises_are_not_shifted_rows():
    gold = np.random.default_rng(0).uniform(0, 5, 300)
    assert nlpeval.glue("stsb", gold=gold, predictions=5 - gold).score().value == approx(-100)


@pytest.mark.parametrize("tags", ["O B-PER I-PER", ["B-LOC", "O"], "['O', 'S-ORG']"])
def test_sequences_of_tags_are_not_classes(tags):
    with pytest.raises(InputError, match="tags"):
        nlpeval.classify(gold=[{"label": tags, "prediction": tags}] * 3)


def test_columns_of_integers_and_of_names_are_each_a_system():
    rows = pd.DataFrame({"label": NLI, "pred_bert": [0, 1, 1], "pred_gpt": NLI})
    result = nlpeval.glue("mnli", gold=rows)
    scores = [result.score("accuracy", name).value for name in ("pred_bert", "pred_gpt")]
    assert scores == approx([200 / 3, 100])


@pytest.mark.parametrize("name", ["logits", "probabilities"])
def test_gold_labels_beside_a_systems_scores_are_not_its_predictions(name):
    gold, guesses = noisy(3, 60)
    saved = pd.DataFrame({"label": gold, name: np.eye(3)[guesses].tolist()})
    result = nlpeval.classify(gold=gold, predictions=saved)
    assert result.score().value == approx(100 * accuracy_score(gold, guesses))


def test_equal_repeated_ids_pair_the_rows_though_a_few_texts_were_edited():
    gold, guesses = noisy(2, 60)
    rows = pd.DataFrame({"id": np.arange(60) // 3, "answer": [f"text {n}" for n in range(60)]})
    edited = rows.replace({"answer": {"text 7": "“text” 7"}})
    result = nlpeval.classify(gold=rows.assign(label=gold), predictions=edited.assign(pred=guesses))
    assert result.score().value == approx(100 * accuracy_score(gold, guesses))


@pytest.mark.parametrize(
    ("task", "gold", "predictions"),
    [
        ("stsb", "glue/predictions/chatgpt-vs-bert/mnli-m-dev.csv", None),
        ("sst2", "glue/predictions/chatgpt-vs-bert/cola-dev.csv", None),
        ("ax-g", "superglue/AX-b/AX-b.jsonl", "superglue/predictions/AX-b.bart-prefix.jsonl"),
    ],
)
def test_real_files_of_another_task_are_a_question(shared, task, gold, predictions):
    files = {"gold": shared / gold, "predictions": predictions and shared / predictions}
    asked("another-task", nlpeval.glue, task, **files)


def test_a_json_reply_gives_the_label_in_its_field():
    reply = '```json\n{{"sentiment": "{}", "reason": "It is not {}"}}\n```'
    replies = [reply.format("positive", "negative"), reply.format("negative", "positive")]
    replies.append('{"first": "positive", "second": "negative"}')
    result = nlpeval.glue("sst2", gold=[1, 0, 1], predictions=replies)
    assert list(result.examples()["prediction"]) == ["positive", "negative", "(no label)"]


def test_bare_fractions_are_offered_as_probabilities(write):
    data = {"gold": [1, 0, 1, 1], "predictions": write("a.txt", "0.9\n0.2\n0.7\n0.4\n")}
    with pytest.raises(InputError) as raised:
        nlpeval.glue("sst2", **data)
    remedy = raised.value.remedy
    assert nlpeval.glue("sst2", **data, columns={remedy.role: remedy.value}).score().value == 75


def test_gold_data_alone_asks_for_predictions():
    gold = pd.DataFrame({"genre": ["slate", "fiction"] * 3, "gold_label": [*NLI, *NLI]})
    with pytest.raises(InputError) as raised:
        nlpeval.glue("mnli", gold=gold)
    assert raised.value.remedy.name == "predictions"


def test_another_column_of_labels_is_offered_as_a_system():
    rows = pd.DataFrame(
        {"actual": NLI, "predicted": NLI, "gpt4": NLI[[0, 1, 1]], "topic": [*"aab"]}
    )
    [notice] = nlpeval.classify(gold=rows).notices
    result = nlpeval.classify(gold=rows, columns={notice.remedy.role: notice.remedy.value})
    assert result.evaluation.system_names == ["predicted", "gpt4"]
    assert not result.notices


def test_an_opening_before_every_label_needs_no_warning():
    gold, guesses = noisy(3, 60)
    result = nlpeval.classify(gold=NLI[gold], predictions=[f"Answer: {x}" for x in NLI[guesses]])
    assert result.score().value == approx(100 * accuracy_score(gold, guesses))
    assert not codes(result)


@pytest.mark.parametrize("cell", ["", "unsure"])
def test_a_confidence_that_is_no_number_leaves_only_its_row_out_of_calibration(cell):
    gold, predicted = noisy(["no", "yes"], 60)
    confidence = np.random.default_rng(0).uniform(0.5, 1, 60).round(3).tolist()
    table = pd.DataFrame(
        {"label": gold, "prediction": predicted, "confidence": [cell, *confidence[1:]]}
    )
    result, without_row = nlpeval.classify(gold=table), nlpeval.classify(gold=table[1:])
    assert "missing-confidence" in {notice.code for notice in result.notices}
    assert "missing-confidence" not in {notice.code for notice in without_row.notices}
    assert result.score().value == approx(100 * accuracy_score(gold, predicted))

    def calibration(scores):
        [tab] = (tab for tab in scores.tabs() if tab.name == "calibration")
        return tab.sections(scores.focus)[0]

    assert calibration(result).answer == calibration(without_row).answer
    assert calibration(result).table["examples"].sum() == 59
    assert "nan%" not in str(result.listing.cards([0])) + result.report()
