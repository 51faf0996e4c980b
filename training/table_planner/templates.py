"""Questions with their steps, made by filling the corpus's templates from a source's tables."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from random import Random
from typing import NamedTuple

from agent.routes.planner.tables.actions import SCOPES, Action, Item, Steps, fits, in_order, nested, tables_in
from agent.routes.planner.tables.catalog import Catalog, Field, Table
from agent.routes.planner.tables.linking import Argument, Linked
from agent.routes.planner.tables.mentions import Mention
from indices.tables.nouns import singular
from indices.time.value import MONTH_NAMES, Precision, Time
from training.table_planner.domains import ColumnSketch, Domain, TableSketch, lines_of

_CHOICE = re.compile(r"\{([^{}]*)\}")
_MACRO = re.compile(r"@(\w+)(\??)")
_SLOT = re.compile(r"<([#$.]?[\w.]+'?)(:s)?>|(\[\[|\]\])")
_SMALL = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_ORDINALS = ("second", "third", "fourth", "fifth", "2nd", "3rd", "4th")
Span = tuple[int, int]


class UnfitError(Exception):
    """The source has no column of a kind that the template needs."""


class Grammar:
    """The templates that suit any table, and the macros that all templates share."""

    def __init__(self, file: Path) -> None:
        self.macros: dict[str, list[str]] = defaultdict(list)
        self.templates: list[str] = []
        for line in lines_of(file):
            if named := re.match(r"@(\w+) = (.*)", line):
                self.macros[named[1]] += [named[2]] if "=>" in line or "{" in line else named[2].split("|")
            else:
                weight, template = re.fullmatch(r"(?:(\d+)x )?(.*)", line).groups()  # type: ignore[union-attr]
                self.templates += [template] * int(weight or 1)

    def expanded(self, template: str, random: Random) -> tuple[str, str]:
        """The question and the steps, with every choice made. A macro's steps go before any scope."""
        question, _, steps = template.partition("=>")
        while (found := _CHOICE.search(question)) or (found := _MACRO.search(question)):
            if found.re is _CHOICE:
                text = random.choice(found[1].split("|"))
            else:
                chosen = "" if found[2] and random.random() < 0.62 else random.choice(self.macros[found[1]])
                text, _, own = chosen.partition("=>")
                steps = steps.replace(f"@{found[1]}", own) if f"@{found[1]}" in steps else f"{own} {steps}"
            question = question[: found.start()] + text + question[found.end() :]
        return re.sub(r" (?=[,?.]|'s)", "", " ".join(question.split())), _MACRO.sub("", steps)


@dataclass
class Filled:
    text: str = ""
    items: list[Item | Span] = field(default_factory=list)
    """With the place in the text for each value."""
    spoken: dict[Field, Span] = field(default_factory=dict)
    foreign: list[Span] = field(default_factory=list)


class Read(NamedTuple):
    steps: Steps
    spoken: dict[Argument, Sequence[int]]
    foreign: list[int]


class Source:
    """A catalog with the words for its tables and columns: a domain's own, or else their headings."""

    def __init__(self, catalog: Catalog, domain: Domain | None = None) -> None:
        self.catalog = catalog
        self.tables: dict[Table, TableSketch] = {}
        self.columns: dict[Field, ColumnSketch] = {}
        for sketch in domain.tables if domain else ():
            table = next(own for own in catalog.tables if own.name == sketch.file)
            self.tables[table] = sketch
            self.columns |= {table.find(own.heading): own for own in sketch.columns}

    def kind(self, own: Field) -> str:
        recipe = (
            self.columns[own].recipe.removeprefix("fixed ").removeprefix("some ").split()[0]
            if own in self.columns
            else ""
        )
        if recipe in ("flow", "level", "amount"):
            return recipe
        if own.truths or own.is_time:
            return "flag" if own.truths else "time"
        if own.column.role == "measure":
            return own.column.over_time or "amount"
        is_shared = 1 < len(own.counts) < 0.7 * own.counts.total() and own.column.role in ("category", "name")
        return "category" if is_shared and own.name not in own.table.schema.label else "other"


class _Filler:
    def __init__(self, source: Source, random: Random, is_own: bool) -> None:
        self.source, self.random, self.is_own = source, random, is_own
        tables = source.catalog.tables
        self.table = (
            next(iter(source.tables))
            if is_own
            else random.choices(tables, [len(own.fields) * (1 + len(own.links)) for own in tables])[0]
        )
        self.parents = [
            link.target
            for link in self.table.links
            if link.source is self.table and link.target is not self.table
        ]
        self.bound: dict[str, Field | Table] = {"T": self.table}
        self.values: dict[str, str] = {}

    def _pick(self, options: Sequence[Field] | Sequence[Table]) -> Field | Table:
        if not (free := [own for own in options if own not in self.bound.values()]):
            raise UnfitError
        return self.random.choice(free)

    def variable(self, name: str) -> Field | Table:
        if name not in self.bound:
            self.bound[name] = self._named(name) or self._of_role(name.rstrip("0123456789"))
        return self.bound[name]

    def _named(self, name: str) -> Field | Table | None:
        if not self.is_own:
            return None
        for table, sketch in self.source.tables.items():
            if sketch.name == name:
                return table
            if name == f"{sketch.name}.label":
                return table.label
        columns = self.source.columns.items()
        return next(
            (
                own
                for own, sketch in columns
                if name in (sketch.variable, f"{self.source.tables[own.table].name}.{sketch.variable}")
            ),
            None,
        )

    def _of_role(self, role: str) -> Field | Table:
        table, kind = self.table, self.source.kind
        own = [
            one
            for one in table.fields
            if 0 < len(one.words) <= 4 and one.counts and not one.encoding.ambiguity
        ]
        near = [one for parent in self.parents for one in parent.fields if one.words and one.counts]
        timed = next(
            (one for one in (table, *self.parents) if one.time and not one.time.encoding.yearless), None
        )
        match role:
            case "P":
                return self._pick([one for one in self.parents if one.label])
            case "name" | "p":
                owner = table if role == "name" else self.variable("P")
                return self._pick([owner.label] if isinstance(owner, Table) and owner.label else [])
            case "when" | "d":
                if not timed or not timed.time:
                    raise UnfitError
                return timed if role == "when" and timed.has_intervals else timed.time
            case "I" | "E" | "S":
                is_so = {
                    "I": table.has_intervals,
                    "E": table.schema.time and not self._is_panel,
                    "S": self._is_panel,
                }
                if not is_so[role]:
                    raise UnfitError
                return table
            case "start" | "end":
                heading = table.schema.start if role == "start" else table.schema.end
                return self._pick([one for one in table.fields if one.name == heading])
            case "c" | "g":
                labels = [one for one in near if one.is_label] * 2 + [
                    one for one in own if one.is_label and table.schema.key_repeats
                ]
                return self._pick([*(one for one in [*own, *own, *near] if kind(one) == "category"), *labels])
            case "k":
                return self._pick([one for one in own if kind(one) == "category"])
            case "a":
                return self._pick(
                    [one for one in own if not one.is_label and not one.reference and one not in table.key]
                )
            case "o":
                return self._pick([one for one in own if None in one.written])
            case "id":
                return self._pick([one for one in table.key if one.column.role == "identifier"])
        kinds = {
            "m": ("flow", "level", "amount"),
            "f": ("flow",),
            "l": ("level",),
            "x": ("amount", "level"),
            "b": ("flag",),
            "t": ("time",),
        }
        return self._pick([one for one in own if kind(one) in kinds[role]])

    @property
    def _is_panel(self) -> bool:
        return self.table.is_panel and any(self.source.kind(own) == "level" for own in self.table.fields)

    def phrase(self, own: Field | Table, is_plural: bool) -> str:
        if isinstance(own, Field) and own.is_label and (own.parts or own.words[-1] in ("name", "title")):
            own = own.table
        if isinstance(own, Table):
            nouns = self.source.tables[own].nouns if own in self.source.tables else [" ".join(own.noun)]
            if not (noun := self.random.choice([*nouns, nouns[0]])).replace(" ", "").isalpha():
                raise UnfitError
            *head, last = noun.split()
            return (
                noun
                if is_plural and singular(last) != last
                else _numbered([*head, singular(last)], is_plural)
            )
        phrases = self.source.columns[own].phrases if own in self.source.columns else [" ".join(own.words)]
        return _numbered(self.random.choice(phrases).split(), is_plural)

    def value(self, name: str) -> str:
        random, stem = self.random, name.rstrip("'")
        if stem in ("n", "nth"):
            count = random.choice([2, 3, 3, 3, 4, 5, 5, 5, 10, 10, 6, 8])
            return (
                random.choice(_ORDINALS)
                if stem == "nth"
                else random.choice([str(count), str(count), _SMALL[count - 2]])
            )
        if stem.isupper():
            return self._time(stem, name != stem)
        own = self.variable(stem)
        if not isinstance(own, Field) or not own.counts:
            raise UnfitError
        if own.column.role == "measure" and own.bounds:
            amount = float(f"{random.uniform(*own.bounds):.{random.choice([1, 2])}g}")
            scaled = (
                [f"{amount / 1e6:g} million"]
                if amount >= 1e6
                else [f"{amount / 1e3:g}k"]
                if amount >= 1e4
                else []
            )
            return random.choice(
                [f"{amount:f}".rstrip("0").rstrip("."), f"{amount:,f}".rstrip("0").rstrip("."), *scaled * 2]
            )
        cells = [
            cell
            for cell in own.counts
            if cell not in self.values.values() and len(cell) < 40 and re.search(r"\w", cell)
        ]
        if not cells:
            raise UnfitError
        self.values[name] = cell = random.choice(cells)
        is_person = own.column.role == "name" and len(cell.split()) == 2 and not own.parts
        return cell.split()[-1] if is_person and random.random() < 0.15 else cell

    def _time(self, form: str, is_later: bool) -> str:
        random, time = self.random, self.variable("d")
        if not isinstance(time, Field) or not time.bounds:
            raise UnfitError
        if form in ("YY", "YT"):
            return f"{self._time('Y', False)} {'and' if form == 'YY' else 'to'} {self._time('Y', True)}"
        low, high = time.bounds
        moment = random.uniform((low + high) / 2, high) if is_later else random.uniform(low, (low + high) / 2)
        year, month, day = Time(int(moment), Precision.SECOND).calendar
        if form != "Y" and (time.encoding.precision or 0) < Precision.DAY:
            raise UnfitError
        name = random.choice([MONTH_NAMES[month - 1]] * 3 + [MONTH_NAMES[month - 1][:3]])
        forms = {
            "Y": [str(year + is_later)],
            "M": [f"{name} {year}", f"{name} {year}", f"Q{(month + 2) // 3} {year}"],
            "D": [f"{day} {name} {year}", f"{name} {day}, {year}", f"{year}-{month:02}-{day:02}"],
            "MO": [MONTH_NAMES[month - 1]],
            "W": ["Monday", "Friday", "Saturday", "Sunday", "weekend"],
            "R": [
                "last year",
                "this year",
                "last month",
                "this month",
                "last quarter",
                "last week",
                "yesterday",
            ],
            "RR": [f"last {day + 1} days", f"past {month + 1} months", "last two years"],
            "AGO": [f"{month + 1} months ago", "two years ago", f"{day + 1} days ago"],
        }
        return random.choice(forms[form])

    def filled(self, question: str, steps: str) -> Filled:
        filled, spans, done = Filled(), {}, 0
        for slot in _SLOT.finditer(question):
            filled.text += question[done : slot.start()]
            start, done, name = len(filled.text), slot.end(), slot[1]
            if slot[3]:
                filled.foreign.append((start, start) if slot[3] == "[[" else (filled.foreign.pop()[0], start))
            elif name == "verb":
                if not (verbs := self.source.tables[self.table].verbs if self.source.tables else []):
                    raise UnfitError
                filled.text += self.random.choice(verbs)
            elif name[0] == "$":
                filled.text += self.value(name[1:])
                spans[name] = start, len(filled.text)
            else:
                own = self.variable(name.lstrip("#"))
                filled.text += self.phrase(own, bool(slot[2]))
                filled.spoken |= {own: (start, len(filled.text))} if isinstance(own, Field) else {}
        filled.text += question[done:]
        implied = [
            f"where {name} .{name[1:].rstrip(chr(39))} =" for name in spans if name not in steps.split()
        ]
        for word in " ".join([*implied, steps]).split():
            filled.items.append(
                spans[word] if word[0] == "$" else self.variable(word[1:]) if word[0] in "#." else word
            )
        return filled


def _numbered(words: Sequence[str], is_plural: bool) -> str:
    text = " ".join(words)
    if not is_plural or singular(words[-1]) != words[-1]:
        return text
    return re.sub(r"(?<=[^aeou])y$", "ie", text) + ("es" if text.endswith(("s", "x", "ch", "sh")) else "s")


def fill(grammar: Grammar, template: str, source: Source, random: Random, is_own: bool = False) -> Filled:
    """`is_own` says that the template is the domain's, and so may name its columns."""
    question, steps = grammar.expanded(template, random)
    if random.random() < 0.12:
        question = grammar.expanded(f"@lead {question}", random)[0]
    filled = _Filler(source, random, is_own).filled(question, steps)
    if random.random() < 0.3 and len(filled.text.lower()) == len(filled.text):
        filled.text = filled.text.lower()
    else:
        filled.text = filled.text[0].upper() + filled.text[1:]
    is_asked = re.match(r"(wh|how|is |was |did |do|has |have |are |were |in wh)", filled.text.lower())
    filled.text += "?" if random.random() < (0.85 if is_asked else 0.15) else ""
    return filled


def read(filled: Filled, linked: Linked) -> Read | None:
    """None if linking does not find a value where the template put it."""

    def tokens(span: Span) -> list[int]:
        return [
            at
            for at, own in enumerate(linked.tokens)
            if own.start < span[1] and own.end > span[0] and own.folded
        ]

    def mentions(span: Span, beside: object) -> Iterator[Mention]:
        inside = set(tokens(span))
        for own in sorted(linked.mentions, key=lambda own: len(inside ^ set(own.tokens))):
            is_held = fits(beside, "tested", own) if isinstance(beside, Field | Table) else bool(own.numbers)
            if is_held and inside & set(own.tokens):
                yield own

    items: list[Item] = []
    for at, item in enumerate(filled.items):
        is_tested = at and filled.items[at - 1] not in ("take", "having")
        found = (
            next(mentions(item, filled.items[at + 1] if is_tested else None), None)
            if isinstance(item, tuple)
            else item
        )
        if found is None:
            return None
        items.append(found)
    steps = _tidied(nested(items), linked)
    split = next((at for at, step in enumerate(steps) if step.name in SCOPES), len(steps))
    main = steps[:split] if Action("or") in steps else sorted(steps[:split], key=_place)
    foreign = [at for span in filled.foreign for at in tokens(span) if linked.tokens[at].content]
    return Read(
        (*in_order(main), *steps[split:]), {own: tokens(span) for own, span in filled.spoken.items()}, foreign
    )


def _tidied(steps: Steps, linked: Linked) -> Steps:
    """Without a `with` that only said what kind of table is needed, and with a range as one test."""
    used = tables_in([step for step in steps if step.name != "with"])
    kept = [step for step in steps if step.name != "with" or step.args[0] not in used]
    for at, (low, high) in enumerate(pairwise(kept)):
        if low.args[2:] == (Action(">="),) and high.args[1:] == (low.args[1], Action("<=")):
            whole = [own for own in linked.mentions if len(own.numbers) == 2 and own.first == _place(low)]
            kept[at : at + 2] = [Action("where", (own, low.args[1], Action("="))) for own in whole] or [
                low,
                high,
            ]
    return tuple(kept)


def _place(step: Action) -> int:
    return step.args[0].first if step.args and isinstance(step.args[0], Mention) else 1000
