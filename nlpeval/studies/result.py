"""What the studies' results share: their figures are about the rows that the view keeps."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nlpeval.core.view import with_selection
from nlpeval.reporting.results.result import Result, Subject
from nlpeval.utils.arrays import Ints
from nlpeval.utils.wording import counted


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class StudyResult(Result[Subject]):
    @property
    def summary(self) -> str:
        obeyed = self.view.obeyed
        if obeyed and len(self.kept) < self._fewest_rows:
            left = counted(len(self.kept), self.rows.unit)
            return with_selection(
                obeyed, f"{left} left, which is too few. Loosen or drop a condition."
            )
        return with_selection(obeyed, self._headline())

    @cached_property
    def kept(self) -> Ints:
        """The rows that meet the conditions that the view obeys."""
        return self.meeting(self.view.obeyed) if self.view.obeyed else np.arange(len(self.rows))

    @property
    def _fewest_rows(self) -> int:
        return 1

    @abstractmethod
    def _headline(self) -> str:
        """The summary of the kept rows."""
