"""The result of scoring systems on any task."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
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
from nlpeval.reporting.export.formats import writer_for
from nlpeval.reporting.headline import headline
from nlpeval.reporting.html.cards import Card
from nlpeval.reporting.results import scores_json
from nlpeval.reporting.results.layout import Layout
from nlpeval.reporting.results.result import Result
from nlpeval.reporting.results.scored_examples import ScoredExamples
from nlpeval.reporting.results.scores_json import all_slices
from nlpeval.reporting.score_columns import is_split_by_set, with_a_scored_metric
from nlpeval.reporting.sections import Section, Tab
from nlpeval.reporting.tabs import (
    checks,
    diagnosis,
    errors,
    findings,
    gap_errors,
    gap_parts,
    gaps,
    label_errors,
    sets,
    slices,
    systems,
)
from nlpeval.store.writing import replace_file
from nlpeval.utils.arrays import Ints

TaskFocus = Focus[Any]  # Each task has its own subclass of `Evaluation`.
_ANALYSIS_TABS = (
    errors.ERRORS,
    gap_errors.GAP,
    checks.OUTPUT_CHECKS,
    label_errors.DOUBTFUL_LABELS,
    sets.SETS,
    diagnosis.DIAGNOSIS,
    gap_parts.GAP_BY_SLICE,
    findings.WEAK_SLICES,
    slices.SLICES,
    gaps.GROUP_GAPS,
)
_SYSTEM_TABS = (systems.SYSTEMS, systems.ALL_PAIRS, systems.WINS_AND_LOSSES, systems.PAPER)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Scores(Result[TaskFocus]):
    """The scores of one or more systems. Methods default to the first metric and system."""

    evaluation: Evaluation
    seed: int
    test: str
    task_tabs: Sequence[Tab[TaskFocus]]
    task_cards: Callable[[TaskFocus, Sequence[int]], list[Card]]

    @property
    def summary(self) -> str:
        focus = self.focus
        is_explained = gap_errors.GAP.name in self.view.tabs and focus.has_several_systems
        answer = gap_errors.explained_comparison(focus) if is_explained else headline(focus)
        return with_selection(self.view.obeyed, answer)

    @property
    def notices(self) -> list[Notice]:
        of_order = checks.order_warnings(self.evaluation, self.focus.metric)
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
        if metric and metric.lower() in estimates:  # Other systems may lack this metric.
            return estimates[metric.lower()].score
        return estimates[self.evaluation.metric(metric)].score

    def table(self, path: str | os.PathLike[str] | None = None) -> pd.DataFrame:
        """List the scores, and optionally write a table for a paper.

        Args:
            path: A `.tex`, `.md`, `.csv` or `.xlsx` file to write. It gets each system's score on
                each metric. With test sets, it gets the score on every set and their mean.

        Returns:
            A row for each system and metric.

        Raises:
            InputError: If `path` has another extension, or is one of the result's own inputs.
            OSError: If `path` cannot be written. An existing file is left unchanged.
        """
        if path is not None:
            write = writer_for(Path(path))
            self._check_not_an_input(path)
            replace_file(Path(path), write(paper.paper_table(self.focus)))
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

    def errors(self, metric: str | None = None, system: str | None = None) -> pd.DataFrame:
        """Split the distance from a system's score to a perfect one by type of error.

        Args:
            metric: The metric's key.
            system: The system's name.

        Returns:
            A row for each type: its `group`, its number of `examples`, and its `cost` with a
            confidence interval. Unless the system is the baseline, `gap` is that type's part of
            the difference from the baseline. The table is empty for a metric that cannot be
            computed again, such as an outside score.
        """
        focus = self._focus_on(metric, system)
        table = errors.table(errors.records(focus))
        table.insert(0, "system", focus.system.name)
        return table

    def diagnose(self, metric: str | None = None, system: str | None = None) -> pd.DataFrame:
        """Find the few slices that best explain a system's errors, and any faulty outputs.

        Args:
            metric: The metric's key.
            system: The system's name.

        Returns:
            A row for each output check that flags something, and then for each slice. `cost` is
            how much the score would improve if those examples did as well as comparable ones. The
            costs can be added up. `slice` can be passed to `where`.
        """
        focus = self._focus_on(metric, system)
        table = diagnosis.table(focus)
        table.insert(0, "system", focus.system.name)
        return table

    def discover(self, metric: str | None = None, system: str | None = None) -> pd.DataFrame:
        """Search for slices on which a system is significantly worse than on the rest.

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
            A row for each pair of groups, with the most significant gap first. `p` is corrected
            for the number of pairs.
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
        """The evaluation, narrowed to the view's metric, system and examples."""
        evaluation = self.evaluation.annotated(self.annotations_in_view)
        focus = Focus(evaluation, self.view, seed=self.seed, test=self.test)
        return with_a_scored_metric(focus.narrowed())

    @property
    def rows(self) -> Evaluation:
        return self.evaluation

    @property
    def tagged_system(self) -> str:
        return Focus(self.evaluation, self.view).system.name

    @property
    def listing(self) -> ScoredExamples:
        return ScoredExamples(self, self.evaluation, self.focus, self.task_cards)

    def meeting(self, selection: Selection) -> Ints:
        return self.focus.meeting(selection)

    @property
    def _overall(self) -> dict[str, dict[str, Estimate]]:
        return overall(self.focus.evaluation, self.focus.method)

    def _layout(self) -> Layout[TaskFocus]:
        tabs = [*_ANALYSIS_TABS, *self.task_tabs, *_SYSTEM_TABS]
        return Layout(self.focus, tabs, _opening, systems.signatures, scores_json.TABS_WITH_KEYS)

    def _focus_on(self, metric: str | None, system: str | None) -> Focus[Evaluation]:
        """Return the evaluation with this metric and system selected.

        Raise `InputError` if either name is unknown.
        """
        view = replace(
            self.view,
            metric=self.evaluation.metric(metric or self.focus.metric),
            system=self.evaluation.system(system).name,
        )
        return replace(self.focus, view=view)

    def _figures(self) -> Record:
        return scores_json.figures(self.focus)


def _opening(focus: Focus[Evaluation]) -> list[Section]:
    by_set = sets.SETS.sections(focus) if is_split_by_set(focus) else []
    return [systems.leaderboard(focus), *by_set]
