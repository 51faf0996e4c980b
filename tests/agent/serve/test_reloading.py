"""A running server and new versions of its index."""

import asyncio
import shutil
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from mcp import Client, StdioServerParameters

import tkgqa
from agent.agent import Agent
from agent.serve.catalog import Catalog
from agent.serve.settings import ServerSettings
from agent.settings import Settings
from indices.index import Index
from tests.agent.model_server import Held
from tests.agent.serve.graphs import VISITORS
from tests.agent.serve.running import environment, eventually, serving
from tests.agent.serve.test_mcp import call, call_once

NAMES = ["Ada Voss", "Ben Oake", "Cy Lund", "Dee Marr"]
PATIENT = {"reload_wait": 120}


def build(folder, visitors):
    """A version in which the first so many of the names have visited, and the last of them leads."""
    rows = "".join(f"{name},visited,Norhaven,{2001 + at}\n" for at, name in enumerate(NAMES[:visitors]))
    file = folder.with_suffix(".csv")
    file.write_text(f"subject,relation,object,time\n{NAMES[visitors - 1]},leads,Harbour Guild,2000\n{rows}")
    tkgqa.index(file, folder)
    return Index.open(folder).version


@pytest.fixture
def folder(tmp_path):
    build(tmp_path / "index", 1)
    return tmp_path / "index"


def deleted_maps(process):
    found = []
    for one in [process, *process.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            found += [area.path for area in one.memory_maps() if "segment-" in area.path]
    return [path for path in found if not Path(path).exists()]


@pytest.mark.parametrize("workers", [1, 2])
def test_no_request_is_dropped_or_stale(folder, tmp_path, workers):
    built, stop = 1, threading.Event()

    def keep_asking():
        counts = set()
        while not stop.is_set():
            at_least = built
            answers = server.post("/v1/ask", json={"question": VISITORS}, headers={"Connection": "close"})
            count = len(names := answers.raise_for_status().json()["answers"])
            assert count >= at_least
            assert sorted(names) == NAMES[:count]
            counts.add(count)
        return counts

    with serving(tmp_path / "home", folder, "--workers", workers, **PATIENT) as server:
        with ThreadPoolExecutor(4) as pool:
            clients = [pool.submit(keep_asking) for _ in range(4)]
            try:
                for visitors in (2, 3, 4):
                    assert server.get("/v1/graph").json()["facts"] == visitors
                    version, built = build(folder, visitors), visitors
                    assert sorted(server.ask(VISITORS)["answers"]) == NAMES[:visitors]
                    assert server.get("/v1/models").json()["data"][0]["version"] == version
            finally:
                stop.set()
        assert len(set().union(*(client.result() for client in clients))) > 1
        eventually(lambda: server.log.count(f"Serving version {version}") == workers)
        eventually(lambda: not deleted_maps(psutil.Process(server.process.pid)))
        assert "WARNING" not in server.log


def test_a_request_in_flight_ends_on_its_version_which_is_then_freed(folder, model, tmp_path):
    model.script = [held := Held('(subjects (facts _ "leads" "Harbour Guild"))')]
    with serving(
        tmp_path / "home", folder, "--llm-url", model.url, "--route", "plan", llm_trust=1, **PATIENT
    ) as server:
        process, query = psutil.Process(server.process.pid), server.ask(VISITORS)["sparql"]
        assert len(call_once(server, "run_sparql", query=query).structured_content["answers"]) == 1
        old_workers = process.children()
        with ThreadPoolExecutor(1) as pool:
            slow = pool.submit(server.ask, "Who would ever unzorble the Harbour Guild?")
            try:
                assert held.reached.wait(60)
                build(folder, 3)
                assert len(call_once(server, "run_sparql", query=query).structured_content["answers"]) == 3
                assert deleted_maps(process)
            finally:
                held.released.set()
        assert slow.result()["answers"] == NAMES[:1]
        assert old_workers
        eventually(lambda: not deleted_maps(process) and not any(one.is_running() for one in old_workers))


def test_a_version_that_cannot_be_opened_is_logged_once_and_tried_again(folder, tmp_path):
    build(other := tmp_path / "other", 2)
    with serving(tmp_path / "home", folder, **PATIENT) as server:
        shutil.copy(other / "manifest.json", tmp_path)
        (tmp_path / "manifest.json").replace(folder / "manifest.json")
        for _ in range(3):
            assert server.ask(VISITORS)["answers"] == NAMES[:1]
        for file in other.glob("*.safetensors"):
            file.replace(folder / file.name)
        eventually(lambda: len(server.ask(VISITORS)["answers"]) == 2)
        assert server.log.count("cannot be loaded") == 1
        assert "is missing" in server.log


def test_a_slow_load_leaves_requests_to_the_old_version(folder, monkeypatch):
    catalog = Catalog({"visits": folder}, Settings(), ServerSettings(reload_wait=0.05))
    old, loadable = Index.open(folder).version, threading.Event()
    monkeypatch.setattr(Agent, "load", lambda self: loadable.wait(60))

    def version():
        return asyncio.run(catalog.current(None)).resources.index.version

    new = build(folder, 2)
    assert version() == old
    loadable.set()
    eventually(lambda: version() == new)


def test_mcp_over_stdio_sees_new_facts_and_new_parts(folder, tmp_path):
    arguments = ["-m", "tkgqa", "mcp", str(folder)]
    server = StdioServerParameters(
        command=sys.executable, args=arguments, env=environment(tmp_path, **PATIENT)
    )

    async def talk():
        async with Client(server) as client:
            assert (await call(client, "ask", question=VISITORS))["answers"] == NAMES[:1]
            build(folder, 2)
            assert sorted((await call(client, "ask", question=VISITORS))["answers"]) == NAMES[:2]
            assert (await call(client, "describe_graph"))["facts"] == 3
            assert "search_facts" not in {tool.name for tool in (await client.list_tools()).tools}
            tkgqa.open(folder).embed(device="cpu")
            assert "search_facts" in {tool.name for tool in (await client.list_tools()).tools}
            assert NAMES[1] in str(await call(client, "search_facts", text=VISITORS))

    asyncio.run(talk())
