"""A server on loopback and a Chromium to visit it, for the page benchmark and the browser tests."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser, sync_playwright

# The headless shell is the same engine without a browser's interface, for a fifth less work.
_COMMANDS = ("chromium-headless-shell", "chromium", "chromium-browser")
CHROMIUM = next(filter(None, map(shutil.which, _COMMANDS)), None)
NLPEVAL = os.environ.get("NLPEVAL_COMMAND") or Path(sys.executable).with_name("nlpeval")
IDLE = '[data-test-script-state="notRunning"]'
_QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
]


@dataclass(frozen=True)
class Server:
    url: str
    pid: int
    output: Path  # What the server prints.

    @property
    def owner_link(self) -> str:
        """The link with the owner's token, once the server has printed it."""
        for _ in range(900):
            if link := re.search(r"http\S+token=\w+", self.output.read_text("utf-8")):
                return link[0]
            time.sleep(0.1)
        raise RuntimeError("The server printed no link.")


@contextmanager
def serving(*command: object, port: int = 0, **environment: str) -> Iterator[Server]:
    """Start a Streamlit command from an empty folder. No page is requested before the caller's."""
    with socket.create_server(("127.0.0.1", port)) as probe:
        port = probe.getsockname()[1]
    settings = {"STREAMLIT_SERVER_PORT": str(port), "STREAMLIT_SERVER_HEADLESS": "true"}
    with TemporaryDirectory() as folder, (output := Path(folder, "output.txt")).open("wb") as log:
        child = subprocess.Popen(
            list(map(str, command)),
            cwd=folder,
            env=os.environ | {"NLPEVAL_CACHE": folder} | settings | environment,
            stdout=log,
            stderr=subprocess.STDOUT,
        )
        try:
            _wait_for(port, child)
            yield Server(f"http://127.0.0.1:{port}", child.pid, output)
        finally:
            child.kill()
            child.wait()
            sys.stderr.write(output.read_text("utf-8"))


def _wait_for(port: int, child: subprocess.Popen[bytes]) -> None:
    for _ in range(900):
        with socket.socket() as probe:
            if not probe.connect_ex(("127.0.0.1", port)):
                return
        if child.poll() is not None:
            break
        time.sleep(0.1)
    raise RuntimeError("The server did not start.")


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM, args=_QUIET)
