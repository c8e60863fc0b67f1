"""A command for each task, with the flags that its slots and options call for."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import click

from nlpeval.cli import outputs, terminal
from nlpeval.cli.dashboard import serve
from nlpeval.cli.progress import showing_progress
from nlpeval.core.analysis import Analysis
from nlpeval.core.files import Data, File
from nlpeval.core.notices import InputError, Remedy
from nlpeval.core.options import ColumnsByRole, CommaList, ManyOf, OneOf, Option, Slot, Switch
from nlpeval.core.request import Request
from nlpeval.core.view import View
from nlpeval.inputs.files.source import Source
from nlpeval.reporting.export.formats import FORMATS
from nlpeval.reporting.results.result import AnyResult
from nlpeval.reporting.results.scores import Scores
from nlpeval.reporting.tabs.diagnosis import DIAGNOSIS
from nlpeval.reporting.tabs.findings import WEAK_SLICES
from nlpeval.reporting.tabs.gap_parts import GAP_PARTS
from nlpeval.reporting.tabs.gaps import GROUP_GAPS, GROUPS
from nlpeval.reporting.tabs.sets import SETS
from nlpeval.reporting.tabs.slices import SLICES
from nlpeval.store.writing import is_stream
from nlpeval.tasks import command_line, registry
from nlpeval.tasks.registry import AnyTask
from nlpeval.tasks.scoring_task import ScoringTask
from nlpeval.utils.cache import Cache
from nlpeval.utils.parallel import forking

_FILE = click.Path(path_type=Path, readable=False)
_ANALYSES = [
    click.Option(
        ["--diagnose"],
        is_flag=True,
        help="Find the causes of errors, and check the outputs, on the first metric.",
    ),
    click.Option(["--slices"], is_flag=True, help="Score every slice, on the first metric."),
    click.Option(["--discover"], is_flag=True, help="Search for weak slices, on the first metric."),
    click.Option(["--gaps"], metavar="FEATURE", help="Test the gaps between a feature's groups."),
    click.Option(
        ["--table", "paper_table"],  # A study has a slot named “table”.
        type=_FILE,
        metavar="FILE",
        help="Write the table for a paper: .tex, .md, .csv or .xlsx.",
    ),
]
_OUTPUTS = [
    click.Option(
        ["--where"],
        metavar="CONDITION",
        multiple=True,
        help="Keep the rows that meet it, as in 'length > 40' or 'has Warsaw'. Repeat for more.",
    ),
    click.Option(
        ["--show"],
        metavar="TAB",
        multiple=True,
        help="Also print a tab of the dashboard; the output lists them. Repeat for more.",
    ),
    click.Option(["--json", "as_json"], is_flag=True, help="Print JSON and nothing else."),
    click.Option(
        ["--examples"],
        type=_FILE,
        metavar="FILE",
        help=f"Write every example: {', '.join(FORMATS)}.",
    ),
    click.Option(
        ["--report"], type=_FILE, metavar="FILE", help="Write an HTML report that opens offline."
    ),
    click.Option(
        ["--save"],
        type=_FILE,
        metavar="FILE",
        help="Save the data and settings as one .nlpeval file.",
    ),
    click.Option(["--open", "open_app"], is_flag=True, help="Open the dashboard on these files."),
]


def command_for(name: str, tasks: Sequence[AnyTask]) -> click.Command:
    """A family of tasks shares the files and the options of its first."""
    task = tasks[0]
    parameters = [
        *([click.Argument(["member"], metavar="TASK")] if task.family else []),
        *_file_parameters(task),
        *map(_option_parameter, task.all_options),
        *(_ANALYSES if isinstance(task, ScoringTask) else []),
        *_OUTPUTS,
    ]
    return click.Command(
        name,
        params=parameters,
        callback=partial(_run, task),
        short_help=task.help,
        help="\n\n".join([task.help, *_argument_help(tasks)]),
    )


def _argument_help(tasks: Sequence[AnyTask]) -> Iterator[str]:
    task = tasks[0]
    if task.family:
        yield f"TASK: {', '.join(member.name for member in tasks)}."
    for slot in task.slots:
        if slot.positional:
            yield f"{slot.name.upper()}: {slot.help}"
    for slot in task.system_slots[:1]:
        yield f"{slot.name.upper()}: {slot.help} The first is the baseline. NAME=FILE names one."


def _file_parameters(task: AnyTask) -> Iterator[click.Parameter]:
    def parameter(slot: Slot, *, repeats: bool, owner: str = "") -> click.Parameter:
        if slot.positional:
            return click.Argument([slot.name], nargs=-1 if repeats else 1, required=slot.required)
        return click.Option(
            [*(slot.flags or [slot.flag]), slot.name],
            metavar=f"{owner}FILE",
            multiple=repeats,
            help=f"{slot.help} Repeat for more." if repeats else slot.help,
        )

    for slot in task.slots:
        yield parameter(slot, repeats=slot.several)
    for slot in task.system_slots:
        yield parameter(slot, repeats=True, owner=f"[NAME=]{slot.labelled_by}")


def _option_parameter(option: Option[Any]) -> click.Option:
    names = [*(option.flags or [option.flag]), option.name]
    if isinstance(option, Switch):
        return click.Option(names, is_flag=True, help=option.help)
    metavar, more = "VALUE", ""
    match option:
        case ManyOf():
            usual = ", ".join(option.usual())
            metavar, more = "NAME", f"Repeat for more: {usual}." if usual else "Repeat for more."
        case ColumnsByRole():
            metavar, more = "ROLE=COLUMN", "Repeat for more."
        case CommaList():
            metavar = "A,B,C"
        case OneOf(are_many=False):
            metavar = "|".join(option.choices())
    if option.per_system:
        metavar, more = f"[NAME=]{metavar}", f"{more} NAME= gives it to one system.".strip()
    default = ", ".join(option.to_words(option.default)) if option.default else option.unset
    text = " ".join(filter(None, [option.help, more, default and f"Default: {default}."]))
    return click.Option(names, metavar=metavar, multiple=True, help=text)


def _run(
    task: AnyTask,
    *,
    where: tuple[str, ...],
    show: tuple[str, ...],
    as_json: bool,
    examples: Path | None,
    report: Path | None,
    save: Path | None,
    open_app: bool,
    member: str = "",
    diagnose: bool = False,
    slices: bool = False,
    discover: bool = False,
    gaps: str | None = None,
    paper_table: Path | None = None,
    **given: str | bool | tuple[str, ...] | None,
) -> None:
    if task.family:
        task = registry.in_family(task.family, member)
    request = command_line.parse(task, {name: _words(value) for name, value in given.items()})
    outputs.check(task, request, examples=examples, report=report, save=save, table=paper_table)
    if save or open_app:  # Both read the files again.
        request = request.with_each_slot(lambda _, files: map(_rereadable, files))

    def spelled(remedy: Remedy | None) -> str:
        return command_line.spell_remedy(task, request, remedy) if remedy else ""

    wanted = {
        DIAGNOSIS.name: diagnose,
        GAP_PARTS.name: diagnose,
        WEAK_SLICES.name: discover,
        SLICES.name: slices,
        GROUP_GAPS.name: gaps,
    }
    try:
        with forking(), showing_progress():
            result = _result(task, request, gaps)
            flagged = (tab for tab in result.layout.tabs_not_shown() if wanted.get(tab))
            result = result.show(*flagged, *show).where(*where)
            # Everything that can fail comes before anything is printed.
            if as_json:
                text = json.dumps(result.to_dict(), indent=2, allow_nan=False)
            else:
                text = terminal.rendered(result, spelled)
            outputs.write(result, examples=examples, report=report, save=save, table=paper_table)
    except InputError as error:
        raise InputError(error.spelled(spelled)) from None
    print(text, flush=True)
    if open_app:
        if not result.view.tabs and SETS.name in result.layout.tabs_not_shown():
            result = result.show(SETS.name)
        serve(opened=Analysis(request, result.view))


def _rereadable(data: Data) -> Data:
    if isinstance(data, File) and isinstance(data.content, Path) and is_stream(data.content):
        return replace(data, content=Source(data.name, data.content).read())
    return data


def _words(value: str | bool | tuple[str, ...] | None) -> Sequence[str]:
    if isinstance(value, tuple):
        return value
    return [str(value)] if value else []


def _result(task: AnyTask, request: Request, groups: str | None) -> AnyResult:
    result = task.run(request, Cache())
    if groups and isinstance(result, Scores):
        result.evaluation.feature(groups)  # A view would pass over a name that is not there.
        result = result.under(View().choosing(GROUPS, groups))
    return result
