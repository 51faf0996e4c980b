import pytest

from indices.building import BuildOptions, build_index
from tests.indices.rdf.turtle import with_prefixes
from tests.indices.reading.conftest import facts, read

__all__ = ["facts", "read"]


@pytest.fixture
def turtle(facts):
    return lambda text, **options: facts(with_prefixes(text), name="graph.ttl", **options)


@pytest.fixture
def content(read):
    return lambda text, **options: read(with_prefixes(text), name="graph.ttl", **options)


@pytest.fixture
def rdf_and_table(tmp_path):
    def build(graph, table, **options):
        files = {tmp_path / "graph.ttl": with_prefixes(graph), tmp_path / "facts.csv": table}
        for path, text in files.items():
            path.write_text(text, encoding="utf-8")
        return build_index(list(files), tmp_path / "both", BuildOptions(**options))

    return build
