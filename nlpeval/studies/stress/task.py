"""The entry for the registry."""

from nlpeval.analysis.estimates import SEED
from nlpeval.core.options import COLUMNS, STRIP_MARKUP, Slot
from nlpeval.core.request import Cache, Request
from nlpeval.core.task import Sample
from nlpeval.formats.columns import role_names
from nlpeval.metrics.options import LANG, TEXT_METRICS, TOKENIZE
from nlpeval.metrics.registry import parse_specs
from nlpeval.studies.stress.contrasts import ContrastSet
from nlpeval.studies.stress.reading import ROLES, Contrasts, named_sets, read_contrasts
from nlpeval.studies.stress.result import StressTest
from nlpeval.studies.study import COMPARE_METRICS, COMPARED_METRICS, Study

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


def _read(request: Request, *, with_sources: bool) -> tuple[ContrastSet, Contrasts]:
    files = [named for data in request.files_in(TEXTS) for named in named_sets(data).items()]
    lang = request.get(LANG)
    read = read_contrasts(
        files,
        lang=lang,
        seed=request.get(SEED),
        chosen=request.get(COLUMNS),
        with_sources=with_sources,
        strip_markup=request.get(STRIP_MARKUP),
    )
    tokenize = request.get(TOKENIZE)
    return ContrastSet(read.contrasts, tokenize=tokenize, lang=lang, readings=read.readings), read


def _conduct(request: Request, cache: Cache) -> StressTest:
    specs = parse_specs(request.get(TEXT_METRICS))
    contrasts, read = cache.call(
        _read,
        request.only(TEXTS, COLUMNS, TOKENIZE, LANG, SEED, STRIP_MARKUP),
        with_sources=any(spec.metric.needs_source for spec in specs),
    )
    return StressTest(
        contrast_set=contrasts, specs=specs, reading_notices=read.notices, untried=read.untried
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
    options=[TEXT_METRICS, TOKENIZE, LANG, STRIP_MARKUP],
    roles=role_names(ROLES),
    samples=[_SAMPLE],
    conduct=_conduct,
)
