"""The base of every task that scores systems. It turns an `Evaluation` into a full result."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Generic

from nlpeval.analysis.focus import Focus
from nlpeval.analysis.uncertainty.differences import SEED, TEST, Method
from nlpeval.core.notices import InputError, Notice, SetOption, notice_about
from nlpeval.core.options import ACCEPT, GROUP_RUNS, KEEP_MARKUP, Option, Slot
from nlpeval.core.request import Request
from nlpeval.core.task import Task
from nlpeval.inputs.gold import gold_ids
from nlpeval.inputs.questions import ask
from nlpeval.inputs.schema import MARKUP_OPTIONS, Schema
from nlpeval.inputs.tables.roles import Role
from nlpeval.reporting.examples import plain_cards
from nlpeval.reporting.html.cards import Card
from nlpeval.reporting.results.scores import Scores
from nlpeval.reporting.sections import Tab
from nlpeval.tasks.common import runs
from nlpeval.tasks.common.clusters import CLUSTER, DOCUMENTS, clustered
from nlpeval.tasks.common.derived import E, with_notices
from nlpeval.tasks.common.metadata import METADATA, with_metadata
from nlpeval.tasks.common.sets import BY, find_sets, scored
from nlpeval.utils.cache import Cache
from nlpeval.utils.wording import figure

MakeCards = Callable[[Focus[E], Sequence[int]], list[Card]]


@dataclass(frozen=True, kw_only=True, eq=False)
class ScoringTask(Task[Scores], Generic[E]):
    """A task that reads its inputs, splits the rows into test sets, scores each, and groups runs.

    Each step's cache key leaves out the options that only later steps use, so changing such an
    option does not repeat the earlier steps.

    Attributes:
        schema: A description of the task's files, if it has one. The task then takes its file
            arguments, column roles, gold ids and markup options from it.
        evaluate: Reads the rows and each system's outputs. See `System` for how they are scored.
        complete: Runs once the metadata columns are joined, and adds any scores that need them.
        tabs: The task's own tabs, besides those that every evaluation has.
        cards: Shows the given rows as cards.
        document_columns: The columns whose groups are resampled by default.
        describe_sets: Adds the notices, features and checks that depend on the evaluation's `sets`.
        offer_sets: Suggests test sets if the user chose none and the rows look like several.
    """

    schema: Schema | None = None
    slots: Sequence[Slot] = ()
    evaluate: Callable[[Request, Cache], E]
    complete: Callable[[E, Request], E] = lambda evaluation, _: evaluation
    tabs: Sequence[Tab[Focus[E]]] = ()
    cards: MakeCards[E] = plain_cards
    document_columns: Role = DOCUMENTS
    describe_sets: Callable[[E], E] = lambda evaluation: evaluation
    offer_sets: Callable[[E], Sequence[Notice]] = lambda _: ()

    def __post_init__(self) -> None:
        assign = partial(object.__setattr__, self)  # The dataclass is frozen.
        if (schema := self.schema) and not self.system_slots:  # A copy has all these already.
            assign("slots", [*filter(None, [schema.gold_slot]), *schema.input_files])
            assign("system_slots", [schema.output_slot, *schema.detail_files])
            assign("options", [*self.options, *MARKUP_OPTIONS])
            assign("roles", schema.role_names)
            assign("gold_ids", partial(gold_ids, schema))
        if self.slot(METADATA.name) is None:
            assign("slots", [*self.slots, METADATA])

    @property
    def all_options(self) -> Sequence[Option[Any]]:
        return (*super().all_options, BY, CLUSTER, GROUP_RUNS, TEST, SEED)

    def _run(self, request: Request, cache: Cache) -> Scores:
        method = Method(seed=request.get(SEED), test=request.get(TEST))
        inputs = request.without(SEED, TEST, ACCEPT)
        unscored = cache.call(self._split, inputs.without(GROUP_RUNS, CLUSTER), cache)
        ask(unscored.notices, request, unscored.readings)
        evaluation = cache.call(self._clustered, inputs, cache)
        return Scores(
            evaluation=evaluation,
            seed=method.seed,
            test=method.test,
            task_tabs=self.tabs,
            task_cards=self.cards,
        )

    def _read(self, request: Request, cache: Cache) -> E:
        evaluation = cache.call(self.evaluate, request.without(METADATA), cache)
        return self.complete(with_metadata(evaluation, request.files_in(METADATA)), request)

    def _split(self, request: Request, cache: Cache) -> E:
        by, evaluation = request.get(BY), cache.call(self._read, request.without(BY), cache)
        evaluation = self.describe_sets(replace(evaluation, sets=find_sets(evaluation, by)))
        offers = () if by or evaluation.sets else self.offer_sets(evaluation)
        return with_notices(evaluation, *offers)

    def _scored(self, request: Request, cache: Cache) -> E:
        return scored(cache.call(self._split, request, cache))

    def _grouped(self, request: Request, cache: Cache) -> E:
        evaluation = cache.call(self._scored, request.without(GROUP_RUNS), cache)
        groups = runs.groups_of(evaluation.system_names, request, self.system_slots[:1])
        return runs.grouped(evaluation, groups, is_asked=request.get(GROUP_RUNS))

    def _clustered(self, request: Request, cache: Cache) -> E:
        evaluation = cache.call(self._grouped, request.without(CLUSTER), cache)
        if any(reading.removed for reading in evaluation.readings):
            evaluation = with_notices(evaluation, *self._raw_scores(evaluation, request, cache))
        return clustered(evaluation, request.get(CLUSTER), self.document_columns)

    def _raw_scores(self, cleaned: E, request: Request, cache: Cache) -> Iterator[Notice]:
        """Report the first metric with the markup left in, which is how other tools score it."""
        request = request.without(CLUSTER).with_option(KEEP_MARKUP, True)
        try:
            raw = cache.call(self._grouped, request, cache)
        except InputError:  # Labels with markup may be no labels at all.
            return
        remedy = SetOption(KEEP_MARKUP.name, True)
        for name, before, after in zip(
            raw.system_names, raw.measures(), cleaned.measures(), strict=True
        ):
            if before.value() != after.value():
                statement = f"{before.title} was computed after removing markup from the texts."
                evidence = f"with the markup, it would be {figure(before.value(), before.digits)}"
                yield notice_about(name, "raw-score", statement, remedy, evidence=evidence)


def row_by_row(card: Callable[[Focus[E], int], Card]) -> MakeCards[E]:
    """Turn a function that makes one row's card into one that makes the cards of several rows."""
    return lambda focus, rows: [card(focus, row) for row in rows]
