"""Whether a measure is a flow, which adds up over time, or a level, which does not.

Either mistake gives a wrong figure: a sum of balances, or the last payment for the total. So a measure is
left as neither unless its heading, its table or its values say which it is.
"""

from __future__ import annotations

from itertools import takewhile
from typing import Literal

import polars as pl

from indices.tables.inference.draft import Draft, Profile, sample_of
from indices.tables.inference.headings import TRANSACTION, Words, vocabulary, words_of
from indices.tables.inference.labels import is_series
from indices.time.value import DAY, Precision

OverTime = Literal["flow", "level"]

_STOCK = vocabulary(
    "balance population pop inventory stock headcount asset debt liability equity holding subscriber "
    "employee backlog"
)
"""What there is at a time."""
_RATIO = vocabulary(
    "price rate ratio index percent percentage pct level rank position pos rating temperature temp age "
    "expectancy fertility density latitude longitude lat lon humidity pressure speed height reading"
)
"""What cannot be added at all."""
_RANGES = (vocabulary("open high low close"), vocabulary("min max minimum maximum"))
"""Ratios if the table has several of them. Alone, `Min` may be minutes, and `opens` a count."""
_FLOW = TRANSACTION | vocabulary(
    "revenue profit income cost spend spending sold paid pay repayment fee charge tax usage consumption "
    "birth death change"
)
_BOOKED = vocabulary("debit credit deposit withdrawal")
"""Flows in a statement, but levels in a bank's own figures."""
_QUANTITY = vocabulary("amount quantity qty unit count value total volume")
"""Of a flow or of a level: the other words or the table must tell."""
_RATIO_OF = vocabulary("per percap average avg mean median percent percentage pct")
_SO_FAR = vocabulary("cumulative cum cumul accumulated ytd mtd")
_HELD = vocabulary("outstanding hand stock inventory remaining")
"""As in `amount outstanding`, `on hand` and `units in stock`."""
_CHANGE = vocabulary("change new added increase decrease")
_SNAPSHOT = vocabulary("snapshot stock inventory balance holding portfolio position population headcount")
_PREPOSITIONS = vocabulary("of in on for from at to by")
_LONG_RISE = 20
"""Steps without a fall, after which a figure is taken to accumulate."""
_DAYS_OF_RISING = 90
_MOST_COLUMNS = 8


def infer_over_time(draft: Draft) -> None:
    if not (draft.row_time or draft.has_periods):
        return
    schema = draft.schema
    follows_things = draft.has_periods or is_series(draft) or (schema.key_repeats and not schema.is_event)
    for profile in draft.profiles:
        if profile.column.role == "measure" and "over_time" not in profile.stated:
            words = words_of(schema.period_relation or "") if profile.column.period else profile.words
            if follows_things:
                profile.infer(over_time=_of_observations(draft, profile, words))
            elif schema.is_event:
                profile.infer(over_time=_of_events(draft, profile, words))


def _head(words: Words) -> str:
    """The word that says what is measured: "repayment" in `debt repayment`, "sale" in `number of sales`."""
    first = tuple(takewhile(lambda word: word not in _PREPOSITIONS, words))
    if words[len(first) : len(first) + 1] == ("of",) and set(first) <= _QUANTITY | {"number", "no", "num"}:
        return _head(words[len(first) + 1 :]) or " ".join(first[-1:])
    # Short words after it are mostly units: `temp c`, `price usd`.
    known = _STOCK.union(_RATIO, _FLOW, _QUANTITY, *_RANGES)
    while len(first) > 1 and first[-1] not in known and len(first[-1]) <= 3:
        first = first[:-1]
    if len(first) > 1 and first[-1] in _QUANTITY and first[-2] in _STOCK | _FLOW:
        return first[-2]
    return first[-1] if first else ""


def _is_bound(draft: Draft, words: Words) -> bool:
    """Whether it is one of several figures such as a day's high and low."""
    head = _head(words)
    is_extreme = len(words) > 1 and words[0] in ("max", "maximum", "minimum")
    return is_extreme or any(
        (head in names and any(_head(one.words) in names - {head} for one in draft.profiles))
        or (words[:1] == ("min",) and any(one.words == ("max", *words[1:]) for one in draft.profiles))
        for names in _RANGES
    )


def _is_ratio(profile: Profile, words: Words) -> bool:
    unit = profile.column.unit or ""
    is_unit_price = words[:1] == ("unit",) and _head(words) in ("cost", "value")
    is_named = _head(words) in _RATIO or bool(_RATIO_OF & set(words)) or words == ("life", "exp")
    return is_named or is_unit_price or bool({*unit} & {*"%°/"})


def _is_total_so_far(words: Words) -> bool:
    is_running = words[:1] == ("running",) and (_head(words) in ("total", "balance") or "sum" in words)
    return is_running or bool(_SO_FAR & set(words)) or words[-2:] == ("to", "date")


def _is_snapshot(draft: Draft) -> bool:
    """`inventory` and `stock counts` list what there is. `stock moves` does not."""
    time = draft.row_time.words if draft.row_time else ()
    return _head(draft.words) in _SNAPSHOT or "snapshot" in time or time[:2] == ("as", "of")


def _of_observations(draft: Draft, profile: Profile, words: Words) -> OverTime | None:
    """Where each thing has a row for each time."""
    head, is_change = _head(words), bool(_CHANGE & set(words))
    if _is_ratio(profile, words) or _is_bound(draft, words) or _is_total_so_far(words):
        return "level"
    if is_change:
        return "flow"
    if head in _STOCK or (head not in _FLOW and _HELD & set(words)) or draft.is_history:
        return "level"
    if _only_rises(draft, profile):
        # Sales may simply have grown.
        beside_new = "total" in words and any("new" in one.words for one in draft.profiles)
        is_level = beside_new or _counts_on_daily(draft, profile) or _runs_on(draft, profile)
        return "level" if is_level else None
    is_traded = head == "volume" and any("close" in one.words for one in draft.profiles)
    if head in _QUANTITY and _is_snapshot(draft) and not is_traded:
        return "level"
    is_of_flow = head == "amount" or (head in _QUANTITY and _head(draft.words) in _FLOW)
    return "flow" if head in _FLOW or is_traded or is_of_flow else None


def _of_events(draft: Draft, profile: Profile, words: Words) -> OverTime | None:
    """A statement's balance is a level. Each invoice has a balance of its own, and those add up."""
    head = _head(words)
    is_statement = head == "balance" and not draft.schema.key and len(words) == 1 and not draft.schema.start
    if _is_total_so_far(words) or (head in ("balance", "total") and _runs_on(draft, profile)):
        return "level"
    if is_statement:
        # A log begins with its time, and a list of accounts with the account.
        return "level" if draft.row_time is draft.profiles[0] else None
    if _is_ratio(profile, words) or _HELD & set(words) or _is_snapshot(draft):
        return None
    return "flow" if head in _FLOW | _BOOKED | _QUANTITY - {"value"} else None


def _only_rises(draft: Draft, profile: Profile) -> bool:
    """Over many steps that are shorter than a year, and for each thing."""
    time = draft.row_time
    if time is None or not profile.values.dtype.is_numeric():
        return False
    if time.encoding.precision is None or time.encoding.precision <= Precision.YEAR:
        return False
    things = [one.sample for one in draft.key if one is not time]
    rows = pl.DataFrame([time.sample, profile.sample.cast(pl.Float64).alias("value"), *things]).drop_nulls()
    step = pl.col("value").diff().over([one.name for one in things] or pl.lit(0))
    steps = rows.sort(time.sample.name).select(step).to_series()
    rises, falls = int((steps > 0).sum()), int((steps < 0).sum())
    return rises >= _LONG_RISE and falls <= 0.02 * rises and rises >= (steps == 0).sum()


def _counts_on_daily(draft: Draft, profile: Profile) -> bool:
    """No flow rises day after day for months, by amounts that vary."""
    assert draft.row_time is not None
    steps = sample_of(draft.row_time.starts).drop_nulls().unique().sort().diff().drop_nulls()
    is_daily = len(steps) >= _DAYS_OF_RISING and steps.median() == DAY
    return is_daily and profile.distinct.sort().diff().cast(pl.Float64).round(4).n_unique() > _LONG_RISE


def _runs_on(draft: Draft, total: Profile) -> bool:
    """Whether it mostly differs from the row before, or after, by another measure of its row."""
    numbers = [
        one for one in draft.profiles if one.column.role == "measure" and one.values.dtype.is_numeric()
    ]
    if total not in numbers:
        return False
    amounts = [one for one in numbers if one is not total][:_MOST_COLUMNS]
    accounts = [one for one in draft.profiles if one.tells_apart and one.distinct_share <= 0.5][
        :_MOST_COLUMNS
    ]
    rows = pl.DataFrame(
        [*(one.sample.cast(pl.Float64) for one in (total, *amounts)), *(one.sample for one in accounts)]
    )
    for account in (pl.lit(0), *(pl.col(one.sample.name) for one in accounts)) if amounts else ():
        for lag in (1, -1):
            step = pl.col(total.sample.name).diff(lag).over(account).abs()
            fits = pl.any_horizontal((step - pl.col(one.sample.name).abs()).abs() < 0.005 for one in amounts)
            fitting, steps = rows.select(fitting=(fits & (step > 0)).sum(), steps=(step > 0).sum()).row(0)
            if fitting >= max(0.8 * steps, 3):
                return True
    return False
