"""The entry for the registry."""

from collections.abc import Sequence

from nlpeval.core.bundle import bundled
from nlpeval.core.files import File
from nlpeval.core.task import FilesBySystem, Page, Sample
from nlpeval.formats.columns import role_names
from nlpeval.inputs.table_systems import TABLE_SYSTEM_OPTIONS
from nlpeval.tasks.scored.cards import cards
from nlpeval.tasks.scored.metrics import LOGGED_METRICS
from nlpeval.tasks.scored.reading import LOGS
from nlpeval.tasks.scored.scoring import evaluate
from nlpeval.tasks.scored.tables import ROLES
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


def _group_files(files: Sequence[File]) -> FilesBySystem:
    from nlpeval.tasks.scored.files import group_by_system  # Slow to import.

    return group_by_system(files)


COMPARE = ScoringTask(
    name="compare",
    title="Logs",
    help="Compare logs of lm-evaluation-harness or Inspect, or any rows that are scored already.",
    page=Page("logs", "Logs", "What a harness's run got wrong, and whether another did better."),
    slots=[],
    system_slots=[LOGS],
    options=[LOGGED_METRICS, *TABLE_SYSTEM_OPTIONS],
    roles=role_names(ROLES),
    samples=[_SAMPLE],
    group_files=_group_files,
    evaluate=evaluate,
    cards=cards,
)
