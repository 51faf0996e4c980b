import pytest

from indices.time.value import Time
from retriever.local import LocalGraph
from retriever.plan.parser import parse
from retriever.result import Window

ALL, ADA, BEN = '(facts _ "leads" _)', '(facts "Ada" "leads" _)', '(facts "Ben" "leads" _)'


@pytest.fixture(scope="module")
def session(make_index):
    index = make_index([("Ada", "leads", "Guild", "2001-03", "2009"), ("Ben", "leads", "Guild", "2009", "")])
    return LocalGraph(index).session(Time.of(2020, 5, 6))


@pytest.mark.parametrize(
    ("plan", "expected"),
    [
        (ALL, []),
        (f'(count (during {ALL} "1990"))', [("during", "1990", "1990")]),
        (f'(starts-in {ALL} (range "2005" _))', [("starts-in", "2005", None)]),
        (f"(during {ALL} (when {BEN}))", [("during", "2009", "2020-05-06")]),
        (f"(before {ALL} (when {ADA}))", [("before", None, "2001-03")]),
        (f'(after {ALL} (when (during {ADA} "2003")))', [("after", "2009", None)]),
        (f'(after {ALL} (when (during {ADA} "1990")))', []),
        (f'(before (after {ALL} "2000") "2010")', [("before", None, "2010"), ("after", "2000", None)]),
    ],
)
def test_windows_are_the_dates_that_the_facts_were_tested_against(session, plan, expected):
    assert session.windows(parse(plan)) == [Window(*window) for window in expected]


def test_evidence_tells_which_facts_still_hold(session):
    assert [fact.ongoing for fact in session.run(parse(ALL)).evidence] == [False, True]
