"""The Responses API through the `openai` package and LangChain."""

import json

import openai
import pytest
from langchain_openai import ChatOpenAI
from openai.types.responses import Response, ResponseStreamEvent
from pydantic import TypeAdapter

from tests.agent.model_server import Held
from tests.agent.serve.graphs import FOLLOW_UP, FOR_THE_MODEL, KEY, LEADER, VISITORS, said
from tests.agent.serve.test_openai import client_of


@pytest.fixture
def responses(open_server):
    with client_of(open_server) as client:
        yield client.responses


def events(server, **body):
    """Each is checked against OpenAI's schema."""
    response = server.post("/v1/responses", json={"stream": True, **body})
    assert response.headers["content-type"].startswith("text/event-stream")
    found, schema = [], TypeAdapter(ResponseStreamEvent)
    for number, block in enumerate(response.text.removesuffix("\n\n").split("\n\n")):
        name, data = block.split("\n")
        found.append(event := json.loads(data.removeprefix("data: ")))
        schema.validate_python(event, strict=True)
        assert (name, event["sequence_number"]) == (f"event: {event['type']}", number)
        assert len(data.encode()) < 50_000
    return found


def test_a_response_holds_what_a_chat_completion_does(open_server, responses):
    response = responses.create(model="any", input=LEADER, instructions="Be brief.", temperature=0.3)
    Response.model_validate(response.to_dict(), strict=True)
    completion = client_of(open_server).chat.completions.create(model="any", messages=said(LEADER))
    assert response.output_text == completion.choices[0].message.content
    assert (response.status, response.model, response.tkgqa) == ("completed", "guild", completion.tkgqa)


def test_a_stream_adds_up_to_the_response(open_server, responses):
    assert [event["type"].removeprefix("response.") for event in events(open_server, input=LEADER)] == [
        "created",
        "in_progress",
        "output_item.added",
        "content_part.added",
        "output_text.delta",
        "output_text.done",
        "content_part.done",
        "output_item.done",
        "completed",
    ]
    with responses.stream(model="any", input=LEADER) as stream:
        text = "".join(event.delta for event in stream if event.type == "response.output_text.delta")
        final = stream.get_final_response()
    assert text == final.output_text == responses.create(model="any", input=LEADER).output_text
    assert final.tkgqa["answers"] == ["Ada Voss"]


def test_a_conversation_as_input_items(responses):
    items = [{"type": "message", "role": "user", "content": [{"type": "input_text", "text": LEADER}]}]
    items += responses.create(model="any", input=items).output
    items += [
        {"type": "reasoning", "id": "rs_1", "summary": [], "content": None},
        {"type": "function_call", "call_id": "1", "name": "clock", "arguments": "{}"},
        {"type": "function_call_output", "call_id": "1", "output": "noon"},
        {"type": "item_reference", "id": "msg_1"},
        {"role": "user", "content": FOLLOW_UP},
    ]
    assert responses.create(model="any", input=items).tkgqa["answers"] == ["Ben Oake"]


def test_a_named_conversation_is_a_stored_thread(responses):
    responses.create(model="any", input=LEADER, conversation="conv_leaders")
    later = responses.create(model="any", input=FOLLOW_UP, conversation={"id": "conv_leaders"})
    assert later.tkgqa["answers"] == ["Ben Oake"]


def test_json_mode_and_the_fields_of_a_question(responses):
    response = responses.create(
        model="any",
        input="Who leads the Harbour Guild now?",
        text={"format": {"type": "json_object"}},
        extra_body={"as_of": "2005"},
    )
    assert json.loads(response.output_text)["answers"] == ["Ada Voss"]


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({}, "Bad input"),
        ({"input": [{"role": "developer", "content": "Be brief."}]}, "role user"),
        ({"input": [{"role": "user", "content": 3}]}, r"input\[0\].content"),
        ({"input": " "}, "empty"),
        ({"input": FOLLOW_UP, "previous_response_id": "resp_1"}, "Send the earlier messages"),
    ],
)
def test_bad_requests_get_an_error_object(responses, fields, cause, stream):
    with pytest.raises(openai.BadRequestError, match=cause):
        responses.create(model="any", stream=stream, **fields)


def test_a_long_answer_streams_whole_in_short_lines(full_server):
    found = events(full_server, model="crowd", input=VISITORS)
    whole = json.loads("".join(event.get("tkgqa_part", "") for event in found))
    assert len(whole["answers"]) == found[-1]["response"]["tkgqa"]["answers_total"] == 5000


def test_progress_is_a_summary_of_reasoning(full_server, model):
    model.script = [held := Held("(unknown)")]
    with client_of(full_server).responses.stream(model="guild", input=FOR_THE_MODEL) as stream:
        first = next(event for event in stream if event.type == "response.reasoning_summary_text.delta")
        held.released.set()
        thought, message = stream.get_final_response().output
    assert "language model" in first.delta and thought.summary[0].text.startswith(first.delta)
    assert message.type == "message"
    assert events(full_server, model="guild", input=FOR_THE_MODEL)[-2]["output_index"] == 1


def test_a_model_server_that_fails_ends_the_stream_with_an_error(full_server, model):
    model.script = [(401, {"error": "no"})]
    with pytest.raises(openai.APIError, match="model server") as caught:
        list(client_of(full_server).responses.create(model="guild", input=FOR_THE_MODEL, stream=True))
    assert caught.value.code == "model_server_error"
    assert events(full_server, model="guild", input=FOR_THE_MODEL)[-1]["response"]["status"] == "failed"


def test_langchain(open_server):
    llm = ChatOpenAI(base_url=f"{open_server.url}/v1", api_key=KEY, model="any", use_responses_api=True)
    first = llm.invoke([("system", "Be brief."), ("human", LEADER)])
    assert first.text.startswith("Ada Voss")
    head, *rest = llm.stream([("human", LEADER), first, ("human", FOLLOW_UP)])
    assert sum(rest, head).text.startswith("Ben Oake")
