"""What the page shows of an index beside its answers: the schema, kinds, names and the facts about one."""

from __future__ import annotations

import threading
import tomllib
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

from agent.resources import Resources
from indices.errors import InputError
from indices.index import Index
from indices.tables.database import STORED, written_name
from indices.tables.describing import describe
from indices.tables.encoding import ROW
from indices.tables.sql import identifier
from indices.tables.stored import StoredTable
from indices.text import fold, relation_words
from indices.time.value import Time
from retriever.plan import nodes as n

_SAMPLE_ROWS = 5
_LONGEST_CELL = 200
_KINDS, _EXAMPLES = 20, 3
_COMPLETIONS = 8
_LONGEST_NAME_IN_WORDS = 4
_MOST_FACTS = 200
_MOST_NAMESAKES = 5


def schema_of(index: Index) -> dict[str, Any]:
    return {"tables": [_reading(index, table) for table in index.tables], "stated": _stated(index)}


def _reading(index: Index, table: StoredTable) -> dict[str, Any]:
    names = [column.name for column in table.meaning.columns]
    cells = ", ".join(f"left({identifier(written_name(name))}, {_LONGEST_CELL})" for name in names)
    with index.tables.cursor() as cursor:
        query = f"SELECT {cells} FROM {STORED}.{identifier(table.name)} ORDER BY {ROW} LIMIT {_SAMPLE_ROWS}"
        rows = cursor.execute(query).fetchall()
    doubts = {name: own.ambiguity for name, own in zip(names, table.encodings, strict=True) if own.ambiguity}
    return table.meaning.model_dump(mode="json") | {
        "rows": table.rows,
        "description": describe(table)[: -len(table.notes) or None],
        "warnings": table.notes,
        "ambiguous": doubts,
        "first_rows": rows,
    }


def _stated(index: Index) -> dict[str, Any]:
    """What the schema file of the sources says, if they have one."""
    for origin in index.manifest.sources:
        with suppress(KeyError, OSError, ValueError):
            return tomllib.loads(Path(origin.options["schema"]).read_text(encoding="utf-8-sig"))
    return {}


def kinds_of(resources: Resources) -> list[dict[str, Any]]:
    """The best founded kinds of things. Tables say theirs themselves."""
    index, found = resources.index, dict[str, dict[str, Any]]()
    for kind in index.kinds.all if resources.has_own_facts and not index.endpoint else ():
        examples = list(map(index.terms.name, kind.members[:_EXAMPLES].tolist()))
        found.setdefault(kind.noun, {"noun": kind.noun, "things": len(kind.members), "examples": examples})
    return list(found.values())[:_KINDS]


def completions(resources: Resources, text: str) -> list[dict[str, Any]]:
    """Names that begin as `text` ends. Each says how many of its last `words` it stands for."""
    words, found = text.split(), dict[str, dict[str, Any]]()
    for count in range(min(len(words), _LONGEST_NAME_IN_WORDS), 0, -1):
        if len(start := fold(" ".join(words[-count:]))) > 1:
            for name, kind in islice(_names(resources, start), _COMPLETIONS):
                found.setdefault(name, {"name": name, "kind": kind, "words": count})
    return list(found.values())[:_COMPLETIONS]


def _names(resources: Resources, start: str) -> chain[tuple[str, str]]:
    """Those with a word that begins so: first headings, then cells, then the names of a graph."""
    index, graph, sought = resources.index, resources.graph, f" {start}"
    headings = [(table.name, "table") for table in index.tables]
    headings += [(own.name, "column") for table in index.tables for own in table.meaning.columns]
    cells = resources.cells.starting(start, _COMPLETIONS) if resources.has_tables else []
    entries: Any = ()
    if resources.has_own_facts:
        headings += [(graph.relations.name(own), "relation") for own in graph.profile.by_size]
        folded = enumerate(graph.names.folded)
        entries = (at for at, name in folded if sought in name or name.startswith(start))
    return chain(
        (own for own in headings if sought in f" {fold(own[0])} {relation_words(own[0])}"),
        cells,
        ((graph.names.spelling(at), "name") for at in entries),
    )


def facts_about(resources: Resources, name: str, now: Time, stop: threading.Event) -> list[dict[str, Any]]:
    """For each thing of that name or id, the first of its facts. Tables are seen as a graph for this."""
    graph, found = resources.graph, []
    if not (terms := graph.terms.find(name)):
        raise InputError(f"The data has nothing named {name!r:.80}.")
    session = graph.session(now, resources.settings.time_limit, stop)
    for term in list(terms)[:_MOST_NAMESAKES]:
        thing = n.Term(graph.terms.ref(term))
        result = session.run(
            n.FactSet("or", (n.Match(thing, (), None), n.Match(None, (), thing))), _MOST_FACTS
        )
        about = {"id": graph.terms.key(term), "name": graph.terms.name(term), "things": len(terms)}
        found.append(about | {"facts": result.evidence, "facts_total": result.evidence_total})
    return found
