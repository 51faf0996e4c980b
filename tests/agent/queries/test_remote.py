import pytest

from agent.agent import Agent
from tests.agent.queries.studio import DIRECTOR, QUERY
from tests.retriever.remote.oxigraph import oxigraph_serving
from tests.tkgqa.conftest import cli

__all__ = ["cli"]


@pytest.fixture(scope="module")
def endpoint(studio, tmp_path_factory):
    Agent.open(studio.path).export(file := tmp_path_factory.mktemp("endpoint") / "studio.nt")
    with oxigraph_serving(file) as url:
        yield url


def test_the_route_runs_on_an_endpoint(cli, endpoint, server, tmp_path):
    assert cli("index", "--endpoint", endpoint, "--out", tmp_path / "remote").code == 0
    flags = ("--route", "sparql", "--llm-url", server.url, "--json")
    for writer, drafts in [
        ("chat-sparql", ["DELETE WHERE { ?s ?p ?o }", QUERY.replace("directed", "made"), QUERY]),
        ("chat-form", [f"(JOIN (R [{name}]) [Amber Harbour])" for name in ("director", "directed by")]),
    ]:
        server.script[:] = drafts
        answer = cli("ask", tmp_path / "remote", DIRECTOR, "--sparql-writer", writer, *flags).json
        assert (answer["route"], answer["answers"]) == ("sparql", ["Ada Voss"])
