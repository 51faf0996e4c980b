"""What an answer from Wikibase's statements says of their units and calendars, and what it refuses."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from indices.rdf.wikibase import JULIAN_QUALIFIER, STATED_QUALIFIER, UNIT_QUALIFIER
from indices.terms import TermKind
from indices.text import loose
from retriever.execution.caveats import UnusableColumnError
from retriever.execution.doubts import relations_in
from retriever.plan import expressions as e
from retriever.plan import nodes as n
from retriever.plan import rows as r
from retriever.plan.walk import walk
from retriever.result import Evidence, Result

if TYPE_CHECKING:
    from indices.index import Index
    from retriever.execution.evaluator import Evaluator
    from retriever.graph import Graph, Session

_SHOWN = 3


def check_units(graph: Index | Graph, plan: n.Plan, units_of: Callable[[n.Facts], Iterable[str]]) -> None:
    """Raises if the plan adds or compares amounts in several units, as those of money may be."""
    for together in _computed_together(graph, plan):
        if len(units := sorted({unit for facts in together for unit in units_of(facts)})) > 1:
            one, other = (unit or "no unit" for unit in units[:2])
            raise UnusableColumnError(
                f"Some of these amounts are in {one} and some in {other}, "
                "so they cannot be added or compared."
            )


def stored_units(evaluator: Evaluator, plan: n.Facts) -> set[str]:
    index, rows = evaluator.scope.index, evaluator.facts(plan).row
    rows = rows[index.terms.kinds[index.facts.take("object", rows)] == TermKind.NUMBER]
    positions, texts = index.facts.qualifier_table()
    return {json.loads(texts[at]).get(UNIT_QUALIFIER, "") for at in np.unique(positions[rows]).tolist()}


def _computed_together(graph: Index | Graph, plan: n.Plan) -> Iterator[Sequence[n.Facts]]:
    nodes = list(walk(plan))
    columns = {loose(node.name.rpartition(".")[2]) for node in nodes if isinstance(node, e.Column)}
    for node in nodes:
        if isinstance(node, n.Where | n.Compare):
            yield [facts for part in walk(node) for facts in _computed(part)]
        elif isinstance(node, r.FactScan) and "number" in columns and UNIT_QUALIFIER not in columns:
            yield [node.facts]
        elif isinstance(node, r.Members):
            refs = map(graph.relations.ref, range(len(graph.relations)))
            members = n.OfType(node.type)
            for ref in refs:
                if loose(ref) in columns:
                    yield [n.Match(members, (ref,), None)]
        else:
            yield _computed(node)


def _computed(node: n.Plan) -> list[n.Facts]:
    """The facts whose numbers the node itself adds or compares."""
    match node:
        case (
            n.Aggregate(_, facts)
            | n.Extreme("highest" | "lowest", facts)
            | n.Group(facts, _, "sum" | "average")
            | n.Where(facts, _, n.Number())
        ):
            return [facts]
    return []


def may_be_so(graph: Index | Graph, session: Session, plan: n.Plan) -> bool:
    """Whether the plan finds no such fact, where the subject has an unknown value that may be that object."""
    if not isinstance(plan, n.Exists):
        return False
    values: list[n.Terms] = [
        n.Ends("object", replace(node, object=None))
        for node in walk(plan)
        if isinstance(node, n.Match) and node.subject and node.object
    ]
    layouts = (graph.rdf.layout(relation) for own in values for relation in relations_in(graph, own))
    if not any(layout and layout.unknown for layout in layouts) or session.size(plan.items):
        return False
    return any(session.size(own) > len(session.answers(own)) for own in values)


def undecided(reading: str) -> Result:
    return Result([], [], [], None, [], 0, unknown_values(1), reading)


def unknown_values(count: int) -> list[str]:
    values = "a value" if count == 1 else f"{count:,} values"
    return [f"the source records {values} as unknown"] * (count > 0)


def unit_note(relation: str, unit: str, is_converted: bool) -> str:
    return f"the unit of {relation} is {unit}{', converted where the source has another' * is_converted}"


def julian_note(dates: Sequence[str] = ()) -> str:
    listed = ", ".join([*dates[:_SHOWN], *["and others"] * (len(dates) > _SHOWN)]) or "some"
    return f"dates are in the Gregorian calendar, and the source has {listed} in the Julian"


def cited_notes(evidence: Sequence[Evidence]) -> list[str]:
    measured: dict[str, list[dict[str, str]]] = {}
    for fact in evidence:
        if UNIT_QUALIFIER in fact.qualifiers:
            measured.setdefault(fact.relation, []).append(fact.qualifiers)
    notes = [
        unit_note(
            relation,
            " or ".join(dict.fromkeys(own[UNIT_QUALIFIER] for own in amounts)),
            any(STATED_QUALIFIER in own for own in amounts),
        )
        for relation, amounts in measured.items()
    ]
    julian = [fact.qualifiers[JULIAN_QUALIFIER] for fact in evidence if JULIAN_QUALIFIER in fact.qualifiers]
    return notes + [julian_note(list(dict.fromkeys(julian)))] * bool(julian)
