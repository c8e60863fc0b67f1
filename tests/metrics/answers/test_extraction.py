"""The final number and the chosen option, and the explanations of the metrics that use them."""

import random
from fractions import Fraction

import pytest

import nlpeval
from nlpeval.metrics.answers.explanation import explain_output
from nlpeval.metrics.answers.extraction import chosen_option, final_number
from nlpeval.metrics.answers.free_form import FREE_FORM_METRICS, Problem, extracting_metric


@pytest.mark.parametrize(
    ("output", "value", "marked"),
    [
        ("3 + 4 = 7 apples.", "7", "7"),
        ("It costs $1,234,567.50.", "1234567.5", "1,234,567.50"),
        ("1, 2,3", "3", "3"),
        ("We get 10-4", "4", "4"),
        ("He ends at -$5.", "-5", "-$5"),
        ("It is −.5 now", "-0.5", "−.5"),
        ("She pays Rs.500", "500", "500"),
        ("That is 2 1/2 cups", "2.5", "2 1/2"),
        ("It is 12/18", "2/3", "12/18"),
        ("About 2.5 million people", "2500000", "2.5 million"),
        ("It is 40%.", "40", "40"),
        ("So 12 m^2 of CO2, for each one", "12", "12"),
        ("There are twenty-one of them.", "21", "twenty-one"),
        ("3 + 1. The answer is four.", "4", "four"),
        ("The answer is **18** for 2 days.", "18", "18"),
        ("**Final Answer:** \\( 18 \\) in 2 days", "18", "18"),
        ('{"answer": 18, "confidence": 0.9}', "18", "18"),
        ("<answer>18</answer> Done in 2 steps.", "18", "18"),
        ("The answer is 5. No, the answer is 6, not 5.", "6", "6"),
        ("The answer is 3 + 4 = 7.", "7", "7"),
        ("Answer: 16 - 3 = 13 eggs, so $26.", "26", "26"),
        ("#### 1. Add them\nWe get 9.", "9", "9"),
        ("#### 72\nI checked 2 times.", "72", "72"),
        ("So 5.\n\nQuestion: And 2 + 7?\nThe answer is 9.", "5", "5"),
        (r"\boxed{1{,}200} in 3 days", "1200", "1{,}200"),
        (r"\boxed{\$18 \text{ for 2}}", "18", r"\$18 \text{ for 2}"),
        (r"\boxed{x = -\dfrac{1}{3}}", "-1/3", r"x = -\dfrac{1}{3}"),
        (r"\boxed{\frac12}", "0.5", r"\frac12"),
        (r"\boxed{90^\circ}", "90", r"90^\circ"),
        (r"\boxed{2 \sqrt{3}}", r"2\sqrt{3}", r"2 \sqrt{3}"),
    ],
)
def test_the_final_number(output, value, marked):
    found = final_number(output)
    assert (found.value, output[slice(*found.span)]) == (value, marked)


@pytest.mark.parametrize("output", ["", "I cannot tell.", "H2O", "9" * 5000], ids=len)
def test_an_output_without_a_number(output):
    assert final_number(output) is None


def test_every_spelling_of_a_number_has_its_value():
    rng = random.Random(0)
    for _ in range(300):
        cents = rng.randrange(-(10**9), 10**9)
        sign = "-" * (cents < 0)
        spellings = f"{cents / 100:,.2f}", f"{cents}/100", rf"{sign}\frac{{{abs(cents)}}}{{100}}"
        frame = rng.choice(["From 3 we get N.", "The answer is N, not 3.", r"\boxed{N} in 3 steps"])
        values = {final_number(frame.replace("N", text)).value for text in spellings}
        assert list(map(Fraction, values)) == [Fraction(cents, 100)]


@pytest.mark.parametrize(
    ("output", "letter"),
    [
        ("B", "B"),
        (" (b)", "B"),
        ("**C.** Bern is the capital.", "C"),
        ("A is too small. The answer is (C).", "C"),
        ("The correct answer is: **D**", "D"),
        ("ANSWER: A", "A"),
        ("The answer is A because it is largest.", "A"),
        ("The answer is option b.", "B"),
        (r"So \boxed{\text{C}}", "C"),
        ('{"answer": "B"}', "B"),
        ("So option C is correct.", "C"),
        ("The answer is (A). Wait, the answer is (B).", "B"),
        ("The answer is (A).\n\nQuestion: Which?\nThe answer is (B).", "A"),
        ("The answer is January. The answer is (H).", "H"),
        ("rome.", "B"),
        ("Thus the answer is Oslo.", "A"),
        ("The answer is a city.", None),
        ("The answer is I think unclear", None),
        ("The answer is E = mc^2", None),
        ("A large city.", None),
        ("(a) First we add them", None),
        ("A. Oslo\nB. Rome", None),
        ("It could be B or C.", None),
        ("", None),
    ],
)
def test_the_chosen_option(output, letter):
    found = chosen_option(output, ["Oslo", "Rome"])
    assert (found and found.value) == letter


@pytest.mark.parametrize(
    ("gold", "metric"),
    [
        (["A", "(b)", "J"], "choice"),
        (["1,200", "-0.5", "3/4", "2 + 2 = 4\n#### 4", r"So $\boxed{\pi}$."], "number"),
        (["Y", "N"], None),
        (["1990", "Paris"], None),
        (["3 May 1990", "Apollo 11"], None),
    ],
)
def test_the_gold_answers_pick_the_metric(gold, metric):
    assert extracting_metric([Problem([text]) for text in gold]) == metric


def test_any_text_is_scored_and_explained_alike():
    pieces = [
        *"Aa (){}.,/-\n0٣$",
        "12",
        "1e99",
        "ten",
        " million",
        "answer is ",
        r"\boxed{",
        "\\frac",
    ]
    rng = random.Random(0)
    for _ in range(500):
        output, gold = ("".join(rng.choices(pieces, k=rng.randrange(1, 7))) for _ in range(2))
        for metric in FREE_FORM_METRICS:
            explanation = explain_output(metric, output, Problem([gold]))
            assert explanation.value == pytest.approx(100 * Problem([gold]).score(metric, output))
            assert explanation.steps[-1].value == pytest.approx(explanation.value)


def test_an_explanation_marks_the_extracted_answer():
    output = "The answer is 7, not 8."
    explanation = nlpeval.explain(candidate=output, references=["8"], metric="number").to_dict()
    tokens = explanation["markings"][0]["texts"][0]["tokens"]
    assert [token["text"] for token in tokens if token["mark"] == "unmatched"] == ["7"]
