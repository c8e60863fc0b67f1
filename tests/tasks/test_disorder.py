"""However a sample's files are rearranged, each score stays the same or the input is refused."""

import csv
import io
import json
from dataclasses import replace
from functools import cache
from random import Random

import pytest

from nlpeval.core.files import File
from nlpeval.core.notices import InputError
from nlpeval.metrics.options import TEXT_METRICS
from nlpeval.tasks.arguments import request_on, sample_request
from nlpeval.tasks.common.metadata import METADATA
from nlpeval.tasks.common.sets import BY
from nlpeval.tasks.generation.arguments import REFERENCES, SCORES, SOURCE
from nlpeval.tasks.registry import TASKS
from nlpeval.tasks.scoring_task import ScoringTask
from nlpeval.utils.cache import Cache
from tests.made_up import warnings_of

SAMPLES = [(task, sample) for task in TASKS.values() for sample in task.samples]
each_sample = pytest.mark.parametrize(
    ("task", "sample"), SAMPLES, ids=[f"{task.name}: {sample.title}" for task, sample in SAMPLES]
)
IDS = ("id", "idx", "query_id", "url", "segment", "pair")


def records_in(file):
    """A sample's file as records, or as plain lines."""
    content = file.content
    text = (content if isinstance(content, bytes) else content.read_bytes()).decode()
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
    return replace(File.from_text(name, "\n".join(map(json.dumps, records))), label=file.label)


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


def table(name, ids, column, cells, label=""):
    records = [{"id": row, column: cell} for row, cell in zip(ids, cells, strict=True)]
    return saved(File(name, b"", label=label), records)


def with_side_tables(task, request):
    """Fill the slots that samples leave empty, so that each side table affects a score."""
    if task.name == "correlate":
        rows = records_in(request.file(task.slot("table")))
        texts = {row["segment"]: row["reference"][5:] for row in rows}
        seconds = table("second.jsonl", texts, "reference", texts.values())
        return request.with_files(task.slot("references"), seconds)
    if not isinstance(task, ScoringTask):
        return request
    evaluation, random = task.run(request, Cache()).evaluation, Random(0)
    ids = evaluation.ids
    if task.name == "score":
        [references], texts = request.files_in(REFERENCES), evaluation.texts
        seconds = table(
            "second.jsonl", ids, "reference", [each[-1][5:] for each in texts["references"]]
        )
        request = request.with_files(REFERENCES, references, seconds)
        request = request.with_files(SOURCE, table("source.jsonl", ids, "source", texts["source"]))
        for system in request.systems:
            scores = table(
                f"{system.name}.jsonl", ids, "comet", [random.random() for _ in ids], "comet"
            )
            request = request.with_system(system.name, system.with_files(SCORES, scores))
    parts = table(
        "parts.jsonl", ids, "part", random.choices(["a", "b", "c"], [1, 2, 3], k=len(ids))
    )
    return request.with_files(METADATA, parts).with_option(BY, "part")


@cache
def whole_request(task, title):
    [sample] = (sample for sample in task.samples if sample.title == title)
    return with_side_tables(task, quick(task, sample_request(task, sample)))


@cache
def figures_of(task, title):
    return figures(task.run(whole_request(task, title), Cache()))


def rearranged(request, changes, random, slots):
    """Each file of these slots is changed in its own way. Systems keep their names."""

    def changed(file):
        records = records_in(file)
        for change in changes:
            if isinstance(records[0], dict) or change is shuffle_rows:
                records = change(records, random)
        return saved(file, records)

    request = request.with_each_slot(
        lambda slot, files: map(changed, files) if slot in slots else files
    )
    return replace(request, systems=tuple(random.sample(request.systems, len(request.systems))))


def slots_of(request):
    return sorted({slot for owner in (request, *request.systems) for slot in owner.files})


@each_sample
def test_no_sample_gives_a_warning(task, sample):
    assert warnings_of(task.run(sample_request(task, sample), Cache())) == []


def test_every_slot_that_affects_a_score_is_tried():
    tried = {
        (task.name, slot)
        for task, sample in SAMPLES
        for slot in slots_of(whole_request(task, sample.title))
    }
    for task in {task for task, _ in SAMPLES}:
        slots = (slot for slot in (*task.slots, *task.system_slots) if not slot.is_only_shown)
        assert {(task.name, slot.name) for slot in slots} <= tried


@each_sample
def test_the_order_and_names_of_columns_do_not_matter(task, sample):
    request, changes = (
        whole_request(task, sample.title),
        [shuffle_columns, rename_the_id, add_a_useless_column],
    )
    result = task.run(rearranged(request, changes, Random(task.name), slots_of(request)), Cache())
    assert figures(result) == pytest.approx(figures_of(task, sample.title))


@each_sample
@pytest.mark.parametrize("seed", range(3))
def test_shuffled_rows_give_the_same_scores_or_are_refused(task, sample, seed):
    request, random = whole_request(task, sample.title), Random(seed)
    for slots in [*([slot] for slot in slots_of(request)), slots_of(request)]:
        others = random.sample([shuffle_columns, rename_the_id, add_a_useless_column], seed)
        try:
            result = task.run(rearranged(request, [shuffle_rows, *others], random, slots), Cache())
        except InputError:
            continue
        assert figures(result) == pytest.approx(figures_of(task, sample.title)), (slots, others)


@each_sample
def test_shuffled_rows_with_ids_are_never_refused(task, sample):
    request = whole_request(task, sample.title)
    # The translations are plain lines, which pair by position with the references as they are.
    slots = set(slots_of(request)) - (
        {"candidates", "references"} if task.name == "score" else set()
    )
    result = task.run(rearranged(request, [shuffle_rows], Random(0), slots), Cache())
    assert figures(result) == pytest.approx(figures_of(task, sample.title))


@each_sample
def test_files_pair_by_their_names_in_any_order(task, sample):
    def run(order):
        files = {
            slot: [file for path in order(paths) for file in _bundled(task, sample, path)]
            for slot, paths in sample.files.items()
        }
        return figures(task.run(quick(task, request_on(task, files, sample.options)), Cache()))

    assert run(reversed) == pytest.approx(run(list))


def _bundled(task, sample, path):
    return [
        file for file in sample_request(task, sample).all_files() if file.name == f"data/{path}"
    ]
