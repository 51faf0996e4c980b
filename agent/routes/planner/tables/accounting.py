"""Which words of a question a reading uses, and which it leaves out."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from agent.routes.planner.tables.actions import ANCHORS, CONTRASTS, PERIODS, Action, flattened, is_measure
from agent.routes.planner.tables.catalog import Field, Table
from agent.routes.planner.tables.guessing import UNGROUNDED, Guesses
from agent.routes.planner.tables.linking import Linked, Tie
from agent.routes.planner.tables.mentions import OPERATOR_WORDS, Mention
from agent.routes.planner.tables.search import Candidate
from agent.routes.planner.tables.wording import listed_periods
from retriever.lexicon.words import LIGHT_VERBS, lemma
from retriever.plan import nodes as n
from retriever.plan import rows as r
from retriever.plan.walk import walk
from retriever.timex.fiscal import fiscal_phrases

_ORDERING = {
    "top",
    "bottom",
    "max",
    "min",
    "first",
    "last",
    "first-listed",
    "last-listed",
    "spread",
    "streak",
}
_ORDERING |= {"sort-up", "sort-down", "current", *ANCHORS}
_OPERATIONS = {
    word: actions
    for words, actions in {
        "not no never without except excluding nor none": {
            *("!=", "missing", "no", "lacking", "<", "<=", ">=", ">", "same", "negative", "bottom")
        },
        "total sum combined altogether": {"sum", "count", "distinct", "plus", "spread", "streak", *CONTRASTS},
        "average mean avg typical": {"average", "above-average", "below-average"},
        "median": {"median"},
        "percentage percent proportion": {"share", "growth", "ratio"},
        "most least fewest highest lowest largest smallest biggest longest shortest": _ORDERING,
        "first last earliest latest": _ORDERING,
        "between": {*CONTRASTS, *_ORDERING, "gap", "elapsed", "minus", "ratio", "<", "<=", ">", ">="},
        "negative positive": {"negative", "positive", "<", ">"},
        "current": {"current"},
        "consecutive consecutively": {"streak", "gap"},
    }.items()
    for word in words.split()
}
"""Words that ask for an operation, with the actions of which a reading must then have one."""
_LIGHT = frozenset(map(lemma, LIGHT_VERBS))
LEAVES_OUT = "leaves out"
_ENDS = ("first", "last")
_LIKELY, _POSSIBLE = 0.5, 0.15


class Account:
    def __init__(self, linked: Linked, candidate: Candidate) -> None:
        self.linked, self.candidate = linked, candidate
        self.items = list(dict.fromkeys(flattened(candidate.steps)))
        self.fields = [own for own in self.items if isinstance(own, Field)]
        self.values = [own for own in self.items if isinstance(own, Mention)]
        self.tables = {own.table for own in self.fields} | {
            own for own in self.items if isinstance(own, Table)
        }
        self.actions = {own for own in self.items if isinstance(own, str)}
        self.actions |= {"current" for node in walk(candidate.plan) if isinstance(node, r.Latest)}

    @property
    def is_guess(self) -> bool:
        """Whether the reading can only be offered."""
        return bool(self.dropped or self.guesses)

    @cached_property
    def claimed(self) -> set[int]:
        """The tokens that name something that the reading uses."""
        linked = self.linked
        places = [
            linked.places[own] for own in (*self.fields, *self.values, *self.tables) if own in linked.places
        ]
        return {at for at, claim in enumerate(linked.claims[places].max(axis=0, initial=0)) if claim}

    @cached_property
    def loose(self) -> list[int]:
        """The other content words, but for those of operations and of values that change nothing."""
        idle = {
            at for own in self.linked.mentions if own.score == 1 and self._is_idle(own) for at in own.tokens
        }
        words = ((at, own) for at, own in enumerate(self.linked.tokens) if at not in self.claimed | idle)
        return [
            at
            for at, own in words
            if own.content and own.word not in OPERATOR_WORDS and own.word not in _OPERATIONS
        ]

    @cached_property
    def unused_values(self) -> list[Mention]:
        """Those that are spelled out, and would change the rows if they were used."""
        spelled = (own for own in self.linked.mentions if own.score == 1 and not self._is_idle(own))
        free = {at for at, token in enumerate(self.linked.tokens) if token.folded} - self.claimed
        return [own for own in spelled if free.intersection(own.tokens)]

    def _is_idle(self, value: Mention) -> bool:
        if value.time and isinstance(value.time.times, n.Now):
            return "current" in self.actions or not any(
                own.has_intervals or own.is_panel for own in self.tables
            )
        return any(own.counts[cells.values[0]] == own.table.rows for own, cells in value.cells.items())

    @cached_property
    def named_elsewhere(self) -> list[int]:
        """The loose tokens that spell out the heading of a column that is not used."""
        unused = [
            at for own, at in self.linked.places.items() if isinstance(own, Field) and own not in self.fields
        ]
        ties = self.linked.ties[unused]
        return [at for at in self.loose if (ties[:, at, Tie.WHOLE_NAME] * ties[:, at, Tie.WORD]).any()]

    @cached_property
    def dropped(self) -> list[int]:
        """The tokens that could change the answer, and have no part in the plan."""
        tokens, chances = self.linked.tokens, self.candidate.unaccounted
        found = {at for at in self.loose if chances[at] > _LIKELY or tokens[at].capital}
        found |= {at for at in self.named_elsewhere if chances[at] > _POSSIBLE}
        found |= {*self._uncounted_measures(), *self._unfollowed_references(), *self._ungrouped_periods()}
        for own in self.unused_values:
            is_plain = own.is_time or own.is_quoted or any(letter.isdigit() for letter in own.text)
            is_category = any(
                cells.score == 1 and one.column.role == "category" for one, cells in own.cells.items()
            )
            if is_plain or (is_category and own.first in self.loose):
                found |= set(own.tokens) - self.claimed
        in_values = {at for own in self.linked.mentions for at in own.tokens}
        for at, token in enumerate(tokens):
            if at not in self.claimed and (
                self._is_unmet(at) or (token.folded.isdigit() and at not in in_values)
            ):
                found.add(at)
        ties = self.linked.ties[[self.linked.places[own] for own in self.fields]]
        for fiscal in fiscal_phrases(self.linked.text):
            inside = (at for at, own in enumerate(tokens) if fiscal.start() <= own.start < fiscal.end())
            found |= {at for at in inside if not ties[:, at, [Tie.WORD, Tie.CELL]].any()}
        return sorted(at for at in found if tokens[at].folded)

    def _uncounted_measures(self) -> Iterator[int]:
        """In "how many clicks" or "clicks by day", a column is meant, and not the number of rows."""
        linked = self.linked
        unused = [
            at for own, at in linked.places.items() if isinstance(own, Field) and own.column.role == "measure"
        ]
        for at in self.loose if "count" in self.actions else ():
            is_asked = at == 0 or linked.tokens[at - 1].word in ("many", "most", "highest", "total")
            if is_asked and linked.ties[unused, at, Tie.WHOLE_NAME].any():
                yield at

    def _unfollowed_references(self) -> Iterator[int]:
        """A word that is nearest to a column such as `manager` asks about other rows than those it names."""
        linked = self.linked
        fields = [own for own in linked.places if isinstance(own, Field) and own.table in self.tables]
        nearness = linked.ties[[linked.places[own] for own in fields], :, Tie.MEANING]
        # A word for the rows themselves, such as "people", comes before any verb.
        nouns = {
            at
            for at in self.loose
            if at and linked.tokens[at - 1].word in ("many", "which", "what", "the", "all", "of")
        }
        for at in self.loose if fields else ():
            nearest = fields[int(nearness[:, at].argmax())]
            is_own = nearest.reference is not None and nearest.reference.target is nearest.table
            if (
                is_own
                and nearest not in self.fields
                and nearness[:, at].max() > UNGROUNDED
                and at not in nouns
            ):
                yield at

    def _ungrouped_periods(self) -> Iterator[int]:
        tokens = self.linked.tokens
        listed = listed_periods(tokens, self.linked.mentions)
        return (at for at in listed if tokens[at].word not in self.actions and at not in self.claimed)

    def _is_unmet(self, at: int) -> bool:
        """Whether the word asks for an operation that the reading lacks."""
        words = [token.word for token in self.linked.tokens]
        if (at == 0 and words[0] in ("who", "whose", "when")) or words[: at + 1] == ["how", "many"]:
            return not self._is_of_the_kind(words[at])
        if words[at] in _ENDS and "spread" not in self.actions:
            ends = [own for place, own in enumerate(words[:at]) if own in _ENDS and place not in self.claimed]
            if ends and len(self.actions & _ORDERING) < 2:
                return True
        if words[at - 2 : at + 1] == ["in", "a", "row"]:
            return "streak" not in self.actions
        if words[at] == "never" and "lacking" not in self.actions:
            # One row in which a thing did not says nothing of its other rows.
            shown = self.candidate.steps[0].args[0]
            if len(self.tables) > 1 or (isinstance(shown, Field) and not shown.is_unique):
                return True
        if words[at] in ("each", "every", "per"):
            is_whole = all(map(is_measure, (step for step in self.candidate.steps if step.name == "show")))
            is_divided = self.actions & {"per", "ratio", "average", "exists", "show-all", "when"}
            return is_whole and not is_divided and at + 1 not in self.claimed
        if words[at] == "between" and any(len(own.numbers) == 2 for own in self.values):
            return False
        if words[at] not in _OPERATIONS or _OPERATIONS[words[at]] & self.actions or words[at - 1] == "at":
            return False
        if any(
            own.time and own.time.start <= self.linked.tokens[at].start < own.time.end for own in self.values
        ):
            return False
        if words[at] == "current":
            return any(own.has_intervals or own.is_panel for own in self.tables)
        if words[at].startswith("percent"):
            return not any(own.column.unit == "%" for own in self.fields) and at - 1 not in self.claimed
        # The total of one row is its own amount.
        is_of_one = any(own.is_unique and own in value.cells for value in self.values for own in self.fields)
        return not (
            "sum" in _OPERATIONS[words[at]]
            and (self.actions & _ORDERING or (is_of_one and len(self.values) == 1))
        )

    def _is_of_the_kind(self, asked: str) -> bool:
        """Whether the answer is a name for "who", a time for "when", or a number for "how many"."""
        step = self.candidate.steps[0]
        shown = step.args[0]
        if asked == "many":
            return (
                not isinstance(shown, Field)
                or shown.is_numeric
                or is_measure(Action("", self.candidate.steps))
            )
        if not isinstance(shown, Field):
            names = ("name-of",) if asked != "when" else (*PERIODS, "min", "max")
            return step.name in ("when", "show-all") or (isinstance(shown, Action) and shown.name in names)
        if asked == "when":
            return shown.is_time or shown.is_numeric
        return shown.column.role not in ("time", "measure") and not shown.truths

    @cached_property
    def strangest(self) -> float:
        """From 0 to 1, how far the farthest loose word is from all that the reading uses."""
        linked = self.linked
        used = [linked.places[own] for own in (*self.fields, *self.tables) if own in linked.places]
        words = [at for at in self.loose if linked.tokens[at].lemma not in _LIGHT]
        nearness = linked.ties[used][:, words, Tie.MEANING].max(axis=0, initial=0)
        return float(1 - min(1, 3 * nearness.min(initial=1)))

    def grounding(self, field: Field) -> float:
        """How plainly the question asks for a column."""
        if field.is_label and self.linked.tokens[0].word == "who" and len(self.tables) == 1:
            return 1
        ties = self.linked.ties[self.linked.places[field]]
        of_table = ties[:, Tie.TABLE_WORD].max() if field.is_label else 0
        return float(min(1, max(ties[:, [Tie.SHARE_OF_NAME, Tie.MEANING]].max(), of_table)))

    @cached_property
    def asked_fields(self) -> list[Field]:
        """The columns that no value of the question points to."""
        held = {
            own
            for value in self.values
            for own in self.fields
            if own in value.cells or (value.is_time and own.is_time)
        }
        return [own for own in self.fields if own not in held]

    @cached_property
    def guesses(self) -> list[str]:
        return Guesses(self).all()

    def phrases(self, places: list[int]) -> list[str]:
        """Neighbouring tokens as they were written."""
        tokens, runs = self.linked.tokens, list[list[int]]()
        for at in places:
            if runs and not any(token.folded for token in tokens[runs[-1][-1] + 1 : at]):
                runs[-1].append(at)
            else:
                runs.append([at])
        return [self.linked.text[tokens[run[0]].start : tokens[run[-1]].end] for run in runs]

    def corrections(self) -> Iterator[str]:
        """The names that were read as something other than what was typed."""
        for value in self.values:
            for field, cells in value.cells.items():
                if field in self.fields and cells.likeness == "typo":
                    yield f'"{value.text}" was read as "{cells.values[0]}"'

    def assumptions(self) -> list[str]:
        """For the hint beside an offered reading."""
        left_out = [f'{LEAVES_OUT} "{own}"' for own in self.phrases(self.dropped)]
        unnamed = [own for own in self.asked_fields if self.linked.strength(own) < 0.5 and not own.is_label]
        return [*left_out, *(self.guesses or [f"assumes that {own.name} is meant" for own in unnamed[:2]])]
