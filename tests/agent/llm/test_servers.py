"""The client against each kind of server, which is scripted to reject what the real one rejects."""

import pytest

from agent.llm import ollama
from agent.llm.client import ModelClient
from agent.llm.errors import ModelServerError
from agent.llm.messages import Usage, metered
from agent.settings import Settings
from tests.agent.model_server import Endless, calling, replying

HELLO = [{"role": "user", "content": "hello"}]
TOOLS = [{"type": "function", "function": {"name": "find", "parameters": {"type": "object"}}}]
TOO_LONG = "This model's maximum context length is 4096 tokens. 'max_tokens' is too large."


def error(message, status=400):
    return status, {"error": {"message": message}}


def chat(client, messages=HELLO, **options):
    return client.chat(messages, max_tokens=100, **options)


def after(reply):
    """The conversation once the reply's call has been run."""
    return [*HELLO, reply.message, {"role": "tool", "tool_call_id": reply.tool_calls[0].id, "content": "Ada"}]


@pytest.fixture
def client(server):
    return ModelClient(server.settings(llm_model="m", llm_retries=0))


def test_tools_take_the_place_of_the_grammar_and_calls_go_back(server, client):
    server.script = [calling("find", name="Ada"), "done"]
    assert chat(client, after(chat(client, tools=TOOLS, grammar="G")), tools=TOOLS).content == "done"
    first, second = server.requests
    assert first == {"model": "m", "messages": HELLO, "max_tokens": 100, "temperature": 0, "tools": TOOLS}
    assert second["messages"][1]["tool_calls"] == [
        {"id": "call_find", "type": "function", "function": {"name": "find", "arguments": '{"name": "Ada"}'}}
    ]


@pytest.mark.parametrize(
    "refusal",
    [
        error('"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'),
        error("tools param requires --jinja flag", 500),
        error("No endpoints found that support tool use", 404),
        (422, {}),
    ],
)
def test_server_without_tools_gets_the_grammar_and_plain_turns(server, client, refusal):
    written = '<tool_call>{"name": "find", "arguments": {"name": "Ada"}}</tool_call>'
    server.script = [lambda body: refusal if "tools" in body else written]
    chat(client, after(chat(client, tools=TOOLS, grammar="G")), tools=TOOLS, grammar="G")
    assert [("tools" in body, "grammar" in body) for body in server.requests] == [
        (True, False),
        (False, True),
        (False, True),
    ]
    assert server.requests[-1]["messages"][1:] == [
        {"role": "assistant", "content": written},
        {"role": "user", "content": "<tool_response>Ada</tool_response>"},
    ]
    chat(client, tools=TOOLS, model="other")
    assert "tools" in server.requests[3]


def test_a_call_left_in_the_text_goes_back_as_text(server, client):
    server.script = [written := '<tool_call>{"name": "find", "arguments": {}}</tool_call>']
    chat(client, after(chat(client, tools=TOOLS)), tools=TOOLS)
    assert server.requests[1]["messages"][1] == {"role": "assistant", "content": written}
    assert server.requests[1]["tools"] == TOOLS


def test_tools_outlast_a_long_prompt_and_one_malformed_call(server, client):
    server.script = [error(TOO_LONG), "hi", error("error parsing tool call", 500), "hi"]
    with pytest.raises(ModelServerError, match="context length"):
        chat(client, tools=TOOLS)
    for _ in range(3):
        chat(client, tools=TOOLS)
    assert ["tools" in body for body in server.requests] == [True, True, True, False, True]


def test_hosted_reasoning_model(server, client):
    def reply(body):
        if "max_tokens" in body:
            return error("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
        if "temperature" in body:
            return error("Unsupported value: 'temperature' does not support 0 with this model.")
        if "grammar" in body:
            return error("Unknown parameter: 'structured_outputs'.")
        if "tools" in body and body.get("reasoning_effort") != "none":
            return error("Function tools with reasoning_effort are not supported in /v1/chat/completions.")
        if body["max_completion_tokens"] < 1000:
            return error("Could not finish the message because max_tokens or model output limit was reached.")
        return "hi"

    server.script = [reply]
    assert chat(client, grammar="G").content == chat(client, tools=TOOLS).content == "hi"
    server.requests.clear()
    chat(client, grammar="G"), chat(client, tools=TOOLS)
    plain = {"model": "m", "messages": HELLO, "max_completion_tokens": 2048}
    assert server.requests == [plain, plain | {"tools": TOOLS, "reasoning_effort": "none"}]


@pytest.mark.parametrize("ending", ["", "/", "/chat/completions"])
def test_azure_deployment(server, ending):
    server.script = ["hi"]
    url = f"{server.url.removesuffix('/v1')}/openai/deployments/mine{ending}?api-version=2024-10-21"
    client = ModelClient(Settings(llm_url=url, llm_api_key="own-key"))
    assert (chat(client).content, client.model_name(None)) == ("hi", "mine")
    assert server.paths == ["/openai/deployments/mine/chat/completions?api-version=2024-10-21"]
    assert server.headers[0]["api-key"] == "own-key"


def test_cut_reply_gets_more_room_which_is_remembered(server, client):
    cut = replying('<think>Perhaps (exists (facts "Ada"))', "length")
    server.script = [lambda body: cut if body["max_tokens"] < 5000 else "<think>No.</think>done"]
    assert [chat(client).content, chat(client).content] == ["done", "done"]
    assert [body["max_tokens"] for body in server.requests] == [100, 2048, 8192, 8192]


@pytest.mark.parametrize("later", [[], [error(TOO_LONG)]])
def test_reply_that_stays_cut_has_nothing_to_run(server, client, later):
    calls = [{"id": "1", "function": {"name": "find", "arguments": "{}"}}]
    server.script = [replying('(exists (facts "Ada"))', "length", tool_calls=calls), *later]
    reply = chat(client, tools=TOOLS)
    assert (reply.is_cut, reply.content, reply.tool_calls) == (True, "", ())
    assert len(server.requests) == (2 if later else 3)


def test_remembered_room_gives_way_to_a_long_prompt(server, client):
    server.script = [replying("", "length"), "hi", error(TOO_LONG), "short"]
    assert [chat(client).content, chat(client).content] == ["hi", "short"]
    assert [body["max_tokens"] for body in server.requests] == [100, 2048, 2048, 100]


def test_meters_add_up_the_servers_counts(server, client):
    server.script = ["hi", replying("", "length"), "hi"]
    with metered() as outer:
        chat(client)
        with metered() as inner:
            client.complete(HELLO, max_tokens=5)
    chat(client)
    assert (outer, inner) == (Usage(300, 30, 3), Usage(200, 20, 2))


def test_timeout_ends_a_reply_that_trickles(server):
    server.script = [trickle := Endless(b" ", pause=0.02)]
    with pytest.raises(ModelServerError, match="TKGQA_LLM_TIMEOUT"):
        chat(ModelClient(server.settings(llm_timeout=1, llm_model="m")))
    assert trickle.hung_up.wait(10) and len(server.requests) == 1


@pytest.mark.parametrize("step", [Endless(b" " * 2**16), Endless(b" " * 2**16, status=500), "a" * 2**20])
def test_large_reply_is_refused(server, step):
    server.script = [step]
    with pytest.raises(ModelServerError, match=r"over 1 MB \(TKGQA_MAX_REPLY_SIZE\)"):
        chat(ModelClient(server.settings(max_reply_size=1, llm_model="m")))
    assert len(server.requests) == 1


def as_ollama(native):
    """A step that replies as Ollama's OpenAI API does, or as its own."""
    status, completion = replying("from a cut prompt")
    completion["system_fingerprint"] = "fp_ollama"
    return lambda body: native(body) if "options" in body else (status, completion)


def test_ollama_is_asked_through_its_own_api_with_room_for_the_prompt(server, client):
    calls = [{"function": {"name": "find", "arguments": {"name": "Ada"}}}]
    message = {"role": "assistant", "content": "", "thinking": "Look.", "tool_calls": calls}
    server.script = [as_ollama(lambda body: (200, {"message": message, "prompt_eval_count": 7}))]
    reply = chat(client, tools=TOOLS)
    assert (reply.content, reply.reasoning, reply.tool_calls[0].arguments) == ("", "Look.", '{"name": "Ada"}')
    with metered() as usage:
        chat(client, [*after(reply), {"role": "user", "content": "word " * 20_000}], tools=TOOLS)
    assert usage == Usage(7, 0, 1)
    assert server.paths == ["/v1/chat/completions", "/api/chat", "/api/chat"]
    _, first, second = server.requests
    assert first["options"] == {"num_ctx": 16_384, "num_predict": 100, "temperature": 0}
    assert (second["options"]["num_ctx"], second["truncate"], second["shift"]) == (65_536, False, False)
    assert second["messages"][1]["tool_calls"][0]["function"] == calls[0]["function"]
    assert second["messages"][2]["tool_name"] == "find"


def test_ollama_is_known_by_its_port_and_its_model_may_lack_tools(server, monkeypatch):
    monkeypatch.setattr(ollama, "PORT", server.server_port)
    said = 200, {"message": {"content": "hi"}}
    server.script = [as_ollama(lambda body: error("m does not support tools") if body["tools"] else said)]
    assert chat(ModelClient(server.settings(llm_model="m")), tools=TOOLS).content == "hi"
    assert server.paths == ["/api/chat"] * 2


def test_ollama_behind_a_proxy_may_not_cut_the_prompt(server, client):
    server.script = [as_ollama(lambda body: (404, b"not found"))]
    assert chat(client).content
    with pytest.raises(ModelServerError, match="OLLAMA_CONTEXT_LENGTH=16384"):
        chat(client, [{"role": "user", "content": "word " * 2000}])
    assert server.paths.count("/api/chat") == 1
