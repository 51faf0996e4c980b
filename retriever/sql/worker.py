"""The process that parses and runs SQL, so that a query can be killed. It imports little, to start fast.

A request without `views` asks only what the query mentions. With them, the query runs in a database of its
own that has nothing else.
"""

from __future__ import annotations

import os
import re
import sys
from typing import Any

import duckdb

from indices.tables.sql import literal
from retriever.sql.guard import RefusedError, check
from retriever.sql.values import cell
from retriever.workers.loop import Message, serve

_OWN_MB = 128
"""What the process takes before any query."""
_MB_PER_THREAD = 256
_DUCKDB_SHARE = 0.8
"""DuckDB counts only its larger buffers against its limit. The system's limit catches the rest."""
_FETCHED_AS = {"TIMESTAMP WITH TIME ZONE": "TIMESTAMP", "INTERVAL": "VARCHAR"}
"""Python would need pytz for the first, and would count each month of the second as 30 days."""
_TYPE_PARTS = re.compile(rf'"[^"]*"|\'[^\']*\'|\b({"|".join(_FETCHED_AS)})\b')


def _connect(memory_mb: int) -> duckdb.DuckDBPyConnection:
    config: dict[str, Any] = {
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "allow_community_extensions": False,
        "python_enable_replacements": False,
        "temp_directory": "",
        "memory_limit": f"{int(_DUCKDB_SHARE * memory_mb)}MiB",
        "threads": max(1, min(os.cpu_count() or 1, memory_mb // _MB_PER_THREAD)),
        "async_threads": 1,
    }
    connection = duckdb.connect(config=config)
    connection.execute("SET enable_progress_bar = false")
    return connection


def _lock(connection: duckdb.DuckDBPyConnection) -> None:
    connection.execute("SET enable_external_access = false; SET lock_configuration = true")


def _select(connection: duckdb.DuckDBPyConnection, query: str, rows: int) -> Message:
    """DuckDB gets the very text that was checked. Its relations would splice it into a longer one."""
    described = connection.execute(query).description
    plain = [f"#{at}" for at in range(1, len(described) + 1)]
    fetched = [_fetched(column, str(own[1])) for column, own in zip(plain, described, strict=True)]
    if fetched != plain:
        connection.execute(f"SELECT {', '.join(fetched)} FROM query({literal(query)})")
    found = [[cell(value) for value in row] for row in connection.fetchmany(rows)]
    return {"columns": [own[0] for own in described], "rows": found}


def _fetched(column: str, sql_type: str) -> str:
    """The column in a type that Python takes over unchanged."""
    if sql_type == "FLOAT":
        return f"{column}::VARCHAR::DOUBLE"
    wanted = _TYPE_PARTS.sub(lambda part: _FETCHED_AS.get(part[0], part[0]), sql_type)
    return column if wanted == sql_type else f"{column}::{wanted}"


def _run(request: Message, memory_mb: int) -> Message:
    with _connect(memory_mb) as connection:
        try:
            for statement in request["files"]:
                connection.execute(statement)
        except duckdb.IOException:
            return {"gone": True}
        for statement in request["views"]:
            connection.execute(statement)
        _lock(connection)
        return _select(connection, request["query"], request["rows"])


def _reply(parser: duckdb.DuckDBPyConnection, request: Message, memory_mb: int) -> Message:
    try:
        mentions = check(parser, request["query"])
        if "views" in request:
            return _run(request, memory_mb)
        return {"tables": mentions.tables, "names": sorted(mentions.names)}
    except RefusedError as error:
        return {"refused": str(error)}
    except duckdb.OutOfMemoryException as error:
        raise MemoryError from error
    except duckdb.IOException:
        return {"fault": "a file of the index cannot be read; `tkgqa info` checks it"}
    except (duckdb.Error, ArithmeticError, ValueError, TypeError, RecursionError) as error:
        return {"fault": str(error).partition("\n\nLINE ")[0]}


def main(memory: str) -> None:
    memory_mb = int(memory)
    parser = _connect(_MB_PER_THREAD)
    _lock(parser)
    serve(lambda request: _reply(parser, request, memory_mb), (memory_mb + _OWN_MB) << 20)


if __name__ == "__main__":
    main(*sys.argv[1:])
