"""How strongly names and values suggest that one column refers to another."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from math import gcd

import polars as pl

from indices.tables.inference.draft import Draft, Profile
from indices.tables.inference.headings import CODE, NAME, Words, abbreviates, thing_named, vocabulary
from indices.tables.inference.roles import has_code_heading, is_count_heading

_SUPERIOR = vocabulary("parent manager mgr supervisor boss report mentor mother father predecessor successor")
"""Words for another row of the same table."""
_FEWEST_VALUES = 3
_CHANCE = 1e-4


class Naming(IntEnum):
    """How clearly a heading names the target."""

    NOT = 0
    LOOSELY = 1
    """By an abbreviation, or one word of several."""
    SAME_HEADING = 2
    BY_TABLE = 3
    """`customer id` or `billing customer` for the table of customers."""


@dataclass(frozen=True)
class End:
    """One end of a possible foreign key."""

    table: Draft
    column: Profile

    @cached_property
    def thing(self) -> Words:
        return thing_named(self.column.words)

    @cached_property
    def is_key(self) -> bool:
        return self.table.schema.key == (self.column.name,)

    @cached_property
    def is_own_id(self) -> bool:
        """Whether it is named for its own table, or for none."""
        words = self.table.words
        return not self.thing or self.thing in (words, words[-1:]) or abbreviates(self.thing, words)

    @cached_property
    def is_named_for_rows(self) -> bool:
        """Whether a key that repeats is the id of the table's own things, and no mere grouping."""
        return self.is_own_id or self.column.column.role != "identifier"


def _is_no_coincidence(source: End, target: End, count: int) -> bool:
    """Whether `count` of the source's numbers would hardly be among the target's by chance.

    The chance of one is how often the numbers beside the source's are there too.
    """
    own = source.column.distinct.sort()
    if not target.column.is_whole_number or own.is_empty():
        return False
    if 10 * (own[-1] - own[0]) <= own[0] and source.column.column.role == "identifier":
        return True
    # Round amounts would hit round ids, so the steps are the source's own.
    own = own.gather_every(len(own) // 100 + 1)
    step = gcd(*own.to_list()) or 1
    beside = pl.concat([own + shift * step for shift in (-2, -1, 1, 2)])
    chance = (beside.is_in(target.column.values.implode()).sum() + 1) / (len(beside) + 1)
    return bool(chance <= 0.5 and chance**count < _CHANCE)


def evidence(source: End, target: End, share: float, count: int) -> float:
    """0 for no link. `count` of the source's different values, which is that `share`, are in the target."""
    if source.column is target.column:
        return 0
    naming = _naming(source, target)
    if source.table is target.table and _repeats_its_row(source.column, target.column):
        return 0
    if target.is_key and target.table.schema.key_repeats and not target.is_named_for_rows:
        return 0
    if source.is_key and not _extends(source, target, naming):
        return 0
    is_number = source.column.is_whole_number
    is_identity = target.is_key or target.column.name in target.table.schema.label
    if is_number and is_count_heading(source.column):
        is_enough = False
    elif is_number and source.column.column.role == "measure" and naming:
        # A false key would also take a measure away.
        is_enough = share >= 0.9 and (naming >= Naming.SAME_HEADING or source.table is target.table)
    elif naming >= Naming.SAME_HEADING:
        is_enough = share >= 0.5
    elif naming is Naming.LOOSELY:
        is_enough = share >= 0.8
    elif is_identity and share >= 0.9 and count >= _FEWEST_VALUES:
        is_enough = _is_no_coincidence(source, target, count) if is_number else target.column.is_text
    else:
        is_enough = False
    if not is_enough:
        return 0
    # Among tables that are named equally well, the longer name is the closer one.
    return naming + share + 0.3 * target.is_key + 0.2 * target.is_own_id + 0.01 * len(target.table.words)


def _repeats_its_row(one: Profile, other: Profile) -> bool:
    if one.values.dtype != other.values.dtype:
        return False
    return (one.sample == other.sample).sum() > 0.5 * one.filled_share * len(one.sample)


def _extends(source: End, target: End, naming: Naming) -> bool:
    """Whether a table's own key may refer to another table, as when it says more about that one's things."""
    if source.table is target.table:
        return False
    if source.is_own_id and not source.table.schema.key_repeats:
        # `school id` is short for both `school details` and `schools`, and belongs to the second.
        is_part = bool(target.table.words) and set(target.table.words) < set(source.table.words)
        return is_part and target.is_own_id and bool(source.thing) and source.thing == target.thing
    if naming is Naming.SAME_HEADING and target.is_key and target.table.schema.label:
        return target.is_own_id or source.table.schema.key_repeats or not source.table.schema.label
    if naming is Naming.BY_TABLE or (naming and target.is_own_id):
        return True
    return target.is_key and source.table.schema.key_repeats and not target.table.schema.key_repeats


def _ends_with(words: Words, end: Words) -> bool:
    return bool(end) and words[-len(end) :] == end


def _naming(source: End, target: End) -> Naming:
    thing, table = source.thing, target.table.words
    if source.table is target.table and target.is_key and _names_a_superior(source):
        return Naming.LOOSELY if source.column.column.role == "measure" else Naming.BY_TABLE
    if not thing:
        is_shared = source.column.words == target.column.words and source.column.is_text
        return Naming.LOOSELY if is_shared and target.is_key else Naming.NOT
    is_identity = target.is_key or target.is_own_id
    if is_identity and (_ends_with(thing, table) or "".join(thing) == "".join(table)):
        return Naming.BY_TABLE if target.is_key or _is_same_sort(source, target) else Naming.LOOSELY
    if source.table is not target.table and source.column.words == target.column.words:
        return Naming.SAME_HEADING if target.is_key or target.is_own_id else Naming.NOT
    if not target.is_key or not (has_code_heading(source.column) or source.column.is_text):
        return Naming.NOT
    if target.thing and _ends_with(thing, target.thing) and target.is_own_id:
        return Naming.SAME_HEADING
    is_part = bool(table) and (thing[-1] == table[-1] or set(table) <= set(thing))
    return (
        Naming.LOOSELY
        if is_part or (source.table is not target.table and abbreviates(thing, table))
        else Naming.NOT
    )


def _names_a_superior(source: End) -> bool:
    """`parent id` or `reports to`, but not `report id` or `manager salary`."""
    if not source.column.mentions(_SUPERIOR) or source.thing == ("report",):
        return False
    return set(source.thing) <= _SUPERIOR | {"to", *source.table.words}


def _is_same_sort(source: End, target: End) -> bool:
    """`country code` goes with `code`, and not with `number`."""
    sorts = [set(one.column.words) & (CODE | NAME) for one in (source, target)]
    return source.column.is_text or sorts[0] == sorts[1]
