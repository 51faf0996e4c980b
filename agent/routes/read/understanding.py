"""From a linked question to its sub-questions."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from agent.routes.read.classifiers import Classes
from agent.routes.read.doubts import choices, unchecked
from agent.routes.read.queries import Part, spanning
from agent.routes.read.steps import Anchor, Steps
from agent.understanding.kinds import kind_asked
from agent.understanding.knowledge import Knowledge
from agent.understanding.linked import Linked
from agent.understanding.mentions import Mentions, settle
from agent.understanding.question import Question, unit_of
from agent.understanding.splitting import Split, split
from agent.understanding.tense import is_present
from agent.understanding.unmatched import unplaced
from indices.time.value import Precision
from retriever.graph import Session
from retriever.groups.query import Limit, Query
from retriever.linking.tokens import positions, span, union
from retriever.plan import nodes as n


def understand(knowledge: Knowledge, linked: Linked, classes: Classes, session: Session) -> Steps:
    question, kind = linked.question, kind_asked(knowledge, linked, session)
    mentions = settle(linked, session, kind.mask)
    part_of, everything = partial(Part, knowledge, question, mentions), span(0, len(question.tokens) - 1)
    parted = split(question, [name.mask for name in mentions.names], classes.complex)
    own, elliptic = _anchor_tokens(mentions, parted) if parted else (0, False)
    parts = [part_of(everything & ~own & ~(parted.cue if parted else 0)), part_of(own)]
    main, anchor = parts[0].query(), None
    if parted:
        main = replace(main, order=main.order or parted.order)
        anchor = _anchor(parts[1], main, parted, elliptic)
    if classes.wants == "summary":
        main = _as_a_survey(question, parts[0], main)
    else:
        lasting = parts[0].timings == {"interval"} and classes.wants != "time"
        present = any(is_present(linked, trigger) for trigger in parts[0].triggers)
        if lasting and present and not (main.limits or main.order or anchor):
            main = replace(main, limits=(Limit("during", n.Now()),))
        main = replace(main, members=kind.members)
    return Steps(
        question=question.text,
        classes=classes,
        main=main,
        anchor=anchor,
        unit=_unit(question, parts[0].free) if classes.wants == "time" else None,
        nouns=kind.nouns,
        possible_relations=frozenset(trigger.relation for trigger, _ in linked.triggers),
        form=question.form,
        asks_length=question.asks_length,
        asks_how_often=bool(question.cues_of("times")),
        unplaced=unplaced(knowledge, question, mentions, kind.mask),
        unchecked=() if main.broad else tuple(word for part in parts for word in unchecked(question, part)),
        choices=choices(knowledge, question, mentions.names, session),
    )


def _anchor_tokens(mentions: Mentions, parted: Split) -> tuple[int, bool]:
    """The anchor's tokens, and whether they only name a party."""
    if any(trigger.mask & parted.anchor == trigger.mask for trigger in mentions.triggers):
        return parted.anchor, False
    # What follows the name is the main question's again: "after Ada for the first time".
    named = parted.anchor & union(name.mask for name in mentions.names)
    return parted.anchor & span(0, named.bit_length() - 1), True


def _anchor(part: Part, main: Query, parted: Split, elliptic: bool) -> Anchor:
    query = own = part.query()
    if elliptic:
        query = replace(own, text=main.text, relations=main.relations, beside=main.names)
    elif len(own.names) == 1 and own.relations & main.relations:
        query = replace(own, beside=main.names)
    return Anchor(own.text, query, parted.link, parted.unit, elliptic, part.edge)


def _as_a_survey(question: Question, part: Part, main: Query) -> Query:
    words = {question.tokens[at].word for at in positions(part.free)}
    together = len(main.names) > 1 and not words.isdisjoint(("between", "with"))
    return replace(main, broad=True, order=None, limits=spanning(main.limits), together=together)


def _unit(question: Question, free: int) -> Precision | None:
    free &= ~union(cue.mask for cue in question.cues if "same" in cue.wording)
    units = (unit_of(question.tokens[at]) for at in positions(free))
    return next((unit for unit in units if unit is not None), None)
