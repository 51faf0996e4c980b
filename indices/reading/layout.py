"""Where a sheet's facts begin, and what each column holds."""

from __future__ import annotations

from dataclasses import dataclass, field

OTHER_SHAPES = "To read it as a table, with several facts in a row, pass --relation none."


@dataclass(frozen=True)
class Layout:
    """Columns go by their position."""

    first_line: int
    """The header's line, or that of the first fact. Anything above is a title."""
    width: int
    roles: dict[str, int]
    header: list[str] | None = None
    qualifiers: dict[str, int] = field(default_factory=dict)
    constant: str | None = None
    """The relation, where no column holds it."""

    def uses(self) -> list[tuple[str, str]]:
        """Each column's heading, and how it is read."""
        found = [(column, role) for role, column in self.roles.items()]
        found += [(column, "qualifier") for column in self.qualifiers.values()]
        headings = self.header or [f"column {at + 1}" for at in range(self.width)]
        return [
            (heading or f"column {at + 1}", ", ".join(use for own, use in found if own == at) or "not read")
            for at, heading in enumerate(headings)
        ]
