"""However a sample's files are rearranged, no score changes unless a warning says why."""

import csv
import io
import json
from dataclasses import replace
from functools import cache
from random import Random

import pytest

from nlpeval.core.files import File
from nlpeval.core.request import Cache
from nlpeval.metrics.options import TEXT_METRICS
from nlpeval.tasks.arguments import request_on, sample_request
from nlpeval.tasks.registry import TASKS
from tests.made_up import warnings_of

SAMPLES = [(task, sample) for task in TASKS.values() for sample in task.samples]
each_sample = pytest.mark.parametrize(
    ("task", "sample"), SAMPLES, ids=[f"{task.name}: {sample.title}" for task, sample in SAMPLES]
)
IDS = ("id", "idx", "query_id", "url", "segment", "pair")


def records_in(file):
    """A sample's file as records, or as plain lines."""
    text = file.content.read_text("utf-8")
    if file.suffix == ".jsonl":
        return list(map(json.loads, text.splitlines()))
    if file.suffix == ".csv":
        return list(csv.DictReader(io.StringIO(text)))
    if file.suffix != ".json":
        return text.splitlines()
    if "data" not in (value := json.loads(text)):
        column = "null_odds" if "no-answer" in file.name else "prediction"
        return [{"id": name, column: cell} for name, cell in value.items()]
    paragraphs = (each for article in value["data"] for each in article["paragraphs"])
    return [{**qa, "context": each["context"]} for each in paragraphs for qa in each["qas"]]


def saved(file, records):
    if isinstance(records[0], str):
        return File.from_text(file.name, "\n".join(records))
    name = str(file.path.with_suffix(".jsonl"))
    return File.from_text(name, "\n".join(map(json.dumps, records)))


def shuffle_rows(records, random):
    return random.sample(records, len(records))


def shuffle_columns(records, random):
    names = list(dict.fromkeys(name for record in records for name in record))
    random.shuffle(names)
    return [{name: record[name] for name in names if name in record} for record in records]


def rename_the_id(records, random):
    new = random.choice(["nummer", "thing", "k"])
    return [{new if name in IDS else name: cell for name, cell in each.items()} for each in records]


def add_a_useless_column(records, random):
    size = len(records)
    cells = random.choice(
        [["x"] * size, range(size), range(1, size + 1), [random.random() for _ in records]]
    )
    return [{"extra": cell, **record} for cell, record in zip(cells, records, strict=True)]


def scores_in(record, path=()):
    """Each score in the JSON, by the names that lead to it. A numeric column may add a metric."""
    if isinstance(record, list):
        record = {
            each["name"]: each for each in record if isinstance(each, dict) and "name" in each
        }
    if not isinstance(record, dict):
        return {path: record} if path[-1] in ("value", "accuracy") and "extra" not in path else {}
    return {
        place: score
        for name, part in record.items()
        for place, score in scores_in(part, (*path, name)).items()
    }


def figures(result):
    scores = scores_in(result.to_dict())
    assert scores
    return scores


def quick(task, request):
    has_metrics = TEXT_METRICS in task.all_options
    return request.with_option(TEXT_METRICS, ("bleu", "chrf")) if has_metrics else request


@cache
def as_bundled(task, title):
    [sample] = (sample for sample in task.samples if sample.title == title)
    return task.run(quick(task, sample_request(task, sample)), Cache())


def rearranged(task, sample, changes, random):
    """Each file is changed in its own way. Systems keep their names."""
    request = sample_request(task, sample)

    def changed(file):
        records = records_in(file)
        for change in changes:
            if isinstance(records[0], dict) or change is shuffle_rows:
                records = change(records, random)
        return saved(file, records)

    def of(owner):
        files = {
            slot: tuple(map(changed, random.sample(held, len(held))))
            for slot, held in owner.files.items()
        }
        return replace(owner, files=files)

    systems = random.sample(request.systems, len(request.systems))
    return quick(task, replace(of(request), systems=tuple(map(of, systems))))


@each_sample
def test_no_sample_gives_a_warning(task, sample):
    assert warnings_of(task.run(sample_request(task, sample), Cache())) == []


@each_sample
@pytest.mark.parametrize(
    "changes",
    [
        [shuffle_columns, rename_the_id, add_a_useless_column],
        [shuffle_rows, shuffle_columns],
        [shuffle_rows, rename_the_id, add_a_useless_column, shuffle_columns],
    ],
    ids=["rows-in-order", "shuffled", "everything"],
)
def test_scores_hold_or_a_warning_says_why(task, sample, changes):
    result = task.run(
        rearranged(task, sample, changes, Random(f"{task.name} {len(changes)}")), Cache()
    )
    is_same = figures(result) == pytest.approx(figures(as_bundled(task, sample.title)))
    if shuffle_rows in changes:
        assert is_same or warnings_of(result)
    else:
        assert is_same


@each_sample
def test_files_pair_by_their_names_in_any_order(task, sample):
    def run(order):
        files = {
            slot: [file for path in order(paths) for file in _bundled(task, sample, path)]
            for slot, paths in sample.files.items()
        }
        return figures(task.run(quick(task, request_on(task, files, sample.options)), Cache()))

    assert run(reversed) == pytest.approx(figures(as_bundled(task, sample.title)))


def _bundled(task, sample, path):
    return [
        file for file in sample_request(task, sample).all_files() if file.name == f"data/{path}"
    ]
