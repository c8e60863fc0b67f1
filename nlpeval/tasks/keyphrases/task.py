"""The definition of the `keyphrases` task, as the registry lists it."""

from nlpeval.core.task import Sample
from nlpeval.tasks.common.pages import MS_MARCO
from nlpeval.tasks.keyphrases.cards import card
from nlpeval.tasks.keyphrases.reading import GOLD, PREDICTIONS, SCHEMA
from nlpeval.tasks.keyphrases.scoring import evaluate
from nlpeval.tasks.scoring_task import ScoringTask, row_by_row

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
    schema=SCHEMA,
    samples=[_SAMPLE],
    evaluate=evaluate,
    cards=row_by_row(card),
)
