"""Tavily's search and extract endpoints on loopback, as strict as its API reference."""

from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass
from typing import Annotated, Literal, Self

from aiohttp import web
from pydantic import BaseModel, Field, ValidationError, model_validator

from tests.servers.loopback import serve

KEY = "tvly-stand-in-key-0123456789"
ERRORS = {
    401: "Unauthorized: missing or invalid API key.",
    429: "Your request has been blocked due to excessive requests.",
    432: "This request exceeds your plan's set usage limit.",
    433: "This request exceeds the pay-as-you-go limit.",
    500: "Internal Server Error",
}


@dataclass(frozen=True)
class Page:
    url: str
    title: str
    text: str
    published: str | None = None
    """Like `Tue, 15 Dec 2026 09:30:00 GMT`."""


class Search(BaseModel, extra="forbid", strict=True):
    query: Annotated[str, Field(min_length=2, max_length=400)]
    max_results: Annotated[int, Field(ge=0, le=20)] = 5
    topic: Literal["general", "news", "finance"] = "general"
    time_range: Literal["day", "week", "month", "year"] | None = None
    country: Literal["united states", "united kingdom", "canada", "germany", "india"] | None = None
    include_published_date: bool = False

    @model_validator(mode="after")
    def country_needs_the_general_topic(self) -> Self:
        assert not self.country or self.topic == "general", "country needs the general topic"
        return self


class Extract(BaseModel, extra="forbid", strict=True):
    urls: Annotated[list[str], Field(min_length=1, max_length=20)]
    format: Literal["markdown", "text"] = "markdown"
    timeout: Annotated[float, Field(ge=1, le=60)] = 10


class TavilyServer:
    """`async with TavilyServer([Page(...)]) as tavily`. Any search finds the first pages."""

    def __init__(self, pages: Sequence[Page] = (), failures: Sequence[int] = ()) -> None:
        self.pages = list(pages)
        self.failures = list(failures)
        """The statuses, from `ERRORS`, that the next requests get."""
        self.requests: list[dict] = []
        self.url = ""
        self._stack = AsyncExitStack()

    async def __aenter__(self) -> Self:
        app = web.Application(middlewares=[self._guard])
        app.add_routes([web.post("/search", self._search), web.post("/extract", self._extract)])
        self.url = await self._stack.enter_async_context(serve(app))
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self._stack.aclose()

    @property
    def env(self) -> dict[str, str]:
        return {"TAVILY_API_KEY": KEY, "TAVILY_BASE_URL": self.url}

    @web.middleware
    async def _guard(self, request: web.Request, handler) -> web.Response:
        self.requests.append(await request.json())
        if request.headers.get("Authorization") != f"Bearer {KEY}":
            return _error(401)
        if self.failures:
            return _error(self.failures.pop(0))
        try:
            return await handler(request)
        except ValidationError as error:
            fault = error.errors()[0]
            return _error(400, f"Invalid {'.'.join(map(str, fault['loc']))}: {fault['msg']}")

    async def _search(self, request: web.Request) -> web.Response:
        search = Search.model_validate_json(await request.read())
        dated = search.include_published_date or search.topic == "news"
        results = [
            {"url": page.url, "title": page.title, "content": page.text[:2000], "score": 0.8}
            | ({"published_date": page.published} if dated else {})
            for page in self.pages[: search.max_results]
        ]
        return web.json_response({"query": search.query, "results": results, "images": []})

    async def _extract(self, request: web.Request) -> web.Response:
        urls = Extract.model_validate_json(await request.read()).urls
        found = {page.url: page for page in self.pages if page.url in urls}
        results = [{"url": p.url, "title": p.title, "raw_content": p.text} for p in found.values()]
        failed = [{"url": url, "error": "Failed to fetch url"} for url in urls if url not in found]
        return web.json_response({"results": results, "failed_results": failed})


def _error(status: int, message: str = "") -> web.Response:
    return web.json_response({"detail": {"error": message or ERRORS[status]}}, status=status)
