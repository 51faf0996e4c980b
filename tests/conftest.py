import csv
import textwrap

import pytest

from indices.building import BuildOptions, build_index
from indices.groups.embedding import embed_facts
from tests.agent.reader.ports import FACTS
from tests.indices.rdf.turtle import with_prefixes


@pytest.fixture(scope="session", autouse=True)
def _own_home(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TKGQA_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(scope="session")
def rdf_index(tmp_path_factory):
    """Builds an index from Turtle, in which `:` and the usual prefixes need no declaration."""

    def make(turtle, name="graph.ttl", **options):
        folder = tmp_path_factory.mktemp("rdf")
        (folder / name).write_text(with_prefixes(turtle), encoding="utf-8")
        return build_index([folder / name], folder / "index", BuildOptions(**options))

    return make


@pytest.fixture(scope="session")
def make_index(tmp_path_factory):
    """Builds an index from a file's text, or from rows of subject, relation, object, start and end.

    A row of four is a point event and a row of three is undated. `labels` may be text or rows too.
    """

    def write(path, content):
        with path.open("w", encoding="utf-8", newline="") as file:
            if isinstance(content, str):
                file.write(textwrap.dedent(content).lstrip("\n"))
            else:
                csv.writer(file).writerows(content)
        return path

    def make(content, **options):
        folder = tmp_path_factory.mktemp("index")
        if not isinstance(content, str):
            rows = [[*row, *(row[3:] if len(row) == 4 else ["", ""])][:5] for row in content]
            header = ["subject", "relation", "object", "start", "end"]
            content = rows if options.get("header") is False else [header, *rows]
        if isinstance(options.get("labels"), str | list):
            options["labels"] = write(folder / "labels.csv", options["labels"])
        return build_index([write(folder / "facts.csv", content)], folder / "index", BuildOptions(**options))

    return make


@pytest.fixture(scope="session")
def embedded(make_index, tmp_path_factory):
    """As `make_index`, with the facts embedded."""
    return lambda content, **options: embed_facts(
        make_index(content, **options), tmp_path_factory.mktemp("work"), "cpu"
    )


@pytest.fixture(scope="session")
def ports(embedded):
    return embedded(FACTS)
