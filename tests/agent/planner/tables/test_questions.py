"""From a question to its answer, with the shipped weights."""

import pytest

import tkgqa

NOW = "2025-01-01"


@pytest.mark.parametrize(
    ("name", "question", "answers"),
    [
        ("nursery", "What were sales in 2023?", ["1100"]),
        ("nursery", "How many orders did Ada Moss place?", ["2"]),
        ("nursery", "Which plant had the highest sales?", ["Palm"]),
        ("nursery", "top 2 customers by profit", ["Bo Lind", "Di Oake"]),
        ("nursery", "Which month had the highest sales?", ["2023-09"]),
        ("nursery", "average quantity for Orchid", ["2"]),
        ("nursery", "How much did sales grow from 2022 to 2023?", ["900"]),
        ("nursery", "When was the last Fern order?", ["2023-02-25"]),
        ("harbour", "Who was the master of Eastport in 2010?", ["Bo Lind"]),
        ("harbour", "Who is the current master of Norhaven?", ["Flo Wick"]),
        ("harbour", "Who came just before Eli Finch?", ["Di Oake"]),
        ("harbour", "How many years did Ada Moss serve?", ["7"]),
        ("towns", "What is the population of Westlow?", ["300"]),
        ("towns", "Which town had the highest population in 2000?", ["Eastport"]),
        ("towns", "What was the total population of the Coast region in 2010?", ["3600"]),
        ("club", "Who has no email?", ["Bo Lind", "Di Oake"]),
        ("club", "Which members have age > 45?", ["Bo Lind"]),
        ("club", "What is the total amount for members in Eastport?", ["145"]),
        ("club", "What columns are in payments?", ["payment id", "member id", "date", "amount"]),
        ("club", "Which tables are there?", ["members", "payments"]),
    ],
)
def test_a_question_gets_its_answer(source, name, question, answers):
    assert source(name).ask(question, as_of=NOW).answers == answers


def test_a_grouping_is_cited_and_needs_no_graph(source):
    agent = source("fresh", "date,county,sales\n2023-01-05,Kent,4\n2023-01-05,Kent,4\n2023-02-01,Devon,5\n")
    answer = agent.ask("Sales by county")
    assert answer.table.rows == [["Kent", 8], ["Devon", 5]]
    assert answer.evidence_total == 3
    assert not agent._resources.index.has_graph


@pytest.mark.parametrize(
    ("name", "question"),
    [
        ("nursery", "What were sales in Cumbria?"),
        ("nursery", "How many orders were refunded?"),
        ("nursery", "What is the average shipping cost?"),
        ("nursery", "What were sales last fiscal year?"),
        ("harbour", "Who was deputy master of Eastport in 2010?"),
        ("harbour", "Who was the master of Westport in 2010?"),
        ("towns", "What was the unemployment rate of Westlow in 2010?"),
        ("towns", "And in 2010?"),
        ("club", "What is her age?"),
        ("club", "sales " * 300),
    ],
)
def test_what_the_tables_do_not_say_is_not_answered(source, name, question):
    answer = source(name).ask(question, as_of=NOW)
    assert (answer.status, answer.answers) == ("not_understood", [])


def test_an_empty_result_is_not_traded_for_another_reading(source):
    assert source("towns").ask("What was the population of Westlow in 2015?").status == "no_facts"


def test_a_reading_that_leaves_out_a_word_is_offered_and_can_be_picked_elsewhere(source):
    agent, question = source("nursery"), "What were total sales of Palm in Cumbria?"
    first = agent.ask(question).choices[0]
    assert 'leaves out "Cumbria"' in first.hint
    assert tkgqa.open(agent._resources.index.path).ask(question, pick=[first.id]).answers == ["900"]


def test_a_corrected_name_is_said_aloud(source):
    answer = source("towns").ask("What was the population of Norhavn in 2010?")
    assert answer.answers == ["2100"]
    assert '"Norhavn" was read as "Norhaven"' in answer.notes


def test_namesakes_are_asked_about(source):
    agent, question = source("club"), "What is the age of Di Oake?"
    answer = agent.ask(question)
    assert answer.status == "ambiguous"
    assert [agent.ask(question, pick=[choice.id]).answers for choice in answer.choices] == [["45"], ["19"]]


def test_a_date_that_reads_two_ways_is_asked_about(source):
    agent, question = source("club"), "What was the total amount on 03/04/2024?"
    assert agent.ask(question).status == "ambiguous"
    assert [agent.ask(question, pick=[order]).answers for order in ("day-first", "month-first")] == [
        ["80"],
        ["35"],
    ]


@pytest.mark.parametrize(
    ("name", "messages", "answers"),
    [
        ("nursery", ["Sales by county", "Only Fern"], ["Devon", "Kent"]),
        ("nursery", ["What were sales in 2023?", "and in 2022?"], ["200"]),
        ("nursery", ["What were sales in 2023?", "by plant"], ["Palm", "Orchid", "Fern"]),
        ("nursery", ["What were sales in 2023?", "and profit?", "excluding Palm"], ["50"]),
        ("nursery", ["Sales by county", "top 1"], ["Devon"]),
        ("nursery", ["How many orders were there in 2023?", "How many of those were in Kent?"], ["2"]),
        ("towns", ["What was the population of Westlow in 2010?", "What about Eastport?"], ["1500"]),
        ("harbour", ["Who was the master of Eastport in 2010?", "And just before him?"], ["Ada Moss"]),
        ("harbour", ["Who was the master of Eastport in 2010?", "zxcv", "And after him?"], ["Cy Voss"]),
        ("harbour", ["Who was the master of Eastport in 2010?", "What was his party?"], ["Reef Party"]),
        ("harbour", ["Who was the master of Eastport in 2015?", "And after her?", "And after her?"], []),
        ("nursery", ["What were sales in 2023?", "What were sales in Cumbria?", "and in 2022?"], []),
    ],
)
def test_a_follow_up_changes_the_last_reading(source, name, messages, answers):
    assert source(name).ask(messages[-1], history=messages[:-1], as_of=NOW).answers == answers


@pytest.mark.parametrize("name", ["nursery", "harbour", "towns"])
def test_the_examples_are_answered(source, name):
    examples = source(name).examples(3)
    assert len(examples) == 3
    assert all(source(name).ask(question).status == "answered" for question in examples)


def test_a_heading_with_a_full_stop_can_be_offered(source):
    agent = source("stops", "name,No. of goals\nAda Moss,3\nBo Lind,5\n")
    assert "No. of goals" in agent.ask("What is the average no. of goals in Cumbria?").choices[0].name


STAFF = """name,title,team,manager,joined,left
Ada Voss,Director,Ops,,2015-02-03,
Ben Oake,Engineer,Ops,Ada Voss,2018-06-15,2023-01-31
Cora Lind,Engineer,Labs,Dov Marsh,2020-09-01,
Dov Marsh,Lead,Labs,Ada Voss,2017-01-20,
Edda Quill,Analyst,Ops,Ben Oake,2021-03-13,
"""
SALES = "date,county,plant,sales\n" + "".join(
    f"{2022 + row % 2}-03-{row + 1:02},{('Kent', 'Devon')[row % 4 // 2]},"
    f"{('Fern', 'Palm')[row // 6]},{row + 1}\n"
    for row in range(12)
)


@pytest.mark.parametrize(
    ("question", "right"),
    [
        ("Who reports to a director?", {"Ben Oake", "Dov Marsh"}),
        ("Who does Ben Oake manage?", {"Edda Quill"}),
        ("How many people worked here in 2019?", {"3"}),
    ],
)
def test_a_question_that_needs_other_rows_is_not_answered_from_the_nearest(source, question, right):
    answer = source("staff", STAFF).ask(question, as_of=NOW)
    assert set(answer.answers) in (right, set())
    assert answer.answers or answer.choices


def test_a_table_s_name_means_its_measure_of_that_name_and_no_key_is_dropped(source):
    agent = source("sales", SALES)
    assert sorted(row[-1] for row in agent.ask("Sales by county and plant").table.rows) == [7, 14, 19, 38]
    assert agent.ask("How many sales were there?").answers != ["78"]
    assert len(agent.ask("Average sales by county and year").table.rows) == 4
