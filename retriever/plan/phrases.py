"""The English for the small words of a plan: comparisons, positions, units and measures."""

from __future__ import annotations

from indices.time.value import Precision, Time
from retriever.plan.nodes import Comparison, Having, Measure, Top
from retriever.plan.printer import digits

AMOUNTS: dict[Comparison, str] = {
    "<": "less than",
    "<=": "at most",
    "=": "exactly",
    "!=": "other than",
    ">=": "at least",
    ">": "more than",
}
MOMENTS: dict[Comparison, str] = {
    "<": "before",
    "<=": "no later than",
    "=": "within",
    "!=": "outside",
    ">=": "no earlier than",
    ">": "after",
}
MEASURES: dict[Measure, str] = {
    "count": "number of times",
    "subjects": "number of different subjects",
    "objects": "number of different objects",
    "duration": "total number of days",
    "sum": "total value",
    "average": "average value",
}
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")


def article(noun: str) -> str:
    vowel = noun.startswith((*"aeiou", "hour", "honor", "honour", "heir"))
    return f"{'an' if vowel and not noun.startswith(('eu', 'uni', 'use', 'url')) else 'a'} {noun}"


def plural(noun: str) -> str:
    if noun.endswith("child"):
        return f"{noun}ren"
    if noun.endswith("person"):
        return f"{noun.removesuffix('person')}people"
    if noun.endswith("y") and noun[-2:-1] not in "aeiou":
        return f"{noun[:-1]}ies"
    if noun.endswith(("ss", "us", "x", "ch", "sh")):
        return f"{noun}es"
    return noun if noun.endswith(("s", "craft")) or not noun.isascii() else f"{noun}s"


def date(time: Time) -> str:
    """`188X` is "the 1880s". A century is spelled out, since "the 1900s" may be a decade."""
    text = str(time)
    if time.precision > Precision.DECADE or text.startswith("-"):
        return text
    if time.precision is Precision.DECADE:
        return f"the {text.replace('X', '0')}s"
    return f"the years {text.replace('X', '0')} to {text.replace('X', '9')}"


def ordinal(position: int) -> str:
    if position < 0:
        return "last" if position == -1 else f"{ordinal(-position)} to last"
    if 0 < position <= len(_ORDINALS):
        return _ORDINALS[position - 1]
    suffix = {1: "st", 2: "nd", 3: "rd"}.get(position % 10) if position % 100 // 10 != 1 else None
    return f"{position}{suffix or 'th'}"


def units(unit: Precision, count: int = 2) -> str:
    name = unit.name.lower()
    return name if count == 1 else "centuries" if unit is Precision.CENTURY else f"{name}s"


def preposition(precision: Precision) -> str:
    return "in" if precision < Precision.DAY else "on" if precision is Precision.DAY else "at"


def chosen_rows(choice: Top | Having, measure: Measure) -> str:
    """What follows the phrase for a table's keys."""
    if isinstance(choice, Having):
        bound = f"{AMOUNTS[choice.comparison]} {digits(choice.value)}"
        return f" {bound} times" if measure == "count" else f", where the {MEASURES[measure]} is {bound}"
    top = choice.kind == "top"
    if measure == "count":
        text = " most often" if top else " least often"
    elif measure == "duration":
        text = f" for the {'longest' if top else 'shortest'} time in total"
    else:
        text = f", with the {'highest' if top else 'lowest'} {MEASURES[measure]}"
    return text if choice.count == 1 else f"{text} (the {choice.kind} {choice.count})"


def listed(items: list[str], conjunction: str) -> str:
    return items[0] if len(items) == 1 else f"{', '.join(items[:-1])} {conjunction} {items[-1]}"
