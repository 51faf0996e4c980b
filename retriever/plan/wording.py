"""How a relation's name reads in a sentence, be it `wasBornIn`, `REPORTS_TO`, `Send a letter` or `spouse`."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

from indices.text import relation_words
from retriever.plan.phrases import listed
from retriever.plan.verbs import BASE, PAST, base_of_present, past_of


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_PREPOSITIONS = _words(
    "about after against among as at before between by during for from in into near of on onto over than "
    "through to toward towards under upon via with within without"
)
_ARTICLES = _words("a an the")
_ATTRIBUTES = _words("amount code count date id name number place price rate time title type year")
_ACTIVE_WITH_TO = _words("applied belonged contributed donated moved reported returned transferred")
_GIVING = _words("deliver express give grant make offer pay provide send")
_SHARING = _words("engage exchange hold share sign")


@dataclass(frozen=True, slots=True)
class Wording:
    """`verb` and `infinitive` are joined to an object by `link`. A relation named by a `noun` is had.

    The verb is in the past tense, which agrees with any subject.
    """

    verb: str
    infinitive: str
    link: str = ""
    noun: str | None = None

    @property
    def is_action(self) -> bool:
        return self.noun is None and self.infinitive.split()[0] != "be"


@lru_cache(maxsize=4096)
def wording(name: str) -> Wording:
    words = relation_words(name).split() or [name]
    link = words.pop() if len(words) > 1 and words[-1] in _PREPOSITIONS else ""
    first, rest = words[0], words[1:]
    if first in ("is", "was", "are", "were"):
        bare = not rest or rest[-1] in _ARTICLES
        return _state(rest, link or ("" if bare else "for"))
    if first in ("has", "have", "had") and rest:
        if rest[0] not in BASE and not rest[0].endswith("ed"):
            return Wording(" ".join(["had", *rest]), " ".join(["have", *rest]), link) if link else _noun(rest)
        phrase = " ".join(rest if link or len(rest) == 1 else [rest[0], "the", *rest[1:]])
        return Wording(f"had {phrase}", f"have {phrase}", link)
    if first in _PREPOSITIONS:
        return _state(words, link)
    passive = link == "by" or (
        first.endswith("ed") and link == "to" and not rest and first not in _ACTIVE_WITH_TO
    )
    if not passive and (action := _action(words, link)):
        return action
    return _state(words, link) if link else _noun(words)


def _action(words: list[str], link: str) -> Wording | None:
    first, rest = words[0], words[1:]
    if not link and rest and (rest[0] == "of" or (len(rest) == 1 and rest[0] in _ATTRIBUTES)):
        return None
    opens_phrase = bool(rest) and rest[0] in _ARTICLES
    inflected = first.endswith(("s", "ed")) and not first.endswith(("ss", "us", "is", "eed"))
    continues = len(rest) > 1 and rest[0] in ("to", "for", "with")
    looks_plain = opens_phrase or continues or first.endswith(("ify", "ize"))
    if first in PAST or (looks_plain and not inflected and first not in BASE):
        count = _listed_verbs(words)
        verbs, tail = [word for word in words[:count] if word != "or"], words[count:]
        past, plain = (" ".join([listed(forms, "or"), *tail]) for forms in (list(map(past_of, verbs)), verbs))
        return Wording(past, plain, link or _link(first, tail))
    base = base_of_present(first) or BASE.get(first)
    if base is None and inflected and first.endswith("s") and (link or opens_phrase):
        base = first[:-1]
    if base is not None:
        past = " ".join([past_of(base), *rest])
        return Wording(past, " ".join([base, *rest]), link or _link(base, rest))
    if inflected and first.endswith("ed") and not rest and not link:
        return Wording(first, f"have {first}")
    return None


def _listed_verbs(words: list[str]) -> int:
    """How many of the first words are a list of verbs, as in "buy, sell or lend"."""
    if "or" in words[1:-1]:
        position = words.index("or", 1)
        if all(word in PAST for word in words[1:position]):
            return position + 2 if position == len(words) - 2 or words[position + 1] in PAST else 1
    return 1


def _link(verb: str, rest: list[str]) -> str:
    """What joins a phrase that ends in a noun to the object."""
    if not rest:
        return ""
    if "to" in rest[:-1] and rest[position := rest.index("to") + 1] in PAST:
        return _link(rest[position], rest[position + 1 :])
    return "to" if verb in _GIVING else "with" if verb in _SHARING else "involving"


def _state(words: list[str], link: str) -> Wording:
    return Wording(" ".join(["was", *words]), " ".join(["be", *words]), link)


def _noun(words: list[str]) -> Wording:
    return Wording("had", "have", noun=" ".join(words))
