"""The `Engine` of a remote graph."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from indices.rdf.iris import PREFIXES
from retriever.remote.client import Client
from retriever.remote.errors import EndpointError
from retriever.remote.paging import Query, split, with_prefixes
from retriever.remote.results import Page, read_page
from retriever.sparql.engine import ROW_LIMIT, Deadline, Limits, QueryError, Row, Solutions
from retriever.sparql.guard import guarded, sparql_pool, spelled_out
from retriever.sparql.tokens import without_escapes

if TYPE_CHECKING:
    from threading import Event

_LARGEST_PAGE = 1_000_000
_ROUND = 100
_SORT_REFUSED = "SR353"


class Endpoint:
    """Threads may share it. Nothing is sent that the guard has not passed.

    Servers cut a result at a number of rows and seldom say so. `rows_seen` is the most that this one is
    known to have sent at once. A result as long as that, or of a round length, is tested for a further row.
    """

    def __init__(
        self,
        url: str,
        prefixes: Mapping[str, str] = PREFIXES,
        limits: Limits | None = None,
        rows_seen: int = 0,
    ) -> None:
        self._limits = limits or Limits()
        self._client = Client(url, self._limits.memory_mb)
        self._checkers = sparql_pool(None, self._limits)
        self._prefixes = prefixes
        self.rows_seen = rows_seen

    def solve(
        self, query: str, time_limit: float, row_limit: int = ROW_LIMIT, stop: Event | None = None
    ) -> Solutions:
        deadline = Deadline(time_limit, stop)
        guarded(self._checkers, query, self._prefixes, self._limits, deadline)
        text = with_prefixes(spelled_out(query, self._prefixes), self._prefixes)
        parts = split(text)
        if parts.form == "ask":
            return self._page(text, deadline).solutions
        if parts.form != "select":
            raise QueryError("Only SELECT and ASK are sent to an endpoint.")
        wanted = row_limit + 1 if parts.limit is None else min(parts.limit, row_limit + 1)
        found = self._stretch(parts, (), 0, min(wanted, _LARGEST_PAGE), deadline).solutions
        rows, count = found.rows, len(found.rows)
        may_be_cut = 0 < count < wanted and (count >= self.rows_seen or count % _ROUND == 0)
        self.rows_seen = max(self.rows_seen, count)
        if may_be_cut and self._stretch(parts, found.variables, count, 1, deadline).solutions.rows:
            rows = self._paged(parts, found.variables, count, wanted, deadline)
        return Solutions(found.variables, rows[:row_limit], cut=len(rows) > row_limit)

    def _paged(
        self, query: Query, variables: tuple[str, ...], size: int, wanted: int, deadline: Deadline
    ) -> tuple[Row, ...]:
        """From the first row again, since the rows so far were in no order that a next page could follow."""
        rows: list[Row] = []
        while (count := min(size, wanted - len(rows))) > 0:
            page = self._stretch(query, variables, len(rows), count, deadline, ordered=True)
            if page.renumbered:
                raise QueryError(
                    f"The endpoint sends at most {size:,} rows and numbers blank nodes anew in each reply, "
                    "so a longer result that has them cannot be put together."
                )
            if not page.solutions.rows:
                break
            if count == size and page.solutions.rows == tuple(rows[-size:]) and len(set(rows[-size:])) > 1:
                raise EndpointError(f"The endpoint {self._client.url} cuts results and ignores OFFSET.")
            rows += page.solutions.rows
        return tuple(rows)

    def _stretch(
        self,
        query: Query,
        variables: tuple[str, ...],
        first: int,
        count: int,
        deadline: Deadline,
        ordered: bool = False,
    ) -> Page:
        try:
            return self._page(query.rows(first, count, variables if ordered else ()), deadline)
        except QueryError as error:
            if _SORT_REFUSED not in str(error):
                raise
        return self._page(query.rows(first, count, variables, nested=True), deadline)

    def _page(self, text: str, deadline: Deadline) -> Page:
        # Some servers replace `\uXXXX` before they parse, and so read another query.
        for reading in {text, without_escapes(text)}:
            guarded(self._checkers, reading, {}, self._limits, deadline)
        reply = self._client.send(text, deadline)
        try:
            return read_page(reply.body)
        except ValueError:
            raise self._client.unreadable(reply.body) from None
