"""Every task and study. Commands, pages, file slots, samples and navigation come from here."""

from nlpeval.core.notices import InputError
from nlpeval.core.task import Page, Task
from nlpeval.reporting.results.result import AnyResult
from nlpeval.studies.bias.task import BIAS
from nlpeval.studies.correlation.task import CORRELATION
from nlpeval.studies.stress.task import STRESS
from nlpeval.tasks.classification.task import CLASSIFY, GLUE_TASKS
from nlpeval.tasks.generation.task import GENERATION
from nlpeval.tasks.keyphrases.task import KEYPHRASES
from nlpeval.tasks.qna.task import QNA
from nlpeval.tasks.ranking.task import RANKING
from nlpeval.tasks.scored.task import COMPARE
from nlpeval.tasks.squad.task import SQUAD
from nlpeval.utils.wording import normalised_name, quoted

AnyTask = Task[AnyResult]

# In the order of the navigation.
_BUILT_IN: list[AnyTask] = [
    GENERATION,
    CORRELATION,
    STRESS,
    SQUAD,
    *GLUE_TASKS,
    CLASSIFY,
    RANKING,
    QNA,
    KEYPHRASES,
    COMPARE,
    BIAS,
]
TASKS = {task.name: task for task in _BUILT_IN}


def register(task: AnyTask) -> None:
    """Add a task from outside the package, before the command line or the dashboard starts."""
    if TASKS.setdefault(task.name, task) is not task:
        raise ValueError(f"There is already a task named {task.name}.")


def commands() -> dict[str, list[AnyTask]]:
    """Each command's task, or its family of tasks."""
    by_command: dict[str, list[AnyTask]] = {}
    for task in TASKS.values():
        by_command.setdefault(task.command, []).append(task)
    return by_command


def pages() -> dict[Page, list[AnyTask]]:
    by_page: dict[Page, list[AnyTask]] = {}
    for task in TASKS.values():
        by_page.setdefault(task.page, []).append(task)
    return by_page


def in_family(family: str, name: str) -> AnyTask:
    """One of a command's tasks, however its name is spelt."""
    members = commands()[family]
    for task in members:
        if normalised_name(name) in (normalised_name(task.name), *task.spellings):
            return task
    known = ", ".join(task.name for task in members)
    raise InputError(f"There is no task {quoted(name)}. Use one of: {known}.")
