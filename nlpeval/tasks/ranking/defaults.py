"""Choosing the relevance level and the metrics, if the user has not."""

from collections import Counter
from collections.abc import Mapping, Sequence

from nlpeval.core.notices import InputError, Notice, SetOption, warning
from nlpeval.tasks.ranking.arguments import DEFAULT_METRICS, RANKING_MEASURES, RELEVANCE_LEVEL
from nlpeval.tasks.ranking.measures import RankingMeasure, parse_measure
from nlpeval.tasks.ranking.notices import ResultsByQuery
from nlpeval.tasks.ranking.reading.trec import Qrels
from nlpeval.utils.wording import counted

# In these qrels, grade 1 means "related, but does not answer the query". They are recognised by
# their numbers of judgements with grades 0, 1, 2 and 3, which ir_datasets publishes.
_LEVEL_2_QRELS = {
    (5_158, 1_601, 1_804, 697): "TREC Deep Learning 2019",
    (7_780, 1_940, 1_020, 646): "TREC Deep Learning 2020",
    (4_338, 3_063, 2_341, 1_086): "TREC Deep Learning 2021",
    (286_459, 52_218, 46_080, 1_659): "TREC Deep Learning 2022",
    (13_866, 4_372, 2_259, 1_830): "TREC Deep Learning 2023",
    (2_462, 810, 634, 350): "DL-HARD",
}


def choose_relevance_level(qrels: Qrels, chosen: int | None) -> tuple[int, list[Notice]]:
    """Return the lowest grade that counts as relevant, and any notice about it."""
    if chosen is not None and chosen < 1:
        raise InputError("The relevance level must be 1 or higher.")
    counts = Counter(grade for grades in qrels.grades.values() for grade in grades.values())
    if (chosen or 1) > max(counts):
        message = f"No document has grade {chosen or 1} or higher, so nothing counts as relevant."
        return chosen or 1, [warning("relevance-level", message, SetOption(RELEVANCE_LEVEL.name))]
    if chosen is not None:
        return chosen, []
    if track := _LEVEL_2_QRELS.get((counts[0], counts[1], counts[2], counts[3])):
        message = (
            f"These are the passage qrels of {track}, so only grades 2 and 3 count as relevant, "
            "as in its official results. nDCG uses all grades."
        )
        return 2, [Notice("relevance-level", message)]
    if max(counts) != 3:
        return 1, []
    message = (
        "Grade 1 counts as relevant. If these qrels use the scale of TREC Deep Learning passages, "
        "use relevance level 2. nDCG is the same either way."
    )
    return 1, [Notice("relevance-level", message, remedy=SetOption(RELEVANCE_LEVEL.name, 2))]


def choose_measures(
    chosen: Sequence[str], runs: Mapping[str, ResultsByQuery]
) -> tuple[dict[str, RankingMeasure], list[Notice]]:
    """Return the measures by key. The defaults stop at the depth of the shallowest run."""
    measures = {key.strip().lower(): parse_measure(key) for key in chosen or DEFAULT_METRICS}
    depths = {name: max(q.judged.returned for q in run.values()) for name, run in runs.items()}
    shallowest = min(depths, key=depths.__getitem__)
    if chosen or (depth := depths[shallowest]) == max(depths.values()):
        return measures, []
    cut = [RankingMeasure(each.name, min(depth, each.k)) for each in measures.values()]
    message = (
        f"{shallowest} has at most {counted(depth, 'result')} for a query, and another run has "
        f"{max(depths.values()):,}. To compare them fairly, the default metrics stop at rank "
        f"{depth:,}. Metrics that you choose are not cut off."
    )
    notice = Notice("run-depth", message, remedy=SetOption(RANKING_MEASURES.name))
    return {each.name + each.cut_off: each for each in cut}, [notice]
