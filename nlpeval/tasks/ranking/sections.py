"""The example cards of the ranking task, and its tab on the rank of the first relevant result."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate

from nlpeval.analysis.focus import Focus
from nlpeval.core.evaluation import System
from nlpeval.metrics.common.explanation import Explanation
from nlpeval.reporting.examples import carded_systems, output_line, with_score
from nlpeval.reporting.html.cards import Card, Line
from nlpeval.reporting.html.marks import Markup, chips
from nlpeval.reporting.sections import Section, Tab
from nlpeval.reporting.tabs.slices import share_bars
from nlpeval.tasks.ranking.explained import explain_ranking
from nlpeval.tasks.ranking.judging import QueryResults
from nlpeval.tasks.ranking.reading.collection import read_texts
from nlpeval.tasks.ranking.scoring import FIRST_RELEVANT, RankingEvaluation
from nlpeval.utils.wording import counted

RankingFocus = Focus[RankingEvaluation]
# A card shows this many results unfolded, or fewer if their texts pass this length.
_UNFOLDED_RESULTS, _UNFOLDED_CHARACTERS = 3, 400


def cards(focus: RankingFocus, rows: Sequence[int]) -> list[Card]:
    """Return a card for each of these queries. Their passages are read in one pass."""
    evaluation, passages = focus.evaluation, {}
    if evaluation.collection:
        results = (_results(focus, row, system) for row in rows for system in carded_systems(focus))
        wanted = frozenset(name for each in results for name in each.top)
        passages = evaluation.cache.get(wanted, partial(read_texts, evaluation.collection, wanted))
    return [_card(focus, row, passages) for row in rows]


def _results(focus: RankingFocus, row: int, system: System) -> QueryResults:
    return focus.evaluation.runs[system.read_as][focus.evaluation.ids[row]]


def _card(focus: RankingFocus, row: int, passages: Mapping[str, str]) -> Card:
    query, level = focus.evaluation.ids[row], focus.evaluation.level
    grades, lines, folded = focus.evaluation.qrels.grades[query], [], []

    def top(system: System) -> list[tuple[str, int | None]]:
        return [(passages.get(d, d), grades.get(d)) for d in _results(focus, row, system).top]

    def work_out(system: System) -> Explanation:
        judged = replace(_results(focus, row, system).judged, level=level)
        return explain_ranking(focus.metric, judged)

    for system in carded_systems(focus):
        rank = system.outputs[FIRST_RELEVANT][row]
        verdict = "no relevant result" if rank is None else f"first relevant result at rank {rank}"
        strip = chips((_kind(g, level), "?" if g is None else str(g)) for _, g in top(system))
        aside = with_score(verdict, focus, system, row)
        lines.append(output_line(focus, system, row, strip, aside))
        folded.append(Line(f"top results of {system.name}", ranked_list(top(system), level)))
    if first := top(focus.system)[:_UNFOLDED_RESULTS]:
        ends = accumulate(len(text) for text, _ in first)
        first = first[: 1 + sum(end < _UNFOLDED_CHARACTERS for end in ends)]
        lines.append(Line(f"first results of {focus.system.name}", ranked_list(first, level)))
    title = focus.evaluation.inputs[row] or f"Query {query}"
    return Card(title=title, lines=lines, folded=folded, work_out=work_out)


def ranked_list(results: Sequence[tuple[str, int | None]], level: int = 1) -> Markup:
    """Return an HTML list of the results' texts, each with a badge for its grade."""
    items = []
    for text, grade in results:
        badge = chips([(_kind(grade, level), "unjudged" if grade is None else f"grade {grade}")])
        items.append(Markup("<li>{} <bdi>{}</bdi></li>").format(badge, text))
    return Markup('<ol class="nl-ranking">{}</ol>').format(Markup().join(items))


def _kind(grade: int | None, level: int) -> str:
    """Return the style of the badge for a grade."""
    if grade is None:
        return "unjudged"
    return "matched" if grade >= level else "zero"


def _first_relevant(focus: RankingFocus) -> list[Section]:
    ranks = [focus.system.outputs[FIRST_RELEVANT][row] for row in focus.rows]
    answer = (
        f"{focus.system.name} ranks a relevant passage first for {ranks.count(1):,} of "
        f"{counted(len(ranks), 'query')}. It retrieves no relevant passage for "
        f"{counted(ranks.count(None), 'query')}."
    )
    return [replace(share_bars(focus, FIRST_RELEVANT, title="First relevant rank"), answer=answer)]


FIRST_RELEVANT_RANK = Tab(
    name="first-relevant", title="First relevant rank", sections=_first_relevant
)
