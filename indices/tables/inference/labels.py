"""What a row is called: the columns that name it, and the noun for its kind."""

from __future__ import annotations

from indices.tables.inference.draft import Draft, Profile, are_unique, determines
from indices.tables.inference.headings import (
    NAME,
    NOTE,
    TRANSACTION,
    Words,
    abbreviates,
    thing_named,
    vocabulary,
)
from indices.time.value import DAY, Precision

_GIVEN = vocabulary("first f given fore forename")
_FAMILY = vocabulary("last l family surname")
_WHOLE = vocabulary("full display official common")
_DAYS_IN = {"day": (1,), "week": (7,), "month": range(28, 32), "quarter": range(89, 93), "year": (365, 366)}


def named_by_heading(draft: Draft) -> list[Profile]:
    """`name`, `product name` in a table of products, or a first and a last name."""
    texts = [
        one for one in draft.profiles if one.is_text and one.filled_share >= 0.5 and not one.column.period
    ]
    own = [draft.words, draft.words[-1:], *(thing_named(one.words) for one in draft.key)]

    def is_own(thing: Words) -> bool:
        return not thing or any(thing == name or abbreviates(thing, name) for name in own)

    def headed(needed: frozenset[str], allowed: frozenset[str]) -> list[Profile]:
        return [
            one
            for one in texts
            if one.mentions(needed)
            and one.column.role != "identifier"
            and is_own(tuple(word for word in one.words if word not in needed | allowed))
        ]

    given, family = headed(_GIVEN, NAME), headed(_FAMILY, NAME)
    parts = [given[0], family[0]] if given and family else []
    whole = [one for one in headed(frozenset({"name"}), _WHOLE) if one not in parts]
    if whole and family and not given and family[0] is not whole[0]:
        return [whole[0], family[0]]
    titles = [one for one in headed(NAME, _WHOLE) if one.distinct_share >= 0.5 or one.words == ("label",)]
    for_table = [one for one in texts if one.words in own[:2] and one.column.role != "identifier"]
    return whole[:1] or parts or titles[:1] or for_table[:1]


def subject_of(draft: Draft) -> Profile | None:
    """The first column that stands for things, passing over one that only gives each row an id."""
    return next(
        (
            one
            for one in draft.profiles
            if one.tells_apart
            and not (one.column.role == "identifier" and one.position == 0 and one.is_unique)
        ),
        None,
    )


def infer_label(draft: Draft) -> None:
    if not draft.is_stated("label"):
        draft.infer(label=tuple(one.name for one in _label(draft)))
    for name in draft.schema.label:
        if draft[name].is_text and draft[name].column.role != "identifier":
            draft[name].infer(role="name")


def _label(draft: Draft) -> list[Profile]:
    key, named = draft.key, named_by_heading(draft)
    if key and all(one.is_text and one.column.role != "identifier" for one in key):
        return named if set(named) == set(key) else key
    if named and (key or named[-1].distinct_share >= 0.5):
        return named
    if draft.schema.participants or len(key) > 1:
        return []
    # Failing a heading: the first column of words, if it tells the things apart.
    texts = [one for one in draft.profiles if one.is_text and one.column.role != "identifier"]
    if not texts or texts[0].filled_share < 0.9 or texts[0].encoding.ambiguity:
        return []
    first, time = texts[0], draft.row_time
    if first.column.role == "text":
        is_lookup = bool(key) and len(draft.profiles) == 2 and first.mentions(NOTE)
        return [first] if is_lookup else []
    if key and draft.schema.key_repeats:
        is_alias = determines(key[0], first) and determines(first, key[0])
        return [first] if is_alias else []
    if time and (time.position < first.position or (key and draft.height < 20)):
        return []
    return [first] if first.distinct_share >= 0.9 else []


def is_series(draft: Draft) -> bool:
    """Whether the table follows one thing through time, with a row for each day, say."""
    time = draft.row_time
    if time is None or draft.schema.label or any(one is not time for one in draft.key):
        return False
    if draft.is_history:
        return are_unique([time])
    if not draft.schema.time or (draft.words and draft.words[-1] in TRANSACTION and not _is_regular(time)):
        return False
    if not any(one.column.role == "measure" for one in draft.profiles) or not are_unique([time]):
        return False
    if not any(one.tells_apart and len(one.distinct) > 1 and one.is_text for one in draft.profiles):
        return True
    return _is_regular(time) and not (draft.words and draft.words[-1] in TRANSACTION)


def _is_regular(time: Profile) -> bool:
    steps = time.starts.drop_nulls().sort().diff().drop_nulls()
    usual = steps.median()
    return len(steps) >= 5 and ((steps - usual).abs() <= steps * 0.1).sum() >= 0.75 * len(steps)


def _period_of_rows(time: Profile) -> str:
    """A monthly series is mostly dated by each month's first day."""
    precision = time.encoding.precision
    if precision is None or precision > Precision.DAY:
        return "observation"
    if precision == Precision.DAY and _is_regular(time):
        days = time.starts.drop_nulls().sort().diff().drop_nulls() // DAY
        usual = days.sort()[len(days) // 2]
        return next((name for name, lengths in _DAYS_IN.items() if usual in lengths), "observation")
    return precision.name.lower()


def _is_adjective(words: Words) -> bool:
    return " ".join(words).endswith(("ic", "ial", "onal"))


def infer_noun(draft: Draft) -> None:
    draft.infer(noun=" ".join(_noun(draft)))


def _noun(draft: Draft) -> Words:
    """What the key is named for, else the table, else the label."""
    foreign = {name for link in draft.schema.foreign_keys for name in link.columns}
    own_key = [one for one in draft.key if one.name not in foreign and not one.is_time]
    thing = thing_named(own_key[0].words) if len(own_key) == len(draft.key) == 1 else ()
    # `airport` is the thing that `airport weather` follows. `atomic` and `serial` only qualify a number.
    table_words = draft.words[-1:] if draft.schema.key_repeats else draft.words
    is_other_word = bool(thing) and len(thing[-1]) > 3 and thing[-1] not in table_words
    is_other_word &= not (own_key and own_key[0].words[-1:] == ("number",) and _is_adjective(thing))
    is_telling = bool(thing) and (draft.schema.key_repeats or own_key[0].words != thing)
    if is_other_word and is_telling and (thing[-1] in draft.words or not abbreviates(thing, draft.words)):
        return thing
    time = draft.row_time
    if time and is_series(draft) and not draft.is_history and not draft.raw.name.lower().endswith("s"):
        return (_period_of_rows(time),)
    label = thing_named(draft[draft.schema.label[0]].words) if len(draft.schema.label) == 1 else ()
    # A table of people may be named for what it says about them, as `salaries` is.
    is_attribute = bool(draft.schema.label) and any(
        one.words == draft.words and one.name not in (*draft.schema.key, *draft.schema.label)
        for one in draft.profiles
    )
    # A file named in the singular is mostly named for the whole, as `league` is.
    is_whole = len(draft.raw.name.split()) == 1 and draft.raw.name.lower() == " ".join(draft.words)
    if is_whole and thing and thing == label and not draft.raw.declared_key and thing[-1] not in draft.words:
        return thing
    return (() if is_attribute else draft.words) or thing or label or ("row",)
