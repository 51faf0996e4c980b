"""What the route makes of a model's answers, right and wrong."""

import pytest

from retriever.groups.query import Found
from retriever.groups.search import GroupSearch
from tests.agent.reader.ports import prompt_of, says

NEXT = "After Ada Voss, who was the first to visit Norhaven?"


def test_a_backed_answer_comes_with_its_facts_and_the_anchor(reading, server):
    answer = reading(says("ben oake")).ask(NEXT)
    assert (answer.status, answer.route, answer.answers, answer.notes) == (
        "answered",
        "read",
        ["Ben Oake"],
        [],
    )
    assert [(fact.subject, fact.start) for fact in answer.evidence] == [
        ("Ben Oake", "2005-04-20"),
        ("Ada Voss", "2005-04-02"),
    ]
    assert [(window.test, window.start) for window in answer.windows] == [("after", "2005-04-02")]
    assert "Step 2, after 2005-04-02" in prompt_of(server.requests[0])


@pytest.mark.parametrize(
    ("question", "given", "right"),
    [
        (NEXT, "Cora Lind", "Ben Oake"),
        ("Who was the last to visit Norhaven before Tern Freight?", "Ada Voss", "Ben Oake"),
        ("Who led the Harbour Guild first?", "Cora Lind", "Ada Voss"),
    ],
)
def test_first_and_last_are_settled_by_the_index(reading, question, given, right):
    answer = reading(says(given)).ask(question)
    assert answer.answers == [right]
    assert "was corrected" in answer.text


@pytest.mark.parametrize(
    ("question", "given"),
    [
        ("Who visited Norhaven in 2005?", "Atlantis"),
        ("Who visited Norhaven in 2005?", "Cora Lind"),
        ("Who visited Norhaven in 2005?", "Norhaven"),
        ("Who visited Norhaven in 2005?", "2005-04-02"),
        ("Who visited Norhaven after 2008?", "Dov Marsh"),
        (NEXT, "Ada Voss"),
        ("When did Ben Oake visit Norhaven?", "2006-07-11"),
        ("When did Ben Oake visit Norhaven?", "Ben Oake"),
        ("Which company visited Norhaven?", "Ada Voss"),
        ("Which city visited Norhaven?", "Ada Voss"),
        ("What was the budget of the Harbour Guild?", "-1200"),
        ("Who was the winner at Tern Sound?", "Ivo Park"),
    ],
)
def test_an_answer_with_no_fact_or_of_another_kind_is_declined(reading, question, given):
    answer = reading(says(given)).ask(question)
    assert (answer.status, answer.answers, answer.evidence) == ("not_understood", [], [])
    assert "Atlantis" not in answer.model_dump_json()


@pytest.mark.parametrize(
    ("question", "given", "answers"),
    [
        ("Who visited Norhaven in 2005?", ["Ben Oake", "Atlantis", "Ada Voss"], ["Ben Oake", "Ada Voss"]),
        ("Which company was the first to visit Norhaven?", ["Tern Freight"], ["Tern Freight"]),
        ("Who first visited Norhaven while Cora Lind led the Harbour Guild?", ["Cora Lind"], ["Cora Lind"]),
        ("Who visited Norhaven after Ada Voss began to lead the Harbour Guild?", ["Ada Voss"], ["Ada Voss"]),
        ("Who visited Norhaven most recently?", ["김민준"], ["김민준"]),
        ("Who leads the Harbour Guild?", ["Ada Voss", "Cora Lind"], ["Cora Lind"]),
        ("When was Norhaven visited in 2005?", ["2005-04-20", "2005-04-02"], ["2005-04-02", "2005-04-20"]),
        ("Who visited Norhaven in 2009?", ["김민준"], ["김민준"]),
        ("When did Ben Oake visit Norhaven?", ["2007-09-01"], ["2005-04-20", "2007-09-01"]),
        ("In which month did Ben Oake last visit Norhaven?", ["2007-09-01"], ["2007-09"]),
        ("When did Cora Lind visit Norhaven?", ["2006"], ["2006-07-11"]),
        (
            "When did Ada Voss lead the Harbour Guild?",
            ["2001-03-01 to 2006-06-30"],
            ["2001-03-01/2006-06-30"],
        ),
        ("Who visited Norhaven in the same month as Ada Voss?", ["Ben Oake"], ["Ben Oake"]),
        ("Who visited Norhaven while Cora Lind led the Harbour Guild?", ["Tern Freight"], ["Tern Freight"]),
        ("Who succeeded Ada Voss as leader of the Harbour Guild?", ["Cora Lind"], ["Cora Lind"]),
        ("What was the budget of the Harbour Guild?", [1200], ["1200"]),
        ("Who was the winner at Tern Sound?", ["Mira Holm"], ["Mira Holm"]),
    ],
)
def test_what_the_facts_back_is_kept_and_spelled_as_the_graph_does(reading, question, given, answers):
    assert reading(says(*given)).ask(question).answers == answers


def test_an_incomplete_list_says_so(reading):
    answer = reading(says("Ada Voss")).ask("Who visited Norhaven in 2005?")
    assert answer.notes == ["the model did not name 1 more with facts of the same kind"]


def test_a_count_of_the_facts_shown_becomes_the_count_of_the_graph(reading):
    question = "How many times did Ben Oake visit Norhaven?"
    assert reading(says(2, citing=["Ben Oake | visited"])).ask(question).answers == ["2"]
    assert reading(says(7, citing=["Ben Oake | visited"])).ask(question).answers == []
    answer = reading(says(1, citing=["visited"]), top_k=1).ask("How many people visited Norhaven in 2005?")
    assert (answer.answers, answer.evidence_total) == (["2"], 2)


def test_a_yes_needs_its_fact(reading):
    question = "Did Ben Oake visit Norhaven in 2007?"
    assert reading(says("yes", citing=["Ben Oake | visited"])).ask(question).answers == ["yes"]
    assert reading(says("yes")).ask(question).answers == []
    assert reading(says("no")).ask(question).answers == []


@pytest.mark.parametrize(
    ("question", "status"),
    [
        ("Who visited Norhaven in 1990?", "no_facts"),
        ("Who visited Norhaven on 5 May 2010?", "no_facts"),
        ("After Mira Holm, who was the first to visit Norhaven?", "no_facts"),
        ("When did Mira Holm visit Norhaven?", "no_facts"),
        ("Who visited Norhaven while Ben Oake led the Harbour Guild?", "no_facts"),
        ("Before Dov Marsh, who last visited Norhaven?", "no_facts"),
        ("Who became leader of the Harbour Guild in 2004?", "no_facts"),
        ("How did relations between Ada Voss and Eastmere develop?", "no_facts"),
        ("Who did not visit Norhaven in 2005?", "not_understood"),
        ("Who was the second to visit Norhaven?", "not_understood"),
        ("Who were the first three to visit Norhaven?", "not_understood"),
        ("Who visited Norhaven most?", "not_understood"),
        ("Who visited Norhaven in 2005 or in 2008?", "not_understood"),
        ("When did he visit Norhaven?", "not_understood"),
        ("when did zorblat visit norhaven", "not_understood"),
        ("When did Zorblat Quux visit Norhaven?", "not_understood"),
        ("Who visited Norhaven on 03/04/2005?", "ambiguous"),
    ],
)
def test_with_no_evidence_the_model_is_not_even_asked(reading, server, question, status):
    answer = reading(says("Dov Marsh", "2005")).ask(question)
    assert (answer.status, answer.answers, server.requests) == (status, [], [])


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Did Ben Oake visit Norhaven in 1990?", "no"),
        ("Does Ada Voss lead the Harbour Guild?", "no"),
        ("How many times did Ben Oake visit Norhaven in 1990?", "0"),
    ],
)
def test_an_absence_is_told_by_the_index_and_not_by_the_model(reading, server, question, answer):
    assert (reading(says("yes")).ask(question).answers, server.requests) == ([answer], [])


def test_a_handover_day_is_the_successors(reading):
    assert reading(says("yes")).ask("Did Ada Voss lead the Harbour Guild on 30 June 2006?").answers == ["no"]


def test_a_past_verb_is_not_about_now(reading):
    question = "Is it true that Ada Voss ever led the Harbour Guild?"
    assert reading(says("yes", citing=["Ada Voss | leads"])).ask(question).answers == ["yes"]


@pytest.mark.parametrize(
    "question", ["Did Mira Holm lead the Net Menders in 2010?", "Who leads the Net Menders?"]
)
def test_a_fact_with_an_unknown_end_is_no_absence(reading, question):
    answer = reading(says("no")).ask(question)
    assert (answer.status, answer.answers) == ("no_facts", [])
    assert "has an unknown end" in answer.text


def test_a_count_keeps_to_its_class(reading):
    assert reading(says(1, citing=["Tern"])).ask("How many companies visited Norhaven?").answers == ["1"]


def test_a_fragment_changes_the_name_of_its_own_kind_or_what_is_asked(reading):
    earlier = ["When did Ben Oake visit Norhaven?"]
    assert reading(says("2006")).ask("What about Cora Lind?", history=earlier).answers == ["2006-07-11"]
    earlier = ["Who first visited Norhaven?"]
    assert reading(says("Ada Voss", "2005")).ask("And when?", history=earlier).answers == ["2005-04-02"]


def test_a_fact_that_retrieval_missed_is_no_absence(reading, monkeypatch):
    monkeypatch.setattr(GroupSearch, "search", lambda *_: Found([], {}, 0))
    assert reading(says("no")).ask("Did Ben Oake visit Norhaven in 2007?").status == "not_understood"
