"""Tells whether a message leans on the last answer, and which change of its steps it asks for."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

from agent.routes.planner.tables import editing
from agent.routes.planner.tables.actions import (
    PERIODS,
    Action,
    Node,
    Steps,
    tables_in,
)
from agent.routes.planner.tables.catalog import Field, Table
from agent.routes.planner.tables.editing import Last
from agent.routes.planner.tables.linking import Linked, Tie
from retriever.lexicon.words import DETERMINERS, PREPOSITIONS, QUESTION_WORDS, word_set

_OPENERS = word_set("and but now only just also same ok okay so then")
_FILLER = _OPENERS | word_set(
    "right directly instead about please again thing one ones show break broken split group grouped per"
)
_DENIALS = word_set("not without except excluding exclude outside")
_ONE = word_set("he him his she her hers it its")
_SEVERAL = word_set("those these them they their")
_WAYS = {"after": "next", "next": "next", "before": "previous"}


class Rewritten(NamedTuple):
    """A whole question in place of the follow-up, and the steps that its reading takes over."""

    text: str
    inherited: Steps = ()


class FollowUp:
    def __init__(self, linked: Linked) -> None:
        self._linked, self._words = linked, [token.word for token in linked.tokens]
        strong = [own for own in linked.mentions if own.score >= 0.3]
        headings = linked.ties[:, :, Tie.WORD].max(axis=0)
        strong = [own for own in strong if own.score == 1 or not headings[own.tokens].all()]
        self._values = [own for own in strong if not any(own.is_inside(other) for other in strong)]
        self._in_values = {at for own in self._values for at in own.tokens}
        for own in self._values:
            if own.time:
                self._in_values |= {
                    at for at, one in enumerate(linked.tokens) if own.time.start <= one.start < own.time.end
                }
        free = [(at, token) for at, token in enumerate(linked.tokens) if at not in self._in_values]
        self._rest = [at for at, token in free if token.content and token.word not in _FILLER | _DENIALS]
        self._free = {token.word for _, token in free}

    @cached_property
    def _pronoun(self) -> int | None:
        """One that nothing before it in the message can be the subject of."""
        for at, word in enumerate(self._words):
            is_dummy = word == "it" and {"long", "days", "time"} & set(self._words[:at])
            if word in _ONE | _SEVERAL and at not in self._in_values and not is_dummy:
                is_partitive = word in ("those", "these", "them") and self._words[at - 1] in ("of", "among")
                is_named = (
                    self._linked.claims[:, :at].any()
                    if word in _SEVERAL
                    else any(own.cells and own.last < at for own in self._values)
                )
                return at if is_partitive or not is_named else None
        return None

    @property
    def pronoun(self) -> str | None:
        return None if self._pronoun is None else self._words[self._pronoun]

    @property
    def may_lean(self) -> bool:
        """Whether the last answer may matter to what it asks."""
        is_led = self._is_opened or self._words[0] in PREPOSITIONS | _FILLER | {"top"}
        is_bare = all(self._words[at] in (*_WAYS, "many") for at in self._rest)
        return self._pronoun is not None or is_bare or (is_led and len(self._rest) <= 3)

    @property
    def _is_opened(self) -> bool:
        return self._words[0] in _OPENERS or self._words[:2] in (["what", "about"], ["how", "about"])

    @property
    def is_fragment(self) -> bool:
        """Whether it asks nothing by itself."""
        is_led = self._is_opened or self._words[0] in PREPOSITIONS | _DENIALS | {"per"}
        is_asking = bool(QUESTION_WORDS & self._free) and "about" not in self._words[:3]
        return (
            is_led
            and not is_asking
            and (not self._rest or (self._words[0] in ("by", "per") and len(self._rest) < 3))
        )

    @property
    def has_nobody(self) -> bool:
        """Whether all that it names is a "he" or "she"."""
        return self._pronoun is not None and self._words[self._pronoun] in _ONE and not self._values

    def edited(self, last: Last) -> Steps | None:
        """The last steps as a fragment changes them."""
        words = [self._words[at] for at in self._rest]
        if len(words) == 1 and words[0] in _WAYS and not self._values:
            return editing.beside(last, _WAYS[words[0]])
        if (
            words in (["many"], [])
            and not self._values
            and {"when", "many"} & self._free
            and self._pronoun is None
        ):
            return editing.asked_again(last, "many" in words)
        if QUESTION_WORDS & self._free and "about" not in self._words[:3]:
            return None
        steps: Steps | None = last.steps
        if words == ["top"] and len(self._values) == 1 and self._values[0].numbers:
            return editing.with_top(last.steps, self._values[0])
        if words and {"by", "per"} & self._free:
            is_led = all(
                word in _FILLER | PREPOSITIONS | DETERMINERS | {"it", "what", "how"}
                for word in self._words[: self._rest[0]]
            )
            steps = (
                editing.regrouped(last.steps, key) if is_led and (key := self._column(last, True)) else None
            )
        elif words:
            steps = (
                editing.remeasured(last.steps, key)
                if self._is_opened and isinstance(key := self._column(last, False), Field)
                else None
            )
        elif not self._values:
            return None
        earlier = steps or ()
        for value in self._values:
            steps = steps and editing.with_value(steps, earlier, value, bool(_DENIALS & self._free))
        return steps

    def _column(self, last: Last, is_key: bool) -> Node | None:
        """The column or period that all the remaining words name."""
        linked, tables = self._linked, tables_in(last.steps)
        if (
            is_key
            and len(self._rest) == 1
            and (word := self._words[self._rest[0]]) in PERIODS
            and (timed := editing.timed_table(tables))
        ):
            return Action(word, (timed.time,)) if timed.time else None
        found: dict[Field, tuple[float, bool]] = {}
        for own, at in linked.places.items():
            field = own.label if isinstance(own, Table) else own
            if (
                isinstance(field, Field)
                and field.table in tables[0].reachable
                and not field.reference
                and linked.claims[at, self._rest].all()
            ):
                found[field] = max(
                    found.get(field, (0, False)), (linked.strength(own), field.table in tables)
                )
        best = [own for own, worth in found.items() if worth == max(found.values())]
        return best[0] if len(best) == 1 else None

    def rewritten(self, last: Last) -> Rewritten | None:
        """None if the message stands alone."""
        text, tokens, at = self._linked.text, self._linked.tokens, self._pronoun
        if at is None:
            is_short = not self._values and len(self._rest) <= 2 and self._words[1:2] != ["many"]
            is_led = self._words[0] in PREPOSITIONS | {"and"} and bool(QUESTION_WORDS & self._free)
            return Rewritten(text, editing.selection_of(last)) if is_short and is_led else None
        word, following = self._words[at], tokens[at + 1 : at + 2]
        is_before_noun = bool(following) and following[0].content
        start = tokens[at].start
        if word in _ONE:
            if (referent := last.referent()) is None:
                return None
            name = referent[1] + "'s" * (word in ("his", "its", "hers") or (word == "her" and is_before_noun))
            return Rewritten(text[:start] + name + text[tokens[at].end :])
        is_determiner = (
            word in ("those", "these") and is_before_noun and bool(self._linked.claims[:, at + 1].any())
        )
        is_determiner = is_determiner and at + 1 not in self._in_values
        noun = "the" if is_determiner or word == "their" else editing.plural_of(last)
        if self._words[at - 2 : at] in (["many", "of"], ["which", "of"]):
            start = tokens[at - 1].start
        return Rewritten(text[:start] + noun + text[tokens[at].end :], editing.selection_of(last))
