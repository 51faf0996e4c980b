import textwrap

import pytest

from agent.agent import Agent
from indices.building import BuildOptions, build_index
from tests.retriever.relational.shop import SHOP


@pytest.fixture(scope="session")
def tables(tmp_path_factory):
    """An agent over CSV files, each given as its name and text."""

    def make(**files):
        folder = tmp_path_factory.mktemp("tables")
        (folder / "data").mkdir()
        for name, text in files.items():
            (folder / "data" / f"{name}.csv").write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        build_index([folder / "data"], folder / "index", BuildOptions())
        return Agent.open(folder / "index", as_of="2024-06-30")

    return make


@pytest.fixture(scope="session")
def shop(tables):
    return tables(**SHOP)
