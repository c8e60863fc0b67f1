"""Each step of `docs/how-to/teach.md` opens by its link, with what it points at in the window."""

import re

import pytest
from playwright.sync_api import TimeoutError as NotInTime
from playwright.sync_api import expect

from nlpeval.core.bundle import bundled
from tests.browser.steps import choose, click_at

LESSON = bundled("docs", "how-to", "teach.md").read_text("utf-8")
STEPS = re.findall(r"(?m)^\| \[(.*?)\]\(http://localhost:8501(.*?)\) \| (.*?) \|", LESSON)
# A text is in view if nothing covers either end of it, which also rules out a scrolled list.
OUT_OF_VIEW = """wanted => wanted.filter(text => {
    const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    for (let node; (node = texts.nextNode()); ) {
        const start = node.data.indexOf(text), range = new Range();
        if (start < 0) continue;
        range.setStart(node, start);
        range.setEnd(node, start + text.length);
        // The space at which a line wraps has a narrow box of its own.
        const lines = [...range.getClientRects()].filter(box => box.width > 6);
        const isOnTop = (x, y) => node.parentElement.contains(document.elementFromPoint(x, y));
        const isSeen = box =>
            isOnTop(box.left + 3, box.top + 3) && isOnTop(box.right - 3, box.bottom - 3);
        if (lines.length && lines.every(isSeen)) return false;
    }
    return true;
})"""


def test_every_step_has_its_point_in_the_window(page, server):
    assert len(STEPS) == LESSON.count("(http://localhost") > 0
    for name, address, cell in STEPS:
        points = re.findall("“(.*?)”", cell)
        assert points, name
        page.goto(server.url + address)
        try:
            page.wait_for_function(f"all => !({OUT_OF_VIEW})(all).length", arg=points, polling=50)
        except NotInTime:
            pytest.fail(f"{name}: {page.evaluate(OUT_OF_VIEW, points)} is not in the window")


def test_a_cell_opens_its_case_in_view_each_time(page, server):
    """The lesson has had this server score the grid, which is slow the first time."""
    page.goto(f"{server.url}/failures?case=all")
    for _ in range(2):
        cells = page.locator(".heatmaplayer image")
        cells.wait_for()
        page.locator(".st-key-pictures").scroll_into_view_if_needed()
        click_at(page, cells, x=8, y=cells.bounding_box()["height"] - 8)
        expect(page.get_by_role("radio", name="Too short")).to_be_checked()
        expect(page.get_by_role("radio", name="Too short")).to_be_in_viewport(ratio=1)
        expect(page.locator(".nl-judged")).to_be_in_viewport(ratio=1)
        choose(page, "Negation")
        expect(page.locator(".nl-judged")).to_contain_text("automobile")
        page.get_by_role("radio", name="All cases").click()
