"""Input past a limit is refused before it is built."""

import bz2
import gzip
import io
import json
import zipfile

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from nlpeval.core.notices import InputError
from nlpeval.inputs.files.source import Source
from nlpeval.tasks.ranking.reading.collection import read_texts
from tests.made_up import read_segments

MB = 2**20
HEADER = b"candidate,reference\n"


def zipped(members):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return packed.getvalue()


def workbook(end_of_sheet):
    pd.DataFrame({"candidate": ["a"], "reference": ["a"]}).to_excel(packed := io.BytesIO())
    with zipfile.ZipFile(packed) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    end = b"</sheetData>"
    return zipped({name: data.replace(end, end_of_sheet + end) for name, data in members.items()})


def parquet(column):
    pq.write_table(pa.table({"candidate": column}), packed := io.BytesIO(), compression="zstd")
    return packed.getvalue()


CASES = {
    "gzip.csv": (lambda: gzip.compress(b"a" * 4 * MB) * 12, "200 times its size"),
    "bzip2.csv": (lambda: bz2.compress(b"a" * MB) * 2000, "200 times its size"),
    "bomb.xlsx": (lambda: workbook(b" " * 33 * MB), "200 times its size"),
    "far-cell.xlsx": (lambda: workbook(b'<row r="9999"><c r="XFD9999"/></row>'), "000 cells"),
    "members.xlsx": (lambda: zipped(dict.fromkeys(map(str, range(1001)), "")), "1,000 files"),
    "repeats.parquet": (lambda: parquet(["a" * 50_000] * 1000), "200 times its size"),
    "rows.parquet": (lambda: parquet(pa.nulls(5_000_001, pa.int8())), "5,000,000 rows"),
    "rows.csv": (lambda: HEADER + b"\n" * 5_000_001, "5,000,000 rows"),
    "columns.csv": (lambda: b"a," * 20_000 + HEADER, "20,000 columns"),
    "line.csv": (lambda: HEADER + b"a," + b"b" * 100_001, "line 2: .* 100,000 characters"),
    "references.json": (
        lambda: json.dumps([{"candidate": "a", "reference": ["a"] * 1001}]).encode(),
        "1,000 texts",
    ),
    "unclosed.json": (lambda: b"[" * MB, "50 levels"),
    "deep.json": (lambda: b"[" * 60 + b"]" * 60, "50 levels"),
    "keys.jsonl": (lambda: b"".join(b'{"%d": 1}\n' % n for n in range(8000)), "000 cells"),
}


@pytest.mark.parametrize("name", CASES)
def test_past_a_limit(name):
    make, message = CASES[name]
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read_segments({"a": Source(name, make())}, [])


def test_a_segment_at_the_limit_is_read():
    source = Source("a.csv", HEADER + b"a," + b"b" * 100_000)
    assert read_segments({"a": source}, []).gold == [["b" * 100_000]]


def test_a_file_over_1_gb_is_refused_unread(tmp_path):
    with (tmp_path / "a.txt").open("wb") as file:
        file.truncate(2**30 + 1)
    with pytest.raises(InputError, match="1 GB"):
        Source.from_path(tmp_path / "a.txt").read()


def test_a_zip_of_predictions_that_expands_enormously():
    with pytest.raises(InputError, match="200 times its size"):
        Source("a.zip", zipped({"CoLA.tsv": b"0" * 33 * MB})).members()


def test_a_collection_that_expands_enormously():
    with pytest.raises(InputError, match="200 times its size"):
        read_texts(Source("a.tsv.gz", gzip.compress(b"a\tb" * MB) * 20), ["1"])


def test_a_list_that_holds_itself():
    endless = []
    endless.append(endless)
    with pytest.raises(InputError, match="50 levels"):
        read_segments({"a": endless}, [["a"]])
