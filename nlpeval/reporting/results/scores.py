"""The result of scoring systems on any task."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from nlpeval.analysis.focus import Focus
from nlpeval.analysis.slices.discovery import discover
from nlpeval.analysis.slices.gaps import group_gaps
from nlpeval.analysis.slices.scoring import overall
from nlpeval.analysis.uncertainty.differences import Estimate
from nlpeval.core.evaluation import Evaluation
from nlpeval.core.notices import Notice, merge_notices
from nlpeval.core.score import Record, Score
from nlpeval.core.view import Selection, with_selection
from nlpeval.reporting import paper, tables
from nlpeval.reporting.examples import all_examples, brief_examples, carded_systems
from nlpeval.reporting.export.formats import writer_for
from nlpeval.reporting.html.cards import Card, Output
from nlpeval.reporting.results import scores_json
from nlpeval.reporting.results.result import Result
from nlpeval.reporting.results.row_explained import explain_row
from nlpeval.reporting.results.scores_json import all_slices
from nlpeval.reporting.score_columns import is_split_by_set, with_a_scored_metric
from nlpeval.reporting.sections import Link, Order, Section, Tab
from nlpeval.reporting.tabs import (
    checks,
    diagnosis,
    findings,
    gap_parts,
    gaps,
    sets,
    slices,
    systems,
)
from nlpeval.reporting.tabs import label_errors as doubt
from nlpeval.utils.arrays import Ints

TaskFocus = Focus[Any]  # On whatever kind of evaluation the task makes.


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Scores(Result[TaskFocus]):
    """Systems' scores. Where a metric or a system is not named, the first is meant."""

    evaluation: Evaluation
    seed: int
    test: str
    task_tabs: Sequence[Tab[TaskFocus]]
    task_cards: Callable[[TaskFocus, Sequence[int]], list[Card]]

    @property
    def summary(self) -> str:
        return with_selection(self.view.obeyed, systems.headline(self.focus))

    @property
    def notices(self) -> list[Notice]:
        of_order = checks.order_warnings(self.evaluation, self.evaluation.metric())
        return merge_notices([*self.evaluation.all_notices(), *of_order])

    def score(self, metric: str | None = None, system: str | None = None) -> Score:
        """Get one score.

        Args:
            metric: Its key in the JSON, such as `"bleu"` or `"exact"`.
            system: The system's name.

        Returns:
            The score, with its interval, signature and details.
        """
        estimates = self._overall[self.evaluation.system(system).name]
        if metric and metric.lower() in estimates:  # Perhaps one that other systems lack.
            return estimates[metric.lower()].score
        return estimates[self.evaluation.metric(metric)].score

    def table(self, path: str | os.PathLike[str] | None = None) -> pd.DataFrame:
        """List the scores, and perhaps write the table for a paper.

        Args:
            path: Where to write that: as `.tex`, `.md`, `.csv` or `.xlsx`, by its ending. It has
                systems by metrics; with test sets, each metric on every set and as their mean.

        Returns:
            A row for each system and metric.

        Raises:
            InputError: If `path` has another ending, or is one of the result's own inputs.
            OSError: If `path` cannot be written. What was there is unchanged.
        """
        if path is not None:
            write = writer_for(Path(path))
            with self._replacing(path) as content:
                content.write(write(paper.paper_table(self.focus)))
        return pd.DataFrame(
            {
                "system": name,
                "metric": key,
                **tables.figures(estimate.score),
                **tables.compared(estimate.difference),
                "signature": estimate.score.signature,
            }
            for name, estimates in self._overall.items()
            for key, estimate in estimates.items()
        )

    def slices(self, feature: str | None = None, metric: str | None = None) -> pd.DataFrame:
        """Score the slices of a feature.

        Args:
            feature: Its name, such as `"length"`; by default every feature.
            metric: The metric's key.

        Returns:
            A row for each slice and system: the score, its interval, and its paired difference
            from the baseline.
        """
        return tables.slices_table(all_slices(self._focus_on(metric, None), feature))

    def diagnose(self, metric: str | None = None, system: str | None = None) -> pd.DataFrame:
        """Find the few causes of a system's errors, and the faults in its outputs.

        Args:
            metric: The metric's key.
            system: The system's name.

        Returns:
            A row for each output check that flags something, and then for each cause. `cost` is
            the gain if its examples did as well as comparable ones, and the costs add up. `slice`
            can be given to `with_selection`.
        """
        focus = self._focus_on(metric, system)
        table = diagnosis.table(focus)
        table.insert(0, "system", focus.system.name)
        return table

    def discover(self, metric: str | None = None, system: str | None = None) -> pd.DataFrame:
        """Search for the slices where a system is weaker than chance explains.

        Args:
            metric: The metric's key.
            system: The system's name.

        Returns:
            A row for each finding, the strongest first, with `p` corrected for the search.
        """
        focus = self._focus_on(metric, system)
        discovery = discover(focus.evaluation, focus.system, focus.metric, focus.method)
        return tables.findings_table(discovery.findings)

    def gaps(
        self, feature: str, metric: str | None = None, system: str | None = None
    ) -> pd.DataFrame:
        """Test the differences between a feature's groups.

        Args:
            feature: The name of the feature whose values are the groups.
            metric: The metric's key.
            system: The system's name.

        Returns:
            A row for each two groups, the clearest gap first, with `p` corrected.
        """
        focus = self._focus_on(metric, system)
        tested = group_gaps(focus.evaluation, focus.system, feature, focus.metric, self.seed)
        return tables.gaps_table(tested)

    def chart(self, feature: str | None = None, metric: str | None = None) -> go.Figure:
        """Draw scores as bars with their intervals.

        Args:
            feature: The feature whose slices are drawn; by default the systems themselves are.
            metric: The metric's key.

        Returns:
            A Plotly figure.
        """
        focus = self._focus_on(metric, None)
        if feature is None:
            return systems.scores_chart(focus)
        measure, scores = focus.measure, all_slices(focus, feature)
        return slices.slices_chart(focus.palette, scores, measure.title, measure.digits)

    @cached_property
    def focus(self) -> Focus[Evaluation]:
        evaluation = self.evaluation.annotated(self.annotations_in_view)
        focus = Focus(evaluation, self.view, seed=self.seed, test=self.test)
        return with_a_scored_metric(focus.narrowed())

    @property
    def rows(self) -> Evaluation:
        return self.evaluation

    @property
    def tagged_system(self) -> str:
        return Focus(self.evaluation, self.view).system.name

    def cards(self, rows: Sequence[int]) -> list[Card]:
        return self.task_cards(self.focus, rows)

    def explained_metrics(self) -> dict[str, str]:
        return {key: self.focus.system.measures[key].title for key in self.evaluation.metrics}

    def explained_metric(self) -> str:
        return self.focus.metric

    def outputs(self, row: int) -> Sequence[Output]:
        focus, [card] = self.focus, self.cards([row])
        return [
            Output(each.name, focus.shade(each), partial(explain_row, focus, each, row, card))
            for each in carded_systems(focus)
        ]

    def order(self) -> Order:
        focus = self.focus
        whose = f" for {focus.system.name}" if focus.has_several_systems else ""
        return Order(f"worst{whose} first", focus.row_merits(focus.system), "worst first")

    def orders(self) -> dict[str, Order]:
        focus, worst = self.focus, self.order()
        orders = {
            "worst": worst,
            "best": Order("best first", -worst.keys),
        }
        if focus.has_several_systems:
            orders["most changed"] = Order("most changed first", -abs(focus.gains(focus.rival)))
        if (confidence := focus.system.confidence) is not None:
            orders["most confident"] = Order("most confident first", -confidence)
        return orders | super().orders()

    def changes(self) -> Sequence[Link]:
        return systems.change_links(self.focus) if self.focus.has_several_systems else ()

    def meeting(self, selection: Selection) -> Ints:
        return self.focus.meeting(selection)

    def selected(self) -> Ints:
        return self.focus.selected()

    def describes(self, feature: str) -> str | None:
        return self.focus.system.name if self.evaluation.is_about_output(feature) else None

    def selection_summary(self) -> str:
        return systems.selection_summary(self.focus)

    @property
    def _overall(self) -> dict[str, dict[str, Estimate]]:
        return overall(self.focus.evaluation, self.focus.method)

    def _examples(self) -> pd.DataFrame:
        return all_examples(self.evaluation)

    def _sampled(self) -> tuple[Ints, str]:
        focus = self.focus
        whose = f" of {focus.system.name}" if focus.has_several_systems else ""
        return focus.errors(focus.system), f"errors{whose}"

    @property
    def _subject(self) -> TaskFocus:
        return self.focus

    @property
    def _tabs(self) -> Sequence[Tab[TaskFocus]]:
        return (
            sets.SETS,
            diagnosis.DIAGNOSIS,
            gap_parts.GAP_PARTS,
            checks.OUTPUT_CHECKS,
            doubt.DOUBTFUL_LABELS,
            findings.WEAK_SLICES,
            slices.SLICES,
            gaps.GROUP_GAPS,
            *self.task_tabs,
            systems.SYSTEMS,
            systems.ALL_PAIRS,
            systems.WINS_AND_LOSSES,
            paper.PAPER,
        )

    def _focus_on(self, metric: str | None, system: str | None) -> Focus[Evaluation]:
        """Unlike a view, a caller is told of a name that is not there."""
        view = replace(
            self.view,
            metric=self.evaluation.metric(metric or self.focus.metric),
            system=self.evaluation.system(system).name,
        )
        return replace(self.focus, view=view)

    def _figures(self) -> Record:
        return scores_json.figures(self.focus)

    def _is_among_figures(self, tab: str) -> bool:
        return tab in scores_json.TABS_WITH_KEYS

    def _opening(self) -> Sequence[Section]:
        by_set = sets.SETS.sections(self.focus) if is_split_by_set(self.focus) else []
        return [systems.leaderboard(self.focus), *by_set]

    def _closing(self) -> Sequence[Section]:
        return systems.signatures(self.focus)

    def _reported_examples(self) -> pd.DataFrame:
        return brief_examples(self.focus)
