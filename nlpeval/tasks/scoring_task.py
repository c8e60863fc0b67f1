"""A task that scores systems. It makes an `Evaluation`, and all the analyses come with that."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic

from nlpeval.analysis.estimates import SEED, TEST, Method
from nlpeval.analysis.focus import Focus
from nlpeval.core.evaluation import Sets
from nlpeval.core.notices import Notice
from nlpeval.core.options import ACCEPT, GROUP_RUNS, Option
from nlpeval.core.questions import ask
from nlpeval.core.request import Cache, Request
from nlpeval.core.task import Task
from nlpeval.formats.columns import Role
from nlpeval.reporting.cards import Card
from nlpeval.reporting.examples import plain_cards
from nlpeval.reporting.scores import Scores
from nlpeval.reporting.sections import Tab
from nlpeval.tasks import runs
from nlpeval.tasks.clusters import CLUSTER, DOCUMENTS, clustered
from nlpeval.tasks.copies import copy_warnings
from nlpeval.tasks.derived import E, afresh
from nlpeval.tasks.metadata import METADATA, with_metadata
from nlpeval.tasks.sets import BY, EvaluateRows, find_sets, in_sets, with_set_feature


@dataclass(frozen=True, kw_only=True, eq=False)
class ScoringTask(Task[Scores], Generic[E]):
    """Each step is given the request less what the later ones read, so those score nothing anew."""

    evaluate: Callable[[Request, Cache], E]
    tabs: Sequence[Tab[Focus[E]]] = ()  # Besides those that every evaluation has.
    cards: Callable[[Focus[E], Sequence[int]], list[Card]] = plain_cards
    document_columns: Role = DOCUMENTS  # Those that are resampled without being asked for.
    # Where systems can be columns of one table, and the evaluation keeps something for each by its
    # place: the evaluation with that of these places alone.
    keep_places: Callable[[E, Sequence[int]], E] = lambda evaluation, _: evaluation
    # Where a row's statistics or features depend on the other rows, as they do through a tokenizer.
    evaluate_rows: EvaluateRows[E] | None = None
    offer_sets: Callable[[E], Sequence[Notice]] = lambda _: ()  # If the rows look like several.

    def __post_init__(self) -> None:
        if self.slot(METADATA.name) is None:
            object.__setattr__(self, "slots", [*self.slots, METADATA])

    @property
    def all_options(self) -> Sequence[Option[Any]]:
        return (*super().all_options, BY, CLUSTER, GROUP_RUNS, TEST, SEED)

    def _run(self, request: Request, cache: Cache) -> Scores:
        method = Method(seed=request.get(SEED), test=request.get(TEST))
        evaluation = cache.call(self._clustered, request.without(SEED, TEST, ACCEPT), cache)
        ask(evaluation.notices, request)
        return Scores(
            evaluation=evaluation,
            seed=method.seed,
            test=method.test,
            task_tabs=self.tabs,
            task_cards=self.cards,
        )

    def _clustered(self, request: Request, cache: Cache) -> E:
        evaluation = cache.call(self._in_sets, request.without(CLUSTER), cache)
        return clustered(evaluation, request.get(CLUSTER), self.document_columns)

    def _in_sets(self, request: Request, cache: Cache) -> E:
        """Metadata can name the sets, yet each run is scored by set. So those steps come twice."""
        by = request.get(BY)
        if self.evaluate_rows is None:  # Else the task may put off scoring the whole.
            request = request.without(BY)
        pooled = cache.call(self._with_metadata, request, cache, None)
        if sets := find_sets(pooled, by):
            return with_set_feature(self._with_metadata(request, cache, sets))
        offers = () if by else self.offer_sets(pooled)
        return replace(pooled, sets=None, notices=[*pooled.notices, *offers])

    def _with_metadata(self, request: Request, cache: Cache, sets: Sets | None) -> E:
        evaluation = cache.call(self._with_runs_grouped, request.without(METADATA), cache, sets)
        return with_metadata(evaluation, request.files_in(METADATA))

    def _with_runs_grouped(self, request: Request, cache: Cache, sets: Sets | None) -> E:
        def by_set(whole: E) -> E:
            return in_sets(whole, sets, self.evaluate_rows) if sets else whole

        is_asked, request = request.get(GROUP_RUNS), request.without(GROUP_RUNS)
        whole = cache.call(self.evaluate, request, cache)
        evaluation = by_set(whole)
        notices = [*copy_warnings(whole, request), *evaluation.notices]
        groups = runs.groups_of(evaluation.system_names, request, self.system_slots[:1])
        if runs.has_runs(groups) and is_asked:
            firsts = by_set(self._of_first_runs(whole, groups, request, cache))
            return runs.with_means(firsts, replace(evaluation, notices=notices), groups)
        if runs.has_runs(groups):
            notices.append(runs.offer_notice(groups))
        elif is_asked:
            notices.append(runs.NOTHING_TO_GROUP)
        return replace(evaluation, notices=notices)

    def _of_first_runs(self, all_runs: E, groups: runs.Groups, request: Request, cache: Cache) -> E:
        """A task's own evaluation may look a system up by its name or its place."""
        if firsts := runs.first_runs(request, groups):
            return cache.call(self.evaluate, firsts, cache)
        all_runs = afresh(all_runs)
        places = {
            name: all_runs.system_names.index(run_names[0]) for name, run_names in groups.items()
        }
        systems = [replace(all_runs.systems[place], name=name) for name, place in places.items()]
        return replace(self.keep_places(all_runs, list(places.values())), systems=systems)
