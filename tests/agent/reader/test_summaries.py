import pytest

from agent.answering.markdown import to_markdown
from tests.agent.reader.ports import number_of, prompt_of

QUESTION = "How did relations between Norhaven and Eastmere develop in 2010?"


def writes(text):
    def step(request):
        numbers = {"t": number_of(request, "treaty"), "a": number_of(request, "accused")}
        return f"<think>Two turns.</think><answer>{text.format(**numbers)}</answer>"

    return step


def test_a_summary_cites_its_evidence_by_position(reading, server):
    agent = reading(
        writes(
            "In February 2010 Norhaven signed a treaty with Eastmere [{t}]. Later Eastmere accused it. [{a}]"
        ),
        routes=None,
    )
    answer = agent.ask(QUESTION)
    assert (answer.status, answer.route, answer.summary) == ("answered", "read", True)
    assert answer.answers == [
        "In February 2010 Norhaven signed a treaty with Eastmere [1]. Later Eastmere accused it. [2]"
    ]
    assert [fact.relation for fact in answer.evidence] == ["signed a treaty with", "accused"]
    assert "2. Eastmere · accused · Norhaven" in to_markdown(answer)
    (request,) = server.requests
    assert "2011" not in prompt_of(request)


@pytest.mark.parametrize(
    "invented",
    [
        "They then went to war.",
        "They then went to war [99].",
        "Eastmere accused Atlantis [{a}].",
        "Atlantis accused Norhaven [{a}].",
        "Eastmere accused Norhaven in March 2010 [{a}].",
        "Eastmere accused Norhaven 40 times [{a}].",
        "Eastmere accused Norhaven in May [{a}].",
        "Eastmere accused Norhaven on August 3rd [{a}].",
        "[{a}]",
    ],
)
def test_a_sentence_that_its_facts_do_not_back_is_left_out(reading, invented):
    answer = reading(writes("Norhaven signed a treaty on 2010-02-10 [{t}].\n" + invented)).ask(QUESTION)
    assert answer.answers == ["Norhaven signed a treaty on 2010-02-10 [1]."]
    assert "was left out" in answer.text
    assert reading(writes(invented)).ask(QUESTION).status == "not_understood"


def test_a_follow_up_keeps_the_names_and_changes_the_time(reading, server):
    agent = reading("<think>.</think><answer>Norhaven sent aid to Eastmere [1].</answer>", routes=None)
    answer = agent.ask("And in 2012?", history=[QUESTION])
    assert [(fact.relation, fact.start) for fact in answer.evidence] == [("sent aid to", "2012-06-30")]
    assert f"Earlier question: {QUESTION}" in prompt_of(server.requests[-1])


def test_a_summary_needs_no_tags_and_its_dates_no_year(reading):
    told = "On February 10th, Norhaven signed a treaty [1]."
    answer = reading(f"<think>Eastmere accused it [2].</think> {told} On May 3rd it signed [1].").ask(
        QUESTION
    )
    assert answer.answers == [told]
