"""An index of a real endpoint, beside one of the same triples in a file."""

import json
import random
from collections import Counter

import pytest

import tkgqa
from agent.demo import FACTS, QUESTIONS
from indices.building import BuildOptions, build_index
from indices.errors import InputError
from retriever.graph import NotExpressibleError
from retriever.opening import graph_of
from retriever.plan import nodes as n
from retriever.plan.printer import to_text
from retriever.remote.indexing import index_endpoint
from tests.indices.rdf.turtle import with_prefixes
from tests.retriever.random_plans import RandomPlans, random_rows, random_time
from tests.retriever.remote.oxigraph import oxigraph_serving
from tests.retriever.sparql.dialects import PRECISIONS, XSD_PRECISIONS, turtle
from tests.retriever.sparql.random_rows import FACTS as SOURCES
from tests.retriever.sparql.random_rows import RandomRowPlans, as_turtle, random_facts
from tests.retriever.sparql.row_agreement import comparable, rows_of
from tests.stub_server import stub_server
from tests.tkgqa.conftest import cli

__all__ = ["cli"]

AS_OF = "2025-06-01"
DECLINED = ("Who was the mayor of Port Averil in 1850?", "Who is the king of Port Averil?")


@pytest.fixture(scope="module")
def islands(tmp_path_factory):
    """The local agent, and the URL of its export."""
    folder = tmp_path_factory.mktemp("islands")
    local = tkgqa.index(FACTS, folder / "local")
    local.export(folder / "islands.nt")
    with oxigraph_serving(folder / "islands.nt") as url:
        yield local, url


def roles(graph):
    """By names, since ids differ from one index to another."""
    return {
        (graph.terms.name(term), graph.relations.name(role // 2), role % 2): count
        for term in range(len(graph.terms))
        for role, count in graph.roles(term).items()
        if graph.terms.kind(term).name == "ENTITY"
    }


@pytest.mark.parametrize("sample", [500_000, 1])
def test_questions_get_the_answers_of_the_local_index(cli, islands, tmp_path, sample):
    local, url = islands
    assert cli("index", "--endpoint", url, "--sample", sample, "--out", tmp_path / "remote").code == 0
    remote = tkgqa.open(tmp_path / "remote")
    assert len(remote._resources.index.facts) == 0
    assert [remote.info()[count] for count in ("facts", "entities", "relations")] == [
        local.info()[count] for count in ("facts", "entities", "relations")
    ]
    assert roles(remote._resources.graph) == roles(local._resources.graph)
    answered = 0
    for question in (*QUESTIONS, *DECLINED):
        here, there = (agent.ask(question, as_of=AS_OF) for agent in (local, remote))
        assert (there.status, there.answer_ids, there.text) == (here.status, here.answer_ids, here.text)
        answered += bool(there.answers)
        assert {fact.source for fact in there.evidence} == ({url} if there.answers else set())
    assert answered >= len(QUESTIONS) - 1
    query = 'SELECT ?who { ?who ?p [ rdfs:label "Gannet Cup" ] }'
    assert cli("query", tmp_path / "remote", query, "--sparql", "--json").json["status"] == "answered"


@pytest.mark.parametrize("sample", [500_000, 1])
@pytest.mark.parametrize("dialect", ["reified", "wikibase", "events", "annotated"])
def test_plans_run_in_the_endpoints_own_vocabulary(tmp_path, dialect, sample):
    rng = random.Random(dialect)
    drawn = (random_time(rng, 1998) for _ in range(16))
    times = sorted({time for time in drawn if time.precision in PRECISIONS.get(dialect, XSD_PRECISIONS)})
    (file := tmp_path / "graph.ttl").write_text(turtle(dialect, random_rows(rng, times)))
    local, as_of = graph_of(build_index([file], tmp_path / "local")), random_time(rng, 2000)
    with oxigraph_serving(file) as url:
        remote = graph_of(index_endpoint(url, tmp_path / "remote", BuildOptions(), sample))
        assert roles(remote) == roles(local)
        plans, fruitful = RandomPlans(rng, times), 0
        for plan in (plans.plan(rng.randint(1, 2)) for _ in range(40)):
            plan = n.Count(plan) if isinstance(plan, n.Facts) else plan
            expected = sorted(local.session(as_of).answers(plan))
            assert sorted(remote.session(as_of, 60).answers(plan)) == expected, to_text(plan)
            fruitful += bool(expected)
    assert fruitful > 12


def by_heading(answer):
    """The columns of a class are in the order of its index's relations."""
    headings = answer.table.columns if answer.table else [""]
    return Counter(frozenset(zip(headings, row, strict=True)) for row in comparable(rows_of(answer)))


def test_a_plan_over_rows_runs_as_on_a_dump_or_says_why_not(tmp_path):
    rng = random.Random(3)
    rows = random_facts(rng)
    (file := tmp_path / "graph.ttl").write_text(as_turtle(rows))
    local = tkgqa.index(file, tmp_path / "local")
    with oxigraph_serving(file) as url:
        remote, plans, alike = (
            tkgqa.index(out=tmp_path / "remote", endpoint=url),
            RandomRowPlans(rng, SOURCES),
            0,
        )
        for plan in (plans.plan() for _ in range(40)):
            try:
                here, there = (agent.query(plan, as_of=AS_OF) for agent in (local, remote))
            except InputError:
                continue
            assert by_heading(there) == by_heading(here), plan
            assert (there.status, there.reading) == (here.status, here.reading)
            alike += here.status == "answered"
        assert alike > 15
        for plan, cause in {
            '(count (table "orders"))': "the table 'orders'.*dump",
            '(aggregate (members "Person") (median [score]))': "median.*dump",
            '(count (facts (terms (members "Person")) "met" _))': "from rows.*dump",
            '(when (rows (facts _ "met" _)))': "from rows.*dump",
            '(count (members "Di"))': "no class",
            '(select (members "Person") [height])': "height",
            '(value (select (members "Person") [score]))': "several",
        }.items():
            with pytest.raises(InputError, match=cause):
                remote.query(plan)


def test_a_sample_does_not_hide_the_rare_facts(tmp_path):
    terms = [(f":p{at}", f':start "{1900 + at}-01-02"^^xsd:date') for at in range(100)]
    terms.insert(50, (":rare", ':start "0800"^^xsd:gYear ; :end "0814"^^xsd:gYear'))
    said = (
        f"[] rdf:subject {who} ; rdf:predicate :leads ; rdf:object :tern ; {when} ." for who, when in terms
    )
    (file := tmp_path / "graph.ttl").write_text(with_prefixes("".join(said)))
    with oxigraph_serving(file) as url:
        agent = tkgqa.index(out=tmp_path / "remote", endpoint=url, sample=1)
        leaders = '(subjects (during (facts _ "leads" "tern") "{}"))'
        assert agent.query(leaders.format("0814-12-31")).answers == ["rare"]
        assert agent.query(leaders.format("1900")).answers == ["p0"]


def test_a_sample_shows_who_has_one_partner_and_what_is_mutual(tmp_path):
    said = (f":p{at} :knows :p{(at + 7) % 300}, :p{(at - 7) % 300} ; :in :c{at % 50} ." for at in range(300))
    (file := tmp_path / "graph.ttl").write_text(with_prefixes("".join(said)))
    with oxigraph_serving(file) as url:
        index = index_endpoint(url, tmp_path / "remote", BuildOptions(), sample=1)
    measured = {
        own.words: (own.facts, own.one_object, own.one_subject, own.mirrored)
        for own in index.profile.relations
    }
    assert measured == {"knows": (600, 0, 0, 1), "in": (300, 1, 0, 0)}


def test_times_that_sparql_cannot_read_and_an_endpoint_that_is_gone(cli, tmp_path):
    (file := tmp_path / "graph.ttl").write_text(with_prefixes(':mira :leads :tern ; :start "5 March 2020" .'))
    with oxigraph_serving(file) as url:
        agent = tkgqa.index(out=tmp_path / "remote", endpoint=url)
        assert agent.query('(subjects (facts _ "leads" "tern"))').answers == ["mira"]
        with pytest.raises(NotExpressibleError, match="cannot read"):
            agent.query('(subjects (during (facts _ "leads" "tern") "2021"))')
    ran = cli("query", tmp_path / "remote", '(subjects (facts _ "leads" "tern"))')
    assert ran.code == 1
    assert ran.err.startswith(f"Error: The endpoint {url} gave no whole reply")


def test_what_needs_the_facts_says_so(cli, islands, tmp_path):
    tkgqa.index(out=(remote := tmp_path / "remote"), endpoint=islands[1])
    (tmp_path / "questions.jsonl").write_text(json.dumps({"question": QUESTIONS[0], "answers": ["Ada"]}))
    for arguments in (
        ("export", remote, tmp_path / "out.nt"),
        ("embed", remote),
        ("search", remote, QUESTIONS[0]),
        ("train", "planner", remote, FACTS),
        ("train", "retriever", remote, tmp_path / "questions.jsonl"),
    ):
        ran = cli(*arguments)
        assert (ran.code, "needs an index that holds the facts" in ran.err) == (2, True), ran.err


def test_a_url_that_is_no_endpoint_leaves_no_index(cli, tmp_path):
    out = tmp_path / "remote"
    for reply, message in (((404, {}, b""), "HTTP 404"), ((200, {}, b'{"boolean": false}'), "is empty")):
        with stub_server(lambda request, reply=reply: reply) as server:
            ran = cli("index", "--endpoint", server.url, "--out", out)
            assert "not both" in cli("index", FACTS, "--endpoint", server.url, "--out", out).err
        assert (ran.code, message in ran.err, out.exists()) == (2, True, False)
    assert "--endpoint" in cli("index", "--out", out).err
