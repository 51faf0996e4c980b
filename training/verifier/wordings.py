"""Questions made from `corpus/variants`: twins that word a relation rightly, and near misses that do not."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

from indices.errors import InputError
from indices.time.value import Time
from retriever.graph import Graph
from retriever.lexicon.words import PREPOSITIONS
from retriever.plan import nodes as n
from retriever.result import Evidence
from training.planner.corpus import AS_OF
from training.verifier import english

_MARKS = "~><=:"
_FACTS = 200
_TIMED_SHARE = 0.4


class Wording(NamedTuple):
    words: str
    marks: str

    @property
    def doer(self) -> int:
        """The end that does the verb, or that the noun stands for."""
        return int("~" in self.marks or ":" in self.marks)

    @property
    def is_noun(self) -> bool:
        return "=" in self.marks or ":" in self.marks


class Entry(NamedTuple):
    relation: str
    nouns: tuple[list[str], list[str]]
    same: list[Wording]
    other: list[Wording]


class Frame(NamedTuple):
    form: str
    asks: list[str]
    text: str


class Made(NamedTuple):
    question: str
    plan: n.Plan | None
    """None for a near miss."""
    changed: str = ""
    """The words that make it one."""


def _rows(path: Path) -> list[list[str]]:
    lines = (line for line in path.read_text(encoding="utf-8").splitlines() if line and line[0] != "#")
    return [[cell.strip() for cell in line.split(" | ")] for line in lines]


def read_entries(variants: Path, graph: str) -> list[Entry]:
    def wordings(cell: str) -> list[Wording]:
        return [Wording(text.lstrip(_MARKS), text[: -len(text.lstrip(_MARKS))]) for text in cell.split(", ")]

    return [
        Entry(relation, (subjects.split(", "), objects.split(", ")), wordings(same), wordings(other))
        for name, relation, subjects, objects, same, other in _rows(variants / "wordings.txt")
        if name == graph
    ]


def read_frames(variants: Path) -> list[Frame]:
    return [Frame(form, asks.split(), text) for form, asks, text in _rows(variants / "frames.txt")]


def made_questions(graph: Graph, entry: Entry, frames: Sequence[Frame], random: Random) -> Iterator[Made]:
    """A twin for each right wording, a near miss for each other one, and questions that no plan expresses."""
    if (relation := graph.relations.find(entry.relation)) is None:
        raise InputError(f"wordings.txt names the relation {entry.relation!r}, which its graph lacks.")
    maker = _Maker(graph, relation, entry, random)
    usual = [frame for frame in frames if frame.asks != ["-"]]
    for wording in [*entry.same, *entry.same[:2]]:
        yield from maker.ask(wording, usual)
    for wording in entry.other:
        yield from (Made(made.question, None, wording.words) for made in maker.ask(wording, usual))
    for _ in range(5 if entry.nouns[1] == ["number"] else 2):
        yield from maker.ask(random.choice(entry.same), [frame for frame in frames if frame.asks == ["-"]])


class _Maker:
    def __init__(self, graph: Graph, relation: int, entry: Entry, random: Random) -> None:
        self._entry, self._random, self._ref = entry, random, graph.relations.ref(relation)
        profile = graph.profile.relations[relation]
        self._lasts, self._is_dated = profile.interval > 0.2 * profile.point, profile.undated < 0.5
        facts = graph.session(AS_OF).run(n.Match(None, (self._ref,), None), _FACTS).evidence
        self._facts = [
            f for f in facts if all(len(graph.terms.find(end)) == 1 for end in (f.subject, f.object))
        ]

    def ask(self, wording: Wording, frames: Sequence[Frame]) -> Iterator[Made]:
        form = "noun" if wording.is_noun else "be" if wording.words.split()[0] == "be" else "verb"
        form = "number" if self._entry.nouns[1] == ["number"] else form
        fact = self._random.choice(self._facts)
        fitting = [frame for frame in frames if frame.form == form and self._fits(frame, wording, fact)]
        if fitting:
            frame = self._random.choice(fitting)
            is_timed = "{t}" in frame.text and self._random.random() < _TIMED_SHARE
            time = (fact.end if "<" in wording.marks else fact.start) if is_timed else None
            year = time[:4] if time and time[:4].isdigit() else None
            text = " ".join(frame.text.format(**self._slots(wording, fact, year)).split())
            text = re.sub(r" (?=[?.])", "", text[0].upper() + text[1:])
            yield Made(text, None if frame.asks == ["-"] else self._plan(frame.asks, wording, fact, year))

    def _fits(self, frame: Frame, wording: Wording, fact: Evidence) -> bool:
        wanted, is_edge = frame.asks[-1], ">" in wording.marks or "<" in wording.marks
        if "{where}" in frame.text:
            is_a_place = self._entry.nouns[1 - wording.doer][0] in ("place", "organisation")
            return is_a_place and wording.words.endswith((" in", " at"))
        if wanted == "now":
            says_now = re.search(r"current|now|moment", frame.text)
            return not is_edge and (fact.ongoing or not (self._is_dated or says_now))
        if wanted == "long":
            return self._lasts and self._is_dated and not is_edge
        return self._is_dated or wanted not in ("first", "last", "when")

    def _slots(self, wording: Wording, fact: Evidence, year: str | None) -> dict[str, str]:
        names, choice = (fact.subject, fact.object), self._random.choice
        doers, others = self._entry.nouns[wording.doer], self._entry.nouns[1 - wording.doer]
        doer, other = (choice(nouns[nouns[0] == "thing" :]) for nouns in (doers, others))
        verb, space, rest = wording.words.partition(" ")
        there = (
            wording.words.rpartition(" ")[0] if wording.words.split()[-1] in PREPOSITIONS else wording.words
        )
        return {
            "D": names[wording.doer],
            "P": names[1 - wording.doer],
            "d": doer,
            "p": other,
            "ds": english.plural(doer),
            "ps": english.plural(other),
            "who": "who"
            if doers[0] == "person" or (doers[0] == "organisation" and choice((0, 1)))
            else "what",
            "whom": "who" if others[0] == "person" else "what",
            "where": "where",
            "do": wording.words,
            "do_there": there,
            "does": english.with_s(verb) + space + rest,
            "past": english.past(verb) + space + rest,
            "done": english.participle(verb) + space + rest,
            "rest": rest,
            "rest_there": there.partition(" ")[2],
            "n": wording.words,
            "ns": english.plural(wording.words),
            "t": f" in {year}" if year else "",
        }

    def _plan(self, asks: Sequence[str], wording: Wording, fact: Evidence, year: str | None) -> n.Plan:
        ends: list[n.Terms | None] = [n.Term(fact.subject), n.Term(fact.object)]
        wanted = {"D": wording.doer, "P": 1 - wording.doer}.get(asks[0])
        how = asks[-1]
        if wanted is not None:
            ends[wanted] = None
        if how in ("highest", "lowest", "above", "below", "average"):
            ends = [None, None]
        facts: n.Facts = n.Match(ends[0], (self._ref,), ends[1])
        edge = ("start" if ">" in wording.marks else "end" if "<" in wording.marks else "") * self._lasts
        if year:
            date = n.Date(Time.of(int(year)))
            facts = n.Timed("starts-in" if edge == "start" else "ends-in" if edge else "during", facts, date)
        match how:
            case "when":
                return n.TimesOf("start" if edge == "start" else "end" if edge else "when", facts)
            case "long":
                return n.Duration(facts)
            case "whether":
                return n.Exists(facts)
            case "average":
                return n.Aggregate("average", facts)
            case "now" if self._lasts and self._is_dated:
                facts = n.Timed("during", facts, n.Now())
            case "first" | "last" | "highest" | "lowest":
                facts = n.Extreme(how, facts)
            case "above" | "below":
                facts = n.Where(facts, ">" if how == "above" else "<", n.Constant(float(fact.object)))
        terms = n.Ends("object" if wanted else "subject", facts)
        return n.Count(terms) if how == "count" else terms
