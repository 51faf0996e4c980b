import sqlite3
from contextlib import closing

import ormsgpack
import pytest

from agent import conversation as conversations
from agent.dialogue.messages import intent_of
from indices.errors import InputError
from tests.agent.scripted import (
    EMPTY,
    FACTS,
    FOLLOW_UP,
    HOME,
    LEADER_NOW,
    PILOT,
    PLANS,
    VISITORS,
    scripted_agent,
)


@pytest.mark.parametrize(
    ("intent", "messages"),
    [
        (
            "why",
            ["why?", "WHY", "Why's that?", "How do you know?", "show me the evidence", "sources, please"],
        ),
        ("examples", ["What can I ask?", "help", "what kind of questions can I ask you", "examples"]),
        ("question", ["Why did Ada leave?", "Who helped Ben?", "source of the Nor", "examples of guilds"]),
    ],
)
def test_messages_about_the_conversation_are_told_from_questions(intent, messages):
    assert {message: intent_of(message) for message in messages} == dict.fromkeys(messages, intent)


@pytest.mark.parametrize("reply", ["2", "#2", "the second one", "the pilot", "the one in Eastmere", PILOT])
def test_a_reply_picks_and_the_pick_holds_for_follow_ups(guild_agent, reply):
    answer = guild_agent.ask(reply, history=[HOME])
    assert (answer.question, answer.answers) == (HOME, ["Eastmere"])
    assert guild_agent.ask(FOLLOW_UP, history=[HOME, reply, "why?"]).answers == ["Eastmere"]


@pytest.mark.parametrize("reply", ["7", "0", "Sam Reed", "the older one"])
def test_a_reply_that_settles_nothing_is_asked_again(guild_agent, reply):
    assert guild_agent.ask(reply, history=[HOME]).status == "ambiguous"
    assert guild_agent.ask("1", history=[HOME, reply]).answers == ["Norhaven"]


def test_another_number_corrects_a_pick(guild_agent):
    assert guild_agent.ask("1", history=[HOME, "2"]).answers == ["Norhaven"]
    assert guild_agent.ask("1", history=[HOME], pick=[PILOT, "Ada Voss"]).answers == ["Norhaven"]


def test_a_number_that_was_not_listed_leaves_a_pick(guild_agent):
    assert guild_agent.ask(FOLLOW_UP, history=[HOME, "7"], pick=[PILOT]).answers == ["Eastmere"]


def test_a_new_question_is_not_taken_for_a_pick(guild_agent):
    assert guild_agent.ask(VISITORS, history=[HOME]) == guild_agent.ask(VISITORS)
    assert guild_agent.ask("2", history=[VISITORS]).status == "not_understood"


def test_why_explains_the_last_answer(guild_agent):
    why = guild_agent.ask("why?", history=[LEADER_NOW, VISITORS, "what can I ask?"])
    assert why.evidence == guild_agent.ask(VISITORS).evidence
    assert why.text.endswith("The answer rests on 4 facts.")
    assert guild_agent.ask("why not?", history=[EMPTY]).text.endswith("No fact in the graph fits that.")
    assert guild_agent.ask("why?").text == "There is no earlier answer to explain."


def test_what_can_i_ask_lists_the_planners_examples(guild_agent):
    assert guild_agent.ask("What can I ask?").answers == list(PLANS)


def test_history_is_bounded_and_skips_refused_messages(guild_index):
    agent = scripted_agent(guild_index, max_history=2)
    assert agent.ask("2", history=[HOME, "x" * 5000]).answers == ["Eastmere"]
    assert agent.ask("2", history=[HOME, "why", "why"]).status == "not_understood"


def test_a_named_conversation_resumes_and_others_stay_apart(guild_index, make_index, tmp_path):
    def ask(thread, message, index=guild_index):
        with scripted_agent(index, home=tmp_path).chat(thread) as conversation:
            return conversation.ask(message)

    assert ask("a", HOME).status == "ambiguous"
    assert ask("a", "2").answers == ["Eastmere"]
    assert ask("a", "What can I ask?").answers == list(PLANS)
    assert ask("a", "why?").evidence[0].object == "Eastmere"
    assert ask("a", FOLLOW_UP).answers == ["Eastmere"]
    assert ask("b", HOME).status == "ambiguous"
    assert ask("a", HOME, make_index(FACTS + "Ada Voss,sells,rope,2011,2011\n")).status == "ambiguous"


def test_an_unnamed_conversation_is_not_stored_and_survives_a_refusal(guild_agent, tmp_path):
    with guild_agent.chat() as conversation:
        conversation.ask(HOME)
        with pytest.raises(InputError):
            conversation.ask("x" * 5000)
        assert conversation.ask("1").answers == ["Norhaven"]
    assert list(tmp_path.iterdir()) == []


def test_checkpoints_are_plain_data_with_a_format(guild_agent, tmp_path):
    with guild_agent.chat("a") as conversation:
        conversation.ask(VISITORS)
    with closing(sqlite3.connect(tmp_path / "chats.sqlite")) as database:
        [(blob,)] = database.execute("SELECT checkpoint FROM checkpoints").fetchall()
    saved = ormsgpack.unpackb(blob)["channel_values"]
    assert (saved["format"], saved["questions"], saved["answer"]["status"]) == (1, [VISITORS], "answered")


def test_a_newer_format_is_refused(guild_agent, monkeypatch):
    with monkeypatch.context() as later, guild_agent.chat("a") as conversation:
        later.setattr(conversations, "FORMAT", 2)
        conversation.ask(VISITORS)
    with guild_agent.chat("a") as conversation, pytest.raises(InputError, match="newer"):
        conversation.ask(VISITORS)


def test_a_damaged_store_is_named_and_left_alone(guild_agent, tmp_path):
    (tmp_path / "chats.sqlite").write_text("my notes " * 50)
    with pytest.raises(InputError, match=r"chats\.sqlite"), guild_agent.chat("a"):
        pass
    assert (tmp_path / "chats.sqlite").read_text() == "my notes " * 50
