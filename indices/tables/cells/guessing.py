"""What a column holds, judged from its heading and a sample of its cells."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Sequence
from datetime import UTC
from typing import Literal

from indices.reading.numbers import plain_digits, split_number
from indices.reading.values import WORDS_IN_TEXT
from indices.tables.cells.clocks import are_lengths, seconds_in, time_of_day
from indices.tables.cells.column import Cells, is_ongoing
from indices.tables.cells.headings import Heading
from indices.tables.cells.numeric_times import notation_of
from indices.tables.cells.periods import REMARK, read_range, yearless_days
from indices.tables.cells.templates import PADDING, fit_templates, simplified
from indices.tables.schema import ValueType
from indices.time.value import Time
from indices.time.written import FOOTNOTE, day_and_month, read_time, split_short_year

Content = Literal["number", "length of time", "time", "yearless", "time of day", "code", "prose", "name"]
_CODE = r"^(?:0[0-9]+|[0-9]{16,}|\+[0-9]{9,})$"
_BARE = re.compile(r"[-+]?\d+(\.\d+)?", re.ASCII)
_FEWEST_YEARS = 5


def _prevail(fitting: Collection[str], sample: Counter[str], heading: Heading) -> bool:
    """Whether the other cells are few enough to be strays.

    Words such as `DNF` may be many. Cells with digits, such as `12A` or `3-1`, are values of some other kind.
    """
    # A bound or an estimate, such as `<5`, has no value but does belong among numbers.
    odd = [cell for cell in sample if cell not in fitting and not re.match(r"[<>≤≥~≈] ?\W?\d", cell)]
    if not fitting or not odd:
        return 2 * len(fitting) >= len(sample) > 0
    rows = sum(sample[cell] for cell in fitting)
    with_digits = sum(sample[cell] for cell in odd if re.search(r"\d", cell))
    if with_digits * (2 if heading.is_amount or heading.is_time else 6) > rows:
        return False
    return len(fitting) >= 4 * len(odd) or (2 * rows > sample.total() and len(fitting) > len(odd))


def _numbers(sample: Collection[str], heading: Heading) -> set[str]:
    split = {
        cell: parts[1]
        for cell in sample
        if (parts := split_number(simplified(re.sub(PADDING, r"\1\2", cell) if heading.may_pad else cell)))
        and (plain_digits(parts[0], False) or plain_digits(parts[0], True))
    }
    fitted = fit_templates(set(split.values()), heading)
    return {cell for cell, template in split.items() if template in fitted}


def _is_date(cell: str, heading: Heading) -> bool:
    cell = re.sub(REMARK, r"\1", cell) if heading.is_time else cell
    text = FOOTNOTE.sub("", cell)
    if _BARE.fullmatch(text):
        year = (
            r"(1\d|2[01])\d\d|-?\d{3,4}"
            if heading.has("year|founded|born|died|built")
            else r"(1\d|2[01])\d\d"
        )
        if not re.fullmatch(rf"({year})(\.0)?|[12]\d{{7}}", text) or (len(text) == 8 and not heading.is_time):
            return False
    if short := split_short_year(cell):
        # `1.2.10` is a version and `12-4-10` a team's record, unless the heading says otherwise.
        if re.fullmatch(r"\d+([-.])\d+\1\d+", text) and len(text) < 8 and not heading.is_time:
            return False
        text = f"{short[0]}20{short[1]:02d}{short[2]}"
    pair = day_and_month(text)
    if short and pair and pair[0] > 31 and pair[1] <= 12:
        return heading.is_time
    try:
        time = read_time(text, pair is not None and pair[0] > 12, UTC)
    except ValueError:
        return read_range(cell) is not None and not heading.is_amount
    # Part numbers such as `4711-03` and amounts such as `100s` have the form of a date.
    return heading.is_time or 1500 <= time.calendar[0] < 2200 or time.calendar[0] == 9999 or " " in text


def _are_times(dates: Collection[str], sample: Counter[str], heading: Heading) -> bool:
    bare = [float(text) for cell in dates if _BARE.fullmatch(text := FOOTNOTE.sub("", cell))]
    has_ongoing = any(map(is_ongoing, sample))
    sample = Counter({cell: count for cell, count in sample.items() if not is_ongoing(cell)})
    if not _prevail(dates, sample, heading):
        return False
    if heading.is_time:
        # Three digits are years only among others: `Year` may as well count days or pupils.
        return not bare or max(bare) >= 1000 or heading.words == "year" or len(bare) < len(dates)
    if (heading.is_amount or heading.is_label) and 2 * len(bare) >= len(dates):
        return False
    if len(bare) < len(dates) or has_ongoing:
        return True
    is_recent = all(1800 <= year <= Time.today().calendar[0] + 5 for year in bare)
    is_only_years = not any(_BARE.fullmatch(cell) for cell in sample if cell not in dates)
    return is_recent and is_only_years and len(bare) >= _FEWEST_YEARS and not heading.words.isdecimal()


def _are_days(sample: Sequence[str], heading: Heading) -> bool:
    """Whether cells such as `Jan-19` are days. Spreadsheets write months so, and that is the default."""
    days = [found[0] for cell in sample if (found := yearless_days(cell))]
    short = [parts[1] for cell in sample if (parts := split_short_year(cell))]
    if not short:
        return True
    if len(days) < len(short) or heading.has("month|period|year"):
        return False
    if len(short) < len(days):
        return True
    as_months = [(day, month) for month, day in days]
    is_series = len({month for month, _ in days}) == 1 and not heading.has("day")
    return days == sorted(days) and as_months != sorted(as_months) and not is_series


def _time_content(cells: Cells, is_forced: bool) -> Content | None:
    sample, heading = cells.sample, cells.heading
    dates = {cell for cell in sample if _is_date(cell, heading)}
    if notation := notation_of(sample, heading):
        dates |= {cell for cell in sample if re.fullmatch(notation.pattern, cell)}
        if _prevail(dates, sample, heading):
            return "time"
    yearless = {cell for cell in sample if yearless_days(cell)}
    if 2 * len(yearless) > len(dates | yearless) and _are_days(list(sample), heading):
        return "yearless" if is_forced or _prevail(dates | yearless, sample, heading) else None
    return "time" if is_forced or _are_times(dates, sample, heading) else None


def _clock_content(cells: Cells, others: Collection[Heading], is_forced: bool) -> Content | None:
    sample, heading = cells.sample, cells.heading
    lengths = {cell for cell in sample if seconds_in(cell) is not None}
    if lengths and (is_forced or are_lengths(lengths, heading, others)):
        gaps = {cell for cell in sample if cell.startswith("+")}
        fitting = {cell for cell in sample if seconds_in(cell, fewest_parts=1) is not None} - gaps or lengths
        if any(re.search(r":\d\d\.", cell) for cell in fitting):
            fitting |= {cell for cell in sample if re.fullmatch(r"[1-5]?\d\.\d+", cell)}
        if 2 * len(fitting) > len(sample) if is_forced else _prevail(fitting, sample, heading):
            return "length of time"
    is_clock = not is_forced and _prevail(set(filter(time_of_day, sample)), sample, heading)
    return "time of day" if is_clock and not heading.has("score|set|result|ratio") else None


def text_content(cells: Cells) -> Content:
    sample = cells.sample
    if 2 * sum(cell.count(" ") >= WORDS_IN_TEXT for cell in sample) > len(sample) or cells.heading.is_prose:
        return "prose"
    codes = sum(bool(re.fullmatch(r"[\w.+/-]*\d[\w.+/-]*", cell)) for cell in sample)
    is_coded = (
        cells.heading.is_code
        or cells.heading.is_id
        or all(re.match(r"[A-Za-z]*[-_]?\d{3}", c) for c in sample)
    )
    return "code" if sample and (cells.heading.is_code or (is_coded and 2 * codes > len(sample))) else "name"


def guess_content(
    cells: Cells, others: Collection[Heading], forced: ValueType | None, declared: ValueType | None
) -> Content:
    """`forced` is the user's word, and is obeyed. `declared` is the source's, and needs cells that agree."""
    sample, heading = cells.sample, cells.heading
    if forced == "time":
        return _time_content(cells, True) or "time"
    if forced == "number":
        return _clock_content(cells, others, True) or "number"
    if forced == "text":
        return "time of day" if _clock_content(cells, others, False) == "time of day" else text_content(cells)
    if not sample:
        return (
            "time" if declared == "time" or heading.is_time else "number" if declared == "number" else "name"
        )
    with_digits = sum(bool(re.search(r"\d", cell)) for cell in sample)
    if 3 * with_digits < len(sample) or (heading.is_code and declared != "time"):
        return text_content(cells)
    if declared == "time" and 2 * sum(_is_date(cell, Heading("date")) for cell in sample) > len(sample):
        return "time"
    if content := _time_content(cells, False) or _clock_content(cells, others, False):
        return content
    if declared != "number" and heading.makes_codes_of(sample):
        return "code"
    numbers = _numbers(sample, heading)
    if declared == "number" and 2 * len(numbers | set(filter(_BARE.fullmatch, sample))) > len(sample):
        return "number"
    is_strict = declared == "text" or heading.is_label
    if len(numbers) == len(sample) if is_strict else _prevail(numbers, sample, heading):
        return "code" if not heading.may_pad and cells.distinct.str.contains(_CODE).any() else "number"
    return (
        "code"
        if 2 * sum(bool(re.match(_CODE, cell)) for cell in sample) > len(sample)
        else text_content(cells)
    )
