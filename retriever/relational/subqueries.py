"""Expressions that look at other rows: `value`, `in` and `exists`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from indices.tables.sql import literal
from retriever.plan import nodes as n
from retriever.plan import rows as r
from retriever.relational import checks, comparing
from retriever.relational.relation import Citation, Relation
from retriever.relational.statement import FALSE, any_of
from retriever.relational.values import Value, derived, text

if TYPE_CHECKING:
    from retriever.relational.expressions import Expressions


def scalar(scope: Expressions, rows: Relation) -> Value:
    """The one value of the first column, or NULL if it has none."""
    compiler = scope.compiler
    rows = rows.sealed(compiler.statement, "single")
    first = rows.shown[0]
    compiler.checks += checks.strays(rows, first)
    if rows.natural:
        compiler.checks.append(checks.one_value(rows, first, (), "Narrow the rows, or summarise them."))
        compiler.checks += checks.one_unit(rows, first)
    scope.citations.append(Citation((), rows, hop=int(bool(scope.rows.origins))))
    known = rows.where(f"{first.sql} IS NOT NULL")
    value = first.moved(lambda sql, _: f"(SELECT {sql} {known.clauses} LIMIT 1)")
    return replace(value, qualifier="", origins=frozenset(), strays=(), base=None, is_level=False)


def exists(scope: Expressions, plan: r.Rows) -> Value:
    """NULL, and not false, if a row would be found with the best case for what is unknown of it."""
    compiler = scope.compiler
    rows = compiler.rows(plan)
    scope.citations.append(Citation((), rows, hop=int(bool(scope.rows.origins))))
    found = f"EXISTS (SELECT 1 {rows.clauses})"
    if (possible := compiler.possible_rows(plan)) is None:
        return Value(found, "truth", "result")
    compiler.doubtful.append(possible)
    doubt = f"WHEN NOT EXISTS (SELECT 1 {possible.clauses}) THEN FALSE"
    return Value(f"(CASE WHEN {found} THEN TRUE {doubt} END)", "truth", "result")


def among(scope: Expressions, value: Value, options: r.Rows | n.Terms) -> Value:
    compiler = scope.compiler
    if isinstance(options, n.Terms):
        return _among_terms(scope, value, options)
    rows = compiler.rows(options).sealed(compiler.statement, "options")
    option = rows.shown[0]
    if keys := comparing.equality_keys(value, option):
        mine, theirs = keys
        scope.citations.append(Citation((mine,), rows, (theirs,), hop=1))
        known = rows.where(f"{theirs} IS NOT NULL")
        return derived(f"({mine} IN (SELECT {theirs} {known.clauses}))", "truth", value)
    scope.citations.append(Citation((), rows, hop=1))
    pairs = rows.where(comparing.compare_strictly(compiler, value, option))
    return derived(
        f"(CASE WHEN {value.sql} IS NOT NULL THEN EXISTS (SELECT 1 {pairs.clauses}) END)", "truth", value
    )


def spelled_out(plan: n.Terms) -> Iterator[str | None]:
    """The names in `(or "a" "b")`, with None for any other part."""
    if isinstance(plan, n.TermSet) and plan.operator == "or":
        for operand in plan.operands:
            yield from spelled_out(operand)
    else:
        yield plan.ref if isinstance(plan, n.Term) else None


def _among_terms(scope: Expressions, value: Value, plan: n.Terms) -> Value:
    compiler, names = scope.compiler, list(spelled_out(plan))
    if None not in names and not value.is_term:
        tests = [scope.compared("=", value, text(name or "")) for name in names]
        return derived(any_of(test.sql for test in tests), "truth", value)
    terms, ids = compiler.index.terms, compiler.evaluator.terms(plan).tolist()
    compiler.graph_plans.append(plan)
    spellings = (terms.key,) if value.is_term else (terms.name, terms.key)
    listed = ", ".join(dict.fromkeys(literal(spell(term)) for term in ids for spell in spellings))
    mine = value.key if value.is_term else comparing.as_text(value).sql
    return derived(f"({mine} IN ({listed}))" if ids else FALSE, "truth", value)
