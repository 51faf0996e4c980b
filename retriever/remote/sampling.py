"""Reads a small graph whole, and of a large one all the names and some facts of each relation."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from indices.options import BuildOptions
from indices.progress import Progress
from indices.rdf.dating import named_time_roles, time_roles
from indices.rdf.iris import TK, is_iri, wikibase_property
from indices.rdf.literals import TimeReader
from indices.rdf.naming import ALIASES, LABELS, Naming, is_naming
from indices.rdf.outline import Survey
from indices.rdf.triples import Place, Triple, Triples
from indices.rdf.wikibase import AMOUNT, CALENDAR, PRECISION, UNIT, value_predicate
from retriever.remote.census import census_of
from retriever.remote.forms import Form, Select, forms_of, listed
from retriever.sparql.tokens import string

_LEAST_FACTS = 20
_FACTS_OF_ONE = 200
_DETAILS = (PRECISION, CALENDAR, AMOUNT, UNIT, f"{TK}start", f"{TK}end", f"{TK}ongoing")
"""What is read of the nodes that a statement points to."""


class Sampler:
    def __init__(self, url: str, select: Select, options: BuildOptions, progress: Progress) -> None:
        self._url, self._select, self._options, self._progress = url, select, options, progress
        self._read: dict[Triple, Place] = {}
        self._times: list[str] = []
        self._details: list[str] = []

    def survey(self, most: int) -> Survey:
        """A graph of up to `most` triples is read whole."""
        self._progress("Counting triples", 0, None)
        rows = self._select("SELECT ?p (COUNT(*) AS ?n) { ?s ?p ?o } GROUP BY ?p")
        counts = {predicate: int(count.value) for predicate, count in rows if predicate}
        self._progress("Reading", 0, None)
        if sum(counts.values()) <= most:
            self._add(sorted(self._select("SELECT ?s ?p ?o { ?s ?p ?o }"), key=repr))
            return Survey(self._triples(), {}, is_whole=True)
        predicates = sorted(filter(is_iri, counts))
        self._names(predicates)
        naming = Naming(self._triples(), self._options.languages)
        self._times = list(named_time_roles(predicates, naming, self._options))
        self._details = [detail for detail in _DETAILS if detail in counts]
        forms = forms_of(self._select, dict.fromkeys(predicates))
        quota, large = max(most // max(len(forms), 1), _LEAST_FACTS), []
        for done, (predicate, own) in enumerate(forms.items()):
            self._progress("Sampling relations", done, len(forms))
            if cut := [form for form in own if self._sample(predicate, form, quota) >= quota]:
                large.append(predicate)
            for form in cut if self._times else ():
                self._each_time_property(predicate, form)
            for form in cut if UNIT in counts else ():
                self._each_unit(predicate, form)
        triples, censuses = self._triples(), {}
        times = list(time_roles(triples, naming, self._options, TimeReader(self._options)))
        for done, predicate in enumerate(large):
            self._progress("Counting facts", done, len(large))
            census = censuses[predicate] = census_of(self._select, forms[predicate], times)
            for form in forms[predicate]:
                self._around(predicate, form, *census.drawn, min(quota, _FACTS_OF_ONE))
        return Survey(self._triples(), censuses, is_whole=False)

    def _around(
        self, predicate: str, form: Form, subjects: Sequence[str], objects: Sequence[str], count: int
    ) -> None:
        """Facts that share an end show whether it has one partner at a time, and whether they are mutual."""
        for end, nodes in (("?s", subjects), ("?o", [*objects, *subjects])):
            for node in dict.fromkeys(nodes):
                self._sample(predicate, form, count, f"VALUES {end} {{ <{node}> }}")

    def _triples(self) -> Triples:
        return Triples([self._url], dict(self._read))

    def _add(self, triples: Iterable[Sequence[Any]]) -> None:
        self._read.update((Triple(*triple), Place(0, 0)) for triple in triples if None not in triple)

    def _names(self, predicates: Sequence[str]) -> None:
        tags = [tag.replace("_", "-") for tag in self._options.languages]
        matches = "".join(f" || LANGMATCHES(LANG(?o), {string(tag)})" for tag in (*tags, "mul"))
        wanted = f'FILTER(LANG(?o) = ""{matches})' if tags else ""
        for predicate in predicates:
            if predicate in (*LABELS, *ALIASES) or is_naming(predicate):
                rows = self._select(f"SELECT ?s ?o {{ ?s <{predicate}> ?o {wanted} }}")
                self._add((subject, predicate, name) for subject, name in rows)

    def _sample(self, predicate: str, form: Form, count: int, narrowed: str = "") -> int:
        """Reads up to `count` facts with what dates them, in one query so that blank nodes stay the same."""
        variables = "?s ?o" if form.link == "plain" else "?s ?o ?st"
        some = f"{{ SELECT {variables} {{ {narrowed} {form.pattern} }} LIMIT {count} }}"
        if form.link == "plain":
            dated = _about("?s", "?q ?v", self._times) + _about("?o", "?r ?w", self._times)
            rows = self._select(f"SELECT ?s ?o ?q ?v ?r ?w {{ {some} {dated} }}")
            for s, o, q, v, r, w in rows:
                self._add([(s, predicate, o), (s, q, v), (o, r, w)])
            return len({row[:2] for row in rows})
        details = _about("?v", "?r ?w", self._details)
        rows = self._select(f"SELECT ?s ?o ?st ?q ?v ?r ?w {{ {some} ?st ?q ?v . {details} }}")
        wikibase = wikibase_property(predicate) if form.link == "wikibase" else None
        for s, _, statement, q, v, r, w in rows:
            self._add(
                [
                    (s, wikibase and f"{wikibase[0]}prop/{wikibase[2]}", statement),
                    (statement, q, v),
                    (v, r, w),
                ]
            )
        return len({row[:3] for row in rows})

    def _each_time_property(self, predicate: str, form: Form) -> None:
        """The first facts may all lack an end, or any time."""
        for holder in ("?s", "?o") if form.link == "plain" else ("?st",):
            pattern = f"VALUES ?q {{ {listed(self._times)} }} {form.pattern} {holder} ?q ?t"
            for (used,) in self._select(f"SELECT DISTINCT ?q {{ {pattern} }}"):
                if used in self._times:
                    self._sample(predicate, form, _LEAST_FACTS, f"{holder} <{used}> ?t .")

    def _each_unit(self, predicate: str, form: Form) -> None:
        """The first amounts may all have one unit."""
        if form.link == "wikibase":
            way = f"?st <{value_predicate(predicate)}>/<{UNIT}>"
            for (unit,) in self._select(f"SELECT DISTINCT ?unit {{ {form.pattern} {way} ?unit }}"):
                if isinstance(unit, str) and is_iri(unit):
                    self._sample(predicate, form, 1, f"{way} <{unit}> .")


def _about(node: str, variables: str, predicates: Sequence[str]) -> str:
    if not predicates:
        return ""
    return f" OPTIONAL {{ VALUES {variables.split()[0]} {{ {listed(predicates)} }} {node} {variables} }}"
