"""Rows of totals and subtotals, which would be counted twice if they stayed among the rows that they sum.

A label only makes a row a suspect, since a company or a film may be called Total. The arithmetic decides,
and where it cannot, a row is a total if it lacks what the other rows say besides their numbers.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import polars as pl

from indices.storage.arrays import Array
from indices.tables.finding.amounts import amounts_and_labels, digits_in, rough_numbers
from indices.tables.finding.bodies import Body
from indices.tables.finding.kinds import Row, is_blank
from indices.tables.finding.notes import lines_named

_WORD = (
    r"(?:(?:sub|grand)[- ]?)?tota(?:ls?|le|al|ux)|sum|summ[ae]|(?:zwischen|gesamt)summe|(?:ins)?gesamt|"
    r"итого|合计|合計|小计|[0-9]+ (?:records|rows|entries)"
)
MENTIONS_TOTAL = rf"(?i)(?:^|[\s(])(?:{_WORD}|overall|career)(?:$|[\s:*()\[])"
_BARE = rf"(?i)^\W*(?:{_WORD})\W*(?:[(\[].*)?$"
_CERTAIN = (
    r"(?i)(?:^|\s)(?:(?:sub|grand)[- ]?totals?|totals|zwischensumme|gesamtsumme)\W*$|^total\s*(?::|for )"
)
_BEYOND_CHANCE = 4
"""The digits that must agree before a row that does not say total is taken for one. A leader may well have
as many goals as all the others."""
_MOST_LEVELS = 200
"""How many earlier suspects are tried as the start of what a row sums."""


def drop_totals(body: Body) -> None:
    sample = body.sample()
    if len(sample) < 2:
        return
    amounts, labels = amounts_and_labels(body)
    if not amounts:
        return
    first = min([*amounts, *labels], key=int)
    marked = _suspects(body.rows, list(dict.fromkeys([first, *labels])), labels or [first], sample)
    suspects = marked.filter((pl.col("label") != "") | pl.col("unlabelled"))
    edges = marked.filter(pl.col("at").is_in(_large_edges(body.rows, amounts)), label="", unlabelled=False)
    if suspects.is_empty() and edges.is_empty():
        return
    numbers = rough_numbers(body.rows, amounts)
    totals = _total_positions(suspects, numbers)
    numbers = np.where(np.isin(np.arange(len(numbers)), totals)[:, None], np.nan, numbers)
    totals += [at for edge in edges.iter_slices(1) for at in _total_positions(edge, numbers)]
    lines = body.rows["line"]
    kept = lines.gather(suspects.filter(~pl.col("at").is_in(totals), "bare")["at"])
    body.leave_out_totals(lines.gather(totals))
    if len(kept):
        body.notes.append(f"Kept {lines_named(kept)} as data: a cell says total, but the sums do not agree.")


def _total_positions(suspects: pl.DataFrame, numbers: Array) -> list[int]:
    if suspects.is_empty():
        return []
    found = _totals(suspects, numbers)
    # A suspect that is no total is among the rows that the real ones sum.
    for narrowed in (
        suspects.filter(found | pl.col("sparse")),
        suspects.filter(pl.col("at") == pl.col("at").max()),
    ):
        if 0 < narrowed.height < suspects.height:
            found |= suspects["at"].is_in(narrowed.filter(_totals(narrowed, numbers))["at"].implode())
    return suspects.filter(found)["at"].to_list()


def _suspects(
    rows: pl.DataFrame, searched: list[str], labels: list[str], sample: Sequence[Row]
) -> pl.DataFrame:
    """For each row: its position, the label that mentions a total, and what else it says."""
    label = pl.coalesce(
        *(pl.when(pl.col(name).str.contains(MENTIONS_TOTAL)).then(name) for name in searched), pl.lit("")
    )
    usual = [
        name
        for name in searched
        if 2 * sum(not is_blank(row.cells[int(name)]) for row in sample) >= len(sample)
    ]
    unlabelled = pl.all_horizontal(pl.col(name) == "" for name in labels)
    marked = rows.select(*searched, at=pl.int_range(pl.len()), label=label, unlabelled=unlabelled)
    is_outer = (pl.col("at") == 0) | (pl.col("at") == rows.height - 1)
    marked = marked.filter((pl.col("label") != "") | pl.col("unlabelled") | is_outer)
    silent = pl.sum_horizontal(
        pl.lit(0), *((pl.col(name) == pl.col("label")) | ~pl.col(name).str.contains(r"\w") for name in usual)
    )
    return marked.select(
        "at",
        "label",
        "unlabelled",
        bare=pl.col("label").str.contains(_BARE),
        certain=pl.col("label").str.contains(_CERTAIN),
        sparse=(pl.col("label") != "") & (silent > 1) & (2 * silent > len(usual)),
    )


def _large_edges(rows: pl.DataFrame, amounts: list[str]) -> list[int]:
    """The first and last row, if they exceed those near them. Such a row may be called `World` or `All`."""
    near = np.abs(rough_numbers(pl.concat([rows.head(20), rows[20:].tail(20)]), amounts))
    largest = np.nan_to_num(near).argmax(axis=0)
    edges = {0: 0, len(near) - 1: rows.height - 1}
    return [at for own, at in edges.items() if (largest == own).any()]


def _totals(suspects: pl.DataFrame, numbers: Array) -> pl.Series:
    """Which of the suspects are totals."""
    at = suspects["at"].to_numpy()
    may_be_rounded = (suspects["bare"] | suspects["sparse"]).to_numpy()
    matched, parts, digits = _sums(at, numbers, np.where(may_be_rounded, 0.005, 1e-9))
    own = np.nan_to_num(numbers[at])
    rest = np.nansum(numbers, axis=0) - own.sum(axis=0)
    judged = suspects.with_columns(
        matched=matched,
        parts=parts,
        # The more rows and runs are tried, the more digits must agree.
        digits=digits - np.log10(len(at) * min(len(at), _MOST_LEVELS)),
        stated=(own != 0).sum(axis=1),
        # A total may be out of date, or cover rows that the table does not list.
        exceeds=((own >= 0.9 * rest) & (rest > 0)).any(axis=1) & (at == len(numbers) - 1) & (at > 2),
    )
    matched_, parts_, label = pl.col("matched"), pl.col("parts"), pl.col("label")
    mostly = (matched_ > 0) & (2 * matched_ >= pl.col("stated"))
    is_last, digits_ = pl.col("at") == len(numbers) - 1, pl.col("digits")
    is_sum = mostly & (parts_ > 1)
    by_label = (
        pl.col("certain")
        | (pl.col("sparse") & (pl.col("bare") | (matched_ > 0) | label.str.contains(r"(?i)total\W*$")))
        | (pl.col("bare") & pl.col("exceeds"))
        | (is_sum & (is_last | (digits_ >= _BEYOND_CHANCE - 2)))
    )
    # Of many rows with a brand called Total, a few match by chance.
    is_usual = 2 * (matched_ > 0).sum().over("label") >= pl.len().over("label")
    by_label |= pl.col("bare") & (matched_ > 0) & (parts_ > 1) & (is_usual | is_last)
    is_worded = (label != "") & ~pl.col("bare")
    by_label |= is_worded & is_sum & (2 * (is_worded & is_sum).sum() > is_worded.sum())
    # Where most rows with a label are totals, so are the rest, such as those of a group with one row.
    by_label |= 2 * by_label.sum().over("label") > pl.len().over("label")
    ends_alike = label.str.contains(r"(?i)\stotal$")
    by_label |= ends_alike & mostly & (by_label & ends_alike).any()
    blank, sums = pl.col("unlabelled").sum(), (pl.col("unlabelled") & mostly).sum()
    is_closing = is_last & (matched_ > 0) & (parts_ > 1) & (blank == 1)
    is_subtotal = mostly & (sums > 1) & (3 * sums > 2 * blank) & (pl.col("unlabelled") & is_sum).any()
    if_blank = pl.when("unlabelled").then(
        is_closing | is_subtotal | (is_sum & (digits_ >= _BEYOND_CHANCE - 2))
    )
    by_sum = if_blank.otherwise(mostly & (parts_ > 2) & (digits_ >= _BEYOND_CHANCE))
    return judged.select(pl.when(label != "").then(by_label).otherwise(by_sum)).to_series()


def _sums(at: Array, numbers: Array, tolerance: Array) -> tuple[Array, Array, Array]:
    """For each suspect: in how many columns it is the sum of a run of rows, of how many, and in what digits.

    A run ends at the suspect and starts at an earlier one, or starts at the suspect and ends at the next one.
    It may also be the whole table.
    """
    data = np.nan_to_num(numbers)
    own = data[at]
    data[at] = 0
    edges = np.concatenate([[0], at, [len(data) - 1]])
    # (suspects + 2, columns): the sum, and the count, of the numbers up to each suspect and each end.
    sums, counts = np.cumsum(data, axis=0)[edges], np.cumsum(data != 0, axis=0, dtype=np.int32)[edges]
    sums[0], counts[0] = 0, 0
    here, end = np.arange(1, len(at) + 1), len(at) + 1
    levels = range(1, min(len(at), max(_MOST_LEVELS * 1000 // len(at), 2), _MOST_LEVELS) + 1)
    runs = [(np.maximum(here - back, 0), here) for back in levels]
    runs += [(0 * here, here), (here, here + 1), (0 * here, 0 * here + end)]
    best = np.zeros((3, len(at)))
    digits = digits_in(own)
    for number, (start, stop) in enumerate(runs):
        # Among many runs one would be near enough by chance, so only the likeliest may be rounded.
        allowed = tolerance[:, None] if number == 0 or number >= len(levels) else 1e-9
        is_sum = (np.abs(sums[stop] - sums[start] - own) <= allowed * np.abs(own)) & (own != 0)
        parts = (counts[stop] - counts[start]) * is_sum
        found = np.stack([is_sum.sum(axis=1), parts.max(axis=1), (digits * (parts > 1)).sum(axis=1)])
        best = np.where((found[0] > best[0]) | ((found[0] == best[0]) & (found[1] > best[1])), found, best)
    return best[0], best[1], best[2]
