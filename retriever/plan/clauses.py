"""A set of facts in English: as a statement, as its cases, or as what stands at one of its ends."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from retriever.plan import nodes as n
from retriever.plan.nodes import End
from retriever.plan.phrases import article, plural
from retriever.plan.wording import Wording

_DID = Wording("did", "do")


class Description(str):
    """A phrase with a clause of its own, which would swallow any words after it."""

    __slots__ = ()


def _join(*parts: str | None) -> str:
    words = list(filter(None, parts))
    return " ".join(
        [*(f"({word})" if isinstance(word, Description) else word for word in words[:-1]), *words[-1:]]
    )


@dataclass(frozen=True, slots=True)
class Party:
    """What stands at one end of a pattern."""

    plan: n.Terms
    _read: Callable[[n.Terms, bool], str] = field(compare=False)

    def one(self) -> str:
        """In the singular: "anyone who led Mill"."""
        plain = (
            self.plan.operands
            if isinstance(self.plan, n.TermSet) and self.plan.operator == "or"
            else [self.plan]
        )
        text = self._read(self.plan, True)
        return text if all(isinstance(part, n.Term) for part in plain) else Description(text)

    def all(self) -> str:
        """In the plural: "those that led Mill"."""
        text = self._read(self.plan, False)
        return text if isinstance(self.plan, n.Term) else Description(text)


@dataclass(frozen=True, slots=True)
class Cases:
    """Facts that take more than one clause to describe."""

    text: str

    def narrowed(self, condition: str, closes: bool = False) -> Cases:
        return Cases(f"{self.text}, but only {condition}")

    def ranked(self, rank: str) -> Cases:
        return Cases(f"the {rank} of {self.text}")

    def valued(self, value: Value) -> Cases:
        return self.narrowed(f"with {value.of(value.noun)}")

    def cases(self) -> str:
        return self.text

    def statement(self) -> str:
        return f"there were any of {self.text}"

    def ends(self, end: End, nested: bool = False) -> str:
        return f"any {end} of {self.text}" if nested else f"the {end}s of {self.text}"


@dataclass(frozen=True, slots=True)
class Value:
    """What is asked of an object: the `superlative` of all, or within a `bound`."""

    superlative: str | None = None
    bound: str | None = None
    noun: str = "value"

    def of(self, noun: str) -> str:
        return f"the {self.superlative} {noun}" if self.superlative else _join(article(noun), self.bound)


@dataclass(frozen=True, slots=True)
class Clause:
    """A pattern, then conditions, then at most one choice among what is left (`closed`)."""

    subject: Party | None
    relations: tuple[Wording, ...]
    object: Party | None
    either: bool = False
    momentary: bool = False
    conditions: tuple[str, ...] = ()
    value: Value | None = None
    rank: str | None = None
    closed: bool = False

    def narrowed(self, condition: str, closes: bool = False) -> Clause | Cases:
        if self.closed:
            return Cases(self.cases()).narrowed(condition)
        if self.conditions and not closes:
            condition = f"and {condition}"
        return replace(self, conditions=(*self.conditions, condition), closed=closes)

    def ranked(self, rank: str) -> Clause | Cases:
        return Cases(self.cases()).ranked(rank) if self.closed else replace(self, rank=rank, closed=True)

    def valued(self, value: Value) -> Clause | Cases:
        closes = value.superlative is not None
        if self.closed or self.value or self.object:
            return self.narrowed(f"with {value.of(value.noun)}", closes)
        return replace(self, value=value, closed=closes)

    @property
    def _noun(self) -> str | None:
        nouns = [relation.noun for relation in self.relations if relation.noun]
        return " or ".join(nouns) if len(nouns) == len(self.relations) else None

    @property
    def _kind(self) -> str | None:
        kinds = {relation.kind for relation in self.relations}
        return kinds.pop() if len(kinds) == 1 else None

    @property
    def _qualifiers(self) -> list[str]:
        return [*["(either way round)"] * self.either, *self.conditions]

    @property
    def _several(self) -> bool:
        """Whether the rank has a count: "first 3"."""
        return self.rank is not None and self.rank[-1].isdigit()

    @property
    def _someone(self) -> str:
        """A name does not tell whether those that are in a state, or have something, are people."""
        return "anyone" if all(relation.is_action for relation in self.relations) else "anyone or anything"

    def _actor(self) -> str:
        return self.subject.one() if self.subject else self._someone

    def _predicate(self, *, infinitive: bool = False, many: bool = False, gap: bool = False) -> list[str]:
        """A `gap` leaves the object out, for a relative clause: "that Ana played for"."""
        object_ = self.object.one() if self.object and not gap else None
        words: list[str | None] = []
        for relation in self.relations:
            words += ["or" * bool(words), relation.infinitive if infinitive else relation.past(many)]
            if relation.noun and (object_ or gap):
                words += [object_, "as", relation.noun]
            elif relation.noun:
                words.append((self.value or Value()).of(relation.noun))
            elif object_ or gap:
                kind = (
                    relation.apposition(object_) if object_ and not isinstance(object_, Description) else None
                )
                words += [relation.link, kind, object_]
            elif self.value:
                words += [relation.link, self.value.of(relation.kind or self.value.noun)]
            elif relation.kind:
                words += [relation.link, "any", relation.kind]
            elif relation.is_action and not relation.link and relation is not _DID:
                words.append("anyone or anything")
            words.append(relation.tail)
        return [*filter(None, words), *self._qualifiers]

    def _fact(self) -> str:
        if self._noun and self.subject and self.object:
            return _join(self.object.one(), f"was the {self._noun} of", self.subject.one(), *self._qualifiers)
        return _join(self._actor(), *self._predicate())

    def change(self, part: str) -> str | None:
        """The start or end of the facts as an event, if a verb can say it.

        With conditions it cannot: "began to lead Mill in 1930" would date the beginning.
        """
        if self.closed or self.conditions or not all(relation.can_begin for relation in self.relations):
            return None
        verb = "began to" if part == "start" else "ceased to"
        return _join(self._actor(), verb, *self._predicate(infinitive=True))

    def echo(self) -> Clause:
        """With "did" for the verb and its object."""
        return replace(self, relations=(_DID,), object=None, either=False)

    def cases(self) -> str:
        if self.rank is None:
            return f"the times when {self._fact()}"
        return f"the {self.rank} time{'s' * self._several} that {self._fact()}"

    def statement(self) -> str:
        if self.rank is None:
            return self._fact()
        return f"{self._fact()} for the {self.rank} time{'s' * self._several}"

    def ends(self, end: End, nested: bool = False) -> str:
        """A `nested` phrase stands for a name in another clause, and is singular."""
        text = self._subjects(nested) if end == "subject" else self._objects(nested)
        return f"any of {text}" if nested and self._several else text

    def _subjects(self, nested: bool) -> str:
        among = ["among", self.subject.all()] if self.subject else []
        if self.rank:
            return _join("the", self.rank, *among, "to", *self._predicate(infinitive=True))
        who = self._someone if nested else "those"
        if self._noun and self.object:
            return _join(who, *among, f"whose {self._noun} was", self.object.one(), *self._qualifiers)
        return _join(who, *among, "who" if who == "anyone" else "that", *self._predicate(many=not nested))

    def _objects(self, nested: bool) -> str:
        among = ["among", self.object.all()] if self.object else []
        value = self.value or Value()
        bound = value.bound and f"if {value.bound.removeprefix('of ')}"
        choice = self.rank or value.superlative
        if self._noun:
            return _join("the", choice, self._noun, "of", self._actor(), *self._qualifiers, *among, bound)
        noun = self._kind or (value.noun if self.value else None)
        if choice:
            several = self._several or (value.superlative or " ")[0].isdigit()
            what = _join("the", choice, (noun and plural(noun)) if several else noun or "one")
        elif noun:
            what = f"any {noun}" if nested else f"the {plural(noun)}"
        else:
            what = "anything" if nested else "those"
        return _join(what, *among, "that", self._actor(), *self._predicate(gap=True), bound)
