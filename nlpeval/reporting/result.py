"""What every result can do."""

import os
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from nlpeval.core.results import Notice
from nlpeval.reporting.html import Section, html_body, html_report

REPORTED_EXAMPLES = 30


class Result(ABC):
    """Shows as tables in a notebook. Members that start with an underscore are internal."""

    @property
    @abstractmethod
    def summary(self) -> str:
        """The answer, in a sentence or two."""

    @property
    @abstractmethod
    def notices(self) -> list[Notice]:
        """What to know before trusting the figures."""

    @abstractmethod
    def table(self) -> pd.DataFrame:
        """The main figures, a row for each."""

    @abstractmethod
    def examples(self) -> pd.DataFrame:
        """The examples behind the figures."""

    @abstractmethod
    def chart(self) -> go.Figure:
        """The main figures as a Plotly figure."""

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        notices = [{"code": notice.code, "message": notice.message} for notice in self.notices]
        return self._figures() | {"notices": notices}

    def report(self, path: str | os.PathLike[str] | None = None) -> str:
        """One HTML page that opens offline, also written to `path` if given."""
        page = html_report("nlpeval report", self.summary, self.notices, self._report_sections())
        if path is not None:
            Path(path).write_text(page, "utf-8")
        return page

    @abstractmethod
    def _figures(self) -> dict[str, Any]:
        """The JSON, but for the notices."""

    @abstractmethod
    def _sections(self) -> list[Section]:
        """What the terminal and a notebook show."""

    def _report_sections(self) -> list[Section]:
        return [
            *self._sections(),
            Section("First examples", self.examples().head(REPORTED_EXAMPLES)),
        ]

    def _repr_html_(self) -> str:
        return html_body(self.summary, self.notices, self._sections(), charts=False)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.summary}>"
