"""The output checks on chat answers, and the differences in style between two systems.

The made-up answers are model-written and model-labelled.
"""

import gzip
import json
import random
from itertools import combinations

import numpy as np
import pytest

import nlpeval
from nlpeval.checks.outputs.looping import is_looping
from nlpeval.checks.outputs.style import output_differences

STEPS = [
    "boil a pot of water",
    "rinse the lentils twice",
    "chop an onion finely",
    "warm the oil in a pan",
    "stir in some cumin",
    "let it simmer until soft",
    "season with salt and lemon",
]
EXTRAS = [
    "",
    "**Enjoy** your meal!",
    "Note: red lentils cook faster.",
    f"| Step | Minutes |\n|{'-' * 30}|{'-' * 30}|\n| Simmer | 20 |",
    'Print it like this:\n```html\n<p class="recipe">Lentils\\n</p>\n```\nThat is all.',
]
ROWS, REFUSAL = 40, "I cannot help with that request."
FUSECHAT = "FuseChat-Llama-3.1-8B-Instruct", "FuseChat-Llama-3.2-1B-Instruct"
CLAUDE = "claude-2.1", "claude-2.1_concise"


def answers(seed, *, as_list=True):
    generator, texts = random.Random(seed), []
    for _ in range(ROWS):
        steps = generator.sample(STEPS, generator.randint(2, len(STEPS)))
        text = "Here is my answer:\n\n- " + "\n- ".join(steps) + "\n\n" + generator.choice(EXTRAS)
        texts.append(text.strip() if as_list else f"You should {', then '.join(steps)}.")
    return texts


def codes(result):
    evaluation = result.evaluation
    flags = evaluation.flagged(evaluation.system())
    return {int(row): code for code, mask in flags.items() for row in np.flatnonzero(mask)}


def compared(outputs, **columns):
    scores = [row % 2 for row in range(len(outputs))]
    table = {"id": range(len(outputs)), "output": outputs, "score": scores, **columns}
    rows = [dict(zip(table, cells, strict=True)) for cells in zip(*table.values(), strict=True)]
    return codes(nlpeval.compare({"system": rows}))


def scored(outputs, references):
    # The made-up answers share their sentences, so they look misaligned.
    result = nlpeval.score(candidates=outputs, references=references, metrics="bleu", accept="all")
    return codes(result)


@pytest.mark.parametrize(
    "check",
    [
        compared,
        lambda outputs: scored(outputs, answers(2)),
        lambda outputs: scored(outputs, answers(2, as_list=False)),
    ],
)
def test_only_planted_faults_are_flagged_in_chat_answers(check):
    outputs = answers(1)
    outputs[3], outputs[8] = "", REFUSAL
    outputs[12] += " and stir" * 20
    outputs[17] += " <unk>"
    assert check(outputs) == {3: "blank", 8: "commentary", 12: "looping", 17: "markup"}


def test_a_system_that_always_refuses_is_faulty_only_against_gold_answers():
    assert compared([REFUSAL] * ROWS) == {}
    assert len(compared([REFUSAL] * ROWS, target=["lentils"] * ROWS)) == ROWS


@pytest.mark.parametrize(
    ("text", "expected"),
    [("| :--- " * 9, False), ("═" * 80, False), ("-" * 2000, True), ("!" * 80, True)],
)
def test_a_drawn_line_is_no_loop_unless_it_runs_away(text, expected):
    assert is_looping(f"Cooking times\n{text}\nLentils", "") == expected


def figures(first, second):
    """The numbers in each sentence, which must not depend on the order of the systems."""
    sentences = output_differences({"A": first, "B": second})
    assert sentences == output_differences({"B": second, "A": first})
    return [[word.strip(".") for word in each.split() if word[0].isdigit()] for each in sentences]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (["soup " * 30] * ROWS, ["soup " * 10] * ROWS, [["10", "30"]]),
        (["先把水烧开。" * 5] * ROWS, ["先把水烧开。"] * ROWS, [["6", "30"]]),
        (["- boil\n- stir"] * ROWS, ["boil it, then stir"] * ROWS, [["100%", "0%"]]),
        (["1、烧水\n2、搅拌"] * ROWS, ["先烧水，然后搅拌"] * ROWS, [["100%", "0%"]]),
        ([REFUSAL] * 10 + STEPS[:1] * 30, STEPS[:1] * ROWS, [["25%", "0%"]]),
        ([""] * ROWS, STEPS[:1] * ROWS, [["0", "5"]]),
        (["not entailment"] * ROWS, ["entailment"] * ROWS, []),
        (["soup " * 9000] + STEPS[:1] * 39, STEPS[:1] * ROWS, []),  # One runaway output.
        ([REFUSAL, "- boil\n- stir"], STEPS[:2], []),  # Too few rows to tell.
        (answers(1), answers(2), []),
        ([], [], []),
    ],
)
def test_only_large_differences_are_described(first, second, expected):
    assert figures(first, second) == expected


@pytest.fixture(scope="module")
def real(shared):
    def read(name, column):
        path = "evouna/NQ" if name == "evouna" else f"alpaca-eval/{name}/annotations"
        rows = json.loads(gzip.decompress((shared / f"answers/{path}.json.gz").read_bytes()))
        rows.sort(key=lambda row: row.get("instruction", ""))
        return [str(row[column] or "") for row in rows if not row.get("improper")]

    return read


@pytest.mark.parametrize("name", [*FUSECHAT, *CLAUDE])
def test_few_real_chat_answers_are_flagged(real, name):
    outputs = real(name, "output_2")
    assert len(compared(outputs, input=real(name, "instruction"))) < 0.03 * len(outputs)
    assert len(scored(outputs, real(name, "output_1"))) < 0.03 * len(outputs)


def test_long_answers_to_short_references_are_not_commentary(real):
    outputs = real("evouna", "answer_newbing")
    assert len(scored(outputs, real("evouna", "golden_answer"))) < 0.03 * len(outputs)


def test_differences_between_real_chat_models(real):
    usual, concise = (real(name, "output_2") for name in CLAUDE)
    length, _lists = figures(usual, concise)
    assert length == [f"{len(' '.join(texts).split()) / 805:.0f}" for texts in (concise, usual)]
    assert len(figures(real("evouna", "answer_gpt4"), real("evouna", "answer_fid"))) == 1
    assert figures(*(real(name, "output_2") for name in FUSECHAT)) == []


@pytest.mark.parametrize("pair", ["en-de", "en-ja"])
def test_real_translations_are_alike(shared, pair):
    folder = shared / "generation/wmt24/system-outputs" / pair
    systems = [
        (folder / f"{name}.txt").read_bytes().decode().split("\n")
        for name in ("GPT-4", "ONLINE-B", "Gemini-1.5-Pro")
    ]
    assert not any(figures(*two) for two in combinations(systems, 2))


def test_slice_names_say_which_text_is_meant():
    texts = [*STEPS, "do not add 2 eggs"]
    evaluation = nlpeval.score(candidates=texts, references=texts).evaluation
    for name in ("length", "numbers", "negation"):
        phrases = evaluation.feature(name).phrases.values()
        assert all("reference" in phrase for phrase in phrases if "{rows}" in phrase)
