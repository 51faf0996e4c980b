"""Questions about a table with one row for each person. They are model-written."""

import pytest

from agent.agent import Agent

STAFF = """
name,department,job title,manager,salary,office
Ada Moss,Sales,Director,,80000,Eastport
Bo Lind,Sales,Clerk,Ada Moss,52500,Westlow
Cy Voss,Legal,Counsel,Di Oake,61000,Eastport
Di Oake,Legal,Director,,90000,Eastport
Eli Finch,Design,Designer,Ada Moss,39000,Westlow
"""


@pytest.fixture(scope="module")
def agent(make_index):
    return Agent.open(make_index(STAFF, subject="name").path)


@pytest.mark.parametrize(
    ("question", "answers"),
    [
        ("What is the average salary of directors in Eastport?", ["85000"]),
        ("What is the salary of the director in Legal?", ["90000"]),
        ("What is Bo Lind's job title?", ["Clerk"]),
    ],
)
def test_a_job_stands_for_those_who_have_it(agent, question, answers):
    assert sorted(agent.ask(question).answers) == answers


def test_a_step_through_a_job_is_offered_first_where_the_two_planners_differ(agent):
    question = "Who reports to a director?"
    picks = [choice.id for choice in agent.ask(question).choices[:1]]
    assert sorted(agent.ask(question, pick=picks).answers) == ["Bo Lind", "Cy Voss", "Eli Finch"]


def test_a_grouping_is_not_passed_over(agent):
    rows = agent.ask("Average salary by department").table.rows
    assert rows == [["Legal", 75500], ["Sales", 66250], ["Design", 39000]]
