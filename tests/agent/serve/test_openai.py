"""The server through the `openai` package and LangChain."""

import json

import openai
import pytest
from langchain_openai import ChatOpenAI
from openai.types.chat import ChatCompletion, ChatCompletionChunk

from tests.agent.model_server import Held
from tests.agent.serve.graphs import FOLLOW_UP, FOR_THE_MODEL, KEY, LEADER, NAMESAKE, VISITORS, said


def client_of(server, key=KEY):
    return openai.OpenAI(base_url=f"{server.url}/v1", api_key=key, max_retries=0)


@pytest.fixture
def chat(open_server):
    with client_of(open_server) as client:
        yield lambda messages, **more: client.chat.completions.create(model="any", messages=messages, **more)


def events(server, **body):
    response = server.post("/v1/chat/completions", json={"stream": True, **body})
    assert response.headers["content-type"].startswith("text/event-stream")
    *lines, done = [line for line in response.text.splitlines() if line]
    assert done == "data: [DONE]"
    return [json.loads(line.removeprefix("data: ")) for line in lines], max(len(x.encode()) for x in lines)


def test_the_message_has_the_answer_the_reading_and_numbered_facts(chat):
    reply = chat(said(LEADER), temperature=0.3, seed=1, tools=[], extra_body={"unheard_of": [1]})
    ChatCompletion.model_validate(reply.to_dict(), strict=True)
    answer, reading, facts = reply.choices[0].message.content.split("\n\n")
    assert answer == "Ada Voss, from 2001-03-01 to 2009-06-30."
    assert reading == f"*Read as:* {reply.tkgqa['reading']}"
    assert facts == "1. Ada Voss · leads · Harbour Guild, 2001-03-01 to 2009-06-30 (facts.csv:2)"
    assert (reply.model, reply.tkgqa["answers"]) == ("guild", ["Ada Voss"])
    assert reply.usage.total_tokens == reply.usage.prompt_tokens + reply.usage.completion_tokens > 0


@pytest.mark.parametrize("usage", [False, True])
def test_a_stream_satisfies_a_strict_client(open_server, chat, usage):
    chunks, _ = events(open_server, messages=said(LEADER), stream_options={"include_usage": usage})
    parsed = [ChatCompletionChunk.model_validate(chunk, strict=True) for chunk in chunks]
    choices = [choice for chunk in parsed for choice in chunk.choices]
    whole = chat(said(LEADER))
    assert choices[0].delta.role == "assistant"
    assert [choice.finish_reason for choice in choices] == [None] * (len(choices) - 1) + ["stop"]
    assert "".join(choice.delta.content or "" for choice in choices) == whole.choices[0].message.content
    assert len({chunk.id for chunk in parsed}) == 1
    assert chunks[-1]["tkgqa"] == whole.tkgqa
    assert (parsed[-1].usage, len(parsed[-1].choices)) == ((whole.usage, 0) if usage else (None, 1))


def test_the_stream_helper_assembles_several_choices(open_server):
    with client_of(open_server).chat.completions.stream(model="any", messages=said(LEADER), n=2) as stream:
        choices = stream.get_final_completion().choices
    assert [choice.message.content[:8] for choice in choices] == ["Ada Voss"] * 2


def test_parts_and_every_role_are_accepted(chat):
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    messages = [
        {"role": "developer", "content": [{"type": "text", "text": "Be brief. " * 1000}]},
        {"role": "assistant", "content": None, "tool_calls": []},
        {"role": "tool", "content": "42", "tool_call_id": "1"},
        {"role": "user", "content": [image, {"type": "text", "text": LEADER}]},
    ]
    assert chat(messages).tkgqa["answers"] == ["Ada Voss"]


def test_follow_ups_work_from_the_messages_alone(chat):
    assert chat(said(LEADER, FOLLOW_UP)).tkgqa["answers"] == ["Ben Oake"]
    assert "facts.csv:3" in chat(said(LEADER, FOLLOW_UP, "Why?")).choices[0].message.content
    asked = chat(said(NAMESAKE))
    number = [choice["id"] for choice in asked.tkgqa["choices"]].index("Sam Reed (pilot)") + 1
    assert f"\n{number}. Sam Reed (pilot)" in asked.choices[0].message.content
    assert chat(said(NAMESAKE, str(number))).tkgqa["answers"] == ["Rope Walk"]


def test_json_mode_gives_the_answer_object(chat):
    content = chat(said(VISITORS), response_format={"type": "json_object"}).choices[0].message.content
    assert json.loads(content)["answers"] == ["김민준"]
    assert "김민준" in content


def test_a_title_prompt_is_no_question_however_long(chat):
    prompt = f'Write a title for this chat as {{"title": "..."}}.\nUSER: {LEADER}\nASSISTANT: {"x " * 5000}'
    reply = chat(said(prompt))
    assert json.loads(reply.choices[0].message.content) == {"title": LEADER.rstrip("?")}
    assert "tkgqa" not in reply.to_dict()


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("messages", "cause"),
    [
        ([], "messages"),
        ([{"role": "system", "content": "Be brief."}], "role user"),
        ([{"role": "user", "content": 3}], r"messages\[0\].content"),
        (said(" "), "empty"),
        (said("x" * 2001), "TKGQA_MAX_QUESTION_LENGTH"),
    ],
)
def test_bad_requests_get_an_error_object(chat, messages, cause, stream):
    with pytest.raises(openai.BadRequestError, match=cause) as caught:
        chat(messages, stream=stream)
    assert caught.value.type == "invalid_request_error"


def test_each_index_is_a_model(full_server):
    client = client_of(full_server)
    assert [model.id for model in client.models.list()] == ["guild", "crowd"]
    assert client.models.retrieve("crowd").object == "model"
    assert client.chat.completions.create(model="guild", messages=said(VISITORS)).tkgqa["answers"] == [
        "김민준"
    ]
    with pytest.raises(openai.NotFoundError, match="guild, crowd") as caught:
        client.chat.completions.create(model="other", messages=said(VISITORS))
    assert (caught.value.code, caught.value.param) == ("model_not_found", "model")
    with pytest.raises(openai.AuthenticationError):
        client_of(full_server, "wrong").models.list()


def test_a_long_answer_streams_whole_in_short_lines(full_server):
    chunks, longest = events(full_server, model="crowd", messages=said(VISITORS))
    whole, last = json.loads("".join(chunk.get("tkgqa_part", "") for chunk in chunks)), chunks[-1]["tkgqa"]
    assert longest < 50_000
    assert whole == full_server.ask(VISITORS, model="crowd")
    assert (len(whole["answers"]), last["answers_total"], last["truncated"]) == (5000, 5000, True)
    assert last["answers"] == whole["answers"][: len(last["answer_ids"])] != []


def test_progress_is_streamed_while_a_model_works(full_server, model):
    model.script = [held := Held("(unknown)")]
    stream = client_of(full_server).chat.completions.create(
        model="guild", messages=said(FOR_THE_MODEL), stream=True
    )
    assert next(stream).choices[0].delta.role == "assistant"
    assert "language model" in next(stream).choices[0].delta.reasoning_content
    held.released.set()
    assert list(stream)[-1].tkgqa["status"] == "not_understood"


@pytest.mark.parametrize("stream", [False, True])
def test_a_failing_model_server_is_an_error_that_hides_its_key(full_server, model, stream):
    model.script = [(401, {"error": f"model-{KEY} is wrong"})]
    with pytest.raises(openai.APIError, match="model server") as caught:
        list(
            client_of(full_server).chat.completions.create(
                model="guild", messages=said(FOR_THE_MODEL), stream=stream
            )
        )
    assert caught.value.code == "model_server_error"
    assert KEY not in str(caught.value) + full_server.log


def test_langchain(open_server):
    llm = ChatOpenAI(base_url=f"{open_server.url}/v1", api_key=KEY, model="any", stream_usage=True)
    first = llm.invoke([("system", "Be brief."), ("human", LEADER)])
    assert first.content.startswith("Ada Voss")
    head, *rest = llm.stream([("human", LEADER), first, ("human", FOLLOW_UP)])
    streamed = sum(rest, head)
    assert streamed.content.startswith("Ben Oake")
    assert (streamed.response_metadata["finish_reason"], streamed.usage_metadata["output_tokens"] > 0) == (
        "stop",
        True,
    )
