"""The declaration of the `rank` task."""

from nlpeval.core.task import Sample
from nlpeval.inputs.tables.roles import role_names
from nlpeval.tasks.common.clusters import CONVERSATIONS
from nlpeval.tasks.common.pages import MS_MARCO
from nlpeval.tasks.ranking import sections
from nlpeval.tasks.ranking.arguments import (
    COLLECTION,
    QRELS,
    QUERIES,
    RANKING_MEASURES,
    RELEVANCE_LEVEL,
    RUNS,
)
from nlpeval.tasks.ranking.reading.fields import QRELS_ROLES, RUN_ROLES
from nlpeval.tasks.ranking.scoring import evaluate, read_gold
from nlpeval.tasks.scoring_task import ScoringTask

_SAMPLE = Sample(
    description=(
        "60 queries on 253 passages, model-written and model-labelled, ranked by BM25 and "
        "re-ranked by a real cross-encoder."
    ),
    files={
        QRELS.name: ["ranking/qrels.txt"],
        RUNS.name: ["ranking/bm25.txt", "ranking/cross-encoder.txt"],
        QUERIES.name: ["ranking/queries.tsv"],
        COLLECTION.name: ["ranking/collection.tsv"],
    },
)

RANKING = ScoringTask(
    name="rank",
    title="Passage ranking",
    help="Score passage rankings.",
    page=MS_MARCO,
    slots=[QRELS, QUERIES, COLLECTION],
    system_slots=[RUNS],
    options=[RANKING_MEASURES, RELEVANCE_LEVEL],
    roles=role_names([*QRELS_ROLES, *RUN_ROLES]),
    samples=[_SAMPLE],
    gold_ids=lambda request, cache: list(read_gold(request, cache).grades),
    evaluate=evaluate,
    tabs=[sections.FIRST_RELEVANT_RANK],
    cards=sections.cards,
    document_columns=CONVERSATIONS,  # Here, `doc_id` is a result and not a group of queries.
)
