import pytest

from agent.agent import Agent
from agent.resources import Resources
from tests.agent.model_server import model_server
from tests.agent.queries.studio import FACTS, LABELS


@pytest.fixture(scope="session")
def studio(make_index):
    return make_index(FACTS, labels=LABELS)


@pytest.fixture(scope="session")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture(scope="session")
def planner(studio):
    return Agent.open(studio.path)._routes.planner


@pytest.fixture
def server():
    with model_server() as running:
        yield running


@pytest.fixture
def writing(studio, planner, server, home):
    """Makes an agent whose model follows the script."""

    def make(*script, routes="sparql", **settings):
        server.script[:] = script
        return Agent(
            Resources(studio, server.settings(routes=routes, llm_retries=0, home=home, **settings)), planner
        )

    return make
