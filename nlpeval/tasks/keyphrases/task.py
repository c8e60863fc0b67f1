"""The definition of the `keyphrases` task, as the registry lists it."""

from functools import partial

from nlpeval.core.task import Sample
from nlpeval.inputs.gold import gold_ids
from nlpeval.inputs.schema import MARKUP_OPTIONS
from nlpeval.tasks.common.pages import MS_MARCO
from nlpeval.tasks.keyphrases.cards import cards
from nlpeval.tasks.keyphrases.reading import GOLD, PREDICTIONS, SCHEMA
from nlpeval.tasks.keyphrases.scoring import evaluate
from nlpeval.tasks.scoring_task import ScoringTask

_SAMPLE = Sample(
    description=(
        "60 model-written and model-labelled pages, with phrases chosen by TF-IDF and by a real "
        "embedding model."
    ),
    files={
        GOLD.name: ["keyphrases/gold.jsonl"],
        PREDICTIONS.name: ["keyphrases/tfidf.jsonl", "keyphrases/minilm.jsonl"],
    },
)

KEYPHRASES = ScoringTask(
    name="keyphrases",
    title="Key phrases",
    help="Score key phrases by OpenKP's rules.",
    page=MS_MARCO,
    slots=[GOLD],
    system_slots=[PREDICTIONS],
    options=MARKUP_OPTIONS,
    roles=SCHEMA.role_names,
    samples=[_SAMPLE],
    gold_ids=partial(gold_ids, SCHEMA),
    evaluate=evaluate,
    cards=cards,
)
