import asyncio
import json
import re
import sys
from urllib.parse import urlsplit

import psutil
import pytest
from aiohttp import web
from mcp.server.mcpserver import MCPServer
from mcp.types import CallToolResult, TextContent

from agent import limits
from agent.connectors.mcp import connection
from agent.tools import mcp
from agent.tools.mcp import McpServers
from agent.tools.tool import ToolError
from tests.servers.loopback import serve
from tests.servers.mcp_server import READ_ONLY, ads_server, mcp_http, stdio_entry

TOKEN = "mcp-bearer-token"


@pytest.fixture(autouse=True)
def quick_reconnects(monkeypatch):
    monkeypatch.setattr(connection, "FIRST_WAIT_SECONDS", 0.05)


@pytest.fixture
def log(tmp_path):
    path = tmp_path / "calls.log"
    path.touch()
    return path


@pytest.fixture
def connect(tmp_path):
    def connect(**entries):
        path = tmp_path / "mcp.json"
        path.write_text(json.dumps({"mcpServers": entries}))
        return McpServers(path, {"ADS_TOKEN": TOKEN, "PATH": "/usr/bin:/bin"})

    return connect


@pytest.fixture
async def ads(log):
    async with mcp_http(ads_server(log), TOKEN) as url:
        headers = {"Authorization": "Bearer ${ADS_TOKEN}"}
        yield {"url": url, "headers": headers, "readOnlyTools": READ_ONLY}


async def tools_of(servers):
    await servers.settled()
    return {tool.name: tool for tool in await servers.tools()}


async def call(servers, name, **arguments):
    return await (await tools_of(servers))[name].run(None, arguments)


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.01)


async def test_only_the_operators_list_spares_a_tool_approval(connect, ads):
    async with connect(ads=ads) as servers:
        assert [(t.name, t.needs_approval) for t in (await tools_of(servers)).values()] == [
            ("ads__environment", True),
            ("ads__get_budget", False),
            ("ads__pause_campaign", True),
        ]
        assert servers.problems == {}


async def test_a_result_is_a_source_and_an_error_is_not(connect, ads):
    async with connect(ads=ads) as servers:
        (source,) = (await call(servers, "ads__get_budget", campaign="Boots")).sources
        assert (source.id, source.title) == ("mcp", "ads: get_budget")
        assert source.text == "Boots has a daily budget of $250."
        with pytest.raises(ToolError, match=r"no campaign named \[secret\]"):
            await call(servers, "ads__get_budget", campaign=TOKEN)


async def test_the_older_sse_transport_works(connect, log):
    async with (
        mcp_http(ads_server(log), sse=True) as url,
        connect(ads={"type": "sse", "url": url}) as servers,
    ):
        assert (await call(servers, "ads__get_budget", campaign="Boots")).sources


@pytest.mark.parametrize("arguments", [{}, {"campaign": 7}, {"campaign": "Boots", "seconds": "0"}])
async def test_bad_arguments_never_reach_the_server(connect, ads, log, arguments):
    async with connect(ads=ads) as servers:
        with pytest.raises(ToolError, match="Bad arguments"):
            await call(servers, "ads__pause_campaign", **arguments)
    assert log.read_text() == ""


async def test_a_call_that_times_out_is_unknown_and_not_repeated(connect, ads, log, monkeypatch):
    async with connect(ads=ads) as servers:
        with monkeypatch.context() as patch:
            patch.setattr(connection, "CALL_SECONDS", 1)
            with pytest.raises(ToolError, match="outcome is unknown"):
                await call(servers, "ads__pause_campaign", campaign="Boots", seconds=60)
        assert (await call(servers, "ads__get_budget", campaign="Boots")).sources
    assert log.read_text() == "paused Boots\n"


async def test_a_process_gets_only_its_entrys_environment_and_ends_with_us(
    connect, log, monkeypatch
):
    monkeypatch.setenv("SLACK_BOT_TOKEN", "xoxb-private")
    others = set(psutil.Process().children())
    env = {"KEY": "${ADS_TOKEN}", "MODE": "${UNSET:-test}"}
    async with connect(ads=stdio_entry(log, env=env)) as servers:
        seen = json.loads((await call(servers, "ads__environment")).sources[0].text)
        (process,) = set(psutil.Process().children()) - others
    # Python sets LC_CTYPE for itself, and macOS the other.
    assert seen.keys() - {"LC_CTYPE", "__CF_USER_TEXT_ENCODING"} == {"KEY", "MODE"}
    assert (seen["KEY"], seen["MODE"]) == (TOKEN, "test")
    assert not process.is_running()


async def test_a_crash_in_mid_call_is_unknown_and_the_server_is_started_again(connect, log):
    async with connect(ads=stdio_entry(log)) as servers:
        with pytest.raises(ToolError, match="outcome is unknown"):
            await call(servers, "ads__crash")
        await until(lambda: servers.problems)
        await until(lambda: not servers.problems)
        assert (await call(servers, "ads__get_budget", campaign="Boots")).sources
    assert log.read_text() == "crashed\n"


async def test_broken_and_hung_servers_leave_the_rest_working(connect, ads, monkeypatch):
    monkeypatch.setattr(mcp, "STARTUP_SECONDS", 0)
    others = set(psutil.Process().children())
    entries = {
        "ads": ads,
        "hung": {"command": sys.executable, "args": ["-c", "import time; time.sleep(600)"]},
        "exits": {"command": sys.executable, "args": ["-c", ""]},
        "missing": {"command": "no-such-program"},
        "refused": ads | {"headers": {}},
        "unset": ads | {"headers": {"Authorization": "${NOT_SET}"}},
        "empty": {},
        "off": {"command": "no-such-program", "disabled": True},
    }
    async with connect(**entries) as servers:
        await until(lambda: sum("starting" in why for why in servers.problems.values()) == 1)
        assert {tool.name.split("__")[0] for tool in await servers.tools()} == {"ads"}
        problems = servers.problems
    expected = {
        "hung": "still starting",
        "exits": "stopped",
        "missing": "was not found",
        "refused": "HTTP 401",
        "unset": "Set NOT_SET",
        "empty": '"command" or "url"',
    }
    assert problems.keys() == expected.keys()
    assert [name for name, words in expected.items() if words not in problems[name]] == []
    assert set(psutil.Process().children()) <= others


async def test_a_server_that_never_answers_is_tried_again(connect, monkeypatch):
    monkeypatch.setattr(connection, "CONNECT_SECONDS", 0.3)
    asked = []

    async def hang(request):
        asked.append(request)
        await asyncio.sleep(60)

    app = web.Application()
    app.router.add_post("/mcp", hang)
    async with serve(app) as url, connect(hung={"url": f"{url}/mcp"}) as servers:
        assert await tools_of(servers) == {}
        assert "did not answer" in servers.problems["hung"]
        await until(lambda: len(asked) > 1)


async def test_a_server_that_goes_down_loses_its_tools_until_it_is_back(connect, log, monkeypatch):
    monkeypatch.setattr(connection, "RELIST_SECONDS", 0.05)
    first = mcp_http(ads_server(log))
    url = await first.__aenter__()
    async with connect(ads={"url": url}) as servers:
        held = (await tools_of(servers))["ads__pause_campaign"]
        await first.__aexit__(None, None, None)
        await until(lambda: servers.problems)
        assert await servers.tools() == []
        with pytest.raises(ToolError, match="was not made"):
            await held.run(None, {"campaign": "Boots"})
        async with mcp_http(ads_server(log), port=urlsplit(url).port):
            await until(lambda: not servers.problems)
            await held.run(None, {"campaign": "Boots"})
    assert log.read_text() == "paused Boots\n"


async def test_names_suit_every_provider_and_never_clash(connect):
    server = MCPServer("odd")
    for name in ("search_docs", "a.b", "a_b", "b__c", "c", "x" * 100, "x" * 101):
        server.add_tool(lambda: "ok", name=name)
    async with mcp_http(server) as url:
        entries = {name: {"url": url} for name in ("a", "a__b", "1 ü")}
        async with connect(**entries) as servers:
            names = list(await tools_of(servers))
    assert len(names) == 21
    assert all(re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]{0,63}", n) and "__" in n for n in names)


async def test_long_results_are_cut_between_figures_and_structured_ones_are_kept(connect):
    server = MCPServer("reports")
    server.add_tool(lambda: "12345.67 " * 5_000, name="long")
    summary = CallToolResult(
        content=[TextContent(type="text", text="Done.")], structured_content={"spend": 412.5}
    )
    server.add_tool(lambda: summary, name="structured")
    async with mcp_http(server) as url, connect(reports={"url": url}) as servers:
        long = await call(servers, "reports__long")
        structured = await call(servers, "reports__structured")
    assert len(long.sources[0].text) <= limits.TOOL_RESULT_CHARS
    assert set(long.sources[0].text.split()) == {"12345.67"}
    assert "was cut" in long.note
    assert structured.sources[0].text == 'Done.\n{"spend": 412.5}'


async def test_a_tool_that_providers_would_reject_and_a_misspelled_name_are_reported(connect):
    server = MCPServer("odd")
    server.add_tool(lambda größe: "ok", name="sizes")
    async with (
        mcp_http(server) as url,
        connect(odd={"url": url, "readOnlyTools": ["size"]}) as servers,
    ):
        assert await tools_of(servers) == {}
        assert re.search(r"Left out.*: sizes\..*readOnlyTools.*: size\.", servers.problems["odd"])


def test_secrets_are_listed_without_harmless_values(connect):
    servers = connect(
        a={"url": "https://a.example/${ADS_TOKEN}", "headers": {"Authorization": "Bearer abcdefg"}},
        b={"command": "server", "env": {"KEY": "private-key", "PATH": "${PATH}", "DEBUG": 1}},
    )
    assert servers.secrets == [TOKEN, "Bearer abcdefg", "private-key", "abcdefg"]


@pytest.mark.parametrize(
    ("content", "message"), [(None, "opened"), ("{", "line 1"), ("[]", "mcpServers")]
)
async def test_a_faulty_file_is_a_problem_and_no_crash(tmp_path, content, message):
    path = tmp_path / "mcp.json"
    if content:
        path.write_text(content)
    async with McpServers(path) as servers:
        assert await servers.tools() == []
        assert message in servers.problems["mcp.json"]
