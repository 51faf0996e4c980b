"""Dates in other languages and from programs' logs, rewritten as the usual English ones."""

import re

from indices.time.value import MONTH_NAMES

# German, French, Spanish, Italian, Portuguese and Dutch, where they differ from English.
_OTHER_MONTHS = (
    "januar jänner janvier janv enero ene gennaio gen janeiro januari",
    "februar février fevrier févr febrero febbraio fevereiro fev februari",
    "märz mär mrz mars marzo março maart mrt",
    "avril avr abril abr aprile",
    "mai mayo maggio mag maio mei",
    "juni juin junio giugno giu junho",
    "juli juillet juil julio luglio lug julho",
    "août aout agosto ago augustus",
    "septembre septiembre settembre set setembro",
    "oktober okt octobre octubre ottobre ott outubro out",
    "novembre noviembre novembro",
    "dezember dez décembre decembre déc diciembre dic dicembre dezembro",
)
_IN_ENGLISH = {
    word: english.lower()
    for english, words in zip(MONTH_NAMES, _OTHER_MONTHS, strict=True)
    for word in words.split()
}
_FOREIGN = re.compile(
    r"(?P<day>\d\d?)?(?:er|º)?[-./ ]*(?:de )?(?P<month>[^\W\d]+)\.?[-/ ](?:de )?(?=\d{4}\b)"
)
_OFFSETS = {"est": -5, "edt": -4, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}
"""CST, IST and BST are left out, since several zones go by each."""
_OFFSETS |= {"cet": 1, "cest": 2}
_ZONE = re.compile(rf"(?<=[\dm]) ({'|'.join(_OFFSETS)})$")
_LOG_FORMS = [
    (re.compile(pattern, re.ASCII), usual)
    for pattern, usual in (
        (r"^([a-z]{3} \d\d?) (\d\d:\d\d:\d\d(?: \S+)?) (\d{4})$", r"\1 \3 \2"),  # C's ctime
        (r"(gmt[-+]\d{4}) \(.*\)$", r"\1"),  # JavaScript
        (r"([a-z]{3}/?\d{4}):(?=\d\d:)", r"\1 "),  # SAS, and web servers
        (r"^(\S{8,11})[- ](\d\d)\.(\d\d)\.(\d\d)(?!\d)", r"\1 \2:\3:\4"),  # Oracle and Db2
    )
]


def usual_spelling(text: str) -> str:
    """Takes and gives lower case."""
    # Without a day, a short name such as `set` or `out` is more likely a word.
    found = _FOREIGN.match(text)
    if (
        found
        and found["month"] in _IN_ENGLISH
        and (found["day"] or found["month"] not in ("set", "out", "gen"))
    ):
        text = f"{found['day'] or ''} {_IN_ENGLISH[found['month']]} {text[found.end() :]}".lstrip()
    if len(text) < len("1/1/20 1:00 est"):
        return text
    for pattern, usual in _LOG_FORMS:
        text = pattern.sub(usual, text)
    return _ZONE.sub(lambda zone: f" {_OFFSETS[zone[1]]:+03d}:00", text)
