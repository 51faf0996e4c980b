"""How a relation's name reads in a sentence, be it `wasBornIn`, `REPORTS_TO`, `Send a letter` or `spouse`."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import lru_cache

from indices.terms import TermKind
from indices.text import fold, relation_words
from retriever.plan.phrases import article, listed, plural
from retriever.plan.verbs import BASE, INTRANSITIVE, PAST, base_of_present, is_participle, past_of


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_PREPOSITIONS = _words(
    "about after against among as at before between by during for from in into near of on onto over than "
    "through to toward towards under upon via with within without"
)
_ARTICLES = _words("a an the")
_ATTRIBUTES = _words("amount code count date id name number place price rate time title type year")
_NOUNS_ALONE = _words("cause charge claim contact design draw purchase release review share start use")
_ACTIVE_WITH_TO = _words(
    "apologised apologized appealed applied belonged contributed donated emigrated led lost moved replied "
    "reported responded retired retreated returned surrendered transferred traveled travelled"
)
_GIVING = _words("deliver express give grant make offer pay provide send")
_SHARING = _words("engage exchange hold share sign")
_MUTUAL = _words("agree collaborate compete cooperate negotiate work")
_BLAMING = _words("accuse arrest blame charge sue")
_DECLARED = _words("concern intent intention opposition support")
_RECEIVED = _words("awarded called elected granted named nicknamed renamed titled")
_POSTS = _words("office position post rank role title")
_MEMBERS = _words("alumnus ceo chair citizen director graduate head leader member president resident")
_COUNTED = _words(
    "branch child citizen edition employee fellow graduate member native observer resident sequel "
    "student subclass subsidiary tenant trustee"
)
_NOT_ADVERBS = _words("ally anomaly assembly daily family hourly monthly quarterly weekly yearly")
_GERUNDS = {"featuring": ("featured", "feature"), "starring": ("starred", "star")}
_UNITS = {unit: unit for unit in ("cm", "kg", "km", "mm")} | {
    code: code.upper() for code in ("eur", "gbp", "usd")
}
_HAD = _words("accident contract degree dispute incident interest meeting stake")


@dataclass(frozen=True, slots=True)
class Wording:
    """`verb` and `infinitive` are joined to an object by `link`, and `tail` follows the object.

    A relation named by a `noun` is had. A `kind` says what its objects are: the "prize" of `wonPrize`.
    The verb is in the past tense, where only "was" has to agree with its subject.
    """

    verb: str
    infinitive: str
    link: str = ""
    noun: str | None = None
    kind: str | None = None
    tail: str = ""

    @property
    def is_action(self) -> bool:
        return self.noun is None and self.infinitive.split()[0] != "be"

    @property
    def can_begin(self) -> bool:
        """False for a verb known only in its past form, whose infinitive is the perfect."""
        return self.infinitive != f"have {self.verb}"

    def past(self, many: bool) -> str:
        first, *rest = self.verb.split()
        if not many or first != "was":
            return self.verb
        if len(rest) > 1 and rest[0] in ("a", "an"):
            rest = [*rest[1:-1], plural(rest[-1])]
        return " ".join(["were", *rest])

    def apposition(self, name: str) -> str | None:
        """What introduces an object whose name does not say its kind: "the prize", "the office of"."""
        if self.kind is None or self.kind in fold(name).split():
            return None
        return f"the {self.kind}{' of' * (self.kind in _POSTS)}"


@lru_cache(maxsize=4096)
def wording(name: str, objects: TermKind = TermKind.ENTITY) -> Wording:
    words = relation_words(name).split() or [name]
    if objects is TermKind.TIME and len(words) == 1 and is_participle(words[0]):
        return _passive_or_active(words[0], "in")
    if objects is TermKind.NUMBER and len(words) == 1:
        return _noun(["number", *words] if is_participle(words[0]) else words)
    link = words.pop() if len(words) > 1 and words[-1] in _PREPOSITIONS else ""
    if len(words) == 2 and words[0] == "co" and words[1] in BASE and link != "by":
        return Wording(f"co-{words[1]}", f"co-{BASE[words[1]]}", link)
    if len(words) > 1 and words[0].endswith("ly") and words[0] not in (*PAST, *_NOT_ADVERBS):
        rest = _phrase(words[1:], link)
        if rest.is_action or (rest.noun is None and is_participle(words[1])):
            return _prefixed(rest, f"{words[0]} ")
    if not link and (verb := _GERUNDS.get(" ".join(words))):
        return Wording(*verb)
    return _phrase(words, link)


def _prefixed(rest: Wording, prefix: str) -> Wording:
    def put(verb: str) -> str:
        first, _, main = verb.partition(" ")
        return f"{first} {prefix}{main}" if main and first in ("was", "be", "have") else prefix + verb

    return replace(rest, verb=put(rest.verb), infinitive=put(rest.infinitive))


def _phrase(words: list[str], link: str) -> Wording:
    first, rest = words[0], words[1:]
    if first in ("is", "was", "are", "were"):
        bare = not rest or rest[-1] in _ARTICLES or rest[-1] in _RECEIVED
        if not link and (typed := _typed_state(rest)):
            return typed
        return _state(rest, link or ("" if bare else "for"))
    if first in ("has", "have", "had") and rest:
        if rest[0] not in BASE and not is_participle(rest[0]):
            return _having(rest, link) if link else _noun(rest)
        if action := _action(rest, link):
            return action
        return _having(rest, link)
    if not link and (typed := _typed_state(words)):
        return typed
    if first in _PREPOSITIONS or link == "by" or (not rest and not link and first in _RECEIVED):
        return _state(words, link)
    if link and not rest and is_participle(first):
        return _passive_or_active(first, link)
    if not link and len(rest) == 1 and is_participle(rest[0]) and not base_of_present(first):
        if first in ("date", "year"):
            return replace(_passive_or_active(rest[0], "on" if first == "date" else "in"), kind=first)
        if (
            rest[0] in BASE
            and BASE[rest[0]] not in INTRANSITIVE - {"win"}
            and first not in _ATTRIBUTES - _POSTS
        ):
            return Wording(rest[0], BASE[rest[0]], kind=first)
    if action := _action(words, link):
        return action
    if link and words[-1] in _HAD and link != "of":
        return _having(article(" ".join(words)).split(), link)
    return _state(words, link) if link else _noun(words)


def _passive_or_active(participle: str, link: str) -> Wording:
    base = BASE.get(participle)
    intransitive = base in INTRANSITIVE or link == "against"
    active = participle in _ACTIVE_WITH_TO if link == "to" else intransitive
    return Wording(participle, base or f"have {participle}", link) if active else _state([participle], link)


def _typed_state(words: list[str]) -> Wording | None:
    """A state that ends in the kind of its object: `in region`, `member of party`, `born in city`."""
    if len(words) < 2 or words[-2] not in _PREPOSITIONS:
        return None
    *head, link, kind = words
    if not head or (head[-1] in _MEMBERS and link == "of"):
        return replace(_state(head, link), kind=kind)
    if len(head) == 1 and (head[0] == "born" or is_participle(head[0])) and BASE.get(head[0]) not in _BLAMING:
        state = _state(head, link) if link == "by" else _passive_or_active(head[0], link)
        return replace(state, kind=kind)
    return None


def _action(words: list[str], link: str) -> Wording | None:
    first, rest = words[0], words[1:]
    if not link and _is_noun_phrase(first, rest):
        return None
    opens_phrase = bool(rest) and (rest[0] in _ARTICLES or rest[0] in _DECLARED)
    inflected = first.endswith(("s", "ed")) and not first.endswith(("ss", "us", "is", "eed"))
    continues = len(rest) > 1 and rest[0] in ("to", "for", "with")
    looks_plain = opens_phrase or continues or first.endswith(("ify", "ize"))
    if first in PAST or (looks_plain and not inflected and first not in BASE):
        count = _listed_verbs(words) if first in PAST or rest[:1] == ["or"] else 1
        verbs, tail = [word for word in words[:count] if word != "or"], words[count:]
        return _completed(listed(list(map(past_of, verbs)), "or"), listed(verbs, "or"), tail, link)
    base = base_of_present(first) or BASE.get(first)
    if base is None and inflected and first.endswith("s") and (link or opens_phrase):
        base = first[:-1]
    if base is None:
        alone = inflected and first.endswith("ed") and not rest and not link
        return Wording(first, f"have {first}") if alone else None
    # An inflected name comes from a schema, where a last bare noun is the object's class: `leadsTrial`.
    if not link and rest and base not in _BLAMING and rest[-1] not in _PREPOSITIONS:
        if len(rest) == 1:
            return Wording(past_of(base), base, kind=rest[0])
        if len(rest) == 2 and rest[0] in _PREPOSITIONS and rest[1] not in PAST:
            return Wording(past_of(base), base, rest[0], kind=rest[1])
    return _completed(past_of(base), base, rest, link)


def _is_noun_phrase(first: str, rest: list[str]) -> bool:
    """`cause`, `start date` and `use of force` begin with a verb and are not actions."""
    if not rest:
        return first in _NOUNS_ALONE
    if rest[0] == "of":
        return first not in ("accuse", "accuses", "accused")
    if len(rest) > 1 or rest[0] not in _ATTRIBUTES:
        return False
    return rest[0] not in _POSTS or not (base_of_present(first) or BASE.get(first, first) != first)


def _completed(past: str, plain: str, rest: list[str], link: str) -> Wording:
    """A verb with the words after it. The object may belong between them: "sued Bo for libel"."""
    verbs = plain.split()
    if not link and len(rest) > 1 and rest[0] in _PREPOSITIONS - {"to"} and verbs[-1] not in INTRANSITIVE:
        return Wording(past, plain, tail=" ".join(rest))
    return Wording(
        " ".join([past, *rest]), " ".join([plain, *rest]), link or _link(verbs[0].rstrip(","), rest)
    )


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
        after = rest[position + 1 :]
        return "with" if not after and rest[position] in _MUTUAL else _link(rest[position], after)
    return "to" if verb in _GIVING else "with" if verb in _SHARING else "involving"


def _state(words: list[str], link: str) -> Wording:
    if words and words[-1] in _COUNTED and words[0] not in _ARTICLES | _PREPOSITIONS:
        words = [article(" ".join(words))]
    return Wording(" ".join(["was", *words]), " ".join(["be", *words]), link)


def _having(words: list[str], link: str) -> Wording:
    return Wording(" ".join(["had", *words]), " ".join(["have", *words]), link)


def _noun(words: list[str]) -> Wording:
    if len(words) > 1 and words[-1] in _UNITS:
        words = [*words[:-1], *["in"] * (words[-2] != "in"), _UNITS[words[-1]]]
    return Wording("had", "have", noun=" ".join(words))
