"""Classifying a question: its times, its cues and the kind of answer that it asks for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from agent.understanding.cues import Cue, cue_lemmas, find_cues
from agent.understanding.idle import without_idle_words
from agent.understanding.knowledge import Knowledge
from indices.time.value import Precision, Time
from retriever.lexicon.concepts import known_lemmas
from retriever.lexicon.words import (
    AUXILIARIES,
    DETERMINERS,
    DO,
    HAVE,
    MODALS,
    PREPOSITIONS,
    QUESTION_WORDS,
    is_participle,
    word_set,
)
from retriever.linking.tokens import Token, make_token, tokenize, union
from retriever.plan.nodes import Now, Times
from retriever.timex.finder import find_times

UNITS = {unit.name.lower(): unit for unit in Precision if unit <= Precision.DAY} | {"date": Precision.DAY}
_PRESENT = word_set("is are am do does")
_PAST = word_set("was were did had been has have")
_LEAD_IN = word_set("and so ok okay then but also now well just")
_RELATIVE = word_set("who which whose")
_SEVERAL = word_set("all list everyone every are were have people")
_KNOWING = word_set("know idea list record records data information details")
_ASKING = word_set("you i we anyone someone")


class TimePhrase(NamedTuple):
    mask: int
    head: int
    times: Times
    relation: str
    """in, before, after, since or until; `bare` or `number` without a preposition; `now`; `that`."""
    alternative: Times | None = None


@dataclass(frozen=True)
class Question:
    text: str
    as_of: Time
    tokens: Sequence[Token]
    times: Sequence[TimePhrase]
    cues: Sequence[Cue]
    form: str
    """The question word, `yes/no`, or `none` for a fragment or an order."""
    asks_at: int
    targets: tuple[int, ...]
    """The tokens that may name the kind of answer."""
    tense: str
    grammar: int
    """The tokens that hardly ever mean anything but an operator."""
    knows_graph: bool = True
    """Whether slips of the keys and idle words were settled against the graph's words."""

    @cached_property
    def asks_length(self) -> bool:
        plural = any(unit_of(token) is not None and token.word.endswith("s") for token in self.tokens)
        return plural or bool(self.cues_of("length", "age"))

    @cached_property
    def plural(self) -> bool:
        """Whether several answers are expected."""
        nouns = [self.tokens[at] for at in self.targets if not self.grammar >> at & 1]
        several = self.form != "who" and any(
            t.word.endswith("s") and not t.word.endswith("ss") for t in nouns[:2]
        )
        return several or any(token.word in _SEVERAL for token in self.tokens)

    @cached_property
    def superlatives(self) -> list[Cue]:
        """The cues for an extreme of number, amount or length, such as "most" and "cheapest"."""
        words = (
            (cue, self.tokens[cue.head]) for cue in self.cues_of("most", "fewest", "longest", "shortest")
        )
        return [
            cue
            for cue, word in words
            if word.word.endswith(("est", "most", "least")) and word.word != "best" and not word.capital
        ]

    def is_of_time(self, number: Cue) -> bool:
        """Whether a number counts days, years or the like."""
        return any(unit_of(token) is not None for token in self.tokens[number.mask.bit_length() :][:1])

    def written(self, places: Sequence[int]) -> str:
        """The text from the first of these tokens to the last, as it was typed."""
        return self.text[self.tokens[places[0]].start : self.tokens[places[-1]].end]

    def cues_of(self, *kinds: str) -> list[Cue]:
        return [cue for cue in self.cues if cue.kind in kinds]


def classify(knowledge: Knowledge, text: str, as_of: Time, day_first: bool | None = None) -> Question:
    tokens = [token if knowledge.is_word(token) else _corrected(token) for token in tokenize(text)]
    return _classified(
        text, without_idle_words(knowledge, tokens), as_of, knowledge.graph.timezone, day_first
    )


def classify_alone(text: str, as_of: Time, timezone: str, day_first: bool | None = None) -> Question:
    """As `classify`, without looking at a graph."""
    return replace(_classified(text, tokenize(text), as_of, timezone, day_first), knows_graph=False)


def _classified(
    text: str, tokens: Sequence[Token], as_of: Time, timezone: str, day_first: bool | None
) -> Question:
    times = []
    for found in find_times(text, as_of, day_first, timezone):
        inside = [
            at for at, token in enumerate(tokens) if token.end > found.start and token.start < found.end
        ]
        values = [at for at in inside if tokens[at].end > found.value_start]
        head = next((at for at in values if tokens[at].content), inside[-1])
        relation: str = found.relation or ("number" if found.bare_number else "bare")
        if isinstance(found.times, Now) and relation in ("in", "bare"):
            relation = "now"
        times.append(
            TimePhrase(sum(1 << at for at in inside), head, found.times, relation, found.alternative)
        )
    taken = sum(time.mask for time in times if time.relation != "number")
    form, asks_at = _form(tokens)
    targets = _targets(tokens, asks_at, taken)
    if not targets and form == "what" and asks_at > 2:
        targets = _targets(tokens, -1, taken)
    if form in ("what", "none") and any(unit_of(tokens[at]) is not None for at in targets[:2]):
        form = "what time"
    words = [token.word for token in tokens]
    tense = "past" if _PAST.intersection(words) else "present" if _PRESENT.intersection(words) else ""
    tense = tense or ("past" if any(word.endswith("ed") for word in words) else "none")
    asking = 1 << asks_at if form == "when" else 0
    cues = find_cues(text, tokens, taken | asking)
    grammar = union(cue.mask for cue in cues if cue.is_grammar and not tokens[cue.head].capital)
    return Question(text, as_of, tokens, times, cues, form, asks_at, targets, tense, grammar)


def unit_of(token: Token) -> Precision | None:
    return UNITS.get(token.word.removesuffix("s"))


@cache
def _vocabulary() -> list[str]:
    return sorted(known_lemmas() | cue_lemmas() | QUESTION_WORDS)


def _corrected(token: Token) -> Token:
    if token.capital or len(token.word) < 4 or not token.word.isalpha() or token.lemma in known_lemmas():
        return token
    near = process.extractOne(token.lemma, _vocabulary(), scorer=OSA.distance, score_cutoff=1)
    if near is None:
        return token
    ending = token.word.removeprefix(token.lemma) if token.word.startswith(token.lemma) else ""
    return replace(make_token(token.text, token.start, near[0] + ending, token.case), lemma=near[0])


def _form(tokens: Sequence[Token]) -> tuple[str, int]:
    words = [token.word for token in tokens]
    while words and words[-1] in "?.!":
        words.pop()
    if words[-2:] in ([",", "right"], [",", "correct"], [",", "yes"], [",", "no"]) or "whether" in words:
        return "yes/no", -1
    starts = [0] + [at + 1 for at, word in enumerate(words) if word in ".?!,:;-–—"]
    asking = [at for at, word in enumerate(words) if word in QUESTION_WORDS and not tokens[at].capital]
    openings = []
    for at in starts:
        while at < len(words) and (
            words[at] in PREPOSITIONS or words[at] in _LEAD_IN or words[at] == "since"
        ):
            at += 1
        if at in asking or (at < len(words) - 1 and words[at] in AUXILIARIES and not tokens[at].capital):
            openings.append(at)
    for at in openings:
        if words[at] in AUXILIARIES and (
            words[at + 1] not in _ASKING or _asks_if_we_have(tokens, at, asking)
        ):
            return "yes/no", -1
        # "When X was in charge, who ..." opens with a clause that asks nothing.
        if at in asking and (
            words[at] != "when" or words[at + 1 : at + 2] <= [""] or words[at + 1] in AUXILIARIES
        ):
            return _question_word(words, at)
    stronger = [at for at in asking if words[at] != "when"]
    relative = [at for at in stronger if words[at] in _RELATIVE and at and tokens[at - 1].content]
    # "Ada leads which team" ends too soon for a relative clause.
    relative = [
        at
        for at in relative
        if any(t.capital or t.word in AUXILIARIES or is_participle(t.word) for t in tokens[at + 1 :])
    ]
    if chosen := [at for at in stronger if at not in relative] or [at for at in asking if at not in relative]:
        form, at = _question_word(words, chosen[0])
        return (f"late {form}" if form == "when" else form), at
    return ("yes/no", -1) if "if" in words else ("none", -1)


def _asks_if_we_have(tokens: Sequence[Token], at: int, asking: Sequence[int]) -> bool:
    """As "Do we have a dentist?" does, unlike "Do we know who ..." and "Do we have a list of ..."."""
    words = [token.word for token in tokens[at:]]
    relative = all(tokens[later - 1].content for later in asking if later > at)
    return words[0] not in MODALS and words[1] == "we" and relative and _KNOWING.isdisjoint(words[:6])


def _question_word(words: Sequence[str], at: int) -> tuple[str, int]:
    following = words[at + 1] if at + 1 < len(words) else ""
    if following == "about":
        return "none", -1
    if words[at] == "how" and following in ("many", "much", "long", "often"):
        return f"how {following}", at + 1
    return {"whom": "who", "which": "what"}.get(words[at], words[at]), at


def _targets(tokens: Sequence[Token], asks_at: int, taken: int) -> tuple[int, ...]:
    """The first run of content words after the question word, unless a verb of its own comes first."""
    found: list[int] = []
    for at in range(asks_at + 1, len(tokens)):
        token = tokens[at]
        if (
            token.content
            and not taken >> at & 1
            and token.word not in ("tell", "list", "give", "show", "know")
        ):
            found.append(at)
        elif token.word == "'s":
            found.clear()
        elif token.word in DO | HAVE or (found and token.word not in DETERMINERS | {"-"}):
            break
    return tuple(found[:4])
