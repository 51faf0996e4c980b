import os
import threading
from concurrent.futures import CancelledError, ThreadPoolExecutor

import psutil
import pytest

from indices.rdf.iris import XSD
from indices.rdf.triples import Literal
from retriever.graph import TimeLimitError
from retriever.local import LocalGraph
from retriever.sparql.engine import Limits, QueryError
from retriever.sparql.tokens import string
from tests.indices.rdf.turtle import EX
from tests.retriever.sparql.refused import SERVICES, UPDATES
from tests.stub_server import stub_server

GRAPH = """
:mira rdfs:label "Mira Holm" ; :service :pilotage ; :age "041"^^xsd:int ; :height 1.70 ; :code "7" ;
    :born "1983-02-01"^^xsd:date ; :motto "Self service"@en ; <http://example.org/a.b.c> :ivo .
""" + "".join(f":n{at} :next :n{at + 1} ." for at in range(200))
COUNT = "SELECT (COUNT(*) AS ?n) { ?s ?p ?o }"
PRODUCT = "{ ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l . ?m ?n ?o }"
ENDLESS = f"SELECT (COUNT(*) AS ?all) {PRODUCT}"


@pytest.fixture(scope="module")
def index(rdf_index):
    return rdf_index(GRAPH)


@pytest.fixture(scope="module")
def graph(index):
    return LocalGraph(index)


def column(graph, query):
    return [row[0] for row in graph.engine.solve(query, 60).rows]


def workers():
    return {child for child in psutil.Process().children() if "worker.py" in " ".join(child.cmdline())}


def test_the_sources_prefixes_and_the_usual_ones_need_no_declaration(graph):
    assert column(graph, "SELECT ?name { :mira rdfs:label ?name }") == [Literal("Mira Holm")]
    assert column(graph, "PREFIX : <urn:other:> SELECT ?name { :mira rdfs:label ?name }") == []
    assert graph.engine.solve("ASK { :mira :a.b.c :ivo }", 60).truth is True


def test_a_narrow_integer_cast(graph):
    assert column(graph, "SELECT (xsd:int(?c) + 1 AS ?n) { :mira :code ?c }") == [
        Literal("8", f"{XSD}integer")
    ]
    assert column(graph, 'SELECT (xsd:byte("300") AS ?n) {}') == [None]


def test_what_a_query_returns_is_found_among_the_terms(graph):
    found = column(graph, "SELECT ?o { :mira ?p ?o FILTER(?p != rdfs:label) }")
    names = {graph.terms.name(graph.rdf.term(node)) for node in found}
    assert names == {"pilotage", "41", "1.7", "7", "1983-02-01", "Self service", "ivo"}
    assert graph.rdf.term(f"{EX}nobody") is None


def test_rows_past_the_limit_are_cut_and_never_computed(graph):
    assert graph.engine.solve(f"SELECT * {PRODUCT}", 60, row_limit=5).cut
    whole = graph.engine.solve("SELECT * { ?s :next ?o }", 60, row_limit=200)
    assert (len(whole.rows), whole.cut) == (200, False)


@pytest.mark.parametrize("query", UPDATES + SERVICES)
def test_updates_and_service_are_refused_with_no_change_and_no_request(graph, query):
    before = column(graph, COUNT)
    with stub_server() as server, pytest.raises(QueryError, match="is refused"):
        graph.engine.solve(query.replace("URL", server.url), 60)
    assert (server.requests, column(graph, COUNT)) == ([], before)


def test_from_fetches_nothing(graph):
    with stub_server() as server:
        assert column(graph, f"SELECT * FROM <{server.url}> {{ ?s ?p ?o }}") == []
    assert server.requests == []


def test_the_word_service_may_stand_in_names_and_text(graph):
    query = """PREFIX service: <http://example.org/> # no SERVICE here
        SELECT ?service { ?who service:service ?service ; :motto "Self service"@en }"""
    assert column(graph, query) == [f"{EX}pilotage"]


@pytest.mark.parametrize("text", ['" } SERVICE <urn:a> { #', "a\\u0022b\\", "line\nbreak\u2028", "김민수"])
def test_text_stays_text(graph, text):
    assert column(graph, f"SELECT ({string(text)} AS ?text) {{}}") == [Literal(text)]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        (" ", "is empty"),
        ("SELECT ?s {\n ?s ?p }", "line 2"),
        ("SELECT ?s { ?s foo:bar ?o }", "the prefix foo: is not declared"),
        ("SELECT (<urn:f>(1) AS ?n) {}", "cannot be run"),
        ("ASK {} \ud800", "UTF-8"),
        ("ASK { FILTER(" + "(" * 200_000 + "1" + ")" * 200_000 + ") }", "nested too deeply"),
        ("ASK {}" + " " * 1_000_000, "TKGQA_MAX_QUERY_LENGTH"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_a_bad_query_is_explained_and_the_next_runs(graph, query, message):
    with pytest.raises(QueryError, match=message):
        graph.engine.solve(query, 60)
    assert graph.engine.solve("ASK {}", 60).truth


def test_the_worker_is_killed_at_the_time_limit(index):
    others, engine = workers(), LocalGraph(index).engine
    with pytest.raises(TimeLimitError, match=r"0\.2 s"):
        engine.solve(ENDLESS, 0.2)
    assert workers() <= others
    assert engine.solve("ASK {}", 60).truth


def test_the_worker_is_killed_on_stop(index):
    others, engine, stop = workers(), LocalGraph(index).engine, threading.Event()
    engine.solve("ASK {}", 60)
    (worker,) = workers() - others
    with ThreadPoolExecutor() as pool:
        idle = worker.cpu_times().user
        running = pool.submit(engine.solve, ENDLESS, 600, stop=stop)
        while worker.cpu_times().user < idle + 0.05:
            assert not running.done()
        stop.set()
        assert isinstance(running.exception(), CancelledError)
    assert not worker.is_running()


def test_the_memory_limit(index):
    engine = LocalGraph(index, limits=Limits(memory_mb=300)).engine
    with pytest.raises(QueryError, match="300 MB"):
        engine.solve(f"SELECT * {PRODUCT} ORDER BY ?o", 600)


def test_threads_share_one_store_which_later_runs_reuse(index, tmp_path):
    with ThreadPoolExecutor(3) as pool:
        counts = list(pool.map(lambda _: column(LocalGraph(index, tmp_path), COUNT), range(3)))
    (store,) = (path for path in (tmp_path / "stores").iterdir() if path.is_dir())
    files = {path: path.stat().st_mtime_ns for path in store.iterdir()}
    assert counts == [column(LocalGraph(index, tmp_path), COUNT)] * 3
    assert files == {path: path.stat().st_mtime_ns for path in store.iterdir()}


def test_the_stores_used_longest_ago_are_deleted(index, tmp_path):
    for age in range(10):
        (old := tmp_path / "stores" / f"store-{age}").mkdir(parents=True)
        os.utime(old, (1000 - age, 1000 - age))
    column(LocalGraph(index, tmp_path), COUNT)
    assert sorted(path.name for path in (tmp_path / "stores").glob("store-?")) == [
        f"store-{age}" for age in range(7)
    ]


def test_other_facts_get_another_store(make_index):
    for city in ("Oslo", "Bergen"):
        graph = LocalGraph(make_index([("Mira", "lives in", city)]))
        assert column(graph, "SELECT ?name { entity:Mira ?p [ rdfs:label ?name ] }") == [Literal(city)]


def test_a_home_that_cannot_be_written_to(index, tmp_path):
    (tmp_path / "file").touch()
    assert LocalGraph(index, tmp_path / "file").engine.solve("ASK { :mira ?p ?o }", 60).truth


def test_named_graphs_are_kept_and_also_make_the_default_graph(rdf_index):
    graph = LocalGraph(rdf_index(":g { :mira :knows :ivo }", "graph.trig"))
    assert column(graph, "SELECT ?g { ?s :knows ?o GRAPH ?g { ?s :knows ?o } }") == [f"{EX}g"]
