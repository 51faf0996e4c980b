"""A column of numbers, with its unit, in the storage that holds them exactly."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection

import polars as pl

from indices.reading.numbers import (
    DIGITS,
    GROUPING,
    LOOKALIKES,
    WELL_FORMED,
    Template,
    canonical,
)
from indices.reading.problems import shown
from indices.reading.units import SCALE_WORDS, is_currency, known_unit
from indices.tables.cells.column import Cells, TypedColumn, ambiguous_column, typed_column
from indices.tables.cells.conversion import Conversion, conversions, families
from indices.tables.cells.headings import Heading
from indices.tables.cells.marks import MarkEvidence, mark_evidence
from indices.tables.cells.templates import MAY_SIMPLIFY, PADDING, fit_templates, simplified
from indices.tables.encoding import Encoding
from indices.tables.schema import Column

_MOST_DIGITS = 18
_STORED = r"^(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?$"
_SENTINEL = r"^-99+(?:\.9*0*)?$"
_BARE = r"^(?:[0-9][0-9.,]*[0-9]|[0-9]|)$"


class NumberCells:
    """The cells cut into digits and templates, as `indices.reading.numbers` does it for one."""

    def __init__(self, cells: Cells, exact: Collection[str], is_declared: bool, separator: str) -> None:
        self._cells, self._is_declared = cells, is_declared
        text = cells.distinct
        if cells.heading.may_pad and (is_padded := text.str.contains(PADDING)).any():
            text = text.clone().scatter(
                is_padded.arg_true(), text.filter(is_padded).str.replace(PADDING, "$1$2")
            )
        self._digits, self._templates = text, pl.repeat("0", len(text), eager=True)
        if (is_dressed := ~text.str.contains(_BARE)).any():
            at, dressed = is_dressed.arg_true(), text.filter(is_dressed)
            if len(compound := dressed.filter(dressed.str.contains(MAY_SIMPLIFY)).unique()):
                dressed = dressed.replace({cell: simplified(cell) for cell in compound})
            if (dressed.str.len_bytes() != dressed.str.len_chars()).any():
                dressed = dressed.str.replace_many(LOOKALIKES)
            self._digits = text.clone().scatter(at, dressed.str.extract(DIGITS, 0))
            self._templates.scatter(at, dressed.str.replace(DIGITS, "0"))
        written = dict.fromkeys(self._templates.unique(maintain_order=True))
        self._meanings = fit_templates(written, cells.heading)
        if len(self._meanings) < len(written):
            self._digits = self._digits.set(~self._templates.is_in(list(self._meanings)), None)
        self._is_exact = text.is_in(list(exact)) if exact else None
        typed = self._digits if self._is_exact is None else self._digits.filter(~self._is_exact)
        self.evidence = MarkEvidence() if is_declared else mark_evidence(typed, cells.heading, separator)

    def read(self, decimal_comma: bool | None, unit: str | None) -> TypedColumn:
        """`unit` is that of an edited schema, or of the table that is being added to."""
        cells, heading = self._cells, self._cells.heading
        column = Column(name=heading.text, type="number", role="measure")
        units = [meaning.unit for meaning in self._meanings.values() if meaning.unit]
        if (
            decimal_comma is None
            and "," in (self.evidence.two_way or "")
            and units
            and {*units} <= {"$", "£"}
        ):
            decimal_comma = False
        if decimal_comma is None and (two_way := self.evidence.two_way):
            whole, fraction = two_way[:-4], two_way[-3:]
            message = (
                f"{shown(heading.text)}: {shown(two_way)} may be {whole}{fraction} or {whole}.{fraction}. "
                "Pass --decimal-point or --decimal-comma."
            )
            return ambiguous_column(cells, column, message)
        if self.evidence != MarkEvidence():
            column = column.model_copy(update={"decimal_comma": decimal_comma})
        digits = self._plain_digits(bool(decimal_comma) and not self._is_declared)
        counts = self._unit_counts(digits) if units else Counter()
        own = self._measured_by(heading)
        target, power = _split_unit(unit) if unit else (own.unit, own.power)
        if target is None or (target == "%" and not unit and counts and "%" not in counts):
            target = next((name for name, _ in counts.most_common()), None)
        if not unit and len(counts) == 1 and target == "$" and is_currency(only := next(iter(counts))):
            target = only if only.endswith(("$", "D")) else target
        converted = conversions(counts, target, heading) if target else {}
        if len(counts) > 1 and converted and not unit and not heading.unit:
            digits = self._without_bare(digits)
        elif [*counts] == ["%"] and not own.unit and counts["%"] < cells.spread(digits).count():
            digits, target = self._among_percentages(digits, counts["%"])
        if converted is None:
            return self._amounts(column, digits, [name for name, _ in counts.most_common()])
        numbers = self._numbers(digits, converted, power)
        numbers = _without_sentinels(numbers, cells) if not units else numbers
        others = [name for name, conversion in converted.items() if conversion != Conversion()]
        notes = (f"{shown(heading.text)}: amounts in {', '.join(others)} were converted to {target}.",)
        column = column.model_copy(update={"unit": unit or _joined_unit(target, power)})
        return number_column(cells, column, numbers, notes if others else ())

    def _measured_by(self, heading: Heading) -> Heading:
        """Under `Height ft (m)`, the metres are those of the second number in `404 (123)`."""
        found = re.fullmatch(r"(?s)(.*?(\S+))\s*\([^()]*\)", heading.text)
        has_second = any(re.fullmatch(r"0[^()]*\([^()]*\d[^()]*\)", template) for template in self._meanings)
        if found and has_second and (first := known_unit(found[2])):
            return Heading(f"{found[1]} ({first})")
        return heading

    def _plain_digits(self, decimal_comma: bool) -> pl.Series:
        digits = self._digits
        plain = digits.set(~digits.str.contains(WELL_FORMED[decimal_comma]).fill_null(False), None)
        if plain.str.contains(GROUPING[decimal_comma]).any():
            plain = plain.str.replace_many(list(GROUPING[decimal_comma][1:-1]), [""])
        if decimal_comma:
            plain = plain.str.replace(",", ".", literal=True)
        if self._is_declared:
            return digits.zip_with(digits.str.contains(_STORED).fill_null(False), plain)
        return plain if self._is_exact is None else digits.zip_with(self._is_exact, plain)

    def _unit_counts(self, digits: pl.Series) -> Counter[str]:
        counts = Counter[str]()
        templates = self._cells.spread(self._templates.set(digits.is_null(), None)).drop_nulls()
        for template, count in zip(
            templates.unique(maintain_order=True), templates.unique_counts(), strict=True
        ):
            if unit := self._meanings[template].unit:
                counts[unit] += count
        return counts

    def _without_bare(self, digits: pl.Series) -> pl.Series:
        """Among kilograms and grams, a number with no unit could be either."""
        bare = [template for template, meaning in self._meanings.items() if not meaning.unit]
        return digits.set(self._templates.is_in(bare) & (digits != "0").fill_null(False), None)

    def _among_percentages(self, digits: pl.Series, percentages: int) -> tuple[pl.Series, str | None]:
        """`0.07` beside `5%` may be 7%. And a few percentages among counts are not of their column."""
        is_bare = self._templates.is_in([key for key, meaning in self._meanings.items() if not meaning.unit])
        values = digits.cast(pl.Float64, strict=False)
        if 2 * percentages < self._cells.spread(digits).count() and (values.filter(is_bare) > 100).any():
            return digits.set(~is_bare, None), None
        return digits.set(is_bare & values.is_between(0, 1, "none").fill_null(False), None), "%"

    def _numbers(self, digits: pl.Series, converted: dict[str, Conversion], power: int) -> pl.Series:
        """In plain digits with their sign. `power` is the scale that the heading gives to bare numbers."""

        def worked_out(text: str, meaning: Template) -> str:
            amount = converted.get(meaning.unit or "", Conversion()).apply(meaning.apply(text))
            return canonical(amount.scaleb(-power) if meaning.power else amount)

        numbers, meanings = digits, self._meanings
        if negative := [template for template, meaning in meanings.items() if meaning.is_negative]:
            numbers = ("-" + digits).zip_with(self._templates.is_in(negative), digits)
        scaled = [
            template
            for template, meaning in meanings.items()
            if meaning.power or converted.get(meaning.unit or "", Conversion()) != Conversion()
        ]
        is_slow = digits.str.contains(r"[eE]|^\.")
        is_slow = (is_slow | self._templates.is_in(scaled) if scaled else is_slow) & digits.is_not_null()
        if not is_slow.any():
            return numbers
        pairs = list(zip(digits.filter(is_slow), self._templates.filter(is_slow), strict=True))
        results = {pair: worked_out(pair[0], meanings[pair[1]]) for pair in set(pairs)}
        return numbers.clone().scatter(is_slow.arg_true(), [results[pair] for pair in pairs])

    def _amounts(self, column: Column, digits: pl.Series, found: list[str]) -> TypedColumn:
        """Each amount keeps a unit. Those that convert to one another take the most usual of theirs."""
        heading = self._cells.heading
        targets = families([*filter(None, [heading.unit]), *found], heading)
        numbers = self._numbers(digits, {name: own for name, (_, own) in targets.items()}, 0)
        units = {
            template: targets[name][0]
            if (name := meaning.unit or heading.unit or "") in targets
            else name or None
            for template, meaning in self._meanings.items()
        }
        found = list(dict.fromkeys(targets[name][0] for name in found))
        unit = self._templates.replace_strict(units, default=None, return_dtype=pl.String)
        amounts = pl.select(
            pl.when(numbers.is_not_null()).then(pl.struct(amount=numbers.cast(pl.Float64), unit=unit))
        ).to_series()
        note = (
            f"{shown(column.name)}: amounts in {', '.join(found)} are not converted, so are never added up."
        )
        never = pl.repeat(False, len(numbers), eager=True)
        encoding = Encoding(storage="amount")
        return typed_column(self._cells, column, encoding, self._cells.spread(amounts), never, (note,))


def _without_sentinels(numbers: pl.Series, cells: Cells) -> pl.Series:
    """Instruments and surveys write `-999` for a missing value. It then recurs, far below the others."""
    if cells.heading.is_money or not (is_sentinel := numbers.str.contains(_SENTINEL).fill_null(False)).any():
        return numbers
    values = numbers.cast(pl.Float64)
    others, highest = values.filter(~is_sentinel).drop_nulls(), values.filter(is_sentinel).sort()[-1]
    is_repeated = cells.spread(is_sentinel).sum() > 1 or highest < -999
    is_apart = len(others) > 0 and (others > highest / 2).all()
    return numbers.set(is_sentinel, None) if is_repeated and is_apart else numbers


def _joined_unit(unit: str | None, power: int) -> str | None:
    scale = next((word for word, its_power in SCALE_WORDS.items() if its_power == power), None)
    return " ".join(filter(None, (scale, unit))) or None


def _split_unit(unit: str) -> tuple[str | None, int]:
    scale, _, rest = unit.partition(" ")
    return (rest or None, SCALE_WORDS[scale]) if scale in SCALE_WORDS else (unit, 0)


def number_column(cells: Cells, column: Column, numbers: pl.Series, notes: tuple[str, ...]) -> TypedColumn:
    """`numbers` has plain digits, or null, for each of `cells.distinct`."""
    point, scale = numbers.str.find(".", literal=True), 0
    if point.null_count() < len(point):
        trimmed = numbers.str.strip_chars_end("0").str.strip_suffix(".")
        numbers = trimmed.zip_with(point.is_not_null(), numbers)
        scale = _largest(numbers.str.len_bytes().cast(pl.Int32) - point.cast(pl.Int32) - 1)
    whole_digits = _largest(point.fill_null(numbers.str.len_bytes()) - numbers.str.starts_with("-"))
    is_printed = (numbers == cells.distinct) & (numbers != "-0")
    if not scale and (values := numbers.cast(pl.Int64, strict=False)).null_count() == numbers.null_count():
        encoding = Encoding(storage="integer")
    elif whole_digits + scale <= _MOST_DIGITS:
        encoding = Encoding(storage="decimal", scale=scale)
        values = numbers.cast(pl.Decimal(_MOST_DIGITS, scale))
    else:
        encoding, values = Encoding(storage="double"), numbers.cast(pl.Float64)
        # Outside this range DuckDB and Polars differ on when to print an exponent.
        is_printed = (values.cast(pl.String) == cells.distinct) & values.abs().is_between(0.001, 1e14)
    return typed_column(cells, column, encoding, cells.spread(values), is_printed, notes)


def _largest(counts: pl.Series) -> int:
    largest = counts.max()
    return max(largest, 0) if isinstance(largest, int) else 0
