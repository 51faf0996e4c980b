import pytest

from tests.agent.scripted import FACTS, scripted_agent


@pytest.fixture(scope="session")
def guild_index(make_index):
    return make_index(FACTS)


@pytest.fixture
def guild_agent(guild_index, tmp_path):
    return scripted_agent(guild_index, home=tmp_path)
