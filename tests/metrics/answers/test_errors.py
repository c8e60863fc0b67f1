"""Tests of the classifier that gives each wrong answer its type of error."""

import csv
import gzip
import json
import random
from collections import Counter

import pytest

from nlpeval.core.errors import ErrorGroup
from nlpeval.metrics.answers import errors
from nlpeval.metrics.answers.errors import answer_error
from nlpeval.metrics.answers.matching import find_answer
from nlpeval.metrics.answers.score import score_answer

PASSAGE = "Ann met Bo in Rome. Dr. Lee painted the red barn in 1990. Later Bo left for Oslo."


@pytest.mark.parametrize(
    ("answer", "gold"),
    [
        ("6", "six"),
        ("twenty-seven", "27"),
        ("two thousand five hundred and six", "2,506"),
        ("two hundred thousand", "200000"),
        ("a hundred", "100"),
        ("2.5 million", "2,500,000"),
        ("$3.50", "3.5 dollars"),
        ("40%", "forty percent"),
        ("the twentieth century", "20th century"),
        ("Season 2", "the second season"),
        ("World War 2", "World War II"),
        ("Sept. 8th, 2010", "8 September 2010"),
        ("2010-09-08", "September 8, 2010"),
        ("1914-1918", "1914–1918"),
        ("−4", "-4"),
        ("691 AD", "691 CE"),
        ("Dvorak", "Dvořák"),
        ("STRASSE", "Straße"),
        ("“Blue Moon”", "Blue Moon"),
        ("basket ball", "basketball"),
        ("u. s. army", "US Army"),
        ("cities", "city"),
        ("movies", "movie"),
        ("churches", "church"),
        ("noon", "at noon"),
        ("Bo and Ann", "Ann and Bo"),
        ("marie curie", "Marie Salomea Curie"),
        ("J. S. Bach", "Johann Sebastian Bach"),
        ("北京 大学", "北京大学"),
        ("?", "!"),
    ],
)
def test_the_right_answer_in_another_form(answer, gold):
    assert answer_error(answer, ["something else", gold]) == errors.OTHER_FORM


@pytest.mark.parametrize(
    ("answer", "gold", "marked"),
    [
        ("at noon", "noon", "noon"),
        ("There are 6 of them.", "six", "6"),
        ("In 1990 two films came out.", "1990", "1990"),
        ("It was John F. Kennedy's idea.", "John Kennedy", "John F. Kennedy"),
        ("No, it is in Paris.", "Paris", "Paris"),
        ("It is not Rome but Paris.", "Paris", "Paris"),
        ("He was found not guilty.", "not guilty", "not guilty"),
        ("她在北京大学读书", "北京大学", "北京大学"),
    ],
)
def test_the_right_answer_with_extra_words(answer, gold, marked):
    assert answer_error(answer, [gold]) == errors.EXTRA_WORDS
    assert answer[slice(*find_answer(answer, [gold]))] == marked


@pytest.mark.parametrize(
    ("answer", "gold"),
    [
        ("It is not in Paris.", "Paris"),
        ("It isn't Paris.", "Paris"),
        ("Water is not wet.", "water is wet"),
        ("It is 35 km.", "3.5 km"),
        ("It is -4 outside.", "4"),
        ("2–3", "3–2"),
        ("twenty-one", "one"),
        ("2 million", "2"),
        ("the 1990s", "1990"),
        ("May 4, 1990", "May 3, 1990"),
        ("2010-08-09", "September 8, 2010"),
        ("Henry VII", "Henry VIII"),
        ("Michael Jordan", "Michael Jackson"),
        ("Jane Smith", "John Smith"),
        ("a vitamin called C", "vitamin A"),
        ("C++", "Java"),
        ("Austria", "Australia"),
        ("Parisian", "Paris"),
        ("...", "Paris"),
        ("Paris", "the"),
        ("9" * 5000 + " million", "9"),
    ],
    ids=lambda text: text[:30],
)
def test_a_similar_answer_is_still_wrong(answer, gold):
    assert answer_error(answer, [gold]) == errors.WRONG_ANSWER


@pytest.mark.parametrize(
    ("answer", "gold", "expected"),
    [
        (None, ["red barn"], errors.NO_PREDICTION),
        (None, [], errors.NO_PREDICTION),
        (" ", ["red barn"], errors.ABSTAINED),
        ("red barn", [], errors.UNANSWERABLE),
        ("barn", ["red barn"], errors.PARTIAL),
        ("Lee painted a barn.", ["red barn"], errors.PARTIAL),
        ("barn in 1990", ["red barn"], errors.WRONG_SPAN),
        ("dr.lee", ["red barn"], errors.WRONG_SPAN),
        ("Oslo", ["red barn"], errors.WRONG_SENTENCE),
        ("Oslo", ["red barn", "Later"], errors.WRONG_SPAN),
        ("a fence", ["red barn"], errors.WRONG_ANSWER),
        ("Oslo", ["a fence"], errors.WRONG_ANSWER),
    ],
)
def test_errors_in_a_passage(answer, gold, expected):
    assert answer_error(answer, gold, "What has Lee painted?", PASSAGE) == expected


def test_the_right_sentence_is_the_one_at_the_gold_offset():
    first, last = PASSAGE.index("Bo"), PASSAGE.rindex("Bo")
    assert answer_error("Oslo", ["Bo"], passage=PASSAGE, start=first) == errors.WRONG_SENTENCE
    assert answer_error("Oslo", ["Bo"], passage=PASSAGE, start=last) == errors.WRONG_SPAN


def test_any_text_gets_a_type():
    pieces = [*"aA sß-−.,'%$\u0301\n٣²İ京", "ten", "million", "not", "2010-09-08", "1" * 30]
    rng = random.Random(0)
    for _ in range(2000):
        answer, gold, rest = ("".join(rng.choices(pieces, k=rng.randrange(7))) for _ in range(3))
        assert answer_error(answer, [gold], rest, answer + rest + gold) in errors.ANSWER_ERRORS


def test_people_accept_most_errors_of_form_in_a_second_study(shared):
    folder = shared / "answers/openqa"
    lines = (folder / "NQ301_text-davinci-003_zeroshot.jsonl").read_text("utf-8").splitlines()
    gold = {row["question"]: row["answer"] for row in map(json.loads, lines)}
    verdicts = Counter()
    with (folder / "NQ301_human.tsv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            answer, wanted = row["Model answer"], gold[row["Question"]]
            is_exact, _ = score_answer(answer, wanted, version_2=False)
            if not is_exact and answer_error(answer, wanted).group == ErrorGroup.FORM:
                verdicts[row["Acceptable?"]] += 1
    assert verdicts["Yes"] >= 180
    assert verdicts["Yes"] / verdicts.total() >= 0.92


@pytest.mark.parametrize("system", ["fid", "gpt35", "chatgpt", "gpt4", "newbing"])
def test_people_accept_the_errors_of_form_in_evouna(shared, system):
    rows = json.loads(gzip.decompress((shared / "answers/evouna/NQ.json.gz").read_bytes()))
    counts = Counter()
    for row in rows:
        answer, gold = row[f"answer_{system}"] or "", (row["golden_answer"] or "").split("/")
        is_judged = not row["improper"] and row[f"judge_{system}"] is not None
        if is_judged and not score_answer(answer, gold, version_2=False)[0]:
            is_form = answer_error(answer, gold, row["question"]).group == ErrorGroup.FORM
            counts[is_form, row[f"judge_{system}"]] += 1
    assert counts[True, True] / (counts[True, True] + counts[True, False]) >= 0.95
    if system == "gpt4":
        assert counts[True, True] / (counts[True, True] + counts[False, True]) >= 0.8
