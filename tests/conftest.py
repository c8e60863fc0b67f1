"""Shared fixtures. A test that lacks what it needs is skipped with the reason; in CI it fails."""

import gc
import json
import os
import sys
import tempfile
import uuid
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

from nlpeval.cli import main
from nlpeval.metrics.ter import score as ter

SHARED = Path(__file__).parents[2] / "shared" / "data"

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
gc.set_threshold(20_000)  # Python's 700 makes collections a twentieth of the run.
# Compiling pays off sooner where the samples are scored many times. Each path has its own tests.
ter.COMPILE_FROM = 10_000
os.environ["NLPEVAL_NO_PIPELINE"] = "1"  # The tests of the trained pipeline take this away.
# For servers that outlive one test. Python removes the folder on leaving.
_SESSION_HOME = tempfile.TemporaryDirectory(prefix="nlpeval-home-", ignore_cleanup_errors=True)
os.environ["NLPEVAL_HOME"] = _SESSION_HOME.name
os.environ.pop("NLPEVAL_MAX_STORED_MB", None)


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("NLPEVAL_NO_SKIPS") and reporter and reporter.stats.get("skipped"):
        reporter.write_line("\nA test was skipped, which in CI is a failure.")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(autouse=True, scope="module")
def _small_heap():
    """Earlier files leave millions of objects in libraries, which every collection would visit."""
    gc.collect()
    gc.freeze()


@pytest.fixture(autouse=True)
def _own_home(monkeypatch):
    """No test, and no process that it starts, sees the analyses of the user or of another test."""
    monkeypatch.setenv("NLPEVAL_HOME", str(Path(_SESSION_HOME.name, uuid.uuid4().hex)))


@pytest.fixture(scope="session")
def shared():
    """The folder of real test sets, which belong to others and are not in the repository."""
    if not SHARED.is_dir():
        pytest.skip("needs the real test sets in ../shared/data")
    return SHARED


@pytest.fixture
def cli(monkeypatch, capsys):
    """Run the command in this process. `cli.json(...)` demands success and parses the output."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["nlpeval", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        return SimpleNamespace(status=stop.value.code, out=out, err=err)

    def as_json(*arguments):
        done = run(*arguments, "--json")
        assert done.status == 0, done.err
        return json.loads(done.out)

    run.json = as_json
    return run


@pytest.fixture
def write(tmp_path):
    """Write a file, from text or bytes, and give its path."""

    def save(name, content):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save
