"""Opens a report in headless Chromium, on a laptop's screen or a phone's.

browser.py REPORT PICTURE   saves the README's picture from the report
"""

import contextlib
import os
import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

NAMES = ("chromium", "chromium-browser", "google-chrome")
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
LAPTOP = {"width": 1280, "height": 720}
PHONE = {"width": 390, "height": 800}


@contextlib.contextmanager
def chromium():
    path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, NAMES)), None)
    assert path, "the report's tests need Chromium: install it, or set CHROMIUM to its path"
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=path, args=FLAGS) as browser,
    ):
        yield browser


@contextlib.contextmanager
def opened(browser, report, screen=LAPTOP):
    """The page once it is drawn. Leaving the block asserts that it raised nothing and fetched nothing."""
    problems, address = [], Path(report).resolve().as_uri()
    with browser.new_page(viewport=screen, has_touch=screen is PHONE, offline=True) as page:
        page.set_default_timeout(120_000)
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.on("dialog", lambda dialog: (problems.append(f"dialog: {dialog.message}"), dialog.dismiss()))
        page.on(
            "request",
            lambda request: (
                request.url.startswith((address, "data:", "blob:")) or problems.append(request.url)
            ),
        )
        page.goto(address)
        assert problems == []
        page.wait_for_selector("body[data-drawn]")
        yield page
    assert problems == []


if __name__ == "__main__":
    report, picture = sys.argv[1:]
    with chromium() as browser, opened(browser, report) as page:
        page.locator("[data-figure=floor]").screenshot(path=picture)
