import pytest

import tkgqa
from tests.indices.rdf.turtle import with_prefixes

FIRST_TERM = """
:s1 rdf:subject :ada ; rdf:predicate :leads ; rdf:object :port ;
    :start "2001"^^xsd:gYear ; :end "2004"^^xsd:gYear .
"""
GRAPH = f"""{FIRST_TERM}
:ada rdfs:label "Ada Moss" ; :knows :bo , :cy ; :owns [ :height 12 ] .
:bo rdfs:label "Bo Lind" . :cy rdfs:label "Cy Voss" . :port rdfs:label "Eastport" .
:s2 rdf:subject :bo ; rdf:predicate :leads ; rdf:object :port ; :start "2005"^^xsd:gYear .
"""


@pytest.fixture
def turtle(tmp_path):
    def write(text, name="change.ttl"):
        (tmp_path / name).write_text(with_prefixes(text))
        return tmp_path / name

    return write


@pytest.fixture
def agent(turtle, tmp_path):
    return tkgqa.index(turtle(GRAPH, "graph.ttl"), tmp_path / "index")


def both_ways(agent, plan):
    """The plan's answers, which its SPARQL gives too."""
    answer = agent.query(plan)
    assert sorted(agent.query(answer.sparql, language="sparql").answers) == sorted(answer.answers)
    return sorted(answer.answers)


def exported(agent, tmp_path):
    agent.export(tmp_path / "out.nt")
    return (tmp_path / "out.nt").read_text()


def test_added_and_removed_triples_show_in_plans_sparql_and_exports(agent, turtle, tmp_path):
    agent.add(turtle(':ada :knows :di . :di rdfs:label "Di Oake" ; :likes :ada .'))
    agent.remove(turtle(":ada :knows :cy ."))
    assert both_ways(agent, '(objects (facts "Ada Moss" "knows" _))') == ["Bo Lind", "Di Oake"]
    assert both_ways(agent, '(subjects (facts _ "likes" _))') == ["Di Oake"]
    knowing = [line for line in exported(agent, tmp_path).splitlines() if "knows> <" in line]
    assert len(knowing) == 2 and not any("cy>" in line for line in knowing)


def test_a_closed_or_removed_statement_leaves_no_old_times(agent, turtle, tmp_path):
    agent.close_fact("Bo Lind", "leads", end="2009")
    assert both_ways(agent, '(subjects (during (facts _ "leads" _) "2008"))') == ["Bo Lind"]
    assert both_ways(agent, '(subjects (during (facts _ "leads" _) "2010"))') == []
    assert agent.remove(turtle(FIRST_TERM))["removed"] == 1
    assert '"2001"' not in exported(agent, tmp_path)
    again = tkgqa.index(tmp_path / "out.nt", tmp_path / "again")
    assert [(f.subject, f.end) for f in again.query('(facts _ "leads" _)').evidence] == [("Bo Lind", "2009")]


def test_blank_nodes_belong_to_their_file(agent, turtle):
    assert agent.add(turtle(GRAPH, "copy.ttl"))["added"] == 0
    other = turtle(":bo :owns [ :height 30 ] .")
    assert [agent.add(other)["added"] for _ in range(2)] == [2, 0]
    assert both_ways(agent, '(objects (facts (objects (facts "Bo Lind" "owns" _)) "height" _))') == ["30"]
    assert agent.remove(other)["removed"] == 2


def test_tables_and_rdf_may_be_added_to_each_other(agent, turtle, tmp_path):
    (table := tmp_path / "more.csv").write_text("subject,relation,object,date\nCy Voss,knows,Bo Lind,2020\n")
    agent.add(table)
    assert both_ways(agent, '(subjects (facts _ "knows" "Bo Lind"))') == ["Ada Moss", "Cy Voss"]
    tabled = tkgqa.index(table, tmp_path / "tabled")
    tabled.add(turtle(GRAPH))
    assert both_ways(tabled, '(subjects (during (facts _ "leads" _) "2003"))') == ["Ada Moss"]
