"""What only looks like a system's output: a copy, a wrapped text, a record, a row of names.

BLEU is sacrebleu's, and the other figures are counted.
"""

import json

import pandas as pd
import pytest
import sacrebleu

import nlpeval
from nlpeval.core.notices import InputError
from tests.inputs.joining.test_pairing import assert_clean, bleu
from tests.made_up import asked, sentences, warnings_of

ROWS = range(40)
GOLD = [text.replace(" ", " für ", 1) for text in sentences(len(ROWS))]
OUTPUTS = [text.replace(text.split()[4], "x") for text in GOLD]
SOURCES = [text.replace("w", "s") for text in GOLD]
RIGHT = sacrebleu.corpus_bleu(OUTPUTS, [GOLD]).score
LABELS = ["cat", "dog"] * 20
GUESSES = ["dog"] * 10 + LABELS[10:]  # 35 of 40 are right.
IDS = [f"q{row}" for row in ROWS]
# The first 20 have an answer.
QUESTIONS = [
    {
        "id": IDS[row],
        "question": f"Who is number {row}?",
        "context": f"It is Ann{row} or Bo{row}.",
        "answers": [f"Ann{row}"] * (row < 20),
    }
    for row in ROWS
]
ANSWERS = ["".join(question["answers"]) for question in QUESTIONS]


def the_warning(result):
    [notice] = [notice for notice in result.notices if notice.severity == "warning"]
    return notice


def squad(answers, gold=QUESTIONS, **options):
    return nlpeval.squad(gold=gold, predictions=dict(zip(IDS, answers, strict=True)), **options)


def test_a_kept_gold_column_is_named():
    gold = pd.DataFrame({"text": SOURCES, "label": LABELS})
    results = gold.assign(bert=GUESSES)
    with pytest.raises(InputError, match="copies-gold") as raised:
        nlpeval.classify(gold=gold, predictions=results)
    assert raised.value.choices[0].remedy.value == ("bert",)
    assert_clean(
        nlpeval.classify(gold=gold, predictions=results, columns={"prediction": "bert"}), 87.5
    )


def test_a_kept_gold_column_in_other_tasks():
    phrases = [[f"a{row}", f"b{row}"] for row in ROWS]
    answers = pd.DataFrame({"id": IDS, "answer": ANSWERS, "ours": OUTPUTS})
    pages = pd.DataFrame({"id": IDS, "keywords": phrases})
    questions = [
        asked(bleu, pd.DataFrame({"summary": GOLD, "ours": OUTPUTS}), GOLD),
        asked(nlpeval.squad, gold=QUESTIONS, predictions=answers),
        asked(nlpeval.keyphrases, gold=pages, predictions=pages.assign(ours=OUTPUTS)),
    ]
    assert [code for code, _ in questions] == ["copies-gold"] * 3


def test_a_perfect_system_is_believed():
    with_another = pd.DataFrame({"summary": GOLD, "ours": OUTPUTS})
    assert_clean(bleu(GOLD, GOLD), 100)
    assert_clean(bleu(pd.DataFrame({"id": IDS, "source": SOURCES, "summary": GOLD}), GOLD), 100)
    assert_clean(bleu(pd.DataFrame({"summary": GOLD, "reference": GOLD})), 100)
    assert_clean(bleu(pd.DataFrame({"prediction": GOLD, "genre": "news"}), GOLD), 100)
    assert_clean(bleu(with_another, GOLD, columns={"candidate": "summary"}), 100)


def test_outputs_that_copy_or_repeat_the_source():
    references = pd.DataFrame({"source": SOURCES, "reference": GOLD})
    echoes = [f"{source} {output}" for source, output in zip(SOURCES, OUTPUTS, strict=True)]
    assert "copies-input" in warnings_of(bleu(SOURCES, references))
    assert "copies-input" in warnings_of(bleu(echoes, references))
    assert warnings_of(bleu(echoes, references.assign(reference=echoes))) == []


@pytest.mark.parametrize(
    "wrap",
    [
        lambda row, text: f"Here is the translation: {text}",
        lambda row, text: f"Sure! Here it is: {text}" if row % 3 == 0 else text,
        lambda row, text: f"译文：{text}",
        lambda row, text: f"Assistant: Translation: {text}",
        lambda row, text: f"deu_Latn {text}",
        lambda row, text: f"{text} [END]",
        lambda row, text: json.dumps(text),
        lambda row, text: repr(text.encode()),
        lambda row, text: f"utt_{row:03} {text}",
        lambda row, text: f"{row + 1}. {text}",
    ],
)
def test_a_wrapper_is_named_and_can_be_stripped(wrap):
    wrapped = [wrap(row, text) for row, text in enumerate(OUTPUTS)]
    assert the_warning(bleu(wrapped, GOLD, accept="wrapped-texts")).remedy.name == "strip_markup"
    assert_clean(bleu(wrapped, GOLD, strip_markup=True), RIGHT)


def test_ids_on_both_sides_are_stripped():
    both = [[f"utt{row} {texts[row]}" for row in ROWS] for texts in (OUTPUTS, GOLD)]
    assert asked(bleu, *both)[0] == "wrapped-texts"
    assert_clean(bleu(*both, strip_markup=True), RIGHT)


def test_text_that_was_decoded_as_latin_1_is_repaired():
    assert_clean(bleu([text.encode().decode("cp1252") for text in OUTPUTS], GOLD), RIGHT)


def test_prose_is_never_stripped():
    wrapped = [f"{text} Hope this helps!" for text in OUTPUTS]
    result = bleu(wrapped, GOLD, strip_markup=True)
    assert result.score().value == pytest.approx(sacrebleu.corpus_bleu(wrapped, [GOLD]).score)


def test_an_opening_that_the_gold_has_is_text():
    outputs, gold = ([f"Summary: {text}" for text in texts] for texts in (OUTPUTS, GOLD))
    assert_clean(bleu(outputs, gold), sacrebleu.corpus_bleu(outputs, [gold]).score)


def test_a_wrapped_answer():
    wrapped = [text and f"Answer: {text}" for text in ANSWERS]
    assert warnings_of(squad(wrapped)) == ["wrapped-texts"]
    assert_clean(squad(wrapped, strip_markup=True), 100)


def test_any_stock_answer_may_be_an_abstention():
    answers = [text or "Steht nicht im Text." for text in ANSWERS]
    assert_clean(squad(answers, abstain=the_warning(squad(answers)).remedy.value), 100)
    assert_clean(squad([text or "It" for text in ANSWERS]), 50)  # The passages have it.


def test_no_answer_scores_as_answers():
    assert asked(squad, [row / 7 - 3 for row in ROWS])[0] == "numbers-as-text"


def test_several_answers_in_a_flat_table():
    table = pd.DataFrame(QUESTIONS).drop(columns="answers")
    first, second = ([f"{name}{row}" for row in ROWS] for name in ("Ann", "Bo"))
    joined = table.assign(answers=list(map(" | ".join, zip(first, second, strict=True))))
    assert_clean(squad(second, table.assign(answer=first, answer2=second)), 100)
    assert_clean(squad(second, joined), 100)
    assert asked(squad, second, joined.drop(columns="context"))[0] == "joined-answers"


def test_a_chats_reference_is_its_last_reply():
    def chat(row):
        turns = [("user", OUTPUTS[row]), ("assistant", OUTPUTS[row]), ("assistant", GOLD[row])]
        return {"messages": [{"role": role, "content": text} for role, text in turns]}

    assert_clean(bleu(OUTPUTS, list(map(chat, ROWS))), RIGHT)


def test_lists_in_lines_are_read_once_renamed_as_advised(write):
    lines = "\n".join(repr([text]) for text in OUTPUTS)
    assert asked(bleu, write("a.txt", lines), GOLD)[0] == "read-as-text"
    assert_clean(bleu(write("a.tsv", lines), GOLD), RIGHT)


def test_a_nested_field_is_offered_and_chosen_by_its_path():
    path = "response.choices.0.message.content"
    batch = [{"response": {"choices": [{"message": {"content": text}}]}} for text in OUTPUTS]
    pairs = [{"translation": {"en": SOURCES[row], "de": GOLD[row]}} for row in ROWS]
    assert_clean(bleu(batch, GOLD), RIGHT)  # It is the only field with text.
    with pytest.raises(InputError, match=r"no column “translation\.fr”.*translation\.de"):
        bleu(OUTPUTS, pairs, columns={"reference": "translation.fr"})
    assert_clean(
        bleu(batch, pairs, columns={"candidate": path, "reference": "translation.de"}), RIGHT
    )


def test_a_path_in_another_task():
    predictions = [{"result": {"class": guess}} for guess in GUESSES]
    columns = {"prediction": "result.class"}
    assert_clean(nlpeval.classify(gold=LABELS, predictions=predictions, columns=columns), 87.5)


@pytest.mark.parametrize("chosen", [{}, {"id": "src"}, {"id": ["src", "source"]}])
def test_a_source_with_a_repeat_pairs_under_any_name(chosen):
    sources, outputs, gold = [*SOURCES, SOURCES[0]], [*OUTPUTS, OUTPUTS[1]], [*GOLD, GOLD[1]]
    given = pd.DataFrame({"src": sources, "prediction": outputs}).sort_values("src", kind="stable")
    given = given.reset_index(drop=True)
    result = bleu(given, pd.DataFrame({"source": sources, "reference": gold}), columns=chosen)
    assert_clean(result, sacrebleu.corpus_bleu(outputs, [gold]).score)


def test_a_header_of_unknown_names(write):
    path = write("a.csv", pd.DataFrame({"en": SOURCES, "de": GOLD}).to_csv(index=False))
    with pytest.raises(InputError, match="reference") as raised:
        bleu(OUTPUTS, path)
    assert raised.value.remedy.columns == ("en", "de")
    for name in ("de", "2"):
        assert_clean(bleu(OUTPUTS, path, columns={"reference": name}), RIGHT)
    assert len(bleu(path, columns={"candidate": "1", "reference": "2"}).examples()) == len(ROWS)


def test_ids_from_one_against_ids_from_zero():
    outputs = pd.DataFrame({"id": [row + 1 for row in ROWS], "prediction": OUTPUTS})
    assert_clean(bleu(outputs, pd.DataFrame({"id": ROWS, "reference": GOLD})), RIGHT)


def test_ids_that_fit_as_numbered_are_not_shifted():
    gold = [{"id": row, "answers": [f"Ann{row}"]} for row in ROWS]
    result = nlpeval.squad(gold=gold, predictions={str(row + 1): f"Ann{row + 1}" for row in ROWS})
    assert result.score().value == pytest.approx(97.5)  # The first question has no answer.
    assert "missing-predictions" in warnings_of(result)
