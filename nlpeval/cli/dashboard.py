"""`nlpeval app`: start the dashboard."""

import gc
import os
import sys
from contextlib import redirect_stdout
from runpy import run_module

import click

from nlpeval.core.bundle import bundled
from nlpeval.store.opened import hand_over
from nlpeval.store.saved.analysis import Analysis

LOCAL = "127.0.0.1"
port_option = click.option(
    "--port", type=click.IntRange(1, 65535), help="The port. Default: 8501, or the next free one."
)
host_option = click.option(
    "--host", default=LOCAL, show_default=True, help="Use 0.0.0.0 to allow other machines."
)


@click.command()
@port_option
@host_option
def app(port: int | None, host: str) -> None:
    """Open the dashboard in a browser."""
    serve(port=port, host=host)


def serve(*, port: int | None = None, host: str = LOCAL, opened: Analysis | None = None) -> None:
    """Run the dashboard's Streamlit server in this process.

    Streamlit reads its other settings from the `.streamlit` folder next to `app.py`.
    """
    hand_over(opened)
    gc.set_threshold(700)  # Python's default. A server runs for long, so it must free memory.
    sys.argv = ["streamlit", "run", str(bundled("app.py")), f"--server.address={host}"]
    if port is not None:
        sys.argv.append(f"--server.port={port}")
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY"))):
        sys.argv.append("--server.headless=true")
    with redirect_stdout(sys.stderr if opened else sys.stdout):  # Keeps `--json` clean.
        run_module("streamlit", run_name="__main__")
