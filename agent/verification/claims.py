"""What a query commits to, in terms that do not depend on its language."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Literal

from retriever.plan.nodes import Plan

Operation = Literal["least", "greatest", "sorted", "less", "greater", "negation", "others", "now", "calendar"]
"""`least` and `greatest` keep the rows at one extreme. `others` leaves out just the things that the query
starts from. `calendar` is any function of a date."""

EXTREMES: tuple[Operation, ...] = ("least", "greatest")
COMPARISONS: tuple[Operation, ...] = ("less", "greater")

_DATE_OR_NUMBER = re.compile(r"[\W\d_]*(\d[TXQZ]+[\W\d_]*)*|%\w(\W*%\w)*")
_DIGITS = re.compile(r"\d+")


@dataclass(frozen=True, slots=True)
class Constant:
    """A name or a text by which a query selects."""

    text: str
    term: int | None = None
    """If it names a term of the graph."""
    column: str | None = None
    is_pattern: bool = False
    """Whether it need not be a whole value of the data: a part of a text, or a value that is ruled out."""
    minds_case: bool = False


@dataclass(slots=True)
class Claims:
    constants: list[Constant] = field(default_factory=list)
    schema_names: list[str] = field(default_factory=list)
    """Of the tables, columns and classes that it reads."""
    relations: set[int] = field(default_factory=set)
    figures: list[str] = field(default_factory=list)
    """Its numbers and dates, as written."""
    operations: set[Operation] = field(default_factory=set)
    texts: set[str] = field(default_factory=set)
    """All the strings in it, wherever they stand."""
    fact_plan: Plan | None = None
    """Set for a plan over facts. That language says a thing in few ways, so it is checked more closely."""

    def add_text(self, constant: Constant) -> None:
        """A string is a figure if it has no word in it."""
        if not _DATE_OR_NUMBER.fullmatch(constant.text):
            self.constants.append(constant)
        if _DIGITS.search(constant.text):
            self.figures.append(constant.text)

    def add_comparison(self, operator: str, has_constant: bool) -> None:
        """Which side is which cannot be told in general. Two computed values may decide "which is first"."""
        if operator in ("!=", "<>"):
            self.operations.add("negation")
        elif operator != "=":
            self.operations.update(COMPARISONS, () if has_constant else EXTREMES)

    @property
    def digit_runs(self) -> set[str]:
        return {run for figure in self.figures for run in _DIGITS.findall(figure)}

    def has(self, *operations: Operation) -> bool:
        return not self.operations.isdisjoint(operations)
