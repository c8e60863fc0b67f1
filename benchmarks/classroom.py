"""A class on one server: every browser uploads its own file and must see its own numbers.

Usage: python -m benchmarks.classroom [VISITORS]
"""

import re
import sys
import time
from pathlib import Path

from playwright.sync_api import Page, expect
from sacrebleu import corpus_bleu

from benchmarks.browser import NLPEVAL, Server, chromium, serving

ROUNDS = 3


def homework(visitor: int, attempt: int) -> tuple[bytes, float]:
    """A table that no other visitor or attempt has, and sacrebleu's score for it."""
    references = [
        f"pupil{visitor}x row {row} of the work that was set for today" for row in range(200)
    ]
    right = 10 + ROUNDS * visitor + attempt
    candidates = references[:right] + [f"pupil{visitor}x did none of the work"] * (200 - right)
    rows = "".join(
        f"{text},{wanted}\n" for text, wanted in zip(candidates, references, strict=True)
    )
    return f"candidate,reference\n{rows}".encode(), corpus_bleu(candidates, [references]).score


def enter(page: Page, server: Server) -> Page:
    page.set_default_timeout(180_000)
    page.goto(f"{server.url}/bleu?mode=corpus")
    page.locator(".nl-tile").first.wait_for()
    page.get_by_role("combobox", name="Data").click()
    page.get_by_role("option", name="Your files").click()
    return page


def lesson(pages: list[Page], attempt: int) -> None:
    """All upload files of the same name at once; then each must see only its own."""
    work = [homework(visitor, attempt) for visitor in range(len(pages))]
    for page, (content, _) in zip(pages, work, strict=True):
        if attempt:
            page.get_by_role("button", name="Files").click()
            page.get_by_role("button", name="Remove", exact=True).click()
        page.get_by_text("Add the candidates").wait_for()
        file = {"name": "work.csv", "mimeType": "text/csv", "buffer": content}
        page.get_by_test_id("stMain").locator("input[type=file]").first.set_input_files(file)
    for visitor, (page, (_, score)) in enumerate(zip(pages, work, strict=True)):
        expect(page.locator(".nl-system b")).to_have_text(f"{score:.2f}", timeout=180_000)
        page.get_by_role("radio", name="Segments").click()
        expect(page.locator(".nl-chip").first).to_contain_text("pupil", timeout=180_000)
        if (seen := set(re.findall(r"pupil(\d+)x", page.content()))) != {str(visitor)}:
            raise RuntimeError(f"Visitor {visitor} saw the data of {seen}.")


def megabytes(server: Server) -> int:
    return (
        int(re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())[0])
        // 1024
    )


if __name__ == "__main__":
    with serving(NLPEVAL, "app") as running, chromium() as browser:
        count = int(sys.argv[1]) if len(sys.argv) > 1 else 30
        visitors = [enter(browser.new_context().new_page(), running) for _ in range(count)]
        print(
            f"{len(visitors)} visitors connected: the server holds {megabytes(running)} MB",
            flush=True,
        )
        for number in range(ROUNDS):
            start = time.perf_counter()
            lesson(visitors, number)
            print(
                f"Round {number + 1}: all right in {time.perf_counter() - start:.0f} s, "
                f"{megabytes(running)} MB",
                flush=True,
            )
