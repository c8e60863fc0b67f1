"""The result of scoring systems on any task."""

from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from nlpeval.analysis.discovery import discover
from nlpeval.analysis.estimates import Method
from nlpeval.analysis.gaps import gap_summary, group_gaps
from nlpeval.analysis.slices import SliceScore, feature_names, overall, score_slices
from nlpeval.core.evaluation import Evaluation, System
from nlpeval.core.results import Notice, Score
from nlpeval.reporting import tables
from nlpeval.reporting.html import Section
from nlpeval.reporting.result import REPORTED_EXAMPLES, Result

_FINDINGS_SHOWN = 50


@dataclass(frozen=True)
class Extras:
    """The analyses that go into the JSON and the terminal's output besides the scores."""

    slices: bool = False
    discover: bool = False
    gaps: str | None = None


@dataclass(frozen=True, repr=False)
class Scores(Result):
    """Systems' scores. Where a metric or a system is not named, the first is meant."""

    _evaluation: Evaluation
    _method: Method
    _metric: str | None = None
    _extras: Extras = Extras()

    @property
    def summary(self) -> str:
        return tables.headline(self._evaluation, self._metric, self._method)

    @property
    def notices(self) -> list[Notice]:
        return self._evaluation.all_notices()

    def score(self, metric: str | None = None, system: str | None = None) -> Score:
        """One score, with its interval, signature and details."""
        own = overall(self._evaluation, self._method)[self._evaluation.system(system).name]
        if (key := (metric or self._evaluation.metrics[0]).lower()) not in own:
            self._evaluation.measures(metric)  # Raises the error that lists the metrics.
        return own[key].score

    def table(self) -> pd.DataFrame:
        return tables.scores_table(self._evaluation, self._method)

    def examples(self) -> pd.DataFrame:
        return tables.examples_table(self._evaluation, None, True).copy()

    def slices(self, feature: str | None = None, metric: str | None = None) -> pd.DataFrame:
        """The score of each slice of one feature, or of every feature."""
        return tables.slices_table(self._slices(feature, metric))

    def discover(self, metric: str | None = None, system: str | None = None) -> pd.DataFrame:
        """The slices where a system is weaker than chance explains, the strongest finding first."""
        found = discover(self._evaluation, self._evaluation.system(system), metric, self._method)
        return tables.findings_table(found.findings)

    def gaps(
        self, feature: str, metric: str | None = None, system: str | None = None
    ) -> pd.DataFrame:
        """The differences between a feature's groups, tested."""
        own = self._evaluation.system(system)
        return tables.gaps_table(
            group_gaps(self._evaluation, own, feature, metric, self._method.seed)
        )

    def chart(self, feature: str | None = None, metric: str | None = None) -> go.Figure:
        """The systems' scores, or those of a feature's slices."""
        metric = metric or self._metric
        if feature is None:
            return tables.scores_chart(self._evaluation, metric, self._method)
        measure = self._evaluation.measures(metric)[0]
        return tables.slices_chart(
            self._evaluation, self._slices(feature, metric), measure.title, measure.digits
        )

    def _slices(self, feature: str | None, metric: str | None) -> list[SliceScore]:
        names = [feature] if feature else feature_names(self._evaluation)
        return [
            own
            for name in names
            for own in score_slices(self._evaluation, name, metric, self._method)
        ]

    def _figures(self) -> dict[str, Any]:
        evaluation = self._evaluation
        systems = [self._system_figures(system) for system in evaluation.systems]
        return {"task": evaluation.task, "examples": len(evaluation), "systems": systems}

    def _system_figures(self, system: System) -> dict[str, Any]:
        evaluation, method, extras = self._evaluation, self._method, self._extras
        scores = {
            key: own.score.to_dict() | tables.compared(own.difference)
            for key, own in overall(evaluation, method)[system.name].items()
        }
        found: dict[str, Any] = {"name": system.name, "scores": scores}
        if extras.slices:
            found["slices"] = [
                tables.slice_record(s) for s in self._slices(None, None) if s.system == system.name
            ]
        if extras.discover:
            found["findings"] = [
                tables.finding_record(own)
                | {"conditions": list(map(asdict, own.conditions)), "sentence": own.sentence}
                for own in discover(evaluation, system, None, method).findings
            ]
        if extras.gaps:
            found["gaps"] = [
                gap.to_dict()
                for gap in group_gaps(evaluation, system, extras.gaps, None, method.seed)
            ]
        return found

    def _sections(self, extras: Extras | None = None) -> list[Section]:
        evaluation, method, metric, extras = (
            self._evaluation,
            self._method,
            self._metric,
            extras or self._extras,
        )
        title = evaluation.measures(metric)[0].title
        text = "With 95% intervals" + (
            f"; p is against {evaluation.systems[method.baseline].name}."
            if len(evaluation.systems) > 1
            else "."
        )
        sections = [Section("Scores", tables.leaderboard(evaluation, method), text, self.chart)]
        for system in evaluation.systems if extras.discover else ():
            found = discover(evaluation, system, metric, method)
            shown = (found.findings or found.weakest)[:_FINDINGS_SHOWN]
            table = pd.DataFrame(
                {"finding": [own.sentence for own in shown], "p": [own.p for own in shown]}
            )
            sections.append(
                Section(f"Weak slices of {system.name}", table, tables.discovery_summary(found))
            )
        for name in feature_names(evaluation) if extras.slices else ():
            table = self.slices(name, metric).drop(
                columns=["feature", "difference_low", "difference_high", "reason"], errors="ignore"
            )
            sections.append(Section(f"{title} by {name}", table, chart=partial(self.chart, name)))
        for system in evaluation.systems if extras.gaps else ():
            gaps = group_gaps(evaluation, system, extras.gaps or "", metric, method.seed)
            sections.append(
                Section(
                    f"Gaps of {system.name} by {extras.gaps}",
                    tables.gaps_table(gaps),
                    gap_summary(gaps),
                )
            )
        signed = tables.signatures(evaluation)
        return [*sections, Section("Signatures", signed)] if len(signed) else sections

    def _report_sections(self) -> list[Section]:
        evaluation = self._evaluation
        rows = tables.worst_first(evaluation, np.arange(len(evaluation)), -1, self._metric)
        worst = tables.examples_table(evaluation, self._metric, False).iloc[
            rows[:REPORTED_EXAMPLES]
        ]
        sections = self._sections(Extras(True, True, self._extras.gaps))
        return [*sections, Section(f"Worst examples of {evaluation.systems[-1].name}", worst)]
