"""Files as pandas, samplers and decoders really leave them score as the clean ones do."""

import json

import pandas as pd
import pytest

import nlpeval
from nlpeval.core.notices import InputError
from tests.inputs.joining.test_pairing import ONE, assert_clean, bleu
from tests.made_up import H, R, asked, sentences, warnings_of

ORDER = [2, 0, 3, 1]
FRAME = pd.DataFrame({"candidate": H, "reference": R})
SPLIT = FRAME.set_axis([41, 7, 19, 3])
QUESTIONS = [{"id": f"q{n}", "answers": [text]} for n, text in enumerate(["Ann", "noon", "beans"])]


@pytest.mark.parametrize(
    ("candidates", "references"),
    [
        (FRAME.candidate.iloc[ORDER], FRAME.reference),
        (FRAME.candidate, FRAME.reference.iloc[ORDER]),
        (FRAME.candidate.iloc[ORDER], FRAME.reference.sort_values()),
        (FRAME.candidate.iloc[ORDER], FRAME.reference.iloc[ORDER].tolist()),
        (FRAME.candidate.iloc[ORDER].tolist(), FRAME.reference.iloc[ORDER]),
        (FRAME.candidate.iloc[ORDER].reset_index(drop=True), FRAME.reference.iloc[ORDER]),
        (pd.Series(H), SPLIT.reference),
        (SPLIT.candidate.sort_index(), SPLIT.reference),
    ],
)
def test_an_index_pairs_rows_unless_their_order_fits_better(candidates, references):
    assert_clean(bleu(candidates, references), ONE)


@pytest.mark.parametrize("orient", ["split", "columns", "index", "table"])
@pytest.mark.parametrize("column", ["candidate", ["candidate"]], ids=["series", "frame"])
def test_a_sorted_frame_as_json(write, orient, column):
    if (orient, column) == ("columns", "candidate"):
        orient = None  # A Series' default
    assert_clean(bleu(write("a.json", FRAME[column].iloc[ORDER].to_json(orient=orient)), R), ONE)


def test_a_sorted_frame_that_was_saved_twice(write):
    once = write("a.csv", FRAME[["candidate"]].iloc[ORDER].to_csv())
    assert_clean(bleu(write("b.csv", pd.read_csv(once).to_csv()), R), ONE)


def test_a_padded_row_counts_once_and_a_conflicting_one_is_refused():
    rows = [{"id": row, "candidate": H[row]} for row in [*ORDER, 2]]
    references = [{"id": row, "reference": text} for row, text in enumerate(R)]
    assert_clean(bleu(rows, references), ONE)
    with pytest.raises(InputError, match="“2”"):
        bleu([*rows[:-1], {"id": 2, "candidate": "another text"}], references)


@pytest.mark.parametrize(
    "mark",
    [
        "[THINK]Let me see.[/THINK]{}",
        "<|channel|>analysis<|message|>Hm.<|end|><|channel|>final<|message|>{}<|return|>",
        "{}<|eot_id|>",
    ],
)
def test_other_models_reasoning_and_special_tokens(mark):
    assert_clean(bleu(list(map(mark.format, H)), R), ONE)


@pytest.mark.parametrize(
    "joined", ["{}<q>{}", "{} <n> {}", "{} [X_SEP] {}", "<t> {} </t> <t> {} </t>"]
)
def test_sentence_marks_are_line_breaks(joined):
    texts = {"candidates": [joined.format(H[0], H[1])], "references": [joined.format(H[1], H[0])]}
    assert_clean(nlpeval.score(**texts, metrics="rougelsum"), 100)


def test_a_few_lists_among_the_answers_of_a_csv_file(write):
    answers = [["Ann", "Bo Li"], "noon", "beans"]
    path = write("a.csv", pd.DataFrame(QUESTIONS).assign(prediction=answers).to_csv(index=False))
    assert_clean(nlpeval.squad(gold=path, predictions=path), 100)


def test_short_lists_of_words_are_a_question():
    rows = [{"id": each["id"], "prediction": [*each["answers"], "hay"]} for each in QUESTIONS]
    code, joined = asked(nlpeval.squad, gold=QUESTIONS, predictions=rows)
    assert (code, joined.score().value) == ("token-lists", 0)
    first = nlpeval.squad(gold=QUESTIONS, predictions=rows, columns={"prediction": "prediction.0"})
    assert_clean(first, 100)


@pytest.mark.parametrize("lacking", ["a", "b"])
def test_a_row_that_one_system_of_a_table_lacks_is_blank(lacking):
    rows = [
        {"system": system, "id": row, "output": text, "reference": text}
        for system in "ab"
        for row, text in enumerate(R)
        if (system, row) != (lacking, 1)
    ]
    result = nlpeval.score(candidates=rows, metrics="rouge1")
    assert {name: result.score(system=name).value for name in "ab"} == {
        "a": 100,
        "b": 100,
        lacking: 75,
    }


def test_scores_may_be_keyed_by_the_source():
    references = [{"src": f"Satz {row}", "reference": text} for row, text in enumerate(R)]
    scores = [{"src": f"Satz {row}", "comet": row / 10} for row in ORDER]
    result = nlpeval.score(candidates=H, references=references, scores={"comet": scores})
    assert result.examples()["comet"].tolist() == [0, 0.1, 0.2, 0.3]


def test_stock_replies_that_match_many_references_are_not_out_of_order():
    phrases = sentences(5)
    references = [f"{phrases[row % 5]} {row}" for row in range(40)]
    replies = [phrases[(row + 1 + row // 5 % 4) % 5] for row in range(40)]
    assert warnings_of(bleu(replies, references)) == []


def test_a_source_is_not_taken_for_a_second_reference(write):
    german = [
        "Die Fähre verlässt den Hafen am Mittag.",
        "Meine Tante zieht Bohnen hinter dem Haus.",
    ]
    files = [write("ref.de", "\n".join(german * 3)), write("src.en", "\n".join(R[:2] * 3))]
    assert asked(bleu, german * 3, files)[0] == "other-language"


def test_json_lines_past_the_row_limit_are_refused_unparsed(write, monkeypatch):
    monkeypatch.setattr("nlpeval.inputs.files.source.MAX_ROWS", 10)
    lines = ["{broken", *[json.dumps({"candidate": "a", "reference": "a"})] * 11]
    with pytest.raises(InputError, match="over 10 rows"):
        bleu(write("a.jsonl", "\n".join(lines)))


def test_an_unchosen_column_of_outputs_is_no_key():
    answers = sentences(40)
    half_right = [*answers[:20], *answers[:19:-1]]
    rows = pd.DataFrame({"first": half_right, "second": half_right})
    gold = [{"answers": text} for text in answers]
    result = nlpeval.squad(
        gold=gold, predictions=rows, columns={"prediction": "first"}, accept="all"
    )
    assert result.score().value == 50


def test_a_series_saved_under_pandas_default_name(write):
    assert_clean(bleu(write("a.csv", pd.Series(H).to_csv(index=False)), R), ONE)


@pytest.mark.parametrize("start", [0, 1])
def test_ids_that_number_the_rows_after_a_prefix(start):
    rows = [{"custom_id": f"request-{row + start}", "response": H[row]} for row in ORDER]
    assert_clean(bleu(rows, R), ONE)


def test_an_index_with_gaps_shows_which_rows_are_missing(write):
    predictions = write("a.csv", pd.DataFrame({"pred": list("abab")}).drop(1).to_csv())
    code, result = asked(nlpeval.classify, gold=list("abab"), predictions=predictions)
    assert (code, result.score("accuracy").value) == ("missing-predictions", 75)


def test_a_column_that_repeats_the_examples_may_name_systems():
    rows = pd.DataFrame({"engine": list("AAAABBBB"), "hyp": H + R, "ref": R + R})
    assert asked(bleu, rows)[0] == "several-systems"
    result = bleu(rows, columns={"system": "engine"})
    assert result.table()["value"].tolist() == pytest.approx([ONE, 100], abs=1e-4)


def test_one_column_as_both_gold_and_output_is_a_question():
    rows = pd.DataFrame({"truth": R, "answer": H})
    assert asked(nlpeval.squad, gold=rows, predictions=rows)[0] == "copies-gold"


@pytest.mark.parametrize("strip", [False, True])
def test_a_repeated_prompt_is_not_half_removed(strip):
    texts = [f"the {text}" for text in sentences(24)]
    outputs = [f"Translate: {texts[row]}\nGerman: {texts[12 + row]}" for row in range(12)]
    assert warnings_of(bleu(outputs, texts[12:], strip_markup=strip)) == ["copies-input"]


def test_shuffled_row_numbers_under_an_unknown_name_in_a_side_table():
    texts, parts = sentences(6), {"nr": [3, 1, 2, 6, 5, 4], "part": list("aaabbb")}
    assert asked(bleu, texts, texts, metadata=parts)[0] == "doubtful-key"
