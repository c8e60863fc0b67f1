"""Downloads, against a mirror on loopback."""

import hashlib
import io
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import nlpeval
from nlpeval.store import downloads
from nlpeval.store.downloads import Download, PublicSet

ROWS = b"sentence\tlabel\nfine\t1\n"


def zipped():
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr(zipfile.ZipInfo("T/dev.tsv"), ROWS)
    return buffer.getvalue()


def described(name, content):
    return Download(
        name,
        f"http://127.0.0.1:9/{name}",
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


@pytest.fixture
def mirror(monkeypatch, cache):
    """A dict from address to (bytes sent, length promised)."""
    served = {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path not in served:
                return self.send_error(404)
            content, length = served[self.path]
            self.send_response(200)
            self.send_header("Content-Length", str(length or len(content)))
            self.end_headers()
            return self.wfile.write(content)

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
    mirror["/tiny/T.zip"] = zipped(), None
    done = cli("fetch", "tiny")
    assert all(fact in done.err for fact in ("0.1 MB", "Terms: Free.", "Credit: Us."))
    assert done.out == f"gold\t{cache / 'tiny/unpacked/T/dev.tsv'}\n"
    assert files_in(cache) == ["tiny/.checked", "tiny/T.zip", "tiny/unpacked/T/dev.tsv"]
    assert (cache / "tiny/unpacked/T/dev.tsv").read_bytes() == ROWS
    mirror.clear()
    assert cli("fetch", "tiny").status == 0
    assert "(downloaded)" in cli("fetch").out


@pytest.mark.parametrize(
    ("served", "checked"),
    [
        ((b"something else", None), True),
        ((zipped()[:40], 500), True),
        ((zipped()[:40], 500), False),
        (None, True),
    ],
    ids=["corrupt", "interrupted", "interrupted without a checksum", "absent"],
)
def test_a_failed_download_leaves_nothing_and_says_what_to_put_where(
    mirror, cache, served, checked
):
    mirror.update({"/tiny/T.zip": served} if served else {})
    wanted = TINY if checked else replace(TINY, files=[replace(TINY.files[0], checksum=None)])
    with pytest.raises(nlpeval.InputError) as error:
        downloads.fetch(wanted)
    assert f"{TINY.files[0].url}\n    as {cache / 'tiny/T.zip'}" in str(error.value)
    assert list(cache.iterdir()) == []


def test_a_file_put_there_by_hand_is_checked_and_used(mirror, cache, write):
    write("cache/tiny/T.zip", b"the wrong file")
    with pytest.raises(nlpeval.InputError):
        downloads.fetch(TINY)
    assert not TINY.ready
    write("cache/tiny/T.zip", zipped())
    downloads.fetch(TINY)
    assert TINY.ready


def test_mrpc_dev_is_cut_from_the_training_file(mirror):
    served = {
        "msr_paraphrase_train.txt": b"Quality\t#1 ID\t#2 ID\r\n1\t5\t6\ta\r\n0\t7\t8\tb\r\n",
        "mrpc_dev_ids.tsv": b"7\t8\n",
    }
    mirror.update({f"/glue-mrpc/{name}": (content, None) for name, content in served.items()})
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
        mirror[f"/{name}/{file.name}"] = next((shared / folder).rglob(file.name)).read_bytes(), None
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
    assert {notice.code for notice in result.notices} <= {"decoded", "constant-predictions"}
    assert result.score().value is not None
