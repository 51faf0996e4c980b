import json
import random

import pytest

import tkgqa


def test_an_empty_time_is_no_facts_with_the_nearest_ones(museum):
    answer = museum.ask("Who won the Marlow Prize in 2005?")
    assert (answer.status, answer.answers) == ("no_facts", [])
    assert "2005" in answer.reading
    assert {fact.start[:4] for fact in answer.nearby} >= {"2004", "2006"}


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("Where was Napoleon Bonaparte born?", "Napoleon Bonaparte"),
        ("Where was Carla Zimmerly born?", "Zimmerly"),
        ("When did Quorvath criticise Boris Tann?", "Quorvath"),
        ("Did Boris Tann ever work at Brindlewick?", "Brindlewick"),
        ("How many times has Ostrafin won the Marlow Prize?", "Ostrafin"),
        ("What is Carla Voss's blood type?", "blood"),
        ("What is the capital of France?", "France"),
    ],
)
def test_what_the_graph_lacks_is_named(museum, question, words):
    answer = museum.ask(question)
    assert (answer.status, answer.answers) == ("not_understood", []), answer.plan
    assert words in " ".join(answer.unplaced)
    assert answer.nearest


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("Who did not win the Marlow Prize?", "not"),
        ("Who won the Marlow Prize except in 2004?", "except"),
        ("Who worked at Quill Press for more than 9 years?", "9"),
        ("Who won the Marlow Prize two years after Carla Voss?", "two"),
        ("Who worked at Quill Press in Tokyo?", "Tokyo"),
        ("Who worked at Quill Press with 山田?", "山田"),
        ("where was carla zorblat born?", "zorblat"),
        ("Zorblat Voss was born where?", "Zorblat"),
    ],
)
def test_no_constraint_is_passed_over(workshop, question, words):
    answer = tkgqa.open(workshop, threshold=0).ask(question)
    assert answer.status == "not_understood", answer.plan
    assert words in " ".join(answer.unplaced)


@pytest.mark.parametrize("question", ["???", "😀", "Is", "when", f"Top {'9' * 400}"])
def test_a_question_about_nothing_is_not_understood(museum, question):
    assert museum.ask(question).status == "not_understood"


def test_a_relation_without_letters_is_left_out_of_the_examples(agent_over):
    examples = agent_over([("Ada Lovell", "->", "Ghent"), ("Ada Lovell", "owns", "Mill House")]).examples()
    assert examples and all("Mill House" in example for example in examples)


def test_a_date_that_the_graph_cannot_test_is_not_dropped(agent_over):
    agent = agent_over([("Ada Lovell", "owns", "Mill House"), ("Bo Strand", "owns", "Rope Walk")])
    assert agent.ask("Who owned Mill House?").answers == ["Ada Lovell"]
    assert agent.ask("Who owned Mill House in 1990?").status == "not_understood"


def test_the_threshold_is_a_setting(workshop):
    question = "Where was Carla Voss born?"
    assert 0.5 < tkgqa.open(workshop).ask(question).confidence < 1
    assert tkgqa.open(workshop, threshold=1).ask(question).status == "not_understood"


def test_a_date_that_reads_two_ways_is_asked_about(museum):
    question = "Who criticised Boris Tann on 03/04/2000?"
    choices = museum.ask(question).choices
    assert [(c.id, c.name) for c in choices] == [("day-first", "2000-04-03"), ("month-first", "2000-03-04")]
    assert museum.ask(question, pick=["day-first"]).answers == ["Edith Crowe"]
    assert museum.ask("2", history=[question]).answers == ["Alma Reyl"]


def test_a_date_is_not_asked_about_if_both_readings_agree(museum):
    assert museum.ask("Who ran the Fenwick Museum on 03/04/2000?").answers == ["Boris Tann"]


def test_a_pronoun_with_nothing_to_refer_to_is_not_answered(museum):
    answer = museum.ask("Where was she born?")
    assert (answer.status, answer.unplaced) == ("not_understood", ["she"])


def test_namesakes_stay_apart(agent_over):
    agent = agent_over(
        [("p1", "works for", "Kiln Works"), ("p2", "works for", "Rope Walk")],
        labels=[("p1", "Li Wei"), ("p2", "Li Wei")],
    )
    answer = agent.ask("Who does Li Wei work for?")
    assert (answer.status, {choice.id for choice in answer.choices}) == ("ambiguous", {"p1", "p2"})
    assert agent.ask("Who does Li Wei work for?", pick=["p1"]).answers == ["Kiln Works"]
    assert agent.ask("Who does Li Wei work for?", pick=["p2"]).notes == [
        "Li Wei is the one that you picked (Li Wei works for Rope Walk)"
    ]


def test_a_namesake_in_a_comparison_is_asked_about(agent_over):
    years = {"p1": "1970", "p2": "1990", "Ada Lovell": "1980"}
    agent = agent_over(
        [(name, "born in", "Ghent", year) for name, year in years.items()],
        labels=[("p1", "Li Wei"), ("p2", "Li Wei")],
    )
    question = "Who was born in Ghent first, Li Wei or Ada Lovell?"
    assert {choice.id for choice in agent.ask(question).choices} == {"p1", "p2"}
    assert agent.ask(question, pick=["p2"]).answers == ["Ada Lovell"]


def test_a_shared_surname_is_asked_about(agent_over):
    agent = agent_over([("Ada Lovell", "born in", "Ghent"), ("Tom Lovell", "born in", "Bergen")])
    assert {choice.name for choice in agent.ask("Where was Lovell born?").choices} == {
        "Ada Lovell",
        "Tom Lovell",
    }


@pytest.mark.parametrize("spelling", ["ORION", "Orion", "orion"])
def test_letter_case_does_not_hide_a_name(agent_over, spelling):
    agent = agent_over([("Ada Lovell", "leads", "ORION"), ("Bo Strand", "leads", "Vega")])
    assert agent.ask(f"Who leads {spelling}?").answers == ["Ada Lovell"]


def test_names_in_other_scripts_are_found_and_printed_as_they_are(agent_over):
    agent = agent_over([("김민준", "works for", "华为"), ("이서연", "works for", "腾讯")])
    assert agent.ask("Who does 김민준 work for?").answers == ["华为"]
    assert agent.ask("Who works for 腾讯?").text.startswith("이서연")


def test_a_rebuilt_index_gives_no_stale_answer(tmp_path):
    answers = []
    for town in ("Ghent", "Bergen"):
        (tmp_path / "facts.csv").write_text(f"subject,relation,object\nAda Lovell,lives in,{town}\n")
        answers += (
            tkgqa.index(tmp_path / "facts.csv", tmp_path / "index").ask("Where does Ada Lovell live?").answers
        )
    assert answers == ["Ghent", "Bergen"]


def test_any_jumble_of_words_gets_a_status(museum):
    words = (
        "who what when how many long by first last before after while not and or than top 3 2009 per year"
        " same Voss Boris Tann 's Marlow Prize won director born budget her that else , ? - \" ( 华"
        " next replaced ago"
    )
    chance = random.Random(0)
    for _ in range(150):
        earlier, question = (" ".join(chance.choices(words.split(), k=chance.randint(1, 12))) for _ in "ab")
        answer = museum.ask(question, history=[earlier])
        assert bool(answer.answers) == (answer.status == "answered")
        assert json.loads(json.dumps(answer.to_dict()))["status"] == answer.status
