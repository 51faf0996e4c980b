"""Runs a caller's SQL on an index: checked first, then run in a worker process that can be killed."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from indices.tables.database import state_name, written_name
from indices.tables.encoding import LINE, SOURCE, CellState
from indices.tables.lookup import load_table
from indices.tables.sql import folded, identifier, literal
from indices.time.value import Precision, Time
from retriever.sparql.engine import Deadline, Limits, QueryError
from retriever.sql.values import Cell
from retriever.sql.views import View, Views
from retriever.workers.pool import Pool

if TYPE_CHECKING:
    from threading import Event

    from indices.index import Index
    from retriever.workers.loop import Message

_ERROR_KIND = re.compile(r"^[\w ]+ Error: ")
_FAULT_LENGTH = 400
_MOST_ROWS = 2**60


@dataclass(frozen=True, slots=True)
class Selection:
    columns: list[str]
    rows: list[list[Cell]]
    cut: bool
    """Whether there were more rows than the limit."""
    notes: list[str]


class SqlEngine:
    """Threads may share it. Making a table from the graph does not count against a query's time limit."""

    def __init__(self, index: Index, limits: Limits) -> None:
        index.need_facts("SQL")
        self._index, self._limits = index, limits
        self._views = Views(index)
        self._pool = Pool(Path(__file__).with_name("worker.py"), limits.memory_mb)

    def select(
        self, query: str, time_limit: float, row_limit: int, now: Time, stop: Event | None = None
    ) -> Selection:
        """Raises QueryError, TimeLimitError or, once `stop` is set, `concurrent.futures.CancelledError`."""
        self._limits.check_text(query)
        deadline = Deadline(time_limit, stop)
        mentions = self._ask({"query": query}, deadline)
        with deadline.paused():
            named = (View(schema, *load_table(self._index, name)) for schema, name in mentions["tables"])
            views = list({view.sql: view for view in named}.values())
        names = set(mentions["names"])
        for view in views:
            _check_unambiguous(view, names)
        request = {"query": query, "rows": min(row_limit, _MOST_ROWS) + 1}
        for has_files in (True, False):
            with deadline.paused():
                files, made = self._views.statements(views, has_files)
            made += _clock(now, self._index.timezone)
            reply = self._ask(request | {"files": files, "views": made}, deadline)
            if "gone" not in reply:
                rows = reply["rows"]
                notes = [note for view in views for note in self._notes(view, names)]
                return Selection(reply["columns"], rows[:row_limit], len(rows) > row_limit, notes)
        raise QueryError("The query cannot be run: a temporary copy of its tables cannot be read.")

    def _ask(self, request: Message, deadline: Deadline) -> Message:
        reply = self._pool.ask(request, deadline)
        if "refused" in reply:
            raise QueryError(reply["refused"])
        if "fault" in reply:
            fault = " ".join(_ERROR_KIND.sub("", reply["fault"]).split())[:_FAULT_LENGTH]
            raise QueryError(f"The query cannot be run: {fault.rstrip('.!')}{'.' * (fault[-1:] != '?')}")
        return reply

    def _notes(self, view: View, names: set[str]) -> list[str]:
        """What the columns that the query names do not show. A `stored` view shows all."""
        table, notes = view.table, list[str]()
        for at, column in enumerate(table.meaning.columns):
            if view.schema == "main" and folded(column.name) in names and at in table.with_state:
                notes += self._strays(table.name, column.name)
        return notes

    def _strays(self, table: str, column: str) -> list[str]:
        with self._index.tables.cursor() as cursor:
            state = identifier(state_name(column))
            first = cursor.execute(
                f"SELECT count(*) OVER (), {identifier(written_name(column))}, {SOURCE}, {LINE} "
                f"FROM stored.{identifier(table)} WHERE {state} = {CellState.STRAY:d} "
                "ORDER BY _row LIMIT 1"
            ).fetchall()
        return [
            f"{column} is NULL in {count:,} {'row' if count == 1 else 'rows'} of {table} whose cell is "
            f"no value, such as {written[:40]!r} at {f'{source}:{line}' if line else source}"
            for count, written, source, line in first
        ]


def _check_unambiguous(view: View, names: set[str]) -> None:
    """Dates or numbers that read two ways are stored as text, which would compare and sort wrongly."""
    for column, encoding in zip(view.table.meaning.columns, view.table.encodings, strict=True):
        if view.schema == "main" and encoding.ambiguity and folded(column.name) in names:
            table = identifier(view.table.name)
            raise QueryError(f"{encoding.ambiguity} Until then, stored.{table} has the column as text.")


def _clock(now: Time, timezone: str) -> list[str]:
    """Statements that set the time zone and, unless `now` is today, make the clock's functions give it."""
    statements = [f"SET TimeZone = {literal(timezone)}"]
    if now == Time.today():
        return statements
    moment = f"make_timestamp({now.lo * 1_000_000})"
    if now.precision < Precision.DAY:
        moment = f"error('the query asks for the present, and as_of {now} is not one day')::TIMESTAMP"
    macros = [
        *(f'"{name}"() AS {moment}::DATE' for name in ("current_date", "today")),
        *(f"{name}() AS {moment}" for name in ("now", "get_current_timestamp", "current_localtimestamp")),
        f"age(since) AS system.main.age({moment}, since), (later, since) AS system.main.age(later, since)",
    ]
    return statements + [f"CREATE MACRO {macro}" for macro in macros]
