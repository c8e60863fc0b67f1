"""Tables and charts as they are read: even decimals, a named test, and labels that differ."""

import re

import pandas as pd
import pytest

from nlpeval.core.request import Cache
from nlpeval.reporting.html import html_table
from nlpeval.reporting.plots import Cell, heat_map
from nlpeval.tasks.arguments import sample_request
from nlpeval.tasks.registry import TASKS


def test_a_column_has_one_number_of_decimals():
    table = pd.DataFrame(
        {"value": [50.0, 0.5], "low": [0.25, 0.0], "p": [1.0, 1e-9], "rank": [3.0, None]}
    )
    cells = re.findall(r"<td[^>]*>(.*?)</td>", html_table(table))
    assert cells == ["50.00", "0.25", "1.0000", "3", "0.50", "0.00", "&lt;0.0001", ""]


def test_the_report_has_every_comparison_and_names_its_test():
    task = TASKS["mnli"]
    report = task.run(sample_request(task, task.samples[0]), Cache()).report()
    for heading in ("All pairs", "Wins and losses of", "Confusion of", "Calibration of"):
        assert f"<h2>{heading}" in report
    assert "It is from a two-sided paired bootstrap" in report


@pytest.mark.parametrize(
    "pattern", ["big model tuned on all data seed {}", "a_b_c_d_e_run{}_final"]
)
def test_long_names_stay_apart_on_both_axes(pattern):
    names = [pattern.format(number) for number in range(9)]
    layout = heat_map([Cell(row, column, 1, "1") for row in names for column in names]).layout
    assert len(set(layout.xaxis.ticktext)) == len(set(layout.yaxis.ticktext)) == 9
