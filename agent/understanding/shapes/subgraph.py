"""A question's subgraph: two hops around the entities that the linker found, by relations that suit it."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from agent.understanding.hearing import Heard
from indices.encoder import Vectors
from indices.index import Index
from indices.storage.arrays import Array
from indices.terms import TermKind

NODES, RELATIONS, FEATURES = 64, 12, 5
_ANCHORS, _FANOUT = 4, 200


class Subgraph(NamedTuple):
    terms: Array
    features: Vectors  # (NODES, FEATURES)
    edges: Array  # (edges, 3): positions of the relation, the subject and the object
    relations: Array  # (RELATIONS, d): the vectors of their names, and zeros

    @classmethod
    def empty(cls, dimension: int) -> Subgraph:
        features, relations = (
            np.zeros((NODES, FEATURES), np.float32),
            np.zeros((RELATIONS, dimension), np.float16),
        )
        return cls(np.empty(0, np.int64), features, np.empty((0, 3), np.int16), relations)

    def adjacency(self) -> Vectors:
        """(2 RELATIONS, NODES, NODES): each relation both ways, with every node's row summing to 1 or 0."""
        links, (relation, subject, object_) = np.zeros((RELATIONS, 2, NODES, NODES), np.float32), self.edges.T
        links[relation, 0, object_, subject] = links[relation, 1, subject, object_] = 1
        return np.asarray(links / np.maximum(links.sum(-1, keepdims=True), 1)).reshape(-1, NODES, NODES)


def subgraph(index: Index, heard: Heard) -> Subgraph:
    """A node is kept for the weight that reaches it from the anchors, along relations that suit the words."""
    facts, vectors = index.facts, index.profile.relation_vectors
    states = heard.states.astype(np.float32)
    suits = np.exp(8 * (vectors @ (states / np.linalg.norm(states, axis=1, keepdims=True)).T).max(axis=1))
    found = Subgraph.empty(vectors.shape[1])
    if not (anchors := (heard.whole or heard.terms.tolist())[:_ANCHORS]):
        return found
    near = [_spread(index, {anchor: 1.0}, suits) for anchor in anchors]
    far = [_spread(index, dict(sorted(own.items(), key=lambda item: -item[1])[:8]), suits) for own in near]
    weights = dict.fromkeys(anchors, 1e9)
    for own in (*near, *far):
        for term, weight in own.items():
            weights[term] = weights.get(term, 0) + weight**0.5
    terms = np.sort(sorted(weights, key=lambda term: -weights[term])[:NODES])
    rows = facts.match(terms, None, terms)
    relations = np.unique(facts.relation[rows])
    relations = np.sort(relations[np.argsort(-suits[relations])[:RELATIONS]])
    rows = rows[np.isin(facts.relation[rows], relations)]
    ends = (terms.searchsorted(column[rows]) for column in (facts.subject, facts.object))
    edges = np.unique(np.stack([relations.searchsorted(facts.relation[rows]), *ends], axis=1), axis=0)
    for at, term in enumerate(terms.tolist()):
        counts = [sum(term in own for own in reached) / 2 for reached in (near, far)]
        found.features[at] = 1, term in anchors, *counts, min(weights[term], 2)
    found.relations[: len(relations)] = vectors[relations]
    return found._replace(terms=terms, edges=edges.astype(np.int16))


def _spread(index: Index, sources: dict[int, float], suits: Vectors) -> dict[int, float]:
    """The weights one hop on, of which the best is 1."""
    facts, reached = index.facts, dict[int, float]()
    for source, weight in sources.items():
        own = np.array([source])
        for rows, ends in (
            (facts.match(own, None, None), facts.object),
            (facts.match(None, None, own), facts.subject),
        ):
            rows = rows[np.argsort(-suits[facts.relation[rows]], kind="stable")[:_FANOUT]]
            rows = rows[index.terms.kinds[ends[rows]] <= TermKind.EVENT]
            for term, suit in zip(ends[rows].tolist(), suits[facts.relation[rows]].tolist(), strict=True):
                reached[term] = max(reached.get(term, 0), weight * suit)
    best = max(reached.values(), default=1)
    return {term: weight / best for term, weight in reached.items()}
