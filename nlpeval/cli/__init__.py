"""The `nlpeval` command."""

import logging
import sys

import typer

from nlpeval.cli import commands, dashboard, fetch
from nlpeval.cli.shared import scoring_command
from nlpeval.core.results import InputError

app = typer.Typer(
    help="See why an NLP system got its score.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command("app")(dashboard.app)
for command in commands.ALL:
    app.command()(scoring_command(command))
app.command()(fetch.fetch)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    progress = logging.getLogger("nlpeval")
    progress.handlers = [logging.StreamHandler()]
    progress.handlers[0].setLevel(logging.INFO)  # The dashboard also shows each small step.
    progress.setLevel(logging.INFO)
    progress.propagate = False
    try:
        app()
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
