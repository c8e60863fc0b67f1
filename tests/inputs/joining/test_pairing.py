"""Rows pair by the key that both files share, and files by their names.

BLEU of H is 57.9720 against R, and 79.5271 against R and R2, by sacrebleu.
"""

import json
from random import Random

import pandas as pd
import pytest
import sacrebleu

import nlpeval
from nlpeval.core.notices import InputError
from tests.made_up import R2, H, R, asked, sentences, warnings_of

ONE, BOTH = 57.9720, 79.5271
BACKWARDS = [3, 2, 1, 0]


def bleu(candidates, references=None, **options):
    return nlpeval.score(candidates=candidates, references=references, metrics="bleu", **options)


def assert_clean(result, expected):
    assert result.score().value == pytest.approx(expected, abs=1e-4)
    assert warnings_of(result) == []


def test_the_figures_are_sacrebleus():
    scores = [sacrebleu.corpus_bleu(H, references).score for references in ([R], [R, R2])]
    assert scores == pytest.approx([ONE, BOTH], abs=1e-4)


@pytest.mark.parametrize("ids", [[0, 1, 2, 3], [1, 2, 3, 4], [42, 7, 99, 13], list("wxyz")])
@pytest.mark.parametrize(
    ("name", "gold_name"),
    [("image_id", "image_id"), ("doc_id", "doc_id"), ("foto", "foto"), ("foto", "bild")],
)
def test_a_key_of_any_name(ids, name, gold_name):
    candidates = [{name: ids[row], "caption": H[row]} for row in BACKWARDS]
    references = [{gold_name: ids[row], "references": [R[row], R2[row]]} for row in range(4)]
    result = bleu(candidates, references)
    assert_clean(result, BOTH)
    assert result.examples()["id"].tolist() == list(map(str, ids))


def test_row_counters_give_way_to_a_real_key():
    candidates = [
        {"id": n, "image": f"i{row}", "output": H[row]} for n, row in enumerate(BACKWARDS)
    ]
    references = [{"id": row, "image": f"i{row}", "reference": R[row]} for row in range(4)]
    assert_clean(bleu(candidates, references), ONE)


def test_a_column_that_happens_to_number_the_rows_is_no_key():
    references = [{"id": row, "order": 3 - row, "reference": R[row]} for row in range(4)]
    assert_clean(bleu([{"id": row, "output": H[row]} for row in range(4)], references), ONE)


def test_the_source_is_a_key_even_with_a_repeat():
    texts = sentences(30)
    sources = [f"quelle {min(row, 28)}" for row in range(30)]
    references = pd.DataFrame({"source": sources, "reference": texts})
    candidates = references.rename(columns={"reference": "output"})
    assert_clean(bleu(pd.concat([candidates[20:], candidates[:20]]), references), 100)


def test_a_key_of_two_columns():
    keys = [{"doc": doc, "seg_id": seg} for doc in "ab" for seg in (1, 2)]
    candidates = [{**keys[row], "output": H[row]} for row in BACKWARDS]
    assert_clean(bleu(candidates, [{**keys[row], "ref": R[row]} for row in range(4)]), ONE)


@pytest.mark.parametrize("order", [[0, 1, 2, 3], BACKWARDS])
def test_numbered_outputs_beside_plain_references_go_where_they_fit(order):
    candidates = [{"id": row, "output": H[row]} for row in BACKWARDS]
    assert_clean(bleu(candidates, [R[row] for row in order]), ONE)


def test_two_keys_that_give_different_scores_are_a_question():
    answers = ["yes", "no", "no", "no"]
    gold = [{"a": f"a{n}", "b": f"b{n}", "answers": [answers[n]]} for n in range(4)]
    predictions = [{"a": f"a{n}", "b": f"b{3 - n}", "prediction": answers[3 - n]} for n in range(4)]
    code, by_a = asked(nlpeval.squad, gold=gold, predictions=predictions)
    assert (code, by_a.score().value) == ("doubtful-key", 50)
    assert_clean(nlpeval.squad(gold=gold, predictions=predictions, columns={"id": "b"}), 100)


def test_a_copied_column_in_another_order_is_a_question():
    gold = [{"topic": topic, "answers": ["yes"]} for topic in "aabb"]
    predictions = [{"topic": topic, "prediction": "yes"} for topic in "abab"]
    assert asked(nlpeval.squad, gold=gold, predictions=predictions)[0] == "rows-disagree"


def test_a_chosen_id_must_be_in_some_file():
    rows = [{"id": row, "output": H[row], "reference": R[row]} for row in range(4)]
    with pytest.raises(InputError, match="no column “number”"):
        bleu(rows, rows, columns={"id": "number"})


def test_choosing_no_id_pairs_by_position():
    candidates = [{"id": f"x{3 - row}", "output": H[row]} for row in range(4)]
    references = [{"id": f"x{row}", "reference": R[row]} for row in range(4)]
    assert_clean(bleu(candidates, references, columns={"id": ""}), ONE)


def coco(images):
    captions = [(row + 1, texts[row]) for texts in (R, R2) for row in range(4)]
    captions += [(image, "a kite") for image in range(5, images + 1)]
    return {
        "info": {"year": 2026},
        "images": [{"id": image, "file_name": f"{image}.jpg"} for image in range(1, images + 1)],
        "licenses": [{"id": 1, "name": "free"}],
        "annotations": [
            {"image_id": image, "id": number, "caption": text}
            for number, (image, text) in enumerate(captions, 1)
        ],
    }


@pytest.mark.parametrize("order", [[0, 1, 2, 3], BACKWARDS])
@pytest.mark.parametrize(("images", "warnings"), [(4, []), (9, ["unscored-references"])])
def test_cocos_annotations(write, order, images, warnings):
    results = [{"image_id": row + 1, "caption": H[row]} for row in order]
    result = bleu(write("res.json", json.dumps(results)), write("a.json", json.dumps(coco(images))))
    assert result.score().value == pytest.approx(BOTH, abs=1e-4)
    assert warnings_of(result) == warnings


BY_ROW = [{"id": f"s{row}", "reference": texts[row]} for row in range(4) for texts in (R, R2)]


@pytest.mark.parametrize(
    "arguments",
    [
        (H, BY_ROW),
        ([{"id": f"s{row}", "candidate": H[row]} for row in BACKWARDS], BY_ROW),
        ([{**each, "candidate": H[row // 2]} for row, each in enumerate(BY_ROW)],),
    ],
    ids=["plain", "by-id", "one-table"],
)
def test_references_as_a_row_each(arguments):
    assert_clean(bleu(*arguments), BOTH)


@pytest.mark.parametrize("wrap", [str, lambda text: [text], lambda text: [{"caption": text}]])
@pytest.mark.parametrize("ids", [[10, 11, 12, 13], list("wxyz")])
def test_dicts_by_id(wrap, ids):
    candidates = {ids[row]: wrap(H[row]) for row in BACKWARDS}
    assert_clean(bleu(candidates, {ids[row]: [R[row], R2[row]] for row in range(4)}), BOTH)


def test_systems_may_be_named_like_ids():
    references = [{"id": row, "reference": R[row]} for row in range(4)]
    result = bleu({"1": H, "2": R}, references)
    assert result.table()["value"].tolist() == pytest.approx([ONE, 100], abs=1e-4)


def disordered(kind, lines):
    return {
        "shuffled": Random(0).sample(lines, len(lines)),
        "a line lost": [*lines[1:], "the end"],
        "a line lost late": [*lines[:280], *lines[281:], "the end"],
        "a header": ["output", *lines[:-1]],
    }[kind]


@pytest.mark.parametrize(
    ("kind", "evidence"),
    [
        ("shuffled", "row 1 matches"),
        ("a line lost", "1 matches 2"),
        ("a line lost late", "281 matches 282"),
        ("a header", "2 matches 1"),
    ],
)
def test_lines_out_of_order_are_a_question(kind, evidence):
    references = sentences(300)
    candidates = [" ".join(text.split()[2:]) for text in references]
    assert warnings_of(bleu(candidates, references)) == []
    [notice] = asked(bleu, disordered(kind, candidates), references)[1].notices
    assert (notice.code, notice.severity) == ("misaligned", "warning")
    assert evidence in notice.message


def test_a_second_file_of_references_out_of_order_is_a_question(write):
    texts = sentences(50)
    files = [write("1.txt", "\n".join(texts)), write("2.txt", "\n".join(texts[::-1]))]
    [notice] = asked(bleu, texts, files)[1].notices
    assert (notice.code, "2.txt" in notice.message) == ("misaligned", True)


def test_a_system_that_is_merely_bad_is_not_out_of_order():
    references, noise = sentences(200)[:100], sentences(200)[100:]
    pairs = zip(map(str.split, references), map(str.split, noise), strict=True)
    candidates = [" ".join(right[:3] + wrong[3:]) for right, wrong in pairs]
    assert warnings_of(bleu(candidates, references)) == []


def test_outputs_for_another_set_are_a_warning():
    texts = sentences(120)
    assert warnings_of(bleu(texts[:60], texts[60:])) == ["misaligned"]


@pytest.mark.parametrize(
    "run",
    [
        lambda texts, given, **more: nlpeval.squad(
            gold=[{"answers": [text]} for text in texts], predictions=given, **more
        ),
        lambda texts, given, **more: nlpeval.qna(
            references=[{"answers": [text]} for text in texts], candidates=given, **more
        ),
        lambda texts, given, **more: nlpeval.keyphrases(gold=texts, predictions=given, **more),
    ],
    ids=["squad", "qna", "keyphrases"],
)
def test_every_task_checks_outputs_that_pair_by_position(run):
    texts = sentences(40)
    assert warnings_of(run(texts, texts)) == []
    assert asked(run, texts, texts[::-1])[0] == "misaligned"


def test_a_word_that_is_taken_for_a_file_is_a_warning(write, monkeypatch, cli):
    monkeypatch.chdir(write("LICENSE", H[0]).parent)
    write("hyp.de", H[0])
    for candidates in ("LICENSE", ["LICENSE"], {"a": "LICENSE"}):
        assert warnings_of(bleu(candidates, [R[0]])) == ["word-as-file"]
    assert warnings_of(bleu([R[0]], ["LICENSE"])) == ["word-as-file"]
    assert warnings_of(bleu(["./LICENSE"], ["hyp.de"])) == []
    notices = cli.json("score", "LICENSE", "-r", "LICENSE", "-m", "chrf")["notices"]
    assert notices == []


@pytest.mark.parametrize(
    ("files", "names"),
    [
        (["mt-v1.0.txt", "mt-v1.1.txt"], ["mt-v1.0", "mt-v1.1"]),
        (["model-lr0.01", "model-lr0.1"], ["model-lr0.01", "model-lr0.1"]),
        (["wmt.llama-3.1.de", "wmt.gpt-3.5.de"], ["llama-3.1", "gpt-3.5"]),
        (["gpt-3.5-turbo"], ["gpt-3.5-turbo"]),
    ],
)
def test_names_keep_their_numbers_whole(write, files, names):
    result = bleu([write(name, "\n".join(H)) for name in files], R)
    assert result.table()["system"].tolist() == names


@pytest.fixture
def with_scores(write):
    """Scores in a file with `bert` in its path are right. Any others always abstain."""
    gold = [{"id": "q1", "answers": ["barn"]}, {"id": "q2", "answers": []}]

    def run(systems, files):
        scores = {name: {"q1": 0 if "bert" in name else 9, "q2": 9} for name in files}
        return nlpeval.squad(
            gold=gold,
            predictions=[write(name, '{"q1": "barn", "q2": "hay"}') for name in systems],
            no_answer_scores=[write(name, json.dumps(scores[name])) for name in files],
        )

    return run


@pytest.mark.parametrize(
    ("systems", "files"),
    [
        (["bert-single.json", "xlnet.json"], ["null_odds.json", "bert-single.na_prob.json"]),
        (["bert.json", "xlnet.json"], ["odds_xlnet.json", "odds_bert.json"]),
        (["bert/preds.json", "xlnet/preds.json"], ["xlnet/odds.json", "bert/odds.json"]),
    ],
)
def test_a_file_of_scores_goes_to_the_system_that_it_is_named_after(with_scores, systems, files):
    result = with_scores(systems, files)
    assert result.table().query("metric == 'exact'")["value"].tolist() == [100, 50]
    assert warnings_of(result) == []
