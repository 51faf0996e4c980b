"""A thing's names in other things' text."""

from __future__ import annotations

import re
from collections.abc import Iterable

from indices.text import identifier_name, name_key

ERASED = "[erased]"
_WORD = re.compile(r"[^\W_]+")
_FIRST_UNSPACED = "\u0e00"
"""Scripts from here on may be written without spaces between their words."""


class Mentions:
    def __init__(self, names: Iterable[str] = ()) -> None:
        self.names = sorted(set(names), key=lambda name: (-len(name), name))
        self._keys = set(map(name_key, self.names))
        several = [name for name in self.names if len(_WORD.findall(name)) > 1]
        # A name of one word may also be an ordinary word, so its letter case must agree.
        patterns = [f"(?i:{_pattern(own)})" for name in several for own in (name, name_key(name))]
        patterns += [_pattern(name) for name in self.names if len(_WORD.findall(name)) == 1]
        self._pattern = re.compile("|".join(patterns) or "(?!)")

    def is_name(self, text: str) -> bool:
        return not self._keys.isdisjoint((name_key(text), name_key(identifier_name(text))))

    def redacted(self, text: str) -> str:
        """With each mention replaced, unless it is a part of a longer name, as Ann Lee is of Ann Lee Moss."""
        return self._pattern.sub(lambda found: found[0] if _is_in_longer_name(found) else ERASED, text)


def _pattern(name: str) -> str:
    words: list[str] = _WORD.findall(name)
    opening = r"(?<![^\W_])" * (words[0][0] < _FIRST_UNSPACED)
    return (
        opening
        + r"[\W_]{0,3}".join(map(re.escape, words))
        + r"(?![^\W_])" * (words[-1][-1] < _FIRST_UNSPACED)
    )


def _is_in_longer_name(found: re.Match[str]) -> bool:
    text = found.string
    is_title = not any(word.islower() and len(word) > 3 for word in _WORD.findall(text))
    after, before = (
        re.match(r"[ _-](\w)", text[found.end() :]),
        re.search(r"(\w)\w*[ _-]$", text[: found.start()]),
    )
    goes_on, comes_late = (bool(own and not own[1].islower()) for own in (after, before))
    is_one_word = bool(_WORD.fullmatch(found[0]))
    return (goes_on and (is_title or is_one_word)) or (comes_late and is_title)
