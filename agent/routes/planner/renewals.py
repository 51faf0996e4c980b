"""Someone whose stint is renewed without a break neither leaves nor joins."""

from __future__ import annotations

from dataclasses import replace

from agent.routes.planner.workspace import Workspace
from agent.understanding.clause import Clause
from retriever.lexicon.words import lemma, word_set
from retriever.plan import nodes as n
from retriever.plan.walk import rebuild

_OF_ONE_STINT = frozenset(
    map(lemma, word_set("term stint spell contract elect reelect appoint swear sworn sign renew expire"))
)
"""Words that speak of each stint's own start or end."""


def without_renewals(space: Workspace, clause: Clause, plan: n.Plan) -> n.Plan:
    """The plan with the starts and ends that it asks for kept to those of unbroken runs."""
    lasting = any(space.knowledge.timings[relation] == "interval" for relation in clause.relations)
    if not lasting or any(token.lemma in _OF_ONE_STINT for token in space.question.tokens):
        return plan

    def kept_to(end: n.RunEnd, facts: n.Facts, relation: str | None = None) -> n.Facts:
        match facts:
            case n.Extreme("first" | "last") | n.Timed("before" | "after" | "starts-in" | "ends-in"):
                return replace(facts, facts=kept_to(end, facts.facts, relation))
            case n.Match() if relation is None or relation in facts.relations:
                kept = n.Unbroken(end, facts)
                return kept if space.session.size(kept) < space.session.size(facts) else facts
        return facts

    def rewritten(node: n.Plan) -> n.Plan:
        match node:
            case n.TimesOf("start") | n.Timed("starts-in"):
                return replace(node, facts=kept_to("opening", node.facts))
            case n.TimesOf("end") | n.Timed("ends-in"):
                return replace(node, facts=kept_to("closing", node.facts))
            case n.Timed("after") | n.Extreme("last") | n.Group() if clause.edge == "start":
                return replace(node, facts=kept_to("opening", node.facts, clause.ref))
        return node

    return rebuild(plan, rewritten)
