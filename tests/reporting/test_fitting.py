"""Tables and charts as they are read: even decimals, a named test, and labels that differ."""

import re

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from nlpeval.core.score import Score
from nlpeval.reporting.charts.bars import Bar, bars
from nlpeval.reporting.charts.plots import Cell, heat_map
from nlpeval.reporting.fitting import told_apart, wrap_lines
from nlpeval.reporting.html import marks
from nlpeval.reporting.html.marks import html_table
from nlpeval.tasks.arguments import sample_request
from nlpeval.tasks.registry import TASKS
from nlpeval.utils.cache import Cache


def test_a_column_has_one_number_of_decimals():
    table = pd.DataFrame(
        {"value": [50.0, 0.5], "low": [0.25, 0.0], "p": [1.0, 1e-9], "rank": [3.0, None]}
    )
    cells = re.findall(r"<td[^>]*>(.*?)</td>", html_table(table))
    assert cells == ["50.00", "0.25", "1.0000", "3", "0.50", "0.00", "&lt;0.0001", ""]


def test_the_report_has_every_comparison_and_names_its_test():
    task = TASKS["mnli"]
    result = task.run(sample_request(task, task.samples[0]), Cache())
    report = result.report()
    for tab in ("pairs", "wins-and-losses", "confusion", "calibration"):
        assert f"<h2>{result.sections(tab)[0].title}" in report
    assert "paired bootstrap" in report


@pytest.mark.parametrize(
    "pattern", ["big model tuned on all data seed {}", "a_b_c_d_e_run{}_final"]
)
def test_long_names_stay_apart_on_both_axes(pattern):
    names = [pattern.format(number) for number in range(9)]
    layout = heat_map([Cell(row, column, 1, "1") for row in names for column in names]).layout
    assert len(set(layout.xaxis.ticktext)) == len(set(layout.yaxis.ticktext)) == 9


def test_a_legend_keeps_what_differs_in_the_middle_of_two_names():
    names = [f"a-large-tuned-model_rank{rank}_rate-0.001_first-seed" for rank in (16, 64)]
    chart = bars([Bar("all", name, Score(value=1)) for name in (*names, "other")], "BLEU")
    first, second, _ = (trace.name for trace in chart.data if trace.name)
    assert ("rank16" in first, "rank64" in second) == (True, True)


@given(st.lists(st.text("ab1.-_ 模型", max_size=40), max_size=5), st.integers(5, 30))
def test_short_names_differ_as_the_whole_ones_do_and_fit(names, width):
    short = told_apart(names, width)
    assert len(set(short)) == len(set(names))
    assert all(cell_len(re.sub(r" \(\d\)$", "", name)) <= width for name in short)
    for name in names:
        lines = wrap_lines(name, width, 2)
        assert len(lines) <= 2
        assert max(map(cell_len, lines)) <= width


def test_a_figure_stays_out_of_the_right_to_left_word_before_it():
    assert marks.left_to_right("“قطار”: 14, “train”: 3") == "“قطار\u200e”: 14, “train”: 3"
