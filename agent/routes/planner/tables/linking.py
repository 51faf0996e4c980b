"""A question beside the tables: the items that a reading may use, and how each is tied to each word."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import OSA

from agent.routes.planner.tables.actions import NAMES, Item, Prefix, Sort, fits
from agent.routes.planner.tables.catalog import Catalog, Field, Table
from agent.routes.planner.tables.mentions import Mention
from indices.encoder import Encoder
from indices.time.value import Precision
from retriever.lexicon.words import FUNCTION_WORDS, lemma, other_names, root, synonyms
from retriever.linking.tokens import Token
from retriever.plan import nodes as n

Floats = NDArray[np.float32]
Argument = Field | Table | Mention

MOST_FIELDS = 48
_MOST_TABLES = 14
_NEAR = 4
_NAME_AT = {name: at for at, name in enumerate(NAMES)}
_ROLES = ("name", "category", "identifier", "measure", "time", "text")
_RELATIONS = ("in", "before", "after", "since", "until")
TRAITS = 56
CONTEXTS = 8


class Tie(IntEnum):
    """The ways in which a word may stand for an item."""

    WORD = 0
    SHARE_OF_NAME = 1
    WHOLE_NAME = 2
    RELATED_WORD = 3
    MEANING = 4
    MEANING_IN_CONTEXT = 5
    NEAREST_MEANING = 6
    TABLE_WORD = 7
    BESIDE_TABLE_WORD = 8
    CELL = 9
    VALUE = 10


@dataclass(eq=False)
class Linked:
    text: str
    tokens: Sequence[Token]
    arguments: Sequence[Argument]
    states: Floats
    """(tokens, d): the encoder's vector of each word in its context."""
    names: Floats
    """(arguments, d): that of each heading."""
    ties: Floats
    """(arguments, tokens, Tie)"""
    traits: Floats
    """(arguments, TRAITS)"""

    @cached_property
    def items(self) -> list[Item]:
        return [*NAMES, *self.arguments]

    @cached_property
    def mentions(self) -> list[Mention]:
        return [own for own in self.arguments if isinstance(own, Mention)]

    @cached_property
    def places(self) -> dict[Argument, int]:
        return {own: at for at, own in enumerate(self.arguments)}

    def number(self, item: Item) -> int:
        return _NAME_AT[item] if isinstance(item, str) else len(NAMES) + self.places[item]

    @cached_property
    def claims(self) -> Floats:
        """(arguments, tokens): the words that using an argument plainly accounts for."""
        return np.asarray(self.ties[:, :, [Tie.WORD, Tie.RELATED_WORD, Tie.VALUE]].max(axis=2))

    def strength(self, argument: Argument) -> float:
        """The share of its name that the question has."""
        at = self.places.get(argument)
        return 0.0 if at is None else float(self.ties[at, :, Tie.SHARE_OF_NAME].max())

    @cached_property
    def _memo(self) -> dict[object, Floats]:
        return {}

    def options(self, prefix: Prefix) -> tuple[NDArray[np.bool_], Floats]:
        """Which items may come next, and (arguments, CONTEXTS) how each stands to the choices so far."""
        allowed = np.zeros(len(self.items), bool)
        allowed[[_NAME_AT[name] for name in prefix.names()]] = True
        context = np.zeros((len(self.arguments), CONTEXTS), np.float32)
        if not prefix.slots:
            return allowed, context
        used = [own for own in prefix.items if not isinstance(own, str)]
        tables = frozenset(filter(None, map(_table_of, used)))
        by_table, by_value = self._by_table(tables), self._by_value(prefix.slot.sort, prefix.value)
        allowed[len(NAMES) :] = by_table[:, 0] * by_value[:, 0]
        context[:, :2], context[:, 2:6] = by_table[:, 1:], by_value[:, 1:]
        if places := [self.places[own] for own in used]:
            context[places, 6] = 1
            taken = self.claims[places].max(axis=0)
            context[:, 7] = self.claims @ taken / np.maximum(self.claims.sum(axis=1), 0.5)
        return allowed, context

    def _by_table(self, tables: frozenset[Table]) -> Floats:
        if tables not in self._memo:
            rows = [
                (True, False, False)
                if own is None or not tables
                else (
                    not own.reachable.isdisjoint(tables),
                    own in tables,
                    not own.neighbours.isdisjoint(tables),
                )
                for own in map(_table_of, self.arguments)
            ]
            self._memo[tables] = np.array(rows, np.float32)
        return self._memo[tables]

    def _by_value(self, sort: Sort, value: Mention | None) -> Floats:
        if (sort, value) not in self._memo:
            rows = [(fits(own, sort, value), *self._holding(own, value)) for own in self.arguments]
            self._memo[sort, value] = np.array(rows, np.float32)
        return self._memo[sort, value]

    def _holding(self, own: Argument, value: Mention | None) -> tuple[float, float, float, float]:
        if value is None or not isinstance(own, Field):
            return 0, 0, 0, 0
        cells, claims = value.cells.get(own), self.claims[self.places[own]]
        gaps = [max(value.first - at, at - value.last) for at in np.flatnonzero(claims)]
        nearness = max((1 / math.sqrt(gap) for gap in gaps if gap > 0), default=0)
        return cells.score if cells else 0, bool(cells and cells.score == 1), _is_within(own, value), nearness


def _table_of(argument: Argument) -> Table | None:
    return (
        argument.table if isinstance(argument, Field) else argument if isinstance(argument, Table) else None
    )


def _is_within(field: Field, value: Mention) -> bool:
    if field.bounds is None:
        return False
    low, high = field.bounds
    if not field.is_time:
        return bool(value.numbers) and low <= value.numbers[0] <= high
    times = value.time.times if value.time else None
    date = times.first if isinstance(times, n.Range) else times
    return isinstance(date, n.Date) and low < date.time.hi and date.time.lo <= high


def link(
    catalog: Catalog, encoder: Encoder, text: str, tokens: Sequence[Token], mentions: Sequence[Mention]
) -> Linked:
    words = _Words(tokens)
    tables, fields = _shortlist(catalog, words, mentions)
    named: list[Field | Table] = [*tables, *fields]
    arguments: list[Argument] = [*named, *mentions]
    states = _states(encoder, text, tokens)
    names = np.zeros((len(arguments), states.shape[1]), np.float32)
    names[: len(named)] = [encoder.vector(" ".join(_name(own, catalog))) for own in named]
    ties = np.zeros((len(arguments), len(tokens), len(Tie)), np.float32)
    for at, table in enumerate(tables):
        ties[at, :, :4] = np.maximum(words.ties(table.words), words.ties(table.noun))
    for at, field in enumerate(fields, len(tables)):
        ties[at, :, :4] = words.ties(field.words)
        if field.column.role == "measure" and len(field.words) == 1:
            # In a file of sales with a column of sales, the word means the column.
            ties[tables.index(field.table), ties[at, :, Tie.WORD] > 0] = 0
    for at in {at for own in mentions if own.is_cell for at in own.tokens}:
        ties[ties[:, at, Tie.WORD] == 0, at] = 0
    for at, field in enumerate(fields, len(tables)):
        ties[at, :, Tie.TABLE_WORD] = of_table = ties[tables.index(field.table), :, Tie.SHARE_OF_NAME]
        for place in np.flatnonzero(ties[at, :, Tie.SHARE_OF_NAME]):
            ties[at, place, Tie.BESIDE_TABLE_WORD] = of_table[max(0, place - _NEAR) : place + _NEAR + 1].max()
    for at, mention in enumerate(mentions, len(named)):
        ties[at, mention.tokens, Tie.VALUE] = math.sqrt(mention.score)
        for field, cells in mention.cells.items():
            if field in fields:
                own = ties[arguments.index(field), mention.first : mention.last + 1, Tie.CELL]
                np.maximum(own, cells.score, out=own)
    _add_meanings(ties, encoder, tokens, states, names, len(tables))
    traits = np.zeros((len(arguments), TRAITS), np.float32)
    for at, argument in enumerate(arguments):
        start, values = _traits(argument, mentions, len(catalog.tables))
        traits[at, start : start + len(values)] = values
    return Linked(text, tokens, arguments, states, names, ties, traits)


def _name(own: Field | Table, catalog: Catalog) -> Sequence[str]:
    """The name of a lone table is that of a file, which says less than its noun."""
    return own.noun if isinstance(own, Table) and len(catalog.tables) == 1 else own.words


def _states(encoder: Encoder, text: str, tokens: Sequence[Token]) -> Floats:
    pieces, offsets = encoder.states(text)
    starts, ends = np.array(offsets).T
    own = np.array([(token.start, token.end) for token in tokens])
    within = ((starts < own[:, 1:]) & (ends > own[:, :1])).astype(np.float32)
    return np.asarray(within @ pieces / np.maximum(within.sum(axis=1, keepdims=True), 1), np.float32)


def _add_meanings(
    ties: Floats, encoder: Encoder, tokens: Sequence[Token], states: Floats, names: Floats, tables: int
) -> None:
    for at, token in enumerate(tokens):
        if token.content and token.word.isalpha():
            alone = names @ encoder.vector(token.word)
            in_context = names @ states[at] / max(float(np.linalg.norm(states[at])), 1e-6)
            ties[:, at, Tie.MEANING] = np.maximum(alone - 0.2, 0) / 0.6
            ties[:, at, Tie.MEANING_IN_CONTEXT] = np.maximum(in_context - 0.1, 0) / 0.6
            is_nearest = alone >= alone[tables:].max() - 0.02
            ties[:, at, Tie.NEAREST_MEANING] = is_nearest * np.minimum(3 * ties[:, at, Tie.MEANING], 1)


class _Words:
    """Matches the words of a question with those of headings."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        self._tokens = tokens
        self._spoken = [at for at, token in enumerate(tokens) if token.folded]
        self._matches: dict[str, dict[int, bool]] = {}

    def matches(self, word: str) -> dict[int, bool]:
        """The tokens that may stand for a heading's word, and whether each is that very word."""
        if word not in self._matches:
            found = dict.fromkeys(self._spelled_out(word), False)
            for at in self._spoken:
                token = self._tokens[at]
                if token.lemma == lemma(word) or token.folded == f"{word}s":
                    found[at] = True
                elif token.content and _is_related(token.folded, word):
                    found[at] = False
            self._matches[word] = found
        return self._matches[word]

    def _spelled_out(self, word: str) -> Iterator[int]:
        """Runs of tokens that a heading writes as one word: "dob", "fname", "zipcode"."""
        for first, at in enumerate(self._spoken):
            if self._tokens[at].folded[0] == word[0]:
                for run in (self._spoken[first : first + size] for size in (2, 3)):
                    *heads, last = (self._tokens[own].folded for own in run)
                    initials, start = "".join(own[0] for own in heads), "".join(heads)
                    forms = (initials + last[0], initials + last.removesuffix("s"))
                    is_short = self._tokens[at].content and word in forms
                    is_joined = len(word) > len(start) + 1 and (start + last).startswith(word)
                    if heads and self._tokens[run[-1]].content and (is_short or is_joined):
                        yield from run

    def ties(self, name: Sequence[str]) -> Floats:
        """(tokens, the first four of Tie)"""
        ties = np.zeros((len(self._tokens), 4), np.float32)
        telling = [word for word in name if word not in FUNCTION_WORDS] or name
        found = [self.matches(word) for word in telling]
        for matches in found:
            for at, is_same in matches.items():
                near = [
                    max(
                        (1 if same else 0.7 for other, same in own.items() if abs(other - at) <= reach),
                        default=0,
                    )
                    for reach in (len(name) + 1, 12)
                    for own in found
                ]
                ties[at, Tie.WORD if is_same else Tie.RELATED_WORD] = 1
                ties[at, Tie.SHARE_OF_NAME] = sum(near) / len(near)
                ties[at, Tie.WHOLE_NAME] = all(near[: len(found)]) * (1 if len(found) > 1 else 0.6)
        return ties


@lru_cache(maxsize=200_000)
def _is_related(asked: str, word: str) -> bool:
    """Whether a heading's word is another form, a synonym, a short form or a misspelling of the asked one."""
    if not asked.isalpha() or word in FUNCTION_WORDS:
        return False
    if (
        root(asked) == root(word)
        or root(word) in synonyms(root(asked))
        or (asked,) in other_names().get((word,), ())
    ):
        return True
    if len(word) > 2 and asked.startswith(word) and len(asked) > len(word) + 1:
        return True
    stem = asked.removesuffix("s")
    if len(stem) > 3 and len(word) > len(stem) and (word.startswith(stem) or word.endswith(stem)):
        return True
    if 1 < len(word) < len(asked) and word[0] == asked[0] and not set(word[1:]) & set("aeiou"):
        letters = iter(asked)
        return len(word) > 2 and all(letter in letters for letter in word)
    return len(asked) > 4 and asked[0] == word[0] and OSA.distance(asked, word, score_cutoff=1) <= 1


def _shortlist(
    catalog: Catalog, words: _Words, mentions: Sequence[Mention]
) -> tuple[list[Table], list[Field]]:
    """Of a large schema, the part that the question comes closest to."""
    if len(catalog.fields) <= MOST_FIELDS and len(catalog.tables) <= _MOST_TABLES:
        return catalog.tables, catalog.fields

    def share(name: Sequence[str]) -> float:
        found = [1 if any(own.values()) else 0.6 for own in map(words.matches, name) if own]
        return sum(found) / max(len(name), 1)

    held = {
        own: cells.score
        for one in sorted(mentions, key=lambda own: own.score)
        for own, cells in one.cells.items()
    }
    direct = {own: max(share(own.words), held.get(own, 0)) for own in catalog.fields}
    named = {
        table: max(share(table.words), 0.7 * max(map(direct.__getitem__, table.fields)))
        for table in catalog.tables
    }
    near = {
        table: own + 0.4 * max(map(named.__getitem__, table.neighbours), default=0)
        for table, own in named.items()
    }
    tables = set(sorted(catalog.tables, key=lambda table: -near[table])[:_MOST_TABLES])

    def worth(own: Field) -> float:
        is_telling = own.is_label or own is own.table.time or own.column.role == "measure"
        return 1.5 * direct[own] + near[own.table] + 0.6 * is_telling + 0.2 * (own in own.table.key)

    fields = set(sorted((own for own in catalog.fields if own.table in tables), key=worth)[-MOST_FIELDS:])
    return [own for own in catalog.tables if own in tables], [own for own in catalog.fields if own in fields]


def _traits(own: Argument, mentions: Sequence[Mention], tables: int) -> tuple[int, list[float]]:
    """Where an argument's traits start among all, and their values. A column has those of its table too."""
    if isinstance(own, Mention):
        likenesses = {cells.likeness for cells in own.cells.values()}
        times, relation = (own.time.times, own.time.relation) if own.time else (None, None)
        return 36, [
            1,
            max((cells.score for cells in own.cells.values()), default=0),
            *(likeness in likenesses for likeness in ("exact", "typo", "other word")),
            any(field.is_label for field in own.cells),
            bool(own.numbers),
            len(own.numbers) > 1 or isinstance(times, n.Range),
            own.is_ordinal,
            times is not None,
            isinstance(times, n.Now),
            own.recurring is not None,
            *(relation == one for one in _RELATIONS),
            own.is_quoted,
            any(own.is_inside(other) for other in mentions),
            own.first < own.last,
        ]
    table = own if isinstance(own, Table) else own.table
    of_table: list[float] = [
        own is table,
        tables == 1,
        table.time is not None,
        table.has_intervals,
        table.is_panel,
        any(link.source is table for link in table.links),
        any(link.target is table for link in table.links),
    ]
    if isinstance(own, Table):
        return 0, of_table
    column, filled = own.column, own.counts.total()
    measures = sum(other.column.role == "measure" for other in table.fields)
    return 0, [
        *of_table,
        *(column.role == role for role in _ROLES),
        column.type == "text",
        own.is_numeric,
        column.over_time == "flow",
        column.over_time == "level",
        (column.role == "measure") / max(measures, 1),
        own in table.key,
        own.is_label,
        bool(own.parts),
        own.name in table.schema.label and not own.is_label,
        own.reference is not None,
        own is table.time,
        own.name == table.schema.end,
        own.encoding.precision == Precision.YEAR,
        own.truths is not None,
        len(own.counts) / max(filled, 1),
        filled < len(own.written),
        own is table.fields[0],
        own is next((other for other in table.fields if other.column.role == "name"), None),
        own.is_ascending,
        own.bounds is not None and own.bounds[0] == 1,
        column.unit in ("$", "€", "£"),
        column.unit == "%",
        1 / max(len(own.words), 1),
    ]
