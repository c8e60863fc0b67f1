"""The declaration of the `correlate` study, which compares metrics with human ratings.

It is in `tasks/` because it uses the tasks' code for resampling whole documents.
"""

from dataclasses import replace

import numpy as np

from nlpeval.analysis.uncertainty.differences import SEED, check_seed
from nlpeval.core.evaluation import Evaluation, System
from nlpeval.core.measure import mean_of
from nlpeval.core.options import Slot
from nlpeval.core.request import Request
from nlpeval.core.task import Sample
from nlpeval.inputs.schema import MARKUP_OPTIONS
from nlpeval.inputs.tables.roles import role_names
from nlpeval.metrics.options import LANG, TEXT_METRICS, TOKENIZE
from nlpeval.studies.correlation.answer_metrics import ANSWER_SPECS
from nlpeval.studies.correlation.directions import MetricsAndDirections
from nlpeval.studies.correlation.rated import default_metrics, rated_rows
from nlpeval.studies.correlation.reading.ratings import Ratings, read_ratings
from nlpeval.studies.correlation.reading.roles import ROLES
from nlpeval.studies.correlation.result import Correlations
from nlpeval.studies.study import COMPARE_METRICS, COMPARED_METRICS, Study
from nlpeval.tasks.common.clusters import CLUSTER, DOCUMENTS, clustered
from nlpeval.utils.arrays import Ints
from nlpeval.utils.cache import Cache

TABLE = Slot(
    name="table",
    label="Rated table",
    help="Columns: system, segment, reference, candidate, score. Other numeric ones are metrics.",
)
REFERENCES = Slot(
    name="references",
    label="References",
    help="The references for each segment, with the same segment ids as the rated table.",
    flags=("--references", "-r"),
    several=True,
    required=False,
    when_optional="unless in the rated table",
    positional=False,
    takes_text=True,
)
_METRICS = replace(
    TEXT_METRICS,
    default=(),
    unset="to suit the ratings",
    usual=lambda: {**TEXT_METRICS.usual(), **{key: s.title for key, s in ANSWER_SPECS.items()}},
)


def _conduct(ratings: Ratings, request: Request, cache: Cache) -> Correlations:
    check_seed(request.get(SEED))
    choice = MetricsAndDirections.parse(request.get(_METRICS) or default_metrics(ratings), ratings)
    rated = cache.call(rated_rows, ratings, request.only(TOKENIZE, LANG), choice.lower_is_better)
    segments, segment_of_row = cache.call(_segments, ratings)
    segments = clustered(segments, request.get(CLUSTER), DOCUMENTS)
    [measure] = segments.measures()
    rated = replace(
        rated.scored(choice.metrics),
        seed=request.get(SEED),
        documents=segments.documents,
        clusters=None if measure.clusters is None else measure.clusters[segment_of_row],
        scope=measure.display.scope,
    )
    return Correlations(data=rated, choice=choice, cluster_notices=tuple(segments.notices))


def _segments(ratings: Ratings) -> tuple[Evaluation, Ints]:
    """Return the segments as examples that can be clustered, and each row's segment.

    Only columns with a single value per segment are kept, so that grouping by a column never splits
    a segment's rows.
    """
    keys = ratings.distinct_segments(range(len(ratings.human)))
    ids, first, of_row = np.unique(keys, return_index=True, return_inverse=True)
    extras = {
        name: [cells[row] for row in first]
        for name, cells in {**ratings.extras, "source": ratings.sources or ()}.items()
        if cells and list(cells) == [cells[row] for row in first[of_row]]
    }
    system = System(name="", measures={"": mean_of("", np.zeros(len(ids)))}, outputs={})
    names = ids.tolist()
    segments = Evaluation(
        task="", unit="segment", ids=names, inputs=names, extras=extras, systems=[system]
    )
    return segments, of_row


_SAMPLE = Sample(
    description=(
        "Five real systems' translations of 60 model-written sentences. The ratings are "
        "model-labelled, not human: for a real choice of metric, use the public data."
    ),
    files={TABLE.name: ["ratings/ratings.jsonl"]},
    options={TEXT_METRICS.name: COMPARED_METRICS},
)

CORRELATION = Study(
    name="correlate",
    title="Against ratings",
    help="See how well metrics agree with human ratings.",
    page=COMPARE_METRICS,
    slots=[TABLE, REFERENCES],
    options=[_METRICS, TOKENIZE, LANG, *MARKUP_OPTIONS, CLUSTER],
    roles=role_names(ROLES),
    samples=[_SAMPLE],
    read=lambda request: read_ratings(request.file(TABLE), request.files_in(REFERENCES), request),
    conduct=_conduct,
)
