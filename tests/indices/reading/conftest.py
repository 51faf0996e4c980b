import pytest

from indices.facts.timing import Timing
from indices.options import BuildOptions
from indices.progress import silent
from indices.sourcing import read_sources
from indices.time.value import Precision, Time
from indices.updating.flattening import flattened


def read_graph(inputs, options):
    """The facts that the inputs state or, if they are tables, those of their cells."""
    content = read_sources(inputs, options, silent)
    return content.facts or flattened(content.tables, options, content.labels, silent)


@pytest.fixture
def read(tmp_path):
    """Reads files, given as text or bytes, as far as the content of a segment."""

    def read_files(*contents, name="facts.csv", labels=None, **options):
        paths = [tmp_path / f"{number or ''}{name}" for number in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        if labels is not None:
            options["labels"] = tmp_path / "labels.txt"
            options["labels"].write_text(labels, encoding="utf-8")
        return read_graph(paths, BuildOptions(**options))

    return read_files


def described(graph):
    """Each fact as `subject|relation|object`, and then its timing and times if it has any."""
    found = []
    for values in zip(*graph.facts.values(), strict=True):
        fact = dict(zip(graph.facts, map(int, values), strict=True))
        triple = (
            graph.terms[fact["subject"]],
            graph.relations[fact["relation"]],
            graph.terms[fact["object"]],
        )
        words = ["|".join(part.name for part in triple)]
        if fact["timing"] != Timing.UNDATED:
            words.append(Timing(fact["timing"]).name.lower())
        if fact["timing"] not in (Timing.UNDATED, Timing.UNKNOWN_START_ONGOING):
            ends = (Time(fact[end], Precision(fact[f"{end}_precision"])) for end in ("start", "end"))
            words += dict.fromkeys(map(str, ends))
        found.append(" ".join(words))
    return found


@pytest.fixture
def facts(read):
    return lambda *contents, **options: described(read(*contents, **options))
