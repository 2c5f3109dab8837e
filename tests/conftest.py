import functools
import os
import shutil

import pytest
from hypothesis import settings
from playwright.sync_api import sync_playwright

from matches.support.stockfish import StockfishMissingError, find_stockfish

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

# Chromium's headless shell is twice as quick to drive as the whole browser.
BROWSERS = {
    "chromium": ("chromium-headless-shell", "chromium", "chromium-browser"),
    "firefox": ("firefox-esr", "firefox"),
}


def missing(reason):
    """Skips the test, except in CI, which installs everything."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


@pytest.fixture(autouse=True)
def no_user_settings(monkeypatch):
    monkeypatch.delenv("BARRELEYE_CONFIG", raising=False)
    monkeypatch.delenv("BARRELEYE_SEED", raising=False)


@pytest.fixture(scope="session")
def stockfish():
    """The path of Stockfish."""
    try:
        return find_stockfish()
    except StockfishMissingError as error:
        missing(error.message)


@pytest.fixture(scope="module")
def launch():
    """Gives a Playwright browser by name. Each starts once for a module, in whatever order its tests ask for them."""
    with sync_playwright() as playwright:

        @functools.cache
        def launched(name):
            path = next(filter(None, map(shutil.which, BROWSERS[name])), None) or missing(f"{name} is not on PATH")
            channel = "moz-firefox" if name == "firefox" else None
            return getattr(playwright, name).launch(executable_path=path, channel=channel)

        yield launched


@pytest.fixture(params=BROWSERS)
def browser(request, launch):
    """A test runs in both browsers, unless it names one. Playwright's `tap` does nothing in this Firefox."""
    return launch(request.param)
