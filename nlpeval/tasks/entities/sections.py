"""The tab with the scores for each type of entity."""

from functools import partial

import pandas as pd

from nlpeval.analysis.focus import Focus
from nlpeval.analysis.slices.scoring import in_slice
from nlpeval.analysis.uncertainty.intervals import score_of
from nlpeval.core.evaluation import System
from nlpeval.core.measure import Measure, mean_of_runs
from nlpeval.reporting.charts.bars import Bar, bars
from nlpeval.reporting.sections import Section, Tab, ViewLink
from nlpeval.tasks.entities.scoring import (
    ANY_TYPE,
    EntityEvaluation,
    entity_counts,
    measures_of,
    types_in,
)
from nlpeval.utils.wording import figure, quoted


def _measures(evaluation: EntityEvaluation, system: System, name: str) -> dict[str, Measure]:
    """Return a system's measures when only the entities of one type count."""
    runs = []
    for run in system.runs or [system]:
        gold, predicted = (
            [[entity for entity in row if entity.type == name] for row in sentences]
            for sentences in (evaluation.gold, evaluation.predicted[run.name])
        )
        runs.append(measures_of(entity_counts(gold, predicted)))
    return (
        {key: mean_of_runs([run[key] for run in runs]) for key in runs[0]}
        if system.runs
        else runs[0]
    )


def _by_type(focus: Focus[EntityEvaluation]) -> list[Section]:
    evaluation, rows, title = focus.evaluation, focus.rows, f"{focus.measure.title} by entity type"
    items, records, links = [], [], []
    for name in types_in([evaluation.gold[row] for row in rows]):
        for system in evaluation.systems:
            measures = {k: m.take(rows) for k, m in _measures(evaluation, system, name).items()}
            measure = evaluation.clustered(measures[focus.metric], rows)
            gold = round(measure.totals()[2])
            items.append(Bar(name, system.name, score_of(measure, focus.method.seed), gold))
            scores = {key: each.value() for key, each in measures.items()}
            records.append({"type": name, "system": system.name, "gold entities": gold, **scores})
            links.append(ViewLink((in_slice(evaluation, ANY_TYPE, name, system=system.name),)))
    if not items:
        return [Section(title=title, note="The selected sentences have no gold entities.")]
    own = (bar for bar in items if bar.series == focus.system.name)
    worst = min(own, key=lambda bar: bar.score.value or 0)
    section = Section(
        title=title,
        answer=f"{worst.series} scores lowest on {quoted(worst.category)} entities, with "
        f"{figure(worst.score.value)} {focus.measure.title}.",
        caption="n is the number of gold entities of each type.",
        table=pd.DataFrame(records),
        chart=partial(bars, items, focus.measure.title, evaluation.system_names),
        links=links,
    )
    return [section]


TYPES = Tab(name="types", title="Entity types", sections=_by_type)
