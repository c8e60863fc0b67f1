"""A user's text stays text in every format."""

import csv
import io
import json

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from nlpeval.reporting import export, marks
from nlpeval.reporting.cards import Card, Line, card_html
from nlpeval.reporting.html import html_table
from nlpeval.reporting.style import label
from nlpeval.tasks.ranking.sections import ranked_list
from nlpeval.tasks.squad.passage import marked_passage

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
    header, *rows = csv.reader(io.StringIO(export.to_csv(TABLE).decode("utf-8-sig")))
    assert header == ["'=name", "score"]
    assert [row[0] for row in rows] == [f"'{text}" for text in TEXTS[:3]] + TEXTS[3:]
    assert [row[1] for row in rows[:2]] == ["-1.5", ""]


def test_xlsx_cells_are_strings():
    sheet = openpyxl.load_workbook(io.BytesIO(export.to_xlsx(TABLE))).active
    assert [(cell.value, cell.data_type) for cell in sheet["A"]] == [
        (text, "s") for text in ["=name", *TEXTS]
    ]
    assert sheet["B2"].value == -1.5


def test_markdown_renders_back_to_the_same_text():
    tokens = MarkdownIt().enable("table").parse(export.to_markdown(TABLE).decode())
    cells = [token.children for token in tokens if token.type == "inline"][2::2]
    assert [[(child.type, child.content) for child in cell] for cell in cells] == [
        [("text", text)] for text in TEXTS
    ]


@pytest.mark.parametrize(
    "line",
    [
        r"\$5 or \$6 & 2 \\",
        r"a\_b\_c {*}d{*} & 3 \\",
        r"50\% \textbar{} \#1 \& \{x\} \textbackslash{} \textasciitilde{}\textasciicircum{} & 4 \\",
        r"{[}a{]}(b) & 5 \\",
    ],
)
def test_latex_escapes(line):
    assert line in export.to_latex(TABLE).decode().splitlines()


def test_json_lines_are_strict():
    assert json.loads(export.to_jsonl(TABLE).splitlines()[1]) == {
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
