import pytest

from indices.terms import TermKind
from tests.indices.rdf.turtle import EX

CITY = """
:m rdfs:label "München"@de, "Munich"@en-GB, "뮌헨"@ko ; skos:altLabel "Minga"@de, "MUC" ; :in :Upper_Bavaria .
:in rdfs:label "lies in"@en, "liegt in"@de .
"""


@pytest.mark.parametrize(
    ("languages", "name", "aliases", "relation"),
    [
        ((), "Munich", {"München", "뮌헨", "Minga", "MUC"}, "lies in"),
        (("de",), "München", {"Minga", "MUC"}, "liegt in"),
        (("fr", "KO", "en"), "뮌헨", {"Munich", "MUC"}, "lies in"),
    ],
)
def test_labels_and_aliases_go_by_language(content, languages, name, aliases, relation):
    graph = content(CITY, languages=languages)
    city, region = graph.terms
    assert (city.key, city.name, set(city.aliases)) == (f"{EX}m", name, aliases)
    assert (region.name, graph.relations[0].name) == ("Upper Bavaria", relation)


def test_a_graphs_own_name_property_names_things_and_stays_a_fact(turtle):
    assert turtle(':p1 :fullName "Mira Holm" ; :age 41 .') == [
        "Mira Holm|fullName|Mira Holm",
        "Mira Holm|age|41",
    ]


def test_the_users_labels_come_first(turtle):
    assert turtle(CITY, labels=f"{EX}m,Monaco\n") == ["Monaco|lies in|Upper Bavaria"]


def test_classes_and_their_subclasses(rdf_index):
    index = rdf_index(":tern a :Ferry . :Ferry rdfs:subClassOf :Ship . :tern :port :oslo .")
    flags = [(relation.typing, relation.subclass) for relation in index.profile.relations]
    assert flags == [(True, False), (False, True), (False, False)]


@pytest.mark.parametrize(
    ("literal", "kind", "name"),
    [
        ('"+007"^^xsd:int', TermKind.NUMBER, "7"),
        ("1.50", TermKind.NUMBER, "1.5"),
        ("1e3", TermKind.NUMBER, "1000"),
        ('"12.5"', TermKind.NUMBER, "12.5"),
        ('"007"', TermKind.TEXT, "007"),
        ("true", TermKind.TEXT, "true"),
        ('"1984"@en', TermKind.TEXT, "1984"),
        ('"-0043"^^xsd:gYear', TermKind.TIME, "-0043"),
        ('"2020-03-05+02:00"^^xsd:date', TermKind.TIME, "2020-03-05"),
        ('"2020-03-05"', TermKind.TIME, "2020-03-05"),
        ('"2020-03-05T00:00:00Z"^^xsd:dateTime', TermKind.TIME, "2020-03-05"),
        ('"2020-03-05T00:30:00+02:00"^^xsd:dateTime', TermKind.TIME, "2020-03-04T22:30:00"),
    ],
)
def test_typed_literals(content, literal, kind, name):
    value = content(f":a :mark {literal} .").terms[-1]
    assert (value.kind, value.name) == (kind, name)


@pytest.mark.parametrize("literal", ['"many"^^xsd:integer', '"2021-02-30"^^xsd:date', '"NaN"^^xsd:double'])
def test_a_literal_that_is_not_of_its_type_is_text_and_is_reported(content, literal):
    with pytest.warns(UserWarning, match="graph.ttl:2"):
        assert content(f"\n:a :mark {literal} .").terms[-1].kind == TermKind.TEXT
