"""The datatypes of times and numbers, and the literals that an export gives them."""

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


def time_literal(time: Time) -> Literal:
    name = _XSD_TIMES.get(time.precision)
    return Literal(str(time), XSD + name if name else TIME)


def number_literal(digits: str) -> Literal:
    if sum(map(str.isdigit, digits)) > _DECIMAL_DIGITS:
        return Literal(digits, f"{XSD}double")
    return Literal(digits, XSD + ("decimal" if "." in digits else "integer"))
