"""However the ratings and references come, they give the right correlations or say why not."""

import json
import random

import pandas as pd
import pytest
import sacrebleu
from scipy import stats

import nlpeval
from nlpeval.core.request import Request
from nlpeval.studies.correlation.reading.ratings import read_ratings
from nlpeval.tasks import correlation as task
from nlpeval.utils.cache import Cache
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


@pytest.mark.parametrize("has_ids", [False, True])
def test_a_topic_that_both_files_have_is_not_the_key(has_ids):
    def columns(name, segment):
        return {"topic": f"t{segment // 4}"} | ({name: f"s{segment}"} if has_ids else {})

    references = [columns("id", n) | {"refs": texts} for n, texts in enumerate(REFERENCES)]
    result = correlate(rated(lambda n: columns("seg_id", n)), references=references)
    assert (pearson(result), warned(result)) == (expected(), {})


def test_each_rater_may_have_a_row():
    references = [{"seg_id": n + 1, "refs": texts} for n, texts in enumerate(REFERENCES)]
    assert pearson(correlate(rated() * 2, references=references)) == expected()


def test_segments_may_be_some_of_the_line_numbers(write):
    lines = ["never rated"] * 5 + [first for first, _ in REFERENCES] + ["never rated"]
    table = rated(lambda n: {"seg_id": n + 6})[::-1]
    assert pearson(correlate(table, references=write("r.txt", "\n".join(lines)))) == expected(1)


def test_a_line_of_references_for_each_rated_row():
    references = [REFERENCES[segment][0] for _, segment, *_ in ROWS]
    assert pearson(
        correlate(rated(lambda n: {"item": f"s{n}"}), references=references)
    ) == expected(1)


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


def test_references_that_are_missing_or_out_of_step_are_reported():
    references = [{"seg_id": n + 1, "refs": texts} for n, texts in enumerate(REFERENCES)]
    result = correlate(rated(), references=references[1:])
    assert mentions(warned(result)["missing-references"], 3)
    table, file = result.rows.readings
    assert (table.rows, list(table.left_out.values())) == (33, [3])
    assert mentions(file.paired, "seg_id")
    with pytest.raises(nlpeval.InputError, match="few-references"):
        correlate(rated(), references=references[:4])
    backwards = [first for first, _ in REFERENCES][::-1]
    with pytest.raises(nlpeval.InputError, match="misaligned"):
        correlate(rated(lambda n: {}), references=backwards)
    accepted = correlate(rated(lambda n: {}), references=backwards, accept="misaligned")
    assert mentions(warned(accepted)["misaligned"], "x", "y", "z")
    with pytest.raises(nlpeval.InputError, match=naming("x", "11", "12")):
        correlate(rated(lambda n: {})[1:], references=backwards)
    with pytest.raises(nlpeval.InputError, match="references="):
        correlate(rated())
    others = [row | {"seg_id": f"b{row['seg_id']}"} for row in references]
    with pytest.raises(nlpeval.InputError, match=naming("ids", "references", "a0")):
        correlate(rated(lambda n: {"seg_id": f"a{n}"}), references=others)


@pytest.mark.parametrize("name", ["examples.csv", "examples.jsonl", "examples.xlsx"])
def test_our_own_examples_are_read_back(cli, write, tmp_path, name):
    table = write("rated.json", json.dumps(rated(lambda n: {"references": REFERENCES[n]})))
    cli("correlate", table, "-m", "chrf", "--examples", tmp_path / name)
    metrics = correlate(tmp_path / name).to_dict()["metrics"]
    assert [each["pearson"]["value"] for each in metrics.values()] == [expected()] * 2


@pytest.mark.parametrize("name", ["examples.csv", "examples.jsonl", "examples.xlsx"])
def test_examples_with_several_references_in_some_rows_are_read_back(cli, write, tmp_path, name):
    references = [texts if n % 3 == 0 else texts[:1] for n, texts in enumerate(REFERENCES)]
    references[1] = [f"{references[1][0]} | one text"]
    references[2] = [f"={references[2][0]}"]
    table = write("rated.json", json.dumps(rated(lambda n: {"references": references[n]})))
    cli("correlate", table, "-m", "chrf", "--examples", tmp_path / name)
    assert read_ratings(tmp_path / name).references == references * 3


def test_a_question_comes_before_any_metric_is_computed(monkeypatch):
    table = rated(lambda n: {"reference": REFERENCES[n], "hyp_old": "words"})
    monkeypatch.setattr(task, "rated_rows", lambda *_, **__: pytest.fail("It was scored."))
    with pytest.raises(nlpeval.InputError, match="several-columns"):
        task.CORRELATION.run(Request(task="correlate", files={"table": (table,)}), Cache())


@pytest.mark.parametrize("options", [{}, {"strip_markup": True}])
def test_an_opening_in_one_system_is_treated_as_in_score(options):
    table = rated(lambda n: {"reference": REFERENCES[n][0]})
    for row in table[-SEGMENTS:]:
        row["hyp"] = f"Answer: {row['hyp']}"
    table = [
        row | {"system": f"{row['system']}{copy}"} for copy in "ab" for row in table[:24]
    ] + table
    candidates, references = [row["hyp"] for row in table[-SEGMENTS:]], [r[0] for r in REFERENCES]
    scored = nlpeval.score(candidates=candidates, references=references, metrics="chrf", **options)
    result = correlate(table, **options)
    texts = [text for *_, text, _ in ROWS[-SEGMENTS:]] if options else candidates
    oracle = [sacrebleu.sentence_chrf(t, [r]).score for t, r in zip(texts, references, strict=True)]
    assert list(result.examples()["chrf"])[-SEGMENTS:] == pytest.approx(oracle)
    assert list(scored.examples()["chrf"]) == pytest.approx(oracle)
    assert (
        ("wrapped-texts" in warned(result)) == ("wrapped-texts" in warned(scored)) != bool(options)
    )


def test_shifted_rows_are_named_by_the_ids_on_their_cards():
    draw = random.Random(0)
    texts = [
        " ".join("".join(draw.sample("abcdefghijklmnop", 5)) for _ in range(9)) for _ in range(61)
    ]
    table = [
        {"system": system, "seg_id": 500 + n, "reference": texts[n], "human": n}
        | {"hyp": texts[n + (system == "late" and 30 <= n < 50)]}
        for n in range(60)
        for system in ("right", "late")
    ]
    result = correlate(table)
    assert mentions(warned(result)["misaligned"], "late", 530, 549)
    assert [result.rows.ids[row] for row in (61, 99)] == ["530", "549"]
    [remedy] = (notice.remedy for notice in result.notices if notice.code == "misaligned")
    shifted = result.where(remedy.to_dict()["value"]).examples()
    assert list(shifted["segment"]) == list(map(str, range(530, 550)))
    assert set(shifted["system"]) == {"late"}


def test_several_columns_of_candidates_are_systems():
    table = pd.DataFrame({"reference": [first for first, _ in REFERENCES]})
    for system in "xyz":
        table[system] = [text for name, _, text, _ in ROWS if name == system]
        table[f"{system} rating"] = [rating for name, *_, rating in ROWS if name == system]
    ratings = [f"{system} rating" for system in "xyz"]
    result = correlate(table, columns={"candidate": list("xyz"), "human": ratings})
    assert pearson(result) == expected(count=1)
    with pytest.raises(nlpeval.InputError, match=r"columns=\{.*'human'"):
        correlate(table, columns={"candidate": list("xy"), "human": ratings[:1]})


def test_several_raters_of_one_candidate_are_averaged():
    table = pd.DataFrame(rated(lambda n: {"reference": REFERENCES[n]}))
    spread = pd.Series(range(len(table))) % 5
    table["first"], table["second"] = table["human"] + spread, table.pop("human") - spread
    table.loc[0, "second"] = None  # The two raters agree on this row.
    assert pearson(correlate(table, columns={"human": ["first", "second"]})) == expected()


def test_an_accepted_question_stays_as_a_warning():
    table = rated(lambda n: {"reference": REFERENCES[n], "hyp_old": "words"})
    result = correlate(table, accept="several-columns")
    assert mentions(warned(result)["several-columns"], "hyp", "hyp_old")
    assert result.to_dict()["reading"]["files"][0]["roles"]["candidate"] == ["hyp"]


def test_wrapped_candidates_and_markup():
    table = [
        row | {"hyp": [{"generated_text": f"<think>Hm.</think>{row['hyp']}</s>"}]}
        for row in rated(lambda n: {"references": REFERENCES[n]})
    ]
    result = correlate(table)
    assert (pearson(result), warned(result)) == (expected(), {})
    assert len(result.rows.readings[0].removed) == 2
    assert correlate(table, keep_markup=True).rows.texts["candidate"][0].startswith("<think>")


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


@pytest.mark.parametrize("segment", ["seg_id", "globalSegId"])
@pytest.mark.parametrize("human", ["refA", "Human-A.0"])
def test_mqm(segment, human):
    ratings = read_ratings(mqm(ERRORS, segment, human))
    assert ratings.human == [-5.1, -1, -25, 0]
    assert ratings.references == [[f"{human} 1"], [f"{human} 2"]] * 2
    assert {notice.code for notice in ratings.notices} == {"mqm", "mqm-critical", "skipped-rows"}
    [reading] = ratings.readings
    assert (reading.rows, sum(reading.left_out.values())) == (4, 3)
    assert reading.roles["segment"] == (segment,)


def test_mqm_with_segments_numbered_within_documents():
    rows = [row | {"doc": doc} for doc in "de" for row in mqm(ERRORS, "seg_id")]
    ratings = read_ratings(rows)
    assert ratings.segments[:5] == ["d/1", "d/2", "d/1", "d/2", "e/1"]
    assert ratings.human == [-5.1, -1, -25, 0] * 2


def test_ids_and_other_numbers_are_never_taken_for_a_missing_column():
    errors = [row | {"doc_id": row["seg_id"]} for row in mqm(ERRORS, "seg_id")]
    rows = pd.DataFrame(rated(lambda n: {"seg_id": n + 1, "reference": REFERENCES[n][0]}))
    for role, table, references in [
        ("candidate", pd.DataFrame(errors).drop(columns="target"), None),
        ("human", rows.rename(columns={"human": "comet"}), None),
        ("reference", rows.drop(columns="reference"), rows[["seg_id"]][:SEGMENTS]),
    ]:
        with pytest.raises(nlpeval.InputError, match=rf"columns=\{{'{role}'"):
            correlate(table, references=references)


def test_mqm_asks_for_a_segment_column_with_an_unusual_name():
    rows = mqm(ERRORS, "sentence number")
    with pytest.raises(nlpeval.InputError, match=r"columns=\{'segment'"):
        correlate(rows)
    result = correlate(rows, columns={"segment": "sentence number"})
    assert result.rows.texts["rating"] == [-5.1, -1, -25, 0]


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
    ratings = read_ratings(folder / table, [folder / references])
    lines = (folder / references).read_text("utf-8").splitlines()
    by_id = {record["seg_id"]: record["refs"] for record in map(json.loads, lines)}
    assert ratings.references == [by_id[segment] for segment in ratings.segments]
    assert [notice for notice in ratings.notices if notice.severity == "warning"] == []
