"""The claims of a graph: its plain triples, and its statements about triples in each known form."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from indices.rdf.iris import RDF, TK, WIKIBASE, wikibase_property
from indices.rdf.layout import Link
from indices.rdf.naming import ALIASES, LABELS
from indices.rdf.triples import Triple, Triples

RANK, DEPRECATED = f"{WIKIBASE}rank", f"{WIKIBASE}DeprecatedRank"
PRECISION = f"{WIKIBASE}timePrecision"
REIFIES = f"{RDF}reifies"
PARTS: dict[Link, tuple[str, str, str]] = {
    "reified": (f"{RDF}subject", f"{RDF}predicate", f"{RDF}object"),
    "exported": (f"{TK}subject", f"{TK}relation", f"{TK}object"),
}
MARKS = (f"{RDF}subject", REIFIES, RANK, PRECISION, f"{WIKIBASE}quantityAmount", f"{WIKIBASE}geoLatitude")
"""A node with one of these describes a fact or a value, and is not a thing of the graph."""
QUALIFIER = f"{TK}qualifier:"
_EXPORTED_NODES = (f"{TK}fact:", f"{TK}time:")


class Claim(NamedTuple):
    """`origin` is the triple that tells where the claim stands, and `node` its statement."""

    triple: Triple
    link: Link
    node: str | None
    origin: Triple


def is_exported(triple: Triple) -> bool:
    return triple.subject.startswith(_EXPORTED_NODES)


def is_structure(predicate: str) -> bool:
    """Whether a predicate's triples are never facts."""
    wikibase = wikibase_property(predicate)
    return (
        predicate in (*LABELS, *ALIASES, *PARTS["reified"], REIFIES)
        or (
            predicate.startswith((WIKIBASE, TK))
            and not predicate.startswith((f"{TK}relation:", f"{TK}base/"))
        )
        or (wikibase is not None and wikibase[1] != "direct/")
    )


class Claims:
    """`by_relation` holds the claims in the order of the source. A triple with a statement counts once."""

    def __init__(self, triples: Triples) -> None:
        self._triples = triples
        self.deprecated: set[str] = set()
        stated = [claim for claim in self._stated() if claim.triple.predicate not in (*LABELS, *ALIASES)]
        exported = {claim.triple.predicate for claim in stated if claim.link == "exported"}
        nodes = {claim.node for claim in stated} | {
            t.subject for m in MARKS for t in triples.using.get(m, ())
        }
        # An export states all the facts of a relation, beside whatever its source said of them.
        claims = [c for c in stated if c.link == "exported" or c.triple.predicate not in exported]
        covered = {claim.triple for claim in claims}
        self.shadowed: set[str] = set()
        for predicate, using in triples.using.items():
            for triple in () if is_structure(predicate) else using:
                if triple.subject in nodes or is_exported(triple):
                    self.shadowed.add(predicate)
                elif triple not in covered:
                    claims.append(Claim(triple, "plain", None, triple))
        order = {triple: at for at, triple in enumerate(triples)}
        self.by_relation: dict[str, list[Claim]] = {}
        for claim in sorted(claims, key=lambda claim: order[claim.origin]):
            self.by_relation.setdefault(claim.triple.predicate, []).append(claim)

    def _stated(self) -> Iterator[Claim]:
        triples = self._triples
        for link, (subject, predicate, object_) in PARTS.items():
            for origin in triples.using.get(subject, ()):
                node = origin.subject
                for relation in triples.values(node, predicate):
                    for value in triples.values(node, object_):
                        if isinstance(origin.object, str) and isinstance(relation, str):
                            yield Claim(Triple(origin.object, relation, value), link, node, origin)
        for origin in triples.using.get(REIFIES, ()):
            if isinstance(origin.object, Triple):
                yield Claim(origin.object, "annotated", origin.subject, origin)
        for predicate, using in triples.using.items():
            if (wikibase := wikibase_property(predicate)) and not wikibase[1]:
                yield from self._wikibase(wikibase[0], wikibase[2], using)

    def _wikibase(self, site: str, id: str, links: list[Triple]) -> Iterator[Claim]:
        direct = f"{site}prop/direct/{id}"
        for origin in links:
            if DEPRECATED in self._triples.values(origin.object, RANK):
                self.deprecated.add(direct)
                continue
            for value in self._triples.values(origin.object, f"{site}prop/statement/{id}"):
                yield Claim(Triple(origin.subject, direct, value), "wikibase", str(origin.object), origin)


def value_predicate(predicate: str) -> str | None:
    """Wikibase's way from a statement to the node that describes a qualifier's or its own value."""
    wikibase = wikibase_property(predicate)
    if wikibase is None:
        return None
    site, kind, id = wikibase
    return f"{site}prop/{'qualifier' if kind == 'qualifier/' else 'statement'}/value/{id}"
