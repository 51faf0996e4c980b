"""What a reading may never pass over. However sure it is otherwise, its answer would mislead."""

from __future__ import annotations

from agent.routes.planner.search import Reading
from agent.routes.planner.workspace import Workspace
from agent.understanding.cues import COMPARISONS, DENIALS, Cue
from agent.understanding.flags import unread_flags
from agent.understanding.question import unit_of
from agent.understanding.unmatched import written_as_names
from indices.time.value import Precision
from retriever.lexicon.quantities import quantity_of
from retriever.lexicon.words import lemma, word_set
from retriever.linking.tokens import first_of, last_of, mask_of, span, union
from retriever.plan import nodes as n
from retriever.plan.walk import walk
from retriever.timex.fiscal import fiscal_phrases

_PERSONAL = word_set("he him his she her")
_WITH_AFTER = frozenset(map(lemma, word_set("name call look take model")))


def dropped(space: Workspace, reading: Reading) -> int:
    """The mask of the dates, names, denials, quantities and pronouns that the reading leaves."""
    question, clause = space.question, reading.clause
    if not (reading.names or clause.trigger or clause.carried or clause.mask):
        return span(0, len(question.tokens) - 1)
    left = span(0, len(question.tokens) - 1) & ~reading.mask
    found = union(
        t.mask for t in question.times if left >> t.head & 1 and t.relation not in ("now", "number", "that")
    )
    if not (reading.names or clause.anchor or clause.parts):
        found |= mask_of(at for at, token in enumerate(question.tokens) if token.word in _PERSONAL)
    left &= _sentences_of(space, reading.mask) & ~union(time.mask for time in question.times)
    found |= union(
        cue.mask for cue in question.cues if cue.mask & left == cue.mask and _binds(space, reading, cue)
    )
    found |= (_missing_class(space, reading) | _quantities(space, reading)) & left
    found |= unread_flags(question, space.linked.flags, reading.names)
    found |= space.event_words.takes_sides(clause, reading.mask) if space.event_words else 0
    found |= _groupings(space, reading) | _periods(space, reading)
    found |= _fiscal_words(space) & ~union(name.mask for name in reading.names)
    if _mixes_units(space, reading.plan):
        return union(cue.mask for cue in question.cues) or reading.mask
    return found | _names(space, reading) & left & ~_repeats(space, reading)


def _fiscal_words(space: Workspace) -> int:
    """A fiscal period is still in the question only if the start of the year was never taught."""
    spans = [found.span() for found in fiscal_phrases(space.question.text)]
    tokens = enumerate(space.question.tokens)
    return mask_of(
        at for at, t in tokens if t.word.startswith(("fi", "fy")) and any(a <= t.start < b for a, b in spans)
    )


def _missing_class(space: Workspace, reading: Reading) -> int:
    """The noun of "Do we have warehouses in Oslo?", where things have classes and none is called so."""
    tokens, clause, classes = space.question.tokens, reading.clause, space.knowledge.classes
    is_worded = clause.trigger and tokens[clause.trigger.head].content
    if space.asks != "yes/no" or is_worded or not all(classes.covers(2 * r) for r in clause.relations):
        return 0
    openings = [at for at, token in enumerate(tokens[:3]) if token.word in ("have", "there")]
    nouns = [at for at, token in enumerate(tokens) if openings and at > openings[0] and token.content]
    return mask_of(nouns[:1]) & ~union(sort.noun for sort in space.linked.sorts.values())


def _mixes_units(space: Workspace, plan: n.Plan) -> bool:
    """Whether the plan compares or adds up amounts that are in different units or currencies."""
    for node in walk(plan) if space.knowledge.units else ():
        if isinstance(node, n.Extreme | n.Where | n.Aggregate) and isinstance(node.facts, n.Match):
            for unit in space.knowledge.units.get(node.facts.relations[0], ()):
                given = n.Match(n.Ends("subject", node.facts), (unit,), None)
                if space.session.size(n.Ends("object", given)) > 1:
                    return True
    return False


def _groupings(space: Workspace, reading: Reading) -> int:
    """The words that ask for a sum or average for each value of a relation, as "by department" does."""
    if reading.head.kind not in ("sum", "average"):
        return 0
    knowledge, tokens = space.knowledge, space.question.tokens
    named = union(name.mask | name.mask >> 1 for name in reading.names)
    return union(
        span(at - 1, at)
        for at in range(1, len(tokens))
        if tokens[at - 1].word in ("by", "per", "each")
        and not named >> at & 1
        and unit_of(tokens[at]) is None
        if not all(map(knowledge.is_numeric, knowledge.wordings.by_root.get(tokens[at].root, ())))
    )


def _periods(space: Workspace, reading: Reading) -> int:
    """The words that ask for a result by period, where the period in which each fact starts is not meant.

    "How many worked here per year" counts people in every year of their stints, and "left" in the last.
    """
    clause, head = reading.clause, reading.head
    if not head.kind.endswith("period") or space.knowledge.timings[clause.relation] != "interval":
        return 0
    if clause.edge != "when":
        return head.mask if clause.edge == "end" else 0
    unit = Precision.YEAR if head.unit is None else head.unit
    longest = space.session.answers(n.Duration(n.Extreme("longest", clause.facts()), unit))
    return head.mask if longest not in ([], ["0"]) else 0


def _quantities(space: Workspace, reading: Reading) -> int:
    """The words for a quantity that is none of those which the reading measures: "the highest density"."""
    knowledge = space.knowledge
    measured = [relation for relation in reading.clause.relations if knowledge.is_numeric(relation)]
    return mask_of(
        at
        for at, token in enumerate(space.question.tokens)
        if measured and not any(knowledge.wordings.may_measure(r, quantity_of(token.word)) for r in measured)
    )


def _sentences_of(space: Workspace, mask: int) -> int:
    """The sentences that hold any of the tokens. Others are small talk: "I'm not sure. Who won?"."""
    tokens = space.question.tokens
    starts = [0, *(at for at, token in enumerate(tokens) if at and tokens[at - 1].word in ".?!;:")]
    sentences = (
        span(first, after - 1) for first, after in zip(starts, [*starts[1:], len(tokens)], strict=True)
    )
    return union(sentence for sentence in sentences if sentence & mask or not mask)


def _binds(space: Workspace, reading: Reading, cue: Cue) -> bool:
    """Whether a cue surely changes the answer."""
    question = space.question
    before = question.tokens[: first_of(cue.mask)][-1:]
    after = question.tokens[last_of(cue.mask) + 1 :][:1]
    if cue.kind == "not":
        is_lack = cue.wording == "no" and any(
            t.mask & reading.mask & cue.mask << 1 for t, _ in space.linked.triggers
        )
        return (cue.wording in DENIALS or is_lack) and not (space.asks == "yes/no" and cue.head < 2)
    if cue.kind == "number":
        compared = any(last_of(c.mask) + 1 == first_of(cue.mask) for c in question.cues_of(*COMPARISONS))
        return compared or question.is_of_time(cue) or any(token.word == "between" for token in before)
    if (
        cue.kind in ("before", "after")
        and cue.opens_a_clause
        and any(t.folded and t.word != "when" for t in after)
    ):
        tested = any(isinstance(node, n.Timed | n.Gap) for node in walk(reading.plan))
        return not tested and not any(token.lemma in _WITH_AFTER for token in before)
    if cue in question.superlatives:
        return not any(
            isinstance(node, n.Extreme | n.Nth | n.Top | n.Where | n.Having) for node in walk(reading.plan)
        )
    return cue.kind == "nth"


def _repeats(space: Workspace, reading: Reading) -> int:
    """The tokens that say again, word for word, a name that the reading uses."""
    words, found = [token.word for token in space.question.tokens], 0
    for name in (name for name in reading.names if name.mask):
        said = words[first_of(name.mask) : last_of(name.mask) + 1]
        again = (at for at in range(len(words)) if words[at : at + len(said)] == said)
        found |= union(span(at, at + len(said) - 1) for at in again)
    return found


def _names(space: Workspace, reading: Reading) -> int:
    partial = union(
        name.mask for name in reading.names if name.ids and "missing word" in name.factors[0].signals
    )
    return written_as_names(space.knowledge, space.question, partial)
