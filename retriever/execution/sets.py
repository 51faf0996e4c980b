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
    if not both.stored:
        both = _with_twins_shared(both)
    return both[first_of_each(both.view)]


def _with_twins_shared(facts: FactRows) -> FactRows:
    """Rows that one side knows to be the same fact are the same fact on the other side too."""
    paired = facts[facts.row != facts.twin]
    if not len(paired):
        return facts
    rows, twins = np.concatenate([paired.row, paired.twin]), np.concatenate([paired.twin, paired.row])
    order = rows.argsort()
    at = order.take(rows.searchsorted(facts.row, sorter=order), mode="clip")
    return FactRows.of(facts.columns() | {"twin": np.where(rows[at] == facts.row, twins[at], facts.row)})


def seen_in(facts: FactRows, others: FactRows) -> FactRows:
    """The facts that are among the others, and seen the same way round there."""
    return facts[member(facts.view, unique(others.view))]


def shared(facts: FactRows, others: FactRows) -> Mask:
    """Which facts are also among the others, whichever way round either is seen."""
    rows = unique(others.row if others.stored else np.concatenate([others.row, others.twin]))
    found = member(facts.row, rows)
    return found if facts.stored else found | member(facts.twin, rows)
