"""And, or and except, on two sets of facts or of terms."""

from __future__ import annotations

import numpy as np

from retriever.execution.arrays import Ints, Mask, first_of_each, member, unique
from retriever.execution.rows import FactRows, concatenate
from retriever.plan.nodes import SetOperator


def combine_terms(operator: SetOperator, left: Ints, right: Ints) -> Ints:
    if operator == "or":
        return unique(np.concatenate([left, right]))
    found = member(left, right)
    return left[found if operator == "and" else ~found]


def combine_facts(operator: SetOperator, left: FactRows, right: FactRows) -> FactRows:
    """A fact that is on both sides is seen as the left one sees it."""
    if operator != "or":
        return left[shared(left, right) == (operator == "and")]
    both = concatenate([left, right])
    return both[first_of_each(both.view)]


def shared(facts: FactRows, others: FactRows) -> Mask:
    """Which facts are also among the others, whichever way round either is seen."""
    rows = unique(others.row if others.stored else np.concatenate([others.row, others.twin]))
    found = member(facts.row, rows)
    return found if facts.stored else found | member(facts.twin, rows)
