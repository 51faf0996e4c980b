"""The namespaces that tkgqa knows, and the IRIs that it gives to things from tables."""

from __future__ import annotations

import re
from urllib.parse import quote, unquote

TK = "urn:tkgqa:"
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
XSD = "http://www.w3.org/2001/XMLSchema#"
OWL = "http://www.w3.org/2002/07/owl#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
WIKIBASE = "http://wikiba.se/ontology#"
_WIKIDATA = "http://www.wikidata.org/"

STRING = f"{XSD}string"
ENTITY, RELATION = f"{TK}entity:", f"{TK}relation:"
STANDARD = {"rdf": RDF, "rdfs": RDFS, "xsd": XSD, "owl": OWL, "skos": SKOS, "wikibase": WIKIBASE, "tk": TK}
PREFIXES = STANDARD | {
    "entity": ENTITY,
    "relation": RELATION,
    "wd": f"{_WIKIDATA}entity/",
    "wdt": f"{_WIKIDATA}prop/direct/",
    "p": f"{_WIKIDATA}prop/",
    "ps": f"{_WIKIDATA}prop/statement/",
    "pq": f"{_WIKIDATA}prop/qualifier/",
}
"""A query may use these without declaring them."""

_ABSOLUTE = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:[^\s<>\"{}|\\^`]+")
_WIKIBASE_PROPERTY = re.compile(r"(.+/)prop/((?:[a-z-]+/)*)(P\d+)")


def is_iri(text: str) -> bool:
    if not _ABSOLUTE.fullmatch(text):
        return False
    from pyoxigraph import NamedNode

    try:
        NamedNode(text)
    except ValueError:
        return False
    return True


def iri_of(key: str, namespace: str) -> str:
    """A key that is an IRI stays as it is."""
    return key if is_iri(key) else namespace + quote(key, safe="")


def key_of(iri: str) -> str:
    """The inverse of `iri_of`."""
    namespace, local = split(iri)
    key = unquote(local)
    return key if namespace in (ENTITY, RELATION) and iri_of(key, namespace) == iri else iri


def split(iri: str) -> tuple[str, str]:
    """The namespace and the local name."""
    cut = max(iri.rfind("#"), iri.rfind("/"))
    cut = cut if cut >= 0 else iri.rfind(":")
    return iri[: cut + 1], iri[cut + 1 :]


def local_name(iri: str) -> str:
    return unquote(split(iri.rstrip("/#"))[1]) or iri


def wikibase_property(iri: str) -> tuple[str, str, str] | None:
    """The site, the kind and the id of a property such as `.../prop/qualifier/P580`."""
    found = _WIKIBASE_PROPERTY.fullmatch(iri)
    return (found[1], found[2], found[3]) if found else None
