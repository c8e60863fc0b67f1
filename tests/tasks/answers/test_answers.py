"""The `answers` task: its reading, its default metrics, its types of error and its cards."""

import gzip
import json
import random
import re
from itertools import combinations
from statistics import fmean

import pytest

import nlpeval
from nlpeval.analysis.errors.breakdown import break_down
from nlpeval.analysis.focus import Focus
from nlpeval.core.bundle import bundled
from nlpeval.core.view import View
from nlpeval.reporting.html.cards import card_html
from nlpeval.tasks.answers.cards import card


def table(**columns):
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def scores(result, system=None):
    measures = result.evaluation.system(system).measures
    return {key: round(measure.value(), 2) for key, measure in measures.items()}


def errors(result, metric=None):
    """Return each type's rows and cost."""
    evaluation = result.evaluation
    found = break_down(evaluation, evaluation.system(), evaluation.metric(metric), 0)
    return {each.error.name: (each.rows.tolist(), round(each.cost, 6)) for each in found}


def codes(result):
    return [notice.code for notice in result.notices]


def test_text_gets_three_metrics():
    result = nlpeval.answers(["The Nile.", "It is Rome"], references=[["Nile", "Nil"], ["Rome"]])
    assert scores(result) == {"exact": 50, "f1": 75, "contains": 100}


def test_numbers_and_letters_get_their_own_metric():
    assert scores(nlpeval.answers(["So 1,200.", "7"], references=[1200, 8])) == {"number": 50}
    assert scores(nlpeval.answers(["Answer: B", "C"], references=["B", "A"])) == {"choice": 50}


@pytest.mark.parametrize("gold", [["A", "C"], ["Oslo", "Bern"], [0, 2], [1, 3]])
def test_a_gold_option_is_a_letter_a_text_or_a_number(gold):
    rows = table(answer=gold, choices=[["Oslo", "Rome", "Bern"]] * 2, response=["(A)", "Bern."])
    assert scores(nlpeval.answers(rows)) == {"choice": 100}


@pytest.mark.parametrize(
    ("columns", "metrics"),
    [
        ({"answer": [1], "choices": [["Oslo", "Rome", "Bern"]]}, ()),
        ({"answer": ["Rome"]}, "number"),
        ({"answer": ["Rome"]}, "bleu"),
        ({"answer": ["Rome"]}, "verdict"),
        ({"answer": ["Rome"]}, "pass@2"),
        ({"answer": ["Rome"], "judge": [7]}, ()),
    ],
)
def test_what_cannot_be_scored_is_refused(columns, metrics):
    with pytest.raises(nlpeval.InputError):
        nlpeval.answers(table(**columns, response=["B"]), metrics=metrics)


def test_a_gold_number_may_have_a_decimal_comma():
    assert scores(nlpeval.answers(["2.5", "1200"], references=["2,5", "1,200"])) == {"number": 100}


def test_gold_that_is_not_a_number_matches_a_box():
    outputs, gold = [r"\boxed{\dfrac{\pi}{2}}", "It is 2", "2"], [r"\frac{\pi}{2}", r"2\pi", "2"]
    result = nlpeval.answers(outputs, references=gold, metrics="number")
    assert (scores(result), codes(result)) == ({"number": 66.67}, ["other-gold"])


@pytest.mark.parametrize(
    "columns",
    [
        {"answer_a": ["4", "5"], "judge_a": [1, 1], "answer_b": ["4", "6"], "judge_b": [0, 1]},
        {
            "a": table(solution=["4", "5"], is_correct=[True, True]),
            "b": table(solution=["4", "6"], is_correct=[False, True]),
        },
    ],
)
def test_systems_in_one_file_keep_their_own_verdicts(columns):
    result = nlpeval.answers(table(ground_truth=["4", "6"], **columns))
    assert scores(result, "a") == {"number": 50, "verdict": 100}
    assert scores(result, "b") == {"number": 100, "verdict": 50}


def test_each_type_of_error():
    outputs = ["It is 4.", "", "We add 2 and", "No idea.", "It is 5.", "So $4.00.", "Answer: 5 as"]
    reasons = ["stop", "stop", "length", "stop", "stop", "stop", "length"]
    rows = table(answer=[4] * 7, output=outputs, finish_reason=reasons, correct=[1] + [0] * 6)
    result = nlpeval.answers(rows)
    ours = {"no prediction": [1], "cut off": [2], "no answer given": [3], "wrong answer": [4, 6]}
    for metric, expected in (("number", ours), ("verdict", ours | {"right answer missed": [5]})):
        assert {name: own for name, (own, _) in errors(result, metric).items()} == expected


def test_the_token_limit_is_not_blamed_if_the_answer_comes_first():
    outputs = [f"It is {city}. That city is known for" for city in ("Rome", "Oslo", "Bern")]
    rows = table(answer=["Rome", "Oslo", "Kyiv"], output=outputs, finish_reason=["length"] * 3)
    assert list(errors(nlpeval.answers(rows), "contains")) == ["wrong answer"]


def test_inspects_epochs_are_samples(shared):
    log = shared / "logs/inspect/sst2-temperature-1.0.eval"
    ours, theirs = nlpeval.answers(log, metrics="verdict"), nlpeval.compare(log)
    assert ours.score().value == pytest.approx(theirs.score().value)
    assert "solved" in ours.evaluation.feature_names()


def test_guesses_for_outputs_without_an_answer_are_compared_with_chance():
    def run(guesses):
        rows = table(answer="ABCD" * 5, generated_text=["We first add the"] * 20, pred=guesses)
        return nlpeval.answers(rows)

    assert scores(run("A" * 20)) == {"choice": 0, "verdict": 25}
    assert codes(run("A" * 20)) == ["guessed-choices"]
    assert codes(run("ABCD" * 5)) == ["unstated-choices"]


@pytest.mark.parametrize("seed", range(3))
def test_samples_are_repeats_of_one_question(seed):
    rng = random.Random(seed)
    pools = [["So 1."], ["So 1.", "So 2.", "Sorry."], ["So 2.", "Sorry."]]
    samples = {f"q{n}": rng.choices(pools[n % 3], k=rng.randint(3, 5)) for n in range(12)}
    rows = [{"id": name, "output": text} for name, own in samples.items() for text in own]
    rng.shuffle(rows)
    right = [[text == "So 1." for text in own] for own in samples.values()]
    expected = {"number": fmean(map(fmean, right))}
    for name, passes in (("pass@2", any), ("pass^2", all)):
        expected[name] = fmean(fmean(map(passes, combinations(own, 2))) for own in right)
    gold = [{"id": name, "answer": 1} for name in samples]
    for result in (
        nlpeval.answers(rows, references=gold, metrics=list(expected)),
        nlpeval.answers([row | {"answer": 1} for row in rows], metrics=list(expected)),
    ):
        assert scores(result) == {key: round(100 * value, 2) for key, value in expected.items()}
        for metric, value in expected.items():
            costs = [cost for _, cost in errors(result, metric).values()]
            assert sum(costs) == pytest.approx(100 - 100 * value, abs=1e-4)
        solved = list(result.evaluation.feature("solved").values)
        assert solved.count("always") == sum(map(all, right))
        assert solved.count("never") == len(right) - sum(map(any, right))


def test_a_question_that_lacks_its_samples_fails():
    rows = table(id=["a", "a", "b", "b"], output=["1", "2", "1", "1"])
    result = nlpeval.answers(rows, references=table(id="abc", answer=[1, 1, 1]))
    assert scores(result) == {"number": 50, "pass@2": 66.67, "pass^2": 33.33}


def test_a_row_repeated_by_padding_is_not_a_sample():
    result = nlpeval.answers(table(id="abca", answer=[1, 2, 3, 1], output=["1", "0", "0", "1"]))
    assert (scores(result), codes(result)) == ({"number": 33.33}, ["skipped-rows"])


def test_shifted_lines_are_questioned():
    gold = list(map(str, random.Random(0).sample(range(100, 10**5), 80)))
    outputs = [f"We add them all up. The answer is {number}." for number in gold]
    assert codes(nlpeval.answers(outputs, references=gold)) == []
    with pytest.raises(nlpeval.InputError):
        nlpeval.answers([*outputs[1:], "None."], references=gold)


def test_a_harness_log_is_scored_again(write):
    sample = {"doc": {}, "target": "2 + 2\n#### 4", "arguments": [["2 + 2?", {}]]}
    sample |= {"resps": [["It is 4."]], "filtered_resps": [""], "metrics": ["exact_match"]}
    lines = (
        json.dumps({"doc_id": 0, **sample, "filter": name, "exact_match": score})
        for name, score in (("strict", 0), ("flexible", 1))
    )
    log = write("samples_sums_2025-01-01T00-00-00.000000.jsonl", "\n".join(lines))
    assert scores(nlpeval.answers(log)) == {"number": 100, "verdict": 0}
    with pytest.raises(nlpeval.InputError):  # This log only ranks choices.
        nlpeval.answers(next(bundled("data", "logs").glob("*/samples_own_copa*")))


@pytest.mark.parametrize("folder", ["facts", "sums"])
def test_the_table_of_examples_scores_as_its_files_did(cli, folder, tmp_path):
    *outputs, gold = (
        bundled("data", "answers", folder, f"{name}.jsonl")
        for name in ("flan-t5-base", "smollm2-135m", "gold")
    )
    first = cli.json("answers", *outputs, "-r", gold, "--examples", tmp_path / "all.csv")
    assert cli.json("answers", tmp_path / "all.csv")["systems"] == first["systems"]


def test_a_card_marks_the_extracted_answer_in_escaped_text():
    result = nlpeval.answers(
        ["word " * 200 + "<b>The answer is 1,200 in 3 days"], references=[1200]
    )
    html = card_html(card(Focus(result.evaluation, View()), 0))
    assert html.count('<span class="nl-predicted nl-gold">1,200</span>') == 2
    assert "<b>" not in html


@pytest.mark.parametrize(
    ("name", "exact", "contains"),
    [
        ("NQ_FiD-KD", 49.56, 52.35),
        ("NQ_DPR", 40.91, 44.27),
        ("NQ301_text-davinci-003_zeroshot", 12.62, 43.52),
        ("NQ301_text-davinci-003_fewshot-n64", 33.89, 45.51),
    ],
)
def test_open_qa_scores(shared, name, exact, contains):
    found = scores(nlpeval.answers(shared / f"answers/openqa/{name}.jsonl"))
    assert (found["exact"], found["contains"]) == (exact, contains)


def test_evouna_scores(shared):
    expected = {
        "fid": (68.93, 56.14, 58.69),
        "gpt35": (65.49, 2.75, 49.62),
        "chatgpt": (72.97, 1.49, 56.91),
        "gpt4": (78.83, 0, 60.48),
        "newbing": (79.93, 0, 54.32),
    }
    rows = json.loads(gzip.decompress((shared / "answers/evouna/NQ.json.gz").read_bytes()))
    rows = [
        r for r in rows if not r["improper"] and None not in (r[f"judge_{n}"] for n in expected)
    ]
    result = nlpeval.answers(rows, metrics=["verdict", "exact", "contains"])
    assert {name: tuple(scores(result, name).values()) for name in expected} == expected


def test_number_agrees_with_the_verdicts_of_gsm8k(shared):
    result = nlpeval.answers(shared / "answers/gsm8k/example_model_solutions.jsonl.gz")
    assert len(result.evaluation.systems) == 4
    for system in result.evaluation.systems:
        assert (system.measures["number"].each() == system.measures["verdict"].each()).mean() > 0.99


def test_choice_agrees_with_the_extraction_of_mmlu_pro(shared):
    paths = list((shared / "answers/mmlu-pro").glob("*.json.gz"))
    assert paths
    for path in paths:
        result, rows = nlpeval.answers(path), json.loads(gzip.decompress(path.read_bytes()))
        pairs = zip(result.evaluation.system().outputs["extracted"], rows, strict=True)
        has_phrase = re.compile(r"answer is \(?[A-J]").search
        assert (
            fmean(ours == r["pred"] for ours, r in pairs if has_phrase(r["generated_text"])) > 0.99
        )
        assert codes(result) == ["guessed-choices"]


def test_a_batch_of_api_replies_is_read_by_its_messages():
    def reply(name, text, reason="stop"):
        choice = {"index": 0, "message": {"role": "assistant", "content": text}}
        body = {"choices": [choice | {"finish_reason": reason}], "usage": {"completion_tokens": 4}}
        return {"id": f"batch_{name}x", "custom_id": name, "response": {"body": body}}

    failed = {"id": "batch_dx", "custom_id": "d", "response": None}
    rows = [reply("c", "We add", "length"), failed, reply("b", "So 5."), reply("a", "So 3.")]
    result = nlpeval.answers(rows, references=table(id="abcd", answer=[3, 4, 4, 4]))
    assert errors(result) == {
        "no prediction": ([3], 25),
        "cut off": ([2], 25),
        "wrong answer": ([1], 25),
    }


def test_a_count_of_tokens_is_not_an_output():
    rows = table(answer=["Rome"], completion_tokens=[4], prediction=["Rome"])
    assert scores(nlpeval.answers(rows))["exact"] == 100


@pytest.mark.parametrize("item", [str, lambda text: {"index": 0, "text": text}])
def test_a_list_of_outputs_holds_samples(item):
    outputs = [[item(text) for text in own] for own in (["So 1.", "So 9."], ["2", "2"], ["9", "9"])]
    gold = table(id=range(3), question=["One?", "Two?", "Three?"], answer=[1, 2, 3])
    rows = [row | {"outputs": own} for row, own in zip(gold, outputs, strict=True)]
    no_ids = [{name: row[name] for name in row if name != "id"} for row in rows]
    for result in (
        nlpeval.answers(rows),
        nlpeval.answers(rows, columns={"output": "outputs"}),
        nlpeval.answers({"a": no_ids, "b": no_ids[::-1]}),
        nlpeval.answers(table(outputs=outputs), references=gold),
        nlpeval.answers([row | {"answer": None} for row in no_ids[::-1]], references=gold),
    ):
        for system in result.evaluation.systems:
            assert scores(result, system.name) == {"number": 50, "pass@2": 66.67, "pass^2": 33.33}


def test_a_list_that_is_the_gold_or_a_ranking_holds_no_samples():
    rows = table(outputs=[["Rome", "Roma"]], pred=["Roma"])
    assert scores(nlpeval.answers(rows, columns={"target": "outputs"}))["exact"] == 100
    rows = table(answer=["Rome"], predictions=[["in Oslo", "Rome"]])
    assert scores(nlpeval.answers(rows))["contains"] == 0


def test_each_subtask_is_scored_by_its_type_of_answer():
    columns = {"answer": ["Rome", "1990", "12", "7", "B", "C"]}
    columns["output"] = ["rome", "In 1990", "So 12.", "So 7.", "Answer: B", "Answer: A"]
    result = nlpeval.answers(table(task="aabbcc", **columns))
    assert scores(result) == {"accuracy": 66.67}
    assert result.evaluation.sets.names == ["a", "b", "c"]
    assert {name: own for name, (own, _) in errors(result).items()} == {
        "extra words": [1],
        "wrong answer": [5],
    }
    assert card(Focus(result.evaluation, View()), 2).work_out(result.evaluation.system())
    assert scores(nlpeval.answers(table(**columns), metrics="accuracy")) == {"accuracy": 83.33}


def test_formulas_among_numbers_are_extracted():
    gold = ["1", "2", "3", r"\frac{\pi}{2}", "p - q"]
    outputs = [rf"So it is $\boxed{{{text}}}$." for text in gold]
    assert scores(nlpeval.answers(outputs, references=gold)) == {"number": 100}
    for other in ("Rome", "北京", "(B)"):
        assert "exact" in scores(nlpeval.answers(outputs, references=[*gold[:4], other]))


def test_an_option_may_be_chosen_in_the_first_person():
    outputs = ["I would choose D.", "I'll go with (D)", "Answer: D. If I pick A, it fails."]
    assert scores(nlpeval.answers(outputs, references=["D"] * 3)) == {"choice": 100}
