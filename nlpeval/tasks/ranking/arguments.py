"""The task's files and options."""

from nlpeval.core.options import Integer, ManyOf, Slot
from nlpeval.tasks.ranking.measures import parse_measure

DEFAULT_METRICS = ("mrr@10", "ndcg@10", "map", "recall@1000")
_MORE_MEASURES = ("precision@10", "success@1", "success@10", "recall@100", "judged@10")

QRELS = Slot(
    name="qrels", label="Qrels", help="The relevance judgements: query, 0, document, grade."
)
RUNS = Slot(
    name="runs",
    label="Runs",
    help="For each system, a run in TREC's or MS MARCO's layout, gzipped or not.",
)
QUERIES = Slot(
    name="queries",
    label="Queries",
    help="The queries' texts, to show and to slice by: id, tab, text.",
    required=False,
    positional=False,
)
COLLECTION = Slot(
    name="collection",
    label="Collection",
    help=(
        "The passages' texts, for the dashboard to show: id, tab, text. If it is too large to "
        "upload, open the dashboard on it from the command line."
    ),
    required=False,
    positional=False,
    is_only_shown=True,
)
RANKING_MEASURES = ManyOf(
    name="metrics",
    label="Metrics",
    help="Any cut-off may follow a name, as in ndcg@20.",
    flags=("--metric", "-m"),
    default=(),
    unset=f"{', '.join(DEFAULT_METRICS)}, to the depth of the shallowest run",
    usual=lambda: {key: parse_measure(key).title for key in (*DEFAULT_METRICS, *_MORE_MEASURES)},
)
RELEVANCE_LEVEL = Integer[int | None](
    name="relevance_level",
    label="Relevant from grade",
    help="The lowest grade that counts as relevant.",
    default=None,
    unset="1, or 2 for TREC DL passages",
    least=1,
)
