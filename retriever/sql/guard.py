"""Checks that a text is one SELECT that calls only listed functions, and finds the tables that it reads.

The syntax tree is DuckDB's own. Any other parser might see a harmless query where DuckDB sees something else.
"""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from indices.tables.sql import folded, literal
from retriever.sql.functions import FUNCTIONS, TABLE_FUNCTIONS

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

Node = dict[str, Any]

_SCHEMAS = ("main", "stored")
_QUERIES = {"SELECT_NODE", "SET_OPERATION_NODE", "RECURSIVE_CTE_NODE"}
_SOURCES = {"EMPTY", "EXPRESSION_LIST", "JOIN", "PIVOT", "SUBQUERY"}
"""What may stand after FROM, besides tables and table functions."""
_ONLY_SELECT = "a query may only read the index's tables, with one SELECT"
_SHOWN = 60


class RefusedError(Exception):
    """Its message is for the user."""


@dataclass
class Mentions:
    tables: list[tuple[str, str]] = field(default_factory=list)
    """Each with its schema first, and its name as the query spells it."""
    names: set[str] = field(default_factory=set)
    """The words that may be columns, as `folded` gives them."""


def check(parser: DuckDBPyConnection, query: str) -> Mentions:
    """Raises RefusedError."""
    if "\0" in query:
        raise RefusedError("The query is not valid SQL: it has a NUL character.")
    # A bound parameter would make DuckDB import pandas, if that is installed.
    [(serialized,)] = parser.execute(
        f"SELECT json_serialize_sql({literal(query)}, skip_null := true)"
    ).fetchall()
    mentions = Mentions()
    try:
        tree = json.loads(serialized)
        if tree["error"]:
            raise RefusedError(_unparsed(query, tree))
        if len(tree["statements"]) != 1:
            raise RefusedError(f"The query has {len(tree['statements'])} statements, and {_ONLY_SELECT}.")
        _visit(tree["statements"], frozenset(), mentions)
    except RecursionError:
        raise RefusedError("The query is nested too deeply.") from None
    return mentions


def _unparsed(query: str, error: Node) -> str:
    if error["error_type"] == "not implemented" and "Only SELECT" in error["error_message"]:
        remedy = " A PIVOT must list its values with IN." if "pivot" in query.lower() else ""
        return f"The statement is refused: {_ONLY_SELECT}.{remedy}"
    place = ""
    if "position" in error:
        lines = query.encode()[: int(error["position"])].decode(errors="ignore").split("\n")
        place = f" at line {len(lines)}, column {len(lines[-1]) + 1}"
    return f"The query is not valid SQL{place}: {error['error_message'][:200].rstrip('.')}."


def _visit(node: object, ctes: frozenset[str], mentions: Mentions) -> None:
    """`ctes` are the names that WITH has defined at this place."""
    if isinstance(node, list):
        for part in node:
            _visit(part, ctes, mentions)
    elif isinstance(node, dict) and "cte_map" in node:
        _visit_query(node, ctes, mentions)
    elif isinstance(node, dict):
        if "class" in node:
            _check_expression(node, mentions)
        elif "query_location" in node:
            _check_source(node, ctes, mentions)
        for part in node.values():
            _visit(part, ctes, mentions)


def _visit_query(node: Node, ctes: frozenset[str], mentions: Mentions) -> None:
    if node["type"] not in _QUERIES:
        raise RefusedError(f"{node['type'].partition('_')[0]} is refused: {_ONLY_SELECT}.")
    # A name is defined only after its own query. Before that it means a table, a file or a system view.
    for cte in node["cte_map"]["map"]:
        _visit(cte["value"], ctes, mentions)
        ctes |= {folded(cte["key"])}
    for key, part in node.items():
        if key == "right" and node["type"] == "RECURSIVE_CTE_NODE":
            _visit(part, ctes | {folded(node["cte_name"])}, mentions)
        elif key != "cte_map":
            _visit(part, ctes, mentions)


def _check_expression(node: Node, mentions: Mentions) -> None:
    if node["class"] == "PARAMETER":
        raise RefusedError("The query has a parameter. Write its value in its place.")
    if "function_name" in node and folded(name := node["function_name"]) not in FUNCTIONS:
        raise RefusedError(f"The function {name[:_SHOWN]} is refused: it is not one that a query may call.")
    mentions.names.update(map(folded, node.get("column_names", ())))


def _check_source(node: Node, ctes: frozenset[str], mentions: Mentions) -> None:
    if node["type"] == "BASE_TABLE":
        *qualifiers, name = node["qualified_name"]["path"]
        schema = folded(".".join(qualifiers))
        if qualifiers and schema not in _SCHEMAS:
            raise RefusedError(f"{f'{schema}.{name}'[:_SHOWN]} is refused: {_ONLY_SELECT}.")
        if qualifiers or folded(name) not in ctes:
            mentions.tables.append((schema or "main", name))
    elif node["type"] == "TABLE_FUNCTION":
        if folded(name := node["function"].get("function_name", "")) not in TABLE_FUNCTIONS:
            raise RefusedError(f"The table function {name[:_SHOWN]} is refused: {_ONLY_SELECT}.")
    elif node["type"] not in _SOURCES:
        name = "SHOW, DESCRIBE or SUMMARIZE" if node["type"] == "SHOW_REF" else node["type"]
        raise RefusedError(f"{name} is refused: {_ONLY_SELECT}.")
