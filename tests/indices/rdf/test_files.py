import gzip
import json

import pyoxigraph as ox
import pytest

from indices.errors import InputError
from tests.indices.rdf.turtle import EX, with_prefixes
from tests.stub_server import stub_server

GRAPH = """
:mira rdfs:label "Mira Holm"@en ; :age 41 .
[] rdf:subject :mira ; rdf:predicate :worksAt ; rdf:object :tern ; :startDate "2019-03"^^xsd:gYearMonth .
"""
FACTS = {"Mira Holm|age|41", "Mira Holm|worksAt|tern ongoing 2019-03"}
XML = f'<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="{EX}">\n'
TRIPLE = f"<{EX}a> <{EX}b> <{EX}c>"


def written(suffix):
    syntax = ox.RdfFormat.from_extension(suffix)
    graph = ox.NamedNode(f"{EX}graph") if syntax.supports_datasets else None
    parsed = ox.parse(with_prefixes(GRAPH), ox.RdfFormat.TURTLE)
    return ox.serialize([ox.Quad(*quad.triple, graph) for quad in parsed], format=syntax)


@pytest.mark.parametrize("suffix", ["ttl", "nt", "nq", "trig", "rdf", "jsonld"])
def test_each_syntax_gives_the_same_facts(facts, suffix):
    assert set(facts(written(suffix), name=f"graph.{suffix}")) == FACTS
    assert set(facts(gzip.compress(written(suffix)), name=f"graph.{suffix.upper()}.gz")) == FACTS
    saved = "\ufeff" + written(suffix).decode().replace("\n", "\r\n")
    assert set(facts(saved.encode("utf-16-le"), name=f"graph.{suffix}", encoding="utf-16-le")) == FACTS


@pytest.mark.parametrize(
    ("name", "text", "line"),
    [
        ("graph.ttl", f"{TRIPLE} .\n\n<{EX}a> nowhere:b 1 .\n", 3),
        ("graph.nt", f"{TRIPLE} .\n<{EX}a> <{EX}b c> 1 .\n{TRIPLE} .\n", 2),
        ("graph.nq", f'{TRIPLE} .\n{TRIPLE} "graph" .\n', 2),
        ("graph.trig", f"<{EX}g> {{\n{TRIPLE} .\n{TRIPLE} ] }}\n", 3),
        ("graph.rdf", f'{XML}<Ship rdf:about="{EX}a">\n</Boat>\n</rdf:RDF>', 3),
        ("graph.rdf", f'{XML}<Ship rdf:about="{EX}a"/>\n<Ship rdf:about="{EX}a b"/>\n</rdf:RDF>', 3),
        ("graph.rdf", f'{XML}<Ship rdf:about="{EX}a"/>', 2),
        ("graph.jsonld", f'{{"@id": "{EX}a",\n"{EX}b": 1,\n"{EX}c": }}', 3),
    ],
)
def test_a_broken_file_is_refused_with_its_line(read, name, text, line):
    with pytest.raises(InputError, match=f"{name}:{line}: not valid"):
        read(text, name=name)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("graph.ttl", "# nothing\n", "holds no triples"),
        ("graph.jsonld", '{"name": "Mira"}', "needs an @context"),
        ("graph.ttl", with_prefixes(':a rdfs:label "A" .'), "only names"),
    ],
)
def test_a_file_without_facts_is_refused(read, name, text, message):
    with pytest.raises(InputError, match=message):
        read(text, name=name)


def test_nothing_is_fetched(read, turtle, tmp_path):
    (tmp_path / "private.txt").write_text("private")
    with stub_server() as server:
        for context in (server.url, {"@version": 1.1, "@import": server.url}):
            with pytest.raises(InputError, match="nothing is fetched"):
                read(json.dumps({"@context": context, "@id": f"{EX}a", "b": 1}), name="graph.jsonld")
        for target in (server.url, (tmp_path / "private.txt").as_uri()):
            entity = f'<!DOCTYPE rdf:RDF [<!ENTITY far SYSTEM "{target}">]>'
            with pytest.raises(InputError, match="not valid RDF/XML"):
                read(f"{entity}{XML}<Ship><note>&far;</note></Ship></rdf:RDF>", name="graph.rdf")
        assert turtle(f":a owl:imports <{server.url}> .") == ["a|imports|sparql"]
    assert server.requests == []


def test_a_fact_is_cited_by_its_line(content):
    assert content(GRAPH).facts["line"].tolist() == [2, 3]


def test_blank_nodes_belong_to_their_file(read):
    graph = read(f"_:x <{EX}b> 1 .", f"_:x <{EX}b> 2 .", name="graph.ttl")
    assert len(set(graph.facts["subject"].tolist())) == 2


def test_a_table_adds_to_a_graph_by_iri(rdf_and_table):
    index = rdf_and_table(GRAPH, f"subject,relation,object,date\n{EX}mira,{EX}worksAt,Kestrel Labs,2023\n")
    (mira,), relation = index.terms.find("Mira Holm"), index.relations.find("worksAt")
    rows = index.facts.match([mira], [relation], None)
    assert [index.facts.source(row) for row in rows] == ["graph.ttl:3", "facts.csv:2"]
    assert index.rdf.layout(relation).link is None
