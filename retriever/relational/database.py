"""Runs compiled SQL in this process, within a session's time limit."""

from __future__ import annotations

import re
import threading
from concurrent.futures import CancelledError
from functools import cached_property
from typing import TYPE_CHECKING, Any

from retriever.execution.scope import Scope
from retriever.graph import TimeLimitError
from retriever.relational.values import CannotComputeError

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_SECONDS_BETWEEN_LOOKS = 0.02
_ERROR_KIND = re.compile(r"^[\w ]+ Error: ")


class Database:
    """For one thread. The SQL is the compiler's own, so it needs no guard and no worker process."""

    def __init__(self, scope: Scope, memory_mb: int) -> None:
        self._scope, self._memory_mb = scope, memory_mb

    @cached_property
    def _cursor(self) -> DuckDBPyConnection:
        cursor = self._scope.index.tables.cursor()
        cursor.execute(f"SET memory_limit = '{self._memory_mb}MiB'")
        return cursor

    def fetch(self, sql: str) -> list[tuple[Any, ...]]:
        import duckdb

        self._scope.check_clock()
        cursor, done = self._cursor, threading.Event()
        watcher = threading.Thread(target=self._watch, args=(done,), daemon=True)
        watcher.start()
        try:
            return cursor.execute(sql).fetchall()
        except duckdb.OutOfMemoryException:
            raise CannotComputeError(
                f"The plan was stopped at the memory limit of {self._memory_mb:,} MB "
                "(TKGQA_MAX_QUERY_MEMORY)."
            ) from None
        except duckdb.Error as error:
            self._scope.check_clock()
            fault = _ERROR_KIND.sub("", str(error)).partition("\n")[0][:300]
            raise CannotComputeError(f"The plan cannot be computed: {fault.rstrip('.!')}.") from error
        finally:
            done.set()
            watcher.join()

    def _watch(self, done: threading.Event) -> None:
        while not done.wait(_SECONDS_BETWEEN_LOOKS):
            try:
                self._scope.check_clock()
            except (TimeLimitError, CancelledError):
                self._cursor.interrupt()
