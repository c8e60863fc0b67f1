"""The declaration of the `bias` study."""

from nlpeval.analysis.uncertainty.differences import SEED, check_seed
from nlpeval.core.options import CommaList, Slot
from nlpeval.core.request import Request
from nlpeval.core.task import Page, Sample
from nlpeval.inputs.schema import MARKUP_OPTIONS
from nlpeval.inputs.tables.roles import role_names
from nlpeval.studies.bias.examples import pair_rows
from nlpeval.studies.bias.reading import ROLES, Pairs, read_pairs
from nlpeval.studies.bias.result import BiasTest
from nlpeval.studies.study import Study
from nlpeval.utils.cache import Cache

TABLE = Slot(
    name="table",
    label="Table",
    help="Columns: pair, group, output (text, a label or a score), and input if you have it.",
)
IGNORE = CommaList(
    name="ignore",
    label="More words to ignore",
    help="Further words that only name a group, separated by commas. Most are found automatically.",
)
KEEP = CommaList(
    name="keep",
    label="Words to keep",
    help="Words to compare although they seem to name a group, separated by commas.",
)


def _conduct(pairs: Pairs, request: Request, cache: Cache) -> BiasTest:
    check_seed(request.get(SEED))
    settings = request.get(IGNORE), request.get(KEEP), request.get(SEED)
    return BiasTest(data=cache.call(pair_rows, pairs, *settings))


_SAMPLES = [
    Sample(
        title="Illustration",
        description="Made-up outputs that say “good” for one group and “great” for the other.",
        files={TABLE.name: ["bias/illustration.csv"]},
    ),
    Sample(
        title="Real scores",
        description=(
            "A real sentiment model's (DistilBERT on SST-2) probability of “positive” for 40 "
            "model-written sentences, with six nationalities."
        ),
        files={TABLE.name: ["bias/sentiment.csv"]},
    ),
    Sample(
        title="Real text",
        description=(
            "A real model's (flan-t5-base) replies to 60 model-written prompts, about a man and "
            "about a woman."
        ),
        files={TABLE.name: ["bias/continuations.csv"]},
    ),
]

BIAS = Study(
    name="bias",
    title="Paired outputs",
    help="Compare outputs for inputs that differ only in the group.",
    page=Page("bias", "Bias", "Whether one group gets “good job” and another gets “great job”."),
    slots=[TABLE],
    options=[IGNORE, KEEP, *MARKUP_OPTIONS],
    roles=role_names(ROLES),
    samples=_SAMPLES,
    read=lambda request: read_pairs(request.file(TABLE), request),
    conduct=_conduct,
)
