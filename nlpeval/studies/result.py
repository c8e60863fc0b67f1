"""The base class of the studies' results."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Generic, TypeVar

from nlpeval.core.evaluation import Examples
from nlpeval.core.view import with_selection
from nlpeval.reporting.results.result import Result
from nlpeval.utils.arrays import Ints
from nlpeval.utils.wording import counted

Rows = TypeVar("Rows", bound=Examples, covariant=True)

NOTHING_LEFT = "No example meets the conditions."


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class StudyResult(Result[Any], Generic[Rows]):
    """A study's result. All its figures are computed from the rows that pass the view's filters."""

    data: Rows
    min_rows: ClassVar[int] = 1  # The number of rows that the headline needs.

    @property
    def rows(self) -> Rows:
        """All the examples, whatever the view selects."""
        return self.data

    @cached_property
    def kept(self) -> Ints:
        """The indices of the examples that meet the view's conditions."""
        return self.meeting(self.view.obeyed)

    @property
    def kept_rows(self) -> Rows:
        """The examples that pass the view's filters, in the form that a `cached_analysis` takes."""
        return self.data if len(self.kept) == len(self.data) else self.data.within(self.kept)

    @property
    def summary(self) -> str:
        """The main finding, in a few sentences."""
        if self.view.obeyed and len(self.kept) < self.min_rows:
            left = counted(len(self.kept), self.rows.unit)
            message = f"The filters leave {left}, which is too few to analyse. Remove a condition."
            return with_selection(self.view.obeyed, message)
        return with_selection(self.view.obeyed, self._headline())

    @abstractmethod
    def _headline(self) -> str:
        """Return the main finding on the selected rows."""
