"""The datatypes of times and numbers, and the literals that an export gives them."""

import math
import re
from collections.abc import Hashable
from decimal import Context, Decimal

import numpy as np

from indices.rdf.iris import TK, XSD
from indices.rdf.triples import Literal
from indices.time.value import Precision, Time

TIME = f"{TK}time"
"""The datatype of a time that XSD has none for, such as `198X`."""
_XSD_TIMES = {
    Precision.YEAR: "gYear",
    Precision.MONTH: "gYearMonth",
    Precision.DAY: "date",
    Precision.SECOND: "dateTime",
}
_INTEGERS = (
    "integer int long short byte nonNegativeInteger positiveInteger negativeInteger nonPositiveInteger "
    "unsignedLong unsignedInt unsignedShort unsignedByte"
)
TIME_TYPES = (*(XSD + name for name in (*_XSD_TIMES.values(), "dateTimeStamp")), TIME)
INTEGER_TYPES = tuple(XSD + name for name in _INTEGERS.split())
NUMBER_TYPES = (*INTEGER_TYPES, f"{XSD}decimal", f"{XSD}double", f"{XSD}float")
_DECIMAL_DIGITS = 18
"""As many as an engine must hold."""
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?", re.ASCII)
_IDLE_ZEROS = re.compile(r"(?:(\.\d*[1-9])|\.)0*(?=[-+Z]|$)")


def number_name(text: str) -> str | None:
    """The canonical digits, or None for what is no finite number."""
    text = text.strip()
    if not _NUMBER.fullmatch(text) or not math.isfinite(float(text)):
        return None
    return f"{Decimal(text).normalize(Context(len(text))):f}" if Decimal(text) else "0"


def value_of(literal: Literal) -> Hashable:
    """Equal for the spellings of one value. An engine gives a literal back in a spelling of its own."""
    text, datatype, language = literal
    if datatype in NUMBER_TYPES and (digits := number_name(text)):
        if datatype == f"{XSD}float":
            with np.errstate(over="ignore"):
                return datatype, float(np.float32(digits))
        return (datatype, float(digits)) if datatype == f"{XSD}double" else digits
    if datatype in TIME_TYPES:
        return TIME, re.sub(r"[-+]00:00$", "Z", _IDLE_ZEROS.sub(r"\1", text.removeprefix("+")))
    if datatype == f"{XSD}boolean":
        return datatype, text in ("true", "1")
    return text, datatype, language.lower()


def time_literal(time: Time) -> Literal:
    name = _XSD_TIMES.get(time.precision)
    return Literal(str(time), XSD + name if name else TIME)


def number_literal(digits: str) -> Literal:
    if sum(map(str.isdigit, digits)) > _DECIMAL_DIGITS:
        return Literal(digits, f"{XSD}double")
    return Literal(digits, XSD + ("decimal" if "." in digits else "integer"))
