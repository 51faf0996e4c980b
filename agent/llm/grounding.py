"""Checks that a model's plan is made of things in the graph, and that the graph supplies its answer."""

from __future__ import annotations

from dataclasses import replace

from agent.llm.quoting import Spellings
from agent.llm.reply import BadReplyError
from retriever.graph import Graph
from retriever.plan import nodes as n
from retriever.plan.walk import rebuild, walk


def ground(plan: n.Plan, graph: Graph, spellings: Spellings) -> n.Plan:
    """The plan with names that the prompt cut restored, and relations spelled as the graph does."""

    def term(shown: str) -> str:
        if not graph.terms.find(name := spellings.restore(shown)):
            raise BadReplyError(f"This graph has no name {spellings.show(shown)}.")
        return name

    def relation(shown: str) -> str:
        found = graph.relations.find(spellings.restore(shown))
        if found is None:
            raise BadReplyError(f"This graph has no relation {spellings.show(shown)}.")
        return graph.relations.ref(found)

    def grounded(node: n.Plan) -> n.Plan:
        match node:
            case n.Term():
                return n.Term(term(node.ref))
            case n.OfType():
                return replace(node, type=term(node.type))
            case n.Match():
                return replace(node, relations=tuple(map(relation, node.relations)))
        return node

    plan = rebuild(plan, grounded)
    if not any(isinstance(node, n.Match | n.Named | n.OfType) for node in walk(plan)):
        raise BadReplyError("The plan looks up no facts. Do not answer the question yourself.")
    _check_asks(plan)
    return plan


def _check_asks(plan: n.Plan) -> None:
    """Refuses a plan whose answer is a name that it was given."""
    if isinstance(plan, n.TermSet) and plan.operator == "or":
        if any(isinstance(operand, n.Term) for operand in plan.operands):
            raise BadReplyError("The plan states an answer. Look it up in the facts.")
        for operand in plan.operands:
            _check_asks(operand)
    if isinstance(plan, n.Count) and isinstance(plan.items, n.Ends):
        plan = plan.items
    if not isinstance(plan, n.Ends):
        return
    facts = plan.facts
    while isinstance(facts, n.Timed | n.Extreme | n.Nth | n.Where | n.Dated | n.Unbroken):
        facts = facts.facts
    if isinstance(facts, n.Match) and isinstance(getattr(facts, plan.end), n.Term):
        other = "objects" if plan.end == "subject" else "subjects"
        raise BadReplyError(
            f"({plan.end}s ...) would only repeat the name given as {plan.end}. "
            f"Put _ for what is asked, or use ({other} ...)."
        )
