"""From a linked question to its sub-questions, each with its names, times and order."""

from __future__ import annotations

from dataclasses import replace

from agent.planner.knowledge import Knowledge
from agent.planner.linked import Linked
from agent.planner.operators.times import windows
from agent.planner.question import Question, unit_of
from agent.reader.classifiers import Classes
from agent.reader.doubts import choices, unplaced
from agent.reader.kinds import kind_asked
from agent.reader.mentions import Mentions, settle
from agent.reader.splitting import Split, split
from agent.reader.steps import Anchor, Steps
from indices.time.value import Precision
from retriever.graph import Session
from retriever.groups.query import Limit, Order, Query
from retriever.linking.tokens import positions, span, union

_ORDERS: dict[str, Order] = {"first": "first", "last": "last"}


def understand(knowledge: Knowledge, linked: Linked, classes: Classes, session: Session) -> Steps:
    question, kind = linked.question, kind_asked(knowledge, linked, session)
    mentions = settle(linked, session, kind.mask)
    named = union(name.mask for name in mentions.names)
    everything = span(0, len(question.tokens) - 1)
    parted = split(question, mentions.names, classes.complex)
    if parted:
        main, anchor = _two_steps(question, mentions, parted, everything)
    else:
        main, anchor = _query(question, mentions, everything), None
    return Steps(
        question.text,
        classes,
        replace(main, broad=True, order=None)
        if classes.wants == "summary"
        else replace(main, members=kind.members),
        anchor,
        _unit(question, named) if classes.wants == "time" else None,
        kind.nouns,
        frozenset(trigger.relation for trigger, _ in linked.triggers),
        question.form == "who",
        question.asks_length,
        bool(question.cues_of("times")),
        unplaced(knowledge, question, mentions, kind.mask),
        choices(knowledge, question, mentions.names, session),
    )


def _two_steps(
    question: Question, mentions: Mentions, parted: Split, everything: int
) -> tuple[Query, Anchor]:
    named = union(name.mask for name in mentions.names)
    elliptic = not any(trigger.mask & parted.anchor == trigger.mask for trigger in mentions.triggers)
    own = parted.anchor
    if elliptic:
        # What follows the name is the main question's again: "after Ada for the first time".
        own &= span(0, (own & named).bit_length() - 1)
    main = _query(question, mentions, everything & ~own & ~parted.cue)
    main = replace(main, order=main.order or parted.order)
    asked = _query(question, mentions, own)
    worded = main if elliptic else asked
    query = replace(asked, text=worded.text, relations=worded.relations, beside=main.names)
    return main, Anchor(asked.text, query, parted.link, parted.unit, elliptic)


def _query(question: Question, mentions: Mentions, mask: int) -> Query:
    names = [name for name in mentions.names if name.mask & mask]
    free = mask & ~union(name.mask for name in names)
    times = [time for time in question.times if free >> time.head & 1]
    free &= ~union(time.mask for time in times)
    orders = [_ORDERS[cue.kind] for cue in question.cues_of(*_ORDERS) if cue.mask & free == cue.mask]
    return Query(
        _words(question, mask),
        tuple(name.candidates for name in names),
        tuple(Limit(*next(windows(time, "point"))) for time in times),
        orders[0] if orders else None,
        relations=frozenset(trigger.relation for trigger in mentions.triggers if trigger.mask & mask),
    )


def _words(question: Question, mask: int) -> str:
    """The text of these tokens."""
    tokens, pieces = question.tokens, []
    for at in positions(mask):
        joined = at and mask >> at - 1 & 1 and tokens[at - 1].end == tokens[at].start
        pieces.append(tokens[at].text if joined or not tokens[at].folded else f" {tokens[at].text}")
    return "".join(pieces).strip(" ,")


def _unit(question: Question, named: int) -> Precision | None:
    taken = named | union(time.mask for time in question.times)
    taken |= union(cue.mask for cue in question.cues if "same" in cue.wording)
    units = (unit_of(token) for at, token in enumerate(question.tokens) if not taken >> at & 1)
    return next((unit for unit in units if unit is not None), None)
