"""Model-written questions on an RDF graph with classes."""

import pytest

import tkgqa
from tests.agent.planner.nursery import turtle

QUESTIONS = [
    ("List all workshops", {"Pruning Basics", "Grafting Day"}),
    ("How many ferns do we sell?", {"3"}),
    ("How many products do we have?", {"9"}),
    ("How many evergreen ferns are there?", {"1"}),
    ("How many Dutch growers do we have?", {"2"}),
    ("Which growers are in Italy?", {"Vivai Sorrel"}),
    ("Do we have growers in Sintra?", {"yes"}),
    ("Do we have a grower in Portugal?", {"yes"}),
    ("Who is the grower of the orchids?", {"Lindeman Roots", "Vivai Sorrel"}),
    ("In which cities are the growers of orchids?", {"Aalsmeer", "Pistoia"}),
    ("Which teams have fern specialists?", {"Sales", "Dispatch"}),
    ("What is the cheapest fern?", {"Hart Tongue FN130"}),
    ("Which orchid is the most expensive?", {"Tiger Slipper OR220"}),
    ("What is the most expensive workshop we offer?", {"Grafting Day"}),
    ("Which orchid is the lightest?", {"Moon Moth OR210"}),
    ("What is the tallest fern?", {"Royal Plume FN120"}),
    ("What is the cheapest fern from a Dutch or Italian grower?", {"Silver Lace FN110"}),
    ("Who is the grower of the heaviest fern?", {"Vivai Sorrel"}),
    ("Which ferns cost less than 15?", {"Silver Lace FN110", "Hart Tongue FN130"}),
    ("Which ferns are cheaper than Silver Lace FN110?", {"Hart Tongue FN130"}),
    ("What is the price of Grafting Day?", {"55"}),
    ("What is the average price of orchids?", {"41"}),
    ("Who is the grower of the OR210 orchid?", {"Lindeman Roots"}),
    ("What is the category of the FN120?", {"Fern"}),
    ("What is the phone number of Mrs. Colm?", {"555 0104"}),
    ("What is the telephone of Anouk from Sales?", {"555 0101"}),
    ("What is the telephone of Anouk from the Dispatch team?", {"555 0102"}),
]

UNANSWERABLE = [
    "What is the widest fern?",
    "Which fern has the largest volume?",
    "What is the cheapest wheelbarrow?",
    "What colour is the cheapest orchid?",
    "Which ferns are poisonous?",
    "How many purple orchids do we have?",
    "Do we have warehouses in Sintra?",
    "Which growers are in Brazil?",
    "Who is the grower of the OR999 orchid?",
    "Who is the grower of the OR210 fern?",
    "What is the telephone of Anouk from Propagation?",
]

FOLLOW_UPS = [
    ("What is the cheapest fern?", "And orchids?", {"Moon Moth OR210"}),
    ("List all workshops", "And teams?", {"Sales", "Dispatch", "Propagation"}),
    ("What is the cheapest fern?", "Who is its grower?", {"Quinta Alva"}),
]


def agent_for(folder, text):
    (folder / "nursery.ttl").write_text(text, encoding="utf-8")
    return tkgqa.index(folder / "nursery.ttl", folder / "index")


@pytest.fixture(scope="module")
def nursery(tmp_path_factory):
    return agent_for(tmp_path_factory.mktemp("nursery"), turtle())


@pytest.mark.parametrize(("question", "expected"), QUESTIONS)
def test_answers(nursery, question, expected):
    assert set(nursery.ask(question).answers) == expected


@pytest.mark.parametrize("question", UNANSWERABLE)
def test_declines(nursery, question):
    assert nursery.ask(question).answers == []


@pytest.mark.parametrize(("earlier", "question", "expected"), FOLLOW_UPS)
def test_follow_ups(nursery, earlier, question, expected):
    assert set(nursery.ask(question, history=[earlier]).answers) == expected


def test_a_title_does_not_choose_between_bearers_of_a_surname(nursery):
    answer = nursery.ask("What is the telephone of Mr. Dressel?")
    assert answer.status == "ambiguous"
    assert {choice.name for choice in answer.choices} == {"Anouk Dressel", "Piet Dressel"}


def test_prices_are_compared_only_within_a_currency(tmp_path):
    mixed = agent_for(tmp_path, turtle(workshop_currency="JPY"))
    assert mixed.ask("What is the cheapest product?").status == "not_understood"
    assert mixed.ask("What is the cheapest workshop?").answers == ["Pruning Basics"]
