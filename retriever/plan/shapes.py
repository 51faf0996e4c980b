"""A plan's isomorphism class (Dutt et al.): the tree of its relations from the answer to the named things."""

from __future__ import annotations

from typing import Any

from retriever.plan import nodes as n
from retriever.plan.walk import children, walk

Tree = tuple[Any, ...]
"""A node is the sorted tuple of the nodes one relation away from it. A named thing is empty."""

NAMED: Tree = ()
_CLASSES: dict[Tree, str] = {
    (NAMED,): "T-0",
    ((NAMED,),): "T-1",
    (NAMED, NAMED): "T-2",
    (NAMED, (NAMED,)): "T-3",
    ((NAMED, NAMED),): "T-4",
}
SHAPES = tuple(_CLASSES.values())
DESCRIPTIONS = dict(
    zip(
        SHAPES,
        (
            "one relation",
            "a chain of two relations",
            "two conditions on the answer",
            "a chain and a condition on the answer",
            "two conditions on what leads to the answer",
        ),
        strict=True,
    )
)


def class_of(tree: Tree | None) -> str | None:
    return None if tree is None else _CLASSES.get(tree)


def shape_of(plan: n.Plan) -> str | None:
    """None for a plan of another shape. Times, orders, counts, classes and open ends are no part of it."""
    while not isinstance(plan, n.Terms | n.Facts):
        if len(inner := children(plan)) != 1:
            return None
        (plan,) = inner
    if isinstance(plan, n.Facts):
        return shape_of(n.Ends("subject", plan)) or shape_of(n.Ends("object", plan))
    return class_of(_tree(plan))


def _tree(plan: n.Terms | None) -> Tree | None:
    """The relations that lead from these terms to something named."""
    match plan:
        case n.Ends(end, facts):
            return _hop(end, facts)
        case n.Named(_, among) | n.OfType(_, among):
            return _tree(among)
        case n.TermSet("and", operands):
            return _met(*map(_tree, operands))
        case n.TermSet("except", (first, *others)):
            is_named = any(_has_name(other) for other in others if not isinstance(other, n.Term))
            return None if is_named else _tree(first)
        case n.TermSet() | n.Keys():
            return None
    return NAMED


def _hop(end: n.End, facts: n.Facts) -> Tree | None:
    while isinstance(facts, n.Timed | n.Extreme | n.Nth | n.Where | n.Dated | n.Unbroken):
        facts = facts.facts
    if not isinstance(facts, n.Match):
        return None
    own, other = (facts.subject, facts.object)[:: 1 if end == "subject" else -1]
    if other is None or not _has_name(other):
        return _tree(own)
    return None if (further := _tree(other)) is None else _met(_tree(own), (further,))


def _has_name(plan: n.Plan) -> bool:
    return any(
        isinstance(node, n.Term) or (isinstance(node, n.Named) and not node.terms) for node in walk(plan)
    )


def _met(*trees: Tree | None) -> Tree | None:
    return None if None in trees else tuple(sorted(branch for tree in trees for branch in tree or ()))
