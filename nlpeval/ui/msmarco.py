"""MS MARCO's three tasks: their inputs, and the ranking task's own views."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import streamlit as st

from nlpeval.core.wording import counted
from nlpeval.reporting import marks
from nlpeval.tasks.keyphrases import scoring as keyphrases
from nlpeval.tasks.qna import scoring as qna
from nlpeval.tasks.ranking import scoring as ranking
from nlpeval.tasks.ranking.collection import read_texts
from nlpeval.ui import data, page, samples
from nlpeval.ui.analysis import analyse
from nlpeval.ui.data import Slot
from nlpeval.ui.examples import View
from nlpeval.ui.slices import share_bars

_MORE_MEASURES = ("precision@10", "success@1", "success@10", "recall@100", "judged@10")
_RANKING = (
    Slot("qrels", "Qrels", "query, 0, document, grade"),
    Slot(
        "runs",
        "Runs",
        "TREC's or MS MARCO's layout, gzipped or not. The first is the baseline.",
        several=True,
    ),
    Slot("queries", "Queries", "id, tab, text", required=False),
    Slot(
        "collection",
        "Collection",
        "id, tab, text. For the whole of MS MARCO, start with: nlpeval rank … --collection FILE "
        "--open",
        required=False,
    ),
)


def passage_ranking(beside: Any) -> None:
    given = data.choose("rank", _RANKING, {"Sample": samples.RANKING}, beside=beside)
    default = list(given.setting("metrics", ranking.DEFAULT_MEASURES))
    with page.toolbar():
        options = list(dict.fromkeys([*default, *ranking.DEFAULT_MEASURES, *_MORE_MEASURES]))
        measures = st.multiselect(
            "Measures",
            options,
            default,
            key=f"{given.place}:measures",
            accept_new_options=True,
            help="Type any other cut-off, as in `ndcg@20`.",
            **page.KEPT,
        )
        level = st.number_input(
            "Relevant from grade",
            1,
            value=given.setting("relevance_level", 1),
            key=f"{given.place}:level",
            width=170,
            **page.KEPT,
        )
    loaded = given.cached(
        "load",
        lambda: ranking.load(given.one("qrels"), given.files["runs"], given.optional("queries")),
    )
    evaluation = given.cached((*measures, level), lambda: loaded.evaluate(measures, int(level)))
    analyse(
        evaluation,
        given,
        {"First relevant rank": _first_relevant},
        partial(_rankings, loaded),
    )


def _first_relevant(view: View) -> None:
    ranks = view.system.outputs[ranking.FIRST_RELEVANT]
    page.lead(
        f"{view.system.name} puts a relevant passage first for {ranks.count(1):,} of "
        f"{counted(len(ranks), 'query')}, and finds none for {ranks.count(None):,}."
    )
    share_bars(view, ranking.FIRST_RELEVANT)


def _rankings(loaded: ranking.Retrieval, view: View, row: int) -> Iterator[tuple[str, str]]:
    """Two runs' top results side by side. Only these passages are read from the collection."""
    systems, query = view.evaluation.systems, loaded.ids[row]
    names = dict.fromkeys(systems[number].name for number in (view.method.baseline, view.rival))
    tops = {name: loaded.top(name, row) for name in names}
    wanted, collection = (
        [document for top in tops.values() for document in top],
        view.given.optional("collection"),
    )
    texts = (
        view.evaluation.memo(("passages", *wanted), lambda: read_texts(collection, wanted))
        if collection
        else {}
    )
    grades = loaded.grades[query]
    yield "query", loaded.queries[row] or query
    yield (
        "results",
        marks.rankings(
            {name: [(texts.get(d, d), grades.get(d)) for d in top] for name, top in tops.items()}
        ),
    )


def question_answering(beside: Any) -> None:
    slots = (
        Slot("references", "References", "The references layout, or a v1.1 or v2.1 data file."),
        Slot(
            "candidates",
            "Candidates",
            "JSON Lines of query_id and answers, a file for each system.",
            several=True,
        ),
    )
    given = data.choose("qna", slots, {"Sample": samples.QNA}, qna.ROLES, beside=beside)
    well_formed = beside.toggle(
        "Well-formed answers only",
        given.setting("well_formed", False),
        key=f"{given.place}:well-formed",
        **page.KEPT,
    )
    analyse(
        given.cached(
            well_formed,
            lambda: qna.evaluate(
                given.one("references"), given.files["candidates"], well_formed, given.columns
            ),
        ),
        given,
    )


def key_phrases(beside: Any) -> None:
    slots = (
        Slot("gold", "Gold phrases", "JSON Lines of url and KeyPhrases."),
        Slot(
            "predictions",
            "Predictions",
            "The same layout, best first; a file for each system.",
            several=True,
        ),
    )
    given = data.choose(
        "keyphrases", slots, {"Sample": samples.KEYPHRASES}, keyphrases.ROLES, beside=beside
    )
    analyse(
        given.cached(
            "load",
            lambda: keyphrases.evaluate(
                given.one("gold"), given.files["predictions"], given.columns
            ),
        ),
        given,
    )
