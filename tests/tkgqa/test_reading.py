"""The read route from the command line and the server."""

import subprocess
import sys

import pytest

from tests.agent.model_server import model_server
from tests.agent.reader.ports import FACTS, says
from tests.agent.serve.running import serving
from tests.agent.serve.test_mcp import call_once

NEXT = "After Ada Voss, who was the first to visit Norhaven?"


@pytest.fixture
def model():
    with model_server() as server:
        server.script[:] = [says("Ben Oake")]
        yield server


def parts(cli, index):
    return list(cli("info", index, "--json").json["parts"])


def test_facts_are_embedded_only_when_asked_for(cli, make_index, model, tmp_path):
    index = make_index(FACTS).path
    assert cli("ask", index, NEXT, "--llm-url", model.url, "--json").json["route"] == "plan"
    assert cli("ask", index, NEXT, "--route", "read").code == 2
    assert "tkgqa embed" in cli("search", index, NEXT).err
    assert "tkgqa embed" in cli("serve", index, "--port", 0, "--route", "read", "--llm-url", model.url).err
    assert parts(cli, index) == []
    (questions := tmp_path / "questions.csv").write_text(f'question,answers\n"{NEXT}",Ben Oake\n')
    ran = cli("eval", index, questions, "--route", "read", "--llm-url", model.url, "--json")
    assert ran.json["overall"]["hits_at_1"] == 1 and "Embedding facts" in ran.err
    assert parts(cli, index) == ["groups"]


def test_search_shows_each_sub_question(cli, make_index):
    index = make_index(FACTS[:7]).path
    assert "6 groups" in cli("embed", index, "--device", "cpu").out
    anchor, main = cli("search", index, NEXT, "--top-k", 2, "--json").json["sub_questions"]
    assert anchor["groups"][0]["subject"] == "Ada Voss"
    assert (main["limits"], main["order"], len(main["groups"])) == (["after 2005-04-02"], "first", 2)
    assert main["groups"][0]["times"] == ["2005-04-20", "2007-09-01"]
    assert "Filters: Norhaven; after 2005-04-02; first" in cli("search", index, NEXT).out
    assert len(cli("search", index, NEXT, "--plain", "--json").json["sub_questions"][0]["groups"]) == 6


def test_the_route_needs_no_torch(ports, model):
    code = (
        "import sys, tkgqa; agent = tkgqa.open(sys.argv[1], llm_url=sys.argv[2]);"
        "print(agent.ask(sys.argv[3], route='read').answers, 'torch' in sys.modules)"
    )
    ran = subprocess.run(
        [sys.executable, "-c", code, ports.path, model.url, NEXT], capture_output=True, text=True
    )
    assert ran.stdout == "['Ben Oake'] False\n", ran.stderr


def test_the_server_reads_and_searches_but_never_embeds(ports, make_index, model, tmp_path):
    bare = make_index(FACTS[:3]).path
    with serving(tmp_path, f"ports={ports.path}", f"bare={bare}", llm_url=model.url) as server:
        answer = server.ask(NEXT, model="ports", route="read", thread_id="t")
        assert (answer["route"], answer["answers"]) == ("read", ["Ben Oake"])
        refused = server.post("/v1/ask", json={"question": NEXT, "model": "bare", "route": "read"})
        assert refused.status_code == 400 and "tkgqa embed" in refused.text
        found = call_once(server, "search_facts", text="Who criticised Norhaven?", graph="ports")
        assert found.structured_content["sub_questions"][0]["groups"][0]["subject"] == "Dov Marsh"
    assert not list(bare.glob("part-*"))
