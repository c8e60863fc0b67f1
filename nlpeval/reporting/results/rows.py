"""The base class of results: examples, the view that selects among them, and the user's tags."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

from nlpeval.analysis.slices.selection import select
from nlpeval.core.annotations import Annotations, without_other_systems
from nlpeval.core.evaluation import Examples
from nlpeval.core.view import Selection, View
from nlpeval.utils.arrays import Ints


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class SelectableRows(ABC):
    """Examples that can be selected by their features and by the user's tags.

    Attributes:
        view: The selected metric, system, tabs and examples.
        annotations: The user's tags and notes, for all systems.
    """

    view: View = field(default_factory=View)
    annotations: Annotations = field(default_factory=dict)

    @property
    @abstractmethod
    def rows(self) -> Examples:
        """All the examples, whatever the view selects."""

    def under(self, view: View) -> Self:
        """Return the same result with another view."""
        return replace(self, view=view)

    @property
    def tagged_system(self) -> str:
        """The system whose tags are shown and edited. It is empty in a study without systems."""
        return ""

    @cached_property
    def annotations_in_view(self) -> Annotations:
        """The annotations, without the tags of systems other than `tagged_system`."""
        return without_other_systems(self.annotations, self.tagged_system)

    @cached_property
    def annotated_rows(self) -> Examples:
        """All the examples, with their tags as one more feature."""
        return self.rows.annotated(self.annotations_in_view)

    def meeting(self, selection: Selection) -> Ints:
        """Return the indices of the examples that meet all the conditions."""
        return select(self.annotated_rows, selection)
