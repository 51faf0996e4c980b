"""The tools through the official MCP client."""

import asyncio
import sys
from contextlib import asynccontextmanager

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from tests.agent.model_server import Held
from tests.agent.serve.graphs import FOLLOW_UP, FOR_THE_MODEL, LEADER, NAMESAKE, VISITORS
from tests.agent.serve.running import environment

both_protocols = pytest.mark.parametrize("mode", ["auto", "legacy"])


@asynccontextmanager
async def connected(server, mode="auto"):
    async with (
        httpx2.AsyncClient(headers=dict(server.headers), timeout=60, trust_env=False) as http,
        Client(streamable_http_client(f"{server.url}/mcp", http_client=http), mode=mode) as client,
    ):
        yield client


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


def call_once(server, tool, **arguments):
    async def run():
        async with connected(server) as client:
            return await client.call_tool(tool, arguments)

    return asyncio.run(run())


async def use_every_tool(connection):
    async with connection as client:
        tools = (await client.list_tools()).tools
        assert {tool.name for tool in tools} == {
            "ask",
            "find_names",
            "describe_graph",
            "sample_rows",
            "run_plan",
            "run_sql",
            "run_sparql",
        }
        assert all(tool.annotations.read_only_hint for tool in tools)
        assert (await call(client, "ask", question=FOLLOW_UP, history=[LEADER]))["answers"] == ["Ben Oake"]
        assert (await call(client, "ask", question=NAMESAKE, pick=["Sam Reed (pilot)"]))["answers"] == [
            "Rope Walk"
        ]
        graph = await call(client, "describe_graph")
        assert (graph["facts"], graph["relations"][0]["name"]) == (8, "visited")
        name = (await call(client, "find_names", text="harbor gild"))["names"][0]
        plan = f'(subjects (during (facts _ "{name["relations"][0]}" "{name["id"]}") (now)))'
        assert (await call(client, "run_plan", plan=plan, as_of="2002"))["answers"] == ["Ada Voss"]
        rows = '(aggregate (rows (facts _ "leads" _)) (by [object]) (count))'
        grouped = await call(client, "run_plan", plan=rows)
        assert grouped["table"]["rows"] == [["Harbour Guild", 2]]
        assert (await call(client, "run_sparql", query=grouped["sparql"]))["answers"] == ["Harbour Guild"]
        assert len((await call(client, "sample_rows", name="leads", limit=1))["rows"]) == 1
        assert (await call(client, "run_sql", sql="SELECT count(*) FROM facts"))["answers"] == ["8"]
        query = "SELECT ?who { ?who relation:leads ?what } ORDER BY ?who"
        assert (await call(client, "run_sparql", query=query))["answers"][:2] == ["Ada Voss", "Ben Oake"]


@both_protocols
def test_over_http(open_server, mode):
    asyncio.run(use_every_tool(connected(open_server, mode)))


def test_over_stdio(guild_folder, tmp_path):
    arguments = ["-m", "tkgqa", "mcp", str(guild_folder)]
    program = StdioServerParameters(command=sys.executable, args=arguments, env=environment(tmp_path))
    asyncio.run(use_every_tool(Client(program)))


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("ask", {"question": LEADER}, "guild, crowd"),
        ("ask", {"question": "x" * 2001, "graph": "guild"}, "TKGQA_MAX_QUESTION_LENGTH"),
        ("ask", {"question": LEADER, "graph": "guild", "as_of": "01/02/2024"}, "ambiguous"),
        ("run_plan", {"plan": '(subjects (facts _ "leads" "Nowhere"))', "graph": "guild"}, "Nowhere"),
        ("run_plan", {"plan": '(count (table "orders"))', "graph": "guild"}, "orders"),
        ("run_sparql", {"query": "DROP ALL", "graph": "guild"}, "DROP is refused"),
        ("run_plan", {"plan": " " * 100_001, "graph": "guild"}, "TKGQA_MAX_PLAN_LENGTH"),
        ("find_names", {"text": " ", "graph": "guild"}, "empty"),
    ],
)
def test_bad_input_is_an_error_that_names_its_cause(full_server, tool, arguments, cause):
    result = call_once(full_server, tool, **arguments)
    assert result.is_error
    assert cause in result.content[0].text


def test_a_long_answer_comes_in_pages(full_server):
    found = []
    while len(found) < 5000:
        page = call_once(
            full_server, "ask", question=VISITORS, graph="crowd", offset=len(found)
        ).structured_content
        found += page["answers"]
        assert page["truncated"] == (len(found) < page["answers_total"])
    assert found == full_server.ask(VISITORS, model="crowd")["answers"]


@both_protocols
def test_progress_is_reported_and_a_client_that_leaves_stops_the_model(full_server, model, mode):
    model.script = [held := Held("(unknown)")]

    async def run():
        reported = asyncio.Event()

        async def report(*_):
            reported.set()

        async with connected(full_server, mode) as client:
            arguments = {"question": FOR_THE_MODEL, "graph": "guild"}
            task = asyncio.create_task(client.call_tool("ask", arguments, progress_callback=report))
            await asyncio.wait_for(reported.wait(), 30)
            assert await asyncio.to_thread(held.reached.wait, 30)
            task.cancel()

    asyncio.run(run())
    assert held.hung_up.wait(30)
