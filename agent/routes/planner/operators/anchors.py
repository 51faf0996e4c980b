"""Timing a clause by another event: before it, after it, next, meanwhile."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from agent.routes.planner.beam import Beam, uncrowded
from agent.routes.planner.operators.links import (
    LINKS,
    Anchor,
    offer_links,
    one_at_a_time,
)
from agent.routes.planner.operators.placement import fit_of
from agent.routes.planner.workspace import Workspace
from agent.understanding.clause import ENDS, Argument, Clause, with_end
from agent.understanding.time_windows import windows
from agent.understanding.weights import Factor
from retriever.plan import nodes as n

_LINK_MAY_ADD = 1.5
_FIT_MAY_ADD = 2.0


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


def _is_itself(event: Clause, clause: Clause) -> bool:
    """An anchor is never its own answer, so one with all of the clause's facts leaves nothing."""
    same = (event.relation, event.ends) == (clause.relation, clause.ends)
    return same and not (event.window or event.selector or event.test or event.aspect == "end")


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


def anchor(space: Workspace, clauses: Sequence[Clause], events: Sequence[Clause], width: int) -> list[Clause]:
    timings = space.knowledge.timings
    events = [
        event for event in events if event.mask and timings[event.relation] != "undated" and not event.carried
    ]
    cued = any(cue.kind != "during" or cue.opens_a_clause for cue in space.question.cues_of(*LINKS))
    least = space.floor - (_LINK_MAY_ADD if cued else -1)
    scored = []
    for clause in clauses:
        if timings[clause.relation] == "undated" or (clause.selector and not clause.carried):
            continue
        clause = clause._replace(window=None) if clause.operators == ("carry",) else clause
        for found in (*_parallels(space, clause, least), *_events(space, clause, events, least)):
            event = found.event
            if _is_itself(event, found.clause):
                continue
            promise = space.promise(clause, event.mask, sum(f.score for f in event.factors), event.relations)
            scored.append((promise, (clause.mask & space.salient, event.mask & space.salient), found))
            if space.syntax.apart(clause.mask, event.mask):
                least = max(least, promise - space.margin)
    beam = Beam(space, width)
    for found in uncrowded((s for s in scored if s[0] > least), width + width // 2, space.margin - 1, 0.6):
        probe = space.probe("anchor", found.event.facts())
        offer_links(space, beam, found._replace(event=_with(found.event, probe)))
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
        alone = one_at_a_time(space, turned)
        spoken = f"{clause.trigger.form}|{clause.trigger.side == end}" if clause.trigger else "unspoken"
        if space.knowledge.timings[clause.relation] != "undated":
            factor = space.factor([f"peer one at a time {alone}", f"peer {spoken}"])
            event = clause._replace(mask=name.mask, factors=(factor,), names=(), relations=(), aspect="")
            offer_links(space, beam, Anchor("peer", event, turned))
        for cue in space.question.cues_of("share"):
            if not cue.mask & clause.mask:
                gap = space.syntax.gap(cue.mask, clause.trigger.mask if clause.trigger else 0)
                signals = [f"share {cue.wording}", f"share {spoken}", f"share {gap}", f"share alone {alone}"]
                factors = (space.factor(signals, [f"share {clause.ref}|{end}"]), space.bag("share"))
                beam.offer(turned, "share", cue.mask, factors, without=(name.terms,))
    return beam.best()
