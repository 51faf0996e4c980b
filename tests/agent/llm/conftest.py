import pytest

from tests.agent.model_server import model_server


@pytest.fixture
def server():
    with model_server() as server:
        yield server
