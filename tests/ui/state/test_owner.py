"""The owner's link, on a real server."""

import os
import sys
import time

import pytest
import requests

from benchmarks.browser import NLPEVAL, serving
from nlpeval.core.bundle import bundled
from nlpeval.store.home import home_folder, owner_token


def token_cookies(link):
    response = requests.get(link, allow_redirects=False, timeout=60)
    assert response.headers["location"] == "./"
    return response.cookies.get_dict()


@pytest.mark.skipif(os.name != "posix", reason="needs a shell script as the browser")
def test_the_printed_link_outlasts_a_restart_and_the_opened_one_works_once(write, tmp_path):
    opened = tmp_path / "opened"
    browser = write("browser", f'#!/bin/sh\necho "$1" > {opened}.part; mv {opened}.part {opened}\n')
    browser.chmod(0o700)
    with serving(NLPEVAL, "app") as server:
        cookies = token_cookies(server.owner_link)
        assert list(cookies.values()) == [owner_token(home_folder())]
        assert (
            token_cookies(f"{server.url}/?token=é") == token_cookies(f"{server.url}/?token=") == {}
        )
    assert (home_folder() / "token").stat().st_mode & 0o077 == 0

    streamlit = (sys.executable, "-m", "streamlit", "run", bundled("app.py"))
    with serving(*streamlit, "--server.headless=false", BROWSER=str(browser)) as server:
        assert token_cookies(server.owner_link) == cookies
        deadline = time.monotonic() + 60
        while not opened.exists() and time.monotonic() < deadline:
            time.sleep(0.05)
        link = opened.read_text().strip()
        assert [token_cookies(link), token_cookies(link)] == [cookies, {}]


def test_a_folder_that_cannot_be_written_still_has_a_token(write):
    first, second = (owner_token(write(name, "") / "home") for name in "ab")
    assert first != second
    assert len(first) == 48
