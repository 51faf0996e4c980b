"""One set of dated rows as Turtle, in each way that sources write times."""

from indices.rdf.values import time_literal
from indices.time.parsing import parse_time
from indices.time.value import Precision, Time

HEAD = """
@prefix : <http://example.org/> .
@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix wikibase: <http://wikiba.se/ontology#> .
"""
_SITE = "http://example.org/prop/"
_PROPERTIES = {"met": "P1", "leads": "P2", "score": "P3", "due": "P4", "type": "P31", "subclass of": "P279"}
_CODES = {Precision.DECADE: 8, Precision.YEAR: 9, Precision.MONTH: 10, Precision.DAY: 11}
PRECISIONS = {"wikibase": tuple(_CODES)}
XSD_PRECISIONS = (Precision.YEAR, Precision.MONTH, Precision.DAY, Precision.SECOND)


def turtle(dialect, rows):
    things = {row[0] for row in rows} | {row[2] for row in rows if row[1] == "type"}
    lines = [f'{_thing(name)} rdfs:label "{name}" .' for name in sorted(things)]
    for relation, id in _PROPERTIES.items():
        predicate = f"<{_SITE}direct/{id}>" if dialect == "wikibase" else _thing(relation)
        lines.append(f'{predicate} rdfs:label "{relation}" .')
    for at, (subject, relation, object_, start, end) in enumerate(rows):
        given = {"time": start} if start and start == end else {"start": start, "end": end}
        times = {role: text for role, text in given.items() if text not in ("", "now")}
        write = _wikibase if dialect == "wikibase" else _other
        lines += write(dialect, f":s{at}", _thing(subject), relation, object_, times, at)
    return HEAD + "\n".join(lines)


def _thing(name):
    return ":" + name.replace(" ", "_")


def _time(text):
    if text == "unknown":
        return ":unknown"
    literal = time_literal(parse_time(text))
    return f'"{literal.value}"^^<{literal.datatype}>'


def _object(relation, text, time=_time):
    return text if relation == "score" else time(text) if relation == "due" else _thing(text)


def _other(dialect, node, subject, relation, object_, times, at):
    predicate, value = _thing(relation), _object(relation, object_)
    triple = f"{subject} {predicate} {value}"
    said = "".join(f" {node} :{role} {_time(text)} ." for role, text in times.items())
    if not times:
        return [f"{triple} ."]
    if dialect == "events":
        return [
            f"{node} {predicate} {value} . {subject} :met {node} . {said}",
            f'{node} rdfs:label "e{at}" .',
        ]
    if dialect == "annotated":
        return [f"{triple} ~ {node} . {said}"]
    reified = f"{node} rdf:subject {subject} ; rdf:predicate {predicate} ; rdf:object {value} . {said}"
    return [reified, f"{triple} ."][: 2 if relation == "met" else 1]


def _midnight(text):
    if text == "unknown":
        return "[]"
    time = parse_time(text)
    if time.precision is Precision.DECADE and time.lo < Time.of(0).lo:
        # Wikibase has no year 0 in these.
        time = Time.of(time.calendar[0] + 1)
    return f'"{Time(time.lo, Precision.SECOND)}Z"^^<http://www.w3.org/2001/XMLSchema#dateTime>'


def _wikibase(dialect, node, subject, relation, object_, times, at):
    def precise(path, text):
        code = text != "unknown" and _CODES[parse_time(text).precision]
        return [f"{node} <{_SITE}{path}> [ wikibase:timePrecision {code} ] ."] if code else []

    id, value = _PROPERTIES[relation], _object(relation, object_, _midnight)
    is_deprecated = relation == "leads" and at % 7 == 0
    lines = [f"{subject} <{_SITE}{id}> {node} . {node} <{_SITE}statement/{id}> {value} ."]
    lines.append(f"{node} wikibase:rank wikibase:{'Deprecated' if is_deprecated else 'Normal'}Rank .")
    if relation in ("met", "score", "type") or (at % 2 and not is_deprecated):
        lines.append(f"{subject} <{_SITE}direct/{id}> {value} .")
    if relation == "due":
        lines += precise(f"statement/value/{id}", object_)
    for role, text in times.items():
        qualifier = {"start": "P580", "end": "P582", "time": "P585"}[role]
        lines.append(f"{node} <{_SITE}qualifier/{qualifier}> {_midnight(text)} .")
        lines += precise(f"qualifier/value/{qualifier}", text)
    return lines
