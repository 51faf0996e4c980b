"""English forms of the nouns in the names of tables and columns."""

from __future__ import annotations

import re

_IRREGULAR = {
    "people": "person",
    "children": "child",
    "men": "man",
    "women": "woman",
    "indices": "index",
    "criteria": "criterion",
    "alumni": "alumnus",
    "quizzes": "quiz",
}
_ENDINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(ss|[^ao]us|is|ics|series|species|news|^gas|^pos|^fips|^alias|^.{1,2})$", r"\1"),
        (r"(movie|cookie|calorie|rookie|^.ie|cache|niche|tranche)s$", r"\1"),
        (r"ies$", "y"),
        (r"(analy|diagno|cri|the)ses$", r"\1sis"),
        (r"(ss|x|ch|sh|[^aof]us|alias|hero|ato|cano|nado)es$", r"\1"),
        (r"(shel|hal|wol|cal)ves$", r"\1f"),
        (r"s$", ""),
    )
]


def singular(word: str) -> str:
    """Of one word in lower case. A word that is no plural stays as it is."""
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    return next((ending.sub(new, word) for ending, new in _ENDINGS if ending.search(word)), word)


def article(noun: str) -> str:
    vowel = noun.startswith((*"aeiou", "hour", "honor", "honour", "heir"))
    return f"{'an' if vowel and not noun.startswith(('eu', 'uni', 'us', 'url', 'uk ')) else 'a'} {noun}"
