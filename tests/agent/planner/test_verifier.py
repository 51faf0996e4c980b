"""Near misses and their twins, on the museum's graph. They are model-written."""

import pytest

import tkgqa

PAIRS = [
    ("Who won the Marlow Prize in 2006?", "Who forfeited the Marlow Prize in 2006?", "forfeited"),
    ("Where was Carla Voss born?", "Where was Carla Voss arrested?", "arrested"),
    (
        "Who was director of Harbour Gallery in 2000?",
        "Who was music director of Harbour Gallery in 2000?",
        "music",
    ),
    ("Who worked at Quill Press in 1980?", "Who worked at Quill Press on commission in 1980?", "commission"),
    ("Which people won the Tiller Medal?", "Which sculptors won the Tiller Medal?", "sculptors"),
    ("Who was born in Lisbon?", "Who was born near Lisbon?", "near"),
]


@pytest.mark.parametrize(("twin", "miss", "word"), PAIRS)
def test_a_near_miss_is_offered_and_its_twin_is_answered(museum, twin, miss, word):
    answered, declined = museum.ask(twin), museum.ask(miss)
    assert answered.status == "answered"
    assert (declined.status, declined.answers) == ("not_understood", [])
    assert word in " ".join(declined.unplaced)
    assert 1 <= len(declined.choices) <= 3
    assert word in declined.choices[0].hint


@pytest.mark.parametrize(
    "question",
    ["Hi! Could you remind me who won the Marlow Prize in 2006? Thanks.", "marlow prize winner 2006"],
)
def test_filler_and_terseness_do_no_harm(museum, question):
    assert museum.ask(question).answers == ["Edith Crowe"]


def test_a_modifier_is_named_with_its_noun_and_a_pick_runs_the_offer(museum):
    question = "Who was the deputy director of Harbour Gallery in 2000?"
    answer = museum.ask(question)
    assert answer.unplaced == ["deputy director"]
    assert answer.choices[0].hint == 'leaves out "deputy"'
    assert museum.ask(question, pick=[answer.choices[0].id]).answers == ["Edith Crowe"]


def test_a_follow_up_goes_on_from_the_picked_reading(museum):
    with museum.chat() as conversation:
        conversation.ask("Who was the deputy director of Harbour Gallery in 2000?")
        conversation.ask("1")
        assert conversation.ask("And in 2015?").answers == ["Boris Tann"]


def test_an_offer_is_taken_by_a_yes_and_not_by_asking_again(agent_over):
    agent, question = agent_over([("Ada Lovell", "mayor of", "Kelderby")]), "deputy mayor of Kelderby"
    assert len(agent.ask(question).choices) == 1
    assert agent.ask(question, history=[question]).answers == []
    assert agent.ask("Yes", history=[question]).answers == ["Ada Lovell"]


def test_gibberish_does_not_end_a_conversation(museum):
    history = ["Who was director of Harbour Gallery in 2000?", "qwzx vbnm"]
    assert museum.ask("And in 2015?", history=history).answers == ["Boris Tann"]


def test_a_slip_is_corrected_aloud_and_another_name_is_only_offered(agent_over):
    agent = agent_over([("Ada Lovell", "mayor of", "Northgate"), ("Bo Strand", "mayor of", "Kelderby")])
    slip = agent.ask("Who is the mayor of Northgtae?")
    assert (slip.answers, slip.notes) == (["Ada Lovell"], ['"Northgtae" was read as Northgate'])
    other = agent.ask("Who is the mayor of Welderby?")
    assert (other.answers, other.choices[0].hint) == ([], 'takes "Welderby" to mean Kelderby')


def test_only_a_plain_reading_is_sure_enough_to_skip_a_model(museum):
    from agent.understanding.context import Context
    from indices.time.value import Time

    planner, today = museum._routes.planner.planner, Time.of(2026, 1, 1)

    def decision(text):
        linked = planner.link(planner.classify(text, today), Context(), ())
        return planner.decide(planner.decompose(linked, planner.knowledge.graph.session(today)))

    assert decision("Who won the Marlow Prize in 2006?").is_sure
    assert not decision("Who nabbed the Marlow Prize in 2006?").is_sure


def test_a_stricter_threshold_does_not_let_a_guess_through(workshop):
    assert tkgqa.open(workshop, threshold=0.7).ask("Which sculptors won the Tiller Medal?").answers == []


def test_an_undated_fact_is_not_given_the_date_of_another(agent_over):
    agent = agent_over(
        [("Una Roe", "plays", "Oboe", "", ""), ("Una Roe", "works at", "Kiln Works", "2011", "")]
    )
    assert agent.ask("When did Una Roe start playing oboe?").status == "no_facts"


def test_a_name_in_camel_case_is_found_by_its_words(agent_over):
    agent = agent_over([("Una Roe", "rank", "seniorClerk"), ("Tom Kay", "rank", "clerkOfWorks")])
    assert agent.ask("Who has the rank senior clerk?").answers == ["Una Roe"]


def test_the_largest_is_not_the_one_with_most_facts_where_each_has_one(agent_over):
    lakes = {"Lake Arl": "12", "Lake Bem": "340"}
    agent = agent_over(
        [row for n, area in lakes.items() for row in ((n, "lake in", "Tarn"), (n, "area", area))]
    )
    assert agent.ask("What is the largest lake in Tarn?").answers in (["Lake Bem"], [])


CALLS = """subject,relation,object,date
Ada Lovell,called,Help Desk,2024-03-02 09:15
Bo Strand,called,Help Desk,2024-03-04 17:00
Cy Marsh,called,Help Desk,2024-03-04 17:40
Di Park,called,Help Desk,2023-03-05 23:10
"""


@pytest.mark.parametrize(
    ("question", "answers"),
    [
        ("Who called Help Desk on a Monday?", ["Bo Strand", "Cy Marsh"]),
        ("Who called Help Desk at weekends in 2024?", ["Ada Lovell"]),
        ("Who called Help Desk on 4 March 2024 after 5pm?", ["Cy Marsh"]),
        ("How many times was Help Desk called between 10pm and 10am?", ["2"]),
        ("Who was the first to call Help Desk on a Monday?", []),
        ("Who called Help Desk last fiscal year?", []),
        ("Who called Help Desk in fiscal year 2024?", []),
    ],
)
def test_weekdays_and_times_of_day_filter_events_or_decline(agent_over, question, answers):
    assert sorted(agent_over(CALLS).ask(question).answers) == answers


def test_a_time_of_day_is_not_read_into_facts_that_have_none(museum):
    assert museum.ask("Who won the Marlow Prize before noon?").answers == []


@pytest.mark.parametrize(
    ("test", "answers"),
    [
        ("> 450000", ["Fenwick Museum"]),
        (">= 450000", ["Fenwick Museum", "Harbour Gallery"]),
        ("< 450000", []),
    ],
)
def test_a_sign_compares_as_its_words_do(museum, test, answers):
    assert sorted(museum.ask(f"Which institutions had a budget {test}?").answers) == answers
