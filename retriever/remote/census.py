"""What an endpoint counts of a relation that is too large to read."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from random import Random

from indices.rdf.dating import DatedEnds
from indices.rdf.iris import is_iri
from indices.rdf.outline import Census
from indices.rdf.triples import Node, is_blank
from indices.storage.segments import LONGEST_NAMED_TEXT
from retriever.remote.forms import Form, Select

_DRAWN = 20
_IS_TEXT = '(LANG(?o) != "" || DATATYPE(?o) = xsd:string)'
_IS_NAMED = f"FILTER(!isLiteral(?o) || ({_IS_TEXT} && STRLEN(STR(?o)) <= {LONGEST_NAMED_TEXT}))"


def census_of(select: Select, forms: Sequence[Form], times: Sequence[str]) -> Census:
    """`times` are the predicates that date the node they are said of."""
    pattern = " UNION ".join(f"{{ {form.pattern} }}" for form in forms)

    def count(what: str, condition: str = "") -> int:
        rows = select(f"SELECT (COUNT({what}) AS ?n) {{ {pattern} {condition} }}")
        return int(rows[0][0].value) if rows else 0

    def each(end: str, condition: str = "") -> dict[Node, int]:
        rows = select(f"SELECT {end} (COUNT(*) AS ?n) {{ {pattern} {condition} }} GROUP BY {end}")
        return {node: int(facts.value) for node, facts in rows if node is not None}

    def dated(end: str) -> int:
        if not times or any(form.link != "plain" for form in forms):
            return 0
        return count("*", f"FILTER({' || '.join(f'EXISTS {{ {end} <{time}> ?t }}' for time in times)})")

    subjects, objects = each("?s"), each("?o", _IS_NAMED)
    facts = sum(subjects.values())
    ends = DatedEnds(facts, dated("?s"), dated("?o"))
    return Census(
        facts,
        len(subjects),
        count("DISTINCT ?o"),
        (subjects, objects),
        ends,
        (_drawn(subjects), _drawn(objects)),
    )


def _drawn(counts: Mapping[Node, int]) -> list[str]:
    """A query cannot name a blank node."""
    nodes = sorted(node for node in counts if isinstance(node, str) and not is_blank(node))
    drawn = Random(0).choices(nodes, [counts[node] for node in nodes], k=_DRAWN) if nodes else []
    return list(filter(is_iri, drawn))
