"""One case for each rule about handovers, lengths, open ends and unknown times, wherever plans are run."""

import pytest

from indices.time.value import Time
from retriever.plan.parser import parse
from retriever.remote.session import RemoteSession
from retriever.soft.execution import SoftRun
from tests.indices.rdf.turtle import with_prefixes
from tests.retriever.sparql.agreement import Twins
from tests.retriever.sparql.test_remote_session import Engine

TOWN = """
    subject,relation,object,start,end
    Ada,leads,Mill,2001-04-01,2005-03-04
    Bo,leads,Mill,2005-03-04,2010-06-01
    Bo,leads,Forge,2008-06-01,2012-03-04
    Cy,leads,Kiln,2020-02-01,
    Ada,salary,10,2001-04-01,2005-03-04
    Ada,salary,30,2005-03-04,2009-01-01
    Ada,won,Cup,2001,
    Bo,won,Cup,2002,
    Cy,won,Cup,2004,
    Di,advises,Mill,2003,unknown
    Eli,visits,Mill,,
    Fay,visits,Mill,2001-05-01,2001-05-01
    Gus,visits,Mill,2003-05-01,2003-05-01
"""
MILL, CUP, VISITS = '(facts _ "leads" "Mill")', '(facts _ "won" "Cup")', '(facts _ "visits" "Mill")'
ADVICE, PAY = '(facts _ "advises" "Mill")', '(facts "Ada" "salary" _)'
WHO, COUNT, EXISTS = "(subjects {})", "(count {})", "(exists {})"
OVER_ROWS = {
    WHO: "(select {} [subject])",
    "(sum {})": "(aggregate {} (sum [number]))",
    "(group {} year count)": "(aggregate {} (by (coarse year (start))) (count))",
}
# What is asked, the facts, the time that they hold in, and the answers.
CASES = {
    "a handover day is the successor's": (WHO, MILL, '"2005-03-04"', ["Bo"]),
    "its month is of both": (WHO, MILL, '"2005-03"', ["Ada", "Bo"]),
    "the two did not overlap": (WHO, MILL, '(when (facts "Ada" "leads" _))', []),
    "a total on that day counts one": ("(sum {})", PAY, '"2005-03-04"', ["30"]),
    "a length is that of the union": ("(duration {} year)", '(facts "Bo" "leads" _)', None, ["7"]),
    "a post with an empty end is held": (WHO, '(facts _ "leads" "Kiln")', "(now)", ["Cy"]),
    "prizes with empty ends are events": (WHO, CUP, '"2002"', ["Bo"]),
    "now is not the latest time": (WHO, MILL, "(now)", []),
    "no, before an unknown end's start": (EXISTS, ADVICE, '"2001"', ["no"]),
    "an unknown end leaves it open": (EXISTS, ADVICE, '"2010"', []),
    "so does an undated fact": (EXISTS, VISITS, '"2010"', []),
    "and a count of 0": (COUNT, VISITS, '"2010"', []),
    "empty periods are listed": ("(group {} year count)", VISITS, None, ["2001", "2002", "2003"]),
}


@pytest.fixture(scope="module")
def twins(make_index):
    with pytest.warns(UserWarning, match="'won' with an empty end was read as an event"):
        twins = Twins(make_index(TOWN), Time.of(2024, 2, 1))
    twins.graph.engine = Engine(twins.store)
    return twins


@pytest.mark.parametrize(("asked", "facts", "time", "expected"), CASES.values(), ids=CASES)
def test_each_back_end_keeps_the_rule(twins, asked, facts, time, expected):
    held = f"(during {{}} {time})" if time else "{}"
    plan = parse(asked.format(held.format(facts)))
    rows = [held.format(f"(rows {facts})"), f"(rows {held.format(facts)})"]
    assert twins.check(plan) == expected
    results = [twins.session.run(plan), RemoteSession(twins.graph, twins.as_of).run(plan)]
    results += [twins.session.run(parse(OVER_ROWS.get(asked, asked).format(own))) for own in rows]
    for result in results:
        assert result.answers == expected
        assert bool(result.doubtful) == (asked != WHO and not expected)
        assert any("for want of a date" in note for note in result.notes) or "group" not in asked
    if asked == WHO:
        terms = SoftRun(twins.graph.index, twins.session, None).terms(plan).terms
        assert list(map(twins.graph.terms.name, terms.tolist())) == expected


def test_prizes_with_no_end_are_events_in_rdf_too(rdf_index):
    turtle = "".join(
        f'[] rdf:subject :{name} ; rdf:predicate :{verb} ; rdf:object :Cup ; :start "{year}"^^xsd:gYear .'
        for name, year in [("Ada", 2001), ("Bo", 2002), ("Cy", 2004)]
        for verb in ("won", "guards")
    )
    with pytest.warns(UserWarning, match="'won' with an empty end was read as an event"):
        twins = Twins(rdf_index(turtle), Time.of(2024), with_prefixes(turtle).encode())
    assert twins.check(parse('(subjects (during (facts _ "won" _) "2002"))')) == ["Bo"]
    assert twins.check(parse('(subjects (during (facts _ "guards" _) "2002"))')) == ["Ada", "Bo"]
    told = Twins(rdf_index(turtle, open_end=("ongoing",)), Time.of(2024))
    assert told.check(parse('(subjects (during (facts _ "won" _) "2002"))')) == ["Ada", "Bo"]
