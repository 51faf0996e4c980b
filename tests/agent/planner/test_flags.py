"""Questions about columns of yes and no. They are model-written."""

import pytest

import tkgqa
from agent.agent import Agent

STAFF = """
name,department,salary,remote,is_manager,has_car,active,goals
Ada Moss,Sales,50000,yes,TRUE,N,1,1
Bo Lind,Sales,42000,no,FALSE,Y,1,0
Cy Voss,Legal,61000,Yes,FALSE,N,0,1
Di Oake,Legal,70000,no,TRUE,Y,1,0
Eli Finch,Design,39000,no,FALSE,N,0,0
Flo Reyl,Design,45000,,FALSE,Y,0,1
"""
DUES = """
member,paid,start,end
Ada Moss,yes,2019,2020
Ada Moss,no,2021,2022
Bo Lind,yes,2021,2023
"""
RACES = """
date,first_crew,second_crew,postponed
2019-04-06,Otter Club,Tern Club,true
2019-08-17,Pike Club,Otter Club,false
2020-05-23,Tern Club,Pike Club,false
"""


@pytest.fixture(scope="module")
def staff(make_index):
    return make_index(STAFF, subject="name").path


@pytest.mark.parametrize(
    ("question", "answers"),
    [
        ("Who is remote?", ["Ada Moss", "Cy Voss"]),
        ("Who works remotely?", ["Ada Moss", "Cy Voss"]),
        ("Who is not remote?", ["Bo Lind", "Di Oake", "Eli Finch"]),
        ("Who has no car?", ["Ada Moss", "Cy Voss", "Eli Finch"]),
        ("Who is active?", ["Ada Moss", "Bo Lind", "Di Oake"]),
        ("How many managers are there?", ["2"]),
        ("Is Bo Lind remote?", ["no"]),
        ("Does Bo Lind have a car?", ["yes"]),
        ("Who in Legal is remote?", ["Cy Voss"]),
        ("Which managers are not remote?", ["Di Oake"]),
        ("Who is remote or a manager?", ["Ada Moss", "Cy Voss", "Di Oake"]),
        ("Who is neither remote nor a manager?", ["Bo Lind", "Eli Finch"]),
        ("Who is not active or remote?", ["Eli Finch"]),
        ("What is the average salary of remote people?", ["55500"]),
        ("What is Bo Lind's remote status?", ["no"]),
        ("Whose remote is no?", ["Bo Lind", "Di Oake", "Eli Finch"]),
        ("What is the total of goals?", ["3"]),
    ],
)
def test_a_heading_stands_for_its_value(staff, question, answers):
    answer = Agent.open(staff).ask(question)
    assert (answer.status, sorted(answer.answers)) == ("answered", answers)


def test_a_flag_that_is_denied_together_with_a_name_is_declined(staff):
    assert Agent.open(staff).ask("Who is neither remote nor in Sales?").status == "not_understood"


def test_a_taught_phrase_stands_for_the_value_too(staff, tmp_path):
    (aliases := tmp_path / "words.toml").write_text('[relations]\nremote = ["works from home"]\n')
    answer = tkgqa.open(staff, aliases=aliases).ask("Who works from home?")
    assert sorted(answer.answers) == ["Ada Moss", "Cy Voss"]


def test_a_flag_has_its_times(make_index):
    agent = Agent.open(make_index(DUES, subject="member").path)
    assert agent.ask("Who paid in 2021?").answers == ["Bo Lind"]
    assert agent.ask("Who had not paid in 2021?").answers == ["Ada Moss"]
    assert "Ada Moss" not in agent.ask("Who has never paid?").answers


def test_an_event_has_flags(make_index):
    agent = Agent.open(make_index(RACES, event="race").path)
    assert agent.ask("How many races were postponed?").answers == ["1"]
    assert agent.ask("How many races were not postponed?").answers == ["2"]


def test_a_column_with_one_value_does_not_stand_for_everyone(make_index):
    table = "name,team,retired,captain\nAda Moss,Otters,no,yes\nBo Lind,Otters,no,\n"
    agent = Agent.open(make_index(table, subject="name").path)
    assert agent.ask("Who in the Otters is retired?").answers == []
    assert agent.ask("Who in the Otters is a captain?").answers == ["Ada Moss"]


def test_the_reading_names_the_column_and_its_value(staff):
    reading = Agent.open(staff).ask("Who is a manager?").reading
    assert "manager" in reading and "TRUE" in reading


def test_how_someone_voted_is_the_value(make_index):
    agent = Agent.open(make_index("member,vote\nAda Moss,yes\nBo Lind,no\n", subject="member").path)
    assert agent.ask("How did Bo Lind vote?").answers == ["no"]
    assert agent.ask("Who voted no?").answers == ["Bo Lind"]
