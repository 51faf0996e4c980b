"""The forms of a verb or noun, good enough for made-up training questions."""

from __future__ import annotations

import re
from functools import cache

from retriever.lexicon.words import data_lines, word_set

_UNCHANGED = word_set("put hit cut set quit let read shut bid split broadcast upset beat")
_SHORT = re.compile(r"[^aeiou]*[aeiou][^aeiouwxy]")


@cache
def _irregular() -> dict[str, list[str]]:
    rows = (line.split() for line in data_lines("irregular.txt"))
    return {base: forms for base, *forms in rows} | {
        "have": ["had"],
        "do": ["did", "done"],
        "be": ["was", "been"],
    }


def with_s(word: str) -> str:
    if word == "have":
        return "has"
    if re.search(r"[^aeiou]y$", word):
        return word[:-1] + "ies"
    return word + ("es" if re.search(r"(s|x|z|ch|sh|[dg]o)$", word) else "s")


def plural(noun: str) -> str:
    head, of, rest = noun.partition(" of ")
    irregular = {"person": "people", "child": "children", "wife": "wives"}.get(head)
    return (irregular or (head[:-3] + "men" if head.endswith("man") else with_s(head))) + of + rest


def past(verb: str) -> str:
    if verb in _UNCHANGED:
        return verb
    if verb in _irregular():
        return _irregular()[verb][0]
    if re.search(r"[^aeiou]y$", verb):
        return verb[:-1] + "ied"
    return verb.removesuffix("e") + verb[-1] * bool(_SHORT.fullmatch(verb)) + "ed"


def participle(verb: str) -> str:
    if verb in ("run", "come", "become"):
        return verb
    return _irregular()[verb][:2][-1] if verb in _irregular() else past(verb)
