"""Texts by id, from files too large to hold as well as small ones."""

import gzip
import random

import pytest

from nlpeval.core.notices import InputError
from nlpeval.inputs.files.source import Source
from nlpeval.tasks.ranking.reading.collection import MAX_READ_WHOLE, read_texts

SIZE = 20_000
PADDING = "é" * 500  # 20 MB in all, past what is read whole.
PRESENT = ["0", "1", "9", "10", "12345", str(SIZE - 1)]


@pytest.fixture(scope="module")
def lines():
    return [f"{n}\tpassage {n} {PADDING}\n".encode() for n in range(SIZE)]


@pytest.mark.parametrize("layout", ["sorted", "shuffled", "gzip", "bom"])
def test_a_large_collection(write, lines, layout):
    data = b"".join(random.Random(0).sample(lines, SIZE) if layout == "shuffled" else lines)
    assert len(data) > MAX_READ_WHOLE
    data = {"gzip": gzip.compress(data, 0), "bom": b"\xef\xbb\xbf" + data}.get(layout, data)
    source = Source.from_path(write("collection.tsv", data))
    texts = read_texts(source, [*PRESENT, "009", str(SIZE), "D1"])
    assert texts == {name: f"passage {name} {PADDING}" for name in PRESENT}


def test_a_sorted_collection_is_not_scanned(lines):
    # A scan would stop at this first line.
    source = Source("collection.tsv", b"".join([b"12345\tdecoy\n", *lines]))
    assert read_texts(source, ["12345"]) == {"12345": f"passage 12345 {PADDING}"}


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.tsv", "1\t what is a café\n2\tother\n".encode()),
        ("a.tsv", "1.0\twhat is a café\r\n".encode("utf-16")),
        ("a.csv", "qid,query\n1,what is a café\n".encode("cp1252")),
        ("a.jsonl", '{"_id": "1", "text": "what is a café"}\n{"_id": "2", "text": "b"}'.encode()),
    ],
)
def test_queries(name, data):
    assert read_texts(Source(name, data), ["1", "3"]) == {"1": "what is a café"}


def test_a_file_without_tabs_is_refused():
    with pytest.raises(InputError, match="no tabs"):
        read_texts(Source("a.txt", b"1 what is a ferry\n"), ["1"])
