import datetime
from concurrent.futures import ThreadPoolExecutor

import pytest
from langsmith.utils import get_env_var, tracing_is_enabled

from agent.answering.answer import Answer
from agent.flow.events import Answered, Planned, Routed, StepDone
from indices.errors import InputError
from tests.agent.scripted import (
    EMPTY,
    HOME,
    LEADER_NOW,
    PILOT,
    VISITORS,
    ScriptedPlanner,
    scripted_agent,
)


def test_an_answer_carries_its_evidence_and_plan(guild_agent):
    answer = guild_agent.ask(LEADER_NOW)
    assert (answer.status, answer.answers, answer.route) == ("answered", ["Ben Oake"], "plan")
    assert answer.text.startswith("Ben Oake, from 2009-06-30.")
    assert "no end recorded" in answer.text
    assert (answer.evidence[0].subject, answer.evidence[0].end, answer.evidence_total) == (
        "Ben Oake",
        None,
        1,
    )
    assert answer.evidence[0].source.endswith(":3")
    assert guild_agent.query(answer.plan).answers == answer.answers
    assert Answer.model_validate(answer.to_dict()) == answer


@pytest.mark.parametrize("as_of", ["2005", " 2005-01-01 ", datetime.date(2005, 1, 1)])
def test_as_of_moves_now_and_overrides_the_setting(guild_index, as_of):
    assert scripted_agent(guild_index, as_of=as_of).ask(LEADER_NOW).answers == ["Ada Voss"]
    assert scripted_agent(guild_index, as_of="2020").ask(LEADER_NOW, as_of=as_of).answers == ["Ada Voss"]


def test_no_facts_gives_the_reading_and_keeps_nearby_facts_apart(guild_agent):
    answer = guild_agent.ask(EMPTY)
    assert (answer.status, answer.answers, answer.evidence) == ("no_facts", [], [])
    assert answer.reading in answer.text
    assert {"2006-09-01", "2008-01-15"} <= {fact.start for fact in answer.nearby}
    assert "김민준 | visited | Norhaven (2008-01-15)" in answer.text


def test_not_understood_names_the_words_and_what_the_graph_has(guild_agent):
    answer = guild_agent.ask("Who is the admiral?")
    assert (answer.status, answer.unplaced, answer.plan) == ("not_understood", ["admiral"], None)
    assert '"admiral"' in answer.text
    assert "relations are: visited, " in answer.text


def test_an_ambiguous_name_is_settled_by_a_pick(guild_agent):
    answer = guild_agent.ask(HOME)
    assert (answer.status, answer.answers) == ("ambiguous", [])
    assert "2. Sam Reed (lives in Eastmere)" in answer.text
    assert guild_agent.ask(HOME, pick=answer.choices[1].id).answers == ["Eastmere"]
    assert guild_agent.ask(HOME, pick=[PILOT]).answers == ["Eastmere"]
    with pytest.raises(InputError, match="'Q404' is not in the graph"):
        guild_agent.ask(HOME, pick="Q404")


@pytest.mark.parametrize(
    "plan", ['"Ada Voss"', '(date "2010")', "(compare 1 < 2)", '(or "Ada Voss" "Ben Oake")']
)
def test_an_answer_that_rests_on_no_fact_is_declined(guild_agent, plan):
    answer = guild_agent.ask(plan)
    assert (answer.status, answer.answers) == ("not_understood", [])


@pytest.mark.parametrize(
    ("plan", "expected"),
    [
        ('(count (facts "Ada Voss" "sells" _))', "0"),
        ('(exists (facts "Ada Voss" "sells" _))', "no"),
        ('(not (exists (facts "Ada Voss" "sells" _)))', "yes"),
        ('(count (named "Sam Reed"))', "2"),
    ],
)
def test_some_answers_need_no_evidence(guild_agent, plan, expected):
    assert guild_agent.ask(plan).answers == [expected]


def test_the_stream_reports_each_step_and_ends_with_the_answer(guild_agent):
    events = list(guild_agent.stream(VISITORS))
    steps = [event.step for event in events if isinstance(event, StepDone)]
    assert steps == ["resolve", "classify", "link", "decompose", "route", "plan", "verify", "answer"]
    assert [type(event) for event in events if not isinstance(event, StepDone)] == [Routed, Planned, Answered]
    assert events[-1].answer == guild_agent.ask(VISITORS)


@pytest.mark.parametrize(
    ("question", "cause"), [("x" * 2001, "limit is 2,000"), (" \n", "empty"), ("caf\udce9?", "UTF-8")]
)
def test_a_bad_question_is_refused_before_the_stream_starts(guild_agent, question, cause):
    with pytest.raises(InputError, match=cause):
        guild_agent.stream(question)


def test_limits_cut_what_is_listed_and_never_the_answers(guild_index):
    agent = scripted_agent(guild_index, max_names=2, max_evidence=1, max_plan_depth=3)
    answer = agent.ask(VISITORS)
    assert (len(answer.answers), len(answer.evidence), answer.evidence_total) == (3, 1, 4)
    assert answer.text.endswith(" and 1 more.")
    with pytest.raises(InputError, match="3"):
        agent.query('(count (subjects (first (last (facts _ "leads" _)))))')


def test_threads_share_an_agent(guild_agent):
    questions = [LEADER_NOW, VISITORS, EMPTY, HOME, "Who is boss?"] * 8
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(guild_agent.ask, questions)) == [guild_agent.ask(q) for q in questions]


def test_tracing_variables_meant_for_other_programs_are_ignored(guild_index, monkeypatch):
    seen = []

    class Watching(ScriptedPlanner):
        def decide(self, turn):
            seen.append(tracing_is_enabled())
            return super().decide(turn)

    # Should the guard fail, there is still no tracer to send anything.
    monkeypatch.setattr("langchain_core.tracers.context._tracing_v2_is_enabled", lambda: False)
    monkeypatch.setenv("LANGSMITH_TRACING", "true")
    get_env_var.cache_clear()
    try:
        assert tracing_is_enabled()
        scripted_agent(guild_index, Watching).ask(VISITORS)
    finally:
        get_env_var.cache_clear()
    assert seen == [False]
