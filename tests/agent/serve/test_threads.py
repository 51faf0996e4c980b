"""Stored conversations."""

import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest

import tkgqa
from tests.agent.serve.graphs import FOLLOW_UP, LEADER, NAMESAKE, said
from tests.agent.serve.postgres import PASSWORD, postgres
from tests.agent.serve.running import eventually, serving


@pytest.fixture(scope="module")
def database():
    with postgres() as running:
        yield running


@pytest.fixture(scope="module")
def replicas(database, guild_folder, tmp_path_factory):
    """Two servers that start at once on an empty database, each with its own copy of the index."""

    def start(home):
        copy = shutil.copytree(guild_folder, home / "guild")
        return stack.enter_context(serving(home, copy, conversations=database.url))

    with ExitStack() as stack, ThreadPoolExecutor(2) as pool:
        yield list(pool.map(start, [tmp_path_factory.mktemp("replica") for _ in range(2)]))


def test_a_thread_is_the_history_until_it_is_deleted(open_server):
    open_server.ask(LEADER, thread_id="a/b")
    reply = open_server.post("/v1/chat/completions", json={"messages": said(FOLLOW_UP), "thread_id": "a/b"})
    assert reply.json()["tkgqa"]["answers"] == ["Ben Oake"]
    assert open_server.ask(FOLLOW_UP, thread_id="other")["answers"] == []
    assert open_server.delete("/v1/threads/a/b").json()["deleted"]
    assert open_server.ask(FOLLOW_UP, thread_id="a/b")["answers"] == []


def test_the_terminal_goes_on_with_a_thread_of_the_server(open_server, guild_folder):
    open_server.ask(LEADER, thread_id="shared")
    with tkgqa.open(guild_folder, home=open_server.home).chat("shared") as conversation:
        assert conversation.ask(FOLLOW_UP).answers == ["Ben Oake"]


def test_a_stalled_database_holds_up_no_other_question(open_server):
    with closing(sqlite3.connect(open_server.home / "chats.sqlite")) as rival, ThreadPoolExecutor(6) as pool:
        rival.execute("BEGIN IMMEDIATE")
        stalled = [pool.submit(open_server.ask, LEADER, thread_id=f"stalled {n}") for n in range(6)]
        eventually(lambda: "tkgqa_pending 6" in open_server.get("/metrics").text)
        assert open_server.ask(LEADER)["answers"] == ["Ada Voss"]
        rival.rollback()
        assert [turn.result()["answers"] for turn in stalled] == [["Ada Voss"]] * 6


def test_each_graph_has_its_own_threads(full_server):
    full_server.ask(LEADER, model="guild", thread_id="t")
    assert full_server.ask("Why?", model="crowd", thread_id="t")["evidence"] == []
    assert full_server.ask("Why?", model="guild", thread_id="t")["evidence"] != []


def test_two_servers_continue_one_conversation_through_postgres(replicas):
    one, two = replicas
    assert one.ask(LEADER, thread_id="t")["answers"] == ["Ada Voss"]
    assert two.ask(FOLLOW_UP, thread_id="t")["answers"] == ["Ben Oake"]
    assert one.ask("Why?", thread_id="t")["evidence"][0]["subject"] == "Ben Oake"
    assert two.ask(NAMESAKE, thread_id="t")["status"] == "ambiguous"
    assert one.ask("the pilot", thread_id="t")["answers"] == ["Rope Walk"]
    assert two.ask("Who painted \0 the Mona Lisa'; --?", thread_id="t")["answers"] == []
    assert one.ask(NAMESAKE, thread_id="t")["answers"] == ["Rope Walk"]


def test_an_outage_of_the_database_passes_and_loses_nothing(replicas, database):
    server = replicas[0]
    server.ask(LEADER, thread_id="outage")
    body = {"question": FOLLOW_UP, "thread_id": "outage"}
    database.stop()
    try:
        refused = server.post("/v1/ask", json=body)
        assert (refused.status_code, refused.headers["Retry-After"]) == (503, "5")
        assert server.ask(LEADER)["answers"] == ["Ada Voss"]
    finally:
        database.start()
    assert eventually(lambda: server.post("/v1/ask", json=body).json().get("answers")) == ["Ben Oake"]
    assert PASSWORD not in server.log
