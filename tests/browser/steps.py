"""What a visitor does on a page."""

import re

import pandas as pd
from playwright.sync_api import expect

from benchmarks.browser import IDLE


def wait_until_idle(page):
    """`wait_for_selector` would soon look only twice a second."""
    page.wait_for_function("idle => document.querySelector(idle) !== null", arg=IDLE, polling=20)


def choose(page, name):
    page.get_by_role("radio", name=name, exact=True).click()


def navigate(page, group, name):
    page.get_by_role("button", name=group).click()
    page.get_by_role("menuitem", name=name).click()


def pick(page, label, name):
    wait_until_idle(page)
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=name, exact=True).click()


def open_slices(page):
    wait_until_idle(page)
    if not page.get_by_role("radio", name="Slices", exact=True).is_checked():
        choose(page, "Slices")
        expect(page).to_have_url(re.compile("tab=slices"))
        wait_until_idle(page)


def upload(page, label, *files):
    """Waits until the page has taken the files, and given them an empty box or none."""
    region = page.get_by_role("region", name=re.compile(f"^{label}"))
    box = region.locator("input[type=file]").element_handle()
    box.set_input_files(files)
    page.wait_for_function("box => !box.isConnected", arg=box)
    wait_until_idle(page)


def click_at(page, mark, x, y):
    wait_until_idle(page)
    mark.click(position={"x": x, "y": y}, force=True)


def click_bar(page, number):
    click_at(page, page.locator(".barlayer .point path").nth(number), x=20, y=8)


def download_examples(page):
    page.locator(".st-key-examples").get_by_role("button", name="Download").click()
    with page.expect_download() as saved:
        page.get_by_role("button", name="CSV").click()
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="CSV")).to_have_count(0)
    return pd.read_csv(saved.value.path(), dtype=str, keep_default_na=False)
