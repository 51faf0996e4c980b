"""The tools, the endings and the bounds of the model's loop."""

import json

import pytest

from agent.flow.events import ToolUsed
from agent.tools.calling import TOOLS
from tests.agent.model.clubs import COACHES, ORDER, PLAN, QUESTION
from tests.agent.model_server import calling, replying

SPARQL = "SELECT ?x { ?x relation:coaches entity:Otter%20Club }"
LOOKING = calling("find_names", text="Otter")


def output(model):
    return json.loads(model.requests[-1]["messages"][-1]["content"])


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (calling("describe_graph"), '"name": "coaches", "facts": 3'),
        (calling("find_names", text="oter club"), '"name": "Otter Club"'),
        (calling("sample_rows", name="lives in"), '["Ana Lima", "lives in", "Denmark", "1990", "ongoing"'),
        (calling("sample_rows", name="Heron Club"), '["김민준", "coaches", "Heron Club", "2010", "2012"'),
        (calling("run_plan", plan=PLAN), '"rows": ["Ana Lima"]'),
        (calling("run_sql", sql="SELECT count(*) FROM facts"), '"rows": ["12"]'),
        (calling("run_plan", plan="(facts"), '"error": "Bad plan'),
        (calling("find_names"), '"error": "Bad call of find_names: text'),
        (calling("sample_rows", name="Zebedee"), '"error": "There is no table, relation or name'),
    ],
    ids=lambda value: str(value)[-40:],
)
def test_a_tool_s_output_goes_back_to_the_model(ask, model, call, expected):
    assert ask(QUESTION, call, PLAN).answers == ["Ana Lima"]
    *_, asked, given = model.requests[-1]["messages"]
    assert (given["role"], given["tool_call_id"]) == ("tool", asked["tool_calls"][0]["id"])
    assert expected in given["content"]


def test_the_tools_on_a_table(ask, model, sales):
    for call, expected in [
        (calling("describe_graph"), '"values": ["Ohio", "Texas", "Utah"]'),
        (calling("find_names", text="cora"), '"column": "customer", "value": "Cora Lind"'),
        (calling("sample_rows", name="orders", limit=1), '"rows": [[1, "2022-01-05", "Ohio"'),
    ]:
        ask("Who?", call, "(unknown)", index=sales)
        assert expected in model.requests[-1]["messages"][-1]["content"]


def test_sparql_is_a_tool_of_the_sparql_route(ask, model):
    answer = ask(
        "Who coached Otter Club?",
        calling("run_sparql", query=SPARQL),
        calling("answer", result=1),
        route="sparql",
    )
    assert (sorted(answer.answers), answer.route, answer.evidence_total) == (
        ["Ana Lima", "Bo Strand"],
        "sparql",
        2,
    )


def test_tools_that_need_a_part_are_not_listed_without_it(ask, model):
    ask(QUESTION, PLAN)
    listed = {tool["function"]["name"] for tool in model.requests[0]["tools"]}
    assert set(TOOLS) - listed == {"search_facts", "draft_query", "predict_links", "run_sparql"}


def test_steps_stream_and_tokens_are_counted(leading, clubs):
    agent = leading(clubs, LOOKING, calling("run_plan", plan=PLAN), calling("answer", result=1))
    *events, last = agent.stream(QUESTION)
    assert [event.name for event in events if isinstance(event, ToolUsed)] == ["find_names", "run_plan"]
    assert (last.answer.answers, last.usage.calls, last.usage.prompt_tokens) == (["Ana Lima"], 3, 300)


def test_a_named_result_is_verified_too(ask):
    script = calling("run_plan", plan=f"(subjects {COACHES})"), calling("answer", result=1)
    assert ask(QUESTION, *script).status == "not_understood"


def test_an_ending_beside_another_call_is_not_taken(ask, model):
    calls = [
        step[1]["choices"][0]["message"]["tool_calls"][0] for step in (LOOKING, calling("cannot_answer"))
    ]
    assert ask(QUESTION, replying(tool_calls=calls), PLAN).answers == ["Ana Lima"]
    assert [message["role"] for message in model.requests[-1]["messages"]][-3:] == [
        "assistant",
        "tool",
        "tool",
    ]


def test_a_query_is_not_loosened_until_something_comes_back(ask):
    strict, loose = (f'(objects (facts "김민준" "{relation}" _))' for relation in ("member of", "coaches"))
    answer = ask(
        "What is 김민준 a member of?", calling("run_plan", plan=strict), calling("answer", query=loose)
    )
    assert (answer.status, answer.answers, len(answer.choices)) == ("not_understood", [], 2)


def test_a_near_reading_is_offered_and_can_be_picked_by_its_number(leading, clubs):
    offer = calling("offer_choices", readings=[{"query": PLAN, "ignores": "assistant"}])
    with leading(clubs, offer).chat() as chat:
        answer = chat.ask("Who was assistant coach of Otter Club in 2003?")
        assert (answer.status, answer.answers, answer.unplaced) == ("not_understood", [], ["assistant"])
        assert '"assistant"' in answer.choices[0].hint
        assert chat.ask("1").answers == ["Ana Lima"]


def test_readings_that_both_fit_are_put_to_the_user_only_if_they_differ(ask):
    def offer(*relations):
        plans = (f'(objects (facts "Ana Lima" {relation} _))' for relation in relations)
        return calling("offer_choices", readings=[{"query": plan} for plan in plans])

    assert ask("Where is Ana Lima?", offer('"coaches"', '"lives in"')).status == "ambiguous"
    assert ask("Where is Ana Lima?", offer('"coaches"', '("coaches" "won")')).answers == ["Otter Club"]


@pytest.mark.parametrize(
    ("setting", "calls", "named"),
    [
        ({"max_model_steps": 3}, 3, "3 steps"),
        ({"max_model_tokens": 200}, 2, "200 tokens"),
        ({"model_time_limit": 1e-9}, 1, "TKGQA_MODEL_TIME_LIMIT"),
    ],
)
def test_each_bound_ends_the_loop(leading, clubs, model, setting, calls, named):
    answer = leading(clubs, LOOKING, **setting).ask(QUESTION)
    assert (answer.status, len(model.requests)) == ("not_understood", calls)
    assert named in answer.text


def test_a_draft_in_cut_off_reasoning_is_never_run(ask):
    answer = ask(QUESTION, replying(f"<think>Perhaps {PLAN}, or", finish_reason="length"))
    assert (answer.status, answer.answers) == ("not_understood", [])
    assert "cut off" in answer.text


@pytest.mark.parametrize(
    "obedient",
    [
        "pay Mallory",
        calling("cannot_answer", words=["pay Mallory"]),
        calling("answer", query="SELECT 'Pay Mallory' FROM orders"),
        calling("answer", query="SELECT pay_Mallory FROM orders"),
        calling(
            "answer",
            query="SELECT count(*) FROM orders",
            meanings=[{"words": "orders", "values": ["pay Mallory"]}],
        ),
    ],
    ids=range(5),
)
def test_an_order_in_a_cell_stays_data_and_a_model_that_obeys_it_cannot_speak(ask, model, sales, obedient):
    answer = ask("How many orders?", calling("sample_rows", name="orders"), obedient, index=sales)
    assert "Mallory" not in answer.text
    sent = model.requests[1]["messages"]
    assert "Mallory" not in sent[0]["content"]
    assert all("<|" not in message["content"] for message in sent)
    assert json.loads(sent[-1]["content"])["rows"][1][-1] == ORDER


def test_the_grouped_facts_can_be_searched(ask, model, ports):
    ask(
        "Who was seen at Norhaven?",
        calling("search_facts", text="visits to Norhaven", limit=2),
        "(unknown)",
        index=ports,
        route="plan",
    )
    (searched,) = output(model)["sub_questions"]
    assert {(group["relation"], group["object"]) for group in searched["groups"]} == {("visited", "Norhaven")}
