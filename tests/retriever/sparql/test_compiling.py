import random

import pyoxigraph as ox
import pytest

import tkgqa
from indices.building import build_index
from indices.options import BuildOptions
from indices.rdf.packed import packed
from indices.time.value import DAY, Precision, Time
from retriever.graph import NotExpressibleError
from retriever.plan import nodes as n
from retriever.plan.parser import parse
from retriever.sparql.compiling import calendar
from retriever.sparql.compiling.blocks import Block
from retriever.sparql.compiling.expressions import of
from tests.retriever.sparql.agreement import Twins

NOW = Time.of(2024, 6, 1)
HEAD = """@prefix : <http://example.org/> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
"""
AWKWARD = ['a" } ; DROP ALL #', "b> ?x <c", "back\\slash\\u0022", "two\nlines", "SERVICE <d> { }", "é 100%"]


def from_turtle(folder, text):
    (file := folder / "graph.ttl").write_text(HEAD + text)
    return Twins(build_index([file], folder / "index", BuildOptions()), NOW)


def test_names_stay_names(make_index):
    rows = [(name, name, "Mill", "2001") for name in AWKWARD] + [
        ("Mill", "motto", f"say {name}") for name in AWKWARD
    ]
    twins = Twins(make_index(rows, types=("motto=text",)), NOW)
    for relation in range(len(AWKWARD)):
        facts = n.Match(None, (twins.graph.relations.key(relation),), n.Term("Mill"))
        (name,) = twins.check(n.Ends("subject", n.Extreme("first", facts)))
        assert len(twins.check(n.Match(n.Term(name), (), None))) == 1
        assert twins.check(n.Ends("subject", n.Match(None, ("motto",), n.Term(f"say {name}")))) == ["Mill"]


def test_an_answer_carries_a_query_that_gives_it(make_index):
    index = make_index([("Ada", "leads", "Mill", "2001", "2004"), ("Bo", "leads", "Mill", "2004", "")])
    agent = tkgqa.open(index.path)
    answer = agent.ask("Who led the Mill after Ada?")
    assert answer.answers == agent.query(answer.sparql, language="sparql").answers == ["Bo"]


def test_a_question_without_times_asks_only_for_triples(make_index):
    query = Twins(make_index([("Ada", "leads", "Mill", "2001")]), NOW).query(
        parse('(subjects (facts _ "leads" "Mill"))')
    )
    assert query.endswith("SELECT DISTINCT ?answer WHERE { ?answer relation:leads entity:Mill . }")


def test_times_that_sparql_cannot_read_are_taken_from_the_export(tmp_path):
    statement = (
        '[] rdf:subject :{0} ; rdf:predicate :leads ; rdf:object :mill ; :start "{1}" . :{0} :leads :mill .'
    )
    twins = from_turtle(
        tmp_path, statement.format("ada", "5 March 2001") + statement.format("bo", "2003-01-02")
    )
    first = parse('(subjects (first (facts _ "leads" "mill")))')
    assert twins.check(first) == ["ada"]
    assert "tk:startMin" in twins.query(first)
    assert "tk:" not in twins.query(parse('(subjects (facts _ "leads" "mill"))'))


def test_facts_that_differ_only_in_qualifiers_count_apart(tmp_path):
    statement = (
        '[] rdf:subject :ada ; rdf:predicate :won ; rdf:object :cup ; :date "2001"^^xsd:gYear ; :for {} .'
    )
    twins = from_turtle(tmp_path, "".join(map(statement.format, (":oars", ":sails", ":sails"))))
    assert twins.check(parse('(count (facts _ "won" _))')) == ["2"]


def test_triples_about_statements_are_no_facts(tmp_path):
    twins = from_turtle(
        tmp_path,
        ":ada :source :book . [] rdf:subject :ada ; rdf:predicate :won ; rdf:object :cup ; :source :log .",
    )
    assert twins.check(parse('(objects (facts _ "source" _))')) == ["book"]


def test_numbers_that_are_written_as_strings_compare_as_numbers(tmp_path):
    twins = from_turtle(tmp_path, ':a :weight "9.5" . :b :weight "10" . :c :weight "2.25" .')
    assert twins.check(parse('(subjects (highest (facts _ "weight" _)))')) == ["b"]


def test_a_blank_node_is_found_by_its_label_or_not_at_all(tmp_path):
    twins = from_turtle(tmp_path, '[ rdfs:label "Ada" ; :leads :mill ] . [ :leads :forge ] .')
    assert twins.check(parse('(objects (facts "Ada" "leads" _))')) == ["mill"]
    (nameless,) = twins.session.run(parse('(subjects (facts _ "leads" "forge"))')).answer_ids
    with pytest.raises(NotExpressibleError, match="blank node"):
        twins.query(n.Ends("object", n.Match(n.Term(nameless), (), None)))


def test_a_plan_whose_query_would_be_huge_is_answered_without_one(make_index):
    agent = tkgqa.open(make_index([("Ada", "leads", "Mill", "2001")]).path)
    answer = agent.query("(subjects " + "(first " * 28 + '(facts _ "leads" _)' + ")" * 29)
    assert (answer.answers, answer.sparql) == (["Ada"], None)


def test_the_calendar_in_a_query_is_that_of_time():
    rng, clock = random.Random(0), calendar.Edge.at(Time(0, Precision.SECOND)).clock
    for _ in range(150):
        day = Time.of(
            rng.choice([-401, -400, -1, 0, 1900, 2000, 2023, 12_000]), rng.choice([1, 2, 3, 12]), 28
        )
        time, days = Time(day.lo + rng.randrange(4 * DAY), Precision.SECOND), rng.randrange(-800, 800)
        block = Block()
        block.values(given := block.variable("given"), [of(packed(time.lo))])
        by_days = calendar.from_seconds(block, calendar.seconds(block, given, clock) + days * DAY)
        by_months = calendar.add_months(block, given, of(days))
        query = "\n".join(block.select(f"({by_days} AS ?a) ({by_months} AS ?b)"))
        (row,) = ox.Store().query(query, prefixes={"xsd": "http://www.w3.org/2001/XMLSchema#"})
        expected = [packed(time.shift(days, unit).lo) for unit in (Precision.DAY, Precision.MONTH)]
        assert [int(one.value) for one in row] == expected
