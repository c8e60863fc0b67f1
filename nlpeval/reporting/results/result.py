"""The base class of every result, with the public methods that `docs/reference/api.md` lists."""

import logging
import os
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Generic, Self, TypeVar

import pandas as pd
import plotly.graph_objects as go

from nlpeval.analysis.where import parse_where
from nlpeval.core.notices import InputError, Notice
from nlpeval.core.score import Record
from nlpeval.core.task import HasOrigin
from nlpeval.core.view import selection_text
from nlpeval.reporting.reading import reading_lines, reading_record, reading_sections
from nlpeval.reporting.results.annotated import tags_sections
from nlpeval.reporting.results.layout import Layout
from nlpeval.reporting.results.listing import ExampleList
from nlpeval.reporting.results.report import notebook_html, report_html
from nlpeval.reporting.results.rows import SelectableRows
from nlpeval.reporting.sections import Section, Tab
from nlpeval.reporting.tabs import tags
from nlpeval.store.overwriting import check_not_an_input
from nlpeval.store.saved.analysis import Analysis
from nlpeval.store.writing import replace_file
from nlpeval.utils.wording import listed, quoted

Subject = TypeVar("Subject")  # What a result's tabs are computed from.


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Result(HasOrigin, SelectableRows, Generic[Subject]):
    """The result of running a task. A notebook shows it as tables.

    Pages and reports get its tabs from `layout`, and its examples from `listing`.
    """

    @property
    @abstractmethod
    def summary(self) -> str:
        """The main finding, in a sentence or two."""

    @property
    @abstractmethod
    def notices(self) -> list[Notice]:
        """What to know before trusting the scores, with warnings first."""

    @abstractmethod
    def table(self) -> pd.DataFrame:
        """Return the main scores, with a row for each."""

    def examples(self) -> pd.DataFrame:
        """Return a row for each selected example, with any tags and notes."""
        table = self.listing.table(self.meeting(self.view.selection))
        return table.reset_index(drop=True)

    @abstractmethod
    def chart(self) -> go.Figure:
        """Draw the main scores as a Plotly figure."""

    def show(self, *names: str) -> Self:
        """Add some of the dashboard's tabs to the result.

        Args:
            names: The tabs, such as `"confusion"`. A notebook lists those that the result has.

        Returns:
            The same result. In a notebook and in `to_dict()`, it now has those tabs' sections.
        """
        tabs = (self.layout.tab(name).name for name in names)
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
        """Return what `--json` prints: the scores, how the files were read, and the notices."""
        record = self._figures()
        if self.view.selection:
            record["where"] = list(map(str, self.view.selection))
        if self.view.tabs:
            record |= self.layout.to_dict()
        notices = [notice.to_dict() for notice in self.notices]
        return record | {"reading": reading_record(self.rows), "notices": notices}

    def report(self, path: str | os.PathLike[str] | None = None) -> str:
        """Make one HTML page that opens offline, with charts, findings and examples.

        Args:
            path: A file to write it to. An existing file is replaced atomically.

        Returns:
            The HTML.

        Raises:
            InputError: If `path` is one of the result's own inputs.
            OSError: If `path` cannot be written. An existing file is left unchanged.
        """
        if path is not None:
            self._check_not_an_input(path)
        sections = [
            *self.layout.report_sections(),
            *self.listing.report_sections(),
            *reading_sections(self.rows, self.view),
        ]
        page = report_html(self.summary, self.notices, sections)
        if path is not None:
            replace_file(Path(path), page.encode())
        return page

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the data, settings, view and annotations as one file, for `nlpeval.load`.

        Args:
            path: The file, usually named `*.nlpeval`. An existing file is replaced atomically.

        Raises:
            InputError: If `path` is one of the inputs, or an input is gone or too large.
            OSError: If `path` cannot be written. An existing file is left unchanged.
        """
        from nlpeval.store.saved import archive  # Slow to import.

        if self.origin is None:
            raise InputError(
                "This result was not made by running a task, so it has no data to save."
            )
        task, request = self.origin
        self._check_not_an_input(path)
        analysis = Analysis(request, self.view, self.annotations)
        replace_file(Path(path), archive.pack(analysis, task))
        for sentence in archive.left_out(request, task):
            logging.getLogger(__name__).warning(sentence)

    def _repr_html_(self) -> str:
        layout = self.layout
        more = f"More with .show(): {listed(layout.tabs_not_shown(), 20)}."
        footer = [*reading_lines(self.rows), more]
        return notebook_html(self.summary, self.notices, layout.printed_sections(), footer)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.summary}>"

    # The members below are internal.

    @property
    @abstractmethod
    def listing(self) -> ExampleList[SelectableRows]:
        """The examples, as pages and reports list them."""

    @property
    def layout(self) -> Layout[Subject]:
        """The tabs that are relevant to the data, and the sections before and after them."""
        layout = self._layout()
        of_tags = Tab[Subject](
            name=tags.NAME,
            title=tags.TITLE,
            sections=lambda _: tags_sections(self, *self.listing.tagging_population()),
            reported=bool(self.annotated_rows.tags),
        )
        tabs = [tab for tab in layout.tabs if tab.applies(layout.subject)]
        return replace(layout, tabs=[*tabs, of_tags], open_tabs=self.view.tabs)

    def tabs(self) -> Sequence[Tab[Subject]]:
        """Return the tabs that are relevant to the data."""
        return self.layout.tabs

    def sections(self, name: str) -> Sequence[Section]:
        """Return the sections that a page shows in the named tab."""
        layout = self.layout
        return layout.tab(name).sections(layout.subject)

    @abstractmethod
    def _layout(self) -> Layout[Subject]:
        """Return every tab that this kind of result can have, and the sections around them."""

    @abstractmethod
    def _figures(self) -> Record:
        """Return the part of the JSON that is specific to this kind of result."""

    def _check_not_an_input(self, path: str | os.PathLike[str]) -> None:
        if self.origin:
            check_not_an_input(Path(path), *self.origin)


AnyResult = Result[Any]
