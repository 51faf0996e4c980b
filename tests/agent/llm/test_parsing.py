import json

import pytest

from agent.llm.parsing import read_message

CALL = '{"name": "find", "arguments": {"name": "Åse"}}'


def read(content, has_tools=True, **fields):
    return read_message({"content": content, **fields}, False, has_tools)


@pytest.mark.parametrize(
    "reply",
    [
        read("<think>\n1 < 2\n</think>\n\nyes"),
        read("1 < 2</think>yes"),
        read("[THINK]1 < 2[/THINK]yes"),
        read("yes", reasoning="1 < 2"),
        read("yes", reasoning="1 < 2", reasoning_content="1 < 2"),
        read("yes<think>1 < 2"),
        read([{"type": "thinking", "thinking": [{"text": "1 < 2"}]}, {"type": "text", "text": "yes"}]),
    ],
)
def test_thinking_is_apart_from_the_content(reply):
    assert (reply.content, reply.reasoning) == ("yes", "1 < 2")
    assert reply.message == {"role": "assistant", "content": "yes"}


@pytest.mark.parametrize(
    "text",
    [
        f"<tool_call>\n{CALL}\n</tool_call>",
        f"<tool_call>{CALL}",
        CALL,
        f"```json\n{CALL}\n```",
        f"[TOOL_CALLS][{CALL}]",
        CALL.replace("arguments", "parameters"),
        json.dumps({"type": "function", "function": {"name": "find", "arguments": '{"name": "Åse"}'}}),
        f'<think><tool_call>{{"name": "draft", "arguments": {{}}}}</tool_call></think>{CALL}',
    ],
)
def test_call_left_in_the_text(text):
    reply = read(text)
    assert [(call.name, call.arguments) for call in reply.tool_calls] == [("find", '{"name": "Åse"}')]
    assert reply.content == ""


def test_several_calls_have_their_own_ids_and_a_malformed_one_is_kept():
    reply = read(f"Looking. <tool_call>{CALL}</tool_call><tool_call>{CALL}</tool_call><tool_call>{CALL[:-3]}")
    assert reply.content == "Looking."
    assert [call.name for call in reply.tool_calls] == ["find"] * 3
    assert len({call.id for call in reply.tool_calls}) == 3


@pytest.mark.parametrize("text", ['{"plan": "(unknown)"}', '{"name": "Ada"}', "[]", '["a"]', "[" * 5000])
def test_other_json_is_content(text):
    assert (read(text).content, read(text).tool_calls) == (text, ())


def test_without_tools_a_call_is_content():
    assert read(CALL, has_tools=False).content == CALL


def test_reasoning_goes_back_with_calls_to_a_server_that_asks_so():
    assert read(CALL, reasoning_content="Look.").message["reasoning_content"] == "Look."
    assert set(read(CALL, reasoning="Look.").message) == {"role", "content", "tool_calls"}
