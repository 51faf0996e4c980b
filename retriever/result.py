"""What running a plan gives: the answers, and the facts that they rest on."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Evidence:
    """One fact as it is stored. Times are ISO 8601, or None where the graph records none."""

    subject: str
    relation: str
    object: str
    start: str | None
    end: str | None
    source: str
    qualifiers: dict[str, str] = field(default_factory=dict)
    ongoing: bool = False
    """Tells a fact that still holds from one whose end is unknown."""


@dataclass(frozen=True, slots=True)
class Window:
    """A time that a plan tests its facts against. An open side is None.

    `before` has only an `end` and `after` only a `start`, and that period itself lies outside the window.
    """

    test: str
    start: str | None
    end: str | None


@dataclass(frozen=True, slots=True)
class ResultTable:
    """A result with several columns. A cell with no value is None."""

    columns: list[str]
    rows: list[list[str | int | float | None]]


@dataclass(frozen=True, slots=True)
class Result:
    """`answer_ids` and `dates` run parallel to `answers`.

    A date tells when the answer's earliest supporting fact held: one time for a point event, `start/end` for
    an interval with `..` at an open end, None without a dated fact. `evidence` begins with the answers' own
    facts and may be cut short; `evidence_total` counts all of it.
    """

    answers: list[str]
    answer_ids: list[str]
    dates: list[str | None]
    table: ResultTable | None
    evidence: list[Evidence]
    evidence_total: int
    notes: list[str]
    reading: str
    doubtful: list[Evidence] = field(default_factory=list)
    """Where there is no answer for want of a time: a few of the facts that lack it."""
    doubt: str | None = None
    """What they lack, if that may be something other than a time: "no usable amount"."""
    sql: str | None = None
    units: list[str | None] = field(default_factory=list)
    """For a plan over rows: of each column."""
