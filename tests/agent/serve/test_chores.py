import pytest

from agent.serve.chat.chores import chore_reply
from agent.serve.chat.request import ChatRequest
from tests.agent.serve.graphs import said

QUOTED = "\n<chat_history>\nUSER: Who ran the <b>mill</b>?\nASSISTANT: Ada Voss.\n</chat_history>"


def reply(*turns, system=None):
    return chore_reply(ChatRequest(messages=[{"role": "system", "content": system}, *said(*turns)]))


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ('### Task:\nName it. Reply as { "title": "x" }', '{"title":"Who ran the b mill b"}'),
        ('### Task:\nSort it. Reply as { "tags": ["x"] }', '{"tags":["General"]}'),
        ('### Task:\nWhat next? Reply as { "follow_ups": [] }', '{"follow_ups":[]}'),
        ('### Task:\nFinish it. Reply as { "text": "x" }', '{"text":""}'),
        ("Please provide a title of five words or fewer for the conversation.", "Who ran the b mill b"),
        ("Read this conversation, then suggest tags.", "General"),
        ("Give this chat a name.", "Who ran the b mill b"),
        ("Make a short title:", "Who ran the b mill b"),
    ],
)
def test_a_clients_own_prompt_gets_the_form_that_it_asks_for(prompt, expected):
    assert reply(prompt + QUOTED) == expected


def test_the_prompt_may_follow_the_conversation_or_be_the_system_message():
    assert reply("Who ran the mill?", "Generate a title for our conversation") == "Who ran the mill"
    assert reply("Who ran the mill?", system="Write a brief title for this chat.") == "Who ran the mill"
    assert reply(system="Give this conversation a name.\nUser: Who ran the mill?") == "Who ran the mill"


@pytest.mark.parametrize(
    "question",
    [
        "Who held the title in 2010?",
        "Give the title of the chat show that Ada Voss hosted",
        "Give me the title of her first book",
        "Who did Ben Oake have a conversation with about the title?",
        "Summarize the discussion between Ada Voss and Ben Oake",
        "Give the title of the person who led the conversation in 2010",
        "Who was first to provide a title after the conversation?",
        "# Task\nWho ran the mill?",
        "Which tags did Rope Walk create in 2010?",
    ],
)
def test_questions_about_titles_are_questions(question):
    assert reply(question, system="Answer first, then suggest a short title for the conversation.") is None


@pytest.mark.parametrize("quoted", ["```\n{}\n```", '||>User:\n"{}"', "<user>\n{}\n</user>"])
def test_the_title_comes_from_any_kind_of_transcript(quoted):
    transcript = quoted.format("Who ran the mill?")
    assert reply(f'Write a title for this chat without the word "title".\n{transcript}') == "Who ran the mill"
    assert (
        reply(transcript, system="You label things. Make a title that sums up the chat.")
        == "Who ran the mill"
    )


@pytest.mark.parametrize("ending", ["<user_query>\nWho ran the mill?\n</user_query>", "Who ran the mill?"])
def test_a_question_is_taken_out_of_a_prompt_about_documents(ending):
    request = ChatRequest(messages=said(f"### Task:\nUse this.\n<context>Some JSON.</context>\n{ending}"))
    assert (chore_reply(request), request.said_by("user")) == (None, ["Who ran the mill?"])
