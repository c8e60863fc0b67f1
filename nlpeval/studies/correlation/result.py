"""The result of setting metrics against human scores."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from nlpeval.core.measure import Measure
from nlpeval.core.results import Notice, Score
from nlpeval.core.wording import against_chance, figure
from nlpeval.reporting import tables
from nlpeval.reporting.html import Section
from nlpeval.reporting.plots import Bar, bars
from nlpeval.reporting.result import Result
from nlpeval.studies.correlation.agreement import STATISTICS, Study


@dataclass(frozen=True, repr=False)
class Correlations(Result):
    """How well each metric tracks people, by segment and by system."""

    _study: Study
    _measures: dict[str, Measure]
    _seed: int = 0

    def _scores(self) -> dict[str, dict[str, Score]]:
        """By metric, the best by Kendall's tau first."""
        found = {
            key: self._study.with_people(m, self._seed).scores for key, m in self._measures.items()
        }
        taus = {key: own["kendall"].value for key, own in found.items()}
        return {
            key: found[key]
            for key in sorted(found, key=lambda k: (taus[k] is None, -(taus[k] or 0)))
        }

    @property
    def summary(self) -> str:
        (best, scores), *others = self._scores().items()
        if (tau := scores["kendall"]).value is None:
            return f"Kendall's tau-b is undefined: {tau.reason}."
        if tau.value <= 0:
            return (
                f"No metric tracks the ratings: the highest tau-b is {figure(tau.value, 4)}. Are "
                "they lower for better?"
            )
        start = (
            f"{self._measures[best].title} tracks the ratings{' best' * bool(others)}, with a "
            f"tau-b of {figure(tau.value, 4)}."
        )
        leads = self._study.leads(self._measures, self._seed)
        second = others[0][0] if others else ""
        lead = leads.get((best, second)) or leads.get((second, best))
        if lead is None or lead.value is None or lead.p is None:
            return start
        return (
            f"{start} It leads {self._measures[second].title} by {abs(lead.value):.4f}, "
            f"{against_chance(lead.p)}."
        )

    @property
    def notices(self) -> list[Notice]:
        return self._study.notices(self._measures)

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {"metric": key, "statistic": name, **tables.figures(score)}
            for key, own in self._scores().items()
            for name, score in own.items()
        )

    def leaderboard(self) -> pd.DataFrame:
        """A row for each metric, with every statistic and its interval as text."""
        return pd.DataFrame(
            {"metric": self._measures[key].title}
            | {STATISTICS[n]: tables.with_interval(s, 4) for n, s in own.items()}
            for key, own in self._scores().items()
        )

    def examples(self) -> pd.DataFrame:
        ratings = self._study.ratings
        columns: list[tuple[str, Any]] = [
            ("system", ratings.systems),
            ("segment", ratings.segments),
            ("reference", list(map(tables.flat, ratings.references))),
            ("candidate", ratings.candidates),
        ]
        columns += [("rating", ratings.human)] if ratings.human else []
        return tables.frame(columns + [(key, m.each()) for key, m in self._measures.items()])

    def chart(self, statistic: str = "kendall") -> go.Figure:
        items = [
            Bar(self._measures[key].title, "", own[statistic])
            for key, own in self._scores().items()
        ]
        return bars(items, f"{STATISTICS[statistic]} with the ratings", digits=4)

    def _leads(self) -> list[dict[str, Any]]:
        leads = self._study.leads(self._measures, self._seed).items()
        return [
            {"metric": second, "against": first, **tables.figures(gap), "p": gap.p}
            for (first, second), gap in leads
        ]

    def _figures(self) -> dict[str, Any]:
        scores = self._scores()
        metrics = {
            key: {name: score.to_dict() for name, score in scores[key].items()}
            | {"signature": measure.signature}
            for key, measure in self._measures.items()
        }
        size = len(self._study.ratings.candidates)
        return {"task": "correlation", "examples": size, "metrics": metrics, "leads": self._leads()}

    def _sections(self) -> list[Section]:
        study = self._study
        text = (
            f"{len(study.systems)} systems on {study.segments:,} segments; 95% intervals "
            "resample the segments."
        )
        signed = pd.DataFrame(
            [(m.title, m.signature) for m in self._measures.values()],
            columns=["metric", "signature"],
        )
        sections = [Section("Agreement with the ratings", self.leaderboard(), text, self.chart)]
        if leads := self._leads():
            sections.append(
                Section(
                    "Leads in tau-b", pd.DataFrame(leads), "p is corrected for the number of pairs."
                )
            )
        return [*sections, Section("Signatures", signed)]
