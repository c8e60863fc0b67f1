"""`nlpeval open`: open a saved analysis in the dashboard, or print its scores."""

import click

from nlpeval.cli.dashboard import host_option, port_option, serve
from nlpeval.cli.terminal import json_text
from nlpeval.core.files import File
from nlpeval.tasks import registry


@click.command("open", short_help="Open a saved analysis.")
@click.argument("file")
@port_option
@host_option
@click.option("--json", "as_json", is_flag=True, help="Print the scores as JSON instead.")
def open_saved(file: str, port: int | None, host: str, as_json: bool) -> None:
    """Open a .nlpeval file in the dashboard. Such a file comes from --save or the dashboard."""
    from nlpeval.store.saved import archive  # Slow to import.

    analysis = archive.unpack(File.from_path(file), registry.TASKS)
    if as_json:
        print(json_text(registry.result_of(analysis).to_dict()))
    else:
        serve(port=port, host=host, opened=analysis)
