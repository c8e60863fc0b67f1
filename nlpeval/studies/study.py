"""The base class of the studies. A study takes files and options, but has no systems to score."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from nlpeval.analysis.uncertainty.differences import SEED
from nlpeval.core.notices import Notice
from nlpeval.core.options import COLUMNS, Option
from nlpeval.core.reading import FileReading
from nlpeval.core.request import Request
from nlpeval.core.task import Page, Purpose, Task
from nlpeval.inputs.questions import ask
from nlpeval.inputs.schema import MARKUP_OPTIONS
from nlpeval.utils.cache import Cache

NO_ROWS = "no example meets the conditions"


@dataclass(frozen=True, eq=False, kw_only=True)
class StudyInput:
    """The part that all studies' data have: the notices, and the record of how files were read."""

    notices: Sequence[Notice]
    readings: Sequence[FileReading]


Input = TypeVar("Input", bound=StudyInput)
Outcome = TypeVar("Outcome", covariant=True)

COMPARE_METRICS = Page(
    "compare-metrics",
    "Compare metrics",
    "Which errors each metric misses, and how well it agrees with human ratings.",
    Purpose.CHOOSE,
)
COMPARED_METRICS = ("bleu", "chrf", "ter", "rougel", "meteor", "meaning")  # For the samples.


@dataclass(frozen=True, kw_only=True, eq=False)
class Study(Task[Outcome], Generic[Input, Outcome]):
    """A task that reads its files, asks any questions about them, and then runs its analysis.

    Attributes:
        read: Reads the files. It sees only the files, the chosen columns and the markup options.
        conduct: Computes the result from what was read.
    """

    read: Callable[[Request], Input]
    conduct: Callable[[Input, Request, Cache], Outcome]

    @property
    def all_options(self) -> Sequence[Option[Any]]:
        """The study's own options, the common ones, and the seed."""
        return (*super().all_options, SEED)

    def _run(self, request: Request, cache: Cache) -> Outcome:
        data = cache.call(self.read, request.only(*self.slots, COLUMNS, *MARKUP_OPTIONS))
        ask(data.notices, request, data.readings)
        return self.conduct(data, request, cache)
