"""The entry for the registry."""

from nlpeval.analysis.uncertainty.differences import SEED
from nlpeval.core.options import Slot
from nlpeval.core.request import Request
from nlpeval.core.task import Sample
from nlpeval.inputs.schema import MARKUP_OPTIONS
from nlpeval.inputs.tables.roles import role_names
from nlpeval.metrics.options import LANG, TEXT_METRICS, TOKENIZE
from nlpeval.metrics.registry import parse_specs
from nlpeval.studies.stress.building import Contrasts, make_contrasts
from nlpeval.studies.stress.contrasts import ContrastSet
from nlpeval.studies.stress.reading import ROLES, Texts, named_sets, read_texts
from nlpeval.studies.stress.result import StressTest
from nlpeval.studies.study import COMPARE_METRICS, COMPARED_METRICS, Study
from nlpeval.utils.cache import Cache

TEXTS = Slot(
    name="texts",
    label="Text or challenge sets",
    help=(
        "A sentence a line; a table of reference and candidate; a table of reference, good, bad "
        "and phenomenon; or DEMETR's files."
    ),
    several=True,
    takes_text=True,
    named_parts=named_sets,
)


def _read(request: Request) -> Texts:
    return read_texts(request.files_in(TEXTS), request)


def _contrasts(texts: Texts, request: Request, with_sources: bool) -> tuple[ContrastSet, Contrasts]:
    lang, tokenize = request.get(LANG), request.get(TOKENIZE)
    made = make_contrasts(texts, lang=lang, seed=request.get(SEED), with_sources=with_sources)
    return ContrastSet(made.contrasts, tokenize=tokenize, lang=lang, readings=made.readings), made


def _conduct(texts: Texts, request: Request, cache: Cache) -> StressTest:
    specs = parse_specs(request.get(TEXT_METRICS))
    with_sources = any(spec.metric.needs_source for spec in specs)
    settings = request.only(TOKENIZE, LANG, SEED)
    contrasts, made = cache.call(_contrasts, texts, settings, with_sources)
    return StressTest(
        contrast_set=contrasts, specs=specs, reading_notices=made.notices, untried=made.untried
    )


_SAMPLE = Sample(
    description=(
        "Good translations by real models, each changed in every way that applies and scored "
        "against a model-written reference."
    ),
    files={TEXTS.name: ["ratings/best.jsonl"]},
    options={TEXT_METRICS.name: COMPARED_METRICS},
)

STRESS = Study(
    name="stress",
    title="Stress test",
    help="See which changes to a text each metric misses.",
    page=COMPARE_METRICS,
    slots=[TEXTS],
    options=[TEXT_METRICS, TOKENIZE, LANG, *MARKUP_OPTIONS],
    roles=role_names(ROLES),
    samples=[_SAMPLE],
    read=_read,
    conduct=_conduct,
)
