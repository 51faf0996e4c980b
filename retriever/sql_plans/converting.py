"""From a SELECT to the most natural plan that gives its result."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain, combinations, islice

import sqlglot
from sqlglot import exp

from indices.tables.schema import TableSchema
from retriever.plan import nodes as n
from retriever.sql_plans.choices import Choices, UnsupportedSqlError
from retriever.sql_plans.queries import Queries

_MOST_PLANS = 32
_MOST_NAMED = 5
"""Each table of a WITH clause may multiply the size of the query that is written out."""


def plans(sql: str, tables: Sequence[TableSchema], dialect: str = "sqlite") -> Iterator[n.Plan]:
    """The natural plan, and then those that follow the SQL literally in one place, in two, and so on.

    They differ only on some data, and `results.best_plan` chooses among them. The literal ones cut a tie with
    `limit`, count a joined value `per-row`, take the first row of a subquery, or take a group's columns from
    its `top` row.
    """
    try:
        query = _inlined(sqlglot.parse_one(sql, dialect))
    except sqlglot.errors.SqlglotError as error:
        raise UnsupportedSqlError(f"The SQL cannot be read: {str(error).splitlines()[0]}") from error
    natural = Choices()
    yield Queries(tables, natural).whole(query)
    places = range(natural.count)
    for literal in islice(chain.from_iterable(combinations(places, at + 1) for at in places), _MOST_PLANS):
        yield Queries(tables, Choices(literal)).whole(query)


def _inlined(query: exp.Expr) -> exp.Expr:
    """With each table of its WITH clause written out where it is used."""
    clause = query.args.get("with_")
    if clause is None or clause.args.get("recursive") or len(clause.expressions) > _MOST_NAMED:
        return query
    for named in clause.expressions:
        for table in list(query.find_all(exp.Table)):
            if table.name.lower() == named.alias.lower() and table.find_ancestor(exp.CTE) is not named:
                table.replace(named.this.copy().subquery(table.alias_or_name))
    clause.pop()
    return query
