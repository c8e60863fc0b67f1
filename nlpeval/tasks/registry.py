"""The list of all tasks and studies, from which the commands and the pages are generated."""

from dataclasses import replace

from nlpeval.core.notices import InputError
from nlpeval.core.task import Page, Task
from nlpeval.reporting.results.result import AnyResult
from nlpeval.store.saved.analysis import Analysis
from nlpeval.studies.bias.task import BIAS
from nlpeval.studies.stress.task import STRESS
from nlpeval.tasks.answers.task import ANSWERS
from nlpeval.tasks.classification.task import CLASSIFY, GLUE_TASKS
from nlpeval.tasks.correlation import CORRELATION
from nlpeval.tasks.entities.task import ENTITIES
from nlpeval.tasks.generation.task import GENERATION
from nlpeval.tasks.keyphrases.task import KEYPHRASES
from nlpeval.tasks.qna.task import QNA
from nlpeval.tasks.ranking.task import RANKING
from nlpeval.tasks.scored.task import COMPARE
from nlpeval.tasks.squad.task import SQUAD
from nlpeval.utils.cache import Cache
from nlpeval.utils.wording import normalised_name, quoted

AnyTask = Task[AnyResult]

# In the order of the navigation.
_BUILT_IN: list[AnyTask] = [
    GENERATION,
    CORRELATION,
    STRESS,
    SQUAD,
    ANSWERS,
    *GLUE_TASKS,
    CLASSIFY,
    ENTITIES,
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
    """Return the tasks of each command. Most commands have one, but `glue` has many."""
    by_command: dict[str, list[AnyTask]] = {}
    for task in TASKS.values():
        by_command.setdefault(task.command, []).append(task)
    return by_command


def pages() -> dict[Page, list[AnyTask]]:
    """Return the tasks on each page of the dashboard."""
    by_page: dict[Page, list[AnyTask]] = {}
    for task in TASKS.values():
        by_page.setdefault(task.page, []).append(task)
    return by_page


def in_family(family: str, name: str) -> AnyTask:
    """Find one of a command's tasks by name, ignoring case and punctuation."""
    members = commands()[family]
    for task in members:
        if normalised_name(name) in (normalised_name(task.name), *task.spellings):
            return task
    known = ", ".join(task.name for task in members)
    raise InputError(f"There is no task {quoted(name)}. Use one of: {known}.")


def result_of(analysis: Analysis) -> AnyResult:
    """Score a saved analysis again. Dashboard-only tabs are dropped from its view."""
    result = TASKS[analysis.request.task].run(analysis.request, Cache())
    result = replace(result, view=analysis.view, annotations=analysis.annotations)
    known = {tab.name for tab in result.tabs()}
    tabs = tuple(name for name in analysis.view.tabs if name in known)
    return result.under(replace(analysis.view, tabs=tabs))
