"""Where conversations are kept: SQLite for one machine, PostgreSQL for several."""

from __future__ import annotations

import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any

from filelock import FileLock
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite import SqliteSaver

from indices.errors import InputError

_PLAIN_DATA = JsonPlusSerializer(allowed_msgpack_modules=None)
_SETUP_LOCK = int.from_bytes(b"tkgqa")
_SAVING_LOCK = _SETUP_LOCK + 1
_WAIT_SECONDS = 5


class StoreError(OSError):
    """The database of conversations failed after it was opened."""


class Store:
    def __init__(
        self,
        checkpointer: BaseCheckpointSaver[Any],
        fault: type[Exception],
        lock: Callable[[], AbstractContextManager[Any]] = nullcontext,
    ) -> None:
        """`fault` is what its driver raises, and `lock` keeps other processes from saving."""
        self._own_lock, self._lock = threading.Lock(), lock
        self.checkpointer = checkpointer
        self._fault = fault
        self._down_until = 0.0

    @contextmanager
    def saving(self) -> Iterator[None]:
        """For reading a conversation and writing it back, with no other turn saved in between."""
        with self._own_lock, self.reaching(), self._lock():
            yield

    @contextmanager
    def reaching(self) -> Iterator[None]:
        """Just after a fault this fails at once, so that a queue of callers does not time out one by one."""
        if time.monotonic() < self._down_until:
            raise StoreError("The database of conversations is down.")
        try:
            yield
        except self._fault as error:
            self._down_until = time.monotonic() + _WAIT_SECONDS / 2
            raise StoreError(f"The database of conversations failed ({type(error).__name__}).") from error


@contextmanager
def sqlite_store(path: Path | None) -> Iterator[Store]:
    """In a file or, with no path, in memory."""
    with ExitStack() as stack:
        try:
            if path:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.touch(mode=0o600)
            connection = sqlite3.connect(path or ":memory:", check_same_thread=False)
            stack.callback(connection.close)
            saver = SqliteSaver(connection, serde=_PLAIN_DATA)
            saver.setup()
        except (OSError, sqlite3.DatabaseError) as error:
            raise InputError(f"Cannot keep conversations in {path}: {error}") from None
        yield Store(saver, sqlite3.Error, partial(FileLock, f"{path}.lock") if path else nullcontext)


@contextmanager
def postgres_store(url: str) -> Iterator[Store]:
    """Creates its tables if they are missing, and reconnects after the database restarts."""
    try:
        import psycopg
        from langgraph.checkpoint.postgres import PostgresSaver
        from psycopg.rows import dict_row
        from psycopg_pool import ConnectionPool
    except ImportError:
        raise InputError("PostgreSQL needs an extra: pip install '.[postgres]' in tkgqa's folder.") from None

    try:
        given = psycopg.conninfo.conninfo_to_dict(url)
    except psycopg.Error:
        # The driver's message quotes the URL, with its password.
        raise InputError("The PostgreSQL URL is malformed. Percent-encode its password.") from None
    options: dict[str, Any] = {
        "connect_timeout": _WAIT_SECONDS,
        "tcp_user_timeout": 1000 * _WAIT_SECONDS,
        **given,
    }
    options |= {"autocommit": True, "prepare_threshold": None, "row_factory": dict_row}
    try:
        connection: Any
        with psycopg.connect(**options) as connection:
            # Replicas start together. A blocking lock would deadlock with CREATE INDEX CONCURRENTLY.
            lock = "SELECT pg_try_advisory_lock(%s) AS held"
            while not connection.execute(lock, [_SETUP_LOCK]).fetchone()["held"]:
                time.sleep(0.1)
            PostgresSaver(connection).setup()
    except psycopg.Error as error:
        raise InputError(f"Cannot keep conversations in PostgreSQL: {error}") from None
    # The saver runs one statement at a time, so one connection is enough.
    pool: Any = ConnectionPool(
        kwargs=options, min_size=1, open=False, timeout=_WAIT_SECONDS, check=ConnectionPool.check_connection
    )
    with pool:
        yield Store(PostgresSaver(pool, serde=_PLAIN_DATA), psycopg.Error, partial(_advisory_lock, pool))


@contextmanager
def _advisory_lock(pool: Any) -> Iterator[None]:
    """It belongs to the pool's one connection, and goes with that if it breaks."""
    with pool.connection() as connection:
        connection.execute("SELECT pg_advisory_lock(%s)", [_SAVING_LOCK])
    try:
        yield
    finally:
        with pool.connection() as connection:
            connection.execute("SELECT pg_advisory_unlock(%s)", [_SAVING_LOCK])
