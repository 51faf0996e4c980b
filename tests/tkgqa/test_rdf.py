"""RDF and SPARQL on the command line and in Python."""

import pytest

import tkgqa
from tests.indices.rdf.turtle import EX, with_prefixes

GRAPH = """
:mira rdfs:label "Mira Holm"@en, "미라"@ko ; :worksAt :tern ; :age 41 ; :hired "2019-03-05"^^xsd:date .
:ivo rdfs:label "Ivo Park" ; :worksAt :tern ; :age 29 ; :hired "2021-06-17"^^xsd:date .
:tern rdfs:label "Tern Shipping" .
"""
AGES = "SELECT ?who ?age (?age / 2 AS ?average) { ?who :age ?age } ORDER BY ?age"


@pytest.fixture(scope="module")
def crew(rdf_index):
    return rdf_index(GRAPH).path


def test_sparql_answers_are_names_with_iris_as_ids(cli, crew):
    answer = cli("query", crew, AGES, "--sparql", "--json").json
    assert (answer["answers"], answer["answer_ids"]) == (["Ivo Park", "Mira Holm"], [f"{EX}ivo", f"{EX}mira"])
    assert answer["table"]["rows"] == [["Ivo Park", 29, 14.5], ["Mira Holm", 41, 20.5]]
    assert (answer["route"], answer["sparql"], answer["plan"]) == ("sparql", AGES, None)
    assert cli("query", crew, "-", "--sparql", "--csv", typed=AGES).out.split()[0] == "who,age,average"
    assert "20.5" in cli("query", crew, AGES, "--sparql").out


@pytest.mark.parametrize(
    ("query", "status", "answers"),
    [
        ("ASK { :mira :age 41 }", "answered", ["yes"]),
        ("ASK { :mira :age 42 }", "answered", ["no"]),
        ("SELECT (COUNT(*) AS ?n) { ?s :owns ?o }", "answered", ["0"]),
        ("SELECT (MAX(?o) AS ?n) { ?s :owns ?o }", "no_facts", []),
        ("SELECT ?p { :mira ?p :tern }", "answered", ["worksAt"]),
        ("SELECT * { ?who :age ?age } ORDER BY ?age", "answered", ["Ivo Park", "Mira Holm"]),
        ("DESCRIBE :tern", "answered", ["Tern Shipping"]),
    ],
)
def test_each_form_of_query(crew, query, status, answers):
    answer = tkgqa.open(crew).query(query, language="sparql")
    assert (answer.status, answer.answers) == (status, answers)


def test_a_cut_is_stated(crew):
    answer = tkgqa.open(crew, max_rows=1).query(AGES, language="sparql")
    assert answer.answers == ["Ivo Park"]
    assert "cut after 1 row (TKGQA_MAX_ROWS)" in answer.text


@pytest.mark.parametrize(
    ("form", "answers"),
    [
        ("(ARGMAX (JOIN worksAt [Tern Shipping]) age)", ["Mira Holm"]),
        (f"(COUNT (JOIN {EX}worksAt {EX}tern))", ["2"]),
        ("(gt hired 2020)", ["Ivo Park"]),
    ],
)
def test_s_expressions(cli, crew, form, answers):
    answer = cli("query", crew, form, "--sexpr", "--json").json
    assert (answer["answers"], answer["route"]) == (answers, "plan")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["DELETE WHERE { ?s ?p ?o }", "--sparql"], "DELETE is refused"),
        ([AGES], "Add --sparql"),
        ([AGES, "--sparql", "--sexpr"], "not both"),
        (["(JOIN worksAt)", "--sexpr"], "expected 2 arguments"),
    ],
)
def test_a_bad_query_is_bad_input(cli, crew, arguments, message):
    ran = cli("query", crew, *arguments)
    assert (ran.code, ran.out) == (2, "")
    assert message in ran.err


def test_language_chooses_the_names(cli, tmp_path):
    (tmp_path / "graph.ttl").write_text(with_prefixes(GRAPH), encoding="utf-8")
    arguments = ["index", tmp_path / "graph.ttl", "--out", tmp_path / "index", "--language"]
    assert cli(*arguments, "ko").code == 0
    assert cli("query", tmp_path / "index", AGES, "--sparql").out.startswith("Ivo Park and 미라.")
    assert "not a language tag" in cli(*arguments, "Korean").err


def test_export(cli, crew, tmp_path):
    ran = cli("export", crew, tmp_path / "facts.csv", "--labels", tmp_path / "labels.csv")
    assert ran.out.startswith("Wrote 6 facts")
    assert (tmp_path / "facts.csv").read_text().startswith("subject,relation,object,start,end\n")
    again = tkgqa.index(tmp_path / "facts.csv", tmp_path / "again", labels=tmp_path / "labels.csv")
    assert again.query("(ARGMIN (JOIN worksAt [Tern Shipping]) age)", language="sexpr").answers == [
        "Ivo Park"
    ]
    assert cli("export", crew, tmp_path / "facts.doc").code == 2
