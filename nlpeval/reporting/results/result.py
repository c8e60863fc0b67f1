"""What every result can do. `docs/api.md` says which members are public."""

import io
import logging
import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, Self, TypeVar

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from nlpeval.analysis.slices.selection import select
from nlpeval.analysis.where import parse_where
from nlpeval.core.analysis import Analysis
from nlpeval.core.annotations import TAG, Annotations, without_other_systems
from nlpeval.core.evaluation import Examples
from nlpeval.core.notices import InputError, Notice
from nlpeval.core.overwriting import check_not_an_input
from nlpeval.core.score import Record
from nlpeval.core.task import HasOrigin
from nlpeval.core.view import Selection, View, selection_text
from nlpeval.core.writing import replace_file
from nlpeval.reporting.annotated import SAMPLING_SEED, AnnotatedExamples
from nlpeval.reporting.html.cards import Card, Output
from nlpeval.reporting.reading import reading_lines, reading_record, reading_sections
from nlpeval.reporting.results.report import notebook_html, report_html
from nlpeval.reporting.sections import Link, Order, Section, Tab
from nlpeval.reporting.tabs import tags
from nlpeval.utils.arrays import Ints
from nlpeval.utils.wording import listed, normalised_name, plural, quoted

Subject = TypeVar("Subject")  # What a result's tabs are made from.


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Result(HasOrigin, ABC, Generic[Subject]):
    """What a request gives, under a view. It shows as tables in a notebook."""

    view: View = field(default_factory=View)
    annotations: Annotations = field(default_factory=dict)

    # For users.

    @property
    @abstractmethod
    def summary(self) -> str:
        """The answer, in a sentence or two."""

    @property
    @abstractmethod
    def notices(self) -> list[Notice]:
        """What to know before trusting the figures, with the warnings first."""

    @abstractmethod
    def table(self) -> pd.DataFrame:
        """The main figures, a row for each."""

    def examples(self) -> pd.DataFrame:
        """The examples behind the figures, a row for each, with any tags and notes."""
        table = self.examples_table(self.meeting(self.view.selection))
        return table.reset_index(drop=True)

    @abstractmethod
    def chart(self) -> go.Figure:
        """The main figures as a Plotly figure."""

    def show(self, *names: str) -> Self:
        """Add what the dashboard's tabs show.

        Args:
            names: The tabs, such as `"confusion"`. A notebook lists those that the result has.

        Returns:
            The same result. In a notebook and in `to_dict()`, it now has those tabs' sections.
        """
        tabs = (self._tab(name).name for name in names)
        return self.under(replace(self.view, tabs=tuple(dict.fromkeys([*self.view.tabs, *tabs]))))

    def where(self, *conditions: str) -> Self:
        """Keep the examples that meet some conditions.

        Args:
            conditions: Such as `"answerable = yes"`, `"length > 40"` or `"has Warsaw"`; or any
                slice as it is printed.

        Returns:
            The result on those examples alone: its scores, tables, charts and report.
        """
        rows, system = self.annotated_rows, self.view.system
        tests = (test for text in conditions for test in parse_where(text, rows, system=system))
        narrower = self.under(self.view.selecting((*self.view.selection, *tests), picked=()))
        if conditions and not len(narrower.meeting(narrower.view.selection)):
            problem = f"No {rows.unit} meets {quoted(selection_text(narrower.view.selection))}."
            raise InputError(f"{problem} Loosen or drop a condition.")
        return narrower

    def to_dict(self) -> Record:
        """The figures, how the files were read and the notices, as `--json` prints them."""
        record = self._figures()
        if self.view.selection:
            record["where"] = list(map(str, self.view.selection))
        if names := [name for name in self.view.tabs if not self._is_among_figures(name)]:
            record["sections"] = [
                {"tab": name, **_section_record(section)}
                for name in names
                for section in self._in_full(self._tab(name))
            ]
        notices = [notice.to_dict() for notice in self.notices]
        return record | {"reading": reading_record(self.rows), "notices": notices}

    def report(self, path: str | os.PathLike[str] | None = None) -> str:
        """Make one HTML page that opens offline, with charts, findings and examples.

        Args:
            path: Where to write it too. A file that is there is replaced in one step.

        Returns:
            The HTML.

        Raises:
            InputError: If `path` is one of the result's own inputs.
            OSError: If `path` cannot be written. What was there is unchanged.
        """
        if path is None:
            return self._report_page()
        with self._replacing(path) as content:
            content.write((page := self._report_page()).encode())
        return page

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the data, settings, view and annotations as one file, for `nlpeval.load`.

        Args:
            path: Where; `.nlpeval` is the usual ending. A file there is replaced in one step.

        Raises:
            InputError: If `path` is one of the inputs, or an input is gone or too large.
            OSError: If `path` cannot be written. What was there is unchanged.
        """
        from nlpeval.saved import archive  # Slow to import.

        if self.origin is None:
            raise InputError("This result came from no task, so it has no data to save.")
        task, request = self.origin
        with self._replacing(path) as content:
            content.write(archive.pack(Analysis(request, self.view, self.annotations), task))
        for sentence in archive.left_out(request, task):
            logging.getLogger(__name__).warning(sentence)

    def _repr_html_(self) -> str:
        more = f"More with .show(): {listed(self.tabs_not_shown(), 20)}."
        footer = [*reading_lines(self.rows), more]
        return notebook_html(self.summary, self.notices, self.printed_sections(), footer)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.summary}>"

    # For the command line and the dashboard.

    @property
    @abstractmethod
    def rows(self) -> Examples:
        """What a selection chooses among, in the order of `examples()`."""

    @abstractmethod
    def cards(self, rows: Sequence[int]) -> list[Card]:
        """These examples, in full."""

    @abstractmethod
    def order(self) -> Order:
        """How examples are listed where no section says otherwise."""

    def explained_metrics(self) -> dict[str, str]:
        """The titles of the metrics that a card can be worked out under, by their keys."""
        return {}

    def explained_metric(self) -> str:
        """The one of them that is in view."""
        keys = list(self.explained_metrics())
        return self.view.metric if self.view.metric in keys else keys[0]

    def outputs(self, row: int) -> Sequence[Output]:
        """Those on this row's card, under that metric."""
        return ()

    def under(self, view: View) -> Self:
        return replace(self, view=view)

    @property
    def tagged_system(self) -> str:
        """The system whose tags are shown and edited. It is empty in a study without systems."""
        return ""

    @cached_property
    def annotations_in_view(self) -> Annotations:
        return without_other_systems(self.annotations, self.tagged_system)

    @cached_property
    def annotated_rows(self) -> Examples:
        return self.rows.annotated(self.annotations_in_view)

    def meeting(self, selection: Selection) -> Ints:
        return select(self.annotated_rows, selection)

    def selected(self) -> Ints:
        """The rows that are listed: those that meet the selection and are scored."""
        return self.meeting(self.view.selection)

    def examples_table(self, rows: Ints) -> pd.DataFrame:
        return self._annotated.table(self._examples(), rows)

    def orders(self) -> dict[str, Order]:
        """The ways to list the examples, by the names that a view has for them."""
        return {
            "random": tags.random_order(len(self.rows), SAMPLING_SEED),
            "as given": Order("as given", np.arange(len(self.rows), dtype=float)),
        }

    def changes(self) -> Sequence[Link]:
        """How many of the selected rows one system wins from another, and loses."""
        return ()

    def listed(self, order: Order) -> Ints:
        rows = self.selected()
        return rows[np.argsort(order.keys[rows], kind="stable")]

    def describes(self, feature: str) -> str | None:
        """The system whose output a feature describes under this view, if it describes one."""
        return None

    def selection_summary(self) -> str:
        """What can be said of the selected rows together."""
        return ""

    def tabs(self) -> list[Tab[Subject]]:
        of_tags = Tab[Subject](
            name=tags.NAME,
            title=tags.TITLE,
            sections=lambda _: self._tags_sections(),
            reported=bool(self.annotated_rows.tags),
        )
        return [*(tab for tab in self._tabs if tab.applies(self._subject)), of_tags]

    def tabs_not_shown(self) -> list[str]:
        return [tab.name for tab in self.tabs() if tab.name not in self.view.tabs]

    def sections(self, name: str) -> Sequence[Section]:
        """A tab's sections on a page."""
        return self._tab(name).sections(self._subject)

    def printed_sections(self) -> list[Section]:
        """What a terminal and a notebook show."""
        return self._around(map(self._tab, self.view.tabs))

    # For subclasses.

    @property
    @abstractmethod
    def _subject(self) -> Subject: ...

    @property
    @abstractmethod
    def _tabs(self) -> Sequence[Tab[Subject]]: ...

    @abstractmethod
    def _figures(self) -> Record:
        """The JSON, but for the notices."""

    def _is_among_figures(self, tab: str) -> bool:
        """Whether `_figures` has keys of its own for a tab."""
        return False

    @abstractmethod
    def _opening(self) -> Sequence[Section]:
        """The sections that are always shown."""

    def _closing(self) -> Sequence[Section]:
        return ()

    @abstractmethod
    def _examples(self) -> pd.DataFrame:
        """A row for each of `rows`."""

    def _reported_examples(self) -> pd.DataFrame:
        return self._examples()

    def _sampled(self) -> tuple[Ints, str]:
        """The rows of which a random sample is worth reading, and what they are called."""
        return np.arange(len(self.rows)), plural(self.rows.unit)

    def _tab(self, name: str) -> Tab[Subject]:
        tabs = self.tabs()
        for tab in tabs:
            if normalised_name(tab.name) == normalised_name(name):
                return tab
        known = listed((tab.name for tab in tabs), 20)
        raise InputError(f"There is no {quoted(name)} to show here. Choose among {known}.")

    def _in_full(self, tab: Tab[Subject]) -> Sequence[Section]:
        return (tab.in_full or tab.sections)(self._subject)

    def _around(self, tabs: Iterable[Tab[Subject]]) -> list[Section]:
        """The tabs' sections between the opening and the closing ones, each section once."""
        sections = [
            *self._opening(),
            *(section for tab in tabs for section in self._in_full(tab)),
            *self._closing(),
        ]
        return list({section.title: section for section in sections}.values())

    @contextmanager
    def _replacing(self, path: str | os.PathLike[str]) -> Iterator[io.BytesIO]:
        """Refuses an input before the work; then what was written takes the file's place."""
        if self.origin:
            check_not_an_input(Path(path), *self.origin, broadly=False)
        content = io.BytesIO()
        yield content
        content.seek(0)
        replace_file(Path(path), content)

    def _report_page(self) -> str:
        tabs = [tab for tab in self.tabs() if tab.reported or tab.name in self.view.tabs]
        order, annotated, table = self.order(), self._annotated, self._reported_examples()
        sections = [
            *(section for tab in tabs if tab.leads for section in self._in_full(tab)),
            *self._around(tab for tab in tabs if not tab.leads),
            annotated.first_section(table, self.listed(order), order.title, self.view.selection),
            *annotated.notes_sections(table, self.selected()),
            *reading_sections(self.rows, self.view),
        ]
        return report_html(self.summary, self.notices, sections)

    @property
    def _annotated(self) -> AnnotatedExamples:
        return AnnotatedExamples(self.annotated_rows, self.annotations, self.tagged_system)

    def _tags_sections(self) -> list[Section]:
        """Rows that were selected by a tag are no random sample, so those conditions wait."""
        kept = self.meeting(tuple(test for test in self.view.obeyed if test.feature != TAG))
        return self._annotated.tags_sections(kept, *self._sampled())


AnyResult = Result[Any]


def _section_record(section: Section) -> Record:
    table = section.exported()
    rows = table.astype(object).where(table.notna(), None).to_dict("records")
    return {"title": section.title, "answer": section.answer, "note": section.note, "rows": rows}
