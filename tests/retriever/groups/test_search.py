from random import Random

import pytest

from indices.groups.store import FactGroups
from indices.time.value import Time
from retriever.groups.query import Limit, Query
from retriever.groups.search import GroupSearch
from retriever.local import LocalGraph
from retriever.plan import nodes as n

DAYS = [f"{year}-{month:02d}-01" for year in range(2000, 2010) for month in range(1, 13)]
VISITS = [
    (f"Pilot {number}", day) for number, day in zip(Random(0).sample(range(120), 120), DAYS, strict=True)
]


@pytest.fixture(scope="module")
def hub(embedded):
    return embedded(
        [
            *((pilot, "visited", "Norhaven", day) for pilot, day in VISITS),
            *((pilot, "criticised", "Norhaven", day) for pilot, day in VISITS[::3]),
            ("Quill", "sank", "Osk", "1980-05-05"),
            ("Quill", "owns", "Osk"),
        ]
    )


def search(index, text, *names, k=15, **fields):
    session = LocalGraph(index).session(Time.today())
    query = Query(text, tuple({index.terms.find(name)[0]: 0.0} for name in names), **fields)
    found = GroupSearch(index, FactGroups.of(index)).search(session, query, k)
    return [(fact.subject, fact.relation) for hit in found.hits for fact in session.cite(hit.rows)]


def test_filters_apply_before_the_top_groups_are_taken(hub):
    text, then = "Who visited Norhaven?", Limit("during", n.Date(Time.of(1980)))
    assert len(search(hub, text)) == 15
    assert sorted(search(hub, text, "Osk")) == [("Quill", "owns"), ("Quill", "sank")]
    assert (
        search(hub, text, limits=(then,)) == search(hub, text, "Osk", limits=(then,)) == [("Quill", "sank")]
    )
    assert search(hub, text, "Norhaven", limits=(then,)) == []


@pytest.mark.parametrize(("test", "order", "at"), [("after", "first", 61), ("before", "last", 59)])
def test_the_neighbour_in_time_comes_first_among_many_alike(hub, test, order, at):
    limit = Limit(test, n.Date(Time.of(2005, 1, 1)))
    found = search(hub, "Who visited Norhaven?", "Norhaven", limits=(limit,), order=order, k=3)
    assert found[0] == (VISITS[at][0], "visited")


def test_groups_with_every_name_come_first(hub):
    pilot = VISITS[3][0]
    assert search(hub, "When was Norhaven criticised?", "Norhaven", pilot)[:2] == [
        (pilot, "criticised"),
        (pilot, "visited"),
    ]


def test_a_survey_has_room_for_every_relation(hub):
    assert {relation for _, relation in search(hub, "Norhaven", "Norhaven", broad=True)} == {
        "visited",
        "criticised",
    }
