"""The cells of `benchmarks/grid` that fail without each method, on fewer runs.

A rate may be two standard errors on the wrong side of 95% or 5%. Without its method, each cell
is further off than that.
"""

import pytest

from benchmarks.grid.cells import CELLS
from benchmarks.grid.rates import Rates


@pytest.mark.parametrize(
    ("name", "runs", "events"),
    [
        ("macro F1, 20 classes, 70% right: sets of 10 × 200 rows", 6, ["score"]),
        ("macro F1, 150 classes, unlike systems: 1500 rows", 12, ["difference", "false alarm"]),
        ("accuracy, 99%: sets of 3 × 30 rows", 60, ["score", "difference"]),
        ("accuracy, 95%: sets of 1000 and 30 rows", 50, ["score", "difference"]),
        ("accuracy, 70%: 100 rows, 4% changed", 150, ["difference"]),
        ("accuracy, 70%: 5 and 1 unsteady runs", 60, ["difference", "false alarm"]),
        ("accuracy, 70%: 2 and 2 unsteady runs", 100, ["score", "false alarm"]),
        (
            "skewed mean, lognormal, sigma 1.5: 100 rows, against a steady system",
            200,
            ["score", "false alarm"],
        ),
        ("token F1, 95% perfect: 100 rows, against a steady system", 150, ["false alarm"]),
        ("BLEU, about 4: 30 rows", 150, ["score"]),
        ("accuracy, 70%: 10 documents", 150, ["score", "difference", "false alarm"]),
    ],
)
def test_a_hard_cell_holds(name, runs, events):
    rates = Rates(CELLS[name]).simulate(runs)
    most_wrong = 5 + 2 * (5 * 95 / runs) ** 0.5
    for event in events:
        percent = rates.percent(event)
        assert (percent if event == "false alarm" else 100 - percent) <= most_wrong, event
    assert rates.percent("disagree") == 0


def test_two_steady_runs_a_side_can_show_a_gap():
    assert Rates(CELLS["accuracy, 70%: 2 and 2 steady runs"]).simulate(80).percent("power") >= 15
