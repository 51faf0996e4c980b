"""Turns a model's SQL into a plan, where one gives the same result.

A plan has a reading and evidence, and knows what SQL does not: which amounts may be added, and which rows a
join repeats.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import islice

from agent.answering.answer import Answer
from agent.answering.results import with_note
from agent.verification.errors import DoubtError
from indices.errors import InputError
from indices.tables.schema import TableSchema
from retriever.plan.printer import to_text
from retriever.relational.values import CannotComputeError
from retriever.sql_plans.converting import plans
from retriever.sql_plans.results import Table, agreement

_MOST_PLANS = 4
_AGAIN = "Mend the query, or send it again if that is meant."


def lifted(
    found: Answer, tables: Sequence[TableSchema], run: Callable[[str], Answer], insists: bool
) -> Answer:
    """`found` is the SQL's own answer, which stands if no plan says the same. Raises DoubtError."""
    assert found.sql is not None
    try:
        answers = map(run, map(to_text, islice(plans(found.sql, tables, "duckdb"), _MOST_PLANS)))
        at, same = next(((at, own) for at, own in enumerate(answers) if _is_same(found, own)), (0, found))
    except CannotComputeError as error:
        if not insists:
            raise DoubtError(f"{error} {_AGAIN}") from None
        return with_note(found, str(error).rstrip("."))
    except InputError:
        return found
    # The first plan is the natural one. The others follow the SQL to the letter.
    if at and not insists:
        raise DoubtError(f"Its LIMIT cuts a tie, or its join makes one value count several times. {_AGAIN}")
    return same


def _is_same(one: Answer, other: Answer) -> bool:
    firsts = ([[name] for name in answer.answers] for answer in (one, other))
    return agreement(_rows(one), _rows(other)) == "same" and agreement(*firsts) == "same"


def _rows(answer: Answer) -> Table:
    return answer.table.rows if answer.table else [[name] for name in answer.answers]
