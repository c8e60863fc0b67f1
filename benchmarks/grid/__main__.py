"""Print each cell's rates and widths, then a summary and the cells that miss a target.

python -m benchmarks.grid [--runs 200] [--most-runs 1000] [--only TEXT]
"""

import argparse
import re

import pandas as pd

from benchmarks.grid.cells import CELLS
from benchmarks.grid.rates import Rates

EVENTS = ("score", "difference", "false alarm", "power", "no interval", "disagree")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--most-runs", type=int, default=1000, help="for a cell that is in doubt")
    parser.add_argument("--only", default="", help="a pattern for the names of the cells")
    arguments = parser.parse_args()
    print("cell", "runs", *EVENTS, "width of score", "width of difference", sep="\t")
    results = []
    for name in filter(re.compile(arguments.only).search, CELLS):
        rates = Rates(CELLS[name]).simulate(arguments.runs)
        while rates.is_in_doubt() and rates.runs < arguments.most_runs:
            rates.simulate(arguments.runs)
        percents = (f"{rates.percent(event):.1f}" for event in EVENTS)
        widths = (f"{rates.width(event):.2f}" for event in EVENTS[:2])
        print(name, rates.runs, *percents, *widths, sep="\t", flush=True)
        results.append(rates)
    print("", summary(results).to_string(), "", *misses(results), sep="\n")


def summary(results: list[Rates]) -> pd.DataFrame:
    """Return the worst and the median rates of each measure."""
    table = pd.DataFrame(
        {"measure": each.cell.kind.name, **{event: each.percent(event) for event in EVENTS}}
        for each in results
    )
    low, high = ["min", "median"], ["max", "median"]
    wanted = {"score": low, "difference": low, "false alarm": high, "power": ["median"]}
    return table.groupby("measure", sort=False).agg(wanted).round(1)


def misses(results: list[Rates]) -> list[str]:
    """Describe each rate that misses its target, with its standard error."""
    return [
        f"{each.cell.name}: {event} {each.percent(event):.1f}% ± {each.error(event):.1f}"
        for each in results
        for event, room in each.room().items()
        if room < 0
    ]


if __name__ == "__main__":
    main()
