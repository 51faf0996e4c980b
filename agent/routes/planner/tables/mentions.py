"""The values that a question names: cells, numbers, times and quoted texts."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import pairwise
from typing import Literal, NamedTuple

from agent.routes.planner.tables.catalog import Catalog, Field
from agent.routes.planner.tables.yearless import Yearless, yearless_dates
from agent.understanding.numerals import numerals
from indices.text import fold
from retriever.lexicon.words import FUNCTION_WORDS, lemma, other_names, root, synonyms, word_set
from retriever.linking.cells import CellMention
from retriever.linking.tokens import Token
from retriever.plan import nodes as n
from retriever.timex.cycles import Cycle, find_cycles
from retriever.timex.finder import TimeMention

Likeness = Literal["exact", "part", "typo", "other word"]
ByWords = dict[tuple[str, ...], list[tuple[Field, str]]]

MOST_CELLS = 400
"""How many cells to ask the linker for."""
_MOST_MENTIONS = 24
_MOST_CATEGORIES = 300
OPERATOR_WORDS = word_set(
    "many much most least more less fewer fewest best worst top bottom first last next previous before after "
    "total number count average mean maximum minimum sum times time year years month months day days week "
    "weeks highest lowest largest smallest longest shortest never no only same other different list listed "
    "show find give name names one two three per since until long ever both"
)
"""They ask for an operation, and name a cell only where they spell all of it."""
_QUOTED = re.compile(r"""["“]([^"“”]{1,200})["”]|(?<!\w)['‘]([^'‘’]{1,200})['’](?!\w)""")
_SYMBOL = re.compile(r"(>=|<=|!=|<>|=>|=<|[<>≥≤≠])\s*[$€£¥]?\s*$")
_SYMBOLS: dict[str, n.Comparison] = {
    **{"<": "<", "<=": "<=", "=<": "<=", "≤": "<=", ">": ">", ">=": ">=", "=>": ">=", "≥": ">="},
    **{"!=": "!=", "<>": "!=", "≠": "!="},
}
_SEASON = re.compile(r"\b(\d{4}) ?[-/–] ?(\d{4}|\d\d)\b(?![-/]\d)")
_AS_OF = re.compile(r"as\s+(?:of|at)\b|at the (?:end|close)", re.I)
_INITIAL = re.compile(r"([A-Za-z])(?:[\s,(]+\d.*)?")
_BY_INITIAL = {
    **{"female": "f", "woman": "f", "girl": "f", "male": "m", "man": "m", "boy": "m"},
    **{
        "win": "w",
        "victori": "w",
        "lose": "l",
        "loss": "l",
        "draw": "d",
        "tie": "t",
        "home": "h",
        "away": "a",
    },
}
"""Lemmas that tables commonly write as one letter."""


class Cells(NamedTuple):
    """The cells of one column that some words may name."""

    values: tuple[str, ...]
    score: float
    likeness: Likeness


@dataclass(eq=False)
class Mention:
    """The tokens from `first` to `last`, with all that they may stand for."""

    first: int
    last: int
    text: str
    question: str = ""
    cells: dict[Field, Cells] = field(default_factory=dict)
    numbers: tuple[Decimal, ...] = ()
    """One number, or the ends of a range."""
    is_ordinal: bool = False
    time: TimeMention | None = None
    recurring: Yearless | Cycle | None = None
    """A time that comes round again."""
    is_quoted: bool = False
    symbol: n.Comparison | None = None
    """A comparison sign that stands before it."""
    name_parts: dict[Field, str] = field(default_factory=dict)
    """Of a name that is spread over several columns."""
    is_as_of: bool = False
    """Whether it asks how things stood at a time, and not what happened then."""

    def __repr__(self) -> str:
        return f"<{self.text}>"

    @property
    def tokens(self) -> range:
        return range(self.first, self.last + 1)

    @property
    def is_time(self) -> bool:
        return self.time is not None or self.recurring is not None

    @property
    def is_cell(self) -> bool:
        """Whether it spells out a whole cell."""
        return any(cells.score == 1 for cells in self.cells.values())

    @property
    def score(self) -> float:
        is_literal = self.numbers or self.is_time or self.is_quoted
        return 1.0 if is_literal else max((cells.score for cells in self.cells.values()), default=0.0)

    def overlaps(self, other: Mention) -> bool:
        return self.question is other.question and self.first <= other.last and other.first <= self.last

    def is_inside(self, other: Mention) -> bool:
        return other is not self and other.first <= self.first and self.last <= other.last


class _Mentions:
    def __init__(self, text: str, tokens: Sequence[Token]) -> None:
        self.text, self.tokens = text, tokens
        self.found: dict[tuple[int, int], Mention] = {}

    def at(self, first: int, last: int) -> Mention:
        written = self.text[self.tokens[first].start : self.tokens[last].end]
        return self.found.setdefault((first, last), Mention(first, last, written, self.text))

    def over(self, start: int, end: int) -> Mention | None:
        inside = [
            at for at, own in enumerate(self.tokens) if own.end > start and own.start < end and own.folded
        ]
        return self.at(inside[0], inside[-1]) if inside else None


class Vocabulary:
    """The words of a catalog's headings and categories."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.fields = {(own.table.name, own.name): own for own in catalog.fields if not own.parts}
        names = [*(own.words for own in catalog.fields), *(own.words + own.noun for own in catalog.tables)]
        self.headings = frozenset(lemma(word) for name in names for word in name)
        self.categories: ByWords = defaultdict(list)
        for own in self.fields.values():
            if own.column.type == "text" and not own.truths and len(own.counts) <= _MOST_CATEGORIES:
                is_category = own.column.role == "category" or len(own.counts) < 0.7 * own.counts.total()
                for value in own.counts:
                    for key in (
                        _keys(value) if is_category or own.is_numeric else [tuple(fold(value).split())]
                    ):
                        self.categories[key].append((own, value))


def find_mentions(
    vocabulary: Vocabulary,
    text: str,
    tokens: Sequence[Token],
    cells: Sequence[CellMention],
    times: Sequence[TimeMention],
    is_word: Callable[[str], bool],
) -> list[Mention]:
    """In the order of the question. They may overlap. A word that `is_word` knows is never a typo."""
    mentions, catalog = _Mentions(text, tokens), vocabulary.catalog
    _add_cells(mentions, vocabulary, cells, is_word)
    _add_other_words(mentions, vocabulary.categories)
    _add_full_names(mentions, catalog)
    _add_times(mentions, catalog, times)
    _add_numbers(mentions)
    for quoted in _QUOTED.finditer(text):
        if mention := mentions.over(*quoted.span(quoted.lastindex or 0)):
            mention.is_quoted, mention.text = True, quoted[quoted.lastindex or 0]
    found = [own for own in mentions.found.values() if own.score]
    for own in found:
        start = tokens[own.first].start
        own.symbol = _SYMBOLS[sign[1]] if (sign := _SYMBOL.search(text[max(0, start - 8) : start])) else None
    whole = [own for own in found if own.score == 1]
    found = [own for own in found if own.score == 1 or not any(own.is_inside(other) for other in whole)]
    found = sorted(found, key=lambda own: -own.score)[:_MOST_MENTIONS]
    return sorted(found, key=lambda own: (own.first, -own.last))


def _add_cells(
    mentions: _Mentions, vocabulary: Vocabulary, cells: Sequence[CellMention], is_word: Callable[[str], bool]
) -> None:
    grouped: dict[tuple[int, int, Field], list[CellMention]] = defaultdict(list)
    for cell in cells:
        grouped[cell.start, cell.end, vocabulary.fields[cell.table, cell.column]].append(cell)
    for (start, end, own), found in grouped.items():
        if (mention := mentions.over(start, end)) is None:
            continue
        tokens, best = [mentions.tokens[at] for at in mention.tokens], found[0]
        if not any(token.content or token.capital for token in tokens) and (
            best.score < 1 or len(tokens) == 1
        ):
            continue
        if best.score < 1 and not _may_name_a_part(tokens, own, best.score, vocabulary.headings):
            continue
        lemmas = set(map(lemma, fold(best.value).split()))
        strange = [word for word in fold(mention.text).split() if not {lemma(word), word[:-1]} & lemmas]
        if best.score < 1 and any(map(is_word, strange)):
            continue
        likeness: Likeness = "exact" if best.score == 1 else "typo" if strange else "part"
        spelled = [cell for cell in found if cell.score == 1]
        # "A+" and "A-" have the same words.
        literal = [cell for cell in spelled if mentions.text[start:].lower().startswith(cell.value.lower())]
        longest = [cell for cell in literal if len(cell.value) == max(len(own.value) for own in literal)]
        is_inflected = best.score >= 0.85 and likeness == "part"
        chosen = (
            longest or spelled or [cell for cell in found if cell.score == best.score or not is_inflected]
        )
        mention.cells[own] = Cells(tuple(cell.value for cell in chosen), best.score, likeness)


def _may_name_a_part(tokens: Sequence[Token], field: Field, score: float, headings: frozenset[str]) -> bool:
    """Among thousands of titles, nearly any word is part of one."""
    if any(token.capital for token in tokens):
        return True
    telling = [
        own for own in tokens if own.content and not own.folded.isdigit() and own.word not in OPERATOR_WORDS
    ]
    if score < 0.8:
        telling = [own for own in telling if own.lemma not in headings]
    is_cased = tokens[0].case == "lower" and field.column.role != "category" and not field.few_values
    return bool(telling) and (score > 0.6 or not is_cased)


def _add_other_words(mentions: _Mentions, by_words: ByWords) -> None:
    """Categories by another form of their word, a synonym, a demonym, a short form or their initial."""
    tokens = mentions.tokens
    for first, token in enumerate(tokens):
        for last in range(first, min(first + 3, len(tokens))):
            words = tuple(own.folded for own in tokens[first : last + 1])
            keys = [(meant, 0.8) for meant in other_names().get(words, ()) if token.content]
            if first == last and token.content and token.word.isalpha() and token.word not in OPERATOR_WORDS:
                keys += [(("root", token.root), 0.8), (("initial", _BY_INITIAL.get(token.lemma, "")), 0.7)]
                keys += [(("root", other), 0.6) for other in sorted(synonyms(token.root))]
            for key, score in keys:
                by_field = defaultdict(list)
                for own, value in by_words.get(key, ()):
                    by_field[own].append(value)
                for own, values in by_field.items():
                    known = mentions.at(first, last).cells
                    if own not in known or (
                        known[own].score < score and len(known[own].values) <= len(values)
                    ):
                        known[own] = Cells(tuple(values), score, "other word")


def _keys(value: str) -> Iterator[tuple[str, ...]]:
    words = tuple(fold(value).split())
    yield words
    letters = [word for word in words if not word.isdigit()]
    if initial := _INITIAL.fullmatch(value):
        yield "initial", initial[1].lower()
    elif len(letters) == 1 and letters[0] not in FUNCTION_WORDS:
        yield "root", root(letters[0])
        yield "root", root(letters[0].removesuffix("ure"))


def _add_full_names(mentions: _Mentions, catalog: Catalog) -> None:
    for table in catalog.tables:
        if not (label := table.label) or not label.parts:
            continue
        ends = label.parts[0], label.parts[-1]
        firsts, lasts = ([own for own in mentions.found.values() if end in own.cells] for end in ends)
        for one, other in ((one, other) for one in firsts for other in lasts if one.last + 1 == other.first):
            pair = one.cells[ends[0]], other.cells[ends[1]]
            worst = min(pair, key=lambda cells: cells.score)
            whole = f"{pair[0].values[0]} {pair[1].values[0]}"
            mention = mentions.at(one.first, other.last)
            mention.cells[label] = worst._replace(values=(whole,))
            mention.name_parts |= {end: cells.values[0] for end, cells in zip(ends, pair, strict=True)}


def _add_times(mentions: _Mentions, catalog: Catalog, times: Sequence[TimeMention]) -> None:
    text = mentions.text
    parts = list(yearless_dates(text))
    for start, end, own in parts:
        if mention := mentions.over(start, end):
            mention.recurring = own
    for cycle in find_cycles(text, times):
        words = [own for own in mentions.tokens if own.content and cycle.start <= own.start < cycle.end]
        if words and (mention := mentions.over(words[0].start, cycle.end)):
            mention.recurring = cycle
    for time in times:
        is_yearless = any(start <= time.value_start and time.end <= end for start, end, _ in parts)
        if not is_yearless and (mention := mentions.over(time.value_start, time.end)):
            mention.time, mention.is_as_of = time, bool(_AS_OF.match(text, time.start))
    # A season such as 1990/91 overlaps its neighbours, so it is found as it is written.
    seasons = [own for own in catalog.fields if own.encoding.storage == "period"]
    for asked in _SEASON.finditer(text):
        for season in seasons:
            values = tuple(own for own in season.counts if _season(_SEASON.fullmatch(own)) == _season(asked))
            if values and (mention := mentions.over(*asked.span())):
                mention.cells[season] = Cells(values, 1.0, "exact")


def _season(found: re.Match[str] | None) -> tuple[str, str] | None:
    return found and (found[1], found[2][-2:])


def _is_worded_name(mention: Mention) -> bool:
    return mention.is_cell and not mention.text[0].isdigit()


def _add_numbers(mentions: _Mentions) -> None:
    tokens = mentions.tokens
    wholes = [own for own in mentions.found.values() if own.is_time or _is_worded_name(own)]
    found = []
    for numeral in numerals(mentions.text, tokens):
        first = next(at for at in range(numeral.first, numeral.last + 1) if tokens[at].folded)
        if not any(own.first <= first <= own.last and own.first < own.last for own in wholes):
            mention = mentions.at(first, numeral.last)
            mention.numbers, mention.is_ordinal = (numeral.value,), numeral.position
        found.append(numeral._replace(first=first))
    for one, other in pairwise(found):
        lead = [token.word for token in tokens[max(0, one.first - 3) : one.first] if token.folded][-2:]
        joint = [
            token.word for token in tokens[one.last + 1 : other.first] if token.folded or token.word == "-"
        ]
        is_range = joint in (["to"], ["through"]) or (joint == ["and"] and {"between", "of"} & set(lead))
        is_range = is_range or (joint == ["-"] and {"between", "from"} & set(lead))
        is_in_name = any(own.first <= one.first and other.last < own.last for own in wholes)
        if is_range and not is_in_name and one.value != other.value:
            mentions.at(one.first, other.last).numbers = tuple(sorted((one.value, other.value)))
