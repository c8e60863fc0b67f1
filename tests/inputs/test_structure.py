"""Markup, token lists, ids and scores are never scored as words by default."""

import json

import pandas as pd
import pytest
import sacrebleu

import nlpeval
from nlpeval.core.bundle import bundled
from nlpeval.core.notices import InputError
from tests.inputs.joining.test_pairing import BACKWARDS, BOTH, ONE, assert_clean, bleu
from tests.made_up import R2, H, R, asked, warnings_of


def tokens(texts):
    return [text.split() for text in texts]


@pytest.mark.parametrize(
    ("candidates", "references", "expected"),
    [
        (H, tokens(R), ONE),
        (tokens(H), R, ONE),
        (tokens(H), [tokens(pair) for pair in zip(R, R2, strict=True)], BOTH),
    ],
    ids=["references", "candidates", "as-nltk-takes-them"],
)
def test_lists_of_tokens_are_joined(candidates, references, expected):
    assert_clean(bleu(candidates, references), expected)


def test_one_word_alternatives_stay_apart():
    references = [["cat", "feline"], ["dog", "hound"]]
    result = nlpeval.score(candidates=["feline", "dog"], references=references, metrics="rouge1")
    assert (result.score().value, result.notices) == (100, [])


@pytest.mark.parametrize("ids", [[[5, 17, 902, 1]] * 4, [[[5, 17, 902, 1]]] * 4])
def test_token_ids_are_refused(ids):
    for arguments in ((H, ids), (ids, R)):
        with pytest.raises(InputError, match=r"token ids\. Decode them"):
            bleu(*arguments)


@pytest.mark.parametrize("numbers", [["5 17 902 1"] * 4, ["0.31", "-0.2", "1e-3", "4"]])
def test_numbers_against_words_are_a_question(numbers):
    assert asked(bleu, numbers, R)[0] == "numbers-as-text"
    assert "numbers-as-text" not in warnings_of(bleu(numbers, numbers))


def sgml(kind, sets, documents=("a", "b")):
    def document(name, owner, texts):
        own = texts[:2] if name == "a" else texts[2:]
        segments = "".join(f'<seg id="{n}">{text}</seg>\n' for n, text in enumerate(own, 1))
        return f'<doc sysid="{owner}" docid="{name}" genre="news">\n<p>\n{segments}</p>\n</doc>\n'

    body = "".join(document(name, *each) for each in sets.items() for name in documents)
    return f'<{kind} setid="test" srclang="any">\n{body}</{kind}>\n'


@pytest.mark.parametrize(("sets", "expected"), [({"x": R}, ONE), ({"x": R, "y": R2}, BOTH)])
def test_sgml(write, sets, expected):
    candidates = write("h.sgm", sgml("tstset", {"mine": H}, documents="ba"))
    assert_clean(bleu(candidates, write("r.sgm", sgml("refset", sets))), expected)


def test_sgml_beside_plain_lines_and_bare_segments(write):
    assert_clean(bleu(H, write("r.txt", sgml("refset", {"x": R}))), ONE)
    assert_clean(bleu(write("h.sgm", sgml("refset", {"x": H})), R), ONE)
    bare = "".join(f'<seg id="{n}">{text}</seg>\n' for n, text in enumerate(H, 1))
    assert_clean(bleu(write("h.txt", bare), R), ONE)


def test_entities_are_read_and_a_bare_ampersand_stays(write):
    path = write("h.sgm", "<seg id=1>R&amp;D &copy AT&T &lt;3</seg>")
    assert bleu(path, ["x"]).examples()["candidate"].tolist() == ["R&D &copy AT&T <3"]


def test_wmts_xml(shared):
    result = bleu(shared / "generation/wmt23-xml/wmttest2023.ru-en.all.xml")
    assert result.score(system="GPT4-5shot").value == pytest.approx(34.37370114347638)
    assert (len(result.table()), result.to_dict()["examples"]) == (12, 1723)


def log(letters, order):
    texts = {"S": ["quelle"] * 4, "T": R, "H": [f"-0.31\t{text}" for text in H], "P": ["-0.1"] * 4}
    return "".join(f"{letter}-{row}\t{texts[letter][row]}\n" for row in order for letter in letters)


@pytest.mark.parametrize("order", [[0, 1, 2, 3], BACKWARDS])
def test_fairseqs_log(write, order):
    assert_clean(bleu(write("h.txt", log("H", order)), R), ONE)
    assert_clean(bleu(write("h.tsv", log("H", order)), write("r.txt", log("T", [2, 0, 1, 3]))), ONE)
    assert_clean(bleu(write("log.txt", f"INFO | loading\n{log('STHP', order)}Done.\n")), ONE)


def test_a_real_log_with_and_without_its_subword_marks(shared):
    path = shared / "generation/fairseq/generate-test.txt"
    cleaned, raw = bleu(path), bleu(path, keep_markup=True)
    assert [cleaned.score().value, raw.score().value] == pytest.approx([18.9240, 17.4637], abs=1e-4)
    assert "@@" in cleaned.to_dict()["reading"]["files"][0]["removed"][0]
    [notice] = (notice for notice in cleaned.notices if notice.code == "raw-score")
    assert "17.46" in notice.message


def test_references_with_tabs_between(write):
    text = "".join(f"{first}\t{second}\n" for first, second in zip(R, R2, strict=True))
    code, result = asked(bleu, H, write("r.tsv", text))
    assert (code, result.score().value) == ("several-columns", pytest.approx(BOTH, abs=1e-4))
    assert_clean(bleu(H, write("r.tsv", text), columns={"reference": ["1", "2"]}), BOTH)
    assert asked(bleu, H, write("r.txt", text))[0] == "read-as-text"


def test_a_source_beside_its_reference_is_no_second_reference(write):
    path = write("r.tsv", "".join(f"Satz Nummer {n} hier\t{text}\n" for n, text in enumerate(R)))
    with pytest.raises(InputError, match="reference"):
        bleu(H, path)
    assert_clean(bleu(H, path, columns={"reference": "2"}), ONE)


def test_ids_and_texts_without_a_header(write):
    candidates = write("h.tsv", "".join(f"s{row}\t{H[row]}\n" for row in BACKWARDS))
    references = write("r.tsv", "".join(f"s{row}\t{R[row]}\n" for row in range(4)))
    assert_clean(bleu(candidates, references), ONE)


def test_lines_that_spell_lists_are_a_question(write):
    path = write("h.txt", "\n".join(map(str, tokens(H))))
    assert asked(bleu, path, R)[0] == "read-as-text"


def chat(text):
    return [{"role": "user", "content": "Translate."}, {"role": "assistant", "content": text}]


@pytest.mark.parametrize(
    "wrap",
    [
        lambda text: [text],
        lambda text: {"prediction": [text]},
        lambda text: {"prediction": str([text])},
        lambda text: {"translation_text": text},
        lambda text: {"summary_text": text},
        lambda text: [{"generated_text": text}],
        lambda text: [{"generated_text": text}, {"generated_text": "second best"}],
        lambda text: [{"generated_text": chat(text)}],
    ],
)
def test_outputs_as_libraries_wrap_them(wrap):
    assert_clean(bleu(list(map(wrap, H)), R), ONE)


def test_prompt_predict_and_label():
    assert_clean(bleu(pd.DataFrame({"prompt": ["Translate."] * 4, "predict": H, "label": R})), ONE)


MARKED = {
    "<think>": lambda text: f"<think>Let me see. </think> {text}",
    "reasoning": lambda text: f"The template opened it.</think>{text}",
    "<end_of_turn>": lambda text: f"<start_of_turn>model {text}<end_of_turn>",
    "<|im_end|>": lambda text: f"{text}<|im_end|>",
    "<pad> and </s>": lambda text: f"<pad> {text}</s><pad>",
    "Ġ": lambda text: text.replace(" ", " Ġ").replace("r", " r", 1).replace("Ġ r", "Ġr"),
    "▁": lambda text: "▁" + text.replace(" ", " ▁"),
    "@@": lambda text: f"{text[:1]}@@ {text[1:]}",
    "##": lambda text: f"{text[:1]} ##{text[1:]}",
}
WRAPPED = {
    "tags": lambda text: f"<answer>{text}</answer>",
    "code fence": lambda text: f"```text\n{text}\n```",
}
TASKS = {
    "score": lambda given, **more: bleu(given, H, **more),
    "squad": lambda given, **more: nlpeval.squad(
        gold=[{"answers": [text]} for text in H], predictions=given, **more
    ),
    "qna": lambda given, **more: nlpeval.qna(
        references=[{"answers": [text]} for text in H], candidates=given, **more
    ),
    "keyphrases": lambda given, **more: nlpeval.keyphrases(
        gold=[[text] for text in H], predictions=[[text] for text in given], **more
    ),
}


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("name", MARKED)
def test_residue_is_removed_unless_it_is_to_be_kept(task, name):
    run, marked = TASKS[task], list(map(MARKED[name], H))
    assert_clean(run(marked), run(H).score().value)
    assert run(marked).to_dict()["reading"]["files"][1]["removed"]
    assert run(marked, keep_markup=True).score().value < run(H).score().value


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("name", WRAPPED)
def test_wrappers_are_removed_on_request(task, name):
    run, wrapped = TASKS[task], list(map(WRAPPED[name], H))
    assert run(wrapped).score().value < run(H).score().value
    assert_clean(run(wrapped, strip_markup=True), run(H).score().value)


def test_markup_in_a_few_rows_is_the_models_own_error():
    references = H * 10
    marked = [f"{H[0]}</s>", *references[1:]]
    assert_clean(bleu(marked, references), sacrebleu.corpus_bleu(marked, [references]).score)
    assert_clean(bleu(marked, references, strip_markup=True), 100)


def test_the_command_names_the_flag_that_keeps_markup(cli, write):
    marked = [f"{text}</s>" for text in H]
    line = "score", write("h.txt", "\n".join(marked)), "-r", write("r.txt", "\n".join(R))
    assert "--keep-markup" in cli(*line).out
    [system] = cli.json(*line, "--keep-markup")["systems"]
    assert system["scores"]["bleu"]["value"] == pytest.approx(
        sacrebleu.corpus_bleu(marked, [R]).score
    )


def test_prose_is_not_markup():
    texts = [
        "Is-Segretarju Ġenerali wasal",
        "## A heading of mine",
        "if a < b or c > d",
        "a [b] c d",
    ]
    assert warnings_of(bleu(texts, texts)) == []


def test_an_unknown_word_is_never_stripped():
    marked = [text.replace("the", "<unk>") for text in H]
    assert_clean(bleu(marked, R, strip_markup=True), sacrebleu.corpus_bleu(marked, [R]).score)


QUESTIONS = [{"id": "q1", "answers": ["red barn"]}, {"id": "q2", "answers": []}]


def test_the_first_of_the_n_best_answers():
    n_best = {
        "q1": [{"text": "red barn", "probability": 0.6}, {"text": "hay", "probability": 0.4}],
        "q2": [{"text": "", "probability": 1}],
    }
    result = nlpeval.squad(gold=QUESTIONS, predictions=n_best)
    assert (result.score().value, result.notices[0].code) == (100, "first-of-several")


def test_decimal_commas_hold_for_the_whole_column(write):
    """1.075 is above a threshold of 1, and under one of 2."""
    options = {
        "gold": QUESTIONS,
        "predictions": {"q1": "red barn", "q2": "hay"},
        "no_answer_scores": write("odds.csv", "id;null_odds\nq1;-0,5\nq2;1,075\n"),
    }
    scores = [nlpeval.squad(**options, threshold=value).score().value for value in (1, 2)]
    assert scores == [100, 50]
    options["no_answer_scores"] = write("odds.csv", "id;null_odds\nq1;-5\nq2;1,075\n")
    with pytest.raises(InputError, match="“1,075”"):
        nlpeval.squad(**options)


def test_key_phrases_joined_by_commas(write):
    gold = [{"url": "a", "KeyPhrases": ["red barn", "hay", "owl"]}]
    result = nlpeval.keyphrases(
        gold=gold, predictions=write("p.csv", 'url,keyphrases\na,"hay, red barn, owl"\n')
    )
    assert_clean(result, 100)


def test_a_chosen_column_of_predictions_is_used():
    predictions = [{"id": "a", "answers": ["no"], "keyphrases": ["no"], "mine": ["red barn"]}]
    qna = nlpeval.qna(
        references=[{"id": "a", "answers": ["red barn"]}],
        candidates=predictions,
        columns={"prediction": "mine"},
    )
    phrases = nlpeval.keyphrases(
        gold=[{"id": "a", "keyphrases": ["red barn"]}],
        predictions=predictions,
        columns={"prediction": "mine"},
    )
    assert (qna.score().value, phrases.score("f1@1").value) == (100, 100)


def test_each_system_has_its_own_columns(cli, write):
    first = write("a.json", json.dumps({"source": R2, "old": R, "new": H, "id": list("wxyz")}))
    second = write("candidate.json", json.dumps({"output": H, "draft": R}))
    line = ["score", first, second, "-r", write("r.txt", "\n".join(R)), "-m", "bleu"]
    systems = cli.json(*line, "--column", "candidate=draft", "--column", "a=candidate=new")[
        "systems"
    ]
    values = [system["scores"]["bleu"]["value"] for system in systems]
    assert values == pytest.approx([ONE, 100], abs=1e-4)
    assert "--column a=candidate=new" in cli(*line).err
    result = bleu([first, second], R, columns={"a": {"candidate": "old"}})
    assert result.table()["value"].tolist() == pytest.approx([100, ONE], abs=1e-4)


def with_a_column(path):
    """As a user would add one in a spreadsheet."""
    table = pd.read_csv(path, dtype=str, keep_default_na=False)
    table.insert(2, "my tag", ["odd" if row % 2 else "even" for row in range(len(table))])
    table.to_csv(path, index=False)


@pytest.mark.parametrize("systems", [["old"], ["old", "my new"]])
@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".tsv"])
def test_our_own_examples_given_back(cli, write, tmp_path, systems, suffix):
    odd = ["- so he said | she said", "=SUM of all fears"]
    texts = {"old": [*H, *odd], "my new": [*R2, *odd[::-1]]}
    references = [*map(list, zip(R, R2, strict=True)), [odd[0]], [odd[1], "+1 from me"]]
    files = [write(f"{name}.txt", "\n".join(texts[name])) for name in systems]
    path = tmp_path / f"examples{suffix}"
    cli.json("score", *files, "-r", write("r.json", json.dumps(references)), "--examples", path)
    if suffix == ".csv":
        with_a_column(path)
    result = nlpeval.score(candidates=path, metrics="chrf")
    streams = [[each[0] for each in references], [each[-1] for each in references]]
    expected = [sacrebleu.corpus_chrf(texts[name], streams).score for name in systems]
    assert result.table()["value"].tolist() == pytest.approx(expected)
    assert len(systems) == 1 or result.table()["system"].tolist() == systems
    features = set(result.slices()["feature"])
    assert ("my tag" in features) == (suffix == ".csv")
    assert not any("bleu" in name for name in features)


@pytest.mark.parametrize(
    ("task", "gold", "outputs"),
    [
        ("squad", "gold.json", "tinyroberta-squad2.json"),
        ("qna", "references.jsonl", "flan-t5-base.jsonl"),
        ("keyphrases", "gold.jsonl", "tfidf.jsonl"),
    ],
)
def test_other_tasks_take_their_examples_as_gold_and_as_outputs(cli, tmp_path, task, gold, outputs):
    path, folder = tmp_path / "examples.csv", bundled("data", task)
    [before] = cli.json(task, folder / gold, folder / outputs, "--examples", path)["systems"]
    with_a_column(path)
    [after] = cli.json(task, path, path, "--slices")["systems"]
    assert after["scores"] == before["scores"]
    assert "my tag" in {each["feature"] for each in after["slices"]}
