"""Checks the reasoner's answers against the facts, which removes the three failures of SHRA (D.9).

An answer needs a fact on the sheet, it must be of the kind that was asked for, and the index has the last
word on what came first or last.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from agent.answering.wording import counted
from agent.routes.read.backing import Backing, Shown
from agent.routes.read.kinds import Wanted
from indices.terms import TermKind
from indices.text import fold
from indices.time.parsing import parse_time
from retriever.execution.citing import interval_text
from retriever.result import Evidence

_SURE_OF_THE_TYPE = 0.8


class Backed(NamedTuple):
    answer: str
    id: str
    rows: list[int]


@dataclass(frozen=True, slots=True)
class Checked:
    answers: list[Backed]
    notes: list[str] = field(default_factory=list)


def check(backing: Backing, wanted: Wanted, given: Sequence[str], cited: Sequence[int]) -> Checked:
    shown = sorted(backing.shown, key=lambda each: (-each.hit.names, each.number not in cited))
    classes = backing.steps.classes
    kinds = [classes.wants] + ["entity", "time"] * (classes.certainty < _SURE_OF_THE_TYPE)
    for kind in dict.fromkeys(kinds):
        if kind == "yes/no":
            checked = _truth(backing, shown, given, cited)
        else:
            checked = _terms(backing, wanted, shown, given, kind)
        if not checked.answers and kind == "time":
            checked = _times(backing, shown, given)
        if not checked.answers and kind == "number":
            checked = _count(backing, [each for each in shown if each.number in cited], given)
        if checked.answers:
            return checked
    return Checked([])


def _open_ends(shown: Shown) -> list[int]:
    return [end for end, term in enumerate(shown.hit.pattern[1:]) if term is None]


def _terms(backing: Backing, wanted: Wanted, shown: list[Shown], given: Sequence[str], kind: str) -> Checked:
    facts, terms = backing.index.facts, backing.index.terms
    columns = (facts.subject, facts.object)
    must_be = {"time": TermKind.TIME, "number": TermKind.NUMBER}.get(kind)
    found: dict[int, list[tuple[Shown, int]]] = {}
    for text in given:
        for each in shown:
            for end in _open_ends(each):
                term = columns[end][each.row : each.row + 1]
                if (
                    _same(text, terms.name(term.item()))
                    and must_be in (None, terms.kind(term.item()))
                    and wanted.fits(term, 2 * each.hit.pattern.relation + end).all()
                ):
                    found.setdefault(term.item(), []).append((each, end))
    found = {term: by for term, by in found.items() if backing.hold_the_names([each for each, _ in by])}
    if not found:
        return Checked([])
    first, end = next(iter(found.values()))[0]
    alike = backing.alike(first.hit)
    alike = alike[wanted.fits(columns[end][alike], 2 * first.hit.pattern.relation + end)]
    rows: dict[int, list[int]] = {}
    if backing.query.order and first.hit.names >= len(backing.query.names):
        for row in backing.extreme(alike).tolist():
            rows.setdefault(columns[end].item(row), []).append(row)
        notes = _corrected(backing) * (next(iter(found)) not in rows)
    else:
        rows = {term: [each.row for each, _ in by] for term, by in found.items()}
        notes = _dropped(len(given) - len(rows))
        if more := len(set(columns[end][alike].tolist()) - rows.keys()):
            notes.append(f"the model did not name {more:,} more with facts of the same kind")
    return Checked([Backed(terms.name(term), terms.key(term), own) for term, own in rows.items()], notes)


def _same(text: str, name: str) -> bool:
    """Folding drops signs and points, so it is not for numbers."""
    return text == name or (any(map(str.isalpha, name)) and fold(text) == fold(name) != "")


def _corrected(backing: Backing) -> list[str]:
    return [f"the model's answer was not the {backing.query.order} in the graph, and was corrected"]


def _dropped(count: int) -> list[str]:
    return [f"{counted(count, 'answer', 'answers')} that no fact backs was left out"] * (count > 0)


def _edges(fact: Evidence) -> dict[str, str]:
    edges = {"start": fact.start, "end": fact.end}
    known = {edge: time for edge, time in edges.items() if time}
    return known | ({"when": interval_text(fact.start, fact.end)} if known else {})


def _edges_told(text: str, fact: Evidence) -> Iterator[str]:
    """The parts of a fact's time that a text gives, perhaps less precisely."""
    for edge, time in _edges(fact).items():
        if text.replace(" to ", "/") == time:
            yield edge
        elif "/" not in time:
            with suppress(ValueError):
                told = parse_time(text)
                yield from [edge] * (parse_time(time).coarsen(told.precision) == told)


def _times(backing: Backing, shown: list[Shown], given: Sequence[str]) -> Checked:
    told = [
        (text, each, edge)
        for text in given
        for each in shown
        if backing.hold_the_names([each])
        for edge in _edges_told(text, each.fact)
    ]
    if not told:
        return Checked([])
    _, first, edge = told[0]
    if backing.query.order:
        rows = backing.extreme(backing.alike(first.hit))
    else:
        alike = [each.hit.rows for _, each, _ in told if each.hit.pattern == first.hit.pattern]
        rows = backing.session.passing(np.unique(np.concatenate(alike)), ())
    times: dict[str, list[int]] = {}
    for row, fact in zip(rows.tolist(), backing.session.cite(rows), strict=True):
        if time := _edges(fact).get(edge):
            times.setdefault(_at_the_unit(backing, time), []).append(row)
    notes = _corrected(backing) * (_at_the_unit(backing, _edges(first.fact)[edge]) not in times)
    notes += _dropped(len(set(given) - {text for text, _, _ in told}))
    return Checked([Backed(time, time, own) for time, own in times.items()], notes)


def _at_the_unit(backing: Backing, time: str) -> str:
    if (unit := backing.steps.unit) is None:
        return time
    ends = (end if end == ".." else str(parse_time(end).coarsen(unit)) for end in time.split("/"))
    return "/".join(dict.fromkeys(ends))


def _count(backing: Backing, cited: list[Shown], given: Sequence[str]) -> Checked:
    """The model sees only some facts. Its count of those tells what to count, and the index counts it."""
    if not cited or len(given) != 1 or not backing.hold_the_names(cited[:1]) or backing.steps.asks_length:
        return Checked([])
    first, facts = cited[0], backing.index.facts
    seen = np.array([each.row for each in backing.shown if each.hit.pattern == first.hit.pattern])
    rows = backing.alike(first.hit)
    columns = [(facts.subject, facts.object)[end] for end in _open_ends(first)]
    if len(columns) == 1 and backing.query.members is not None:
        seen, rows = (some[np.isin(columns[0][some], backing.query.members)] for some in (seen, rows))
    for column in [facts.id] if backing.steps.asks_how_often or not columns else columns:
        if given[0] == str(len(np.unique(column[seen]))):
            total = str(len(np.unique(column[rows])))
            notes = [f"the model counted {given[0]} among the facts that it saw, and the graph has more"]
            return Checked([Backed(total, total, rows.tolist())], notes * (total != given[0]))
    return Checked([])


def _truth(backing: Backing, shown: list[Shown], given: Sequence[str], cited: Sequence[int]) -> Checked:
    """A yes needs a cited fact of a linked relation. A no is not taken from a model: no fact can back it."""
    proof = [each for each in shown if each.number in cited and backing.hold_the_names([each])]
    proof = [each for each in proof if each.hit.pattern.relation in backing.query.relations]
    if [text.lower() for text in given] != ["yes"] or not proof or backing.query.order:
        return Checked([])
    return Checked([Backed("yes", "yes", [each.row for each in proof])])
