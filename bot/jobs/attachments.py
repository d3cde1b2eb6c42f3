"""Files on a mention: read for that thread alone, until an admin gives them to the team."""

import re
from pathlib import PurePosixPath

import httpx

from agent import limits
from agent.campaigns import SUFFIXES as EXPORT_SUFFIXES
from agent.campaigns.inspect import describe
from agent.docs import SUFFIXES as DOC_SUFFIXES
from agent.files import File, Kind, UnreadableFile, refuse_over
from agent.sources import Undecided
from bot.jobs.attempt import Attempt
from bot.jobs.visit import Visit
from bot.settings import Settings
from bot.slack.access import Denied
from bot.slack.render import Message, escape, pack, plain, undecided
from bot.slack.render.blocks import actions, button, context, section
from bot.store import Store
from bot.store.runs import Attachment
from bot.store.threads import Thread

DOWNLOAD_SECONDS = 60
NO_SCOPE = (
    "Slack sent a sign-in page instead. An admin should add the files:read scope to the app, "
    "and reinstall it."
)
UNCLEAR_LABEL = (
    "I can't tell where the account's name ends. Attach it again, with a comma after the name, "
    "like “account: Acme EU, what did we spend?”."
)
LABEL_WORDS = 5
# A label opens a clause: "this is from our Meta account: what did we spend?" names no account.
_LABEL = re.compile(
    r"(?:^|[.,;!?(])[ \t]{0,9}account:[ \t]*(?P<name>.*?)(?P<end>[,;)?]|\.\s|$)",
    re.IGNORECASE | re.MULTILINE,
)
_SLACK_HOST = re.compile(r"(.+\.)?slack(-gov)?\.com")


async def take_in(attempt: Attempt, thread: Thread) -> Thread:
    """The thread with this run's attachments. It says what was read of each, or why not."""
    request, files = attempt.request, attempt.services.store.files
    for attachment in request.attachments:
        try:
            file = await _download(attempt, attachment)
            report, asked = await _read(attempt, thread, file)
            stored = await files.attach(f"{request.channel}:{request.thread_ts}", file)
        except UnreadableFile as error:
            message = plain(f"I couldn't read {attachment.name}. {error}")
            told = f"{thread.context}\n(The attached {attachment.name} could not be read.)"
            thread = thread.model_copy(update={"context": told.strip()})
        else:
            message = _receipt(file.name, report, asked, stored.id)
            others = (known for known in thread.files if not stored.replaces(known))
            thread = thread.model_copy(update={"files": (*others, stored)})
        await attempt.outbox.post(f"file-{attachment.id}", message)
    return thread


async def files_of(store: Store, where: str, thread: Thread) -> tuple[File, ...]:
    """A thread's attachments, with what admins have settled about them."""
    files = store.files.opened(file for file in thread.files if not file.has_expired)
    return files + await store.settlements.files(where) if files else ()


async def share(visit: Visit) -> None:
    visit.require_admin()
    store, did = visit.services.store, visit.did
    thread = await store.threads.get(did.channel, did.thread_ts)
    if not (file := next((file for file in thread.files if file.id == did.value), None)):
        raise Denied("I don't have that file here. Attach it again.")
    try:
        await store.files.share(file, visit.person.id)
    except UnreadableFile as error:
        raise Denied(f"I couldn't add {file.name}. {error}") from error
    done = f"*{escape(file.name)}* is now part of the team's data."
    await visit.rewrite(pack([section(done), context("Admins can remove it in my Home tab.")])[0])


async def remove(visit: Visit) -> None:
    visit.require_admin()
    await visit.services.store.files.remove(visit.did.value)


async def _read(attempt: Attempt, thread: Thread, file: File) -> tuple[list[str], list[Undecided]]:
    """What the file adds to the thread's data, in plain lines, and the questions that it raises."""
    agent, request = attempt.services.agent, attempt.request
    where = f"{request.channel}:{request.thread_ts}"
    earlier = await files_of(attempt.services.store, where, thread)
    before = await agent.library.current(agent.cache, earlier, attempt.request.user)
    after = await agent.library.current(agent.cache, (*earlier, file), attempt.request.user)
    for skipped in set(after.skipped) - set(before.skipped):
        raise UnreadableFile(skipped.why)
    known = {report.file for report in before.campaigns.imports}
    new = [report for report in after.campaigns.imports if report.file not in known]
    asked = after.campaigns.undecided_in([report.file for report in new])
    return [line for report in new for line in describe(report)], list(asked)


def _receipt(name: str, report: list[str], asked: list[Undecided], file_id: str) -> Message:
    """It is one message, so the report gives way to the questions and the button."""
    opening = section(f"I've read *{escape(name)}*, for this thread only.")
    closing = actions(button("Add to the team's data", "share_file", file_id))
    lines = list(map(escape, report))
    while True:
        details = [context("\n".join(lines))] if lines else []
        message, *rest = pack([opening, *details, *undecided.questions(asked), closing])
        if not (rest and lines):
            return message
        lines.pop()


async def _download(attempt: Attempt, attachment: Attachment) -> File:
    name = PurePosixPath(attachment.name).name
    kind = _kind(name)
    refuse_over(attachment.size, limits.FILE_BYTES, "is")
    if kind == "campaigns" and (label := _label(attempt.request.text)):
        name = f"{label}/{name}"
    try:
        return File.of(kind, name, await _fetch(attempt.services.settings, attachment))
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise UnreadableFile("It could not be fetched from Slack. Attach it again.") from error


def _label(text: str) -> str:
    """A wrong label would make a second account of the same one, and count it twice."""
    if not (found := _LABEL.search(text)):
        return ""
    words = found["name"].replace("/", " ").strip(' ."“”').split()
    if found["end"] == "?" or len(words) > LABEL_WORDS:
        raise UnreadableFile(UNCLEAR_LABEL)
    return " ".join(words)


def _kind(name: str) -> Kind:
    if name.lower().endswith(EXPORT_SUFFIXES):
        return "campaigns"
    if name.lower().endswith(DOC_SUFFIXES):
        return "docs"
    raise UnreadableFile("I read CSV, TSV, workbooks, PDF, Word, HTML, Markdown and plain text.")


async def _fetch(settings: Settings, attachment: Attachment) -> bytes:
    url = httpx.URL(attachment.url_private)
    if not _is_slacks(url, httpx.URL(settings.slack_api_url)):
        raise UnreadableFile("It is not stored in Slack. Download it, and attach the file itself.")
    # httpx drops this header when a redirect leads to another host.
    headers = {"Authorization": f"Bearer {settings.slack_bot_token}"}
    content = bytearray()
    async with (
        httpx.AsyncClient(timeout=DOWNLOAD_SECONDS, follow_redirects=True) as client,
        client.stream("GET", url, headers=headers) as response,
    ):
        async for chunk in response.raise_for_status().aiter_bytes():
            content += chunk
            refuse_over(len(content), limits.FILE_BYTES, "is over")
    if "text/html" in response.headers.get("Content-Type", "") and len(content) != attachment.size:
        raise UnreadableFile(NO_SCOPE)
    return bytes(content)


def _is_slacks(url: httpx.URL, api: httpx.URL) -> bool:
    same_server = (url.scheme, url.netloc) == (api.scheme, api.netloc)
    return same_server or (url.scheme == "https" and bool(_SLACK_HOST.fullmatch(url.host)))
