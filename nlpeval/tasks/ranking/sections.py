"""How rankings are shown: their cards, and where the first relevant result stands."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from html import escape

from nlpeval.analysis.focus import Focus
from nlpeval.core.evaluation import System
from nlpeval.core.wording import counted
from nlpeval.reporting.cards import Card, Line
from nlpeval.reporting.examples import carded_systems, output_line
from nlpeval.reporting.marks import Markup
from nlpeval.reporting.sections import Section, Tab
from nlpeval.reporting.tabs.slices import share_bars
from nlpeval.tasks.ranking.collection import read_texts
from nlpeval.tasks.ranking.scoring import FIRST_RELEVANT, RankingEvaluation

RankingFocus = Focus[RankingEvaluation]


def cards(focus: RankingFocus, rows: Sequence[int]) -> list[Card]:
    """Only these rows' passages are read from the collection, and in one pass."""
    evaluation, passages = focus.evaluation, {}
    if (collection := evaluation.collection) is not None:
        runs = [evaluation.runs[system.name] for system in carded_systems(focus)]
        wanted = frozenset(name for run in runs for row in rows for name in run.queries[row].top)
        passages = evaluation.memo(("passages", wanted), lambda: read_texts(collection, wanted))
    return [_card(focus, row, passages) for row in rows]


def _card(focus: RankingFocus, row: int, passages: Mapping[str, str]) -> Card:
    evaluation, systems = focus.evaluation, carded_systems(focus)
    grades = evaluation.qrels.grades[evaluation.ids[row]]

    def first_relevant(system: System) -> str:
        rank = system.outputs[FIRST_RELEVANT][row]
        return "finds nothing relevant" if rank is None else f"first relevant at rank {rank}"

    def top_results(system: System) -> Line:
        top = evaluation.runs[system.name].queries[row].top
        results = [(passages.get(document, document), grades.get(document)) for document in top]
        return Line(f"top results of {system.name}", ranked_list(results))

    return Card(
        title=evaluation.inputs[row] or f"Query {evaluation.ids[row]}",
        lines=[output_line(focus, system, row, first_relevant(system)) for system in systems],
        folded=list(map(top_results, systems)),
    )


def ranked_list(results: Sequence[tuple[str, int | None]]) -> Markup:
    """Each result's text, with its grade unless it is unjudged."""
    items = "".join(f"<li>{_badge(grade)}{escape(text)}</li>" for text, grade in results)
    return Markup(f'<ol class="nl-ranking">{items}</ol>')


def _badge(grade: int | None) -> str:
    if grade is None:
        return '<span class="nl-chip nl-unjudged">unjudged</span>'
    return f'<span class="nl-chip nl-{"matched" if grade > 0 else "zero"}">grade {grade}</span>'


def _first_relevant(focus: RankingFocus) -> list[Section]:
    ranks = focus.system.outputs[FIRST_RELEVANT]
    answer = (
        f"{focus.system.name} puts a relevant passage first for {ranks.count(1):,} of "
        f"{counted(len(ranks), 'query')}, and finds none for {ranks.count(None):,}."
    )
    return [replace(share_bars(focus, FIRST_RELEVANT, title="First relevant rank"), answer=answer)]


FIRST_RELEVANT_RANK = Tab(
    name="first-relevant", title="First relevant rank", sections=_first_relevant
)
