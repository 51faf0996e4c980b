"""What `add` says when it cannot tell a correction from something new."""

from __future__ import annotations

import polars as pl

from indices.errors import InputError

_LISTED = 10


def places(rows: pl.DataFrame) -> str:
    """`rows` has two columns, a source and a line."""
    cited = [f"{source}:{line}" for source, line in rows[:_LISTED].iter_rows()]
    return f"{rows.height:,} ({', '.join(dict.fromkeys(cited))}{', ...' * (rows.height > _LISTED)})"


def has_rolled_on(gone: pl.Series, was_kept: pl.Series, is_kept: pl.Series, new: pl.Series) -> bool:
    """Whether rows only left one end of a file and came at its other, as in an export of the last days.

    The first two are lines of the file as it was, and the others of the file as it is.
    """

    def precede(some: pl.Series, others: pl.Series) -> bool:
        return bool(len(some) and len(others) and some.to_numpy().max() < others.to_numpy().min())

    return (precede(gone, was_kept) and precede(is_kept, new)) or (
        precede(was_kept, gone) and precede(new, is_kept)
    )


def unclear(noun: str, new: pl.DataFrame, old: pl.DataFrame) -> InputError:
    return InputError(
        f"Cannot tell whether these {noun} are new or correct earlier ones, so nothing was changed. "
        f"Given: {places(new)}. Earlier: {places(old)}. If the file now holds all that is true, use "
        "`tkgqa sync`. If they are new, pass --keep-both. Or take the earlier ones out with `tkgqa remove`."
    )
