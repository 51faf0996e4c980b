"""Questions about a table whose rows are events. They are model-written."""

import pytest

from agent.agent import Agent

DEBATES = """
date,first_speaker,second_speaker,motion,town,audience
2019-03-02,Ada Moss,Bo Lind,Tolls,Eastport,120
2019-05-11,Cy Voss,Ada Moss,Ferries,Eastport,80
2019-09-21,Ada Moss,Di Oake,Tolls,Westlow,210
2020-02-08,Bo Lind,Cy Voss,Quotas,Westlow,95
2020-06-13,Eli Finch,Ada Moss,Quotas,Eastport,60
2021-01-16,Bo Lind,Ada Moss,Ferries,Norhaven,150
"""


@pytest.fixture(scope="module")
def agent(make_index):
    return Agent.open(make_index(DEBATES, event="debate").path)


@pytest.mark.parametrize(
    ("question", "answers"),
    [
        ("Who did Ada Moss face in Eastport in 2019?", ["Bo Lind", "Cy Voss"]),
        ("Who did Ada Moss debate in Westlow?", ["Di Oake"]),
        ("Who did Bo Lind meet first?", ["Ada Moss"]),
        ("Who did Ada Moss face just after Di Oake?", ["Eli Finch"]),
        ("When did Ada Moss meet Bo Lind?", ["2019-03-02", "2021-01-16"]),
        ("Where did Cy Voss face Bo Lind?", ["Westlow"]),
        ("How many debates did Ada Moss take part in?", ["5"]),
        ("How many debates were held in Eastport in 2019?", ["2"]),
        ("What was the audience when Ada Moss faced Di Oake?", ["210"]),
        ("Who was the second speaker on 2020-02-08?", ["Cy Voss"]),
        ("Which town hosted the most debates?", ["Eastport"]),
        ("Which debate had the highest audience?", ["debate (Ada Moss, Di Oake)"]),
        ("Did Eli Finch ever face Bo Lind?", ["no"]),
        ("Who has Ada Moss faced most often?", ["Bo Lind"]),
    ],
)
def test_a_pass_through_an_event_is_one_hop(agent, question, answers):
    answer = agent.ask(question)
    assert (answer.status, sorted(answer.answers)) == ("answered", answers)
    assert agent.query(answer.sparql, language="sparql").status == "answered"


@pytest.mark.parametrize(
    ("question", "status"),
    [
        ("Who did Di Oake face in Eastport?", "no_facts"),
        ("Who did Ada Moss beat in 2019?", "not_understood"),
        ("Who was the moderator when Ada Moss faced Di Oake?", "not_understood"),
        ("Who did Zed Quark face in 2019?", "not_understood"),
    ],
)
def test_what_the_table_does_not_say_is_declined(agent, question, status):
    assert agent.ask(question).status == status


def test_a_side_that_is_only_half_named_is_not_passed_over(make_index):
    games = DEBATES.replace("first_speaker", "home_team").replace("second_speaker", "away_team")
    answer = Agent.open(make_index(games, event="game").path).ask("Who did Ada Moss play away in 2019?")
    assert (answer.status, answer.unplaced) == ("not_understood", ["away"])


def test_a_table_of_events_has_example_questions(agent):
    assert len(agent.examples(3)) == 3


REGATTAS = """
date,first_crew,second_crew,country
2019-04-06,Norway,Chile,Denmark
2019-08-17,Denmark,Norway,Chile
2020-05-23,Kenya,Norway,Denmark
2021-07-03,Chile,Denmark,Norway
2021-09-11,Norway,Kenya,Denmark
"""


@pytest.mark.parametrize(
    ("question", "answers"),
    [
        ("Which countries did Norway face?", ["Chile", "Denmark", "Kenya"]),
        ("Which country did Norway race against in 2020?", ["Kenya"]),
        ("Which country has Norway faced most often?", ["Kenya"]),
        ("Which countries did Norway race in?", ["Chile", "Denmark"]),
        ("In which country did Norway race in 2020?", ["Denmark"]),
        ("Which countries did Norway play in during 2020?", ["Denmark"]),
        ("Which country has Norway raced in most often?", ["Denmark"]),
        ("Which countries did Norway play in after 2019?", ["Denmark"]),
        ("Which country hosted Kenya?", ["Denmark"]),
    ],
)
def test_a_place_that_also_takes_part_is_the_opponent_unless_it_is_located(make_index, question, answers):
    agent = Agent.open(make_index(REGATTAS, event="race").path)
    assert sorted(agent.ask(question).answers) == answers
