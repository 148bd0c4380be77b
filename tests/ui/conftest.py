import shutil
import threading
from dataclasses import replace

import pytest
from playwright.sync_api import expect, sync_playwright
from support import DEADLINE

from mempalace.ui.app import open_viewer

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture
def serve(ctx):
    """Start a viewer on the test's palace, and return its address. Arguments change its `Context`."""
    threads = []

    def start(**changes):
        address, run = open_viewer(replace(ctx, **changes))
        threads.append(threading.Thread(target=run, daemon=True))
        threads[-1].start()
        return address

    yield start
    ctx.resources.closing.set()
    for thread in threads:
        thread.join(DEADLINE)


# Not for the whole session: while Playwright runs, it holds the event loop that async tests need.
@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None:
        pytest.skip("The viewer's pages are tested in Chromium, and there is none on PATH.")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=path, args=[*QUIET, "--no-first-run", "--disable-gpu"]
        )


@pytest.fixture
def page(browser):
    """A tab that fails its test on any script error, policy violation, alert or outside request."""
    faults = []
    with browser.new_context(timezone_id="America/Los_Angeles") as tabs:
        page = tabs.new_page()
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda one: one.url.startswith("http://127.0.0.1:") or faults.append(one.url))
        yield page
    assert faults == []
