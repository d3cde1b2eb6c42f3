"""`footnote demo`, in a real browser."""

import asyncio
import re
import signal
from contextlib import asynccontextmanager

import psutil
import pytest
from playwright.async_api import expect

from tests.harness import launch
from tests.servers.model import FORMATS, call

SLOW = 30_000


@asynccontextmanager
async def demo(page, state, env):
    env = env | {"FOOTNOTE_STATE": str(state), "FOOTNOTE_EMBEDDINGS": "off"}
    command = await launch("demo", "--no-browser", env=env, stdout=asyncio.subprocess.PIPE)
    try:
        url = re.search(r"http\S+", (await command.stdout.readline()).decode())[0]
        children = psutil.Process(command.pid).children()
        await page.goto(url)
        await expect(page.get_by_test_id("status")).to_have_text("Footnote is online")
        yield page.get_by_test_id("thread")
    finally:
        command.send_signal(signal.SIGINT)
        await command.communicate()
    assert command.returncode == 0
    _, alive = psutil.wait_procs(children, timeout=5)
    assert children and all(child.status() == psutil.STATUS_ZOMBIE for child in alive)


@pytest.mark.parametrize("format", FORMATS)
async def test_a_question_gets_progress_and_a_citation_that_opens_the_working(
    page, model, tmp_path, format
):
    watched = asyncio.Event()

    async def script(request):
        if len(model.requests) == 1:
            return call("get_doc", doc_id="doc_returns")
        await watched.wait()
        return "You have **60 days** to return an item [doc_returns]."

    model.script = script
    async with demo(page, tmp_path, model.env(format)) as thread:
        await page.get_by_role("textbox", name="Message").fill("How long is the return window?")
        await page.keyboard.press("Enter")
        await expect(thread).to_contain_text("Searching your documents", timeout=SLOW)
        await expect(thread.get_by_role("button", name="Stop")).to_be_visible()
        watched.set()

        await thread.get_by_role("link", name="[1]", exact=True).first.click()

        working = thread.locator("[aria-current]")
        await expect(working).to_contain_text("within 60 days of delivery", timeout=SLOW)


async def test_with_no_key_a_suggestion_gets_search_results(page, tmp_path):
    async with demo(page, tmp_path, {}) as thread:
        await page.get_by_test_id("suggestion").first.click()

        await expect(thread).to_contain_text("Search results", timeout=SLOW)
        await expect(thread).to_contain_text("Trail Pants Retargeting")
