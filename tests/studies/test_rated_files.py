"""However the ratings and references come, they give the right correlations or say why not."""

import json
import random

import pandas as pd
import pytest
import sacrebleu
from scipy import stats

import nlpeval
from nlpeval.studies.correlation.reading import read_ratings
from tests.messages import mentions, naming

SEGMENTS = 12


def made_up():
    """Two references a segment, and three systems that each keep some of the first's words."""
    draw, rows, references = random.Random(0), [], []
    for segment in range(SEGMENTS):
        words = ["".join(draw.sample("abcdefghijklmnop", 5)) for _ in range(12)]
        references.append([" ".join(words[:10]), " ".join(words[4:])])
        for system in "xyz":
            kept = draw.randint(5, 12)
            rating = round(kept + draw.gauss(0, 1), 2)
            rows.append((system, segment, " ".join(words[:kept]), rating))
    return sorted(rows), references


ROWS, REFERENCES = made_up()


def expected(count=2):
    scores = [sacrebleu.sentence_chrf(text, REFERENCES[n][:count]).score for _, n, text, _ in ROWS]
    return pytest.approx(stats.pearsonr(scores, [rating for *_, rating in ROWS]).statistic)


def rated(ids=lambda segment: {"seg_id": segment + 1}):
    return [
        {"system": system, "hyp": text, "human": rating} | ids(segment)
        for system, segment, text, rating in ROWS
    ]


def correlate(table, **settings):
    return nlpeval.correlate(table, metrics="chrf", **settings)


def pearson(result):
    return result.to_dict()["metrics"]["chrf"]["pearson"]["value"]


def warned(result):
    return {each.code: each.message for each in result.notices if each.severity == "warning"}


@pytest.mark.parametrize("a_row_each", [False, True])
@pytest.mark.parametrize(
    "ids",
    [
        lambda n: {"seg_id": n + 1},
        lambda n: {"image": f"{n}.jpg"},
        lambda n: {"photo": 100 + 7 * n},
        lambda n: {"doc": f"d{n // 4}", "seg_id": n % 4},
        lambda n: {"talk": f"d{n // 4}", "place": n % 4},
    ],
)
def test_references_join_by_the_key_that_both_files_share(ids, a_row_each):
    references = [
        ids(n) | {"reference": cell}
        for n, texts in enumerate(REFERENCES)
        for cell in (texts if a_row_each else [texts])
    ]
    random.Random(1).shuffle(references)
    for number, row in enumerate(references):
        row["row"] = number
    result = correlate(rated(ids), references=references)
    assert (pearson(result), warned(result)) == (expected(), {})
    assert list(result.to_dict()["metrics"]) == ["chrf"]
    assert len(set(result.rows.ids)) == SEGMENTS


def test_the_key_can_be_chosen_by_either_files_name_for_it():
    table = rated(lambda n: {"id": SEGMENTS - n, "photo": f"p{n}"})
    references = [{"id": n, "file": f"p{n}", "texts": each} for n, each in enumerate(REFERENCES)]
    for name in ("photo", "file", ["photo", "file"]):
        columns = {"segment": name, "reference": "texts"}
        assert pearson(correlate(table, references=references, columns=columns)) == expected()


def test_references_by_id_in_python():
    by_id = {f"s{n}": texts for n, texts in enumerate(REFERENCES)}
    assert pearson(correlate(rated(lambda n: {"item": f"s{n}"}), references=by_id)) == expected()


@pytest.mark.parametrize("ids", [lambda n: {"seg_id": n + 1}, lambda n: {"id": n}, lambda n: {}])
def test_references_as_plain_lines(cli, write, ids):
    first, second = (write(f"r{n}.txt", "\n".join(t[n] for t in REFERENCES)) for n in (0, 1))
    table = write("rated.json", json.dumps(rated(ids)))
    record = cli.json("correlate", table, "-r", first, "-r", second, "-m", "chrf")
    assert record["metrics"]["chrf"]["pearson"]["value"] == expected()


def test_references_that_are_missing_or_out_of_step_are_warned_of():
    references = [{"seg_id": n + 1, "refs": texts} for n, texts in enumerate(REFERENCES)]
    result = correlate(rated(), references=references[1:])
    assert mentions(warned(result)["missing-references"], 3)
    table, file = result.rows.readings
    assert (table.rows, list(table.left_out.values())) == (33, [3])
    assert mentions(file.paired, "seg_id")
    reversed_ = correlate(rated(lambda n: {}), references=[first for first, _ in REFERENCES][::-1])
    assert mentions(warned(reversed_)["misaligned"], "x", "y", "z")
    with pytest.raises(nlpeval.InputError, match="references="):
        correlate(rated())
    with pytest.raises(nlpeval.InputError, match=naming("ids", "references", "segment")):
        correlate(rated(lambda n: {"seg_id": f"a{n}"}), references=references)


@pytest.mark.parametrize("name", ["examples.csv", "examples.jsonl", "examples.xlsx"])
def test_our_own_examples_are_read_back(cli, write, tmp_path, name):
    table = write("rated.json", json.dumps(rated(lambda n: {"references": REFERENCES[n]})))
    cli("correlate", table, "-m", "chrf", "--examples", tmp_path / name)
    metrics = correlate(tmp_path / name).to_dict()["metrics"]
    assert [each["pearson"]["value"] for each in metrics.values()] == [expected()] * 2


def test_several_columns_of_candidates_are_systems():
    table = pd.DataFrame({"reference": [first for first, _ in REFERENCES]})
    for system in "xyz":
        table[system] = [text for name, _, text, _ in ROWS if name == system]
        table[f"{system} rating"] = [rating for name, *_, rating in ROWS if name == system]
    ratings = [f"{system} rating" for system in "xyz"]
    result = correlate(table, columns={"candidate": list("xyz"), "human": ratings})
    assert pearson(result) == expected(count=1)
    for candidates, humans in [(list("xy"), ratings[:1]), ("x", ratings)]:
        with pytest.raises(nlpeval.InputError, match=r"columns=\{'human'"):
            correlate(table, columns={"candidate": candidates, "human": humans})


def test_a_second_column_with_a_usual_name_is_warned_of():
    table = rated(lambda n: {"reference": REFERENCES[n], "hyp_old": "words"})
    result = correlate(table)
    assert mentions(warned(result)["several-columns"], "hyp", "hyp_old")
    assert result.to_dict()["reading"]["files"][0]["roles"]["candidate"] == ["hyp"]


def test_wrapped_candidates_and_markup():
    table = [
        row | {"hyp": [{"generated_text": f"<think>Hm.</think>{row['hyp']}</s>"}]}
        for row in rated(lambda n: {"references": REFERENCES[n]})
    ]
    assert "special-tokens" in warned(correlate(table))
    stripped = correlate(table, strip_markup=True)
    assert (pearson(stripped), warned(stripped)) == (expected(), {})


def mqm(errors, segment="globalSegId", human="Human-A.0"):
    rows = [(human, 1, "No-error", "No-error"), (human, 2, "No-error", "No-error"), *errors]
    return [
        {"system": system, segment: number, "rater": "r", "target": f"{system} <v>{number}</v>"}
        | {"category": category, "severity": severity}
        for system, number, category, severity in rows
    ]


ERRORS = [
    ("a", 1, "Accuracy/Mistranslation", "Critical"),
    ("a", 1, "Fluency/Punctuation", "minor"),
    ("a", 2, "Style/Awkward", "Minor"),
    ("a", 2, "Found", "HOTW-test"),
    ("b", 1, "Non-translation!", "Major"),
    ("b", 2, "Other", "Neutral"),
]


@pytest.mark.parametrize("segment", ["seg_id", "globalSegId", "sentence number"])
@pytest.mark.parametrize("human", ["refA", "Human-A.0"])
def test_mqm(segment, human):
    ratings = read_ratings(mqm(ERRORS, segment, human))
    assert ratings.human == [-5.1, -1, -25, 0]
    assert ratings.references == [[f"{human} 1"], [f"{human} 2"]] * 2
    assert [notice.code for notice in ratings.notices] == ["mqm", "mqm-critical"]
    [reading] = ratings.readings
    assert (reading.rows, sum(reading.left_out.values())) == (5, 3)
    assert reading.roles["segment"] == (segment,)


def test_mqm_with_an_unknown_severity_or_references_of_its_own():
    errors = mqm([*ERRORS, ("b", 2, "Other", "Severe")])[2:]
    references = [{"globalSegId": 2, "ref": "two"}, {"globalSegId": 1, "ref": "one"}]
    result = correlate(errors, references=references)
    assert mentions(warned(result)["unknown-severity"], "Severe", 1)
    assert result.rows.texts["references"] == [["one"], ["two"]] * 2


@pytest.mark.parametrize(
    ("folder", "table", "references"),
    [
        ("thumb-mscoco", "mscoco_THumB-1.0.jsonl", "mscoco_references.json"),
        ("thumb-cnndm", "cnndm_THumB-1.0.jsonl", "cnndm_references.jsonl"),
    ],
)
def test_thumb_as_it_is_published(shared, folder, table, references):
    folder = shared / "generation" / folder
    ratings = read_ratings(folder / table, None, [folder / references])
    lines = (folder / references).read_text("utf-8").splitlines()
    by_id = {record["seg_id"]: record["refs"] for record in map(json.loads, lines)}
    assert ratings.references == [by_id[segment] for segment in ratings.segments]
    assert [notice for notice in ratings.notices if notice.severity == "warning"] == []
