"""The ways in which an endpoint writes each relation, as patterns over `?s`, `?o` and the statement `?st`."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, NamedTuple

from indices.rdf.iris import is_iri, wikibase_property
from indices.rdf.layout import Link
from indices.rdf.naming import ALIASES, LABELS
from indices.rdf.statements import MARKS, PARTS, REIFIES, is_structure
from indices.rdf.wikibase import DEPRECATED, RANK

Select = Callable[[str], Sequence[tuple[Any, ...]]]
"""Gives all the rows of a query."""


class Form(NamedTuple):
    link: Link
    pattern: str


def listed(iris: Iterable[str]) -> str:
    return " ".join(f"<{iri}>" for iri in iris)


def forms_of(select: Select, predicates: Collection[str]) -> dict[str, list[Form]]:
    """By the relation's predicate. No fact fits two forms."""
    forms: dict[str, list[Form]] = {}
    templates: dict[Link, str] = {
        link: f"?st <{subject}> ?s ; <{predicate}> ?p ; <{object_}> ?o ."
        for link, (subject, predicate, object_) in PARTS.items()
        if predicate in predicates
    }
    if REIFIES in predicates:
        templates["annotated"] = f"?st <{REIFIES}> <<( ?s ?p ?o )>> ."
    for link, template in templates.items():
        for (predicate,) in select(f"SELECT DISTINCT ?p {{ {template} }}"):
            if isinstance(predicate, str) and is_iri(predicate) and predicate not in (*LABELS, *ALIASES):
                forms.setdefault(predicate, []).append(
                    Form(link, template.replace(" ?p ", f" <{predicate}> "))
                )
    for predicate in predicates:
        if (wikibase := wikibase_property(predicate)) and not wikibase[1]:
            site, _, id = wikibase
            pattern = f"?s <{predicate}> ?st . ?st <{site}prop/statement/{id}> ?o ."
            pattern += _without([f"?st <{RANK}> <{DEPRECATED}>"])
            forms.setdefault(f"{site}prop/direct/{id}", []).append(Form("wikibase", pattern))
    # An export states all the facts of a relation, beside whatever its source said of them.
    exported = {p: [form] for p, own in forms.items() for form in own if form.link == "exported"}
    statements = [f"?s <{mark}> ?mark" for mark in MARKS if mark in predicates]
    for predicate in predicates:
        if not is_structure(predicate):
            own = forms.setdefault(predicate, [])
            covered = [form.pattern for form in own]
            own.append(Form("plain", f"?s <{predicate}> ?o .{_without([*statements, *covered])}"))
    return forms | exported


def _without(patterns: Iterable[str]) -> str:
    return "".join(f" FILTER NOT EXISTS {{ {pattern} }}" for pattern in patterns)
