"""What a user sees of a model's work, in each API and in the terminal, and how its offers are picked."""

import json
import re
import shlex

import pytest
from markdown_it import MarkdownIt

from agent.answering.offers import Query, offer
from agent.serve.chat.history import History, hidden_choices
from agent.serve.chat.request import Message
from agent.understanding.decision import Choice
from tests.agent.model_server import calling
from tests.agent.serve.browser import made
from tests.agent.serve.graphs import FOR_THE_MODEL, LEADER, OFFERING, READINGS, said
from tests.agent.serve.test_openai import client_of

LOOKING = calling("find_names", text="Harbour Guild")
AFTER_ADA = "Who led the Harbour Guild after Ada Voss?"


@pytest.fixture
def chat(full_server, model):
    model.script, model.requests = [LOOKING, OFFERING], []
    with client_of(full_server) as client:
        yield lambda messages, **more: client.chat.completions.create(
            model="guild", messages=messages, **more
        )


def test_a_chat_stream_has_the_steps_and_the_models_token_counts(chat):
    *chunks, last = chat(said(FOR_THE_MODEL), stream=True, stream_options={"include_usage": True})
    thinking = "".join(getattr(chunk.choices[0].delta, "reasoning_content", "") for chunk in chunks)
    assert "\n\nfind_names: " in thinking
    assert (last.usage.prompt_tokens, last.usage.completion_tokens, last.usage.total_tokens) == (200, 20, 220)


def test_a_response_has_them_too(full_server, model):
    model.script = [LOOKING, OFFERING]
    with client_of(full_server).responses.stream(model="guild", input=FOR_THE_MODEL) as stream:
        response = stream.get_final_response()
    assert "\n\nfind_names: " in response.output[0].summary[0].text
    assert (response.usage.input_tokens, response.usage.output_tokens) == (200, 20)


def test_ask_streams_lines_that_end_with_what_to_send_next(full_server, model):
    model.script = [LOOKING, OFFERING]
    body = {"model": "guild", "question": FOR_THE_MODEL, "stream": True}
    *steps, last = map(json.loads, full_server.post("/v1/ask", json=body).text.splitlines())
    assert [line["step"].split()[0] for line in steps if line] == ["Asking", "find_names:"]
    fields = {"history": last["history"], "pick": last["pick"], "previous": last["answer"]}
    assert full_server.ask("2", model="guild", **fields)["answers"] == ["Ben Oake"]


def test_the_model_is_shown_the_last_message_of_the_assistant(chat, model):
    messages = said(LEADER, FOR_THE_MODEL)
    messages[1]["content"] = "Ada &#91;the elder&#93; \\*Voss\\*"
    chat(messages)
    assert "Ada [the elder] *Voss*" in model.requests[0]["messages"][-1]["content"]


@pytest.mark.parametrize("form", ["text", "json_object"])
def test_an_offer_is_picked_explained_and_corrected_from_the_messages_alone(chat, model, form):
    messages, answers = [], []
    for text in (FOR_THE_MODEL, "2", "Why?", "the first one"):
        messages.append({"role": "user", "content": text})
        reply = chat(messages, response_format={"type": form})
        messages.append({"role": "assistant", "content": reply.choices[0].message.content})
        answers.append(reply.tkgqa["answers"])
    assert answers == [[], ["Ben Oake"], ["Ben Oake"], ["Ada Voss"]]
    assert len(model.requests) == 2
    if form == "text":
        shown = MarkdownIt().render(messages[1]["content"])
        assert shown.count("<li>") >= 2 and "tkgqa-choices" not in shown and "reading:" not in shown


def history_of(*texts):
    roles = ["user", "assistant"] * len(texts)
    return History.of([Message(role=role, content=text) for role, text in zip(roles, texts, strict=False)])


LISTED = "Which?" + hidden_choices(
    made(choices=[Choice("p1", "Sam", "pilot"), Choice("p2", "Sam", "painter")])
)


@pytest.mark.parametrize(
    ("later", "turns", "picks"),
    [
        (["the painter"], [], ["p2"]),
        (["7", LISTED, "Sam", LISTED, "1"], [], ["p1"]),
        (["Why?", "Because.", "2"], [], ["p2"]),
        (["1", "Rope Walk.", "painter"], ["painter"], ["p1"]),
        (["1", "Rope Walk.", "When?", "2003.", "2"], ["When?", "2"], ["p1"]),
    ],
)
def test_replies_to_a_list_of_choices(later, turns, picks):
    history = history_of("Who?", LISTED, *later)
    assert (history.turns, history.picks) == (["Who?", *turns], picks)


@pytest.mark.parametrize(("question", "message"), [("Who?", LISTED[:-9]), ("Who?", "{"), ("Edited?", LISTED)])
def test_a_damaged_or_stale_list_picks_nothing(question, message):
    history = history_of(question, message, "1")
    assert (history.turns, history.picks) == ([question, "1"], [])


def test_only_a_readings_id_may_be_long(open_server):
    pick = offer(LEADER, Query("plan", READINGS[1].replace(" ", " " * 1000)), "", "").id
    assert open_server.ask(LEADER, pick=pick)["answers"] == ["Ben Oake"]
    assert open_server.post("/v1/ask", json={"question": LEADER, "pick": "x" * 2001}).status_code == 400


def test_the_steps_of_a_complex_question_are_shown(cli, guild_folder, open_server):
    reply = client_of(open_server).chat.completions.create(model="any", messages=said(AFTER_ADA))
    (step,) = reply.tkgqa["steps"]
    line = f"{step['reading']}: {step['answers'][0]}"
    assert f"*Steps:*\n\n- {line}\n" in reply.choices[0].message.content
    assert f"Step 1, {line}\n" in cli("ask", guild_folder, AFTER_ADA).out


def test_the_terminal_tells_of_steps_and_takes_a_pick(cli, guild_folder, model, monkeypatch):
    monkeypatch.setenv("TKGQA_LLM_URL", model.url)
    monkeypatch.setenv("TKGQA_LLM_TRUST", "1")
    model.script = [LOOKING, OFFERING]
    asked = cli("ask", guild_folder, FOR_THE_MODEL)
    assert "find_names: " in asked.err and "find_names" not in asked.out
    flag = shlex.split(next(line for line in asked.out.splitlines() if line.startswith("2. --pick")))[1:]
    assert cli("ask", guild_folder, FOR_THE_MODEL, *flag, "--json").json["answers"] == ["Ben Oake"]
    model.script = [LOOKING, OFFERING]
    chatted = cli("chat", guild_folder, typed=f"{FOR_THE_MODEL}\n2\n1\n2\n")
    assert "find_names: " in chatted.err
    assert re.findall("^(Ada|Ben) ", chatted.out, re.MULTILINE) == ["Ben", "Ada", "Ben"]
