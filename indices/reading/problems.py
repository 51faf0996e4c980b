"""Bad rows, gathered so that one run reports them all."""

from __future__ import annotations

import warnings
from collections.abc import Mapping

import polars as pl

from indices.errors import InputError

_LISTED = 20
_LONGEST_SHOWN = 60


def shown(value: str) -> str:
    """A cell for a message: short, quoted, and with control characters escaped."""
    return repr(value if len(value) <= _LONGEST_SHOWN else f"{value[:_LONGEST_SHOWN]}...")


class Problems:
    """With `patient`, bad rows neither stop the reading nor give a warning: the caller shows them."""

    def __init__(self, patient: bool = False) -> None:
        self._patient = patient
        self._found = [pl.DataFrame(schema={"source": pl.String, "line": pl.Int64, "reason": pl.String})]

    def add(self, source: str, rows: pl.DataFrame, reason: str | pl.Expr) -> None:
        """Notes each of the rows, which have a `line` column."""
        if not rows.is_empty():
            because = pl.lit(reason) if isinstance(reason, str) else reason
            line = pl.col("line").cast(pl.Int64)
            self._found.append(rows.select(source=pl.lit(source), line=line, reason=because))

    def add_lines(self, source: str, reasons: Mapping[int, str]) -> None:
        self.add(source, pl.DataFrame({"line": list(reasons), "why": list(reasons.values())}), pl.col("why"))

    def _rows(self) -> pl.DataFrame:
        return pl.concat(self._found).unique(["source", "line"], keep="first").sort("source", "line")

    def __len__(self) -> int:
        return self._rows().height

    def lines(self, source: str) -> pl.Series:
        return pl.concat(self._found).filter(source=source)["line"]

    def listed(self, most: int | None = None) -> list[str]:
        return [f"{source}:{line}: {reason}" for source, line, reason in self._rows()[:most].iter_rows()]

    def _message(self, opening: str) -> str:
        count, lines = len(self), self.listed(_LISTED)
        lines += [f"and {count - len(lines):,} more; --dry-run lists them all"] * (count > len(lines))
        return "\n  ".join([opening.format("1 bad row" if count == 1 else f"{count:,} bad rows"), *lines])

    def stop_if_any(self, advice: str = "") -> None:
        if len(self):
            raise InputError(self._message("Found {}, so nothing was indexed:") + advice)

    def settle(self, skip: bool) -> None:
        if self._patient or not len(self):
            return
        if not skip:
            self.stop_if_any("\nMend the rows, or pass --skip-bad-rows to leave them out.")
        warnings.warn(self._message("Skipped {}:"), stacklevel=2)
