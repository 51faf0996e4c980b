"""The claims of a graph: its plain triples, and its statements about triples in each known form."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import NamedTuple

from indices.rdf.iris import RDF, TK, WIKIBASE, wikibase_property
from indices.rdf.layout import Link
from indices.rdf.naming import ALIASES, LABELS
from indices.rdf.triples import Literal, Triple, Triples
from indices.rdf.values import value_of
from indices.rdf.wikibase import AMOUNT, DEPRECATED, PRECISION, PREFERRED, RANK, is_unknown, quantity

REIFIES = f"{RDF}reifies"
PARTS: dict[Link, tuple[str, str, str]] = {
    "reified": (f"{RDF}subject", f"{RDF}predicate", f"{RDF}object"),
    "exported": (f"{TK}subject", f"{TK}relation", f"{TK}object"),
}
MARKS = (f"{RDF}subject", REIFIES, RANK, PRECISION, AMOUNT, f"{WIKIBASE}geoLatitude")
"""A node with one of these describes a fact or a value, and is not a thing of the graph."""
QUALIFIER = f"{TK}qualifier:"
_EXPORTED_NODES = (f"{TK}fact:", f"{TK}time:")


class Claim(NamedTuple):
    """`origin` is the triple that tells where the claim stands, and `node` its statement."""

    triple: Triple
    link: Link
    node: str | None
    origin: Triple
    written: Triple | None = None
    """The triple as the source has it, if `triple` has its amount in another unit."""
    outranked: bool = False
    """Whether Wikibase prefers another statement of the subject and property."""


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


def _by_value(triple: Triple) -> Hashable:
    return triple[:2], value_of(triple.object) if isinstance(triple.object, Literal) else triple.object


class Claims:
    """`by_relation` holds the claims in the order of the source. A triple with a statement counts once."""

    def __init__(self, triples: Triples) -> None:
        self._triples = triples
        self.deprecated: set[str] = set()
        self.normalised: set[str] = set()
        stated = [claim for claim in self._stated() if claim.triple.predicate not in (*LABELS, *ALIASES)]
        exported = {claim.triple.predicate for claim in stated if claim.link == "exported"}
        nodes = {claim.node for claim in stated} | {
            t.subject for m in MARKS for t in triples.using.get(m, ())
        }
        # An export states all the facts of a relation, beside whatever its source said of them.
        claims = [c for c in stated if c.link == "exported" or c.triple.predicate not in exported]
        covered = {claim.triple for claim in claims} | {claim.written for claim in stated if claim.written}
        covered |= {claim.triple for claim in stated if claim.outranked}
        # An export spells a number in its own way.
        restated = {_by_value(claim.triple) for claim in claims if claim.link == "exported"}
        # An unknown value is one node in its statement, and another in its plain triple.
        self._sourced = {claim.triple: claim.node for claim in stated if claim.link == "wikibase"}
        with_statements = {triple[:2] for triple in self._sourced}
        self.shadowed: set[str] = set()
        self.plain: dict[str, list[Triple]] = {}
        for predicate, using in triples.using.items():
            for triple in () if is_structure(predicate) else using:
                if triple.subject in nodes or is_exported(triple):
                    self.shadowed.add(predicate)
                    continue
                self.plain.setdefault(predicate, []).append(triple)
                if predicate in exported and _by_value(triple) in restated:
                    continue
                if triple not in covered and not (
                    is_unknown(triple.object) and triple[:2] in with_statements
                ):
                    claims.append(Claim(triple, "plain", None, triple))
        order = {triple: at for at, triple in enumerate(triples)}
        self.by_relation: dict[str, list[Claim]] = {}
        for claim in sorted(claims, key=lambda claim: order[claim.origin]):
            self.by_relation.setdefault(claim.triple.predicate, []).append(claim)

    def statement_of(self, claim: Claim) -> str | None:
        """For a claim of an export, Wikibase's own statement of it, if that is in the graph too."""
        return self._sourced.get(claim.triple, claim.node) if claim.link == "exported" else claim.node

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
        """Amounts are normalised only if they have several units, since a question would use their one."""
        triples, direct = self._triples, f"{site}prop/direct/{id}"
        ranks = {origin: triples.value(origin.object, RANK) for origin in links}
        if DEPRECATED in ranks.values():
            self.deprecated.add(direct)
        links = [origin for origin in links if ranks[origin] != DEPRECATED]
        with_preferred = {origin.subject for origin in links if ranks[origin] == PREFERRED}
        if len({own.unit for origin in links if (own := quantity(triples, origin.object, direct))}) > 1:
            self.normalised.add(direct)
        for origin in links:
            outranked = origin.subject in with_preferred and ranks[origin] != PREFERRED
            normal = quantity(triples, origin.object, direct, True) if direct in self.normalised else None
            for value in triples.values(origin.object, f"{site}prop/statement/{id}"):
                triple = Triple(origin.subject, direct, value)
                claim = Claim(triple, "wikibase", str(origin.object), origin, outranked=outranked)
                yield (
                    claim._replace(triple=triple._replace(object=normal.amount), written=triple)
                    if normal
                    else claim
                )
