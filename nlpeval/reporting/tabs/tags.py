"""The section that counts the user's tags, and estimates their shares from a random sample."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import takewhile

import numpy as np
import pandas as pd

from nlpeval.analysis.uncertainty.intervals import score_of
from nlpeval.core.annotations import TAG
from nlpeval.core.evaluation import Examples
from nlpeval.core.measure import mean_of
from nlpeval.core.score import Score
from nlpeval.core.view import Condition, Relation
from nlpeval.reporting.charts.bars import Bar, bars
from nlpeval.reporting.sections import RowOrder, Section, ViewLink
from nlpeval.utils.arrays import Ints
from nlpeval.utils.wording import counted, figure, format_interval, plural, quoted, shortened

NAME, TITLE = "tags", "Tags"
_DIGITS = 0
_SEED = 0  # Fixed, so that changing `--seed` does not change a sample that has been tagged.
_Tags = Mapping[int, Sequence[str]]  # Each example's tags, by its index.


def random_order(size: int) -> RowOrder:
    """Return a fixed random order. The first examples of any selection are a random sample."""
    return RowOrder("in random order", np.random.default_rng(_SEED).permutation(size).astype(float))


def tags_section(examples: Examples, population: Ints, what: str) -> Section:
    """Count each tag, and estimate its share of the examples in `population`.

    `what` names the population, such as "errors". The sample is the unbroken run of tagged examples
    at the start of the random order. Other tagged examples are counted, but they are left out of
    the shares, which they would bias.
    """
    places = random_order(len(examples)).keys
    in_order = population[np.argsort(places[population])].tolist()
    keys = np.full(len(examples), np.nan)
    keys[population] = places[population]
    order = RowOrder(f"{what} first, in random order", keys, "random sample")
    kept = examples.kept_mask()
    tags = {row: names for row, names in examples.tags if kept[row]}
    how = (
        f"The {what} are listed in random order. Tag them from the top without skipping any, and "
        f"use “other” if no tag fits. Each tag's share then estimates its share of all {what}."
    )
    if not tags:
        answer = f"Among the {what} ({len(population):,} in all), none has a tag yet."
        return Section(title=TITLE, answer=answer, caption=how, order=order)
    sample = list(takewhile(tags.__contains__, in_order))
    counts = pd.Series([name for names in tags.values() for name in names]).value_counts()
    shares = {str(name): _share(str(name), sample, tags) for name in counts.index}
    names = sorted(shares, key=lambda name: -(shares[name].value or 0))
    table = pd.DataFrame(
        {
            TAG: name,
            "examples": counts[name],
            "in the sample": sum(name in tags[row] for row in sample),
            "share (%)": shares[name].value,
            "low": shares[name].low,
            "high": shares[name].high,
        }
        for name in names
    )
    if sample:
        top = shares[names[0]]
        answer = (
            f"In a random sample of {len(sample):,} of the {len(population):,} {what}, "
            f"{figure(top.value, _DIGITS)}% are {quoted(names[0])} (95% confidence "
            f"interval {format_interval(top.low, top.high, _DIGITS)})."
        )
        items, axis = [Bar(name, TAG, shares[name]) for name in names], f"share of the {what} (%)"
    else:
        answer = f"{counted(len(tags), examples.unit)} tagged, but not as a random sample."
        items = [Bar(name, TAG, Score(float(counts[name]))) for name in names]
        axis = f"tagged {plural(examples.unit)}"
    if len(sample) < sum(row in tags for row in in_order):
        gap = shortened(examples.ids[in_order[len(sample)]], 30)
        answer += (
            f" The random sample ends at id {gap}, which has no tag yet. Tag it to include the "
            "tagged examples that follow it."
        )
    return Section(
        title=TITLE,
        answer=answer,
        note=f"{how} Confidence intervals use Wilson's method.",
        table=table,
        chart=partial(bars, items, axis, digits=_DIGITS),
        links=[ViewLink((Condition(TAG, Relation.EQUALS, name),)) for name in names],
        order=order,
    )


def _share(name: str, sample: Sequence[int], tags: _Tags) -> Score:
    if not sample:
        return Score(None)
    return score_of(mean_of("Share", [name in tags[row] for row in sample]), seed=0)
