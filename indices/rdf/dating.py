"""When a claim held, from the time properties of its statement or of one of its ends."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from indices.facts.timing import Timing
from indices.options import BuildOptions
from indices.rdf import iris, wikibase
from indices.rdf.layout import Link
from indices.rdf.literals import TimeReader, are_days, is_iso
from indices.rdf.naming import Naming
from indices.rdf.periods import UNDATED, Period, period_of
from indices.rdf.statements import Claim
from indices.rdf.triples import Literal, Node, Triple, Triples
from indices.reading.columns import TIMES, column_key, named_roles, time_role
from indices.reading.times import NO_VALUE, ONGOING, UNKNOWN
from indices.time.parsing import parse_time
from indices.time.value import Time

_WIKIDATA_ROLES = {"P580": "start", "P582": "end", "P585": "time"}
_FURTHER_NAMES = {"startedattime": "start", "endedattime": "end", "validthrough": "end", "attime": "time"}
_SAMPLED = 200


class DatedEnds(NamedTuple):
    """The facts of a relation, and how many of them have a subject, or an object, with a time."""

    facts: int
    subjects: int
    objects: int


def exported_period(triples: Triples, span: Node | None) -> Period:
    start, end, ongoing = (triples.value(span, iris.TK + name) for name in ("start", "end", "ongoing"))
    first, last = (parse_time(time.value) if isinstance(time, Literal) else None for time in (start, end))
    return period_of(first, last, ongoing=isinstance(ongoing, Literal) and ongoing.value in ("true", "1"))


def named_time_roles(
    predicates: Iterable[str], naming: Naming, options: BuildOptions
) -> dict[str, tuple[str, bool]]:
    """The role that each predicate's name suggests, and whether the options gave it."""
    named = {role: name for role, name in named_roles(options).items() if role in TIMES}
    found = {}
    for predicate in predicates:
        local = iris.local_name(predicate)
        keys = [column_key(name) for name in (local, *naming.of_relation(predicate)[:1])]
        chosen = [
            r for r, name in named.items() if name == predicate or column_key(iris.local_name(name)) in keys
        ]
        usual = [_WIKIDATA_ROLES.get(local)] if iris.wikibase_property(predicate) else []
        usual += [_FURTHER_NAMES.get(key) or time_role(key.removeprefix("has")) for key in keys]
        role = next(iter(chosen), None) or next((own for own in usual if own and own not in named), None)
        if role and not predicate.startswith(iris.TK):
            found[predicate] = role, bool(chosen)
    return found


def time_roles(triples: Triples, naming: Naming, options: BuildOptions, reader: TimeReader) -> dict[str, str]:
    """The properties that give a time, a start or an end: those that the options name, or the usual ones."""
    found = {}
    for predicate, (role, is_chosen) in named_time_roles(triples.using, naming, options).items():
        using = triples.using[predicate]
        values = [triple.object for triple in using[:: len(using) // _SAMPLED + 1]]
        dates = sum(isinstance(v, Literal) and _is_dating(v.value, reader) for v in values)
        if 2 * dates >= len(values) or (is_chosen and dates):
            found[predicate] = role
    return found


def _is_dating(text: str, reader: TimeReader) -> bool:
    is_time = reader.read(text, False) or reader.read(text, True)
    return is_time is not None or text.lower() in ONGOING or text.count("/") == 2


class Dating:
    """Dates the claims of one relation, and notes what a query could not work out from the source."""

    def __init__(
        self,
        triples: Triples,
        roles: dict[str, str],
        reader: TimeReader,
        claims: Sequence[Claim],
        open_end: Timing,
        counted: DatedEnds | None = None,
    ) -> None:
        """`counted` is for claims that are only a sample."""
        self._triples, self._roles, self._reader, self.open_end = triples, roles, reader, open_end
        self.iso, self.precise = True, False
        self.faults: list[str] = []
        links = Counter(claim.link for claim in claims if claim.node)
        self.link: Link | None = (
            next(iter(links)) if len(links) == 1 else None if links else self._end(claims, counted)
        )
        dating = [triple for claim in claims for triple in self._dating(self._holder(claim))]
        self.properties = {
            role: tuple(sorted({one.predicate for one in dating if roles[one.predicate] == role}))
            for role in TIMES
        }
        self._days = are_days([one.object for one in dating if isinstance(one.object, Literal)])

    def _dating(self, node: Node | None) -> list[Triple]:
        about = self._triples.about.get(node, ()) if isinstance(node, str) else ()
        return [triple for triple in about if triple.predicate in self._roles and _may_date(triple)]

    def _end(self, claims: Sequence[Claim], counted: DatedEnds | None) -> Link:
        """An event's times date what is said of it and, where its subject has none, what leads to it."""
        if claims[0].triple.predicate in self._roles or iris.wikibase_property(claims[0].triple.predicate):
            return "plain"
        facts, subjects, objects = counted or DatedEnds(
            len(claims),
            sum(bool(self._dating(claim.triple.subject)) for claim in claims),
            sum(bool(self._dating(claim.triple.object)) for claim in claims),
        )
        if objects > subjects and 2 * objects > facts:
            return "object"
        return "subject" if subjects else "plain"

    def _holder(self, claim: Claim) -> Node | None:
        ends = {"subject": claim.triple.subject, "object": claim.triple.object}
        return None if claim.link == "exported" else claim.node or ends.get(self.link or "")

    def periods(self, claim: Claim) -> list[Period]:
        """Several where the claim has several points in time."""
        if claim.link == "exported":
            return [exported_period(self._triples, self._triples.value(claim.node, f"{iris.TK}time"))]
        dating = self._dating(self._holder(claim))
        points, starts, ends = ([t for t in dating if self._roles[t.predicate] == role] for role in TIMES)
        if len(starts) > 1 or len(ends) > 1:
            return [self._fault(dating[0], "has several starts or ends")]
        if starts:
            return [self._period(starts[0], ends[0] if ends else None, claim.outranked)]
        if points:
            return [self._period(point, ends[0] if ends else point) for point in points]
        return [self._period(None, ends[0])] if ends else [UNDATED]

    def _period(self, first: Triple | None, last: Triple | None, outranked: bool = False) -> Period:
        """What is `outranked` may well have ended, though it has no end."""
        words = last.object.value.lower() if last and isinstance(last.object, Literal) else None
        if words in NO_VALUE | ONGOING:
            self.iso, last = False, None
        if last is None and words not in ONGOING and self.open_end == Timing.POINT:
            last = first
        times = [
            self.time(one.subject, one.predicate, one.object, self._days) if one else None
            for one in (first, last)
        ]
        for triple, time in zip((first, last), times, strict=True):
            if isinstance(time, str) and triple:
                return self._fault(triple, time)
        start, end = (time if isinstance(time, Time) else None for time in times)
        if first and start and end and end.hi <= start.lo:
            return self._fault(first, "ends before it starts")
        is_open = last is None and start is not None and self.open_end == Timing.ONGOING
        return period_of(start, end, (is_open and not outranked) or words in ONGOING)

    def time(self, statement: str | None, predicate: str, value: Node, days: bool) -> Time | str | None:
        """None for a time that is unknown, and the fault for one that cannot be read."""
        if not isinstance(value, Literal) or value.value.lower() in NO_VALUE | UNKNOWN:
            return None
        code = wikibase.precision_code(self._triples, statement, predicate)
        self.precise |= code is not None
        if code is not None and code < wikibase.CENTURY_CODE:
            return None
        if (time := self._reader.read(value.value, days)) is None:
            return f"has the time {value.value!r:.40}, which cannot be read in just one way"
        self.iso &= is_iso(value, time.coarsen(wikibase.PRECISIONS.get(code or 0, time.precision)))
        return time if code is None else wikibase.at_precision(time, code)

    def _fault(self, triple: Triple, cause: str) -> Period:
        self.faults.append(f"{self._triples.where(triple)}: {triple.subject} {cause}")
        return UNDATED

    def used(self) -> Iterable[str]:
        return (predicate for predicates in self.properties.values() for predicate in predicates)


def _may_date(triple: Triple) -> bool:
    """Of Wikibase's predicates, only a qualifier dates its statement."""
    parts = iris.wikibase_property(triple.predicate)
    return parts is None or parts[1] == "qualifier/"
