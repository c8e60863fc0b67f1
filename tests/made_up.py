"""Made-up inputs that several tests share."""

import csv
import io
from random import Random

import pytest

from nlpeval.core.notices import InputError
from nlpeval.core.request import Request, SystemInputs
from nlpeval.tasks.generation import reading
from nlpeval.tasks.generation.arguments import CANDIDATES, REFERENCES
from nlpeval.utils.cache import Cache

SIZE = 48
H = [
    "the ferry leaves the harbour by noon",
    "my aunt grows beans behind her shed",
    "snow fell on the roofs all night",
    "we sold the old piano on monday",
]
R = [
    "the ferry leaves the harbour at noon",
    "my aunt grows beans behind the shed",
    "snow fell on quiet roofs all night",
    "we sold the old piano last week",
]
R2 = [
    "a ferry leaves the harbour by noon",
    "beans grow behind her shed",
    "snow on the roofs",
    "we sold a piano on monday",
]


def sentences(count):
    """Of ten words each, with common and rare ones as in a real language."""
    random, ranks = Random(0), range(1, 3000)
    draws = (random.choices(ranks, [1 / rank for rank in ranks], k=10) for _ in range(count))
    return [" ".join(f"w{rank}" for rank in draw) for draw in draws]


def warnings_of(result):
    return [notice.code for notice in result.notices if notice.severity == "warning"]


def glue_rows(variant):
    """The gold rows and a system's predictions, of which about three in four are right."""
    random = Random(0)
    answers = ["New York City", "York", "Paris"] if variant.kind == "text" else variant.labels
    gold, predictions = [], []
    for number in range(SIZE):
        right = random.choice(answers)
        idx = number
        if variant.row == "question":
            idx = {"paragraph": number // 12, "question": number // 3, "answer": number}
        label = {"answers": [right]} if variant.kind == "text" else {"label": right}
        gold.append({"idx": idx, **dict.fromkeys(variant.texts, "some text"), **label})
        guess = right if random.random() < 0.5 else random.choice(answers)
        predictions.append({"idx": idx, "prediction": guess})
    return gold, predictions


def read_segments(systems, references):
    """Return the dataset for these systems' outputs and these files of references."""
    given = tuple(SystemInputs(name=name).with_files(CANDIDATES, systems[name]) for name in systems)
    request = Request(task="score", systems=given).with_files(REFERENCES, *references)
    return reading.read_segments(request, Cache())


def asked(run, *arguments, **options):
    """Return the code of the question that stops a run, and its result once that is accepted."""
    with pytest.raises(InputError) as raised:
        run(*arguments, **options)
    *_, code = raised.value.choices[-1].remedy.value
    return code, run(*arguments, **options, accept=code)


def without_folders(record):
    """A result's JSON, less the folders of its files, which depend on how they were given."""
    for file in record["reading"]["files"]:
        file["name"] = file["name"].rpartition("/")[2]
    return record


def table(**columns):
    """Return the columns as CSV."""
    text = io.StringIO()
    csv.writer(text).writerows([columns, *zip(*columns.values(), strict=True)])
    return text.getvalue()
