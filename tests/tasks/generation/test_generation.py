"""Inputs on which evaluation tools are known to go wrong, each with its right value and notices."""

import unicodedata

import pytest

import nlpeval

A = "the ferry leaves the harbour at noon"
B = "my aunt grows beans behind the shed"
Z = "snow fell on quiet roofs all night"
CHINESE = "我今天下午去图书馆看书", "我今天上午去图书馆看书"
KANA = "きょうはとてもさむいですね", "きょうはとてもあついですね"
FRENCH = "le café près du théâtre ferme tôt"
DECOMPOSED = unicodedata.normalize("NFD", FRENCH)
BRIDGE, TRAFFIC = "the bridge closed today.", "traffic moved very slowly."
SAME = {"bleu": 100, "chrf": 100, "ter": 0}

# Name: candidates, references, scores, and the codes of all the notices.
PAIRING = {
    "a list for each segment": ([A, Z], [[A], [B]], {"bleu": 50, "chrf": 56.5252, "ter": 50}),
    "a flat list": ([A, B], [A, B], SAME),
    "strings, not tokens": ("the ferry leaves the harbor at night", A, {"bleu": 43.4721}),
    "the best reference": (A, [Z, A], {"chrf": 100}),
    "references in a tuple": (A, (Z, A), {"chrf": 100}),
    "the closest length": (A.removesuffix(" noon"), [A, "ferry leaves"], {"bleu": 84.6482}),
    "ROUGE's best": ("ferry at noon", ["noon at ferry", "ferry at noon"], {"rouge2": 100}),
}
EMPTY_TEXT = {
    "a blank second reference": (
        ["the ferry leaves soon", B],
        [["the ferry leaves soon after the noon bell rings", ""], [B, B]],
        {"bleu": 63.4736, "ter": 31.25},
        "absent-references",
    ),
    "no reference": ([A, B], [A, ""], {"bleu": 100, "ter": 0, "chrf": 100}, "unlabelled-rows"),
    "a reference without long n-grams": ([A, B], [A, "no"], {"chrf": 95.9657}),
    "no candidate": ([""], [A], {"ter": 100, "bleu": 0}, "blank-candidates"),
}
SCRIPTS = {
    "Chinese": (*CHINESE, {"bleu": 70.1688, "ter": 100 / 11}, "tokenizer-by-script"),
    "kana": (
        *KANA,
        {"bleu": 67.0342, "ter": 200 / 13},
        "tokenizer-by-script other-default-tokenizer",
    ),
    "Chinese ROUGE": (*CHINESE, {"rouge1": 1000 / 11}, "tokenizer-by-script rouge-outside-ascii"),
    "kana ROUGE": (
        *KANA,
        {"rougel": 1100 / 13},
        "tokenizer-by-script other-default-tokenizer rouge-outside-ascii",
    ),
    "Cyrillic": (*["паром уходит в полдень"] * 2, {"rouge1": 100}, "rouge-outside-ascii"),
    "only a number shared": (
        "кошка съела 12 рыб",
        "паром уходит в 12",
        {"rouge1": 25, "rouge1:tokenize=ascii": 100},
        "rouge-outside-ascii",
    ),
    "vowel signs": ("किताब", "कुतुब", {"rouge1": 0}, "rouge-outside-ascii"),
    "NFD": (DECOMPOSED, FRENCH, SAME | {"rouge1": 100}, "composed rouge-outside-ascii"),
    "NFD kept": (
        DECOMPOSED,
        FRENCH,
        {"bleu:nfc=false": 8.6430, "chrf:nfc=false": 46.3496, "ter:nfc=false": 57.1429},
    ),
    "look-alikes": ("\u0163", "\u021b", {"chrf": 0}),
    "curly quotes": (
        "She said “we can’t stay here” and left",
        'She said "we can\'t stay here" and left',
        {"bleu": 12.8625, "bleu:tokenize=intl": 20.8613},
        "quote-style",
    ),
    "tokenised": (
        "We do n't sell second @-@ hand bikes .",
        "We don't sell second-hand bikes.",
        {"bleu": 8.9138, "ter": 140},
        "pre-tokenised",
    ),
    "special tokens": (
        f"{Z} </s> <pad> <pad>",
        f"{B} </s> <pad> <pad>",
        {"rouge1": 0, "bleu": 0},
        "markup-stripped raw-score",
    ),
    "a zero-width space": (f"{A}\u200b", A, {"ter": 100 / 7}, "hidden-characters"),
    "a split stop": (f"{A} .", f"{A}.", {"bleu": 100, "ter": 200 / 7}, "pre-tokenised"),
    "title case": (A.title(), A, {"bleu": 0, "ter": 0, "rouge1": 100}),
    "METEOR outside English": (
        *["le chat est sur la table"] * 2,
        {"meteor": 100 - 50 / 6**3},
        "meteor-english",
    ),
}
FORMULAS = {
    "short text": (
        *["good morning everyone"] * 2,
        {"bleu": 0, "bleu:effective=true": 100},
        "too-short-for-bleu",
    ),
    "one word": (
        "yes",
        "yes",
        {"bleu": 0, "bleu:effective=true": 100, "rouge2": 0, "meteor": 50},
        "too-short-for-bleu",
    ),
    "smoothing": (
        "the ferry departs the harbour by noon",
        A,
        {"bleu": 19.6407, "bleu:smooth=none": 0},
    ),
    "pooled counts": ([A, "no"], [A, "yes"], {"bleu": 96.7168}),
    "chrF's defaults": ("the ferry leaves at noon", A, {"chrf": 58.1938, "chrf++": 59.8238}),
    "chrF on two letters": ("ok", "ok", {"chrf": 100}),
    "TER above 100": ("please shut the door", "stop", {"ter": 400}),
    "sentences on lines": (f"{TRAFFIC}\n{BRIDGE}", f"{BRIDGE}\n{TRAFFIC}", {"rougelsum": 100}),
    **{
        f"sentences joined by {joint!r}": (
            f"{TRAFFIC}{joint}{BRIDGE}",
            f"{BRIDGE} {TRAFFIC}",
            {"rougelsum": 100},
            "markup-stripped" if "<" in joint else "rouge-sentences",
        )
        for joint in (" ", "<n>", "\\n")
    },
    "sentences not split": (
        f"{TRAFFIC} {BRIDGE}",
        f"{BRIDGE} {TRAFFIC}",
        {"rougel": 50, "rougelsum:split=newline": 50},
    ),
    "stems": (
        "the dog barks loudly",
        "the dogs barked loudly",
        {"rouge1": 50, "rouge1:stem=true": 100},
    ),
    "ROUGE's plain mean": (
        [A, Z, "the ferry is late", "my aunt grows roses", "snow fell"],
        [A, B, A, B, Z],
        {"rouge1": 100 * (1 + 0 + 4 / 11 + 6 / 11 + 4 / 9) / 5},
    ),
    "NLTK's METEOR": (
        "the ferry leaves the harbor at night",
        A,
        {"meteor": 600 / 7 * (1 - 0.5 / 6**3)},
    ),
    "METEOR's mean": ([A, "no idea"], [A, B], {"meteor": (100 - 50 / 7**3) / 2}),
    "stems match once": (
        "she paint or draw a barn",
        "she paints or draws a barn",
        {"meteor": 100 - 50 / 6**3},
    ),
    "CIDEr's top": ([A, B], [A, B], {"cider": 1000}),
    "CIDEr on two words": (*[["red kite", "blue boat"]] * 2, {"cider": 500}),
}
CASES = PAIRING | EMPTY_TEXT | SCRIPTS | FORMULAS


def score(candidates, references, metrics="bleu", **options):
    return nlpeval.score(candidates=candidates, references=references, metrics=metrics, **options)


@pytest.mark.parametrize("name", CASES)
def test_right_value_and_notices(name):
    candidates, references, expected, *codes = CASES[name]
    result = score(candidates, references, list(expected))
    assert {key: result.score(key).value for key in expected} == pytest.approx(expected, abs=5e-5)
    assert {notice.code for notice in result.notices} == set("".join(codes).split())


@pytest.mark.parametrize(
    ("candidates", "references", "key", "f1", "precision", "recall"),
    [
        (["the ferry leaves"], [A], "rougel", 60, 100, 300 / 7),
        (["red", "red green blue pink"], ["red green blue pink", "red"], "rouge1", 40, 62.5, 62.5),
    ],
)
def test_rouge_s_precision_and_recall(candidates, references, key, f1, precision, recall):
    rouge = score(candidates, references, key, accept="misaligned").score()
    assert rouge.value == pytest.approx(f1)
    assert rouge.details == pytest.approx({"precision": precision, "recall": recall})


@pytest.mark.parametrize("texts", [[A], [A, A]])
def test_cider_is_undefined_without_different_references(texts):
    cider = score(texts, texts, "cider").score()
    assert cider.value is None
    assert "two segments with different references" in cider.reason


@pytest.mark.parametrize(
    ("other", "value"), [(B, 417.40), ("the ferry leaves the dock at dawn", 263.77)]
)
def test_cider_depends_on_the_other_segments(other, value):
    result = score(["the ferry leaves at noon", other], [A, other], "cider")
    assert result.examples()["cider"][0] == pytest.approx(value, abs=0.005)
    assert "idf:these-2-segments" in result.score().signature


@pytest.mark.parametrize(
    ("texts", "key", "part"),
    [
        *((CHINESE, key, "|tok:zh|") for key in ("bleu", "ter", "rouge1")),
        *((KANA, key, "|tok:char|") for key in ("bleu", "ter", "rouge1")),
        ((DECOMPOSED, FRENCH), "chrf", "|unicode:nfc"),
        ((A, A), "meteor", "|variant:nltk|"),
    ],
)
def test_the_signature_shows_what_was_chosen(texts, key, part):
    assert part in score(*texts, key).score().signature


def test_a_chosen_tokenizer_is_kept_even_if_it_misfits():
    result = score(*CHINESE, tokenize="13a")
    assert (result.score().value, [n.code for n in result.notices]) == (0, ["tokenizer-misfit"])


@pytest.mark.parametrize(
    ("candidates", "message"),
    [
        ([A, "", " "], "system: blank outputs were scored as empty (segments 2 and 3)"),
        ({"old": [A, B, Z], "new": [A, B, Z]}, "new and old have identical outputs"),
    ],
)
def test_a_notice_names_the_cause_and_the_place(candidates, message):
    [notice] = score(candidates, [A, B, Z]).notices
    assert message in notice.message


def test_a_stray_line_is_no_sign_of_tokenised_text():
    assert score([f"{A} .", *[B] * 9], [A] * 10).notices == []


@pytest.mark.parametrize(
    ("references", "options", "message"),
    [
        ([A, B], {}, "has 1 segment but references has 2"),
        ([A], {"tokenize": "moses"}, "no tokenizer “moses”. Use one of: 13a"),
        ([A], {"lang": "elvish"}, "Unknown language"),
        ([A], {"metrics": []}, "No metric was chosen"),
    ],
)
def test_bad_input_is_refused(references, options, message):
    with pytest.raises(nlpeval.InputError, match=message):
        score([A], references, **options)


def test_one_text_against_files_of_references(write):
    files = [str(write(name, text)) for name, text in [("1.txt", Z), ("2.txt", A)]]
    assert score(A, files).score().value == 100


def test_features_of_references_and_outputs():
    candidates = ["", "Guten Tag!", "go on go on go on", "..."]
    references = ["We have 2 boats", "good day", "do not go on", "wait"]
    evaluation = score(candidates, references, source=["a", "guten Tag", "b", "…"]).evaluation
    assert list(evaluation.feature("output").values) == [
        "empty",
        "copy of the source",
        "other",
        "other",
    ]
    ratios = ["under 0.7", "0.9 to 1.1", "1.3 or more", "under 0.7"]
    assert list(evaluation.feature("length ratio").values) == ratios
    for name, row in [("numbers", 0), ("negation", 2), ("repetition", 2)]:
        assert list(evaluation.feature(name).values) == [
            "yes" if i == row else "no" for i in range(4)
        ]


def test_a_segment_with_no_reference_can_be_kept_as_in_sacrebleu():
    result = nlpeval.score(
        candidates=[A, B], references=[A, ""], metrics=["bleu", "ter"], keep_unreferenced=True
    )
    assert result.table()["value"].tolist() == pytest.approx([50, 100])
    assert [notice.code for notice in result.notices] == ["blank-references"]


def test_a_feature_keeps_its_value_in_a_test_set_where_it_is_constant():
    references = ["we have 2 boats", "we have 3 oars", A, "my aunt has 4 sheds"]
    result = score(references, references, metadata={"part": list("xxyy")}, by="part")
    assert list(result.evaluation.feature("numbers").values) == ["yes", "yes", "no", "yes"]
