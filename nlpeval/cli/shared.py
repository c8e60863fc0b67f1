"""The options that every scoring command has, declared once, and the output that they choose."""

import inspect
import json
import re
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text
from typer import Option

from nlpeval.cli.dashboard import serve
from nlpeval.core.results import InputError
from nlpeval.core.wording import listed
from nlpeval.reporting.export import FORMATS, cell_text
from nlpeval.reporting.result import Result
from nlpeval.reporting.scores import Extras, Scores
from nlpeval.tasks.classification.reading import task_named

_OUTPUT, _ANALYSIS = "Output", "Analysis"


def _for_every_result(
    as_json: Annotated[
        bool, Option("--json", help="Print JSON and nothing else.", rich_help_panel=_OUTPUT)
    ] = False,
    examples: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help=f"Write every example: {', '.join(FORMATS)}.",
            rich_help_panel=_OUTPUT,
        ),
    ] = None,
    report: Annotated[
        Path | None,
        Option(
            metavar="FILE", help="Write an HTML report that opens offline.", rich_help_panel=_OUTPUT
        ),
    ] = None,
    open_app: Annotated[
        bool, Option("--open", help="Open the dashboard on these files.", rich_help_panel=_OUTPUT)
    ] = False,
    seed: Annotated[int, Option(help="Seed of all that is random.", rich_help_panel=_ANALYSIS)] = 0,
) -> None:
    """Only its parameters are used."""


def _for_scores(
    slices: Annotated[
        bool,
        Option(
            "--slices", help="Score every slice, on the first metric.", rich_help_panel=_ANALYSIS
        ),
    ] = False,
    discover: Annotated[
        bool,
        Option(
            "--discover",
            help="Search for weak slices, on the first metric.",
            rich_help_panel=_ANALYSIS,
        ),
    ] = False,
    gaps: Annotated[
        str | None,
        Option(
            metavar="FEATURE",
            help="Test the gaps between a feature's groups.",
            rich_help_panel=_ANALYSIS,
        ),
    ] = None,
    test: Annotated[
        str, Option(help="The paired test: bootstrap or randomisation.", rich_help_panel=_ANALYSIS)
    ] = "bootstrap",
) -> None:
    """Only its parameters are used."""


def scoring_command(command: Callable[..., Result]) -> Callable[..., None]:
    """Add the shared options to a command whose last parameter is `**common`."""
    signature = inspect.signature(command)
    shared: list[Callable[..., None]] = [_for_every_result]
    if signature.return_annotation is Scores:
        shared.append(_for_scores)
    own = list(signature.parameters.values())[:-1]

    @wraps(command)
    def run(
        as_json: bool, examples: Path | None, report: Path | None, open_app: bool, **given: Any
    ) -> None:
        extras = Extras(*(given.pop(name, None) for name in ("slices", "discover", "gaps")))
        if examples and examples.suffix.lower() not in FORMATS:
            raise InputError(
                f"--examples cannot write {examples.name}. End the name in one of "
                f"{listed(FORMATS, 9)}."
            )
        _protect_inputs([examples, report], given)
        result = command(**given)
        result = replace(result, _extras=extras) if isinstance(result, Scores) else result
        # Everything that can fail comes before anything is printed.
        output = (
            json.dumps(result.to_dict(), indent=2, allow_nan=False)
            if as_json
            else _rendered(result)
        )
        if examples:
            _write(examples, FORMATS[examples.suffix.lower()](result.examples()))
        if report:
            _write(report, result.report().encode())
        print(output, flush=True)
        if open_app:
            if "task" in given:
                given["task"] = task.name if (task := task_named(given["task"])) else "all"
            serve(opened={"command": command.__name__, "gaps": extras.gaps, **given})

    parameters = [
        *own,
        *(p for options in shared for p in inspect.signature(options).parameters.values()),
    ]
    run.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def _protect_inputs(outputs: list[Path | None], given: dict[str, Any]) -> None:
    values = (
        v for value in given.values() for v in (value if isinstance(value, list) else [value])
    )
    inputs = {value.resolve() for value in values if isinstance(value, Path)}
    for path in outputs:
        if path and path.resolve() in inputs:
            raise InputError(
                f"{path} is one of the inputs, and would be overwritten. Choose another name."
            )


def _write(path: Path, content: bytes) -> None:
    try:
        path.write_bytes(content)
    except OSError as error:
        raise InputError(
            f"{path} cannot be written ({error.strerror}). Choose another place."
        ) from None


def _plain(text: str, style: str = "") -> Text:
    """Text that the terminal shows, and neither it nor Rich obeys."""
    return Text(re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text), style)


def _rendered(result: Result) -> str:
    console = Console(width=None if sys.stdout.isatty() else 220)
    with console.capture() as captured:
        console.print(_plain(result.summary, "bold"))
        for section in result._sections():
            console.print()
            console.print(_plain(section.title, "bold"), _plain(section.text, "dim"), sep="  ")
            if section.table is not None and len(section.table):
                table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
                for name in section.table.columns:
                    table.add_column(_plain(str(name)), overflow="fold")
                for row in section.table.itertuples(index=False):
                    table.add_row(*(_plain(cell_text(cell)) for cell in row))
                console.print(table)
        for number, notice in enumerate(result.notices):
            console.print(_plain("\n" * (not number) + f"Notice: {notice.message}", "yellow"))
    return re.sub(r"(?m) +$", "", captured.get()).rstrip()
