import os
import shutil

import pytest
from hypothesis import settings
from playwright.sync_api import sync_playwright

from matches.support.stockfish import StockfishMissingError, find_stockfish

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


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


@pytest.fixture(scope="session")
def chromium():
    """The path of Chromium."""
    return shutil.which("chromium") or shutil.which("chromium-browser") or missing("Chromium is not on PATH")


@pytest.fixture(scope="session")
def firefox():
    """The path of Firefox."""
    return shutil.which("firefox-esr") or shutil.which("firefox") or missing("Firefox is not on PATH")


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request):
    """A Playwright browser: a test runs in both, unless it names one.

    Playwright's `tap` does nothing in this Firefox.
    """
    path = request.getfixturevalue(request.param)
    with sync_playwright() as playwright:
        channel = "moz-firefox" if request.param == "firefox" else None
        yield getattr(playwright, request.param).launch(executable_path=path, channel=channel)
