"""A server's memory after twenty large uploads, and how soon its work stops for a closed tab.

Usage: python -m benchmarks.memory SQUAD_GOLD [squad] [generation] [stopping]

Every upload is made from the gold file, with thousands of words that no other has. Linux only.
"""

import csv
import io
import json
import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from string import ascii_lowercase

from playwright.sync_api import BrowserContext, Page

from benchmarks.browser import IDLE, NLPEVAL, Server, chromium, serving
from benchmarks.classroom import megabytes

UPLOADS = 20
TABLE_BYTES = 4_500_000
_LONG_WORD = re.compile(r"(?<=[a-z]{6})[a-z]\b")
_SETTLING_SECONDS = 4
_QUIET_TENTHS = 20
_IDLE_SECONDS = 0.035  # Of processor time, in that while.

Files = dict[str, tuple[str, str]]  # A name and a text, by the label of their slot.


def respelt(text: str, number: int) -> str:
    """Long words get another last letter, so answers stay at their offsets."""
    return _LONG_WORD.sub(ascii_lowercase[number], text)


def paragraphs(gold: dict) -> Iterator[dict]:
    return (paragraph for article in gold["data"] for paragraph in article["paragraphs"])


def squad_files(source: str, number: int) -> Files:
    gold, predictions = json.loads(source), {}
    for paragraph in paragraphs(gold):
        paragraph["context"] = respelt(paragraph["context"], number)
        for place, row in enumerate(paragraph["qas"]):
            row["question"] = respelt(row["question"], number)
            for answer in row["answers"]:
                answer["text"] = respelt(answer["text"], number)
            right = row["answers"][0]["text"] if row["answers"] else ""
            predictions[row["id"]] = right if place % 4 else paragraph["context"][:20]
    return {
        "Gold data": (f"gold-{number}.json", json.dumps(gold)),
        "Predictions": (f"system-{number}.json", json.dumps(predictions)),
    }


def generation_files(source: str, number: int) -> Files:
    """The passages' sentences as references. A candidate lacks some words, and has two moved."""
    contexts = (respelt(each["context"], number) for each in paragraphs(json.loads(source)))
    sentences = cycle(sentence for context in contexts for sentence in context.split(". "))
    rows = csv.writer(table := io.StringIO())
    rows.writerow(["candidate", "reference"])
    for row, sentence in enumerate(sentences):
        words = [word for place, word in enumerate(sentence.split()) if (place + row) % 7]
        rows.writerow([" ".join(words[2:] + words[:2]), f"{sentence}."])
        if table.tell() > TABLE_BYTES:
            break
    return {"Candidates": (f"system-{number}.csv", table.getvalue())}


@dataclass(frozen=True)
class Workload:
    path: str
    files: Callable[[str, int], Files]


WORKLOADS = {
    "squad": Workload("squad", squad_files),
    "generation": Workload("compare-systems", generation_files),
}


# What a visitor does.


def enter(browser: BrowserContext, server: Server, workload: Workload) -> Page:
    page = browser.new_page()
    page.set_default_timeout(300_000)
    page.goto(f"{server.url}/{workload.path}")
    page.get_by_role("button", name="Report").wait_for()
    page.wait_for_selector(IDLE)
    page.get_by_role("combobox", name="Data").click()
    page.get_by_role("option", name="Your files").click()
    return page


def upload(page: Page, files: Files) -> None:
    for label, (name, text) in files.items():
        region = page.get_by_test_id("stMain").get_by_role("region", name=re.compile(f"^{label}"))
        region.wait_for()
        page.wait_for_selector(IDLE)
        box = region.locator("input[type=file]").element_handle()
        box.set_input_files({"name": name, "mimeType": "text/plain", "buffer": text.encode()})
        page.wait_for_function("box => !box.isConnected", arg=box)


def finish(page: Page) -> None:
    page.wait_for_timeout(500)  # Until the run has begun.
    page.wait_for_selector(IDLE)


def open_view(page: Page, name: str) -> None:
    page.get_by_role("radio", name=name, exact=True).click()


def analyse(page: Page, files: Files) -> None:
    """The search for weak slices needs every feature, so the result grows to its full size."""
    upload(page, files)
    page.get_by_role("button", name="Report").wait_for()
    finish(page)
    open_view(page, "Where")
    open_view(page, "Weak slices")
    finish(page)


def take_back(page: Page, files: Files) -> None:
    for _ in files:
        page.get_by_role("button", name="Undo").click()
        finish(page)


def add_metric(page: Page, name: str) -> None:
    page.get_by_text("Settings", exact=True).click()
    page.get_by_role("combobox", name="Metrics").fill(name)
    page.get_by_role("option", name=name).first.click()
    page.keyboard.press("Escape")  # The open list would cover the rest of the sidebar.


# What is measured.


def settled_megabytes(server: Server) -> int:
    time.sleep(_SETTLING_SECONDS)
    return megabytes(server)


def measure_memory(
    browser: BrowserContext, source: str, name: str, *, is_one_visitor: bool
) -> None:
    workload, sizes, page = WORKLOADS[name], [], None
    with serving(NLPEVAL, "app") as server:
        for number in range(UPLOADS):
            page, files = page or enter(browser, server, workload), workload.files(source, number)
            analyse(page, files)
            sizes.append(megabytes(server) if number else settled_megabytes(server))
            if not is_one_visitor:
                page.close()
                page = None
            elif number < UPLOADS - 1:
                take_back(page, files)
        last = settled_megabytes(server)
        if page:
            page.close()
    print(
        f"{name}, {'one visitor' if is_one_visitor else 'a visitor each'}: {sizes[0]} MB after the "
        f"first, {last} MB at the end ({last / sizes[0]:.2f}×). After each: {sizes}",
        flush=True,
    )


def processor_seconds(server: Server) -> float:
    fields = Path(f"/proc/{server.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def until_quiet(server: Server) -> str:
    """The time until the first two seconds in which the server does next to nothing."""
    times, used = [], []
    while len(used) < _QUIET_TENTHS or used[-1] - used[-_QUIET_TENTHS] > _IDLE_SECONDS:
        times.append(time.perf_counter())
        used.append(processor_seconds(server))
        time.sleep(0.1)
    seconds, work = (each[-_QUIET_TENTHS] - each[0] for each in (times, used))
    return f"{seconds:.1f} s ({work:.1f} s of processor time)"


def wait_for_work(server: Server, seconds: float) -> None:
    enough, deadline = processor_seconds(server) + seconds, time.monotonic() + 60
    while processor_seconds(server) < enough:
        if time.monotonic() > deadline:
            raise RuntimeError("The job was over too soon to be stopped.")
        time.sleep(0.05)


ENDINGS: dict[str, Callable[[Page], None]] = {
    "left to finish": lambda _: None,  # This also loads the metric's libraries for the others.
    "tab closed": Page.close,
    "undone": lambda page: page.get_by_role("button", name="Undo").click(),
}


def measure_stopping(browser: BrowserContext, source: str) -> None:
    """How long the server goes on, from half a second into METEOR."""
    workload = WORKLOADS["generation"]
    with serving(NLPEVAL, "app") as server:
        for number, (ending, end) in enumerate(ENDINGS.items()):
            page = enter(browser, server, workload)
            upload(page, workload.files(source, number))
            page.get_by_role("button", name="Report").wait_for()
            finish(page)
            until_quiet(server)
            add_metric(page, "METEOR")
            wait_for_work(server, 0.5)
            end(page)
            print(f"METEOR, {ending}: {until_quiet(server)}", flush=True)
            page.close()


if __name__ == "__main__":
    gold_text = Path(sys.argv[1]).read_text("utf-8")
    with chromium() as launched:
        running = launched.new_context()  # Each tab is still a visitor of its own.
        for part in sys.argv[2:] or [*WORKLOADS, "stopping"]:
            if part == "stopping":
                measure_stopping(running, gold_text)
            else:
                for is_one in (True, False):
                    measure_memory(running, gold_text, part, is_one_visitor=is_one)
