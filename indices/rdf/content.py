"""An RDF graph as the content of a segment."""

from __future__ import annotations

import json
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from indices.errors import InputError
from indices.facts.timing import Timing
from indices.options import BuildOptions
from indices.rdf import iris, wikibase
from indices.rdf.dating import DatedEnds, Dating, exported_period, time_roles
from indices.rdf.layout import BLANK, STATEMENTS, Layout, Source
from indices.rdf.literals import TimeReader, are_days, implied_kind, stated_kind
from indices.rdf.naming import Naming, is_naming
from indices.rdf.periods import UNDATED, Period
from indices.rdf.statements import PARTS, QUALIFIER, REIFIES, Claim, Claims
from indices.rdf.triples import Literal, Node, Triple, Triples, is_blank
from indices.rdf.values import INTEGER_TYPES, number_name
from indices.reading.empty_ends import NAMED_AS_EVENT, names_an_event, warn_of_events
from indices.reading.labels import Labels
from indices.reading.overrides import open_end_settings, value_kinds
from indices.relations import RelationRecord
from indices.storage.segments import FACT_COLUMNS, SegmentContent
from indices.terms import TermKind, TermRecord
from indices.time.value import Precision, Time

_NO_QUALIFIER = (f"{iris.RDF}type", REIFIES, *PARTS["reified"])
_FAULTS_SHOWN = 3


class Reading:
    """Fact ids follow the order of the source. `labels` are the user's, and come before the graph's own."""

    def __init__(
        self,
        triples: Triples,
        options: BuildOptions,
        labels: Labels | None = None,
        counted: Mapping[str, DatedEnds] | None = None,
    ) -> None:
        self._triples, self._labels, self._counted = triples, labels or {}, counted or {}
        self._claims = Claims(triples)
        self.naming = Naming(triples, options.languages)
        self._reader = TimeReader(options)
        self._roles = time_roles(triples, self.naming, options, self._reader)
        self._spellings = {p: self._spelled(p, self.naming.of_relation(p)) for p in self._claims.by_relation}
        self._names = {iris.key_of(predicate): own[0] for predicate, own in self._spellings.items()}
        self._open_ends = open_end_settings(options, self._names)
        self._kinds = value_kinds(options, self._names)
        self.terms: dict[TermRecord, int] = {}
        self._nodes: dict[str, int] = {}
        self._qualifiers: dict[str, int] = {"{}": 0}
        self._facts: dict[tuple[int, int, int, int, Period], Claim] = {}
        self._faults: list[str] = []
        self._unknown: set[Node] = set()

    def content(self, own_quads: bytes = b"") -> SegmentContent:
        read: list[tuple[RelationRecord, Layout]] = []
        for predicate, claims in self._claims.by_relation.items():
            read += filter(None, [self._relation(len(read), predicate, claims)])
        if not read:
            raise InputError(f"{', '.join(self._triples.sources)} holds only names, and no facts.")
        if faults := list(dict.fromkeys(self._faults)):
            listed = "".join(f"\n  {fault}" for fault in faults[:_FAULTS_SHOWN])
            warnings.warn(
                f"Faulty values in the RDF: {len(faults):,}. Each is kept as text and dates nothing.{listed}",
                stacklevel=1,
            )
        layouts = {record.key: layout for record, layout in read}
        return SegmentContent(
            terms=list(self.terms),
            relations=[record for record, _ in read],
            facts=self._columns(),
            sources=self._triples.sources,
            qualifiers=list(self._qualifiers),
            rdf=Source(
                layouts=layouts,
                prefixes=self._triples.prefixes,
                files=self._triples.sources,
                blanks=self._triples.blanks,
            ),
            quads=own_quads,
        )

    def _spelled(self, node: str, own: list[str]) -> list[str]:
        return list(dict.fromkeys([*self._labels.get(iris.key_of(node), ()), *own]))

    def _relation(
        self, number: int, predicate: str, claims: list[Claim]
    ) -> tuple[RelationRecord, Layout] | None:
        """An outranked claim is kept only if it is dated, as history. None if no claim is kept."""
        key, (name, *aliases) = iris.key_of(predicate), self._spellings[predicate]
        dating = Dating(
            self._triples,
            self._roles,
            self._reader,
            claims,
            self._open_ends.get(key, Timing.ONGOING),
            self._counted.get(predicate),
        )
        only_starts = dating.properties["start"] and not dating.properties["end"]
        if key not in self._open_ends and only_starts and names_an_event(name):
            dating.open_end = Timing.POINT
            warn_of_events(name, NAMED_AS_EVENT)
        is_ranked, is_wikibase = any(claim.outranked for claim in claims), iris.wikibase_property(predicate)
        claims = [claim for claim in claims if not claim.outranked or set(dating.periods(claim)) != {UNDATED}]
        if not claims:
            return None
        unknown = {c.triple.object for c in claims if is_wikibase and wikibase.is_unknown(c.triple.object)}
        self._unknown |= unknown
        units, is_julian = set[str](), False
        literals = [claim.triple.object for claim in claims if isinstance(claim.triple.object, Literal)]
        kind = self._kinds.get(key)
        if kind is None and len(literals) == len(claims) and not predicate.startswith(iris.RELATION):
            kind = implied_kind(name, literals)
        days, kinds = are_days(literals), Counter[TermKind]()
        for claim in claims:
            subject, _, value = claim.triple
            record = self._value(claim, value, kind, dating, days) if isinstance(value, Literal) else None
            ends = self.node(subject), self._term(record) if record else self.node(value)
            if value not in unknown:
                kinds[record.kind if record else TermKind.EVENT if is_blank(value) else TermKind.ENTITY] += 1
            faults = len(dating.faults)
            periods = dating.periods(claim)
            qualifiers = self._described(claim, () if len(dating.faults) > faults else dating.used())
            if is_wikibase and record and record.kind == TermKind.NUMBER:
                units.add(qualifiers.get(wikibase.UNIT_QUALIFIER, ""))
            is_julian |= wikibase.JULIAN_QUALIFIER in qualifiers
            text = json.dumps(qualifiers, ensure_ascii=False, separators=(",", ":"))
            described = self._qualifiers.setdefault(text, len(self._qualifiers))
            for period in periods:
                self._facts.setdefault((ends[0], number, ends[1], described, period), claim)
        self._faults += dating.faults
        kept = {claim.triple for claim in claims}
        is_asserted = kept <= self._triples.places.keys() and kept.issuperset(
            self._claims.plain.get(predicate, ())
        )
        layout = Layout(
            link=dating.link,
            **dating.properties,
            open_end=dating.open_end,
            asserted=is_asserted and not (is_ranked and any(dating.properties.values())),
            bare=dating.link in STATEMENTS and any(claim.node is None for claim in claims),
            shadowed=predicate in self._claims.shadowed,
            deprecated=predicate in self._claims.deprecated,
            ranked=is_ranked,
            unknown=bool(unknown),
            normalised=predicate in self._claims.normalised,
            units=tuple(sorted(units)) if any(units) else (),
            julian=is_julian,
            precise=dating.precise,
            untyped=kind == TermKind.NUMBER and any(not literal.datatype for literal in literals),
            iso=dating.iso,
            tidy=not dating.faults,
        )
        return RelationRecord(
            key, name, tuple(aliases), max(kinds, key=kinds.__getitem__, default=TermKind.ENTITY)
        ), layout

    def _value(
        self, claim: Claim, literal: Literal, kind: TermKind | None, dating: Dating, days: bool
    ) -> TermRecord:
        kind, name = stated_kind(literal) if kind is None else kind, None
        # Engines keep every kind of integer as xsd:integer, and a number by its value.
        datatype = INTEGER_TYPES[0] if literal.datatype in INTEGER_TYPES else literal.datatype
        if kind == TermKind.NUMBER and (name := number_name(literal.value)):
            return TermRecord(kind, name if datatype else literal.value, name, (), datatype or iris.STRING)
        if kind == TermKind.TIME:
            span = self._triples.value(claim.node, f"{iris.TK}objectTime")
            stated = exported_period(self._triples, span).start if span else None
            node, predicate = claim.node if span else self._claims.statement_of(claim), claim.triple.predicate
            time = stated or dating.time(node, predicate, literal, days)
            if isinstance(time, Time):
                return TermRecord(kind, literal.value, str(time), (), datatype or iris.STRING)
            if era := wikibase.era_name(literal, wikibase.precision_code(self._triples, node, predicate)):
                return TermRecord(TermKind.TEXT, literal.value, era, (), datatype)
        if kind in (TermKind.NUMBER, TermKind.TIME):
            where = self._triples.where(claim.origin)
            dating.faults.append(
                f"{where}: {literal.value!r:.40} is not a {kind.name.lower()} that can be used"
            )
        # A thing's own name, written as a value, is no second meaning of that name.
        is_name = is_naming(claim.triple.predicate) and literal.value in self.naming.labels(
            claim.triple.subject
        )
        return TermRecord(
            TermKind.TEXT, literal.value, literal.value, (), datatype, literal.language, not is_name
        )

    def _term(self, record: TermRecord) -> int:
        return self.terms.setdefault(record, len(self.terms))

    def node(self, node: Node) -> int:
        """The term of an IRI, a blank node or a quoted triple."""
        if not isinstance(node, str):
            text = self._shown(node)
            return self._term(TermRecord(TermKind.TEXT, text, text))
        if node in self._unknown:
            name, datatype = wikibase.UNKNOWN_VALUE, BLANK * is_blank(node)
            return self._term(TermRecord(TermKind.ENTITY, node, name, (), datatype, linked=False))
        if node not in self._nodes:
            key, spellings = iris.key_of(node), self._spelled(node, self.naming.labels(node))
            is_event = key.startswith("_:") and (not spellings or not is_blank(node))
            if (parts := iris.wikibase_property(node)) and parts[1] == "novalue/":
                spellings = [f"no {self.naming.labels(f'{parts[0]}entity/{parts[2]}')[0]}"]
            name, *aliases = spellings or [key]
            kind, datatype = TermKind.EVENT if is_event else TermKind.ENTITY, BLANK * is_blank(node)
            # A property that the graph describes is asked about as a relation, and not by name.
            linked = not (node in self._triples.using or parts or wikibase.is_sitelink(self._triples, node))
            self._nodes[node] = self._term(TermRecord(kind, key, name, tuple(aliases), datatype, "", linked))
        return self._nodes[node]

    def text(self, literal: Literal, predicate: str) -> int:
        """The term of a string that no claim here holds."""
        record = TermRecord(TermKind.TEXT, literal.value, literal.value, (), "", literal.language)
        unlinked = replace(record, linked=False)
        return self._term(unlinked if is_naming(predicate) and record not in self.terms else record)

    def _shown(self, node: Node) -> str:
        if isinstance(node, Triple):
            return " ".join(map(self._shown, node))
        return node.value if isinstance(node, Literal) else next(iter(self.naming.labels(node)), node)

    def _described(self, claim: Claim, dating: Iterable[str]) -> dict[str, str]:
        """The claim's qualifiers."""
        found: dict[str, list[str]] = {}
        skipped = {*_NO_QUALIFIER, *dating} if claim.node else ()
        for _, predicate, value in self._triples.about[claim.node] if claim.node else ():
            if name := None if predicate in skipped else self._qualifier(claim, predicate):
                is_unknown = claim.link == "wikibase" and wikibase.is_unknown(value)
                found.setdefault(name, []).append(
                    wikibase.UNKNOWN_VALUE if is_unknown else self._shown(value)
                )
        for name, text in self._full_values(claim) if claim.link == "wikibase" else ():
            found.setdefault(name, []).append(text)
        return {name: "; ".join(sorted(found[name])) for name in sorted(found)}

    def _full_values(self, claim: Claim) -> Iterator[tuple[str, str]]:
        """What Wikibase's value nodes add to a statement, as qualifiers."""
        triples, node, predicate = self._triples, claim.node or "", claim.triple.predicate
        stated = wikibase.quantity(triples, node, predicate)
        kept = wikibase.quantity(triples, node, predicate, normalised=True) if claim.written else stated
        if kept and kept.unit:
            yield wikibase.UNIT_QUALIFIER, self._shown(kept.unit)
        if kept and stated and stated.unit and stated.unit != kept.unit:
            yield wikibase.STATED_QUALIFIER, f"{number_name(stated.amount.value)} {self._shown(stated.unit)}"
        for _, own, value in triples.about.get(node, ()):
            day = isinstance(value, Literal) and wikibase.is_julian_day(triples, node, own) and value.value
            if day and (time := self._reader.read(day, True)):
                yield wikibase.JULIAN_QUALIFIER, wikibase.julian_text(time)

    def _qualifier(self, claim: Claim, predicate: str) -> str | None:
        if claim.link == "exported":
            return iris.local_name(predicate) if predicate.startswith(QUALIFIER) else None
        if claim.link == "wikibase" and (iris.wikibase_property(predicate) or "  ")[1] != "qualifier/":
            return None
        return self.naming.of_relation(predicate)[0]

    def _columns(self) -> dict[str, np.ndarray]:
        order = {triple: at for at, triple in enumerate(self._triples)}
        facts = sorted(self._facts.items(), key=lambda item: order[item[1].origin])
        periods = {key[4] for key in self._facts}
        bounds = {
            period: (period.timing, *_edge(period.start or period.end), *_edge(period.end or period.start))
            for period in periods
        }
        rows = [
            (*key[:4], *bounds[key[4]], *self._triples.places[claim.origin], id)
            for id, (key, claim) in enumerate(facts)
        ]
        table = np.array(rows, np.int64)
        return {name: table[:, at].astype(kind) for at, (name, kind) in enumerate(FACT_COLUMNS.items())}


def _edge(time: Time | None) -> Sequence[int]:
    return (time.lo, time.hi, time.precision) if time else (0, 0, Precision.DAY)
