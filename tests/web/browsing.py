"""Real Chromium, for the tests of the page."""

import os
import shutil
from urllib.parse import urlencode

import pytest

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
if os.environ.get("STAYALIVE_NEEDS_BROWSER"):
    import playwright.sync_api

    assert CHROMIUM, "the browser tests may not be skipped here, and no Chromium is on PATH"
else:
    playwright = pytest.importorskip("playwright")
    pytest.importorskip("playwright.sync_api")
needs_browser = pytest.mark.skipif(not CHROMIUM, reason="no Chromium on PATH")
expect = playwright.sync_api.expect
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_api.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM, args=["--disable-quic"])


@pytest.fixture
def page(browser, server):
    yield from _opened(browser, server, viewport={"width": 1280, "height": 800})


@pytest.fixture
def phone(browser, server):
    yield from _opened(
        browser, server, viewport={"width": 360, "height": 640}, has_touch=True, is_mobile=True
    )


def _opened(browser, server, **device):
    context = browser.new_context(**device, permissions=["clipboard-read", "clipboard-write"])
    page, faults = context.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: faults.append(dialog.message))
    page.on("request", lambda request: "http://127.0.0.1:" in request.url or faults.append(request.url))
    page.visit = lambda game: page.goto(f"{server.url}#{urlencode({'game': game})}")
    yield page
    context.close()
    assert faults == [], faults


def handle(page, move):
    return page.locator(f'#board [data-move="{move}"]')


def values(page):
    return page.locator("#best button, #values button")


def moves(page):
    return page.locator("#moves button")


def hold(page, route):
    """Keep the requests of a route waiting, in the list that this returns."""
    held = []
    page.route(f"**/api/{route}", lambda request: held.append(request))
    return held


def wait_for(page, condition):
    for _ in range(3000):
        if condition():
            return
        page.wait_for_timeout(30)
    raise AssertionError("it never happened")
