"""Bad rows, gathered so that one run reports them all."""

from __future__ import annotations

import polars as pl

from indices.errors import InputError

_LISTED = 20
_LONGEST_SHOWN = 60


def shown(value: str) -> str:
    """A cell for a message: short, quoted, and with control characters escaped."""
    return repr(value if len(value) <= _LONGEST_SHOWN else f"{value[:_LONGEST_SHOWN]}...")


class Problems:
    def __init__(self) -> None:
        self._found: list[tuple[str, int, str]] = []
        self._count = 0

    def add(self, source: str, rows: pl.DataFrame, reason: str | pl.Expr) -> None:
        """Notes each of the rows, which have a `line` column."""
        if rows.is_empty():
            return
        self._count += rows.height
        because = pl.lit(reason) if isinstance(reason, str) else reason
        listed = rows.sort("line").head(_LISTED).select("line", because.alias("reason"))
        self._found += [(source, line, why) for line, why in listed.iter_rows()]

    def stop_if_any(self) -> None:
        if not self._count:
            return
        lines = [f"  {source}:{line}: {reason}" for source, line, reason in sorted(self._found)[:_LISTED]]
        if self._count > len(lines):
            lines.append(f"  and {self._count - len(lines):,} more")
        rows = "1 bad row" if self._count == 1 else f"{self._count:,} bad rows"
        raise InputError("\n".join([f"Found {rows}, so nothing was indexed:", *lines]))
