import pytest

from retriever.linking.lookup import look_up
from retriever.local import LocalGraph


@pytest.fixture(scope="module")
def graph(make_index):
    rows = [("Ada Voss", "leads", "Harbour Guild"), ("Ben Voss", "visited", "Ministry of Defence")]
    return LocalGraph(make_index([*rows, ("Ben Voss", "visited", "김민준")]))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("ADA VOSS", ["Ada Voss"]),
        ("voss", ["Ben Voss", "Ada Voss"]),
        ("harbor gild", ["Harbour Guild"]),
        ("defense department", ["Ministry of Defence"]),
        ("김민준", ["김민준"]),
        ("Zxqwv", []),
        ("?!", []),
    ],
)
def test_names_are_found_best_first(graph, text, names):
    assert [found.name for found in look_up(graph, text, max(len(names), 1))] == names
