"""Each candidate meets its own references."""

import json

import pandas as pd
import pytest

import nlpeval
from nlpeval.core.notices import InputError
from tests.made_up import read_segments

A = "the ferry leaves the harbour at noon"
B = "my aunt grows beans behind the shed"
Z = "snow fell on quiet roofs all night"


def values(candidates, references, metrics):
    result = nlpeval.score(candidates=candidates, references=references, metrics=metrics).to_dict()
    return [score["value"] for score in result["systems"][0]["scores"].values()]


def codes(dataset):
    return [notice.code for notice in dataset.notices]


def outputs(dataset):
    return {system.name: list(system.outputs) for system in dataset.systems}


@pytest.mark.parametrize(
    ("candidates", "references", "expected"),
    [
        ([A, Z], [[A], [B]], {"bleu": 50, "chrf": 56.5252, "ter": 50}),
        ([A, B], [A, B], {"bleu": 100, "chrf": 100}),
        ("the ferry leaves the harbor at night", A, {"bleu": 43.4721}),
        (A, [Z, A], {"chrf": 100}),
        ([A], [[Z, A]], {"chrf": 100}),
        ("the ferry leaves", A, {"rouge1": 60}),
    ],
    ids=["a-list-each", "flat", "strings", "best-reference", "best-in-a-list", "rouge"],
)
def test_references_are_one_entry_a_segment(candidates, references, expected):
    scores = values(candidates, references, list(expected))
    assert scores == pytest.approx(list(expected.values()), abs=1e-4)


def test_unequal_counts_are_refused_with_both(cli, write):
    done = cli("score", write("c.txt", f"{A}\n"), "-r", write("r.txt", f"{A}\n{B}\n"))
    assert (done.status, done.out) == (2, "")
    assert "c.txt has 1 segment but" in done.err
    assert "r.txt has 2" in done.err


def test_of_several_texts_the_first_is_the_candidate():
    dataset = read_segments({"a": [[A, B]]}, [[A]])
    assert (outputs(dataset), codes(dataset)) == ({"a": [A]}, ["first-of-several"])


@pytest.mark.parametrize("odd", ["\u2028", "\u2029", "\x85", "\f", "\r"])
def test_only_lf_ends_a_line(cli, write, odd):
    text = f"{A}\n{B}\n{Z}\n"
    candidates = write("c.txt", text.replace("leaves ", f"leaves{odd}"))
    result = cli.json("score", candidates, "-r", write("r.txt", text), "-m", "bleu")
    assert result["examples"] == 3
    assert result["systems"][0]["scores"]["bleu"]["value"] == pytest.approx(100)


@pytest.mark.parametrize("odd", ["\r", "\u2028"])
def test_a_break_in_a_caption_shifts_nothing(write, odd):
    captions = {"1": f"a red{odd}kite", "2": "a blue boat", "3": "a green tent"}
    rows = [{"id": name, "caption": text, "reference": A} for name, text in captions.items()]
    path = write("a.jsonl", "\n".join(json.dumps(row, ensure_ascii=False) for row in rows))
    segments = read_segments({"a": path}, [])
    assert dict(zip(segments.ids, outputs(segments)["a"], strict=True)) == captions


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_byte_order_mark_is_not_text(write, encoding):
    references = write("r.txt", A.encode(encoding))
    assert values([A], references, ["bleu", "chrf", "ter"]) == pytest.approx([100, 100, 0])


def test_blank_lines_are_segments_except_at_the_end(write):
    segments = read_segments({"a": write("c.txt", f"\n{B}\n\n\n\n")}, [[A, B, Z]])
    assert outputs(segments) == {"a": ["", B, ""]}


def test_a_blank_reference_is_absent_beside_another(write):
    files = [write("1.txt", f"{A}\n['b']\n"), write("2.txt", f"\n{Z}\n")]
    segments = read_segments({"a": [A, B]}, files)
    assert segments.gold == [[A], ["['b']", Z]]
    result = nlpeval.score(candidates=[A, B], references=files)
    assert "absent-references" in codes(result)


def test_rows_are_paired_by_id_where_both_sides_have_ids(write):
    references = write("r.csv", f"id,reference\n1.0,{A}\n2.0,{B}\n")
    assert outputs(read_segments({"a": pd.Series({"2": B, "1": A})}, [references])) == {"a": [A, B]}
    partial = read_segments({"a": pd.Series({"3": B, "1": A})}, [references])
    assert outputs(partial) == {"a": [A, None]}
    assert codes(partial) == ["missing-predictions", "unknown-ids"]


def test_repeated_ids_cannot_be_paired(write):
    candidates = write("c.csv", f"id,candidate\na,{A}\na,{B}\n")
    with pytest.raises(InputError, match="line 3: the id “a” is also on line 2"):
        read_segments({"a": candidates}, [pd.Series({"a": A, "b": B})])


def test_two_outputs_for_an_id_with_spaces_are_refused(write):
    candidates = write("c.csv", f"id,candidate\nrow a,{A}\nrow b,{B}\nrow a,{B}\n")
    with pytest.raises(InputError, match="line 4"):
        read_segments({"a": candidates}, [pd.Series({"row a": A, "row b": B})])


def test_an_output_with_no_reference_is_left_out(write):
    references = write("r.csv", f"id,reference\nx,{A}\n")
    dataset = read_segments({"a": pd.Series({"x": A, "y": B})}, [references])
    assert (outputs(dataset), codes(dataset)) == ({"a": [A]}, ["unknown-ids"])


def test_one_table_with_a_row_for_each_system(write):
    rows = f"x,1,{A},{A},news,3\nx,2,{B},{B},talk,4\ny,2,{Z},{B},talk,5\ny,1,{B},{A},news,6\n"
    path = write("a.csv", f"system,id,output,reference,genre,seconds\n{rows}")
    segments = read_segments({"a": path}, [])
    assert outputs(segments) == {"x": [A, B], "y": [B, Z]}
    assert segments.gold == [[A], [B]]
    assert segments.extras == {"genre": ["news", "talk"]}


def test_a_dict_of_columns_is_one_table():
    assert values({"candidate": [A, Z], "reference": [A, B]}, None, "bleu") == pytest.approx([50])


@pytest.mark.parametrize(
    ("name", "text", "size", "notice"),
    [
        ("a.csv", f"text\n{A}\n", 1, None),
        ("a.csv", f"german\n{A}\n", 1, None),
        ("a.txt", f"id,candidate\n1,{A}\n", 2, "read-as-text"),
        ("a.txt", '{"candidate": "a"}\n', 1, "read-as-text"),
    ],
)
def test_a_header_is_never_scored_in_silence(write, name, text, size, notice):
    segments = read_segments({"a": write(name, text)}, [[A] * size])
    assert codes(segments) == ([notice] if notice else [])
