"""How rankings are shown: their cards, and where the first relevant result stands."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from html import escape
from itertools import accumulate

from nlpeval.analysis.focus import Focus
from nlpeval.core.evaluation import System
from nlpeval.core.explanation import Explanation
from nlpeval.reporting.examples import carded_systems, output_line, with_score
from nlpeval.reporting.html.cards import Card, Line
from nlpeval.reporting.html.marks import Markup, chips
from nlpeval.reporting.sections import Section, Tab
from nlpeval.reporting.tabs.slices import share_bars
from nlpeval.tasks.ranking.collection import read_texts
from nlpeval.tasks.ranking.explained import explain_ranking
from nlpeval.tasks.ranking.scoring import FIRST_RELEVANT, RankingEvaluation
from nlpeval.utils.wording import counted

RankingFocus = Focus[RankingEvaluation]
# The first results of the system in focus are in view: so many, until they pass this length.
_IN_VIEW, _CHARACTERS_IN_VIEW = 3, 400


def cards(focus: RankingFocus, rows: Sequence[int]) -> list[Card]:
    """Only these rows' passages are read from the collection, and in one pass."""
    evaluation, passages = focus.evaluation, {}
    if (collection := evaluation.collection) is not None:
        runs = [evaluation.runs[system.read_as] for system in carded_systems(focus)]
        wanted = frozenset(name for run in runs for row in rows for name in run.queries[row].top)
        passages = evaluation.cache.get(
            ("passages", wanted), lambda: read_texts(collection, wanted)
        )
    return [_card(focus, row, passages) for row in rows]


def _card(focus: RankingFocus, row: int, passages: Mapping[str, str]) -> Card:
    evaluation, systems = focus.evaluation, carded_systems(focus)
    grades, level = evaluation.qrels.grades[evaluation.ids[row]], evaluation.level

    def top(system: System) -> list[tuple[str, int | None]]:
        documents = evaluation.runs[system.read_as].queries[row].top
        return [(passages.get(name, name), grades.get(name)) for name in documents]

    def grades_in_order(system: System) -> Line:
        rank = system.outputs[FIRST_RELEVANT][row]
        verdict = "finds nothing relevant" if rank is None else f"first relevant at rank {rank}"
        strip = chips(
            (_kind(grade, level), "?" if grade is None else str(grade)) for _, grade in top(system)
        )
        return output_line(focus, system, row, strip, with_score(verdict, focus, system, row))

    lines = list(map(grades_in_order, systems))
    if first := _in_view(top(focus.system)):
        lines.append(Line(f"first results of {focus.system.name}", ranked_list(first, level)))
    return Card(
        title=evaluation.inputs[row] or f"Query {evaluation.ids[row]}",
        lines=lines,
        folded=[
            Line(f"top results of {each.name}", ranked_list(top(each), level)) for each in systems
        ],
        work_out=partial(_work_out, focus, row),
    )


def _work_out(focus: RankingFocus, row: int, system: System) -> Explanation:
    judged = focus.evaluation.runs[system.read_as].queries[row].judged
    return explain_ranking(focus.metric, replace(judged, level=focus.evaluation.level))


def _in_view(results: Sequence[tuple[str, int | None]]) -> Sequence[tuple[str, int | None]]:
    ends = accumulate(len(text) for text, _ in results[:_IN_VIEW])
    return results[: min(_IN_VIEW, 1 + sum(end < _CHARACTERS_IN_VIEW for end in ends))]


def ranked_list(results: Sequence[tuple[str, int | None]], level: int = 1) -> Markup:
    """Each result's text, with its grade unless it is unjudged."""
    items = "".join(
        f"<li>{_badge(grade, level)} <bdi>{escape(text)}</bdi></li>" for text, grade in results
    )
    return Markup(f'<ol class="nl-ranking">{items}</ol>')


def _badge(grade: int | None, level: int) -> str:
    return chips([(_kind(grade, level), "unjudged" if grade is None else f"grade {grade}")])


def _kind(grade: int | None, level: int) -> str:
    if grade is None:
        return "unjudged"
    return "matched" if grade >= level else "zero"


def _first_relevant(focus: RankingFocus) -> list[Section]:
    ranks = [focus.system.outputs[FIRST_RELEVANT][row] for row in focus.rows]
    answer = (
        f"{focus.system.name} puts a relevant passage first for {ranks.count(1):,} of "
        f"{counted(len(ranks), 'query')}, and finds none for {ranks.count(None):,}."
    )
    return [replace(share_bars(focus, FIRST_RELEVANT, title="First relevant rank"), answer=answer)]


FIRST_RELEVANT_RANK = Tab(
    name="first-relevant", title="First relevant rank", sections=_first_relevant
)
