"""One plan over rows, compiled and checked, and its result as cells."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from indices.tables.sql import folded, identifier
from indices.time.value import Precision
from retriever.execution.evaluator import Evaluator
from retriever.plan import nodes as n
from retriever.relational import checks, times
from retriever.relational.compiler import Compiler
from retriever.relational.database import Database
from retriever.relational.relation import Relation, order_by
from retriever.relational.values import CannotComputeError, Value
from retriever.sql.values import Cell, cell

_MOST_ROWS = 2**60


@dataclass(frozen=True, slots=True)
class Cells:
    columns: list[str]
    units: list[str | None]
    rows: list[list[Cell]]
    ids: list[Cell]
    """For the first column: the id of each thing that the graph has, and otherwise the cell."""
    dates: list[str | None]
    sql: str
    is_cut: bool


class Run:
    """Making one raises InputError if the plan does not fit the tables, or asks for a meaningless figure."""

    def __init__(self, evaluator: Evaluator, database: Database, plan: n.Plan) -> None:
        self._database = database
        self.compiler = Compiler(evaluator, database.fetch)
        self.rows: Relation = self.compiler.whole(plan)
        for value in self.rows.shown:
            self.compiler.checks += checks.strays(self.rows, value) if value.written is None else ()
        for refusal in self._messages(refuses=True):
            raise CannotComputeError(refusal)

    def fetch(self, query: str) -> list[tuple[Any, ...]]:
        return self._database.fetch(self.compiler.statement.render(query))

    def notes(self) -> list[str]:
        return [*self.compiler.notes, *self._found_notes]

    @cached_property
    def _found_notes(self) -> list[str]:
        return self._messages(refuses=False)

    def _messages(self, refuses: bool) -> list[str]:
        queries = {check.sql: check for check in self.compiler.checks if check.refuses == refuses}
        due = (
            check for sql, check in queries.items() if " WHERE FALSE " not in sql and " AND FALSE " not in sql
        )
        return [check.message(*row) for check in due for row in self.fetch(check.sql)]

    def size(self) -> int:
        return int(self.fetch(f"SELECT count(*) {self.rows.clauses}")[0][0])

    def cells(self, row_limit: int) -> Cells:
        """A cell that does not fit its column is given as it was written."""
        rows, values = self.rows, self.rows.shown
        first = values[0]
        has_dates = rows.time is not None and first.type != "time" and rows.time.start.type == "time"
        wanted = [
            *map(_shown, values),
            *(value.unfit or "NULL" for value in values),
            *(value.unit_sql or "NULL" for value in values),
            first.key if first.is_term else "NULL",
            rows.time.text() if rows.time and has_dates else "NULL",
        ]
        ending = f"{rows.clauses} {order_by(rows.order)}".rstrip()
        found = self.fetch(f"SELECT {', '.join(wanted)} {ending} LIMIT {min(row_limit, _MOST_ROWS) + 1}")
        is_cut, found, width = len(found) > row_limit, found[:row_limit], len(values)
        table = [
            [cell(row[at]) if row[at] is not None else row[width + at] for at in range(width)]
            for row in found
        ]
        headings, selected, units = (
            headings_of(values),
            list(map(_shown, values)),
            [value.unit for value in values],
        )
        for at, value in enumerate(values):
            own = {row[2 * width + at] for row in found if row[at] is not None}
            if value.unit_sql and len(own) == 1:
                units[at] = own.pop()
            elif value.unit_sql and own and not _is_listed(found, 2 * width + at, width):
                headings, units = [*headings, f"{headings[at]} unit"], [*units, None]
                selected.append(value.unit_sql)
                table = [[*cells, row[2 * width + at]] for cells, row in zip(table, found, strict=True)]
        columns = ", ".join(
            f"{sql} AS {identifier(name)}" for sql, name in zip(selected, headings, strict=True)
        )
        return Cells(
            headings,
            units,
            table,
            [row[-2] or cells[0] for row, cells in zip(found, table, strict=True)],
            [row[-1] for row in found],
            self.compiler.statement.render(f"SELECT {columns}\n{ending}"),
            is_cut,
        )


def _shown(value: Value) -> str:
    is_plain = value.type != "time" or (value.precision is Precision.YEAR and value.constant is None)
    return value.sql if is_plain else times.text_of(value)


def _is_listed(found: Sequence[tuple[Any, ...]], position: int, width: int) -> bool:
    """Whether a column of the result already gives those units."""
    return any(all(row[position] in (None, row[at]) for row in found) for at in range(width))


def headings_of(values: Sequence[Value]) -> list[str]:
    """Columns with one name are told apart by their tables, or else by numbers."""
    names = [value.name or "value" for value in values]
    counts, headings, used = Counter(map(folded, names)), [], set[str]()
    for value, name in zip(values, names, strict=True):
        heading = stem = f"{value.qualifier}.{name}" if counts[folded(name)] > 1 and value.qualifier else name
        number = 1
        while folded(heading) in used:
            number += 1
            heading = f"{stem} {number}"
        used.add(folded(heading))
        headings.append(heading)
    return headings
