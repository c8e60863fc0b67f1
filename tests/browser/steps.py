"""What a visitor does on a page."""

import re

from benchmarks.browser import IDLE


def choose(page, name):
    page.get_by_role("radio", name=name, exact=True).click()


def pick(page, label, name):
    page.wait_for_selector(IDLE)
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=name, exact=True).click()


def upload(page, label, *files):
    """Waits until the page has taken the files, and given them an empty box or none."""
    region = page.get_by_role("region", name=re.compile(f"^{label}"))
    box = region.locator("input[type=file]").element_handle()
    box.set_input_files(files)
    page.wait_for_function("box => !box.isConnected", arg=box)
    page.wait_for_selector(IDLE)


def click_at(page, mark, x, y):
    page.wait_for_selector(IDLE)
    for offset in (-2, 0):  # Plotly takes a click only on what it has seen hovered.
        mark.hover(position={"x": x + offset, "y": y}, force=True)
        page.wait_for_timeout(300)
    mark.click(position={"x": x, "y": y}, force=True)


def click_bar(page, number):
    click_at(page, page.locator(".barlayer .point path").nth(number), x=20, y=8)
