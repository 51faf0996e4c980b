"""The places at which SQL has a natural plan and a literal one."""

from __future__ import annotations

from collections.abc import Collection

from indices.errors import InputError


class UnsupportedSqlError(InputError):
    """The SQL cannot be read, or uses something for which plans have no counterpart."""


class Choices:
    """For one conversion. Places are numbered in the order in which it meets them."""

    def __init__(self, literal: Collection[int] = ()) -> None:
        self._literal = literal
        self.count = 0

    def is_literal(self) -> bool:
        self.count += 1
        return self.count - 1 in self._literal
