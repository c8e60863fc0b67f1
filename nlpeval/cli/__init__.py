"""The `nlpeval` command."""

import io
import logging
import sys

import click

from nlpeval.cli import dashboard, fetch
from nlpeval.cli.commands import command_for
from nlpeval.core.notices import InputError
from nlpeval.tasks import registry


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        """In their own order, and not the alphabet's."""
        return list(self.commands)


def application() -> click.Command:
    """All the commands, with one for each task that is registered by now."""
    scoring = [command_for(name, tasks) for name, tasks in registry.commands().items()]
    group = _Commands(
        "nlpeval",
        commands=[dashboard.app, *scoring, fetch.fetch],
        help="See why an NLP system got its score.",
        context_settings={"max_content_width": 100},
    )
    return click.version_option(package_name="nlpeval", message="nlpeval %(version)s")(group)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    progress = logging.getLogger("nlpeval")
    progress.handlers = [logging.StreamHandler()]
    progress.handlers[0].setLevel(logging.INFO)  # The dashboard also shows each small step.
    progress.setLevel(logging.INFO)
    progress.propagate = False
    try:
        application().main(prog_name="nlpeval")
    except InputError as error:
        print(f"Error: {error.message}", file=sys.stderr)
        sys.exit(2)
