"""Timing a clause by another event: before it, after it, next, meanwhile."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from agent.planner.beam import Beam, uncrowded
from agent.planner.clause import ENDS, Argument, Clause, Selector, Window, with_end
from agent.planner.cues import Cue
from agent.planner.grammar import expectation
from agent.planner.operators.patterns import fit_of
from agent.planner.operators.times import windows
from agent.planner.question import UNITS
from agent.planner.weights import Factor
from agent.planner.workspace import Workspace
from retriever.linking.relations import Trigger
from retriever.plan import nodes as n

_LINK_MAY_ADD = 1.5
_FIT_MAY_ADD = 2.0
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
    event: Clause
    """Its mask, factors, names and relations are those that it adds to the clause."""
    clause: Clause


def _parallels(space: Workspace, clause: Clause, least: float) -> Iterator[Anchor]:
    """The clause's own pattern with another name at one end: "who came after Ada"."""
    syntax = space.syntax
    for name in space.names:
        if name.mask & clause.mask or name.terms in clause.ends:
            continue
        promise = space.promise(clause, name.mask, name.steps)
        for end in (0, 1) if promise + _FIT_MAY_ADD > least else ():
            if (fit := fit_of(space, name, 2 * clause.relation + end, clause.either)) is None:
                continue
            kind = "parallel" if end == clause.focus else f"swapped {clause.focus is None}"
            place = space.factor([f"anchor {kind}|{end}|{syntax.word_after(name.mask)}", f"anchor {kind}"])
            if promise + fit.score + place.score < least:
                continue
            ends, factors = with_end(clause.ends, end, name.terms), (*name.factors, fit, place)
            pattern = (clause.relation, clause.ref, ends, None, clause.either, clause.dated)
            event = Clause(*pattern, names=(name,), mask=name.mask, factors=factors)
            yield Anchor(kind, event, clause)
            for phrase in space.question.times:
                if not phrase.mask & (clause.mask | name.mask):
                    where = f"{syntax.side(phrase.mask, name.mask)}|{syntax.gap(phrase.mask, name.mask)}"
                    timed = event._replace(
                        window=next(windows(phrase, "point")), mask=name.mask | phrase.mask
                    )
                    yield Anchor(kind, _with(timed, space.factor([f"anchor time {where}"])), clause)


def _events(space: Workspace, clause: Clause, events: Sequence[Clause], least: float) -> Iterator[Anchor]:
    """Another clause. Either of the two may lend the other a name: "while she was at Acme"."""
    for event in events:
        if (
            event.mask & clause.mask
            or space.promise(clause, event.mask, event.steps, event.relations) < least - 1
        ):
            continue
        if event.arguments:
            spoken = event.trigger is not None
            signals = [
                f"event {event.operators[0]}|{spoken}|{event.focus is None}",
                f"event of the same relation {event.relation == clause.relation}|{spoken}",
            ]
            yield Anchor("event", _with(event, space.factor(signals)), clause)
        if event.focus is not None:
            for name, factor in _loans(space, "shared", clause, event, event.role):
                yield Anchor("shared", _with(event.filled(name.terms), factor), clause)
        if clause.operators[0] == "bare" and clause.focus is not None:
            for name, factor in _loans(space, "borrowed", event, clause, clause.role ^ 1):
                ends = with_end(clause.ends, 1 - clause.focus, name.terms)
                yield Anchor("borrowed", _with(event, factor), clause._replace(ends=ends))


def _with(event: Clause, factor: Factor) -> Clause:
    return event._replace(factors=(*event.factors, factor))


def _loans(
    space: Workspace, kind: str, lender: Clause, taker: Clause, role: int
) -> Iterator[tuple[Argument, Factor]]:
    """The lender's names that fit a role of the taker."""
    trigger = taker.trigger
    for end, name in lender.arguments:
        if name.kind != "derived" and (role in name.roles or (taker.either and role ^ 1 in name.roles)):
            does = trigger and trigger.side == role % 2
            signals = [
                f"{kind} {taker.operators[0]}|{trigger is not None}",
                f"{kind} {lender.trigger and lender.trigger.side == end}|{does}",
                f"{kind} {space.syntax.word_before(taker.mask)}",
                f"{kind} pronoun {not space.syntax.apart(space.pronouns, taker.mask) and space.pronouns > 0}",
                f"{kind} same relation {lender.relation == taker.relation}|{end == role % 2}",
            ]
            yield name, space.factor(signals)


def _links(space: Workspace, clause: Clause, taken: int) -> Iterator[tuple[str, Cue | None]]:
    """The ways of linking that the free words allow. A verb such as "replaced" may also be the trigger."""
    own = clause.trigger.mask if clause.trigger else 0
    cues = [
        cue
        for cue in space.question.cues_of(*_LINKS)
        if not cue.mask & taken or (cue.kind in ("succeed", "precede") and not cue.mask & taken & ~own)
    ]
    yield from ((link, cue) for cue in cues for link in _LINKS[cue.kind])
    if space.question.asks_length:
        yield from (("until", cue) for cue in space.question.cues_of("until") if not cue.mask & taken)
    if not any(cue.is_grammar or cue.kind == "succeed" for cue in cues):
        yield from ((link, None) for link in ("successor", "predecessor", "during"))


def _windows(link: str, event: Clause, lasting: bool, aspect: str) -> Iterator[tuple[Window, str]]:
    """The ways of testing against the anchor's time, each with a name for the signals."""
    facts, part = event.facts(), event.edge if lasting else "when"
    if link in ("successor", "predecessor"):
        yield Window("after" if link == "successor" else "before", n.TimesOf("start", facts)), "start"
    elif link in ("before", "until"):
        yield Window("before", n.TimesOf(part, facts)), part
    elif link == "after":
        yield Window("after", n.TimesOf("when", facts)), "when"
        if lasting:
            yield Window("after", n.TimesOf("start", facts)), "start"
    else:
        times: n.Times = n.TimesOf(part, facts)
        times = times if link == "during" else n.Coarse(UNITS[link], times)
        yield Window("during", times), part
        if aspect:
            yield Window("starts-in" if aspect == "begin" else "ends-in", times), f"{part} edge"


def _link_signals(space: Workspace, name: str, cue: Cue | None, anchor: Anchor) -> list[str]:
    syntax, (kind, event, clause) = space.syntax, anchor
    owns = syntax.owns(event.mask)
    if cue is None:
        lead = syntax.lead(event.mask)
        return [
            "unlinked",
            f"unlinked {name}|{kind}",
            f"unlinked {name}|{lead}|{owns}",
            f"unlinked {name}|{clause.aspect}",
        ]
    side, lead = syntax.side(event.mask, cue.mask), syntax.lead(event.mask, cue.head)
    signals = [
        f"link {name}|{cue.kind}",
        f"link {name}|{cue.wording}",
        f"link {name}|{cue.kind}|{side}|{space.linked.uses[cue.head]}",
        f"link {name}|{cue.kind}|{side}|{lead}|{owns}",
        f"link {cue.kind}|{side}|{syntax.gap(cue.mask, event.mask)}",
        f"link {cue.kind}|{kind}",
    ]
    if cue.kind in ("succeed", "precede"):
        verb = Trigger(event.relation, cue.mask, cue.head, "verb", 0, "", ())
        does = expectation(space.question, syntax, space.linked.uses[cue.head], event.mask, verb).does
        signals += [
            f"link {name}|{cue.kind}|anchor does {does}",
            f"link {name}|{cue.wording}|anchor does {does}",
        ]
    if cue.opens_a_clause:
        signals += ["anchor outside"] * (not syntax.within(event.mask, cue.mask))
        signals += [f"main inside|{kind == 'peer'}"] * (not syntax.apart(clause.mask & ~event.mask, cue.mask))
    return signals


def _one_at_a_time(space: Workspace, clause: Clause) -> bool | None:
    """Whether the open end has one holder at a time."""
    profile = space.knowledge.graph.profile.relations[clause.relation]
    if clause.focus is None or clause.ends[1 - clause.focus] is None:
        return None
    return (profile.one_object if clause.focus else profile.one_subject) > 0.8


def _offer(space: Workspace, beam: Beam, anchor: Anchor) -> None:
    (kind, event, clause), timings = anchor, space.knowledge.timings
    lasting, timing = timings[event.relation] == "interval", timings[clause.relation]
    taken = clause.mask | event.mask
    direct = next((cue.mask for cue in space.question.cues_of("direct") if not cue.mask & taken), 0)
    names, relations = clause.names + event.names, clause.relations + event.relations
    for link, cue in _links(space, clause, taken):
        name, neighbour = "same" if link in UNITS else link, link in ("successor", "predecessor")
        signals = [
            f"link of {kind}",
            f"link {name}|{kind}",
            f"link {name}|{timing}|{lasting}",
            f"link {name}|one at a time {_one_at_a_time(space, clause)}|{timing}",
            *_link_signals(space, name, cue, anchor),
        ]
        mask = event.mask | (cue.mask if cue else 0) | (direct if neighbour else 0)
        shared = (*event.factors, space.factor(signals), space.bag(f"link {name}"))
        if space.promise(clause, mask, sum(f.score for f in shared), event.relations) < space.floor - 1:
            continue
        selector = Selector("first" if link == "successor" else "last") if neighbour else None
        for window, part in _windows(link, event, lasting, clause.aspect if timing == "interval" else ""):
            edge = space.factor(
                [f"edge {name}|{part}|{event.aspect}|{lasting}", f"edge {name}|{part}|{kind}"]
            )
            operator = "until" if link == "until" else "anchor" if cue else "unlinked"
            beam.offer(
                clause,
                operator,
                mask,
                (*shared, edge),
                anchor=window,
                selector=selector,
                names=names,
                relations=relations,
            )


def anchor(space: Workspace, clauses: Sequence[Clause], events: Sequence[Clause], width: int) -> list[Clause]:
    timings = space.knowledge.timings
    events = [
        event for event in events if event.mask and timings[event.relation] != "undated" and not event.carried
    ]
    cued = any(cue.kind != "during" or cue.opens_a_clause for cue in space.question.cues_of(*_LINKS))
    least = space.floor - (_LINK_MAY_ADD if cued else -1)
    scored = []
    for clause in clauses:
        if timings[clause.relation] == "undated" or (clause.selector and not clause.carried):
            continue
        clause = clause._replace(window=None) if clause.operators == ("carry",) else clause
        for found in (*_parallels(space, clause, least), *_events(space, clause, events, least)):
            event = found.event
            promise = space.promise(clause, event.mask, sum(f.score for f in event.factors), event.relations)
            scored.append((promise, (clause.mask & space.salient, event.mask & space.salient), found))
            if space.syntax.apart(clause.mask, event.mask):
                least = max(least, promise - space.margin)
    beam = Beam(space, width)
    for found in uncrowded((s for s in scored if s[0] > least), width + width // 2, space.margin - 1, 0.6):
        probe = space.probe("anchor", found.event.facts())
        _offer(space, beam, found._replace(event=_with(found.event, probe)))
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
        alone = _one_at_a_time(space, turned)
        spoken = f"{clause.trigger.form}|{clause.trigger.side == end}" if clause.trigger else "unspoken"
        if space.knowledge.timings[clause.relation] != "undated":
            factor = space.factor([f"peer one at a time {alone}", f"peer {spoken}"])
            event = clause._replace(mask=name.mask, factors=(factor,), names=(), relations=(), aspect="")
            _offer(space, beam, Anchor("peer", event, turned))
        for cue in space.question.cues_of("share"):
            if not cue.mask & clause.mask:
                gap = space.syntax.gap(cue.mask, clause.trigger.mask if clause.trigger else 0)
                signals = [f"share {cue.wording}", f"share {spoken}", f"share {gap}", f"share alone {alone}"]
                factors = (space.factor(signals, [f"share {clause.ref}|{end}"]), space.bag("share"))
                beam.offer(turned, "share", cue.mask, factors, without=(name.terms,))
    return beam.best()
