"""NumPy's files."""

import io

import numpy as np
import pytest
from sklearn.metrics import accuracy_score, matthews_corrcoef

import nlpeval
from nlpeval import InputError


def saved(array):
    np.save(buffer := io.BytesIO(), array)
    return buffer.getvalue()


CHANCE = np.random.default_rng(0)
GOLD = CHANCE.integers(3, size=60)
LOGITS = CHANCE.normal(size=(60, 3)) + 2 * np.eye(3)[GOLD]
PREDICTED = LOGITS.argmax(axis=1)


@pytest.mark.parametrize(
    "array",
    [
        PREDICTED,
        PREDICTED.astype(">f4"),
        PREDICTED[:, None],
        PREDICTED.astype(str),
        PREDICTED.astype(bytes),
        np.rec.fromarrays([range(60), PREDICTED], names="idx,prediction"),
        np.asfortranarray(LOGITS),
        (np.exp(LOGITS) / np.exp(LOGITS).sum(axis=1, keepdims=True)).astype(np.float16),
    ],
)
def test_labels_logits_and_probabilities(write, array):
    result = nlpeval.classify(
        gold=write("gold.npy", saved(GOLD)), predictions=write("p.npy", saved(array))
    )
    assert result.score("accuracy").value == pytest.approx(100 * accuracy_score(GOLD, PREDICTED))
    assert result.score("mcc").value == pytest.approx(100 * matthews_corrcoef(GOLD, PREDICTED))


def test_one_hot_gold_labels_are_classes_and_several_labels_are_not(write):
    one_hot = np.eye(3)[GOLD]
    result = nlpeval.classify(gold=write("gold.npy", saved(one_hot)), predictions=PREDICTED)
    assert result.score("mcc").value == pytest.approx(100 * matthews_corrcoef(GOLD, PREDICTED))
    one_hot[7] = 1, 1, 0
    with pytest.raises(InputError, match=r"record 8.*one-hot"):
        nlpeval.classify(gold=write("gold.npy", saved(one_hot)), predictions=PREDICTED)


def test_a_zip_of_arrays_is_refused(tmp_path):
    np.savez(tmp_path / "both.npz", gold=GOLD, predicted=PREDICTED)
    with pytest.raises(InputError, match="Unzip"):
        nlpeval.classify(gold=tmp_path / "both.npz")


def test_glue_takes_logits(cli, write):
    rows = "".join(f"{n}\tp {n}\th {n}\t{label}\n" for n, label in enumerate(GOLD))
    gold = write("dev.tsv", f"idx\tpremise\thypothesis\tlabel\n{rows}")
    [system] = cli.json("glue", "mnli", gold, write("logits.npy", saved(LOGITS)))["systems"]
    assert system["scores"]["accuracy"]["value"] == pytest.approx(100 * np.mean(GOLD == PREDICTED))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (saved(GOLD.astype(object)), "Python objects, as a pickle"),
        (saved(np.zeros(60, [("label", object)])), "Python objects, as a pickle"),
        (saved(np.zeros((60, 2, 3))), r"shape \(60, 2, 3\)"),
        (saved(np.array(1)), r"shape \(\)"),
        (saved(np.zeros(0)), "no rows"),
        (saved(GOLD)[:-9], "damaged"),
        (saved(GOLD)[:20], "damaged"),
        (saved(GOLD).replace(b"(60,), }        ", b"(6000000000,), }"), "over 5,000,000 rows"),
    ],
    ids=range(8),
)
def test_what_is_no_array_of_rows_is_refused(write, content, message):
    with pytest.raises(InputError, match=message):
        nlpeval.classify(gold=GOLD, predictions=write("p.npy", content))


def test_twenty_newsgroups(cli, shared):
    files = (shared / f"classes/20news_test_set_{name}.npy" for name in ("original_labels", "pyx"))
    [system] = cli.json("classify", *files)["systems"]
    values = [score["value"] for score in system["scores"].values()]
    assert values == pytest.approx([92.3394, 92.2201, 91.9329], abs=1e-4)
