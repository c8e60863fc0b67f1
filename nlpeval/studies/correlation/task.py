"""The entry for the registry."""

from nlpeval.analysis.uncertainty.differences import SEED, check_seed
from nlpeval.core.options import Slot
from nlpeval.core.request import Request
from nlpeval.core.task import Sample
from nlpeval.inputs.schema import MARKUP_OPTIONS
from nlpeval.inputs.tables.roles import role_names
from nlpeval.metrics.options import LANG, TEXT_METRICS, TOKENIZE
from nlpeval.studies.correlation.directions import read_directions
from nlpeval.studies.correlation.rated import RatedRows
from nlpeval.studies.correlation.reading import Ratings, read_ratings
from nlpeval.studies.correlation.result import Correlations
from nlpeval.studies.correlation.roles import ROLES
from nlpeval.studies.study import COMPARE_METRICS, COMPARED_METRICS, Study
from nlpeval.utils.cache import Cache

TABLE = Slot(
    name="table",
    label="Rated table",
    help=(
        "Columns: system, segment, reference, candidate and score. Other numeric columns count "
        "as metrics."
    ),
)
REFERENCES = Slot(
    name="references",
    label="References",
    help="Each segment's references, with the id that it has in the rated table.",
    flags=("--references", "-r"),
    several=True,
    required=False,
    when_optional="unless in the rated table",
    positional=False,
    takes_text=True,
)


def _read(request: Request) -> Ratings:
    return read_ratings(request.file(TABLE), request.files_in(REFERENCES), request)


def _rated(ratings: Ratings, request: Request, lower_is_better: frozenset[str]) -> RatedRows:
    tokenize, lang = request.get(TOKENIZE), request.get(LANG)
    return RatedRows(ratings, tokenize=tokenize, lang=lang, lower_is_better=lower_is_better)


def _conduct(ratings: Ratings, request: Request, cache: Cache) -> Correlations:
    check_seed(request.get(SEED))
    asked = request.get(TEXT_METRICS)
    metrics, lower_is_better = read_directions(asked, ratings)
    rated = cache.call(_rated, ratings, request.only(TOKENIZE, LANG), lower_is_better)
    specs = rated.specs(metrics)
    return Correlations(
        rated=rated,
        specs=specs,
        measures=rated.measures(specs),
        asked=asked,
        seed=request.get(SEED),
    )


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
    help="See how well metrics track human scores.",
    page=COMPARE_METRICS,
    slots=[TABLE, REFERENCES],
    options=[TEXT_METRICS, TOKENIZE, LANG, *MARKUP_OPTIONS],
    roles=role_names(ROLES),
    samples=[_SAMPLE],
    read=_read,
    conduct=_conduct,
)
