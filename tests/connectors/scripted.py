"""What the stand-ins for data sources share: a record of requests, and faults on demand."""

from contextlib import asynccontextmanager

from aiohttp import web

from tests.servers.loopback import serve


class Scripted:
    def __init__(self):
        self.url = ""
        self.requests = []
        self._faults = []

    def fail(self, response, *, times=1, when=lambda request: True):
        """Answer the next matching requests with `response()`."""
        self._faults += [(when, response)] * times

    def paths(self):
        return [request.path for request in self.requests]

    @asynccontextmanager
    async def serving(self, *routes):
        app = web.Application(middlewares=[self._intercept])
        app.add_routes(routes)
        async with serve(app) as self.url:
            yield self

    @web.middleware
    async def _intercept(self, request, handler):
        self.requests.append(request)
        for fault in self._faults:
            when, response = fault
            if when(request):
                self._faults.remove(fault)
                return response()
        return await handler(request)
