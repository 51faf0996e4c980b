"""The currencies, units and scale words that are written beside numbers."""

from __future__ import annotations

import re

_SIGNS = "$€£¥₹₩₽₺₪₱₦฿"
_CODES = (
    "USD EUR GBP JPY CNY RMB INR CHF CAD AUD NZD SEK NOK DKK ISK PLN CZK HUF RON RUB UAH TRY BRL MXN ARS CLP "
    "COP ZAR NGN KES EGP KRW SGD HKD TWD THB IDR MYR PHP VND PKR ILS AED SAR"
)
CURRENCY = (
    rf"(?:US|AU?|CA?|NZ|HK|S|R|NT|MX)?\$|[{_SIGNS}]|{'|'.join(_CODES.split())}|"
    r"(?:Rs\.?|Fr\.)(?= )|kr\.?(?= |$)|zł|Kč"
)
SAME_CURRENCY = {"US$": "USD", "€": "EUR", "£": "GBP", "₹": "INR", "A$": "AUD", "C$": "CAD"}
"""A bare `$` or `¥` is left out, since several currencies use it."""

SHARED_SIGNS = {"$": r".*\$|USD|CAD|AUD|NZD|SGD|HKD|TWD|MXN|ARS|CLP|COP", "¥": "JPY|CNY|RMB"}
"""The currencies for which each may stand, where a heading says which."""

SCALE_WORDS = {
    "thousand": 3,
    "million": 6,
    "mn": 6,
    "mln": 6,
    "billion": 9,
    "bn": 9,
    "bln": 9,
    "trillion": 12,
    "tn": 12,
}
SCALE_WORDS |= {"lakh": 5, "crore": 7}
SCALE_LETTERS = {"k": 3, "K": 3, "m": 6, "M": 6, "b": 9, "B": 9}
"""Powers of ten. A letter is one only beside a currency, or if the column shows it: `5m` may be metres."""

# Each line is a symbol, what Pint calls the unit ("-" if it has no one size), and further spellings.
_TABLE = """
% - percent pct
mg milligram milligram
g gram gram
kg kilogram kilogram kilo kgs Kg KG
t metric_ton tonne
ton - ton
lb pound lbs
oz ounce ounce
mm millimeter millimetre millimeter
cm centimeter centimetre centimeter
m meter metre meter
km kilometer kilometre kilometer Km KM kms
in inch inch inches
ft foot foot feet
yd yard yard yds
mi mile mile
m² meter**2 m2 sqm sq_m
km² kilometer**2 km2 sq_km
ft² foot**2 ft2 sqft sq_ft sq.ft sq._ft
mi² mile**2 mi2 sq_mi
ha hectare hectare
acre acre acre
ml milliliter mL millilitre milliliter
cl centiliter cL
l liter L litre liter
cc cc cm³ cm3
m³ meter**3 m3
gal - gallon
ms millisecond millisecond
s second sec secs second
min minute mins minute
h hour hr hrs hour
day day day
week week week wk wks
month month month
year year year yr yrs
km/h kilometer/hour kph kmh
mph mile/hour
m/s meter/second
knot knot knot
°C degC ℃ ºC celsius
°F degF ℉ ºF fahrenheit
° - degree
W watt watt
kW kilowatt kilowatt
MW megawatt megawatt
GW gigawatt gigawatt
hp horsepower
Wh watt_hour
kWh kilowatt_hour
MWh megawatt_hour
GWh gigawatt_hour
V volt volt
kV kilovolt
Hz hertz
kHz kilohertz
MHz megahertz
GHz gigahertz
kB kilobyte KB
MB megabyte
GB gigabyte
TB terabyte
KiB kibibyte
MiB mebibyte
GiB gibibyte
kcal kilocalorie
kJ kilojoule
rpm -
"""
_LINES = [line.split() for line in _TABLE.strip().splitlines()]
PINT_NAMES = {symbol: name for symbol, name, *_ in _LINES if name != "-"}
_SYMBOLS = {text.replace("_", " "): symbol for symbol, _, *others in _LINES for text in (symbol, *others)}


def is_currency(unit: str) -> bool:
    return bool(re.match(rf"(?:{CURRENCY})$", unit)) or unit in ("Rs", "Fr")


def known_unit(text: str) -> str | None:
    """The usual symbol of a unit or currency. Letter case matters in a short one: `mW` is not `MW`."""
    text = text.removesuffix(".")
    if is_currency(text):
        return text
    word = text.lower() if len(text) > 3 else text
    return _SYMBOLS.get(text) or _SYMBOLS.get(word) or _SYMBOLS.get(word.removesuffix("s") * (len(word) > 3))
