"""Starting the dashboard."""

import os
import sys
from collections.abc import Mapping
from contextlib import redirect_stdout
from runpy import run_module
from typing import Annotated, Any

from typer import Option

from nlpeval.core.bundle import bundled
from nlpeval.store.opened import hand_over

LOCAL = "127.0.0.1"


def app(
    port: Annotated[
        int | None, Option(min=1, max=65535, show_default="8501, or the next free one")
    ] = None,
    host: Annotated[str, Option(help="0.0.0.0 lets other machines in.")] = LOCAL,
) -> None:
    """Open the dashboard."""
    serve(port, host)


def serve(
    port: int | None = None, host: str = LOCAL, opened: Mapping[str, Any] | None = None
) -> None:
    """Run Streamlit in this process. Its other settings are in `.streamlit` beside `app.py`."""
    hand_over(opened or {})
    has_screen = sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))
    sys.argv = ["streamlit", "run", str(bundled("app.py")), f"--server.address={host}"]
    sys.argv += [f"--server.port={port}"] * (port is not None) + ["--server.headless=true"] * (
        not has_screen
    )
    with redirect_stdout(sys.stderr if opened else sys.stdout):  # Keeps `--json` clean.
        run_module("streamlit", run_name="__main__")
