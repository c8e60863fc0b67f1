"""A user's text stays text in every format."""

import csv
import io
import json
import re

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import nlpeval
from nlpeval.reporting.charts.style import label
from nlpeval.reporting.export import formats as export
from nlpeval.reporting.html import marks
from nlpeval.reporting.html.cards import Card, Line, card_html
from nlpeval.reporting.html.marks import html_table
from nlpeval.reporting.html.passages import marked_passage
from nlpeval.reporting.result_table import ResultTable
from nlpeval.tasks.ranking.sections import ranked_list
from tests.messages import mentions, naming

TEXTS = [
    "=1+1",
    "@SUM(A1)",
    "-2+3",
    "<script>alert(1)</script>",
    "$5 or $6",
    "a_b_c *d*",
    "50% | #1 & {x} \\ ~^",
    "[a](b)",
]
TABLE = pd.DataFrame({"=name": TEXTS, "score": [-1.5, None, *range(6)]})


def test_csv_cells_cannot_run_and_numbers_stay_numbers():
    header, *rows = csv.reader(io.StringIO(export.to_csv(ResultTable(TABLE)).decode("utf-8-sig")))
    assert header == ["'=name", "score"]
    assert [row[0] for row in rows] == [f"'{text}" for text in TEXTS[:3]] + TEXTS[3:]
    assert [row[1] for row in rows[:2]] == ["-1.5", ""]


def test_xlsx_cells_are_strings():
    sheet = openpyxl.load_workbook(io.BytesIO(export.to_xlsx(ResultTable(TABLE)))).active
    assert [(cell.value, cell.data_type) for cell in sheet["A"]] == [
        (text, "s") for text in ["=name", *TEXTS]
    ]
    assert sheet["B2"].value == -1.5


def test_xlsx_has_only_characters_that_xml_allows():
    table = pd.DataFrame({"a\x00": ["b\ufffe\uffff\x0b\ud800\t😀"]}, dtype=object)
    sheet = openpyxl.load_workbook(io.BytesIO(export.to_xlsx(ResultTable(table)))).active
    assert [cell.value for cell in sheet["A"]] == ["a\ufffd", "b" + "\ufffd" * 4 + "\t😀"]


@pytest.mark.parametrize(("rows", "columns"), [(2**20, 1), (0, 2**14 + 1)])
def test_a_table_that_no_sheet_holds_is_refused(rows, columns):
    table = pd.DataFrame(0, index=range(rows), columns=range(columns))
    with pytest.raises(nlpeval.InputError, match=naming(f"{max(rows, columns):,}", "CSV")):
        export.to_xlsx(ResultTable(table))


def test_xlsx_keeps_the_longest_cell_whole_and_refuses_a_longer_one():
    table = pd.DataFrame({"id": [1, 2], "output": [None, "x" * 32_767]})
    sheet = openpyxl.load_workbook(io.BytesIO(export.to_xlsx(ResultTable(table)))).active
    assert sheet["B3"].value == "x" * 32_767
    with pytest.raises(nlpeval.InputError, match="“output” has 32,768"):
        export.to_xlsx(ResultTable(table.assign(output=table["output"] + "x")))


def test_markdown_renders_back_to_the_same_text():
    tokens = MarkdownIt().enable("table").parse(export.to_markdown(ResultTable(TABLE)).decode())
    cells = [token.children for token in tokens if token.type == "inline"][2::2]
    assert [[(child.type, child.content) for child in cell] for cell in cells] == [
        [("text", text)] for text in TEXTS
    ]


@pytest.mark.parametrize(
    "line",
    [
        r"\$5 or \$6 & 2.00 \\",
        r"a\_b\_c {*}d{*} & 3.00 \\",
        r"50\% \textbar{} \#1 \& \{x\} \textbackslash{} "
        r"\textasciitilde{}\textasciicircum{} & 4.00 \\",
        r"{[}a{]}(b) & 5.00 \\",
    ],
)
def test_latex_escapes(line):
    assert line in export.to_latex(ResultTable(TABLE)).decode().splitlines()


@pytest.mark.parametrize(
    ("text", "spelled"),
    [
        ("„Grüße“", r"\UseTextSymbol{T1}{\quotedblbase}Grüße“"),
        ("«a»", r"\UseTextSymbol{T1}{\guillemotleft}a\UseTextSymbol{T1}{\guillemotright}"),
        ("я中", r"\nlpevalchar{я}{044F}\nlpevalchar{中}{4E2D}"),
    ],
)
def test_latex_spells_what_its_default_fonts_lack(text, spelled):
    latex = export.to_latex(ResultTable(pd.DataFrame({"text": [text]}))).decode()
    assert rf"{spelled} \\" in latex.splitlines()
    assert (r"\providecommand{\nlpevalchar}" in latex) == (r"\nlpevalchar" in spelled)


def latex_floats(table):
    """For each float, the cells of its header and of its rows."""
    parts = export.to_latex(ResultTable(table)).decode().split(r"\end{table}")[:-1]
    return [[row.split(" & ") for row in re.findall(r"(?m)^(.*) \\\\$", part)] for part in parts]


def test_latex_wraps_texts_to_the_line():
    [[_, cells]] = latex_floats(pd.DataFrame({name: ["some words " * 9] for name in "abc"}))
    widths = [float(re.match(r"\\parbox\[t\]\{([\d.]+)em", cell)[1]) for cell in cells]
    assert 300 < sum(10 * width + 12 for width in widths) <= 345  # In points, as in `article`.


def test_latex_continues_a_wide_and_long_table_and_loses_no_cell():
    cells = {f"c{column}": [f"cell{row}x{column}" for row in range(100)] for column in range(12)}
    floats = latex_floats(pd.DataFrame({"id": range(100), **cells}))
    assert all(len(rows) <= 45 and len(rows[0]) <= 6 for rows in floats)
    written = [
        (name, row[0], cell)
        for header, *rows in floats
        for row in rows
        for name, cell in zip(header[1:], row[1:], strict=True)
    ]
    assert sorted(written) == sorted(
        (name, str(row), cell) for name in cells for row, cell in enumerate(cells[name])
    )


def test_latex_keeps_the_rows_that_pandas_would_not_display():
    with pd.option_context("styler.render.max_elements", 10):
        [[_, *rows]] = latex_floats(pd.DataFrame({"id": range(30)}))
    assert rows == [[str(number)] for number in range(30)]


def test_every_format_rounds_a_table_alike():
    table = pd.DataFrame({"value": [50.0, 0.5], "p": [1.0, 0.25]})
    wanted = [["50.00", "1.0000"], ["0.50", "0.2500"]]
    markdown = export.to_markdown(ResultTable(table)).decode().splitlines()[2:]
    assert [line.strip("| ").split(" | ") for line in markdown] == wanted
    assert latex_floats(table)[0][1:] == wanted
    assert re.findall(r"<td[^>]*>(.*?)</td>", html_table(table)) == [*wanted[0], *wanted[1]]


def test_the_scores_are_numbers_in_a_download_and_in_the_json():
    predictions = {"old": [1, 0, 0, 0] * 10, "new": [1, 0, 1, 0] * 10}
    result = nlpeval.classify(gold=[1, 0, 1, 0] * 10, predictions=predictions).show("systems")
    scores = result.sections("systems")[0].exported()
    for table in (
        pd.read_csv(io.BytesIO(export.to_csv(scores))),
        pd.read_excel(io.BytesIO(export.to_xlsx(scores))),
        pd.DataFrame(result.to_dict()["sections"][0]["rows"]),
    ):
        assert list(table.select_dtypes("number")) == ["value", "low", "high", "p"]
        accuracy = table[table["metric"] == "Accuracy"].set_index("system")
        assert accuracy["value"].to_dict() == {"old": 75, "new": 100}
        assert list(accuracy["p"].isna()) == [True, False]
    [caption] = re.findall(r"\\caption\{(.*)\}", export.to_latex(scores).decode())
    assert mentions(caption, r"95\%", "old", "two-sided")


def test_json_lines_are_strict():
    assert json.loads(export.to_jsonl(ResultTable(TABLE)).splitlines()[1]) == {
        "=name": "@SUM(A1)",
        "score": None,
    }


@given(st.text("<>&\"' ab$", max_size=20))
def test_no_markup_comes_from_text(middle):
    text = f"<b onload={middle}>"
    line = Line(text, text, aside=text)
    made = [
        marks.lead(text),
        marks.heading(text, text),
        marks.tiles([marks.Tile(text, text, text)]),
        card_html(Card(title=text, lines=[line], folded=[line]), text),
        marks.rows([(text, text), ("", marks.with_note(text, text))]),
        marks.differences(text, "b"),
        marked_passage(text, gold=[text], gold_start=0, answer="b"),
        ranked_list([(text, 1)]),
        html_table(pd.DataFrame({text: [text]})),
        label(text),
    ]
    assert not any("<b " in html for html in made)


def test_differences_and_spans_mark_the_right_words():
    assert (
        marks.differences("a good job", "a great job")
        == 'a <span class="nl-changed">good</span> job'
    )
    assert marked_passage(
        "six-time, six-time", gold=["six-time"], gold_start=10, answer="Six - time"
    ) == ('six-time, <span class="nl-gold nl-predicted">six-time</span>')


def test_long_names_that_differ_at_the_end_keep_their_ends_in_a_chart():
    first, second = (label(f"{'checkpoint_' * 9}seed{seed}", 36) for seed in (1, 2))
    assert (first[-5:], second[-5:]) == ("seed1", "seed2")
    assert len(first) <= 36
