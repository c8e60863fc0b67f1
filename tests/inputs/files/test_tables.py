"""One table, however it was written, gives the same cells."""

import json
from dataclasses import replace
from random import Random

import numpy as np
import openpyxl
import pandas as pd
import pytest

from nlpeval.core.files import File
from nlpeval.core.notices import ChooseColumn, InputError
from nlpeval.inputs.load import load_table
from nlpeval.inputs.tables.cells import as_number, unpacked
from nlpeval.inputs.tables.roles import CANDIDATE, ID, REFERENCE, Role, assign_roles
from nlpeval.inputs.tables.table import INDEX

COLUMNS = {"candidate": ['"Wait", she said', "N/A"], "reference": ["007", "café; tôt"]}
FRAME = pd.DataFrame(COLUMNS)
RECORDS = FRAME.to_dict("records")
CSV = FRAME.to_csv(index=False, lineterminator="\n")
TSV = FRAME.to_csv(index=False, lineterminator="\n", sep="\t")


def read(data, chosen=None):
    return load_table(data, (CANDIDATE, REFERENCE, ID), chosen)


def columns_of(table):
    return {name: list(cells) for name, cells in table.columns.items() if name != INDEX}


def cells(table):
    table = assign_roles(table, (ID, CANDIDATE, REFERENCE))
    return {role: list(table.column(*table.roles[role])) for role in ("candidate", "reference")}


TEXTS = {
    "bom.csv": "\ufeff" + CSV,
    "crlf.CSV": CSV.replace("\n", "\r\n"),
    "semicolons.csv": FRAME.to_csv(index=False, sep=";"),
    "sep-line.csv": "sep=|\n" + FRAME.to_csv(index=False, sep="|"),
    "tabs.csv": TSV,
    "title.csv": "Results, March\n\n" + CSV,
    "fence.csv": f"```csv\n{CSV}```\n",
    "blank-rows.csv": CSV.replace("007\n", "007\n\n  \n") + ",\n,\n",
    "trailing-separator.csv": CSV.replace("\n", ",\n"),
    "other-names.csv": CSV.replace("candidate,reference", "Hypothesis , Ref (A)"),
    "unquoted.tsv": 'candidate\treference\n"Wait", she said\t007\nN/A\tcafé; tôt\n',
    "quoted.tsv": TSV,
    "quoted-with-spaces.tsv": TSV.replace("\n", " \n") + "  \n",
    "all-quoted.tsv": FRAME.to_csv(index=False, sep="\t", quoting=1),
    "bom.json": "\ufeff" + json.dumps(RECORDS),
    "lists.json": json.dumps(COLUMNS),
    "wrapped.json": json.dumps({"version": 1, "data": RECORDS}),
    "lines.jsonl": "\n\n".join(map(json.dumps, RECORDS)),
    **{
        f"{shape}.json": FRAME.to_json(orient=shape)
        for shape in ("columns", "index", "table", "split")
    },
    "no-suffix": json.dumps(RECORDS),
}


@pytest.mark.parametrize("name", TEXTS)
def test_text_formats(write, name):
    assert cells(read(write(name, TEXTS[name]))) == COLUMNS


@pytest.mark.parametrize(
    ("name", "writer"),
    [("a.csv", "to_csv"), ("a.csv.gz", "to_csv"), ("a.xlsx", "to_excel"), ("a.pq", "to_parquet")],
)
def test_what_pandas_writes_is_read_without_its_index(tmp_path, name, writer):
    getattr(FRAME, writer)(tmp_path / name, index=True)
    assert columns_of(read(tmp_path / name)) == COLUMNS


@pytest.mark.parametrize("data", [FRAME, COLUMNS, RECORDS, tuple(RECORDS)], ids=type)
def test_values_in_memory(data):
    assert columns_of(read(data)) == COLUMNS


def test_the_sheet_with_the_known_header_is_read(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet()
    for row in (["Results"], [], ["id", "candidate", "reference"], [1, 2.5, True], [2, "b"]):
        sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    table = read(tmp_path / "a.xlsx")
    assert table.columns == {"id": ["1", "2"], "candidate": ["2.5", "b"], "reference": ["true", ""]}
    assert str(table.error("x", 1)).endswith("row 5: x")


def test_every_cell_is_text(write):
    table = read(write("a.csv", "pred,ref\nN/A,null\nNone,None\nseven,seven\n007,7\n"))
    assert [a == b for a, b in zip(*table.columns.values(), strict=True)] == [0, 1, 1, 0]
    assert read(write("a.json", '[{"pred": 1.50}]')).columns == {"pred": ["1.50"]}


def test_a_single_column_keeps_its_blanks(write):
    text = pd.DataFrame({"candidate": ["a", "", "b", ""]}).to_csv(index=False)
    assert read(write("a.csv", text)).columns == {"candidate": ["a", "", "b", ""]}


def test_a_chosen_column_wins_over_a_usual_name(write):
    path = write("a.csv", "candidate,My Text,reference\na,b,c\n")
    assert cells(read(path, {"candidate": "my text"})) == {"candidate": ["b"], "reference": ["c"]}


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", 'pred,ref\n"a\nb",c\n"d,e\nf,g\n', "line 4: a quoted field is not closed"),
        ("a.csv", "pred,ref\na, b,c\n", "line 2: it has more fields"),
        ("a.csv", "pred,ref\n", "no rows"),
        ("a.csv", "pred,other\na,b\n", "reference.*columns={'reference': ...}"),
        ("a.jsonl", '{"pred": "a"}\n{"pred": "b",}\n', "line 2: this is not valid JSON"),
        ("a.json", '{"pred": "a", "pred": "b"}', "“pred” occurs twice"),
        ("a.json", '{"pred": ["a"], "ref": ["a", "b"]}', r"unequal lengths \(1 and 2\)"),
        ("a.xls", b"\xd0\xcf\x11\xe0", "Save it as .xlsx"),
    ],
)
def test_refusals_name_the_place_and_the_cause(write, name, text, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        cells(read(write(name, text)))


def test_a_missing_column_is_mended_by_choosing_one(cli, write):
    path = write("a.csv", "pred,other\na,b\n")
    with pytest.raises(InputError) as error:
        cells(read(path))
    assert error.value.remedy == ChooseColumn("reference", ("pred", "other"))
    assert "--column reference=NAME" in cli("score", path).err


@pytest.mark.parametrize(
    "value", [["it's", "b (c)"], np.array(["it's", "b (c)"]), np.array(["it's", "b (c)"], object)]
)
def test_a_list_as_python_or_numpy_prints_it(value):
    assert unpacked(str(value)) == ["it's", "b (c)"]
    assert unpacked(str({"text": value})) == {"text": ["it's", "b (c)"]}


@pytest.mark.parametrize(
    ("cell", "number"),
    [("0,75", 0.75), ("−1e2", -100), ("１２", 12), ("1,234", None), ("nan", None), ("1_0", None)],
)
def test_numbers_are_read_unless_ambiguous(cell, number):
    assert as_number(cell) == number


def test_the_fast_way_to_split_a_file_gives_the_same_table(monkeypatch):
    random = Random(0)
    cells = [
        "",
        " ",
        "0",
        "1",
        "2",
        " a b ",
        "label",
        "Label",
        "prediction",
        "\ufefflabel",
        "x,y",
        "é",
    ]

    def made_up():
        width, separator = random.randint(1, 3), random.choice(",\t;")
        rows = [random.choices(cells, k=width) for _ in range(random.randint(1, 4))]
        header = random.sample(["label", "prediction", "", "other"], width)
        lines = map(separator.join, [header, *rows] if random.random() < 0.7 else rows)
        return File(random.choice(["a.csv", "a.tsv", "a.txt"]), "\n".join(lines).encode())

    def read(file):
        try:
            table = load_table(file, [Role("label", "label"), Role("prediction", "prediction")])
        except InputError as error:
            return error.message
        return vars(replace(table, lines=list(table.lines)))

    files = [made_up() for _ in range(2000)]
    by_columns = list(map(read, files))
    monkeypatch.setattr("nlpeval.inputs.files.delimited._is_plain_grid", lambda *_: False)
    assert by_columns == list(map(read, files))
