"""Names and values as SQL, in which a user's text stays text."""

from __future__ import annotations

import string
from typing import TYPE_CHECKING

from indices.time.value import Precision

if TYPE_CHECKING:
    from indices.tables.encoding import Encoding

_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_FORMATS = {
    Precision.MONTH: "%Y-%m",
    Precision.DAY: "%Y-%m-%d",
    Precision.HOUR: "%Y-%m-%dT%H",
    Precision.MINUTE: "%Y-%m-%dT%H:%M",
    Precision.SECOND: "%Y-%m-%dT%H:%M:%S",
}


def identifier(name: str) -> str:
    return '"' + name.replace("\0", "\ufffd").replace('"', '""') + '"'


def folded(name: str) -> str:
    """Equal for the names that DuckDB takes to be one. It ignores the case of ASCII letters only."""
    return name.translate(_ASCII_LOWER)


def literal(text: str) -> str:
    return "'" + text.replace("\0", "\ufffd").replace("'", "''") + "'"


def time_text(value: str, precision: Precision) -> str:
    """A DATE or TIMESTAMP, written as `str(Time)` writes the period that starts then."""
    if precision in _FORMATS:
        return f"strftime({value}, '{_FORMATS[precision]}')"
    year = f"strftime({value}, '%Y')"
    if precision is Precision.QUARTER:
        return f"({year} || '-Q' || quarter({value}))"
    hidden = Precision.YEAR - precision
    return f"(left({year}, -{hidden}) || '{'X' * hidden}')" if hidden else year


def printed(value: str, encoding: Encoding) -> str:
    """A stored value as text. A cell's own spelling is stored only where it differs from this."""
    match encoding.storage:
        case "text":
            return value
        case "period":
            return f"({value}).text"
        case "amount":
            return f"(({value}).amount::VARCHAR || coalesce(' ' || ({value}).unit, ''))"
        case "date" | "timestamp":
            return time_text(value, Precision.DAY if encoding.precision is None else encoding.precision)
        case "decimal" if encoding.scale:
            return f"rtrim(rtrim({value}::VARCHAR, '0'), '.')"
    return f"{value}::VARCHAR"
