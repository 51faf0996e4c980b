"""Settings given per relation, as in `--type rank=number`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from difflib import get_close_matches
from typing import TypeVar

from indices.errors import InputError
from indices.facts.timing import Timing
from indices.options import BuildOptions
from indices.reading.problems import shown
from indices.terms import TermKind
from indices.text import relation_words

Choice = TypeVar("Choice")

_OPEN_ENDS = {"ongoing": Timing.ONGOING, "unknown": Timing.UNKNOWN_END, "point": Timing.POINT}
_KINDS = {kind.name.lower(): kind for kind in TermKind if kind != TermKind.EVENT}


def open_end_settings(
    options: BuildOptions, names: Mapping[str, str], earlier: Sequence[str] = ()
) -> dict[str, Timing]:
    """For the relations that a setting covers. The `earlier` settings may name others too."""
    meant: dict[str, Timing] = {}
    for setting in sorted(earlier, key=lambda setting: "=" in setting):
        with suppress(UnknownRelationError):
            meant |= per_relation("--open-end", [setting], _OPEN_ENDS, names)
    return meant | per_relation("--open-end", options.open_end, _OPEN_ENDS, names)


def value_kinds(options: BuildOptions, names: Mapping[str, str]) -> dict[str, TermKind]:
    return per_relation("--type", options.types, _KINDS, names)


class UnknownRelationError(InputError):
    def __init__(self, message: str, setting: str) -> None:
        super().__init__(message)
        self.setting = setting


def per_relation(
    flag: str, settings: Sequence[str], choices: Mapping[str, Choice], names: Mapping[str, str]
) -> dict[str, Choice]:
    """The choice for each relation key that has one. A setting with no `RELATION=` is for all the others."""
    general: dict[str, Choice] = {}
    particular: dict[str, Choice] = {}
    for setting in settings:
        relation, _, word = (part.strip() for part in setting.rpartition("="))
        if word.lower() not in choices:
            raise InputError(f"{flag} {shown(setting)}: write RELATION={'|'.join(choices)}.")
        if not relation:
            general = dict.fromkeys(names, choices[word.lower()])
            continue
        words = relation_words(relation)
        alike = [key for key, name in names.items() if words in (relation_words(key), relation_words(name))]
        if relation not in names and not alike:
            nearest = ", ".join(map(shown, get_close_matches(relation, list(names.values()), cutoff=0)))
            raise UnknownRelationError(
                f"{flag}: the facts have no relation {shown(relation)}. The nearest are {nearest}.", setting
            )
        particular |= dict.fromkeys([relation] if relation in names else alike, choices[word.lower()])
    return general | particular
