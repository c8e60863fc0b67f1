"""The `nlpeval` command, with all of its subcommands."""

import click

from nlpeval.cli import dashboard, fetch, saved
from nlpeval.cli.commands import command_for
from nlpeval.cli.explain import explain_command
from nlpeval.tasks import registry


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        """List the commands in the order in which they were added, not alphabetically."""
        return list(self.commands)


def all_commands() -> click.Command:
    """Return the group of all commands, with one for each registered task."""
    scoring = [command_for(name, tasks) for name, tasks in registry.commands().items()]
    group = _Commands(
        "nlpeval",
        commands=[dashboard.app, saved.open_saved, *scoring, explain_command(), fetch.fetch],
        help="See why an NLP system got its score.",
        context_settings={"max_content_width": 100},
    )
    return click.version_option(package_name="nlpeval", message="nlpeval %(version)s")(group)
