import shutil

import pytest
from support.extras import require

# Chromium would otherwise look for updates and the like.
QUIET = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]


@pytest.fixture(scope="module")
def browser():
    playwright = require("playwright.sync_api")
    if not (program := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium on the path")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=program, args=QUIET)
        yield browser
        browser.close()


@pytest.fixture
def new_tab(browser):
    """For a served page. It fails the test on a script's error, or a request to another address."""
    tabs, faults = [], []

    def new_tab(url, **options):
        tabs.append(
            tab := browser.new_page(**{"viewport": {"width": 1366, "height": 768}} | options)
        )
        tab.set_default_timeout(20_000)
        tab.on("request", lambda request: request.url.startswith(url) or faults.append(request.url))
        for event in ("pageerror", "dialog"):
            tab.on(event, lambda what: faults.append(str(what)))
        tab.goto(url)
        tab.wait_for_selector("#inventory button")
        return tab

    yield new_tab
    for tab in tabs:
        tab.close()
    assert not faults


@pytest.fixture
def page(browser):
    """A tab that fails the test on a console message, a dialog, or a remote request."""
    page = browser.new_page(viewport={"width": 1280, "height": 900}, offline=True)
    page.set_default_timeout(20_000)
    page.loaded, faults, failed = [], [], []
    page.on("request", lambda request: page.loaded.append(request.url))
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda what: faults.append(str(what)))
    page.on("requestfailed", lambda request: failed.append((request.url, request.failure)))
    yield page
    page.close()
    assert not faults
    # Leaving a page cancels the frames that it is still loading.
    assert not [url for url, reason in failed if reason != "net::ERR_ABORTED"]
    assert all(url.startswith("file://") for url in page.loaded)
