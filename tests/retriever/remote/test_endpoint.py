"""The engine, against a server that misbehaves as real ones do."""

import json
import re
import threading
from concurrent.futures import CancelledError
from email.utils import formatdate
from urllib.parse import parse_qs

import pyoxigraph as ox
import pytest

from indices.errors import InputError
from indices.options import BuildOptions
from indices.rdf.triples import Literal
from retriever.graph import TimeLimitError
from retriever.remote.endpoint import Endpoint
from retriever.remote.errors import EndpointError
from retriever.remote.indexing import index_endpoint
from retriever.sparql.engine import Deadline, Limits, QueryError
from tests.indices.rdf.turtle import EX, with_prefixes
from tests.retriever.sparql.refused import SERVICES, UPDATES
from tests.stub_server import stub_server

STORE = ox.Store()
STORE.load(
    with_prefixes("".join(f":n{at} :rank {at // 2} ; :part [] ." for at in range(23))), ox.RdfFormat.TURTLE
)
RANKS = f"SELECT ?s ?rank {{ ?s <{EX}rank> ?rank }}"
BEGUN = b'{"head": {"vars": ["s"]}, "results": {"bindings": ['
TIMED_OUT = BEGUN + b"SPARQL-QUERY: queryStr=...\njava.util.concurrent.TimeoutException"


def query_of(request):
    return parse_qs(request.body.decode())["query"][0]


def solved(request, cap=None, rewrite=str):
    result = json.loads(STORE.query(rewrite(query_of(request))).serialize(format=ox.QueryResultsFormat.JSON))
    if "results" in result:
        result["results"]["bindings"][cap or 1000 :] = []
    return 200, {}, json.dumps(result).encode()


def scripted(*replies):
    """These replies, and then true ones."""
    left = list(replies)
    return stub_server(lambda request: left.pop(0) if left else solved(request))


@pytest.fixture
def waits(monkeypatch):
    asked = []
    monkeypatch.setattr(Deadline, "sleep", lambda deadline, seconds: asked.append(seconds))
    return asked


@pytest.mark.parametrize(
    "query",
    [
        RANKS,
        f"{RANKS} ORDER BY DESC(?rank) ?s OFFSET 3 LIMIT 12 # the middle",
        f"SELECT ?rank {{ ?s <{EX}rank> ?rank }} ORDER BY ?rank",
        f"SELECT ?rank (COUNT(*) AS ?n) {{ ?s <{EX}rank> ?rank }} GROUP BY ?rank",
        f"SELECT * {{ {{ {RANKS} ORDER BY ?s LIMIT 9 }} }} LIMIT 50 VALUES ?k {{ 1 2 }}",
        f"{RANKS} LIMIT 0",
    ],
)
def test_a_silent_row_cap_is_found_and_paged_past(query):
    with stub_server(solved) as whole, stub_server(lambda request: solved(request, cap=5)) as capped:
        expected, found = (Endpoint(server.url).solve(query, 60) for server in (whole, capped))
    assert len(found.rows) == len(list(STORE.query(query)))
    arrange = list if "} ORDER BY" in query[-50:] else sorted
    assert (arrange(found.rows), found.cut) == (arrange(expected.rows), False)


def test_paging_stops_at_the_row_limit():
    with stub_server(lambda request: solved(request, cap=5)) as server:
        found = Endpoint(server.url).solve(RANKS, 60, row_limit=7)
    assert (len(set(found.rows)), found.cut, len(server.requests)) == (7, True, 4)


def test_a_result_shorter_than_an_earlier_one_takes_one_request():
    with stub_server(solved) as server:
        assert len(Endpoint(server.url, rows_seen=24).solve(RANKS, 60).rows) == 23
    assert len(server.requests) == 1


def test_a_server_that_will_not_sort_and_skip_in_one_query():
    def reply(request):
        is_refused = re.search(r"ORDER BY[^}]*OFFSET", query_of(request))
        return (
            (500, {}, b"Virtuoso 22023 Error SR353: Sorted TOP clause") if is_refused else solved(request, 5)
        )

    with stub_server(reply) as server:
        assert len(set(Endpoint(server.url).solve(RANKS, 60).rows)) == 23


def test_pages_that_do_not_fit_together_are_an_error():
    def renumbered(request):
        numbers = iter(range(100))
        return (
            200,
            {},
            re.sub(rb'(?<="bnode", "value": ")\w+', lambda _: b"b%d" % next(numbers), solved(request, 5)[2]),
        )

    with stub_server(renumbered) as server, pytest.raises(QueryError, match="blank nodes anew"):
        Endpoint(server.url).solve(f"SELECT ?o {{ ?s <{EX}part> ?o }}", 60)
    unskipping = stub_server(lambda request: solved(request, 5, lambda text: re.sub(r"OFFSET \d+", "", text)))
    with unskipping as server, pytest.raises(EndpointError, match="ignores OFFSET"):
        Endpoint(server.url).solve(RANKS, 60)


def test_a_busy_server_is_given_the_time_that_it_asks_for(waits):
    date = formatdate(4_000_000_000, usegmt=True)
    with scripted((429, {"Retry-After": 7}, b""), (503, {}, b"")) as server:
        assert Endpoint(server.url).solve("ASK {}", 60).truth
    assert waits == [7, 0.5]
    for after in (120, date):
        with (
            scripted((429, {"Retry-After": after}, b"")) as server,
            pytest.raises(EndpointError, match="try again in"),
        ):
            Endpoint(server.url).solve("ASK {}", 60)
        assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("reply", "error", "message"),
    [
        ((200, {"X-SQL-State": "S1TAT"}, b'{"boolean": false}'), TimeLimitError, "partial result"),
        ((206, {}, b'{"boolean": false}'), TimeLimitError, "partial result"),
        ((504, {}, b""), TimeLimitError, "its own time limit"),
        ((429, {}, b'{"exception": "Operation timed out."}'), TimeLimitError, "its own time limit"),
        ((429, {}, b""), EndpointError, "is busy"),
        ((400, {}, b"Unknown function"), QueryError, "Unknown function"),
        ((401, {}, b""), EndpointError, "TKGQA_ENDPOINT_AUTHORIZATION"),
        ((301, {"Location": "/elsewhere"}, b""), EndpointError, "moved to /elsewhere"),
        ((404, {}, b""), EndpointError, "HTTP 404"),
        ((200, {}, b"<html>"), EndpointError, "not a SPARQL result.*URL"),
        ((200, {}, BEGUN), EndpointError, "broke off in mid-reply"),
        ((200, {"Content-Length": 99}, b"{"), EndpointError, "broke off in mid-reply"),
        ((200, {}, TIMED_OUT), TimeLimitError, "its own time limit, in mid-reply"),
        ((200, {"Content-Length": 999}, TIMED_OUT), TimeLimitError, "its own time limit, in mid-reply"),
        ((403, {}, b"Please set a User-Agent"), EndpointError, "refuses the User-Agent.*ENDPOINT_CONTACT"),
        ((403, {}, b""), EndpointError, "ENDPOINT_AUTHORIZATION.*ENDPOINT_CONTACT"),
    ],
)
def test_a_failure_is_never_an_empty_result(waits, reply, error, message):
    with stub_server(lambda request: reply) as server, pytest.raises(error, match=message):
        Endpoint(server.url).solve(RANKS, 60)
    assert {request.path for request in server.requests} == {"/sparql"}


def test_a_result_past_the_memory_limit():
    with (
        stub_server(lambda request: (200, {}, bytes(129 << 20))) as server,
        pytest.raises(QueryError, match="128 MB"),
    ):
        Endpoint(server.url, limits=Limits(memory_mb=128)).solve(RANKS, 60)


@pytest.mark.parametrize("error", [TimeLimitError, CancelledError])
def test_the_connection_is_closed_at_the_time_limit_and_on_stop(error):
    stop, closed = threading.Event(), threading.Event()

    def hang(request):
        if query_of(request) == "ASK {}":
            return solved(request)
        if error is CancelledError:
            stop.set()
        if not request.rfile.read(1):
            closed.set()
        return 500, {}, b""

    with stub_server(hang) as server:
        endpoint = Endpoint(server.url)
        endpoint.solve("ASK {}", 60)
        with pytest.raises(error):
            endpoint.solve(RANKS, 600 if error is CancelledError else 2, stop=stop)
        assert closed.wait(60)


def test_what_is_refused_is_never_sent():
    beside = [
        "SELECT * FROM <URL> { ?s ?p ?o }",
        "SELECT*FROM<URL>{}",
        'ASK { ?s ?p "\\u0022 SERVICE <URL> { } ?a ?b \\u0022" }',
        'DEFINE get:soft "soft" SELECT * {}',
        "SELECT (<urn:fetch>(<URL>) AS ?page) {}",
        "DESCRIBE <URL>",
    ]
    with stub_server() as server:
        endpoint = Endpoint(server.url)
        for query in UPDATES + SERVICES + beside:
            with pytest.raises(QueryError):
                endpoint.solve(query.replace("URL", server.url), 60)
    assert server.requests == []


def test_a_name_that_not_every_server_reads_is_sent_in_full():
    with stub_server(solved) as server:
        assert Endpoint(server.url).solve("ASK { entity:Mira%20Holm ?p ?o }", 60).truth is False
    assert query_of(server.requests[0]) == "ASK { <urn:tkgqa:entity:Mira%20Holm> ?p ?o }"


def test_a_request_declares_its_prefixes_and_carries_the_credentials(monkeypatch):
    monkeypatch.setenv("TKGQA_ENDPOINT_AUTHORIZATION", "Bearer word")
    monkeypatch.setenv("TKGQA_ENDPOINT_CONTACT", "ops@example.org (days)")
    with stub_server(solved) as server:
        found = Endpoint(server.url, {"from": EX}).solve(
            'SELECT ?from { from:n1 from:rank ?r BIND("from" AS ?from) }', 60
        )
    assert found.rows == ((Literal("from"),),)
    assert server.requests[0].headers["Authorization"] == "Bearer word"
    assert server.requests[0].headers["User-Agent"].endswith(r" (ops@example.org \(days\))")
    monkeypatch.setenv("TKGQA_ENDPOINT_CONTACT", "ops@example.org\nX-Other: 1")
    with pytest.raises(InputError, match="one line"):
        Endpoint(server.url)


def test_an_endpoint_that_cannot_list_its_labels_is_not_indexed(tmp_path):
    def reply(request):
        return solved(request) if "ASK" in query_of(request) else (200, {}, TIMED_OUT)

    with stub_server(reply) as server, pytest.raises(TimeLimitError, match="list all its labels"):
        index_endpoint(server.url, tmp_path / "index", BuildOptions())


@pytest.mark.parametrize(
    "url", ["localhost:7878", "file:///graph", "http://", "http://a:b@127.0.0.1/", "http://[", "http://a:b"]
)
def test_a_bad_url(url):
    with pytest.raises(InputError, match="endpoint's URL"):
        Endpoint(url)
