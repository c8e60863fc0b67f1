"""A task that scores systems. It makes an `Evaluation`, and all the analyses come with that."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from nlpeval.analysis.estimates import SEED, TEST, Method
from nlpeval.analysis.focus import Focus
from nlpeval.core.evaluation import Evaluation
from nlpeval.core.options import Option
from nlpeval.core.request import Cache, Request
from nlpeval.core.task import Task
from nlpeval.reporting.cards import Card
from nlpeval.reporting.examples import plain_cards
from nlpeval.reporting.scores import Scores
from nlpeval.reporting.sections import Tab
from nlpeval.tasks.copies import copy_warnings

E = TypeVar("E", bound=Evaluation)


@dataclass(frozen=True, kw_only=True, eq=False)
class ScoringTask(Task[Scores], Generic[E]):
    evaluate: Callable[[Request, Cache], E]
    tabs: Sequence[Tab[Focus[E]]] = ()  # Besides those that every evaluation has.
    cards: Callable[[Focus[E], Sequence[int]], list[Card]] = plain_cards

    @property
    def all_options(self) -> Sequence[Option[Any]]:
        return (*super().all_options, TEST, SEED)

    def _run(self, request: Request, cache: Cache) -> Scores:
        method = Method(seed=request.get(SEED), test=request.get(TEST))
        # Another seed or test resamples the same evaluation.
        unseeded = request.with_option(SEED, SEED.default).with_option(TEST, TEST.default)
        evaluation = cache.call(self.evaluate, unseeded, cache)
        if copies := list(copy_warnings(evaluation, request)):
            evaluation = replace(evaluation, notices=[*copies, *evaluation.notices])
        return Scores(
            evaluation=evaluation,
            seed=method.seed,
            test=method.test,
            task_tabs=self.tabs,
            task_cards=self.cards,
        )
