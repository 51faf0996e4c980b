"""Questions that the owner of some tables might ask."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import zip_longest

from agent.routes.planner.tables.catalog import Catalog, Field, Table
from indices.time.value import Precision, Time
from retriever.plan.phrases import plural

_MOST_TABLES = 3


def suggestions(catalog: Catalog) -> Iterator[str]:
    """Those of the richest tables in turn."""
    tables = sorted(catalog.tables, key=lambda own: (own.time is None, not _measures(own), -own.rows))
    for questions in zip_longest(*map(_about, tables[:_MOST_TABLES])):
        yield from (own[0].upper() + own[1:] for own in questions if own)


def _measures(table: Table) -> list[Field]:
    measures = [own for own in table.fields if own.column.role == "measure" and own.words and not own.truths]
    return sorted(
        measures, key=lambda own: (own.column.over_time != "flow", own.column.unit is None, -len(own.counts))
    )


def _about(table: Table) -> Iterator[str]:
    categories = [own for own in table.fields if own.column.type == "text" and own.words and not own.truths]
    categories = [
        own
        for own in categories
        if 1 < len(own.counts) < min(own.counts.total(), 60) and own.column.role in ("category", "name")
    ]
    category = next((own for own in categories if not own.is_label), None)
    measure = next(iter(_measures(table)), None)
    noun, rows = " ".join(table.noun), plural(" ".join(table.noun))
    kind, amount = (" ".join(own.words) if own else "" for own in (category, measure))
    name = next(iter(table.label.counts), None) if table.label else None
    times = table.time.bounds if table.time and not table.time.encoding.yearless else None
    first, last = (Time(int(own), Precision.SECOND).calendar[0] for own in times or (0, 0))
    value = category.counts.most_common(1)[0][0] if category else None
    is_flow = measure is not None and measure.column.over_time == "flow"
    total = "" if amount.startswith("total") else "total "

    if table.has_intervals and name and times:
        yield from [f"Who was {value} in {(first + last + 1) // 2}?"] * bool(value)
        yield f"Who came after {name}?" if table.schema.succession else f"When did {name} start?"
        yield f"Which {noun} lasted longest?"
    if is_flow and category:
        yield f"{amount} by {kind}"
        yield f"Which {kind} had the highest {total}{amount}?"
    if is_flow and times:
        yield f"{amount} by {'year' if last - first > 1 else 'month'}"
        yield f"What was the {total}{amount} in {last}?"
    if measure and name and not is_flow:
        when = f" in {last}" * table.is_panel
        yield f"Which {noun} {'had' if when else 'has'} the highest {amount}{when}?"
        yield f"What {'was' if when else 'is'} the {amount} of {name}{when}?"
        if table.is_panel and first < last:
            yield f"How much did the {amount} of {name} change between {first} and {last}?"
    if category and not table.is_panel:
        yield f"Number of {rows} by {kind}"
        yield f"Which {kind} has the most {rows}?"
    if measure and not table.is_panel:
        yield f"Average {amount} by {kind}" if category else f"What is the average {amount}?"
    if times and not table.is_panel and not table.has_intervals:
        yield f"How many {rows} were there in {last}?"
    if category and name:
        yield f"What is the {kind} of {name}?"
    yield f"How many {rows} are there?"
