"""Every metric's parts give exactly its score, and that score is its oracle's."""

import json
import math
import os
import random
import re
from functools import partial

import numpy as np
import pytest
import pytrec_eval
import sacrebleu
import simplemma
from nltk.translate.meteor_score import meteor_score
from pycocoevalcap.cider.cider import Cider
from rich.cells import cell_len
from rouge_score.rouge_scorer import RougeScorer
from sklearn import metrics as sklearn

import nlpeval
from nlpeval.core.measure import mean_of
from nlpeval.metrics import registry
from nlpeval.metrics.answers.explanation import explain_answer
from nlpeval.metrics.cider.explanation import OTHER_REFERENCES
from nlpeval.metrics.classes.explanation import CLASS_METRICS, Confusion
from nlpeval.metrics.common.explanation import EvidenceTable, Mark, Marking
from nlpeval.metrics.meaning.score import align
from nlpeval.metrics.meteor import score as meteor
from nlpeval.metrics.registry import LIGHT, METRICS, Metric
from nlpeval.tasks.ranking.explained import explain_ranking
from nlpeval.tasks.ranking.measures import MEASURES, Judged
from tests.messages import first_sentence, mentions, naming
from tests.metrics.model_oracles import english_bert_score, entails

WORDS = [
    "the",
    "The",
    "a",
    "car",
    "cars",
    "auto",
    "big",
    "large",
    "road",
    "roads",
    "stood",
    "not",
    "on",
]
OTHER_SCRIPTS = [*"我有一辆车 。", "سيارة", "गाड़ी", "cafe\u0301", "<img>", "!", "\n", "😀"]
PERFECT = {"precision": 1, "recall": 1, "penalty": 0}
WITH_SETTINGS = [
    "bleu:order=2:smooth=none:lowercase=true",
    "bleu:smooth=add-k:effective=false",
    "chrf:beta=1:char_order=3:lowercase=true",
    "ter:lowercase=false",
    "rouge1:order=3:stem=true",
    "rougelsum:split=newline",
]


def explain(candidate, references, metric, **options):
    return nlpeval.explain(candidate=candidate, references=references, metric=metric, **options)


def in_lemmas(text):
    return " ".join(simplemma.lemmatize(word, lang="en").lower() for word in text.split())


def oracle(key, candidate, references):
    """A metric that is added to the registry needs one here."""
    name, *changes = key.split(":")
    if name == "bleu-lemmas":
        return oracle("bleu", in_lemmas(candidate), list(map(in_lemmas, references)))
    if name in ("bleu", "bleu1"):
        options = {
            "bleu1": {"max_ngram_order": 1},
            WITH_SETTINGS[0]: {"max_ngram_order": 2, "smooth_method": "none", "lowercase": True},
            WITH_SETTINGS[1]: {"smooth_method": "add-k", "effective_order": False},
        }.get(key, {})
        scorer = sacrebleu.BLEU(**{"effective_order": True, **options})
    elif name in ("chrf", "chrf++"):
        options = {"beta": 1, "char_order": 3, "lowercase": True} if changes else {}
        scorer = sacrebleu.CHRF(word_order=2 * (name == "chrf++"), **options)
    elif name == "ter":
        scorer = sacrebleu.TER(case_sensitive=bool(changes))
    elif name.startswith("rouge"):
        kind = {"rougel": "rougeL", "rougelsum": "rougeLsum"}.get(name, name)
        kind = "rouge3" if "order=3" in changes else kind
        scorer = RougeScorer([kind], use_stemmer="stem=true" in changes)
        return 100 * scorer.score_multi(references, candidate)[kind].fmeasure
    elif name == "meteor":
        words = [text.split() for text in references]
        return 100 * meteor_score(
            words, candidate.split(), wordnet=meteor.nltk_arguments()["wordnet"]
        )
    elif name == "cider":
        gold = [references, *([text] for text in OTHER_REFERENCES)]
        gold = {row: [text.lower() for text in texts] for row, texts in enumerate(gold)}
        return 100 * Cider().compute_score(gold, {row: [candidate.lower()] for row in gold})[1][0]
    elif name == "bertscore":
        return 100 * english_bert_score([candidate], [references])[2].item()
    elif name == "entailment":
        both_ways = (entails(candidate, text) + entails(text, candidate) for text in references)
        return 50 * max(both_ways) if candidate else 0
    else:
        assert name == "meaning", f"{name} has no oracle."  # It is ours: its docs define it.
        lacks = [1 - align(candidate, text, "en").score for text in references]
        return 100 * (1 - math.prod(lacks) ** (1 / len(lacks)))
    return scorer.corpus_score([candidate], [[text] for text in references]).score


def assert_adds_up(explanation, tolerance=1e-9):
    """By Python's own reading of each formula, from the JSON."""
    record, known = json.loads(json.dumps(explanation.to_dict(), allow_nan=False)), {}
    functions = {"exp": math.exp, "log2": math.log2, "sqrt": math.sqrt}
    for step in record["steps"]:
        assert all(known.get(name, x) == x for name, x in step["numbers"].items())
        try:
            assert step["value"] == pytest.approx(eval(step["formula"], functions, step["numbers"]))
        except ZeroDivisionError:
            assert step["value"] == 0
        known[step["name"]] = step["value"]
    assert record["steps"][-1]["value"] == pytest.approx(record["value"], abs=tolerance)
    assert record["metric"] in first_sentence(record["summary"])
    for marking in record["markings"]:
        for link in marking["links"]:
            first, second = (text["tokens"] for text in marking["texts"])
            assert link["first"] < len(first)
            assert link["second"] < len(second)


def cases(words, count):
    chance = random.Random(0)

    def text(least):
        return " ".join(chance.choices(words, k=chance.randint(least, 9)))

    yield "", ["a car"]
    yield "a big car", ["a big car"]
    for _ in range(count):
        yield text(1), [f"{text(0)} car" for _ in range(chance.randint(1, 3))]


@pytest.mark.parametrize("key", [*METRICS, *WITH_SETTINGS])
def test_the_parts_give_the_score_and_the_score_is_the_oracles(key):
    is_neural = METRICS[key.partition(":")[0]].neural
    if is_neural and os.environ.get("NLPEVAL_TEST_MODELS") != "1":
        pytest.skip("needs a model: NLPEVAL_TEST_MODELS=1")
    count, tolerance = (2, 1e-3) if is_neural else (40, 1e-9)
    for candidate, references in cases(WORDS, count):
        explanation = explain(candidate, references, key, lang="en")
        assert_adds_up(explanation, tolerance)
        assert explanation.value == pytest.approx(oracle(key, candidate, references), abs=tolerance)
    for candidate, references in cases([*OTHER_SCRIPTS, "car"], count // 2):
        explanation = explain(candidate, references, key, lang="en")
        assert_adds_up(explanation, tolerance)
        assert "<img" not in explanation._repr_html_()
        assert str(explanation).startswith(explanation.summary)


def marks_of(explanation, text=0):
    marking = next(each for each in explanation.evidence if isinstance(each, Marking))
    return [(token.text, token.mark) for token in marking.texts[text].tokens]


def rows_of(explanation, title):
    [table] = [e for e in explanation.evidence if isinstance(e, EvidenceTable) and e.title == title]
    return [list(row) for row in table.rows]


def test_ter_lists_each_edit_in_order():
    candidate, reference = (
        "today we saw a big ship near port",
        "we saw a ship in port at noon today",
    )
    explanation = explain(f"{candidate} at", reference, "ter")
    assert sorted(row[1] for row in rows_of(explanation, "The edits in order")) == [
        "deletion",
        "insertion",
        "shift",
        "substitution",
    ]
    explanation = explain("today we saw a boat leave", "we saw a ship leave today", "ter")
    edits = rows_of(explanation, "The edits in order")
    assert [(step, kind, re.findall("“(.*?)”", words)) for step, kind, words in edits] == [
        (1, "shift", ["today", "leave"]),
        (2, "substitution", ["boat", "ship"]),
    ]


def test_ter_on_a_long_text_keeps_its_arithmetic():
    words = [f"w{number}" for number in range(400)]
    explanation = explain(" ".join(words[:-4]), " ".join(words), "ter")
    assert_adds_up(explanation)
    assert explanation.value == pytest.approx(1)


def test_chrf_marks_the_stem_of_another_form():
    explanation = explain("maisons", "maison", "chrf")
    assert marks_of(explanation) == [("maison", Mark.MATCHED), ("s", Mark.UNMATCHED)]
    precision = np.mean([(7 - n) / (8 - n) for n in range(1, 7)])
    by_beta = [100 * (1 + b**2) * precision / (b**2 * precision + 1) for b in (1, 2, 3)]
    assert [row[2] for row in rows_of(explanation, "What β does")] == pytest.approx(by_beta)


@pytest.mark.parametrize("key", ["bleu", "chrf"])
def test_the_marked_ngrams_are_those_that_are_counted(key):
    for candidate, references in cases(WORDS, 20):
        result = nlpeval.score(candidates=[candidate], references=[references], metrics=key)
        for marking in explain(candidate, references, key).to_dict()["markings"]:
            if (order := marking["title"].removesuffix("-grams")).isdecimal():
                marked = sum(token["mark"] == "matched" for token in marking["texts"][0]["tokens"])
                assert marked == result.score().details["matches"][int(order) - 1]


def test_rouge_l_tells_words_out_of_order_from_missing_ones():
    explanation = explain("slowly we rowed home", "we rowed home slowly", "rougel")
    assert marks_of(explanation)[0] == ("slowly", Mark.PARTIAL)
    assert mentions(explanation.summary, "order", 4, 3)


def test_meteor_names_each_stage_and_chunk():
    explanation = explain("auto roads , we saw", "we saw car road", "meteor")
    assert rows_of(explanation, "Stages") == [
        ["exact", 2, "we, saw"],
        ["stem", 1, "roads – road"],
        ["synonym", 1, "auto – car"],
    ]
    assert [row[1] for row in rows_of(explanation, "Chunks")] == ["auto roads", "we saw"]


@pytest.mark.parametrize(
    ("candidate", "cause"),
    [
        ("we did not paint the fence", ["negation"]),
        ("we painted the", ["missing", "fence"]),
    ],
)
def test_meaning_names_its_largest_cost(candidate, cause):
    assert mentions(
        explain(candidate, "we painted the fence", "meaning", lang="en").summary, *cause
    )


def test_meteor_names_the_part_whose_mending_gains_most():
    def score(precision, recall, penalty):
        return precision * recall / (0.9 * precision + 0.1 * recall) * (1 - penalty)

    for candidate, references in cases(WORDS, 60):
        explanation = explain(candidate, references[0], "meteor", lang="en")
        if not explanation.value:
            continue
        parts = {step.name: step.value for step in explanation.steps if step.name in PERFECT}
        mended = {name: score(**parts | {name: best}) for name, best in PERFECT.items()}
        named = [name for name in PERFECT if name in explanation.summary.lower()]
        assert mended[named[0]] == pytest.approx(max(mended.values()))


@pytest.mark.parametrize(
    ("candidate", "references", "metric", "cause"),
    [
        ("sank the boat", ["the boat sank", "the ship sank"], "cider", ["order", "reference"]),
        ("boats sank", "boats sank", "cider", ["short", "3-grams"]),
        ("boat", "The!", "exact", ["gold", "tokens"]),
        ("boat", "", "exact", ["question"]),
    ],
)
def test_the_cause_is_the_true_one(candidate, references, metric, cause):
    assert mentions(explain(candidate, references, metric).summary, *cause)


def test_no_table_is_a_bare_header():
    assert explain("", "", "exact").to_dict()["tables"] == []


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({"references": None}, ["string", "NoneType"]),
        ({"references": {"a": "kite"}}, ["string", "dict"]),
        ({"others": [3]}, ["string", "int"]),
        ({"source": 3}, ["string", "int"]),
        ({"metric": ["bleu"]}, ["metric", "name"]),
        ({"metric": "em"}, ["em", "exact", "f1"]),
        ({"metric": "f1:stem=true"}, ["f1", "settings"]),
    ],
)
def test_the_function_refuses_bad_input(arguments, named):
    with pytest.raises(nlpeval.InputError, match=naming(*named)):
        nlpeval.explain(**{"candidate": "a kite", "references": "a kite", **arguments})


def test_cider_weighs_against_the_others_that_are_given():
    explanation = explain("a kite", "a kite", "cider", others=["a boat", "a pond", " "])
    weights = {gram: weight for gram, _, weight in rows_of(explanation, "Weights")}
    assert weights == pytest.approx({"a": 0, "kite": math.log(3), "a kite": math.log(3)})
    assert explain("a kite", "a kite", "cider", others=[]).value is None


def test_a_reference_keeps_its_number_after_a_blank_one():
    explanation = explain("a kite", ["", "a boat", "a kite"], "rouge1")
    assert mentions(explanation.summary, "reference 3")


def test_a_metric_from_outside_says_that_it_has_no_explanation(monkeypatch):
    def copied(corpus):
        same = [corpus.candidates[0][0] == corpus.sources[0]]
        return [mean_of("Copied", same, beside={"share": [0.5]})]

    metric = Metric("copied", "Copied", copied, "Copies.", "", needs_source=True)
    monkeypatch.setitem(registry.METRICS, "copied", metric)
    explanation = explain("ja", "yes", "copied", source="ja")
    assert mentions(explanation.summary, "Copied", 100, "Copies.")
    assert rows_of(explanation, "Parts") == [["share", 50]]


@pytest.mark.parametrize(
    ("answer", "gold", "version_2", "exact", "f1"),
    [
        ("The Old Mill!", ["mill", "old mill"], True, 100, 100),
        ("in the old mill", ["mill", "old mill"], True, 0, 80),
        ("mill old", ["old mill"], False, 0, 100),
        ("mill", [], True, 0, 0),
        ("", [], True, 100, 100),
        ("the", ["mill"], True, 0, 0),
        ("the", ["a"], False, 100, 0),
    ],
)
def test_answers(answer, gold, version_2, exact, f1):
    explanations = explain_answer(answer, gold, version_2)
    assert [each.value for each in explanations.values()] == pytest.approx([exact, f1])
    for explanation in explanations.values():
        assert_adds_up(explanation)


@pytest.mark.parametrize("name", MEASURES)
def test_rankings(name):
    chance = random.Random(0)
    theirs = {"ndcg": "ndcg_cut_5", "map": "map_cut_5", "precision": "P_5", "mrr": "recip_rank"}
    for _ in range(40):
        ranks = chance.sample(range(1, 31), chance.randint(1, 25))
        grades, returned = {rank: chance.randint(0, 3) for rank in ranks}, chance.randint(1, 30)
        query = Judged(
            results=sorted(pair for pair in grades.items() if pair[0] <= returned),
            grades=sorted(grades.values(), reverse=True),
            returned=returned,
        )
        explanation = explain_ranking(name if name == "mrr" else f"{name}@5", query)
        assert_adds_up(explanation)
        assert_adds_up(explain_ranking(f"{name}@100", query))
        if name != "judged":
            key = theirs.get(name, f"{name}_5")
            scorer = pytrec_eval.RelevanceEvaluator(
                {"q": {str(r): g for r, g in grades.items()}}, {key}
            )
            run = {"q": {str(rank): -float(rank) for rank in range(1, returned + 1)}}
            assert explanation.value == pytest.approx(scorer.evaluate(run)["q"][key])


@pytest.mark.parametrize("key", CLASS_METRICS)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_confusion_matrices(key):
    chance = np.random.default_rng(0)
    scorer = {
        "accuracy": sklearn.accuracy_score,
        "f1": partial(sklearn.f1_score, pos_label=0),
        "macro_f1": partial(sklearn.f1_score, average="macro"),
        "mcc": sklearn.matthews_corrcoef,
    }[key]
    for size in [2] * 10 if key == "f1" else [2, 3, 12] * 4:
        counts = chance.integers(1, 9, (size, size)) * (chance.random(size) < 0.7)
        counts[:, 0] += 1
        gold, predicted = np.divmod(np.repeat(np.arange(size**2), counts.ravel()), size)
        expected = scorer(gold, predicted)
        explanation = CLASS_METRICS[key](Confusion(list(map(str, range(size))), counts))
        assert_adds_up(explanation)
        assert explanation.value == pytest.approx(100 * expected)


def test_the_command(cli, write):
    record = cli.json("explain", "a red kite", "-r", "a kite", "-r", "kites", "-m", "rouge1")
    assert record["value"] == pytest.approx(80)
    assert mentions(record["summary"], "ROUGE-1", 80, "precision")
    printed = cli("explain", "a \x1b[31mred kite", "-r", "a kite", "-m", "ter").out
    assert "TER = 100 × edits / length = 100 × 1 / 2 = 50.00" in printed
    assert "\x1b" not in printed
    assert cli.json("explain", "", "-r", "", "-m", "exact")["value"] == 100
    [notice] = cli.json("explain", write("a.txt", "kite"), "-r", "a kite")["notices"]
    assert notice["code"] == "file-as-text"


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ([], ["reference"]),
        (["-r", "a", "-m", "blue"], ["blue", "bleu"]),
        (["-r", "a", "-m", "ter", "-m", "chrf"], ["one metric"]),
    ],
)
def test_the_command_refuses_bad_input(cli, arguments, named):
    done = cli("explain", "a", *arguments)
    assert (done.status, done.out) == (2, "")
    assert mentions(done.err, *named)


def test_a_terminal_gets_aligned_tables_and_literal_text():
    long_text = " ".join(["[b]渡船[/b]", ":smile:", *["word"] * 100])
    lines = str(explain(long_text, "a boat", "f1")).splitlines()
    [answer] = [line for line in lines if long_text in line]
    [gold] = [line for line in lines if "a boat" in line]
    assert cell_len(answer[: answer.rindex("b渡船b")]) == gold.rindex("boat")


@pytest.mark.parametrize("metric", LIGHT)
def test_the_summary_is_the_score_followed_by_the_cause(metric):
    explanation = explain("a red kite", "a big kite", metric, lang="en")
    assert explanation.cause
    assert explanation.summary.endswith(f"{explanation.value:.2f}. {explanation.cause}")


def test_both_of_bleus_entry_points_give_the_same_explanation():
    texts = {"candidate": "the the cat sat", "references": ["the cat sat down", "a cat"]}
    parts, explanation = nlpeval.explain_bleu(**texts), nlpeval.explain(**texts, metric="bleu")
    assert explanation.summary == parts.summary
    assert explanation.evidence[0] == parts.marking(1)
