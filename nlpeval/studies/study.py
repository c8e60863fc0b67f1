"""A study takes files and options as a task does, but has no systems to score."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

from nlpeval.analysis.uncertainty.differences import SEED
from nlpeval.core.notices import Notice
from nlpeval.core.options import COLUMNS, Option
from nlpeval.core.questions import ask
from nlpeval.core.reading import FileReading
from nlpeval.core.request import Request
from nlpeval.core.task import Page, Purpose, Task
from nlpeval.inputs.schema import MARKUP_OPTIONS
from nlpeval.utils.cache import Cache


class StudyInput(Protocol):
    @property
    def notices(self) -> Sequence[Notice]: ...

    @property
    def readings(self) -> Sequence[FileReading]: ...


Input = TypeVar("Input", bound=StudyInput)
Outcome = TypeVar("Outcome", covariant=True)

COMPARE_METRICS = Page(
    "compare-metrics",
    "Compare metrics",
    "What each metric rewards, what it is blind to, and how well it tracks people.",
    Purpose.CHOOSE,
)
COMPARED_METRICS = ("bleu", "chrf", "ter", "rougel", "meteor", "meaning")  # On the samples.


@dataclass(frozen=True, kw_only=True, eq=False)
class Study(Task[Outcome], Generic[Input, Outcome]):
    """Reads its files, asks any questions about them, and then does the costly work.

    Attributes:
        read: Reads the files. Its request has only these, the columns and the markup options.
        conduct: Computes the result from what was read.
    """

    read: Callable[[Request], Input]
    conduct: Callable[[Input, Request, Cache], Outcome]

    @property
    def all_options(self) -> Sequence[Option[Any]]:
        return (*super().all_options, SEED)

    def _run(self, request: Request, cache: Cache) -> Outcome:
        data = cache.call(self.read, request.only(*self.slots, COLUMNS, *MARKUP_OPTIONS))
        ask(data.notices, request, data.readings)
        return self.conduct(data, request, cache)
