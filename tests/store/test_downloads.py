"""Downloads, against a mirror on loopback."""

import hashlib
import io
import os
import signal
import socket
import subprocess
import sys
import threading
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pooch
import pytest

import nlpeval
from nlpeval.store.downloads import catalogue as downloads
from nlpeval.store.downloads import transfer
from nlpeval.store.downloads.catalogue import PublicSet
from nlpeval.store.downloads.transfer import RemoteFile

ROWS = b"sentence\tlabel\nfine\t1\n"


def zipped():
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr(zipfile.ZipInfo("T/dev.tsv"), ROWS)
    return buffer.getvalue()


def described(name, content):
    return RemoteFile(
        name,
        f"unused://{name}",
        len(content),
        f"sha256:{hashlib.sha256(content).hexdigest()}",
    )


TINY = PublicSet(
    "tiny",
    "A tiny set",
    "glue",
    "Free.",
    "Us.",
    [described("T.zip", zipped())],
    {"gold": ["unpacked/T/dev.tsv"]},
)


@pytest.fixture
def cache(monkeypatch, tmp_path):
    monkeypatch.setenv("NLPEVAL_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@dataclass(frozen=True)
class Answer:
    content: bytes = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    then: Callable[[], object] = lambda: None  # Before the connection is closed.


WHOLE, CUT = Answer(zipped()), Answer(zipped()[:40], headers={"Content-Length": "500"})
PAGE = Answer(b"\n<!DOCTYPE html><title>Sign in</title>", headers={"Content-Type": "text/plain"})


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The seconds that were to be waited between tries."""
    waited = []
    monkeypatch.setattr(pooch.core, "time", SimpleNamespace(sleep=waited.append))
    return waited


@pytest.fixture
def mirror(monkeypatch, cache):
    """A dict from an address to its answers, in turn. The last is given again."""
    served = {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            answers = served.get(self.path, [Answer(status=404)])
            answer = answers.pop(0) if len(answers) > 1 else answers[0]
            self.send_response(answer.status)
            for name, value in {"Content-Length": len(answer.content), **answer.headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(answer.content)
            answer.then()

        def log_message(self, *_):
            """Quiet."""

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("NLPEVAL_MIRROR", f"http://127.0.0.1:{server.server_port}/")
        yield served
        server.shutdown()


def files_in(folder):
    return sorted(
        path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()
    )


def test_a_set_is_announced_checked_unpacked_and_fetched_once(cli, mirror, cache, monkeypatch):
    """The layout is a promise: a cache like this one must be found by every release."""
    monkeypatch.setattr(downloads, "catalogue", lambda: {"tiny": TINY})
    mirror["/tiny/T.zip"] = [WHOLE]
    done = cli("fetch", "tiny")
    assert all(fact in done.err for fact in ("0.1 MB", "Terms: Free.", "Credit: Us."))
    assert done.out == f"gold\t{cache / 'tiny/unpacked/T/dev.tsv'}\n"
    assert files_in(cache) == ["tiny/.checked", "tiny/T.zip", "tiny/unpacked/T/dev.tsv"]
    assert (cache / "tiny/unpacked/T/dev.tsv").read_bytes() == ROWS
    mirror.clear()
    assert cli("fetch", "tiny").status == 0
    assert "(downloaded)" in cli("fetch").out


@pytest.mark.parametrize(
    ("answer", "cause", "retries"),
    [
        (Answer(status=503), "HTTP 503", 2),
        (CUT, "connection", 2),
        (Answer(status=403), "HTTP 403", 0),
        (Answer(status=404), "HTTP 404", 0),
        (PAGE, "checksum", 2),
        (Answer(zipped()[::-1]), "checksum", 2),
    ],
    ids=["503", "cut", "403", "404", "page", "corrupt"],
)
def test_a_failed_download_leaves_nothing_and_says_why_and_what_to_put_where(
    mirror, cache, pauses, answer, cause, retries
):
    mirror["/tiny/T.zip"] = [answer]
    with pytest.raises(nlpeval.InputError) as error:
        downloads.fetch(TINY)
    assert cause in str(error.value)
    assert f"{TINY.files[0].url}\n    as {cache / 'tiny/T.zip'}" in str(error.value)
    assert (files_in(cache), len(pauses)) == ([], retries)


@pytest.mark.parametrize(
    ("scheme", "listens", "cause"),
    [("http://", False, "connection"), ("http://", True, "not answer"), ("", False, "address")],
)
def test_a_mirror_that_does_not_answer(monkeypatch, cache, scheme, listens, cause):
    monkeypatch.setattr(transfer, "_TIMEOUT_SECONDS", 0.05 if listens else 30)
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        if listens:
            server.listen()
        monkeypatch.setenv("NLPEVAL_MIRROR", f"{scheme}127.0.0.1:{server.getsockname()[1]}")
        with pytest.raises(nlpeval.InputError, match=cause):
            downloads.fetch(TINY)


def test_a_busy_server_and_a_lost_connection_are_tried_again(mirror):
    mirror["/tiny/T.zip"] = [Answer(status=429), CUT, WHOLE]
    downloads.fetch(TINY)
    assert (TINY.folder / "T.zip").read_bytes() == zipped()


def test_a_download_that_is_far_too_large_is_stopped(mirror, cache, monkeypatch):
    monkeypatch.setattr(transfer, "_EXTRA_BYTES", 0)
    mirror["/tiny/T.zip"] = [Answer(bytes(70_000))]
    with pytest.raises(nlpeval.InputError, match="larger than expected"):
        downloads.fetch(TINY)
    assert files_in(cache) == []


def test_progress_reaches_the_total(mirror):
    mirror["/tiny/T.zip"], reported = [WHOLE], []
    downloads.fetch(TINY, lambda *sizes: reported.append(sizes))
    assert reported[-1] == (len(zipped()), len(zipped()))


def test_files_get_the_usual_mode(mirror, cache, write):
    mirror["/tiny/T.zip"] = [WHOLE]
    downloads.fetch(TINY)
    modes = {(cache / name).stat().st_mode for name in files_in(cache)}
    assert modes == {write("usual", "").stat().st_mode}


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL], ids=repr)
def test_a_kill_during_a_download_leaves_no_file(mirror, cache, stop):
    def kill():
        os.kill(process.pid, stop)
        process.wait()

    begun = Answer(bytes(100_000), headers={"Content-Length": 200_000}, then=kill)
    mirror["/glue-ax/diagnostic-full.tsv"] = [begun]
    with subprocess.Popen([sys.executable, "-m", "nlpeval", "fetch", "glue-ax"]) as process:
        assert process.wait() == -stop
    assert files_in(cache) == []


def test_a_file_put_there_by_hand_is_checked_and_used(mirror, cache, write):
    wrong = write("cache/tiny/T.zip", b"the wrong file")
    with pytest.raises(nlpeval.InputError) as error:
        downloads.fetch(TINY)
    assert str(error.value).endswith(f"{wrong} (the file that is there now has the wrong checksum)")
    assert (TINY.ready, wrong.read_bytes()) == (False, b"the wrong file")
    write("cache/tiny/T.zip", zipped())
    downloads.fetch(TINY)
    assert TINY.ready


def test_a_cache_that_is_a_file_is_explained(mirror, write):
    write("cache", "")
    with pytest.raises(nlpeval.InputError, match="Set NLPEVAL_CACHE"):
        downloads.fetch(TINY)


def test_every_file_in_the_catalogue_can_be_checked():
    files = [file for each in downloads.catalogue().values() for file in each.files]
    assert [file.name for file in files if not (file.checksum or file.rows)] == []


def test_the_diagnostics_are_known_by_their_shape(mirror, shared):
    wanted, address = downloads.public_set("glue-ax"), "/glue-ax/diagnostic-full.tsv"
    real = (shared / "glue/diagnostic/diagnostic-full.tsv").read_bytes()
    for content, cause in [
        (PAGE.content, "lacks Premise"),
        (b'{"error": "too many requests"}', "lacks Premise, Hypothesis and Label"),
        (b"", "lacks Premise"),
        (b"".join(real.splitlines(keepends=True)[:501]), "500 complete rows, not 1,104"),
        (real[:-40], "1,103 complete rows"),
    ]:
        mirror[address] = [Answer(content)]
        with pytest.raises(nlpeval.InputError, match=cause):
            downloads.fetch(wanted)
    mirror[address] = [Answer(real)]
    (wanted.folder / "diagnostic-full.tsv").write_bytes(PAGE.content)
    downloads.fetch(wanted)
    assert wanted.ready
    assert (wanted.folder / "diagnostic-full.tsv").read_bytes() == real


def test_a_part_of_the_ted_talks_in_an_older_cache_stops_counting_as_downloaded(mirror, write):
    wanted, part = downloads.public_set("ted-zh-en"), b"system\tdoc\tseg_id\n"
    write("cache/ted-zh-en/.checked", "")
    write("cache/ted-zh-en/mqm_ted_zhen.tsv", part)
    mirror["/ted-zh-en/mqm_ted_zhen.tsv"] = [Answer(part)]
    with pytest.raises(nlpeval.InputError, match="checksum is wrong"):
        downloads.fetch(wanted)
    assert not wanted.ready


def test_mrpc_dev_is_cut_from_the_training_file(mirror):
    served = {
        "msr_paraphrase_train.txt": b"Quality\t#1 ID\t#2 ID\r\n1\t5\t6\ta\r\n0\t7\t8\tb\r\n",
        "mrpc_dev_ids.tsv": b"7\t8\n",
    }
    mirror.update({f"/glue-mrpc/{name}": [Answer(content)] for name, content in served.items()})
    wanted = replace(
        downloads.public_set("glue-mrpc"), files=[described(*file) for file in served.items()]
    )
    downloads.fetch(wanted)
    assert wanted.paths()["gold"][0].read_bytes() == b"Quality\t#1 ID\t#2 ID\r\n0\t7\t8\tb\r\n"


@pytest.mark.parametrize(
    ("name", "folder", "figure"),
    [("squad-1.1", "squad", "86.21"), ("wmt22-en-cs", "generation/wmt22-en-cs", "46.23")],
)
def test_the_catalogues_checksums_fit_the_real_files(cli, mirror, shared, name, folder, figure):
    wanted = downloads.public_set(name)
    for file in wanted.files:
        content = next((shared / folder).rglob(file.name)).read_bytes()
        mirror[f"/{name}/{file.name}"] = [Answer(content)]
    downloads.fetch(wanted)
    paths = {role: files if len(files) > 1 else files[0] for role, files in wanted.paths().items()}
    assert f"{getattr(nlpeval, wanted.command)(**paths).score().value:.2f}" == figure


DEV_SETS = {
    "glue-cola": "glue/CoLA/dev.tsv",
    "glue-sst2": "glue/SST-2/dev.tsv",
    "glue-mrpc": "glue/MRPC/dev.tsv",
    "glue-stsb": "glue/STS-B/dev.tsv",
    "glue-mnli": "glue/MNLI/dev_matched.5col.tsv",
    "glue-rte": "glue/RTE/dev.tsv",
    "glue-wnli": "glue/WNLI/dev.tsv",
    "glue-ax": "glue/diagnostic/diagnostic-full.tsv",
    **{
        f"superglue-{task.lower()}": f"superglue/{task}/val.jsonl"
        for task in ("CB", "COPA", "MultiRC", "RTE", "WiC", "WSC")
    },
    **{f"superglue-{task.lower()}": f"superglue/{task}/{task}.jsonl" for task in ("AX-b", "AX-g")},
}


@pytest.mark.parametrize("name", DEV_SETS)
def test_the_shipped_predictions_fit_their_dev_set(shared, name):
    wanted = downloads.public_set(name)
    result = nlpeval.glue(
        wanted.settings["task"],
        gold=shared / DEV_SETS[name],
        predictions=wanted.paths()["predictions"],
    )
    # t5-small was not trained on some of these tasks, and is at chance there.
    expected = {"decoded", "assumed-order", "clusters", "constant-predictions", "chance-agreement"}
    assert {notice.code for notice in result.notices} <= expected
    assert result.score().value is not None
