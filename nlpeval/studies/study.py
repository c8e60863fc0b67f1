"""A study takes files and options as a task does, but has no systems to score."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from nlpeval.analysis.estimates import SEED
from nlpeval.core.options import Option
from nlpeval.core.request import Cache, Request
from nlpeval.core.task import Page, Purpose, Task

Outcome = TypeVar("Outcome", covariant=True)

COMPARE_METRICS = Page(
    "compare-metrics",
    "Compare metrics",
    "What each metric rewards, what it is blind to, and how well it tracks people.",
    Purpose.CHOOSE,
)
COMPARED_METRICS = ("bleu", "chrf", "ter", "rougel", "meteor", "meaning")  # On the samples.


@dataclass(frozen=True, kw_only=True, eq=False)
class Study(Task[Outcome]):
    conduct: Callable[[Request, Cache], Outcome]

    @property
    def all_options(self) -> Sequence[Option[Any]]:
        return (*super().all_options, SEED)

    def _run(self, request: Request, cache: Cache) -> Outcome:
        return self.conduct(request, cache)
