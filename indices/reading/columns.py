"""Which column of a header plays which role."""

from __future__ import annotations

import re

from indices.options import BuildOptions
from indices.text import fold

TRIPLE = ("subject", "relation", "object")
TIMES = ("time", "start", "end")
NO_COLUMN = "none"

# Best first, without spaces. `from` and `to` are times only where other columns hold the two ends.
_USUAL_NAMES = {
    "subject": "subject subj head headentity subjectname subjectid headid entity1 source src sourcenode "
    "sourceid sourcename node1 entity sub s h from",
    "relation": "relation predicate relationship rel pred relationname relationid relationtype "
    "relationshiptype edgetype edge property attribute verb p r",
    "object": "object obj tail tailentity objectname objectid tailid entity2 target dst destination "
    "targetnode targetid targetname node2 value o t to",
    "start": "start startdate starttime startyear validfrom begin begindate begintime datefrom fromdate "
    "datestart timestart effectivefrom validat started since from",
    "end": "end enddate endtime endyear validto validuntil finish dateto todate dateend timeend effectiveto "
    "invalidat ended until till to",
    "time": "date timestamp datetime eventdate eventtime pointintime time when year ts t",
}

_HEADING = re.compile(
    r"(action|actor|col|column|company|concept|entity|event|field|id|item|key|kind|label|link|name|node|"
    r"organi[sz]ation|person|place|role|thing|title|type|what|where|who|whom)[ab\d]?"
)


def column_key(name: str) -> str:
    return fold(name).replace(" ", "")


def time_role(key: str) -> str | None:
    """Whether a name is usual for a time, a start or an end."""
    return next((role for role in TIMES if key in _USUAL_NAMES[role].split()), None)


def usual_roles(header: list[str]) -> dict[str, int]:
    return find_roles(header, BuildOptions())


def sounds_like_header(triple: list[str]) -> bool:
    """Whether the cells are words for kinds of things, and so unlikely to state a fact."""
    keys = [column_key(cell) for cell in triple]
    usual = [
        len(key) > 1 and key in _USUAL_NAMES[role].split() for key, role in zip(keys, TRIPLE, strict=True)
    ]
    return any(usual[::2]) or sum(usual) + sum(bool(_HEADING.fullmatch(key)) for key in keys) > 1


def is_heading_word(cell: str) -> bool:
    return bool(_HEADING.fullmatch(column_key(cell)))


def named_column(header: list[str], name: str) -> int | None:
    if name in header:
        return header.index(name)
    keys = [column_key(cell) for cell in header]
    return keys.index(column_key(name)) if column_key(name) in keys and column_key(name) else None


def named_roles(options: BuildOptions) -> dict[str, str]:
    return {role: name for role in TRIPLE + TIMES if (name := getattr(options, role)) is not None}


def find_roles(
    header: list[str], options: BuildOptions, wanted: tuple[str, ...] = TRIPLE + TIMES
) -> dict[str, int]:
    """The columns that the options name, and for the other `wanted` roles those with a usual name."""
    named = named_roles(options)
    roles = {role: found for role, name in named.items() if (found := named_column(header, name)) is not None}
    taken = {named_column(header, name) for name in (*options.ignore, *options.participants)}
    settled = set(named) | _USUAL_NAMES.keys() - wanted
    if "time" in roles:
        settled |= {"start", "end"}
    if "start" in roles:
        settled.add("time")
    keys = ["" if column in taken else column_key(cell) for column, cell in enumerate(header)]
    for role, names in _USUAL_NAMES.items():
        free = {
            key: column for column, key in reversed(list(enumerate(keys))) if column not in roles.values()
        }
        usual = next((name for name in names.split() if name in free), None)
        if usual and role not in settled:
            roles[role] = free[usual]
    if "time" in roles and "end" in roles and "start" not in roles:
        roles["start"] = roles.pop("time")
    return roles
