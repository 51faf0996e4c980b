import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.routes.sparql.notation import Notation, canonical, pieces, roles
from indices.errors import InputError
from indices.rdf import iris
from retriever.sparql.tokens import string

PREFIXES = iris.PREFIXES | {"ex": "http://example.org/"}
QUERIES = [
    "SELECT DISTINCT ?who WHERE { ex:mill ex:owner ?who . ?who a ex:Person }",
    "ask { wd:Q1 wdt:P2 ?n filter(?n <= 2.5 && ?n > -3) }",
    "SELECT (COUNT(?a) AS ?n) { ?a p:P1 ?s . ?s ps:P1 wd:Q2 ; pq:P3 ?t FILTER(YEAR(?t) < 2001) }",
    'SELECT ?a ?b { ?a ex:owner/^ex:tenant* ?b ; rdfs:label "Mølle {1}"@da } ORDER BY DESC(?b) LIMIT 3',
    'SELECT ?a { ?a ex:lease [ ex:from "2001-01-01"^^xsd:date ] FILTER NOT EXISTS { ?a ex:owner ex:mill } }',
]


def tokens_of(query):
    return canonical(f"PREFIX ex: <http://example.org/> {query}")


def taken_apart(query):
    tokens = tokens_of(query)
    placed = roles(tokens, lambda iri: False)
    return list(pieces(tokens, placed, PREFIXES, lambda role, iri: f"the {iris.local_name(iri)}"))


def read(notation, text):
    return notation.read(text, PREFIXES, lambda role, space, name: f"<{space}{name.removeprefix('the ')}>")


LEARNED = Notation.learn(map(taken_apart, QUERIES * 5))


@pytest.mark.parametrize("notation", [Notation(phrases=[]), LEARNED])
@pytest.mark.parametrize("query", QUERIES)
def test_a_query_comes_back_from_text_that_t5_can_write(notation, query):
    text = notation.write(taken_apart(query))
    assert text.isascii()
    assert set(text.replace("<extra_id_", "")).isdisjoint("{}<^\\~")
    assert canonical(read(notation, text)) == tokens_of(query)


def test_common_syntax_becomes_sentinels():
    words = LEARNED.write(taken_apart(QUERIES[0])).split()
    assert [word for word in words if not word.startswith("<extra_id_")] == [
        "the",
        "mill",
        "the",
        "owner",
        "the",
        "Person",
    ]


@settings(derandomize=True, deadline=None)
@given(st.text())
def test_any_text_stays_one_literal(text):
    query = f"ASK {{ ex:mill ex:motto {string(text)} }}"
    assert canonical(read(LEARNED, LEARNED.write(taken_apart(query)))) == tokens_of(query)


def test_queries_are_equal_whatever_their_spelling_but_not_their_direction():
    plain = tokens_of("SELECT ?a WHERE { ex:mill ex:owner ?a . }")
    assert plain == tokens_of("select $z{<http://example.org/mill> ex:owner $z}")
    assert plain != tokens_of("SELECT ?a WHERE { ?a ex:owner ex:mill }")


@pytest.mark.parametrize(
    "text", ["select result0 cbo ex:entity[ the mill", "<extra_id_99> the mill ]", "no:entity[ x ]"]
)
def test_broken_text_is_refused(text):
    with pytest.raises(InputError):
        read(LEARNED, text)
