from indices.rdf.iris import PREFIXES

EX = "http://example.org/"
_KNOWN = {name: iri for name, iri in PREFIXES.items() if not iri.startswith("urn:")} | {
    "": EX,
    "psv": "http://www.wikidata.org/prop/statement/value/",
    "psn": "http://www.wikidata.org/prop/statement/value-normalized/",
    "wdno": "http://www.wikidata.org/prop/novalue/",
    "schema": "http://schema.org/",
    "pqv": "http://www.wikidata.org/prop/qualifier/value/",
}


def with_prefixes(turtle):
    """The declarations go on the first line, so that lines keep their numbers."""
    return "".join(f"@prefix {name}: <{iri}> . " for name, iri in _KNOWN.items()) + turtle
