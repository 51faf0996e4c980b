"""From the names in a plan to ids, or to a message that says what could have been meant."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from rapidfuzz import fuzz, process

from indices.errors import InputError
from indices.terms import TermKind
from indices.text import fold, relation_words
from retriever.execution.arrays import Ints
from retriever.plan.syntax import quote

if TYPE_CHECKING:
    from indices.index import Index
    from retriever.graph import Graph

_SUGGESTED = 5
_LISTED = 20
_COMPARED = 100


def term_ids(index: Index | Graph, ref: str) -> Ints:
    """An entity and a value that are spelled alike are both meant; two entities are not."""
    found = sorted(index.terms.find(ref))
    if not found:
        near = _nearest(fold(ref), index.names.folded, cutoff=65)
        refs = [index.terms.ref(int(index.names.term[entry])) for entry in near]
        raise InputError(f"Nothing in the graph is named {_shown(ref)}.{_suggestion(refs)}")
    if len(found) > 1:
        entities = [term for term in found if index.terms.kind(term) in (TermKind.ENTITY, TermKind.EVENT)]
        if len(entities) > 1:
            keys = ", ".join(_shown(index.terms.key(term)) for term in entities[:_LISTED])
            raise InputError(
                f"{len(entities)} entities are named {_shown(ref)}. "
                f"Use one of their ids: {keys}{', ...' * (len(entities) > _LISTED)}"
            )
    return np.array(found)


def relation_id(index: Index | Graph, ref: str) -> int:
    relations = index.relations
    found = relations.find(ref)
    if found is None:
        words = [relation_words(relations.name(relation)) for relation in range(len(relations))]
        refs = [relations.ref(relation) for relation in _nearest(relation_words(ref), words, cutoff=0)]
        raise InputError(f"The graph has no relation {_shown(ref)}.{_suggestion(refs)}")
    return found


def _nearest(text: str, choices: Sequence[str], cutoff: int) -> list[int]:
    found = process.extract(
        text[:_COMPARED], choices, scorer=fuzz.WRatio, limit=_SUGGESTED, score_cutoff=cutoff
    )
    return [position for _, _, position in found]


def _suggestion(refs: list[str]) -> str:
    return f" The nearest: {', '.join(map(_shown, dict.fromkeys(refs)))}" if refs else ""


def _shown(name: str) -> str:
    return quote(name[: 2 * _COMPARED] + "..." * (len(name) > 2 * _COMPARED))
