"""A database behind a URL, read through SQLAlchemy. Its password is never stored, cited or printed."""

from __future__ import annotations

import json
import re
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

from indices.errors import InputError
from indices.progress import Progress
from indices.reading.sheets import SEVERAL
from indices.tables.content import RawTable
from indices.tables.finding.databases.declared import ROWS_AT_ONCE, DatabaseTable, raw_tables, text_frame
from indices.tables.finding.databases.duckdb_files import read_duckdb
from indices.tables.finding.databases.sqlite_files import read_sqlite
from indices.tables.schema import ForeignKey

if TYPE_CHECKING:
    from sqlalchemy import URL, Connection

_URL = re.compile(r"[A-Za-z][\w+]+://")
_FILES = {"sqlite": read_sqlite, "duckdb": read_duckdb}
_READ_ONLY = {
    "postgresql": "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY",
    "mysql": "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY",
    "mariadb": "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY",
    "oracle": "SET TRANSACTION READ ONLY",
}
"""Other databases have no such transaction. They too get only SELECT statements, and then a rollback."""


def is_url(place: object) -> bool:
    return isinstance(place, str) and bool(_URL.match(place))


def without_password(text: str) -> str:
    """A URL that `read_url` has read. Its query goes too, since drivers take secrets there."""
    import sqlalchemy

    url = sqlalchemy.make_url(text)
    return sqlalchemy.URL.create(
        url.drivername, url.username, None, url.host, url.port, url.database
    ).render_as_string()


def read_url(text: str, encoding: str, progress: Progress) -> list[RawTable]:
    if text.lower().startswith(("http:", "https:", "ftp:", "file:", "s3:", "gs:")):
        raise InputError(
            "A URL must be that of a database. Download a file first; for SPARQL, pass --endpoint."
        )
    try:
        import sqlalchemy
    except ImportError:
        raise InputError("To read a database URL, run: pip install 'tkgqa[databases]'") from None
    try:
        url = sqlalchemy.make_url(re.sub("^postgres://", "postgresql://", text))
    except (sqlalchemy.exc.ArgumentError, ValueError):
        url = None
    # An @ in the password would make the rest of it part of the host's or the database's name.
    if url is None or (url.host is not None and "@" in f"{url.host}{url.database}"):
        raise InputError(
            "The database URL is not of the form postgresql://user:password@host:port/database. "
            "In a password, write @ as %40."
        )
    if (backend := url.get_backend_name()) in _FILES:
        path = Path(url.database or "")
        return _FILES[backend](path, path.name, encoding)
    source = sqlalchemy.URL.create(
        backend, host=url.host, port=url.port, database=url.database
    ).render_as_string()
    progress(f"Reading {source}", 0, None)
    try:
        return raw_tables(_tables(url), source)
    except ImportError as error:
        raise InputError(f"{source} needs a driver. Install the Python package {error.name}.") from None
    except sqlalchemy.exc.NoSuchModuleError:
        raise InputError(f"SQLAlchemy knows no database {url.drivername}. Install its dialect.") from None
    except (sqlalchemy.exc.SQLAlchemyError, ValueError, TypeError, OSError) as error:
        # The cause is not chained, since a traceback would show it with its secrets.
        raise InputError(f"Cannot read {source}: {_without_secrets(error, url)}") from None


def _without_secrets(error: Exception, url: URL) -> str:
    """Any value of the query string may be a password or a token."""
    message = str(getattr(error, "orig", None) or error)
    values = [value for own in url.normalized_query.values() for value in own]
    secrets = {url.password or "", *values, *(part for own in values for part in re.split("[;=]", own))}
    for secret in sorted(secrets - {""}, key=len, reverse=True):
        message = re.sub(
            re.escape(secret) if len(secret) > 3 else rf"\b{re.escape(secret)}\b", "***", message
        )
    return message.strip().partition("\n")[0]


def _tables(url: URL) -> list[DatabaseTable]:
    """Those of the user's default schema."""
    import sqlalchemy

    engine = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool)
    with engine.connect() as connection, warnings.catch_warnings():
        warnings.simplefilter("ignore", sqlalchemy.exc.SAWarning)  # They name types that it does not know.
        if statement := _READ_ONLY.get(url.get_backend_name()):
            connection.exec_driver_sql(statement)
        names = set(sqlalchemy.inspect(connection).get_table_names())
        if url.get_backend_name() == "postgresql":
            # A partition's rows are also those of its table.
            query = "SELECT relname FROM pg_class WHERE relispartition AND pg_table_is_visible(oid)"
            names -= set(connection.exec_driver_sql(query).scalars())
        return [_table(connection, name) for name in sorted(names)]


def _table(connection: Connection, name: str) -> DatabaseTable:
    import sqlalchemy

    table = sqlalchemy.Table(name, sqlalchemy.MetaData(), autoload_with=connection, resolve_fks=False)
    query = sqlalchemy.select(table).order_by(*table.primary_key).execution_options(yield_per=ROWS_AT_ONCE)
    names, binary = [column.name for column in table.columns], set[str]()

    def text(column: str, value: Any) -> str | None:
        if isinstance(value, bytes | memoryview):
            binary.add(column)
            return None
        return _as_text(value)

    batches = ([[*map(text, names, row)] for row in rows] for rows in connection.execute(query).partitions())
    cells = text_frame(batches, len(names))
    return DatabaseTable(
        name=name,
        types={column.name: type(column.type).__name__ for column in table.columns},
        cells=cells,
        key=[column.name for column in table.primary_key],
        foreign_keys=[
            ForeignKey(
                columns=tuple(key["constrained_columns"]),
                table=".".join(filter(None, [key["referred_schema"], key["referred_table"]])),
                references=tuple(key["referred_columns"]),
            )
            for key in sqlalchemy.inspect(connection).get_foreign_keys(name)
        ],
        binary=frozenset(binary),
    )


def _as_text(value: Any) -> str | None:
    if isinstance(value, list):
        return SEVERAL.join(_as_text(item) or "" for item in value)
    if isinstance(value, bool | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, float):
        return None if value != value else str(value).removesuffix(".0")
    return None if value is None else str(value)
