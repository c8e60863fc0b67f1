"""The declaration of the `stress` study."""

from dataclasses import replace

from nlpeval.analysis.uncertainty.differences import SEED
from nlpeval.core.options import Slot
from nlpeval.core.request import Request
from nlpeval.core.task import Sample
from nlpeval.inputs.schema import MARKUP_OPTIONS
from nlpeval.inputs.tables.roles import role_names
from nlpeval.metrics.options import LANG, TEXT_METRICS, TOKENIZE
from nlpeval.metrics.registry import parse_specs
from nlpeval.studies.stress.examples import contrast_rows
from nlpeval.studies.stress.reading import ROLES, StressFiles, named_sets, read_files
from nlpeval.studies.stress.result import StressTest
from nlpeval.studies.study import COMPARE_METRICS, COMPARED_METRICS, Study
from nlpeval.utils.cache import Cache

TEXTS = Slot(
    name="texts",
    label="Text or challenge sets",
    help=(
        "One sentence a line; or a table of references and candidates; or a challenge set with the "
        "columns reference, good, bad and phenomenon; or DEMETR's files."
    ),
    several=True,
    takes_text=True,
    named_parts=named_sets,
)


def _conduct(files: StressFiles, request: Request, cache: Cache) -> StressTest:
    specs = {spec.key: spec for spec in parse_specs(request.get(TEXT_METRICS))}
    with_sources = any(spec.metric.needs_source for spec in specs.values())
    settings = request.get(TOKENIZE), request.get(LANG), request.get(SEED)
    rows = cache.call(contrast_rows, files, *settings, with_sources=with_sources)
    return StressTest(data=replace(rows, specs=specs))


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
    read=lambda request: read_files(request.files_in(TEXTS), request),
    conduct=_conduct,
)
