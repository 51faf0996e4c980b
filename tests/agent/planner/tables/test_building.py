"""What steps mean, whichever the scorer chooses."""

import random
import re

import pytest

from agent.routes.planner.tables.actions import Prefix, nested
from agent.routes.planner.tables.building import build
from agent.routes.planner.tables.reader import Reader
from agent.routes.planner.tables.wording import Wording
from indices.errors import InputError
from indices.time.value import Time
from retriever.plan.parser import parse
from retriever.plan.printer import to_text

NOW = Time.of(2025, 1, 1)


def built(agent, question, steps):
    """In the steps, [x] is a column, #x a table and <x> a value of the question."""
    reader = Reader(agent._resources.index)
    linked = reader.link(question, NOW)
    items = {f"[{own.name}]": own for own in reversed(reader.catalog.fields)}
    items |= {f"#{own.name}": own for own in reader.catalog.tables}
    items |= {f"<{own.text}>": own for own in linked.mentions}
    chosen = [items.get(word, word) for word in re.findall(r"\[.*?\]|<\w.*?>|\S+", steps)]
    return build(nested(chosen), Wording.of(linked.tokens, linked.mentions))


@pytest.mark.parametrize(
    ("name", "question", "steps", "answers"),
    [
        ("nursery", "orders in 2022", "show count #orders where <2022> [date] =", ["2"]),
        (
            "nursery",
            "Kent, Essex",
            "show sum [sales] where <Kent> [county] = where <Essex> [county] =",
            ["600"],
        ),
        ("nursery", "sales >= 300", "show [order id] where <300> [sales] =", ["N3", "N6"]),
        ("nursery", "between 60 and 100", "show [order id] where <60 and 100> [sales] =", ["N1", "N2"]),
        ("nursery", "second", "show [county] top sum [sales] take <second>", ["Kent"]),
        ("nursery", "from 2022 to 2023", "show change sum [sales] where <2022 to 2023> [date] =", ["900"]),
        ("nursery", "from 2022 to 2023", "show growth sum [sales] where <2022 to 2023> [date] =", ["450"]),
        (
            "nursery",
            "Fern",
            "show share sum [quantity] where <Fern> [plant] = part positive [profit]",
            ["100"],
        ),
        ("nursery", "Fern", "show [customer] lacking #orders where <Fern> [plant] =", ["Cy Voss", "Di Oake"]),
        (
            "nursery",
            "Fern Palm",
            "show [customer] where <Fern> [plant] = also where <Palm> [plant] =",
            ["Bo Lind"],
        ),
        ("nursery", "a year", "show average sum [sales] per year [date]", ["650"]),
        ("nursery", "Palm", "show spread [date] where <Palm> [plant] =", ["203"]),
        ("nursery", "Fern", "show max gap [date] where <Fern> [plant] =", ["221"]),
        ("nursery", "on Saturdays", "show count #orders where <Saturdays> [date] =", ["3"]),
        ("harbour", "Ada Moss", "show [name] next <Ada Moss> [name]", ["Bo Lind"]),
        ("harbour", "Di Oake", "show [name] next <Di Oake> [name]", ["Eli Finch"]),
        ("harbour", "Bo Lind", "show [name] while <Bo Lind> [name]", ["Di Oake", "Eli Finch"]),
        ("harbour", "years of Ada Moss", "show sum length #masters where <Ada Moss> [name] =", ["7"]),
        ("towns", "what is Westlow's", "show [population] where <Westlow> [town] =", ["300"]),
        (
            "towns",
            "Westlow as of 2015",
            "show [population] where <Westlow> [town] = where <2015> [year] =",
            ["350"],
        ),
        ("towns", "Westlow in 2015", "show [population] where <Westlow> [town] = where <2015> [year] =", []),
        (
            "towns",
            "2000 to 2020",
            "show [town] top change [population] where <2000 to 2020> [year] =",
            ["Norhaven"],
        ),
        ("club", "Eastport", "show sum [amount] where <Eastport> [city] =", ["145"]),
        ("club", "members", "show count #members with #payments", ["3"]),
        ("club", "nobody", "show [age] lacking #payments", ["28", "19"]),
    ],
)
def test_steps_give_their_answer(source, name, question, steps, answers):
    agent = source(name)
    assert agent.query(to_text(built(agent, question, steps).plan), as_of=NOW).answers == answers


def test_a_month_of_no_year_is_a_guess_where_the_rows_span_years(source):
    found = built(source("nursery"), "in February", "show sum [sales] where <February> [date] =")
    assert found.guesses == ('takes "February" of every year',)


@pytest.mark.parametrize(
    "steps",
    ["top sum [sales] show sum [sales]", "show [plant] per [county]", "show sum [sales] current #orders"],
)
def test_steps_that_do_not_fit_together_make_no_plan(source, steps):
    assert built(source("nursery"), "sales", steps) is None


@pytest.mark.parametrize("name", ["nursery", "harbour", "club"])
def test_whatever_the_search_may_choose_is_a_plan_or_is_refused(source, name):
    agent, draw, plans = source(name), random.Random(0), 0
    linked = Reader(agent._resources.index).link(
        '3 of "x" Ada Moss in Eastport, Kent from 2022 to 2023 in June', NOW
    )
    for _ in range(600):
        prefix = Prefix()
        while not prefix.is_whole and (allowed := linked.options(prefix)[0].nonzero()[0]).size:
            may_end = "end" in prefix.names() and draw.random() < 0.4
            prefix = prefix.then("end" if may_end else linked.items[draw.choice(allowed)])
        if prefix.is_whole and (found := build(nested(prefix.items), Wording())):
            assert parse(to_text(found.plan), 200) is not None
            plans += 1
            if plans % 4 == 0:
                try:
                    agent._resources.graph.session(NOW).answers(found.plan)
                except InputError:
                    continue
    assert plans > 50
