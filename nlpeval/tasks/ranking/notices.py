"""Notices and questions about a run's scores."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from statistics import fmean

from nlpeval.core.notices import Notice, notice_about, warning_about
from nlpeval.core.questions import question
from nlpeval.tasks.ranking.judging import SHOWN, JudgedRun
from nlpeval.tasks.ranking.measures import Judged, RankingMeasure, parse_measure
from nlpeval.tasks.ranking.trec import Qrels
from nlpeval.utils.wording import counted

_FAR_BETTER = 1.5  # Times the score.
_BEYOND_CHANCE = 2.5  # Standard deviations of a sign test over the queries.


def _mean(measure: RankingMeasure, queries: Iterable[Judged], level: int) -> str:
    return f"{fmean(measure.score(replace(query, level=level)) for query in queries):.4f}"


def tie_notices(name: str, run: JudgedRun, measure: RankingMeasure, level: int) -> Iterator[Notice]:
    if tied := sum(query.worst_and_best is not None for query in run.queries):
        extremes = (query.worst_and_best or (query.judged, query.judged) for query in run.queries)
        low, high = (_mean(measure, queries, level) for queries in zip(*extremes, strict=True))
        others = f"the same {measure.title}" if low == high else f"{measure.title} {low} to {high}"
        yield notice_about(
            name,
            "tied-scores",
            "judged results tie in score. As in trec_eval, the later id goes first.",
            evidence=f"in {counted(tied, 'query')}, where other orders give {others}",
        )
    if any(query.ties_in_float32 for query in run.queries):
        yield notice_about(
            name,
            "float32-ties",
            "some scores differ only in float64, which is used here. pytrec_eval and trec_eval 9 "
            "use float32, and would treat them as ties.",
        )


def backwards_notices(name: str, run: JudgedRun) -> Iterator[Notice]:
    """Ask if the run scores far better in reverse order, which even a weak system does not."""
    if any(notice.choices for notice in run.notices):
        return  # Its order or its ids are in question already.
    title, score = parse_measure("ndcg@10")
    pairs = [(score(query.judged), score(_reversed(query.judged))) for query in run.queries]
    forwards, backwards = map(fmean, zip(*pairs, strict=True))
    signs = [1 if back > forth else -1 for forth, back in pairs if back != forth]
    if backwards <= _FAR_BETTER * forwards or sum(signs) < _BEYOND_CHANCE * math.sqrt(len(signs)):
        return
    statement = (
        "the results score far better in reverse order, as when scores are really distances."
    )
    evidence = f"{title} {backwards:.4f} against {forwards:.4f}"
    if run.reversal:
        yield question(name, "backwards-run", statement, run.reversal, evidence=evidence)
    else:
        yield warning_about(name, "backwards-run", statement, evidence=evidence)


def _reversed(query: Judged) -> Judged:
    last = max([query.returned, *(rank for rank, _ in query.results)])  # Ranks may have gaps.
    return replace(query, results=[(last + 1 - rank, grade) for rank, grade in query.results[::-1]])


def unjudged_notices(name: str, run: JudgedRun) -> Iterator[Notice]:
    shown = sum(len(query.top) for query in run.queries)
    judged = sum(rank <= SHOWN for query in run.queries for rank, _ in query.judged.results)
    if judged < 0.95 * shown:
        yield notice_about(
            name,
            "unjudged-results",
            "unjudged results count as not relevant.",
            evidence=f"{1 - judged / shown:.0%} of the top {SHOWN}",
        )


def self_retrieval_notices(
    name: str, run: JudgedRun, qrels: Qrels, measures: Sequence[RankingMeasure], level: int
) -> Iterator[Notice]:
    """Report queries that retrieve themselves, as in ArguAna, whose queries are documents too."""
    own_ranks = {
        query: results.own_rank
        for (query, grades), results in zip(qrels.grades.items(), run.queries, strict=True)
        if results.own_rank is not None and grades.get(query, 0) < 1
    }
    # Numbers coincide by chance, but then they seldom come first.
    firsts = sum(rank == 1 for rank in own_ranks.values())
    are_mostly_first = firsts > max(1, sum(bool(query.top) for query in run.queries) / 2)
    if all(map(str.isdecimal, own_ranks)) and not are_mostly_first:
        return
    measure = next((each for each in measures if each.title.startswith("nDCG")), measures[0])
    without = _mean(measure, (query.without_itself for query in run.queries), level)
    yield notice_about(
        name,
        "self-retrieval",
        "queries retrieve themselves. Such hits take up a rank here, as in trec_eval; BEIR drops "
        "them.",
        evidence=f"{len(own_ranks):,} of {len(run.queries):,}; without them, {measure.title} is "
        f"{without}",
    )
