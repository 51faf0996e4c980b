"""Rows made from triples and RDF, and plans that pass between rows and facts."""

import pytest

from agent.agent import Agent
from tests.retriever.relational.shop import result

FACTS = [
    ("Ana", "won", "Medal", "1990"),
    ("Ana", "won", "Cup", "2003"),
    ("Ben", "won", "Medal", "1995"),
    ("Ben", "won", "Cup", "1999"),
    ("Ana", "worked at", "Mill", "1980-01-01", "1990-05-01"),
    ("Ben", "worked at", "Mill", "1985-02-01", "1999-01-01"),
    ("Cy", "worked at", "Mill", "1990-05-01", "2001-01-01"),
    ("Di", "worked at", "Forge", "1981-01-01", "2001-01-01"),
    ("Ana", "born", "1950-04-02"),
    ("Ben", "born", "1961-07-09"),
    ("Ana", "married", "Di", "1975"),
]
WINS, JOBS = '(rows (facts _ "won" _))', '(rows (facts _ "worked at" _))'
ANA = '(rows (facts "Ana" "worked at" _))'
LONGEST_WAIT = f"(select (top {WINS} (elapsed (previous (start) (by [subject])) (start) year)) [subject])"
COLLEAGUES = f'(select (concurrent (as "a" {ANA}) (as "b" {JOBS}) (= [a.object] [b.object])) [b.subject])'


@pytest.fixture(scope="module")
def people(make_index):
    return Agent.open(make_index(FACTS).path)


@pytest.mark.parametrize(
    ("plan", "expected"),
    [
        (LONGEST_WAIT, ["Ana"]),
        (COLLEAGUES, ["Ben"]),
        (f"(aggregate {JOBS} (by [object]) (count))", [["Mill", 3], ["Forge", 1]]),
        (
            f'(select (during {WINS} (when (facts "Cy" _ _))) [subject] [object])',
            [["Ana", "Medal"], ["Ben", "Medal"], ["Ben", "Cup"]],
        ),
        (f'(count (filter {JOBS} (in [subject] (subjects (facts _ "won" _)))))', ["2"]),
        ('(select (rows (linked "Di" "married" _)) [subject] [object])', [["Di", "Ana"]]),
        ('(select (last (rows (dated (facts _ "born" _)))) [subject] (start))', [["Ben", "1961-07-09"]]),
        (f'(- (count (facts _ "won" _)) (count {ANA}))', ["3"]),
    ],
)
def test_facts_as_rows(people, plan, expected):
    assert result(people, plan) == expected


@pytest.mark.parametrize(
    ("plan", "answers", "cited"),
    [
        (f'(objects (facts (terms (select (longest {JOBS}) [subject])) "worked at" _))', ["Forge"], 1),
        (f'(subjects (during (facts _ "worked at" "Mill") (when (last {WINS}))))', [], 0),
        (f'(subjects (during (facts _ "worked at" "Mill") (when (nth {WINS} 2))))', ["Ben", "Cy"], 3),
        (f'(gap (start (first {WINS})) "2000" year)', ["10"], 1),
    ],
)
def test_rows_within_a_plan_over_facts(people, plan, answers, cited):
    answer = people.query(plan)
    assert (answer.answers, answer.evidence_total) == (answers, cited)


def test_rows_of_facts_are_cited_as_facts(people):
    answer = people.query(f"(aggregate {ANA} (max (length year)))")
    assert answer.text == "10 years."
    assert [(item.subject, item.relation, item.object) for item in answer.evidence] == [
        ("Ana", "worked at", "Mill")
    ]


def test_namesakes_are_not_one_group(rdf_index):
    index = rdf_index("""
        :a a :Ship ; rdfs:label "Hope" ; :tons 10 ; :port :x .
        :b a :Ship ; rdfs:label "Hope" ; :tons 30 ; :port :x .
        :c a :Ship ; rdfs:label "Tern" ; :tons 35 ; :port :y .
    """)
    ships = Agent.open(index.path)
    assert result(ships, '(aggregate (rows (facts _ "tons" _)) (by [subject]) (sum [number]))') == [
        ["Tern", 35],
        ["Hope", 30],
        ["Hope", 10],
    ]
    assert result(ships, '(aggregate (members "Ship") (by [port]) (sum [tons]))') == [["x", 40], ["y", 35]]


def test_gaps_and_overlaps_on_dated_statements(rdf_index):
    def statement(subject, relation, object_, start, end=None):
        property_ = relation.replace(" ", "_")
        when = f':start "{start}"^^xsd:date ; :end "{end}"^^xsd:date'
        when = when if end else f':start "{start}"^^xsd:gYear ; :end "{start}"^^xsd:gYear'
        return f"""
            :{subject} rdfs:label "{subject}" . :{property_} rdfs:label "{relation}" .
            [] rdf:subject :{subject} ; rdf:predicate :{property_} ; rdf:object :{object_} ; {when} .
        """

    agent = Agent.open(rdf_index("".join(statement(*fact) for fact in FACTS[:8])).path)
    assert [result(agent, plan) for plan in (LONGEST_WAIT, COLLEAGUES)] == [["Ana"], ["Ben"]]
