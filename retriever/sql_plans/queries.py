"""A whole query, clause by clause: join, filter, aggregate, rank or sort, and select."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, cast

from sqlglot import exp

from indices.tables.schema import TableSchema
from indices.text import fold
from retriever.plan import expressions as e
from retriever.plan import nodes as n
from retriever.plan import rows as r
from retriever.plan.walk import replaced
from retriever.relational.expressions import parts
from retriever.sql_plans.choices import Choices, UnsupportedSqlError
from retriever.sql_plans.expressions import Expressions, unsupported
from retriever.sql_plans.joins import all_of, conjuncts, join_all
from retriever.sql_plans.scope import Scope, Source

_SET_OPERATORS: dict[type[exp.Expr], n.SetOperator] = {
    exp.Union: "or",
    exp.Intersect: "and",
    exp.Except: "except",
}
_SELECT_CLAUSES = {"expressions", "distinct", "from_", "joins", "where", "group", "having", "order", "limit"}
_SET_CLAUSES = {"this", "expression", "distinct", "order", "limit"}


class Query(NamedTuple):
    rows: r.Rows
    headings: list[str]
    """Empty for a computed column that the SQL does not name."""


class Queries:
    def __init__(self, tables: Sequence[TableSchema], choices: Choices) -> None:
        self._tables, self._choices = tables, choices

    def whole(self, node: exp.Expr) -> n.Plan:
        match rows := self._query(node, None, is_whole=True).rows:
            case r.Grouping(counted, (), (e.Size(),)):
                return r.RowCount(counted)
        return rows

    def _subquery(self, node: exp.Expr, outer: Scope) -> r.Rows:
        """For `in`, `value` and `exists`, to which repeated rows make no difference."""
        rows = self._query(node, outer).rows
        return rows.rows if isinstance(rows, r.Distinct) else rows

    def _query(self, node: exp.Expr, outer: Scope | None, is_whole: bool = False) -> Query:
        """Only the columns of the whole query may come in any order."""
        node = node.unnest()
        is_set = type(node) in _SET_OPERATORS and node.args.get("distinct")
        if not is_set and not (isinstance(node, exp.Select) and node.args.get("from_")):
            raise unsupported(node)
        known = _SELECT_CLAUSES if isinstance(node, exp.Select) else _SET_CLAUSES
        if other := next((name for name, clause in node.args.items() if clause and name not in known), None):
            raise UnsupportedSqlError(f"Plans have nothing for {other.strip('_').upper()}.")
        return self._select(node, outer, is_whole) if isinstance(node, exp.Select) else self._set(node, outer)

    def _set(self, node: exp.Expr, outer: Scope | None) -> Query:
        operator = _SET_OPERATORS[type(node)]
        first, second = self._query(node.this, outer), self._query(node.expression, outer)
        left, right = (own.rows if isinstance(own, r.Distinct) else own for own in (first.rows, second.rows))
        earlier = left.operands if isinstance(left, r.RowSet) and left.operator == operator else (left,)
        rows: r.Rows = r.RowSet(operator, (*earlier, right))
        scope = Scope([Source("", "", rows, dict.fromkeys(first.headings))])
        values = Expressions(scope, self._choices, self._subquery)
        order = _order(node, values, list(map(e.Column, first.headings)))
        rows, most = self._ranked(rows, order, _limit(node))
        return Query(r.Limit(rows, most) if most else rows, first.headings)

    def _source(self, node: exp.Expr) -> Source:
        if isinstance(node, exp.Subquery):
            rows, headings = self._query(node, None)
            return Source(node.alias, "", rows, dict.fromkeys(filter(None, headings)))
        for spelling in (str.lower, fold):
            for table in self._tables:
                if isinstance(node, exp.Table) and spelling(table.name) == spelling(node.name):
                    columns = {column.name: column.type for column in table.columns}
                    return Source(node.alias_or_name, table.name, r.Scan(table.name), dict(columns), table)
        raise UnsupportedSqlError(f"There is no table {node.name or node.sql('sqlite')[:80]}.")

    def _select(self, node: exp.Select, outer: Scope | None, is_whole: bool) -> Query:
        sources = [self._source(own.this) for own in (node.args["from_"], *(node.args.get("joins") or ()))]
        joined = join_all(
            node,
            sources,
            outer,
            lambda scope, own: Expressions(scope, self._choices, self._subquery).value(own),
        )
        values = Expressions(joined.scope, self._choices, self._subquery, joined.pairs)
        results = list(_results(node, values))
        shown, headings = [value for value, _ in results], [heading for _, heading in results]
        values = replace(values, aliases={heading.lower(): value for value, heading in results})
        rows = _filtered(joined.rows, list(map(values.value, joined.conditions)))

        group = node.args.get("group")
        keys = [_result_or_value(own, values, shown) for own in group.expressions] if group else []
        having = list(map(values.value, conjuncts(node.args.get("having"))))
        order, most = _order(node, values, shown), _limit(node)
        leaves = _leaves(shown)
        if not keys and leaves and all(isinstance(leaf, e.GroupValue) for leaf in leaves):
            # There is just one row.
            order, most = [], None
        columns: list[r.Operand] = [joined.scope.column(own) for own in joined.scope.fields]
        if extreme := self._extreme(keys, shown, [*having, *order]):
            rows = r.Best("top" if extreme.kind == "max" else "bottom", rows, extreme.value, by=tuple(keys))
            shown, having, order = (
                [_at_extreme(own, extreme) for own in nodes] for nodes in (shown, having, order)
            )
        else:
            rows, columns = _grouped(rows, columns, keys, shown, [*having, *order])
        rows, most = self._ranked(_filtered(rows, having), order, most)

        if node.parent and isinstance(node.parent.parent, exp.From | exp.Join):
            shown = list(map(_named, shown, headings))
        is_same = Counter(shown) == Counter(columns) if is_whole else shown == columns
        if not is_same:
            added = shown[len(columns) :] if shown[: len(columns)] == columns else None
            rows = r.Project("extend" if added else "select", rows, tuple(added or shown))
        is_one_each = bool(keys) and set(keys) <= set(shown) and not extreme
        rows = r.Distinct(rows) if node.args.get("distinct") and not is_one_each else rows
        return Query(r.Limit(rows, most) if most else rows, headings)

    def _extreme(
        self, keys: list[r.Operand], shown: list[r.Operand], used: list[r.Operand]
    ) -> e.Summary | None:
        """Beside just one `min` or `max`, SQLite takes the other columns from the row that has that value."""
        leaves = [leaf for leaf in _leaves([*shown, *used]) if leaf not in keys]
        match [leaf for leaf in leaves if isinstance(leaf, e.GroupValue)]:
            case [e.Summary("min" | "max") as extreme] if len(leaves) > 1:
                return extreme if not keys or self._choices.is_literal() else None
        return None

    def _ranked(self, rows: r.Rows, order: list[r.Operand], most: int | None) -> tuple[r.Rows, int | None]:
        """The rows in order, and the limit if that is still to be applied."""
        if most and len(order) == 1 and not self._choices.is_literal():
            key = order[0]
            if isinstance(key, e.Descending):
                return r.Best("top", rows, key.value, most), None
            return r.Best("bottom", rows, key, most), None
        return r.Sort(rows, tuple(order)) if order else rows, most


def _leaves(nodes: Sequence[r.Operand]) -> list[r.Operand]:
    """The summaries and the columns outside them."""
    found = (part for node in nodes for part in parts(node) if isinstance(part, e.GroupValue | e.Column))
    return list(dict.fromkeys(found))


def _at_extreme(node: r.Operand, extreme: e.Summary) -> r.Operand:
    return cast(r.Operand, replaced(node, extreme, extreme.value))


def _grouped(
    rows: r.Rows,
    columns: Sequence[r.Operand],
    keys: list[r.Operand],
    shown: list[r.Operand],
    used: list[r.Operand],
) -> tuple[r.Rows, list[r.Operand]]:
    """The rows after GROUP BY, and their columns."""
    keys = list(dict.fromkeys(keys))
    further = _leaves(
        [own for own in used if (own.value if isinstance(own, e.Descending) else own) not in keys]
    )
    measures = [own for own in dict.fromkeys([*shown, *further]) if own not in keys]
    if not keys and not any(isinstance(leaf, e.GroupValue) for leaf in _leaves(measures)):
        return rows, list(columns)
    if not measures:
        return r.Distinct(r.Project("select", rows, tuple(keys))), keys
    return r.Grouping(rows, tuple(keys), tuple(measures)), [*keys, *measures]


def _results(node: exp.Select, values: Expressions) -> Iterator[tuple[r.Operand, str]]:
    scope = values.scope
    for own in node.expressions:
        if own.is_star and isinstance(own, exp.Star | exp.Column):
            table = own.table.lower() if isinstance(own, exp.Column) else ""
            fields = [field for field in scope.fields if table in ("", field.source.alias.lower())]
            yield from ((scope.column(field), field.name) for field in fields)
        else:
            field = scope.find(own.unnest()) if isinstance(own.unnest(), exp.Column) else None
            yield values.value(own), field.name if field else own.alias


def _named(value: r.Operand, heading: str) -> r.Operand:
    is_own = isinstance(value, e.Column) and (value.name == heading or value.name.endswith(f".{heading}"))
    return value if is_own or not heading else e.Renamed(heading, value)


def _filtered(rows: r.Rows, conditions: list[r.Operand]) -> r.Rows:
    """To equal the highest value of the same rows is to be at their top."""
    for condition in conditions:
        match condition:
            case e.Comparison("=", value, e.Value(r.Grouping(same, (), (e.Summary(kind, extreme),)))) if (
                same == rows and extreme == value and kind in ("min", "max")
            ):
                best = r.Best("top" if kind == "max" else "bottom", rows, value)
                return _filtered(best, [own for own in conditions if own != condition])
    return r.Filter(rows, all_of(conditions)) if conditions else rows


def _result_or_value(node: exp.Expr, values: Expressions, shown: Sequence[r.Operand]) -> r.Operand:
    if not node.is_int:
        return values.value(node)
    if not 1 <= node.to_py() <= len(shown):
        raise UnsupportedSqlError(f"There is no result column {node.to_py()}.")
    return shown[int(node.to_py()) - 1]


def _order(node: exp.Expr, values: Expressions, shown: Sequence[r.Operand]) -> list[r.Operand]:
    """Here the name of a result goes before that of a column."""
    keys: list[r.Operand] = []
    for own in node.args["order"].expressions if node.args.get("order") else ():
        name = own.this.name.lower() if isinstance(own.this, exp.Column) and not own.this.table else ""
        key = (
            values.aliases[name]
            if name and name in values.aliases
            else _result_or_value(own.this, values, shown)
        )
        keys.append(e.Descending(key) if own.args.get("desc") else key)
    return keys


def _limit(node: exp.Expr) -> int | None:
    if (limit := node.args.get("limit")) is None:
        return None
    if not limit.expression.is_int or limit.expression.to_py() < 1:
        raise unsupported(limit)
    return int(limit.expression.to_py())
