"""A real browser for tests. Import the `page` fixture in a test module or a conftest."""

import shutil

import pytest
from playwright.async_api import async_playwright

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
FLAGS = ("--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync")


@pytest.fixture
async def page():
    """A laptop-sized page in Lisbon's time zone. An uncaught script error fails the test."""
    executable = next(filter(None, map(shutil.which, BROWSERS)), None)
    if not executable:
        pytest.skip("browser tests need chromium on PATH")
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=executable, args=FLAGS)
        page = await browser.new_page(
            viewport={"width": 1360, "height": 850}, timezone_id="Europe/Lisbon"
        )
        page.set_default_timeout(15_000)
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        yield page
        await browser.close()
    assert errors == []
