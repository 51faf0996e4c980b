"""Rows that are events, and the columns of those who take part."""

from __future__ import annotations

import re
from collections import defaultdict

from indices.tables.inference.draft import Draft, Profile, determines
from indices.tables.inference.headings import CODE, NAME
from indices.text import relation_words


def alike_columns(draft: Draft) -> dict[str, tuple[str, ...]]:
    """Columns of names whose headings differ only in a first word or a number, by what those share."""
    groups = defaultdict(list)
    for profile in draft.profiles:
        words = relation_words(profile.name)
        shared = re.sub(r"( ?\d+| [a-z])$", "", words)
        if shared and profile.is_text and not profile.column.period:
            groups[shared if shared != words else words.partition(" ")[2]].append(profile.name)
    taken = {"", "type", *NAME, *CODE, *(relation_words(one.name) for one in draft.profiles)}
    return {word: tuple(own) for word, own in groups.items() if len(own) > 1 and word not in taken}


def infer_participants(draft: Draft) -> None:
    """Unless the user says that rows are events, the columns must also hold the same things."""
    if draft.has_periods or (draft.is_stated("is_event") and not draft.schema.is_event):
        return
    groups = alike_columns(draft)
    if not draft.schema.is_event:
        groups = {word: own for word, own in groups.items() if _are_sides(draft[own[0]], draft[own[1]])}
    draft.infer(participants=groups)


def _are_sides(one: Profile, other: Profile) -> bool:
    """As home and away teams are: each turns up on either side, and never on both at once."""
    shared = one.distinct.is_in(other.distinct.implode()).sum()
    is_pool = shared >= max(0.2 * min(len(one.distinct), len(other.distinct)), 1)
    return is_pool and (one.sample == other.sample).sum() <= 0.05 * len(one.sample)


def infer_is_event(draft: Draft) -> None:
    draft.infer(is_event=_is_event(draft))
    if not draft.schema.is_event:
        draft.infer(participants={})


def _is_event(draft: Draft) -> bool:
    schema, time = draft.schema, draft.row_time
    if draft.has_periods:
        return False
    if not schema.key:
        return not schema.label or schema.time is not None
    if schema.label:
        return False
    if schema.key_repeats:
        return time is None or (len(draft.key) == 1 and determines(draft.key[0], time))
    return (
        time is not None or len(schema.key) > 1 or len(schema.foreign_keys) > 1 or bool(schema.participants)
    )
