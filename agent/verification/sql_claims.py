"""The claims of a SQL query. Whether it may run is for the engine's guard to say."""

from __future__ import annotations

import sqlglot
from sqlglot import exp

from agent.verification.claims import COMPARISONS, EXTREMES, Claims, Constant
from agent.verification.errors import RefusedError, StatedAnswerError

_EQUALITIES = (exp.EQ, exp.In, exp.NullSafeEQ)
_TEXT_TESTS = (exp.Predicate, exp.Contains, exp.StartsWith, exp.EndsWith, exp.RegexpLike, exp.StrPosition)
_WRAPPERS = (exp.Lower, exp.Upper, exp.Cast, exp.Trim, exp.Paren)
_RANKINGS = (exp.Limit, exp.Max, exp.Min, exp.ArgMax, exp.ArgMin, exp.First, exp.Last, exp.Mode)
_NEGATIONS = (exp.Not, exp.NEQ, exp.NullSafeNEQ, exp.Except, exp.Is)
_CLOCKS = (exp.CurrentDate, exp.CurrentTimestamp)
_CALENDAR_WORDS = ("date", "time", "year", "quarter", "month", "week", "day", "extract", "age", "interval")


def sql_claims(sql: str) -> Claims:
    try:
        query = sqlglot.parse_one(sql, "duckdb")
    except (sqlglot.errors.SqlglotError, RecursionError):
        raise RefusedError(
            "The query cannot be checked against the question. Write it more plainly."
        ) from None
    _check_asks(query)
    claims = Claims()
    for node in query.walk():
        if isinstance(node, exp.Literal):
            _add_literal(claims, node)
        elif isinstance(node, exp.Boolean):
            claims.figures.append(str(int(node.this)))
        elif isinstance(node, exp.Column | exp.Table) and node.name:
            claims.schema_names.append(node.name)
        _add_operations(claims, node)
    return claims


def _add_literal(claims: Claims, literal: exp.Literal) -> None:
    if not literal.is_string:
        claims.figures.append(literal.name)
        return
    claims.texts.add(literal.name)
    test = literal.parent
    while isinstance(test, _WRAPPERS):
        test = test.parent
    if not isinstance(test, _TEXT_TESTS):
        claims.figures += [literal.name] if any(map(str.isdigit, literal.name)) else []
        return
    column = next((own for own in test.iter_expressions() if isinstance(own, exp.Column)), None)
    is_whole = isinstance(test, _EQUALITIES) and not isinstance(test.parent, exp.Not) and column is not None
    text = literal.name if is_whole else literal.name.replace("%", " ").strip()
    if not literal.name.startswith("%Y"):
        claims.add_text(Constant(text, None, column.name if column else None, not is_whole, is_whole))


def _add_operations(claims: Claims, node: exp.Expr) -> None:
    add = claims.operations.update
    if isinstance(node, (*_RANKINGS, exp.Greatest, exp.Least)):
        add(EXTREMES)
    elif isinstance(node, exp.Window):
        add(EXTREMES, COMPARISONS)
    elif isinstance(node, exp.Order):
        add(["sorted"])
    elif isinstance(node, exp.LT | exp.LTE | exp.GT | exp.GTE):
        claims.add_comparison("<", any(isinstance(own, exp.Literal) for own in node.iter_expressions()))
    elif isinstance(node, exp.Between | exp.Sub | exp.Add | exp.DateDiff):
        add(COMPARISONS)
    elif isinstance(node, _NEGATIONS) or (isinstance(node, exp.Join) and node.kind == "ANTI"):
        add(["negation"])
    name = node.name.lower() if isinstance(node, exp.Anonymous) else node.key
    if isinstance(node, _CLOCKS) or name in ("now", "today", "age"):
        add(["now"])
    if isinstance(node, exp.Func | exp.Interval) and any(word in name for word in _CALENDAR_WORDS):
        add(["calendar"])


def _check_asks(query: exp.Expr) -> None:
    """Refuses a query that reads no table, or whose first column is a constant."""
    own = {cte.alias_or_name for cte in query.find_all(exp.CTE)}
    if all(table.name in own or not table.name for table in query.find_all(exp.Table)):
        raise StatedAnswerError("The query reads no table. Do not answer the question yourself.")
    if isinstance(query, exp.Select) and query.expressions:
        reads = (exp.Column, exp.Star, exp.AggFunc, exp.Table, exp.Window, exp.Columns)
        if query.expressions[0].find(*reads) is None:
            raise StatedAnswerError("The query's first column states an answer. Look it up in the rows.")
