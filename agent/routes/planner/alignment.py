"""A reading of the search, as the verifier takes it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from agent.routes.planner.confidence import confidence, trust_signals
from agent.routes.planner.search import Reading
from agent.routes.planner.workspace import Workspace
from agent.understanding.clause import Clause
from agent.understanding.flags import words_for_a_flag
from agent.verification.learned.alignment import BY_SCHEMA, Candidate, Part
from retriever.linking.relations import Trigger
from retriever.linking.tokens import union


def candidate(space: Workspace, readings: Sequence[Reading], at: int = 0) -> Candidate:
    """One of the readings, with the others as its rivals."""
    reading = readings[at]
    signals = trust_signals(space, [reading, *readings[:at], *readings[at + 1 :]])
    prior = confidence(space.knowledge.weights, signals)
    return Candidate(
        reading.plan, tuple(_parts(space, reading)), prior, not reading.size, reading.clause.carried
    )


def _parts(space: Workspace, reading: Reading) -> Iterator[Part]:
    free, given = reading.mask, _given_by_schema(space, reading)
    if given & ~free:
        yield Part("filler", given & ~free)

    def vouched(mask: int) -> list[str]:
        return [BY_SCHEMA] * (not mask & ~given)

    for name in reading.names:
        if name.mask & free:
            signals = (
                f"as {'class' if name.sort else name.kind}",
                *name.factors[0].signals,
                *vouched(name.mask),
            )
            yield Part("name", name.mask & free, name.ids[:1] if name.kind == "name" else (), signals)
            free &= ~name.mask
    for time in space.question.times:
        if free >> time.head & 1 and time.mask & reading.mask == time.mask:
            yield Part("time", time.mask & free)
            free &= ~time.mask
    cued = union(cue.mask for cue in space.question.cues)
    others = (t for t, _ in space.linked.triggers if t.relation in reading.clause.relations)
    # The clause of an anchor is not kept, so its words are found again among the triggers.
    for trigger in (*_triggers(reading.clause), *(t for t in others if t.mask & ~cued)):
        if trigger.mask & free == trigger.mask:
            free &= ~trigger.mask
            trigger = _without_a_stray_head(space, trigger)
            signals = (
                f"as {trigger.form}",
                f"aspect {trigger.aspect}",
                *trigger.signals,
                *vouched(trigger.mask),
            )
            yield Part("relation", trigger.mask, (trigger.relation,), signals)
    if free:
        yield Part("operator", free)


def _without_a_stray_head(space: Workspace, trigger: Trigger) -> Trigger:
    """The search may take all of "deputy mayor" for `mayor`, by way of "deputy". That word is left over."""
    if "all of the name|loose" not in trigger.signals or {"own word", "own synonym"} & set(trigger.signals):
        return trigger
    rest = trigger.mask & ~(1 << trigger.head)
    plain = (t for t, _ in space.linked.triggers if t.relation == trigger.relation and t.mask == rest)
    return next(plain, replace(trigger, mask=rest))


def _given_by_schema(space: Workspace, reading: Reading) -> int:
    """The corpus has no table of events and no yes/no column, so the verifier cannot judge their words."""
    has_a_flag = not space.knowledge.flags.keys().isdisjoint(reading.clause.relations) or space.linked.flags
    given = space.linked.flags & reading.mask | words_for_a_flag(space.question) if has_a_flag else 0
    return given | (space.event_words.of_events(reading.clause) if space.event_words else 0)


def _triggers(clause: Clause) -> Iterator[Trigger]:
    if clause.trigger:
        yield clause.trigger
    for part in clause.parts:
        yield from _triggers(part.source) if part.source else ()
