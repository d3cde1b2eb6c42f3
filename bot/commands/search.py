"""`footnote search`."""

import asyncio
import json
import sys
from collections.abc import Sequence

from rich.console import Console
from rich.progress import Progress

from agent.docs import DocIndex
from agent.sources import Source
from bot.assembly import open_library
from bot.commands.session import Session, run
from bot.presentation.text import printable, shorten

PASSAGE_CHARS = 300


def search(query: str, limit: int, sample: bool, as_json: bool) -> None:
    run(_search(Session.start(sample=sample), query, limit, as_json))


async def _search(session: Session, query: str, limit: int, as_json: bool) -> None:
    async with session.store() as store, open_library(session.settings, store) as library:
        docs = await library.documents()
        if not len(docs):
            print("There are no documents. Set FOOTNOTE_DATA, or add --sample.", file=sys.stderr)
        await asyncio.to_thread(_wait_for, library.index)
        for line in sys.stdin if query == "-" else [query]:
            hits = docs.search(line.strip(), limit, one_per_document=True)
            hits = [hit.model_copy(update={"text": session.secrets.hide(hit.text)}) for hit in hits]
            shown = (_as_json if as_json else _as_text)(line.strip(), hits)
            print(session.secrets.hide(shown), flush=True)


def _wait_for(index: DocIndex) -> None:
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Indexing", total=None)
        index.wait(lambda done, total: bar.update(task, completed=done, total=total))


def _as_json(query: str, hits: Sequence[Source]) -> str:
    fields = {"id", "title", "url", "date", "text"}
    return json.dumps({"query": query, "hits": [hit.model_dump(include=fields) for hit in hits]})


def _as_text(query: str, hits: Sequence[Source]) -> str:
    entries = [
        f"{number}. {hit.title} ({hit.id}) {hit.url or ''}".strip()
        + f"\n   {shorten(' '.join(hit.text.split()), PASSAGE_CHARS)}"
        for number, hit in enumerate(hits, 1)
    ]
    return printable("\n".join(entries) or f"No document covers “{query}”.")
