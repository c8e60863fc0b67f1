"""The ranking task's input files and options."""

from nlpeval.core.options import Integer, ManyOf, Slot
from nlpeval.tasks.ranking.measures import parse_measure

DEFAULT_METRICS = ("mrr@10", "ndcg@10", "map", "recall@1000")
_MORE_METRICS = ("precision@10", "success@1", "success@10", "recall@100", "judged@10")

QRELS = Slot(
    name="qrels", label="Qrels", help="The relevance judgements: query, 0, document, grade."
)
RUNS = Slot(name="runs", label="Runs", help="One run per system, in TREC or MS MARCO format.")
QUERIES = Slot(
    name="queries",
    label="Queries",
    help="The query texts, for display and slices. Each line has an id, a tab and a text.",
    required=False,
    positional=False,
)
COLLECTION = Slot(
    name="collection",
    label="Collection",
    help=(
        "The passage texts, for display only. Each line has an id, a tab and a text. If the file "
        "is too large to upload, pass it to the command that opens the dashboard."
    ),
    required=False,
    positional=False,
    is_only_shown=True,
)
RANKING_MEASURES = ManyOf(
    name="metrics",
    label="Metrics",
    help="The ranking metrics. Add @k for a rank cut-off, as in ndcg@20.",
    flags=("--metric", "-m"),
    default=(),
    unset=f"{', '.join(DEFAULT_METRICS)}, to the depth of the shallowest run",
    usual=lambda: {key: parse_measure(key).title() for key in DEFAULT_METRICS + _MORE_METRICS},
)
RELEVANCE_LEVEL = Integer[int | None](
    name="relevance_level",
    label="Relevant from grade",
    help="The lowest grade that counts as relevant.",
    default=None,
    unset="1, or 2 for TREC DL passages",
    least=1,
)
