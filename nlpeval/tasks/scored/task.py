"""The entry for the registry."""

from nlpeval.core.bundle import bundled
from nlpeval.core.task import Page, Sample
from nlpeval.inputs.schema import MARKUP_OPTIONS
from nlpeval.inputs.systems.renaming import TABLE_SYSTEM_OPTIONS
from nlpeval.tasks.scored.cards import cards
from nlpeval.tasks.scored.files import group_by_system
from nlpeval.tasks.scored.metrics import LOGGED_METRICS
from nlpeval.tasks.scored.scoring import evaluate
from nlpeval.tasks.scored.tables import LOGS, ROLE_NAMES
from nlpeval.tasks.scoring_task import ScoringTask

_SAMPLE = Sample(
    description=(
        "What lm-evaluation-harness logged for two real models, on 246 model-written and "
        "model-labelled examples of three tasks."
    ),
    files={
        LOGS.name: [
            f"logs/{path.parent.name}/{path.name}"
            for model in ("google-t5__t5-small", "HuggingFaceTB__SmolLM2-135M-Instruct")
            for path in sorted(bundled("data", "logs", model).glob("samples_*.jsonl"))
        ]
    },
)


COMPARE = ScoringTask(
    name="compare",
    title="Logs",
    help="Compare logs of lm-evaluation-harness or Inspect, or any rows that are scored already.",
    page=Page("logs", "Logs", "What a harness's run got wrong, and whether another did better."),
    slots=[],
    system_slots=[LOGS],
    options=[LOGGED_METRICS, *MARKUP_OPTIONS, *TABLE_SYSTEM_OPTIONS],
    roles=ROLE_NAMES,
    samples=[_SAMPLE],
    group_files=group_by_system,
    evaluate=evaluate,
    cards=cards,
)
