"""The commands that run tasks. Their flags are generated from each task's slots and options."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import click

from nlpeval.cli import outputs, terminal
from nlpeval.cli.dashboard import serve
from nlpeval.cli.progress import showing_progress
from nlpeval.core.files import Data, File
from nlpeval.core.notices import InputError, Remedy
from nlpeval.core.options import ColumnsByRole, CommaList, ManyOf, OneOf, Option, Slot, Switch
from nlpeval.core.request import Request
from nlpeval.core.view import View
from nlpeval.inputs.files.source import Source
from nlpeval.reporting.results.result import AnyResult
from nlpeval.reporting.results.scores import Scores
from nlpeval.reporting.tabs.diagnosis import DIAGNOSIS
from nlpeval.reporting.tabs.errors import ERRORS
from nlpeval.reporting.tabs.findings import WEAK_SLICES
from nlpeval.reporting.tabs.gap_errors import GAP
from nlpeval.reporting.tabs.gaps import GROUP_GAPS, GROUPS
from nlpeval.reporting.tabs.slices import SLICES
from nlpeval.store.saved.analysis import Analysis
from nlpeval.store.writing import is_stream
from nlpeval.tasks import command_line, registry
from nlpeval.tasks.correlation import CORRELATION
from nlpeval.tasks.generation.errors.sections import SECOND_REFERENCE
from nlpeval.tasks.registry import AnyTask
from nlpeval.tasks.scoring_task import ScoringTask
from nlpeval.utils.cache import Cache
from nlpeval.utils.parallel import forking


def _switch(*names: str, help: str) -> click.Option:
    return click.Option(names, is_flag=True, help=help)


def _file_flag(output: outputs.OutputFile) -> click.Option:
    kind = click.Path(path_type=Path, readable=False)
    return click.Option([output.flag, output.name], type=kind, metavar="FILE", help=output.help)


_FOR_SCORING_TASKS = [
    _switch("--diagnose", help="Show the types of error, their costs, and where they occur."),
    _switch("--slices", help="Score each slice (subset) of the examples on the first metric."),
    _switch("--discover", help="Search for slices that are significantly worse than the rest."),
    click.Option(["--gaps"], metavar="FEATURE", help="Test whether a feature's groups differ."),
    _file_flag(outputs.TABLE),
]
_FOR_ALL_TASKS = [
    click.Option(
        ["--where"],
        metavar="CONDITION",
        multiple=True,
        help="Keep only matching examples, as in 'length > 40' or 'has Warsaw'. Can be repeated.",
    ),
    click.Option(
        ["--show"],
        metavar="TAB",
        multiple=True,
        help="Also print a tab of the dashboard. The output lists the tabs. Can be repeated.",
    ),
    _switch("--json", "as_json", help="Print the result as JSON."),
    *map(_file_flag, (outputs.EXAMPLES, outputs.REPORT, outputs.SAVE)),
    _switch("--open", "open_app", help="Open these files in the dashboard."),
]
# The flag that prints each of these tabs.
_FLAG_OF_TAB = {
    ERRORS.name: "diagnose",
    GAP.name: "diagnose",
    SECOND_REFERENCE.name: "diagnose",
    DIAGNOSIS.name: "diagnose",
    WEAK_SLICES.name: "discover",
    SLICES.name: "slices",
    GROUP_GAPS.name: "gaps",
}


def command_for(name: str, tasks: Sequence[AnyTask]) -> click.Command:
    """Build the command for a task. A family of tasks, like `glue`, has its first task's flags."""
    task = tasks[0]
    parameters = [
        *([click.Argument(["member"], metavar="TASK")] if task.family else []),
        *(_file_parameter(slot, repeats=slot.several) for slot in task.slots),
        *(_file_parameter(slot, repeats=True, prefix="[NAME=]") for slot in task.system_slots),
        *(_option_parameter(option, tasks) for option in task.all_options),
        *(_FOR_SCORING_TASKS if isinstance(task, ScoringTask) else []),
        *([_file_flag(outputs.TABLE)] if task is CORRELATION else []),
        *_FOR_ALL_TASKS,
    ]
    text = "\n\n".join([task.help, *_argument_help(tasks)])
    run = partial(_run, task)
    return click.Command(name, params=parameters, callback=run, short_help=task.help, help=text)


def _argument_help(tasks: Sequence[AnyTask]) -> Iterator[str]:
    """Yield a paragraph of help for each positional argument."""
    task = tasks[0]
    if task.family:
        yield f"TASK: {', '.join(member.name for member in tasks)}."
    yield from (f"{slot.name.upper()}: {slot.help}" for slot in task.slots if slot.positional)
    for slot in task.system_slots[:1]:
        systems = "The first system is the baseline. Write NAME=FILE to name a system."
        yield f"{slot.name.upper()}: {slot.help} {systems}"


def _file_parameter(slot: Slot, *, repeats: bool, prefix: str = "") -> click.Parameter:
    if slot.positional:
        return click.Argument([slot.name], nargs=-1 if repeats else 1, required=slot.required)
    names = [*(slot.flags or [slot.flag]), slot.name]
    text = f"{slot.help} Can be repeated." if repeats else slot.help
    return click.Option(
        names, metavar=f"{prefix}{slot.labelled_by}FILE", multiple=repeats, help=text
    )


def _option_parameter(option: Option[Any], tasks: Sequence[AnyTask]) -> click.Option:
    default = ", ".join(option.to_words(option.default)) if option.default else option.unset
    if any((task.option(option.name) or option).unset != option.unset for task in tasks):
        default = "depends on the task"
    names = [*(option.flags or [option.flag]), option.name]
    metavar, sentences = "VALUE", [option.help]
    match option:
        case Switch():
            return _switch(*names, help=option.help)
        case ManyOf():
            metavar, usual = "NAME", ", ".join(option.usual())
            sentences.append(
                f"Can be repeated. Examples: {usual}." if usual else "Can be repeated."
            )
        case ColumnsByRole():
            metavar = "ROLE=COLUMN"
            sentences.append("Can be repeated.")
        case CommaList():
            metavar = "A,B,C"
        case OneOf(are_many=False):
            metavar = "|".join(option.choices())
    if option.per_system:
        metavar = f"[NAME=]{metavar}"
        sentences.append("With NAME=, it applies only to that system.")
    if default:
        sentences.append(f"Default: {default}.")
    return click.Option(names, metavar=metavar, multiple=True, help=" ".join(sentences))


def _run(task: AnyTask, /, **flags: Any) -> None:
    """Run a task's command. `flags` holds Click's value for each of the command's parameters."""
    if task.family:
        task = registry.in_family(task.family, flags["member"])
    request = command_line.parse(task, {name: _words(value) for name, value in flags.items()})
    paths = {output: flags[output.name] for output in outputs.ALL if flags.get(output.name)}
    outputs.check(task, request, paths)
    if outputs.SAVE in paths or flags["open_app"]:  # Both read the files a second time.
        request = request.with_each_slot(lambda _, files: map(_read_if_pipe, files))

    def flag_for(remedy: Remedy | None) -> str:
        return command_line.spell_remedy(task, request, remedy) if remedy else ""

    try:  # Everything that can fail is done before anything is printed.
        with forking(), showing_progress():
            result = _score(task, request, flags)
            if flags["as_json"]:
                text = terminal.json_text(result.to_dict())
            else:
                text = terminal.result_text(result, flag_for)
            outputs.write(result, paths)
    except InputError as error:
        raise InputError(error.spelled(flag_for)) from None
    print(text, flush=True)
    if flags["open_app"]:
        serve(opened=Analysis(request, result.view))


def _score(task: AnyTask, request: Request, flags: Mapping[str, Any]) -> AnyResult:
    """Run the task, then apply the flags that add tabs to the output or filter the examples."""
    result = task.run(request, Cache())
    if flags.get("gaps") and isinstance(result, Scores):
        result.evaluation.feature(flags["gaps"])  # This raises an error for an unknown feature.
        result = result.under(View().choosing(GROUPS, flags["gaps"]))
    wanted = {tab for tab, flag in _FLAG_OF_TAB.items() if flags.get(flag)}
    tabs = (tab for tab in result.layout.tabs_not_shown() if tab in wanted)
    return result.show(*tabs, *flags["show"]).where(*flags["where"])


def _read_if_pipe(data: Data) -> Data:
    """Load a pipe into memory, since it can be read only once."""
    if isinstance(data, File) and isinstance(data.content, Path) and is_stream(data.content):
        return replace(data, content=Source(data.name, data.content).read())
    return data


def _words(value: object) -> Sequence[str]:
    """Convert a Click parameter's value to a list of strings, one for each use of the flag."""
    if isinstance(value, tuple):
        return value
    return [str(value)] if value else []
