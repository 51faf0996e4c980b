"""A set of facts in English: as a statement, as its cases, or as what stands at one of its ends."""

from __future__ import annotations

from dataclasses import dataclass, replace

from retriever.plan.nodes import End
from retriever.plan.wording import Wording


def _join(*parts: str | None) -> str:
    return " ".join(filter(None, parts))


def _article(noun: str) -> str:
    return f"{'an' if noun[0] in 'aeio' else 'a'} {noun}"


@dataclass(frozen=True, slots=True)
class Cases:
    """Facts that take more than one clause to describe."""

    text: str

    def narrowed(self, condition: str, closes: bool = False) -> Cases:
        return Cases(f"{self.text}, but only {condition}")

    def ranked(self, rank: str) -> Cases:
        return Cases(f"the {rank} of {self.text}")

    def valued(self, value: Value) -> Cases:
        return self.narrowed(f"with {value.of('value')}")

    def cases(self) -> str:
        return self.text

    def statement(self) -> str:
        return f"there was any of {self.text}"

    def ends(self, end: End, nested: bool = False) -> str:
        return f"the {end}s of {self.text}"


@dataclass(frozen=True, slots=True)
class Value:
    """What is asked of an object: the `superlative` of all, or within a `bound`."""

    superlative: str | None = None
    bound: str | None = None

    def of(self, noun: str) -> str:
        return f"the {self.superlative} {noun}" if self.superlative else _join(_article(noun), self.bound)


@dataclass(frozen=True, slots=True)
class Clause:
    """A pattern, then conditions, then at most one choice among what is left (`closed`)."""

    subject: str | None
    relations: tuple[Wording, ...]
    object: str | None
    conditions: tuple[str, ...] = ()
    value: Value | None = None
    rank: str | None = None
    closed: bool = False

    def narrowed(self, condition: str, closes: bool = False) -> Clause | Cases:
        if self.closed:
            return Cases(self.cases()).narrowed(condition)
        return replace(self, conditions=(*self.conditions, condition), closed=closes)

    def ranked(self, rank: str) -> Clause | Cases:
        return Cases(self.cases()).ranked(rank) if self.closed else replace(self, rank=rank, closed=True)

    def valued(self, value: Value) -> Clause | Cases:
        closes = value.superlative is not None
        if self.closed or self.value or self.object or not self._noun:
            return self.narrowed(f"with {value.of('value')}", closes)
        return replace(self, value=value, closed=closes)

    @property
    def _noun(self) -> str | None:
        nouns = [relation.noun for relation in self.relations if relation.noun]
        return " or ".join(nouns) if len(nouns) == len(self.relations) else None

    def _predicate(self, object_: str | None, infinitive: bool = False) -> str:
        """An object of "" leaves a gap for a relative clause: "that Ana played for"."""
        phrases = []
        for relation in self.relations:
            verb = relation.infinitive if infinitive else relation.verb
            if relation.noun is None:
                needs_object = not relation.link and relation.is_action
                alone = f"{verb} anyone or anything" if needs_object else verb
                phrases.append(alone if object_ is None else _join(verb, relation.link, object_))
            elif object_ is None:
                phrases.append(_join(verb, (self.value or Value()).of(relation.noun)))
            else:
                phrases.append(_join(verb, object_, "as", relation.noun))
        return _join(" or ".join(phrases), *self.conditions)

    def _fact(self) -> str:
        if self._noun and self.subject and self.object:
            return _join(f"{self.object} was the {self._noun} of {self.subject}", *self.conditions)
        return _join(self.subject or "anyone", self._predicate(self.object))

    def change(self, verb: str) -> str:
        return _join(self.subject or "anyone", verb, "to", self._predicate(self.object, infinitive=True))

    def cases(self) -> str:
        if self.rank is None:
            return f"the times when {self._fact()}"
        return f"the {self.rank} time{'s' * self.rank[-1].isdigit()} that {self._fact()}"

    def statement(self) -> str:
        if self.rank is None:
            return self._fact()
        return f"{self._fact()} for the {self.rank} time{'s' * self.rank[-1].isdigit()}"

    def ends(self, end: End, nested: bool = False) -> str:
        """A `nested` phrase stands for a name in another clause."""
        among = self.subject if end == "subject" else self.object
        who = "anything" if end == "object" or self._noun else "anyone"
        if self.rank or not nested:
            who = f"the {self.rank}" if self.rank else "those"
        if end == "subject":
            who = _join(who, among and f"among {among}")
            if self.rank:
                return f"{who} to {self._predicate(self.object, infinitive=True)}"
            if self._noun and self.object:
                return _join(f"{who} whose {self._noun} was {self.object}", *self.conditions)
            return f"{who} {'who' if who == 'anyone' else 'that'} {self._predicate(self.object)}"
        if self._noun:
            value = self.value or Value()
            noun = _join("the", self.rank or value.superlative, self._noun)
            tail = among and f"among {among}", value.bound and f"if {value.bound}"
            return _join(noun, "of", self.subject or "anyone", *self.conditions, *tail)
        return _join(who, among and f"among {among}", "that", self.subject or "anyone", self._predicate(""))
