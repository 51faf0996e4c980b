"""Timing a clause by another event: before it, after it, next, meanwhile."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from agent.planner.clause import ENDS, Argument, Clause, Selector, Window, with_end
from agent.planner.cues import Cue
from agent.planner.operators.times import windows
from agent.planner.question import UNITS
from agent.planner.weights import Factor
from agent.planner.workspace import Beam, Workspace, uncrowded
from retriever.plan import nodes as n

_ORDERS = ("before", "after", "successor", "predecessor")
_LINKS = {
    "before": ("before", "predecessor"),
    "after": ("after", "successor"),
    "succeed": ("successor", "predecessor", "after"),
    "precede": ("successor", "predecessor", "before"),
    "successor": ("successor", "predecessor"),
    "predecessor": ("successor", "predecessor", "before"),
    "during": ("during",),
    "together": ("during",),
    **{f"same {unit}": (unit,) for unit in UNITS},
}


class Anchor(NamedTuple):
    kind: str
    facts: n.Facts
    mask: int
    factors: tuple[Factor, ...]
    relation: int
    aspect: str = ""
    names: tuple[Argument, ...] = ()
    relations: tuple[int, ...] = ()


def _parallels(space: Workspace, clause: Clause) -> Iterator[Anchor]:
    """The clause's own pattern with another name at one end: "who came after Ada"."""
    for name in space.names:
        if name.mask & clause.mask or name.terms in clause.ends:
            continue
        for end in (0, 1):
            role = 2 * clause.relation + end
            fit = space.fit(name, role) or (space.fit(name, role ^ 1) if clause.either else None)
            if fit is None or (
                clause.ends[1 - end] is None and clause.ends[end] is None and end != clause.focus
            ):
                continue
            kind = "parallel" if end == clause.focus else f"swapped {clause.focus is None}"
            facts = clause.pattern(end, name.terms)
            place = space.factor([f"anchor {kind}|{end}|{space.syntax.word_after(name.mask)}"])
            factors = (*name.factors, fit, place)
            yield Anchor(kind, facts, name.mask, factors, clause.relation, names=(name,))
            for phrase in space.question.times:
                if not phrase.mask & (clause.mask | name.mask):
                    window = next(windows(phrase, "point"))
                    where = f"{space.syntax.side(phrase.mask, name.mask)}|{space.syntax.gap(phrase.mask, name.mask)}"
                    timed = (*factors, space.factor([f"anchor time {where}"]))
                    then = n.Timed(window.test, facts, window.times)
                    yield Anchor(kind, then, name.mask | phrase.mask, timed, clause.relation, names=(name,))


def _events(space: Workspace, clause: Clause, events: Sequence[Clause]) -> Iterator[Anchor]:
    """Another clause, as it stands or with a name of this one at its open end: "while she was at Acme"."""
    for event in events:
        if event.mask & clause.mask:
            continue
        shape = f"{event.operators[0]}|{event.trigger is not None}|{event.focus is None}"
        rest = (event.relation, event.aspect, event.names, event.relations)
        if event.arguments:
            yield Anchor(
                "event", event.facts(), event.mask, (*event.factors, space.factor([f"event {shape}"])), *rest
            )
        for end, name in clause.arguments if event.focus is not None else ():
            if event.role in name.roles and name.kind != "derived" and event.focus is not None:
                joined = event._replace(ends=with_end(event.ends, event.focus, name.terms), focus=None)
                does = event.trigger and event.trigger.side == event.focus
                signals = [
                    f"shared {shape}",
                    f"shared {end}|{does}",
                    f"shared {space.syntax.word_before(event.mask)}",
                ]
                yield Anchor(
                    "shared", joined.facts(), event.mask, (*event.factors, space.factor(signals)), *rest
                )


def _links(space: Workspace, taken: int) -> Iterator[tuple[str, Cue | None]]:
    for cue in space.question.cues_of(*_LINKS):
        if not cue.mask & taken:
            yield from ((link, cue) for link in _LINKS[cue.kind])
    yield from ((link, None) for link in ("successor", "predecessor", "during"))


def _windows(link: str, anchor: Anchor, lasting: bool, aspect: str) -> Iterator[tuple[Window, str]]:
    """The ways of testing against the anchor's time, each with a name for the signals."""
    ends: dict[str, Literal["start", "end"]] = {"begin": "start", "end": "end"}
    part: Literal["when", "start", "end"] = ends.get(anchor.aspect, "when") if lasting else "when"
    if link in ("successor", "predecessor"):
        yield Window("after" if link == "successor" else "before", n.TimesOf("start", anchor.facts)), "start"
    elif link == "before":
        yield Window("before", n.TimesOf(part, anchor.facts)), part
    elif link == "after":
        yield Window("after", n.TimesOf("when", anchor.facts)), "when"
        if lasting:
            yield Window("after", n.TimesOf("start", anchor.facts)), "start"
    else:
        times: n.Times = n.TimesOf(part, anchor.facts)
        times = times if link == "during" else n.Coarse(UNITS[link], times)
        yield Window("during", times), part
        if aspect:
            yield Window("starts-in" if aspect == "begin" else "ends-in", times), f"{part} edge"


def _offer(space: Workspace, beam: Beam, clause: Clause, anchor: Anchor) -> None:
    syntax, timings = space.syntax, space.knowledge.timings
    lasting, timing = timings[anchor.relation] == "interval", timings[clause.relation]
    taken = clause.mask | anchor.mask
    direct = next((cue.mask for cue in space.question.cues_of("direct") if not cue.mask & taken), 0)
    kind, owns = anchor.kind, syntax.owns(anchor.mask)
    for link, cue in _links(space, taken):
        name = link if link in _ORDERS or link == "during" else "same"
        signals = [f"link {name}|{kind}", f"link {name}|{timing}|{lasting}"]
        if cue:
            side, lead = syntax.side(anchor.mask, cue.mask), syntax.lead(anchor.mask, cue.head)
            signals += [
                f"link {name}|{cue.kind}",
                f"link {name}|{cue.wording}",
                f"link {name}|{cue.kind}|{side}|{syntax.voice(cue.head)}",
                f"link {name}|{cue.kind}|{side}|{lead}|{owns}",
                f"link {cue.kind}|{side}|{syntax.gap(cue.mask, anchor.mask)}",
                f"link {cue.kind}|{kind}",
            ]
        else:
            lead = syntax.lead(anchor.mask)
            signals += [
                f"unlinked {name}|{kind}",
                f"unlinked {name}|{lead}|{owns}",
                f"unlinked {name}|{clause.aspect}",
            ]
        neighbour = link in ("successor", "predecessor")
        mask = anchor.mask | (cue.mask if cue else 0) | (direct if neighbour else 0)
        shared = (*anchor.factors, space.factor(signals), space.bag(f"link {name}"))
        selector = Selector("first" if link == "successor" else "last") if neighbour else None
        for window, part in _windows(link, anchor, lasting, clause.aspect if timing == "interval" else ""):
            edge = space.remembered(
                (name, part, anchor.aspect, lasting, kind),
                lambda: [f"edge {name}|{part}|{anchor.aspect}|{lasting}", f"edge {name}|{part}|{kind}"],  # noqa: B023
            )
            beam.offer(
                clause,
                "anchor",
                mask,
                (*shared, edge),
                anchor=window,
                selector=selector,
                names=(*clause.names, *anchor.names),
                relations=(*clause.relations, *anchor.relations),
            )


def anchor(space: Workspace, clauses: Sequence[Clause], events: Sequence[Clause], width: int) -> list[Clause]:
    timings, cost = space.knowledge.timings, space.linked.leftovers.cost
    events = [event for event in events if timings[event.relation] != "undated" and not event.carried]
    pairs = []
    for clause in clauses:
        if timings[clause.relation] != "undated" and (clause.carried or not clause.selector):
            for found in (*_parallels(space, clause), *_events(space, clause, events)):
                steps = clause.steps + sum(factor.score for factor in found.factors)
                left = cost(clause.mask | found.mask, (*clause.relations, *found.relations))
                pairs.append((steps + left, clause.mask & space.salient, (clause, found)))
    beam = Beam(space, width)
    for clause, found in uncrowded(pairs, 2 * width, 0.4):
        probed = found._replace(factors=(*found.factors, space.probe("anchor", found.facts)))
        _offer(
            space, beam, clause._replace(window=None) if clause.operators == ("carry",) else clause, probed
        )
    return beam.best()


def peers(space: Workspace, clauses: Sequence[Clause], width: int) -> list[Clause]:
    """Others with the same relation to the same thing: "Ada's successor", "who shares a coach with Ada"."""
    beam = Beam(space, width)
    for clause in clauses:
        if (
            clause.focus is None
            or len(clause.arguments) != 1
            or clause.twin
            or clause.within
            or clause.carried
        ):
            continue
        end, name = clause.arguments[0]
        if name.kind not in ("name", "pronoun"):
            continue
        own = clause.facts()
        shared = n.Ends(ENDS[clause.focus], own)
        turned = clause._replace(
            ends=with_end((None, None), clause.focus, shared),
            focus=end,
            window=None,
            selector=None,
            arguments=(),
        )
        profile = space.knowledge.graph.profile.relations[clause.relation]
        alone = (profile.one_object if end else profile.one_subject) > 0.8
        spoken = f"{clause.trigger.form}|{clause.trigger.side == end}" if clause.trigger else "unspoken"
        if space.knowledge.timings[clause.relation] != "undated":
            factor = space.factor([f"peer one at a time {alone}", f"peer {spoken}"])
            found = Anchor("peer", own, name.mask, (factor,), clause.relation)
            _offer(space, beam, turned, found)
        for cue in space.question.cues_of("share"):
            if not cue.mask & clause.mask:
                gap = space.syntax.gap(cue.mask, clause.trigger.mask if clause.trigger else 0)
                signals = [f"share {cue.wording}", f"share {spoken}", f"share {gap}", f"share alone {alone}"]
                factors = (space.factor(signals, [f"share {clause.ref}|{end}"]), space.bag("share"))
                beam.offer(turned, "share", cue.mask, factors, without=(name.terms,))
    return beam.best()
