import pytest

from agent.agent import Agent
from agent.resources import Resources
from tests.agent.model_server import model_server


@pytest.fixture(scope="session")
def planner(ports):
    return Agent.open(ports.path)._routes.planner


@pytest.fixture
def server():
    with model_server() as running:
        yield running


@pytest.fixture
def reading(ports, planner, server):
    """Makes an agent whose model follows the script."""

    def make(*script, routes="read", **settings):
        server.script[:] = script
        return Agent(Resources(ports, server.settings(routes=routes, llm_retries=0, **settings)), planner)

    return make
