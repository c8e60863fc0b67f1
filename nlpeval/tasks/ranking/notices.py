"""Checks that a run matches the qrels, and notices about things that affect its score."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from statistics import fmean

from nlpeval.core.notices import Alternative, InputError, Notice, notice_about, warning_about
from nlpeval.inputs.questions import question
from nlpeval.inputs.tables.roles import choosing
from nlpeval.tasks.ranking.judging import SHOWN, QueryResults
from nlpeval.tasks.ranking.measures import Judged, RankingMeasure
from nlpeval.tasks.ranking.reading.fields import DOCUMENT, QUERY
from nlpeval.tasks.ranking.reading.order import reversing
from nlpeval.tasks.ranking.reading.trec import Qrels, TrecRun
from nlpeval.utils.wording import counted, listed

ResultsByQuery = Mapping[str, QueryResults]  # Has every query of the qrels.

_MIN_JUDGED_QUERIES = 0.02  # The share of queries that must have a judged result.
_MIN_RESULTS = 20  # With fewer, a weak system may well return no judged document.
_REVERSED_GAIN = 1.5  # The factor by which a reversed run must beat the run to raise a question.
_SIGN_TEST_Z = 2.5


def check_run(name: str, run: TrecRun, qrels: Qrels, queries: ResultsByQuery) -> list[Notice]:
    """Return the run's notices that do not depend on the metrics or the relevance level."""
    notices = [*run.sample.notices, *_check_queries(name, run, qrels)]
    notices += _check_documents(name, run, qrels, queries)
    if not any(notice.choices for notice in notices):  # One question about a run is enough.
        notices += _check_direction(name, run, queries)
    if any(query.ties_in_float32 for query in queries.values()):
        statement = (
            "some scores differ only in float64 precision, which is used here. pytrec_eval and "
            "trec_eval 9 use float32, and would treat them as ties."
        )
        notices.append(notice_about(name, "float32-ties", statement))
    shown = sum(len(query.top) for query in queries.values())
    judged = sum(rank <= SHOWN for query in queries.values() for rank, _ in query.judged.results)
    if judged < 0.95 * shown:
        statement = "results that are not in the qrels count as not relevant."
        evidence = f"{1 - judged / shown:.0%} of the top {SHOWN}"
        notices.append(notice_about(name, "unjudged-results", statement, evidence=evidence))
    return notices


def _check_queries(name: str, run: TrecRun, qrels: Qrels) -> Iterator[Notice]:
    """Report the queries that only the run or only the qrels have."""
    total = len(qrels.grades)
    extra = [query for query in run.rankings if query not in qrels.grades]
    missing = [query for query in qrels.grades if query not in run.rankings]
    if len(missing) == total:
        raise InputError(
            f"{name}: none of its queries ({listed(extra, 2)}) is in the qrels "
            f"({listed(missing, 2)}). Check that both files are for the same test set.",
            choosing(run.sample, QUERY) if run.sample.free_columns() else None,
        )
    evidence = (
        f"the run has {total - len(missing):,} of the {total:,} judged queries, "
        f"and lacks {listed(missing, 3)}"
    )
    lacks_most = 2 * len(missing) > total
    if lacks_most and 2 * len(extra) > len(run.rankings):
        statement = "most of its queries are not in the qrels. Are both for the same test set?"
        evidence += f"; it has {listed(extra, 3)} instead"
        yield question(name, "missing-queries", statement, evidence=evidence)
    elif missing:
        hint = " Are these the qrels of a larger set?" if lacks_most else ""
        statement = f"queries that are in the qrels but not in the run score 0.{hint}"
        yield warning_about(name, "missing-queries", statement, evidence=evidence)
    if extra:
        statement, count = "queries without judgements were left out.", counted(len(extra), "query")
        yield notice_about(name, "unjudged-queries", statement, evidence=count)


def _check_documents(
    name: str, run: TrecRun, qrels: Qrels, queries: ResultsByQuery
) -> Iterator[Notice]:
    """Question the document ids if almost none of the run's results are in the qrels."""
    answered = [query for query in queries if queries[query].top]
    unjudged = [query for query in answered if not queries[query].judged.results]
    if (judged := len(answered) - len(unjudged)) > _MIN_JUDGED_QUERIES * len(answered):
        return
    statement = (
        "almost none of its documents is in the qrels. Check that both files use the same "
        "document ids, from the same collection."
    )
    query = unjudged[0]
    evidence = (
        f"{judged:,} of {counted(len(answered), 'query')} with a judged result; query {query} has "
        f"{listed(queries[query].top[:2])}, and the qrels {listed(list(qrels.grades[query])[:2])}"
    )
    remedy = choosing(run.sample, DOCUMENT) if run.sample.free_columns() else None
    if sum(each.judged.returned for each in queries.values()) < _MIN_RESULTS:
        yield warning_about(name, "unknown-documents", statement, remedy, evidence=evidence)
    else:
        answers = [Alternative("Use another column as the document", remedy)] if remedy else []
        yield question(name, "unknown-documents", statement, *answers, evidence=evidence)


def _check_direction(name: str, run: TrecRun, queries: ResultsByQuery) -> Iterator[Notice]:
    """Ask if the run scores far better in reverse order, which even a weak system does not."""
    ndcg = RankingMeasure("ndcg", 10)
    pairs = [(ndcg.score(q.judged), ndcg.score(_reversed(q.judged))) for q in queries.values()]
    forwards, backwards = map(fmean, zip(*pairs, strict=True))
    signs = [1 if back > forth else -1 for forth, back in pairs if back != forth]
    if backwards <= _REVERSED_GAIN * forwards or sum(signs) < _SIGN_TEST_Z * math.sqrt(len(signs)):
        return
    statement = "the results score far better in reverse order. Are its scores really distances?"
    evidence = f"{ndcg.title()} {backwards:.4f} instead of {forwards:.4f}"
    if reversal := reversing(run.sample):
        yield question(name, "backwards-run", statement, reversal, evidence=evidence)
    else:
        yield warning_about(name, "backwards-run", statement, evidence=evidence)


def _reversed(query: Judged) -> Judged:
    last = max([query.returned, *(rank for rank, _ in query.results)])  # Ranks may have gaps.
    return replace(query, results=[(last + 1 - rank, grade) for rank, grade in query.results[::-1]])


def tie_notices(
    name: str, queries: ResultsByQuery, measure: RankingMeasure, level: int
) -> Iterator[Notice]:
    """Report tied scores, with the metric's range over all the ways to break the ties."""
    if tied := sum(query.worst_and_best is not None for query in queries.values()):
        extremes = (query.worst_and_best or [query.judged] * 2 for query in queries.values())
        low, high = (_mean(measure, each, level) for each in zip(*extremes, strict=True))
        others = f"{measure.title()} {low}" + ("" if low == high else f" to {high}")
        statement = (
            "some judged results tie in score. As in trec_eval, "
            "the document with the higher id is ranked first."
        )
        evidence = f"in {counted(tied, 'query')}; other ways to break the ties give {others}"
        yield notice_about(name, "tied-scores", statement, evidence=evidence)


def self_retrieval_notices(
    name: str, queries: ResultsByQuery, qrels: Qrels, measure: RankingMeasure, level: int
) -> Iterator[Notice]:
    """Report queries that retrieve themselves, as in ArguAna, whose queries are documents too."""
    own_ranks = {
        query: results.own_rank
        for query, results in queries.items()
        if results.own_rank is not None and qrels.grades[query].get(query, 0) < 1
    }
    # A numeric query id can equal a document id by chance, but then it is seldom ranked first.
    firsts = sum(rank == 1 for rank in own_ranks.values())
    are_mostly_first = firsts > max(1, sum(bool(query.top) for query in queries.values()) / 2)
    if all(map(str.isdecimal, own_ranks)) and not are_mostly_first:
        return
    without = _mean(measure, map(_without_own_document, queries.values()), level)
    statement = (
        "some queries retrieve themselves: a result has the same id as its query. These results "
        "are scored here, but BEIR removes them."
    )
    count = f"{len(own_ranks):,} of {len(queries):,}"
    evidence = f"{count}; without these results, {measure.title()} is {without}"
    yield notice_about(name, "self-retrieval", statement, evidence=evidence)


def _without_own_document(query: QueryResults) -> Judged:
    if (dropped := query.own_rank) is None:
        return query.judged
    others = [(rank, grade) for rank, grade in query.judged.results if rank != dropped]
    results = [(rank - (rank > dropped), grade) for rank, grade in others]
    return replace(query.judged, results=results, returned=query.judged.returned - 1)


def _mean(measure: RankingMeasure, queries: Iterable[Judged], level: int) -> str:
    return f"{fmean(measure.score(replace(query, level=level)) for query in queries):.4f}"
