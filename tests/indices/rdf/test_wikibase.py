"""A graph in Wikibase's RDF format: as a dump, as an export of that, and at an endpoint."""

from datetime import date

import pytest

import tkgqa
from indices.errors import InputError
from indices.index import Index
from indices.rdf.wikibase import julian_text
from indices.time.parsing import parse_time
from indices.time.value import Time
from retriever.plan.parser import parse
from tests.indices.rdf.turtle import with_prefixes
from tests.retriever.remote.oxigraph import oxigraph_serving
from tests.retriever.sparql.agreement import Twins

PROPERTIES = ["seat", "warden", "length", "price", "mass", "parent", "born", "type"]
THINGS = ["Fell", "Gorse", "Holt", "Ida", "Jon", "Kit", "Lark", "Wren", "ship"]
UNITS = ["metre", "foot", "tonne", "euro", "yen"]
P = {name: f"P{at}" for at, name in enumerate(PROPERTIES, 1)}
Q = {name: f"wd:Q{at}" for at, name in enumerate(THINGS + UNITS, 1)}
GENID = "<http://www.wikidata.org/.well-known/genid/9c1e>"
AS_OF = "2024-01-01"


def said(subject, relation, value, more="", rank="Normal", truthy=True):
    subject, id, value = Q[subject], P[relation], Q.get(value, value)
    statement = f"{subject} p:{id} [ ps:{id} {value} ; wikibase:rank wikibase:{rank}Rank ; {more} ] ."
    return statement + f" {subject} wdt:{id} {value} ." * truthy


def amount(subject, relation, number, unit, metres=None):
    node = '[ wikibase:quantityAmount "+{}"^^xsd:decimal ; wikibase:quantityUnit {} ]'.format
    more = f"psv:{P[relation]} {node(number, Q[unit])}"
    more += f" ; psn:{P[relation]} {node(metres, Q['metre'])}" if metres else ""
    return said(subject, relation, f'"+{number}"^^xsd:decimal', more)


def stamp(day):
    return f'"{day}T00:00:00Z"^^xsd:dateTime'


def born(subject, day, precision, calendar="Q1985727"):
    node = f"[ wikibase:timePrecision {precision} ; wikibase:timeCalendarModel wd:{calendar} ]"
    return said(subject, "born", stamp(day), f"psv:{P['born']} {node}")


LINES = [
    *(f'wd:{id} rdfs:label "{name}"@en .' for name, id in P.items()),
    *(f'{id} rdfs:label "{name}"@en .' for name, id in Q.items()),
    said("Fell", "seat", "Gorse", truthy=False),
    said("Fell", "seat", "Holt", rank="Preferred"),
    said("Holt", "seat", "Gorse"),
    said("Fell", "warden", "Kit", truthy=False),
    said("Fell", "warden", "Ida", f"pq:P580 {stamp('2001-02-03')}", truthy=False),
    said("Fell", "warden", "Jon", f"pq:P580 {stamp('2011-02-03')}", "Preferred"),
    *(amount(name, "length", at, "metre", at) for at, name in enumerate(THINGS[:6], 1)),
    amount("Lark", "length", 100, "foot", "30.48"),
    amount("Wren", "length", 40, "metre", 40),
    amount("Lark", "price", 900, "yen"),
    amount("Wren", "price", 20, "euro"),
    amount("Lark", "mass", 7, "tonne", 7000),
    *(said(name, "type", "ship") for name in ("Lark", "Wren")),
    said("Ida", "parent", "[]"),
    said("Jon", "parent", GENID),
    said("Jon", "parent", "Ida"),
    f"{Q['Kit']} a wdno:{P['parent']} .",
    born("Ida", "2000-01-01", 7),
    born("Jon", "1700-03-11", 11, "Q1985786"),
    born("Kit", "-0490-01-01", 8),
    born("Fell", "-66000000-01-01", 3),
    born("Holt", "1001-01-01", 6),
]
GRAPH = with_prefixes("\n".join(LINES))
ANSWERS = {
    '(objects (facts "Fell" "seat" _))': ["Holt"],
    '(objects (facts "Holt" "seat" _))': ["Gorse"],
    '(objects (facts "Fell" "warden" _))': ["Ida", "Jon"],
    '(objects (during (facts "Fell" "warden" _) (now)))': ["Jon"],
    '(subjects (highest (facts _ "length" _)))': ["Wren"],
    '(sum (facts "Lark" "length" _))': ["30.48"],
    '(sum (facts _ "mass" _))': ["7"],
    '(objects (facts "Ida" "parent" _))': [],
    '(objects (facts "Jon" "parent" _))': ["Ida"],
    '(exists (facts "Ida" "parent" _))': ["yes"],
    '(exists (facts "Jon" "parent" "Ida"))': ["yes"],
    '(exists (facts "Kit" "parent" "Ida"))': ["no"],
    '(count (objects (facts _ "parent" _)))': ["3"],
    '(when (dated (facts "Ida" "born" _)))': ["19XX"],
    '(when (dated (facts "Jon" "born" _)))': ["1700-03-11"],
    '(when (dated (facts "Kit" "born" _)))': ["-050X"],
}
NOTES = {
    '(objects (facts "Ida" "parent" _))': "records a value as unknown",
    '(objects (facts "Lark" "length" _))': "the unit of length is metre, converted",
    '(objects (facts "Jon" "born" _))': "in the Julian",
}


@pytest.fixture(scope="module")
def dump(tmp_path_factory):
    (file := tmp_path_factory.mktemp("wikibase") / "graph.ttl").write_text(GRAPH)
    return tkgqa.index(file, file.with_name("index")), file


def check(agent):
    assert {plan: agent.query(plan, as_of=AS_OF).answers for plan in ANSWERS} == ANSWERS
    undecided = agent.query('(exists (facts "Ida" "parent" "Kit"))')
    assert (undecided.status, undecided.sparql) == ("no_facts", None)
    for plan, note in NOTES.items():
        assert note in agent.query(plan).text
    for plan in (
        '(subjects (highest (facts _ "price" _)))',
        '(compare (sum (facts "Lark" "price" _)) > (sum (facts "Wren" "price" _)))',
        '(aggregate (rows (facts _ "price" _)) (sum [number]))',
        '(top (members "ship") [price])',
    ):
        with pytest.raises(InputError, match="in euro and some in yen"):
            agent.query(plan)


def test_a_dump_and_its_export(dump, tmp_path):
    dump[0].export(tmp_path / "again.nt")
    for agent in (dump[0], tkgqa.index(tmp_path / "again.nt", tmp_path / "index")):
        check(agent)
        assert agent.query('(sum (facts "Lark" "price" _))').answers == ["900"]
        eras = agent.query('(objects (facts (or "Fell" "Holt") "born" _))').answers
        assert sorted(eras) == ["2nd millennium", "about 66,000,000 BCE"]
        cited = agent.query('(facts (or "Lark" "Jon") ("length" "born") _)').evidence
        assert {fact.object: fact.qualifiers for fact in cited} == {
            "5": {"unit": "metre"},
            "30.48": {"stated as": "100 foot", "unit": "metre"},
            "1700-03-11": {"Julian date": "1700-02-29"},
        }
        assert agent.query('(objects (facts "Kit" _ _))').answers.count("no parent") == 1


def test_the_sparql_of_an_answer_runs_on_the_dump_itself(dump):
    twins = Twins(Index.open(dump[1].with_name("index")), parse_time(AS_OF), GRAPH)
    assert {plan: twins.check(parse(plan)) for plan in ANSWERS} == ANSWERS


@pytest.mark.parametrize("sample", [500_000, 1])
def test_an_endpoint(tmp_path, sample, monkeypatch):
    monkeypatch.setattr("retriever.remote.sampling._LEAST_FACTS", 3)
    (file := tmp_path / "graph.ttl").write_text(GRAPH)
    with oxigraph_serving(file) as url:
        check(tkgqa.index(out=tmp_path / "index", endpoint=url, sample=sample))


@pytest.mark.parametrize(
    ("gregorian", "julian"),
    [("1582-10-15", "1582-10-05"), ("1918-02-13", "1918-01-31"), ("-0043-03-13", "-0043-03-15")],
)
def test_a_day_in_the_julian_calendar(gregorian, julian):
    assert julian_text(parse_time(gregorian)) == julian


def test_the_calendars_agree_in_the_third_century():
    days = map(date.fromordinal, range(date(200, 3, 1).toordinal(), date(204, 3, 2).toordinal()))
    assert all(julian_text(Time.of(day.year, day.month, day.day)) == day.isoformat() for day in days)


def test_a_text_that_is_also_the_name_of_two_things(rdf_index):
    index = rdf_index("""
        :a rdfs:label "Tern Moss" ; :employer :kiln ; :motto "Tern Moss" .
        :b rdfs:label "Tern Moss" ; :flies :kite .
        :c :motto "Onward" . :d :employer :mill .
    """)
    agent = tkgqa.open(index.path)
    assert agent.ask("Who is the employer of Tern Moss?").answers == ["kiln"]
    assert all(index.terms.find(index.terms.ref(term)) == (term,) for term in range(len(index.terms)))
    assert agent.query(r'(subjects (facts _ "motto" "\"Tern Moss\""))').answers == ["Tern Moss"]
    with pytest.raises(InputError, match="2 entities are named"):
        agent.query('(facts "Tern Moss" _ _)')


def test_units_stay_apart_through_updates(tmp_path):
    def saved(name, *lines):
        (tmp_path / name).write_text(with_prefixes("\n".join(lines)))
        return tmp_path / name

    agent = tkgqa.index(saved("graph.ttl", *LINES), tmp_path / "index")
    assert agent.add(saved("more.ttl", *LINES[:22], amount("Wren", "mass", 9, "yen")))["added"] == 1
    with pytest.raises(InputError, match="in tonne and some in yen"):
        agent.query('(sum (facts _ "mass" _))')
    (tmp_path / "gone.csv").write_text(
        "subject,relation,object,unit,stated as\nLark,length,30.48,metre,100 foot\n"
    )
    assert agent.remove(tmp_path / "gone.csv")["removed"] == 1
    assert agent.query(f"ASK {{ {Q['Lark']} wdt:{P['length']} [] }}", language="sparql").answers == ["no"]
