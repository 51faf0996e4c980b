"""Where a sheet's facts begin, and what each column holds."""

from __future__ import annotations

from dataclasses import dataclass, field

OTHER_SHAPES = (
    "If each column says something about one thing, pass only --subject COLUMN. If each row is an event, "
    "say what it is, as in --event meeting."
)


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
    values: tuple[tuple[str, int], ...] = ()
    """In a wide table, the relations, each with a column of its objects."""
    periods: dict[str, int] = field(default_factory=dict)
    """The columns whose heading is the time of their objects."""
    event: str | None = None
    """What a row is, if it is an event."""

    def uses(self) -> list[tuple[str, str]]:
        """Each column's heading, and how it is read."""
        found = [(column, role) for role, column in self.roles.items()]
        found += [(column, "qualifier") for column in self.qualifiers.values()]
        found += [(column, f'relation "{relation}"') for relation, column in self.values]
        found += [(column, f"objects in {period}") for period, column in self.periods.items()]
        headings = self.header or [f"column {at + 1}" for at in range(self.width)]
        return [
            (heading or f"column {at + 1}", ", ".join(use for own, use in found if own == at) or "not read")
            for at, heading in enumerate(headings)
        ]
