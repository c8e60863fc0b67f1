"""The registry entry for `compare`."""

from nlpeval.core.bundle import bundled
from nlpeval.core.task import Page, Sample
from nlpeval.inputs.schema import MARKUP_OPTIONS
from nlpeval.inputs.systems.renaming import TABLE_SYSTEM_OPTIONS
from nlpeval.tasks.scored.cards import card
from nlpeval.tasks.scored.human import HUMAN, evaluate_judges, with_human_score
from nlpeval.tasks.scored.length_tab import LENGTH
from nlpeval.tasks.scored.reading.roles import DOCUMENT, OPPONENT
from nlpeval.tasks.scored.reading.systems import group_by_system
from nlpeval.tasks.scored.reading.tables import LOGS, SCHEMA
from nlpeval.tasks.scored.scoring.metrics import LOGGED_METRICS
from nlpeval.tasks.scoring_task import ScoringTask, row_by_row

_SAMPLE_FILES = [
    f"logs/{model}/{path.name}"
    for model in ("google-t5__t5-small", "HuggingFaceTB__SmolLM2-135M-Instruct")
    for path in sorted(bundled("data", "logs", model).glob("samples_*.jsonl"))
]
_SAMPLE_DESCRIPTION = (
    "What lm-evaluation-harness logged for two real models, on 246 model-written and "
    "model-labelled examples of three tasks."
)


COMPARE = ScoringTask(
    name="compare",
    title="Logs",
    help="Compare the logs of evaluation harnesses and judges, or any table of scores.",
    page=Page("logs", "Logs", "What a model got wrong in a harness's run, and which run is best."),
    slots=[],
    system_slots=[LOGS],
    options=[LOGGED_METRICS, HUMAN, *MARKUP_OPTIONS, *TABLE_SYSTEM_OPTIONS],
    roles=tuple(name for name in SCHEMA.role_names if name not in (DOCUMENT.name, OPPONENT.name)),
    samples=[Sample(description=_SAMPLE_DESCRIPTION, files={LOGS.name: _SAMPLE_FILES})],
    group_files=group_by_system,
    evaluate=evaluate_judges,
    complete=with_human_score,
    tabs=[LENGTH],
    cards=row_by_row(card),
)
