"""The columns that identify the thing that a row is about."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from itertools import combinations

import polars as pl

from indices.tables.inference.draft import Draft, Profile, are_unique, determines
from indices.tables.inference.headings import OWN_ID, TIME, Words, abbreviates, thing_named
from indices.tables.inference.labels import named_by_heading, subject_of
from indices.tables.inference.roles import has_code_heading, is_row_number
from indices.tables.inference.succession import neighbours

_MOST_DIMENSIONS = 6
_MOST_IN_KEY = 3


def infer_key(draft: Draft, tables: Collection[Words]) -> None:
    """`tables` has the words of each table's name. A column that is named for another one is not its id."""
    if not draft.is_stated("key"):
        draft.infer(key=tuple(one.name for one in _declared(draft) or _found(draft, tables)))
    for profile in draft.key:
        if profile.column.role == "measure" or (
            profile.column.role == "text" and not profile.encoding.ambiguity
        ):
            profile.infer(role="name" if profile.is_text else "identifier")
    repeats = bool(draft.key) and (draft.schema.key_repeats or not are_unique(draft.key))
    draft.schema = draft.schema.model_copy(update={"key_repeats": repeats})


def _declared(draft: Draft) -> list[Profile]:
    """Without the row's time, since (account, date) identifies a state of the account."""
    names = [name for name in draft.raw.declared_key if name not in draft.schema.ignore]
    if len(names) < len(draft.raw.declared_key):
        return []
    dated_by = (draft.schema.time, draft.schema.start, draft.schema.end)
    return [draft[name] for name in [name for name in names if name not in dated_by] or names]


def _found(draft: Draft, tables: Collection[Words]) -> list[Profile]:
    declared_foreign = {name for link in draft.raw.declared_foreign_keys for name in link.columns}
    candidates = [
        one
        for one in draft.profiles
        if one.tells_apart
        and one.filled_share == 1
        and one.name != draft.schema.period_relation
        and not is_row_number(one)
        and not any(one.name in columns for columns in draft.schema.participants.values())
    ]
    own = [
        one
        for one in candidates
        if one.name not in declared_foreign
        and not (thing_named(one.words) in tables and thing_named(one.words) != draft.words)
    ]
    if not candidates or draft.height == 0:
        return []
    if draft.is_history and not draft.schema.is_event and (things := _followed(draft, candidates)):
        return things
    if found := _id(draft, own, candidates[0]):
        return [found]
    if draft.schema.is_event:
        return []
    return _panel(draft, candidates) or _name(draft, own, candidates[0]) or _link(draft, candidates, own)


def _followed(draft: Draft, candidates: Sequence[Profile]) -> list[Profile]:
    """In a history, the fewest leading columns that have one row at each time."""
    subject, times = subject_of(draft), time_parts(draft)
    columns = list(candidates[candidates.index(subject) :]) if subject in candidates else []
    keys = (columns[:size] for size in range(1, _MOST_IN_KEY + 1))
    return next((key for key in keys if key and are_unique([*key, *times])), [])


def _is_named_for_table(draft: Draft, profile: Profile) -> bool:
    thing = thing_named(profile.words)
    names = (draft.words, draft.words[-1:], tuple(draft.schema.noun.split()))
    return any(thing == name or (len(thing) == 1 and abbreviates(thing, name)) for name in names)


def _id(draft: Draft, own: Sequence[Profile], first: Profile) -> Profile | None:
    ids = [one for one in own if one.column.role == "identifier"]
    named = [
        one
        for one in ids
        if has_code_heading(one)
        and (_is_named_for_table(draft, one) or (len(one.words) == 1 and one.mentions(OWN_ID)))
    ]
    leading = [one for one in ids if one is first and one.position <= 2]
    if unique := next((one for one in (*named, *leading) if one.is_unique), None):
        return unique
    # The lines of an order share its id and its date. A customer's orders share only the customer's id.
    time = draft.row_time
    for profile in (*named, *filter(has_code_heading, leading)):
        is_one_moment = time is not None and determines(profile, time)
        if is_one_moment or (time is not None and _are_versions(draft, [profile])):
            return profile
    # One person's rows share an id and a name, even if several are of one time.
    names = named_by_heading(draft)
    return next((one for one in named if names and all(determines(one, name) for name in names)), None)


def _are_versions(draft: Draft, key: list[Profile]) -> bool:
    """Whether the rows of each thing hold at different times."""
    schema = draft.schema
    if schema.start and schema.end:
        pairs = neighbours(draft[schema.start], draft[schema.end], key)
        return pairs.height > 0 and pairs["apart"].sum() >= 0.9 * pairs.height
    is_own = len(key) == 1 and (not thing_named(key[0].words) or _is_named_for_table(draft, key[0]))
    return (is_own or bool(schema.start)) and are_unique([*key, *time_parts(draft)])


def time_parts(draft: Draft) -> list[Profile]:
    """The row's time, with the month, quarter or day that further columns give."""
    time = draft.row_time
    parts = [one for one in draft.profiles if len(one.words) == 1 and one.mentions(TIME) and one is not time]
    return [time, *(one for one in parts if one.column.role != "measure")] if time else []


def _panel(draft: Draft, candidates: Sequence[Profile]) -> list[Profile]:
    """The things that have one row for each time, as countries have for each year."""
    times = time_parts(draft)
    columns = [one for one in candidates if one not in times][:_MOST_DIMENSIONS]
    if draft.has_periods:
        return columns[:1]
    if not times or not columns or columns[0].is_unique:
        return []
    if draft.schema.start:
        is_thing = columns[0].column.role != "category" or columns[0] in named_by_heading(draft)
        return columns[:1] if is_thing and _are_versions(draft, columns[:1]) else []
    if are_unique(times) or not are_unique([*columns, *times]):
        return []
    for size in range(1, _MOST_IN_KEY + 1):
        for key in map(list, combinations(columns, size)):
            if _is_no_accident(key, times) and are_unique([*key, *times]):
                return key
    return []


def _is_no_accident(key: Sequence[Profile], times: Sequence[Profile]) -> bool:
    """Whether a log with these things and times would surely have had two rows of one thing at one time."""
    things, moments = (pl.DataFrame([one.sample for one in columns]) for columns in (key, times))
    rows, thing_count, moment_count = things.height, things.n_unique(), moments.n_unique()
    if rows < 1.5 * thing_count:
        return False
    filled = rows / (thing_count * moment_count)
    expected_collisions = filled * rows / 2
    return filled >= 0.75 or expected_collisions >= 10


def _name(draft: Draft, own: Sequence[Profile], first: Profile) -> list[Profile]:
    """In a log, which starts with its time, a column may be unique only so far."""
    named = named_by_heading(draft)
    if named and all(one in own for one in named) and are_unique(named):
        return named
    time = draft.row_time
    is_log = time is not None and time.position < first.position
    if first in own and first.is_text and first.is_unique and not is_log and not draft.schema.participants:
        return [first]
    return []


def _link(draft: Draft, candidates: Sequence[Profile], own: Sequence[Profile]) -> list[Profile]:
    """An undated table that says more about the things of another, one row for each."""
    first = candidates[0]
    return (
        [first]
        if first not in own and first.is_unique and not draft.row_time and len(own) + 1 == len(candidates)
        else []
    )
