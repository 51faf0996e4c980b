"""What a reading assumes that the question does not say. Such a reading can only be offered."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Protocol

from agent.routes.planner.tables.actions import Action
from agent.routes.planner.tables.catalog import Field, Table
from agent.routes.planner.tables.linking import Linked
from agent.routes.planner.tables.mentions import Mention
from agent.routes.planner.tables.search import Candidate
from agent.understanding.cues import find_cues
from retriever.lexicon.words import DO

UNGROUNDED = 0.2
"""A word that is less near to a column than this does not point to it."""


class Accounted(Protocol):
    """What is needed of a reading's `accounting.Account`."""

    linked: Linked
    candidate: Candidate
    fields: list[Field]
    tables: set[Table]

    @property
    def loose(self) -> list[int]: ...

    @property
    def asked_fields(self) -> list[Field]: ...

    def grounding(self, field: Field) -> float: ...


class Guesses:
    def __init__(self, account: Accounted) -> None:
        self._account = account

    def all(self) -> list[str]:
        nearer = filter(self._has_a_nearer_namesake, self._account.asked_fields)
        doubted = dict.fromkeys([*self._unnamed(), *self._unnamed_ends(), *nearer])
        names = (
            f"{own.table.name}.{own.name}" if len(self._account.tables) > 1 else own.name for own in doubted
        )
        return [
            *self._account.candidate.guesses,
            *self._echoes(),
            *self._reversed_roles(),
            *(f"assumes that {name} is meant" for name in names),
        ]

    def _echoes(self) -> Iterator[str]:
        """An answer that only repeats a name from the question."""
        first, *others = self._account.candidate.steps
        is_counted = (
            isinstance(first.args[0], Action)
            and first.args[0].name == "count"
            and len(self._account.tables) == 1
        )
        if is_counted and len(others) == 1 and others[0].name == "where" and others[0].args[2] == Action("="):
            field = others[0].args[1]
            if isinstance(field, Field) and field.is_label and field.is_unique:
                yield from _only_finds(others[0])
        shown = first.args[0]
        shown = shown.args[0] if isinstance(shown, Action) and shown.name == "name-of" else shown
        tests = [step for step in others if step.name == "where" and step.args[1:] == (shown, Action("="))]
        if len(tests) == 1 and not any(step.name in ("show", "or") for step in others):
            yield from _only_finds(tests[0])

    def _unnamed(self) -> Iterator[Field]:
        """An attribute that is looked up, or a term of a formula, to which no word points."""
        step = self._account.candidate.steps[0]
        shown = step.args[0]
        is_lookup = any(
            own.is_label and own not in self._account.asked_fields for own in self._account.fields
        ) and bool(self._account.loose)
        is_plain = isinstance(shown, Field) and shown.column.type == "text" and not shown.is_label
        if (
            is_lookup
            and is_plain
            and isinstance(shown, Field)
            and self._account.linked.tokens[0].word != "where"
        ):
            yield from [shown] * (
                shown in self._account.asked_fields and self._account.grounding(shown) < UNGROUNDED
            )
        if isinstance(shown, Field) and shown.is_label and self._account.grounding(shown) < 0.5:
            # Those who report to someone are in the same table.
            yield from (
                shown
                for own in self._account.fields
                if own.reference and own.reference.target is own.table is not shown.table
            )
        while isinstance(shown, Action) and shown.args:
            if shown.name in ("ratio", "minus", "plus"):
                yield from (
                    own
                    for own in shown.args
                    if isinstance(own, Field) and not self._account.linked.strength(own)
                )
            shown = shown.args[0]

    def _unnamed_ends(self) -> Iterator[Field]:
        """Who was there in a year is not who started or left in it, unless some word says so."""
        says_an_end = any(
            cue.kind in ("begin", "end")
            for cue in find_cues(self._account.linked.text, self._account.linked.tokens, 0)
        )
        for step in self._account.candidate.steps if not says_an_end else ():
            if (
                step.name == "where"
                and step.args[2] == Action("=")
                and isinstance(field := step.args[1], Field)
            ):
                table = field.table
                is_an_end = (
                    table.has_intervals
                    and not table.is_brief
                    and field.name in (table.schema.start, table.schema.end)
                )
                if is_an_end and table.schema.end and self._account.grounding(field) < 0.5:
                    yield field

    def _reversed_roles(self) -> Iterator[str]:
        """In "whom does Ada manage", Ada is the one in the column `manager`."""
        tokens = self._account.linked.tokens
        for step in (own for own in self._account.candidate.steps if own.name == "where"):
            value, tested = step.args[:2]
            if not isinstance(value, Mention) or not value.first or tokens[value.first - 1].word not in DO:
                continue
            verbs = [token.word for token in tokens[max(value.tokens) + 1 :][:1]]
            doers = {verb.removesuffix("e") + ending for verb in verbs for ending in ("er", "or")}
            for field in self._account.fields:
                if field is not tested and field.words[-1:] and field.words[-1] in doers:
                    yield f'takes "{value.text}" to have a {field.name}, and not to be one'

    def _has_a_nearer_namesake(self, field: Field) -> bool:
        """ "Country" means that of the sale, or of its customer, before that of the customer's agent."""
        others = self._account.tables - {field.table}
        if (
            not others
            or field.is_label
            or self._account.linked.strength(field.table)
            or not others.isdisjoint(field.table.neighbours)
        ):
            return False
        near = {own for table in others for own in (table, *table.neighbours)}
        return any(set(own.words) >= set(field.words) for table in near for own in table.fields)


def _only_finds(test: Action) -> Iterator[str]:
    """The guess, if a `where` step tests for exactly one value of its column."""
    value, field = test.args[:2]
    cells = value.cells.get(field) if isinstance(value, Mention) and isinstance(field, Field) else None
    if isinstance(value, Mention) and cells is not None and len(cells.values) == 1:
        yield f'only finds "{value.text}"'
