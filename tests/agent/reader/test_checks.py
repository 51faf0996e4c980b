"""What the route makes of a model's answers, right and wrong."""

import pytest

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
        ("When did Zorblat Quux visit Norhaven?", "not_understood"),
        ("Who visited Norhaven on 03/04/2005?", "ambiguous"),
    ],
)
def test_with_no_evidence_the_model_is_not_even_asked(reading, server, question, status):
    answer = reading(says("Dov Marsh", "2005")).ask(question)
    assert (answer.status, answer.answers, server.requests) == (status, [], [])
