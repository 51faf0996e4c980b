"""What a question's closed word classes say about the plan, whichever reading is chosen."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from agent.routes.planner.tables.actions import PERIODS
from agent.routes.planner.tables.mentions import Mention
from indices.time.value import Precision
from retriever.lexicon.words import lemma, word_set
from retriever.linking.tokens import Token

_UNITS = {f"{unit.name.lower()}s": unit for unit in Precision if unit >= Precision.YEAR}
_LISTING = word_set("all every each their and find return distinct different")
_PRESENT = word_set("is does current")
_PAST = word_set("was were did had been ever history when")


def listed_periods(tokens: Sequence[Token], mentions: Sequence[Mention]) -> Iterator[int]:
    """The tokens that name a period among the keys of a grouping, as "year" does in "by state and year"."""
    in_times, words = {at for own in mentions if own.time for at in own.tokens}, [own.word for own in tokens]
    for at, word in enumerate(words):
        if (
            word in PERIODS
            and at not in in_times
            and words[at - 1] in ("by", "and", ",")
            and {"by", "per"} & {*words[:at]}
        ):
            yield at


@dataclass(frozen=True, slots=True)
class Wording:
    lemmas: frozenset[str] = frozenset()
    unit: Precision | None = None
    """The unit of time in which a length is asked for."""
    is_past: bool = False
    is_present: bool = False
    is_listing: bool = False
    """Whether it asks for rows one by one."""
    periods: tuple[str, ...] = ()
    """Those among the keys of a grouping."""

    @classmethod
    def of(cls, tokens: Sequence[Token], mentions: Sequence[Mention]) -> Wording:
        in_times = {at for own in mentions if own.time for at in own.tokens}
        words = [token.word for at, token in enumerate(tokens) if at not in in_times]
        units = [_UNITS[word] for word in words if word in _UNITS]
        is_past = not _PAST.isdisjoint(words)
        return cls(
            frozenset(token.lemma for token in tokens),
            next(iter(units), None),
            is_past,
            not is_past and not _PRESENT.isdisjoint(words),
            words[:1] == ["list"] or not _LISTING.isdisjoint(words),
            tuple(tokens[at].word for at in listed_periods(tokens, mentions)),
        )

    @property
    def is_counting(self) -> bool:
        return not self.lemmas.isdisjoint(map(lemma, ("many", "number", "count", "often")))

    @property
    def is_about_joining(self) -> bool:
        return not self.lemmas.isdisjoint(map(lemma, ("join", "leave", "hire", "quit", "become")))

    @property
    def is_about_the_order(self) -> bool:
        """Whether "first" means first in the table, and not in time."""
        return not self.lemmas.isdisjoint(map(lemma, ("list", "table", "chart"))) and not self.is_listing

    def share_of(self, words: Sequence[str]) -> float:
        """How much of a heading the question has."""
        return sum(lemma(word) in self.lemmas for word in words) / max(len(words), 1)
