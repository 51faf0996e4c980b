"""Linking a clause to its anchor: the words that say how, and the time test that they call for."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from agent.routes.planner.beam import Beam
from agent.routes.planner.workspace import Workspace
from agent.understanding.clause import Clause, Selector, Window
from agent.understanding.cues import Cue
from agent.understanding.grammar import expectation
from agent.understanding.question import UNITS
from retriever.linking.relations import Trigger
from retriever.plan import nodes as n

LINKS = {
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


def _links(space: Workspace, clause: Clause, taken: int) -> Iterator[tuple[str, Cue | None]]:
    """The ways of linking that the free words allow. A verb such as "replaced" may also be the trigger."""
    own = clause.trigger.mask if clause.trigger else 0
    cues = [
        cue
        for cue in space.question.cues_of(*LINKS)
        if not cue.mask & taken or (cue.kind in ("succeed", "precede") and not cue.mask & taken & ~own)
    ]
    yield from ((link, cue) for cue in cues for link in LINKS[cue.kind])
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


def one_at_a_time(space: Workspace, clause: Clause) -> bool | None:
    """Whether the open end has one holder at a time."""
    profile = space.knowledge.graph.profile.relations[clause.relation]
    if clause.focus is None or clause.ends[1 - clause.focus] is None:
        return None
    return (profile.one_object if clause.focus else profile.one_subject) > 0.8


def offer_links(space: Workspace, beam: Beam, anchor: Anchor) -> None:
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
            f"link {name}|one at a time {one_at_a_time(space, clause)}|{timing}",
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
