import logging
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor

import pytest

from agent.llm.client import ModelClient
from agent.llm.errors import ModelServerError
from indices.errors import InputError


def ask(client, **options):
    return client.complete([{"role": "user", "content": "hello"}], max_tokens=5, **options)


@pytest.mark.parametrize("fault", [(429, {}), (500, {}), (503, {}), None])
def test_passing_fault_is_retried(server, fault):
    server.script = [fault, "hi"]
    assert ask(ModelClient(server.settings())) == "hi"
    assert len(server.requests) == 2


def test_retries_are_bounded_and_the_client_recovers(server):
    server.script = [(429, {"error": "slow down"})] * 3 + ["hi"]
    client = ModelClient(server.settings(llm_retries=2))
    with pytest.raises(ModelServerError, match=r"429.*slow down"):
        ask(client)
    assert len(server.requests) == 3
    assert ask(client) == "hi"


def test_dead_server_is_named(server):
    server.script = [None]
    with pytest.raises(ModelServerError, match=f"{server.server_port}/v1 cannot be reached"):
        ask(ModelClient(server.settings(llm_retries=0)))


def test_timeout_names_its_setting(server):
    released = threading.Event()
    server.script = [lambda body: released.wait(10) and None]
    with pytest.raises(ModelServerError, match="TKGQA_LLM_TIMEOUT"):
        ask(ModelClient(server.settings(llm_timeout=0.05, llm_retries=0, llm_model="m")))
    released.set()


@pytest.mark.parametrize("body", [b"<html>", b"[]", {}, {"choices": []}, {"choices": [{"message": 3}]}])
def test_other_kind_of_server(server, body):
    server.script = [(200, body)]
    with pytest.raises(ModelServerError, match="OpenAI format"):
        ask(ModelClient(server.settings()))


def test_concurrency_is_bounded(server):
    pair, inside, counts = threading.Barrier(2, timeout=10), [], []

    def reply(body):
        inside.append(body)
        pair.wait()
        threading.Event().wait(0.02)
        counts.append(len(inside))
        inside.pop()
        return "hi"

    server.script = [reply]
    client = ModelClient(server.settings(llm_concurrency=2))
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(lambda _: ask(client), range(6))) == ["hi"] * 6
    assert max(counts) == 2


@pytest.mark.parametrize("key", [None, "own-key"])
def test_openai_variables_are_never_sent(server, monkeypatch, key):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "foreign")
    monkeypatch.setenv(
        "OPENAI_CUSTOM_HEADERS", "X-Token: foreign\nAuthorization: foreign\nUser-Agent: foreign"
    )
    server.script = ["hi"]
    ask(ModelClient(server.settings(llm_api_key=key)))
    assert "foreign" not in "".join(map(str, server.headers))
    assert [headers["Authorization"] for headers in server.headers] == [key and f"Bearer {key}"] * 2


def test_key_is_in_no_error_or_log(server, caplog):
    caplog.set_level(logging.DEBUG)
    key = "own-key"
    server.script = [(401, {"error": f"bad key {key}\x1b[2J"})]
    with pytest.raises(ModelServerError, match="TKGQA_LLM_API_KEY") as caught:
        ask(ModelClient(server.settings(llm_api_key=key)))
    assert key not in "".join(traceback.format_exception(caught.value)) + caplog.text


def test_key_that_no_header_can_hold(server):
    with pytest.raises(InputError, match="TKGQA_LLM_API_KEY"):
        ModelClient(server.settings(llm_api_key="two\nlines"))


def test_choice_of_model(server):
    server.script = ["hi"]
    ask(ModelClient(server.settings()))
    ask(ModelClient(server.settings(llm_model="general")))
    ask(ModelClient(server.settings(llm_model="general")), model="special")
    assert [request["model"] for request in server.requests] == ["only", "general", "special"]
    server.models = ["base", "tuned"]
    with pytest.raises(InputError, match=r"base, tuned.*--llm-model"):
        ask(ModelClient(server.settings()))


@pytest.mark.parametrize("status", [400, 422])
def test_server_that_rejects_grammars_is_asked_without(server, status):
    server.script = [lambda body: (status, {}) if "structured_outputs" in body else "hi"]
    client = ModelClient(server.settings())
    assert [ask(client, grammar="G"), ask(client, grammar="G")] == ["hi", "hi"]
    assert [request.get("structured_outputs") for request in server.requests] == [
        {"grammar": "G"},
        None,
        None,
    ]


def test_other_rejection_keeps_the_grammar(server):
    server.script = [(400, {"error": "too long"})] * 2 + ["hi"]
    client = ModelClient(server.settings())
    with pytest.raises(ModelServerError, match="too long"):
        ask(client, grammar="G")
    ask(client, grammar="G")
    assert server.requests[-1]["grammar"] == "G"
