import time

import pandas as pd
import pytest
import sacrebleu
from hypothesis import given, settings
from hypothesis import strategies as st

import nlpeval
from nlpeval.analysis.errors.breakdown import break_down
from nlpeval.metrics.registry import LIGHT
from nlpeval.studies.stress.cases import gallery
from nlpeval.tasks.generation.errors.edits import Edits
from nlpeval.tasks.generation.errors.second_reference import beside_second_reference
from nlpeval.tasks.generation.errors.types import ERROR_TYPES, RepairStep
from tests.tasks.generation.planting import Planter

OUTPUTS = ["the ferry leave at 9 , sharp sharp", "", "Yes", "We bought a big house by the lake."]
REFERENCES = [
    ["The ferry leaves the harbour at 10, sharp.", "At ten the boat goes."],
    ["Nobody came to the station that night.", "That night the station was empty."],
    ["No", "Never"],
    ["They sold their flat in town.", "By the lake we purchased a large house."],
]
PLANTED_IN = {
    "en": "wmt22-en-de/generaltest2022.en-de.src.en",
    "de": "wmt22-en-de/generaltest2022.en-de.ref.A.de",
    "cs": "wmt22-en-cs/generaltest2022.en-cs.ref.B.cs",
}


def evaluate(candidates, references, metric="bleu", **options):
    result = nlpeval.score(
        candidates=candidates, references=references, metrics=[metric], **options
    )
    return result.evaluation


def costs(evaluation, system=0):
    found = break_down(evaluation, evaluation.systems[system], evaluation.metric(), 0)
    return {each.error.name: each.cost for each in found}


def bleu(outputs, references):
    return sacrebleu.corpus_bleu(outputs, [references]).score


@pytest.mark.parametrize(
    ("output", "reference", "lang", "step"),
    [
        ('Er sagte "ja" - leise', "Er sagte „ja“ – leise.", "de", RepairStep.PUNCTUATION),
        ("it 's an e-mail , isn't it ?", "it's an email, isn’t it?", "en", RepairStep.PUNCTUATION),
        ("Earth 's water", "Earth's water", "en", RepairStep.PUNCTUATION),
        ("es kostet 3.5 Euro", "es kostet 3,5 Euro", "de", RepairStep.PUNCTUATION),
        ("a  cat\n", "a cat", "en", RepairStep.PUNCTUATION),
        ("the Cat", "The cat", "en", RepairStep.CASE),
        ("Je suis grande", "Je suis grand", "fr", RepairStep.WORD_FORM),
        ("two mice ran", "two mouse ran", "en", RepairStep.WORD_FORM),
        ("I have a red car.", "I have a maroon car.", "en", RepairStep.SYNONYM),
        ("I have a blue car.", "I have a maroon car.", "en", RepairStep.OTHER),
        ("it is cold", "it is hot", "en", RepairStep.OTHER),
        ("left, we today", "today we left,", "en", RepairStep.ORDER),
        ("die Frau sah der Mann", "der Frau sah die Mann", "de", RepairStep.ORDER),
        ("we left, we left, today", "we left, today", "en", RepairStep.REPEATED),
        ("it costs 35 euros", "it costs 3.5 euros", "en", RepairStep.NUMBER),
        ("it costs ten euros", "it costs 10 euros", "en", RepairStep.WORD_FORM),
        ("in 20245", "in 20246", "en", RepairStep.NUMBER),
        ("we left", "we left early, at six.", "en", RepairStep.MISSING),
        ("we left (sadly) today", "we left today", "en", RepairStep.EXTRA),
        ("我今天去,他不去.", "我今天去，他不去。", "zh", RepairStep.PUNCTUATION),
        ("今天我去北京", "我今天去北京", "zh", RepairStep.ORDER),
        ("私は行きます", "私は東京に行きます", "ja", RepairStep.MISSING),
    ],
)
def test_one_error_needs_one_repair(output, reference, lang, step):
    assert Edits(output, reference, lang).repaired() == {step: reference}


def test_each_repair_leaves_the_rest_untouched():
    output = 'so  so he said "the cats sat",  at 9 near\tus'
    edits = Edits(output, "so he said “The cat sat”,  at 10 beyond\tus", "en")
    assert list(edits.repaired().values()) == [
        "so  so he said “the cats sat”,  at 9 near\tus",
        "so  so he said “The cats sat”,  at 9 near\tus",
        "so  so he said “The cat sat”,  at 9 near\tus",
        "so he said “The cat sat”,  at 9 near\tus",
        "so he said “The cat sat”,  at 10 near\tus",
        "so he said “The cat sat”,  at 10 beyond\tus",
    ]


PIECES = [
    *"aA,.„\"-'7中文é\u0301\u200b\x1c😀%",
    " ",
    " ",
    "\n",
    "\xa0",
    "cat ",
    "cats ",
    "...",
    "the ",
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=14).map("".join) | st.text(max_size=8)


@settings(max_examples=500, derandomize=True, deadline=None)
@given(TEXTS, TEXTS)
def test_the_last_repair_gives_the_reference(output, reference):
    assert [output, *Edits(output, reference, "en").repaired().values()][-1] == reference
    assert not Edits(output, output, "en").repaired()


def test_each_cost_is_the_change_in_sacrebleus_score():
    reference = ["The ferry leaves the harbour at 10 today."]
    stages = ["the ferry leaves at 9 today", "the ferry leaves at 9 today."]
    stages += ["The ferry leaves at 9 today.", "The ferry leaves at 10 today.", *reference]
    changes = pd.Series([bleu([text], reference) for text in stages]).diff()[1:]
    expected = dict(zip(["punctuation", "case", "numbers", "missing words"], changes, strict=True))
    assert costs(evaluate(stages[:1], reference)) == pytest.approx(expected)


@pytest.mark.parametrize("by", [None, "part"])
@pytest.mark.parametrize("metric", LIGHT)
def test_the_costs_add_up_to_a_perfect_score(metric, by):
    evaluation = evaluate(OUTPUTS, REFERENCES, metric, metadata={"part": list("abba")}, by=by)
    [measure] = evaluation.measures()
    distance = abs({"ter": 0, "cider": 1000}.get(metric, 100) - measure.value())
    assert sum(costs(evaluation).values()) == pytest.approx(distance)
    assert costs(evaluation)["faulty outputs"] > 0


def test_an_output_is_repaired_towards_its_closest_reference():
    references = [["Nobody was at home.", "We sat by the lake."]]
    assert list(costs(evaluate(["we sat by the lake."], references))) == ["case"]


@pytest.mark.parametrize(("times", "error"), [(3, "repeated words"), (40, "faulty outputs")])
def test_only_a_long_loop_is_a_faulty_output(times, error):
    reference = "The night train to Vienna leaves from platform six at ten."
    output = reference.replace("from platform six ", "from platform six " * times)
    assert list(costs(evaluate([output], [reference]))) == [error]


@pytest.mark.parametrize(
    ("output", "error"), [("The train at ten", "missing words"), ("The night", "faulty outputs")]
)
def test_only_an_output_that_stops_early_is_cut_short(output, error):
    reference = "The night train to Vienna leaves from the last platform of the station at ten"
    assert list(costs(evaluate([output], [reference]))) == [error]


def test_each_test_set_is_repaired_in_its_own_language():
    english = "The children of the town went to the river and they were there for an hour."
    german = "Die Kinder aus der Stadt sind heute nicht zum Fluss gegangen, weil es geregnet hat."
    outputs = [english.replace("went", "go"), german.replace("sind", "waren")]
    sets = {"metadata": {"pair": ["en", "de"] * 2}, "by": "pair"}
    assert list(costs(evaluate(outputs * 2, [english, german] * 2, **sets))) == ["word form"]


def test_outside_scores_have_no_repairs():
    evaluation = evaluate(OUTPUTS, REFERENCES, "comet", scores={"comet": [0.1, 0.2, 0.3, 0.4]})
    assert costs(evaluation) == {}
    assert beside_second_reference(evaluation, evaluation.system(), "comet") is None


def test_the_second_reference_and_the_system_are_scored_against_the_first():
    references = [*REFERENCES[:3], REFERENCES[3][:1]]
    evaluation = evaluate(OUTPUTS, references)
    pair = beside_second_reference(evaluation, evaluation.system(), "bleu")
    firsts, seconds = map(list, zip(*references[:3], strict=True))
    for place, texts in enumerate([OUTPUTS[:3], seconds]):
        assert sum(costs(pair, place).values()) == pytest.approx(100 - bleu(texts, firsts))
    alone = evaluate(OUTPUTS[:3], firsts)
    assert beside_second_reference(alone, alone.system(), "bleu") is None


def test_failure_cases_exist():
    assert {error.failure_case for error in ERROR_TYPES.values()} <= {"", *gallery()}


def test_long_documents_take_linear_time():
    def seconds(size):
        words = [f"w{n * n % 1009}x{n % 7}" for n in range(size)]
        output = " ".join(word for n, word in enumerate(words) if n % 10)
        start = time.process_time()
        assert list(Edits(output, " ".join(words), "en").repaired()) == [RepairStep.MISSING]
        return time.process_time() - start

    assert seconds(80_000) < 30 * seconds(10_000)


@pytest.mark.parametrize("lang", PLANTED_IN)
def test_planted_errors_are_charged_to_their_own_type(shared, lang):
    texts = (shared / "generation" / PLANTED_IN[lang]).read_text("utf-8").splitlines()
    planter, references = Planter(texts, lang), texts[::5]
    for step, error in ERROR_TYPES.items():
        if step is RepairStep.FAULTY or (step is RepairStep.SYNONYM and lang != "en"):
            continue
        outputs = list(map(getattr(planter, error.name.replace(" ", "_")), references))
        loss = 100 - bleu(outputs, references)
        shares = pd.Series(costs(evaluate(outputs, references, lang=lang))) / loss
        own, others = shares[error.name], shares.drop(error.name).abs().sum()
        print(f"{lang} {error.name}: {loss:.1f} BLEU, own {own:.1%}, others {others:.1%}")
        assert own >= 0.9, error.name
        assert others < 0.1, error.name
