"""The words that call for an operator, whatever the graph. Which operator is for the weights to say."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from agent.understanding.numerals import numerals
from retriever.lexicon.quantities import measure_words
from retriever.lexicon.words import lemma, word_set
from retriever.linking.tokens import Token, mask_of, span, union
from retriever.plan.nodes import Comparison

_UNITS = ("day", "month", "quarter", "year", "decade")
_PHRASES = {
    "first": "first, earliest, original, initial, inaugural, maiden, debut, oldest, founding, first time,"
    " earlier, sooner, starting",
    "last": "last, latest, most recent, final, newest, recent, last time, youngest, later",
    "before": "before, prior to, prior, earlier than, earlier, ahead of, until, till, up to, by the time,"
    " pre, beforehand, predate, sooner",
    "after": "after, following, since, later than, later, subsequent to, subsequent, once, afterwards, post,"
    " thereafter",
    "succeed": "succeed, replace, take over, follow, inherit, supersede, take the place, step in, oust,"
    " displace, unseat, dethrone, relieve, supplant, pick up, take the reins",
    "precede": "precede, hand over, hand, give way, make way, pass, switch, move, change, swap, rename",
    "successor": "successor, replacement, next, heir, then",
    "predecessor": "predecessor, previous, forerunner, precursor",
    "direct": "immediate, right, just, directly, straight",
    "during": "while, whilst, when, during, at the time, under, in the days, throughout, as, amid, on, in",
    "together": "same time, together, overlap, alongside, concurrent, simultaneous, coincide, contemporary",
    "share": "share, same, co, fellow, also, other, else, colleague, teammate, in common, with, besides,"
    " together, alongside",
    "longest": "longest, most time, most days, most years, lengthiest, longer, longest serving",
    "shortest": "shortest, briefest, least time, quickest, fastest, fewest days, shorter, least long",
    "most": "most, greatest, largest, biggest, highest, top, busiest, more than any, best, maximum, max,"
    " commonest, leading, record, peak, more, dearest, priciest, heaviest, rank, tallest,"
    " most often, most frequent, most common, most times, higher, bigger, larger, greater, taller,"
    " than any, than anyone, than anybody, than anywhere, greatest number, largest number, biggest number,"
    " highest number",
    "fewest": "fewest, least, smallest, lowest, minimum, min, bottom, rarest, cheapest, quietest, fewer,"
    " less, lower, smaller, cheaper, least often, smallest number, lowest number",
    "count": "how many, number of, count, how often, tally, headcount, total, size, no of",
    "times": "how many times, how often, number of times, how many occasions, how frequently",
    "else": "else, other",
    "than": "than",
    "ago": "ago, since",
    "age": "how old, age",
    "length": "how long, length, duration, how many days, how many months, how many years, how much time",
    "sum": "total, sum, combined, altogether, in all, add up, overall",
    "average": "average, mean, avg, typical",
    "not": "not, never, except, excluding, without, other than, apart from, neither, no, besides, non,"
    " aside from, yet to, outside",
    "or": "or, nor, /",
    "and": "and, as well as, plus, ,",
    "until": "and, to, until, till",
    "begin": "begin, start, become, join, since when, enter, take office, take up, appoint, elect, swear in,"
    " assume, arrive, commence, take over, take charge, new, come, name, make, get, sign, open",
    "end": "end, leave, stop, quit, finish, step down, resign, retire, until when, cease, depart, lose,"
    " over, expire, exit, stand down, give up, terminate, close, drop, departure",
    "former": "former, ex, past, no longer, used to",
    "each": "per, each, every, by, breakdown, break down",
    ">": "more than, over, above, greater than, exceed, higher than, bigger than, larger than, upwards of",
    ">=": "at least, no less than, not less than, no fewer than, not fewer than, or more",
    "<": "less than, fewer than, under, below, lower than, smaller than",
    "<=": "at most, no more than, not more than, not over, not above, or less, or fewer",
    "=": "exactly, only",
    **{f"same {unit}": f"same {unit}, the {unit}, that {unit}" for unit in _UNITS},
    **{
        f"each {unit}": f"per {unit}, each {unit}, by {unit}, every {unit}, {unit} by {unit}, {adverb}"
        for unit, adverb in zip(
            _UNITS, ("daily", "monthly", "quarterly", "yearly, annual", "decadal"), strict=True
        )
    },
}
_EXACT_WORDS = {
    "daily",
    "monthly",
    "quarterly",
    "yearly",
    "following",
    "founding",
    "leading",
    "used",
    "starting",
}
COMPARISONS: dict[str, Comparison] = {">": ">", ">=": ">=", "<": "<", "<=": "<=", "=": "="}
_SYMBOLS = {
    **dict.fromkeys((">=", "=>", "≥"), (">=", "at least")),
    **dict.fromkeys(("<=", "=<", "≤"), ("<=", "at most")),
    **dict.fromkeys(("!=", "<>", "≠"), ("not", "not")),
    **dict.fromkeys(("==", "="), ("=", "exactly")),
    ">": (">", "more than"),
    "<": ("<", "less than"),
}
_SYMBOL = re.compile("|".join(sorted(_SYMBOLS, key=len, reverse=True)))
DENIALS = frozenset(map(lemma, word_set("not never except excluding without neither")))
_MOST_OF_A_KIND = 8
_NUMBERED = word_set("phone telephone mobile fax serial part order account registration reference model room")
"""After these, "number of" counts nothing."""


def _wording(phrase: str) -> tuple[str, ...]:
    return tuple(word if word in _EXACT_WORDS else lemma(word) for word in phrase.split())


def _wordings(phrases: str) -> frozenset[str]:
    return frozenset(" ".join(_wording(phrase)) for phrase in phrases.split(", "))


_OPENERS = _wordings(
    "before, after, prior to, earlier than, later than, ahead of, following, since, until, by the time,"
    " while, whilst, when, during, throughout, at the time, same time, subsequent to"
)
_GRAMMAR = (_OPENERS - _wordings("following")) | _wordings(
    "first, last, earliest, latest, first time, last time, most recent, longest, shortest, most, fewest,"
    " least, never, except, former, successor, predecessor, next, how many, how long, both, either, together,"
    " than anyone, greatest number, largest number, biggest number, highest number, most often"
)
_OF_TWO = _wordings("earlier, sooner, later")


class Cue(NamedTuple):
    kind: str
    mask: int
    head: int
    wording: str
    value: float = 0

    @property
    def is_grammar(self) -> bool:
        """Whether the words hardly ever mean anything but an operator."""
        return self.kind in ("nth", "times") or self.kind.startswith("same ") or self.wording in _GRAMMAR

    @property
    def opens_a_clause(self) -> bool:
        return self.wording in _OPENERS or (self.kind.startswith("same ") and "that" not in self.wording)


@cache
def _by_first_word() -> dict[str, list[tuple[str, tuple[str, ...]]]]:
    table: dict[str, list[tuple[str, tuple[str, ...]]]] = {}
    for kind, phrases in _PHRASES.items():
        for phrase in phrases.split(", "):
            words = _wording(phrase)
            table.setdefault(words[0], []).append((kind, words))
    for word, (_, degree) in measure_words().items():
        entry = ("most" if degree > 0 else "fewest", (lemma(word),))
        if degree and entry not in table.get(lemma(word), ()):
            table.setdefault(lemma(word), []).append(entry)
    return table


def cue_lemmas() -> set[str]:
    return {word for entries in _by_first_word().values() for _, words in entries for word in words}


def find_cues(question: str, tokens: Sequence[Token], taken: int) -> list[Cue]:
    """The cues outside the mask `taken`. They may overlap each other, and names."""
    cues = []
    lemmas = [token.lemma for token in tokens]
    for at, token in enumerate(tokens):
        for opening in dict.fromkeys((token.lemma, token.word)):
            for kind, words in _by_first_word().get(opening, ()):
                if tuple(lemmas[at + 1 : at + len(words)]) == words[1:]:
                    cues.append(Cue(kind, span(at, at + len(words) - 1), at, " ".join(words)))
    cues += _symbols(question, tokens)
    numeric = list(_numeric(question, tokens))
    compound = union(cue.mask for cue in numeric if cue.mask.bit_count() > 1)
    cues = [
        cue for cue in cues if cue.kind not in ("first", "last", "and", "until") or not cue.mask & compound
    ]
    cues += numeric
    cues = [cue for cue in dict.fromkeys(cues) if not cue.mask & taken]
    numbered = mask_of(at + 1 for at, token in enumerate(tokens) if token.word in _NUMBERED)
    cues = [cue for cue in cues if cue.wording != "number of" or not cue.mask & numbered]
    if not any(cue.kind == "or" for cue in cues):
        cues = [cue for cue in cues if cue.kind not in ("first", "last") or cue.wording not in _OF_TWO]
    # Few questions have more cues of a kind, and each one costs the search time.
    by_kind: dict[str, list[Cue]] = {}
    for cue in cues:
        by_kind.setdefault(cue.kind, []).append(cue)
    cues = [cue for alike in by_kind.values() for cue in alike[:_MOST_OF_A_KIND]]
    return [cue for cue in cues if not any(_holds(other, cue) for other in cues)]


def _symbols(question: str, tokens: Sequence[Token]) -> Iterator[Cue]:
    """A sign such as `>=` is scored as the words for it."""
    for found in _SYMBOL.finditer(question):
        inside = [at for at, token in enumerate(tokens) if found.start() <= token.start < found.end()]
        kind, phrase = _SYMBOLS[found[0]]
        if inside:
            yield Cue(kind, mask_of(inside), inside[0], " ".join(_wording(phrase)))


def _holds(longer: Cue, cue: Cue) -> bool:
    """Whether a cue is only a part of a longer one, as "not" and "more than" are of "not more than"."""
    rivals = longer.kind == cue.kind or (longer.kind in COMPARISONS and cue.kind in (*COMPARISONS, "not"))
    return rivals and longer.mask & cue.mask == cue.mask != longer.mask


def _numeric(question: str, tokens: Sequence[Token]) -> Iterator[Cue]:
    words = [token.word for token in tokens]
    for at, word in enumerate(words):
        if word == "penultimate" or words[at : at + 3] == ["last", "but", "one"]:
            yield Cue("nth", span(at, at + 2 * (word == "last")), at, "nth last", -2)
    for first, last, value, position, wording in numerals(question, tokens):
        after = words[last + 1 : last + 5]
        back = next((i for i, w in enumerate(after) if w in ("last", "latest", "recent", "recently")), None)
        if not position:
            yield Cue("number", span(first, last), first, wording, float(value))
        elif value > 1 and back is not None and set(after[:back]) <= {"-", "to", "from", "most", "the"}:
            yield Cue("nth", span(first, last + 1 + back), first, "nth last", -int(value))
        elif wording != "first":
            yield Cue("nth", span(first, last), first, "nth", int(value))
