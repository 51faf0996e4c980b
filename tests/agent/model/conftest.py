import pytest

from agent.agent import Agent
from agent.resources import Resources
from agent.routes.planner.route import PlannerRoute
from agent.understanding.decision import Decision
from indices.building import build_index
from tests.agent.model.clubs import FACTS, SALES
from tests.agent.model_server import model_server


class Silent(PlannerRoute):
    """A local planner that reads nothing, so that the model works alone."""

    sources = ("graph",)

    def decide(self, turn):
        return Decision("not_understood", 0.0)


@pytest.fixture
def server():
    with model_server() as server:
        yield server


@pytest.fixture(scope="session")
def clubs(make_index):
    return make_index(FACTS)


@pytest.fixture(scope="session")
def sales(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sales")
    (folder / "orders.csv").write_text(SALES, encoding="utf-8")
    return build_index([folder / "orders.csv"], folder / "index")


@pytest.fixture(scope="module")
def shared_server():
    with model_server() as server:
        yield server


@pytest.fixture
def model(shared_server):
    """The server behind `ask`. It is shared, so that an index's agent can be."""
    shared_server.requests.clear()
    return shared_server


@pytest.fixture(scope="module")
def leading(shared_server):
    """Makes an agent whose trusted model follows the script."""
    agents = {}

    def make(index, *script, **settings):
        shared_server.script[:] = script
        if (key := (index.path, *settings.items())) not in agents:
            given = shared_server.settings(llm_trust=True, llm_retries=0, as_of="2024-05-15", **settings)
            resources = Resources(index, given)
            agents[key] = Agent(resources, Silent(resources))
        return agents[key]

    return make


@pytest.fixture
def ask(leading, clubs, model):
    return lambda question, *script, index=clubs, **options: leading(index, *script).ask(question, **options)
