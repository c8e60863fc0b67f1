"""The BLEU gap tab: how much each n-gram precision and the brevity penalty add to a gap."""

import math
from functools import partial

import pandas as pd

from nlpeval.analysis.focus import BETTER, WORSE, Focus
from nlpeval.metrics.bleu.explanation import BleuBreakdown, break_down
from nlpeval.metrics.explaining import bleu_spec_for
from nlpeval.reporting.charts.waterfall import WaterfallRow, waterfall
from nlpeval.reporting.sections import RowOrder, Section, ViewLink
from nlpeval.tasks.generation.filters import part_changed
from nlpeval.tasks.generation.scoring import GenerationEvaluation


def split_bleu_gap(base: BleuBreakdown, other: BleuBreakdown) -> dict[str, float] | None:
    """Split the difference between two BLEU scores into parts that add up to it exactly.

    BLEU is a product, so the log of the two scores' ratio is a sum over its factors. Multiplying by
    the scores' logarithmic mean turns each term into BLEU points. Returns `None` if a score is 0.
    """
    if not base.score or not other.score or base.shares.keys() != other.shares.keys():
        return None
    log_ratio = math.log(other.score / base.score)
    mean = (other.score - base.score) / log_ratio if abs(log_ratio) > 1e-12 else base.score
    return {part: mean * math.log(other.shares[part] / base.shares[part]) for part in base.shares}


def bleu_gap_section(focus: Focus[GenerationEvaluation]) -> Section:
    """Return a waterfall chart from the baseline's BLEU to the compared system's BLEU."""
    evaluation, baseline, rival = focus.evaluation, focus.baseline, focus.rival
    spec = bleu_spec_for(evaluation.specs.get(focus.metric))
    rows, corpus = evaluation.kept_set()
    measures, is_kept = spec.measure(corpus), evaluation.kept_mask()[rows]
    before = break_down(measures[evaluation.place(baseline)].take(is_kept), spec.settings)
    after = break_down(measures[evaluation.place(rival)].take(is_kept), spec.settings)
    title = f"{spec.title} gap between {rival.name} and {baseline.name}"
    if (parts := split_bleu_gap(before, after)) is None:
        return Section(title=title, answer="The gap cannot be split, because one BLEU score is 0.")
    links = []
    for part, points in parts.items():
        direction = BETTER if points > 0 else WORSE
        condition = part_changed(spec, part, direction, system=rival.name, baseline=baseline.name)
        links.append(ViewLink((condition,)))
    start, end = WaterfallRow(baseline.name, before.score), WaterfallRow(rival.name, after.score)
    steps = [WaterfallRow(part, points) for part, points in parts.items()]
    largest = max(steps, key=lambda step: abs(step.points))
    return Section(
        title=title,
        answer=(
            f"{rival.name} differs from {baseline.name} by {after.score - before.score:+z.2f} "
            f"{spec.title}. The largest part, {largest.points:+z.2f}, comes from {largest.name}."
        ),
        table=pd.DataFrame(parts.items(), columns=["part", "points"]),
        chart=partial(waterfall, start, steps, end, spec.title),
        links=[ViewLink(()), *links, ViewLink(())],
        order=RowOrder("most changed first", -abs(focus.gains(rival))),
    )
