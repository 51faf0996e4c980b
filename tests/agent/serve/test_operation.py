"""Who may call, the limits, load, shutdown and metrics."""

import json
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families
from starlette.datastructures import Headers

from agent.answering.offers import Query, offer
from agent.serve.guards import host_check
from agent.serve.settings import ServerSettings
from tests.agent.model_server import Held
from tests.agent.serve.graphs import FOR_THE_MODEL, KEY, LEADER, ORIGIN, READINGS, said
from tests.agent.serve.running import eventually, serving
from tkgqa.cli import main

QUICK = {"model": "guild", "question": LEADER, "pick": offer(LEADER, Query("plan", READINGS[0]), "", "").id}
"""A picked reading, which never waits for a model."""
SLOW = {"model": "guild", "question": FOR_THE_MODEL, "messages": said(FOR_THE_MODEL)}


def metric(server, name, **labels):
    families = text_string_to_metric_families(server.get("/metrics").text)
    samples = [sample for family in families for sample in family.samples if sample.name == name]
    return sum(sample.value for sample in samples if labels.items() <= sample.labels.items())


@contextmanager
def posted(server, path, body, length=None):
    """A request whose sender hangs up on leaving the block."""
    data = json.dumps(body)
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {KEY}\r\n"
    with socket.create_connection((server.base_url.host, server.base_url.port), 60) as connection:
        connection.sendall(f"{head}Content-Length: {length or len(data)}\r\n\r\n{data}".encode())
        yield connection


def test_ask_takes_its_fields(open_server):
    question = "Who leads the Harbour Guild now?"
    assert open_server.ask(question, as_of="5 March 2002", route="plan", history=None)["answers"] == [
        "Ada Voss"
    ]
    assert open_server.ask(question, route=["plan"])["answers"] == ["Ben Oake"]
    assert open_server.ask("Who does Sam Reed work for?", pick="Sam Reed (pilot)")["answers"] == ["Rope Walk"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b'{"question": ', "not valid JSON"),
        (b"[]", "JSON object"),
        (b"\xff\xfe\xfa", "body"),
        (b"[" * 100_000, "body"),
        (b"{}", "question"),
        (b'{"question": "Who \\ud800?"}', "UTF-8"),
        (b'{"question": "Who?", "route": "guess"}', "the routes are: plan"),
        (b'{"question": "Who?", "as_of": "soon"}', "as_of"),
        (b'{"question": "Who?", "thread_id": "a\\u0000"}', "thread_id"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_body_gets_400_and_its_cause(open_server, body, cause):
    response = open_server.post("/v1/ask", content=body)
    assert response.status_code == 400
    assert cause in response.json()["error"]["message"]


def test_a_large_body_is_refused_before_it_is_sent(open_server):
    with posted(open_server, "/v1/ask", {}, length=4 * 2**20 + 1) as connection:
        assert connection.recv(1000).startswith(b"HTTP/1.1 413")


@pytest.mark.parametrize("path", ["/v1/chat/completions", "/mcp"])
def test_a_large_body_of_unstated_length_is_refused(open_server, path):
    response = open_server.post(path, content=(b" " * 2**20 for _ in range(5)))
    assert response.status_code == 413
    assert "TKGQA_MAX_REQUEST_BYTES" in response.json()["error"]["message"]


@pytest.mark.parametrize("path", ["/v1/models", "/v1/graph", "/metrics", "/mcp", "/v1/ask", "/unknown"])
@pytest.mark.parametrize("authorization", [b"", b"Bearer wrong", b"Bearer \xff", KEY.encode()])
def test_the_key_guards_all_data(full_server, path, authorization):
    response = full_server.get(path, headers={"Authorization": authorization})
    assert (response.status_code, response.headers["WWW-Authenticate"]) == (401, "Bearer")


@pytest.mark.parametrize("path", ["/", "/page/index.html", "/health"])
def test_the_page_and_health_need_no_key(full_server, path):
    assert full_server.get(path, headers={"Authorization": ""}).status_code == 200


def test_no_key_reaches_the_log_or_the_metrics(full_server):
    before = full_server.log.count(" 404 ")
    for path in (f"/v1/models?key={KEY}", f"/v1/models/{KEY}", f"/{KEY}"):
        full_server.get(path)
    eventually(lambda: full_server.log.count(" 404 ") == before + 2)
    assert KEY not in full_server.log + full_server.get("/metrics").text


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:1", 200),
        ("[::1]:80", 200),
        ("graphs.example", 200),
        ("other.example", 400),
        ("localhost.other.example", 400),
        ("localhost:1@other.example", 400),
        ("192.0.2.1", 400),
    ],
)
def test_the_host_header_is_checked(full_server, host, status):
    assert full_server.get("/v1/models", headers={"Host": host}).status_code == status


def test_beyond_loopback_any_address_is_a_host_but_not_any_name():
    check = host_check(ServerSettings(), exposed=True)
    assert check("/", Headers({"host": "192.0.2.1:8000"})) is None
    assert check("/", Headers({"host": "other.example"})).status == 400


@pytest.mark.parametrize("origin", [ORIGIN, "null", "http://127.0.0.1:1"])
@pytest.mark.parametrize("path", ["/v1/ask", "/mcp"])
def test_other_origins_are_refused_by_default(open_server, origin, path):
    response = open_server.post(path, json={"question": LEADER}, headers={"Origin": origin})
    assert response.status_code == 403
    assert "access-control-allow-origin" not in response.headers


def test_an_allowed_origin_passes_its_preflight_without_a_key(full_server):
    asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization"}
    response = full_server.options("/v1/ask", headers={"Origin": ORIGIN, "Authorization": "", **asking})
    assert (response.status_code, response.headers["access-control-allow-origin"]) == (200, ORIGIN)


@pytest.mark.parametrize(
    ("path", "stream"),
    [("/v1/ask", 0), ("/v1/ask", 1), ("/v1/chat/completions", 0), ("/v1/chat/completions", 1)],
)
def test_work_stops_when_the_client_leaves(full_server, model, path, stream):
    model.script = [held := Held("(unknown)")]
    left = metric(full_server, "tkgqa_requests_total", status="499")
    with posted(full_server, path, SLOW | {"stream": bool(stream)}):
        assert held.reached.wait(30)
        assert full_server.ask(**QUICK)["answers"] == ["Ada Voss"]
    assert held.hung_up.wait(30)
    assert metric(full_server, "tkgqa_pending") == 0
    assert metric(full_server, "tkgqa_requests_total", status="499") == left + 1


def test_a_full_server_says_when_to_retry_and_stays_healthy(full_server, model):
    model.script = [Held("(unknown)")]
    with posted(full_server, "/v1/ask", SLOW), posted(full_server, "/v1/ask", SLOW):
        eventually(lambda: metric(full_server, "tkgqa_pending") == 2)
        refused = full_server.post("/v1/chat/completions", json=SLOW | {"stream": True})
        assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
        assert "TKGQA_MAX_PENDING" in refused.json()["error"]["message"]
        assert full_server.get("/health").json() == {"status": "ok"}
    eventually(lambda: metric(full_server, "tkgqa_pending") == 0)
    assert full_server.ask(**QUICK)["answers"] == ["Ada Voss"]


@pytest.mark.parametrize("workers", [1, 2])
def test_workers_share_metrics_and_finish_their_questions_at_shutdown(model, tmp_path, workers):
    call = {"name": "ask", "arguments": {"question": FOR_THE_MODEL}}
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
    with (
        serving(tmp_path, "--llm-url", model.url, "--workers", workers, llm_trust=1) as server,
        ThreadPoolExecutor(8) as pool,
    ):
        assert server.get("/v1/models").json()["data"][0]["id"] == "demo"
        assert len(list(pool.map(server.ask, ["Who was the mayor of Port Averil in 2010?"] * 16))) == 16
        assert metric(server, "tkgqa_answers_total", model="demo", status="answered") == 16
        model.script = [held := Held("(unknown)")]
        slow = pool.submit(server.ask, FOR_THE_MODEL)
        tool = pool.submit(server.post, "/mcp", json=call)
        eventually(lambda: metric(server, "tkgqa_pending") == 2)
        server.process.terminate()
        eventually(lambda: not _answers(server))
        held.released.set()
        assert slow.result()["status"] == "not_understood"
        assert "not_understood" in tool.result().text
        assert server.process.wait(60) == 0
        assert "POST /mcp 200" in server.log
        assert "Traceback" not in server.log


def _answers(server):
    try:
        return httpx.get(f"{server.url}/health", timeout=1, trust_env=False)
    except httpx.TransportError:
        return None


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--host", "0.0.0.0"], "TKGQA_API_KEY"),
        (["--port", "70000"], "port"),
        (["--allow-origin", "chat.example"], "scheme"),
        (["a/graph", "b/graph"], "NAME=b/graph"),
        (["missing"], "missing"),
        (["missing", "--workers", "2"], "missing"),
        (["missing", "--conversations", f"mysql://user:{KEY}@localhost"], "postgresql://"),
        (["missing", "--conversations", f"postgresql://user:{KEY}%zz@localhost"], "malformed"),
    ],
)
def test_a_bad_start_exits_with_2_and_its_cause(arguments, cause, capsys, monkeypatch, tmp_path):
    monkeypatch.setenv("TKGQA_HOME", str(tmp_path))
    monkeypatch.delenv("TKGQA_API_KEY", raising=False)
    assert main(["serve", "--port", "0", *arguments]) == 2
    message = capsys.readouterr().err
    assert cause in message
    assert KEY not in message


def test_a_port_in_use_is_named(open_server, capsys):
    assert main(["serve", "--port", str(open_server.base_url.port)]) == 2
    assert "in use" in capsys.readouterr().err


def test_schemathesis_finds_no_server_error(open_server, tmp_path):
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{open_server.url}/openapi.json"]
    command += ["--checks=not_a_server_error,response_schema_conformance", "--max-examples=40", "--seed=0"]
    ran = subprocess.run(
        [*command, "--suppress-health-check=all"], cwd=tmp_path, capture_output=True, text=True
    )
    assert ran.returncode == 0, ran.stdout + ran.stderr
    assert "Tested: 18" in ran.stdout
