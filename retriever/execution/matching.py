"""The facts that fit a pattern, as stored or either way round."""

from __future__ import annotations

import numpy as np

from indices.facts.shapes import SAME_FACT
from retriever.execution.arrays import NOTHING, Ints, run_starts
from retriever.execution.resolving import relation_id
from retriever.execution.rows import HAS_START, FactRows
from retriever.execution.scope import Scope


def match(scope: Scope, subjects: Ints | None, relations: tuple[str, ...], objects: Ints | None) -> FactRows:
    store = scope.index.facts
    wanted = sorted({relation_id(scope.index, ref) for ref in relations})
    sizes = [len(terms) for terms in (subjects, objects) if terms is not None]
    if 0 in sizes:
        return FactRows(store, NOTHING, ordered=True)
    facts = FactRows(store, store.match(subjects, wanted or None, objects))
    if set(sizes) == {1} and len(wanted) == 1:
        facts.ordered = bool(HAS_START.take(facts.timing).all())
    return facts


def match_either(
    scope: Scope, subjects: Ints | None, relations: tuple[str, ...], objects: Ints | None
) -> FactRows:
    straight = match(scope, subjects, relations, objects)
    backward = match(scope, objects, relations, subjects)
    columns = FactRows(straight.table, np.concatenate([straight.at, backward.at])).columns()
    turned = np.arange(len(columns["row"])) >= len(straight)
    columns |= {
        "either": np.ones(len(turned), np.bool_),
        "turned": turned,
        "twin": columns["row"].copy(),
        "subject": np.where(turned, columns["object"], columns["subject"]),
        "object": np.where(turned, columns["subject"], columns["object"]),
    }
    facts = FactRows.of(columns)
    if not len(straight) or not len(backward):
        return facts
    kept, repeated = _stored_both_ways(facts)
    columns["twin"][kept] = columns["row"][repeated]
    once = np.ones(len(facts), np.bool_)
    once[repeated] = False
    return facts[once]


def _stored_both_ways(facts: FactRows) -> tuple[Ints, Ints]:
    """Pairs the n-th straight fact with the n-th turned one among those that look the same."""
    keys = [getattr(facts, name) for name in SAME_FACT]
    order = np.lexsort((facts.id, facts.turned, *keys))
    turned = facts.turned[order]
    new = run_starts(*(key[order] for key in keys))
    group = new.cumsum() - 1
    straight = np.bincount(group, ~turned).astype(np.int64)[group]
    rank = np.arange(len(order)) - np.flatnonzero(new)[group]
    repeated = np.flatnonzero(turned & (rank < 2 * straight))
    return order[repeated - straight[repeated]], order[repeated]
