import shutil
import socket
import sqlite3
import traceback
from contextlib import closing
from pathlib import Path

import duckdb
import pytest

from indices.errors import InputError
from indices.options import BuildOptions
from indices.tables.cells.table import read_cells
from indices.tables.finding.databases import urls
from tests.agent.serve.postgres import PASSWORD, postgres
from tests.indices.tables.loading import found, lines_of, values_of

SHOP = """
    CREATE TABLE buyer (id INTEGER PRIMARY KEY, name TEXT, zip TEXT);
    CREATE TABLE sale (id INTEGER PRIMARY KEY, who INTEGER REFERENCES buyer (id), day DATE, fee DEC(9, 3));
    INSERT INTO buyer VALUES (1, 'Ann', '02134'), (2, 'Total', NULL);
    INSERT INTO sale VALUES (1, 2, '2024-03-05', 1.234), (2, 2, '2024-03-05', 1.234);
"""


def check_shop(sources):
    buyer, sale = sources.tables
    assert lines_of(buyer) == ["id|name|zip", "1|Ann|02134", "2|Total|"]
    (key,) = sale.declared_foreign_keys
    assert (sale.declared_key, key.columns, key.table, key.references) == (
        ("id",),
        ("who",),
        "buyer",
        ("id",),
    )
    typed = read_cells(sale, BuildOptions(decimal_comma=True))
    assert [values_of(typed, at) for at in (2, 3)] == ["2024-03-05|2024-03-05", "1.234|1.234"]


@pytest.fixture
def shop(tmp_path):
    with closing(sqlite3.connect(tmp_path / "shop.data")) as connection:
        connection.executescript(SHOP)
    return tmp_path / "shop.data"


def test_sqlite_is_read_with_its_keys_and_left_as_it_is(shop):
    before = shop.read_bytes()
    check_shop(found(shop))
    check_shop(found(f"sqlite:///{shop}"))
    assert (shop.read_bytes(), list(shop.parent.iterdir())) == (before, [shop])


def test_duckdb_is_read_with_its_keys(tmp_path):
    with duckdb.connect(tmp_path / "shop.duckdb") as connection:
        connection.execute(SHOP)
    check_shop(found(tmp_path / "shop.duckdb"))


def test_a_missing_database_is_not_made(tmp_path):
    with pytest.raises(InputError, match="cannot be read"):
        found(f"sqlite:///{tmp_path}/none.db")
    assert not list(tmp_path.iterdir())


def test_any_database_is_read_through_sqlalchemy_and_gets_no_write(shop, monkeypatch):
    monkeypatch.setattr(urls, "_FILES", {})
    check_shop(found(f"sqlite:///file:{shop}?mode=ro&uri=true"))


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://ann:hunter2@127.0.0.1:{port}/shop",
        "postgres://ann@127.0.0.1:{port}/shop?password=hunter2",
        "postgresql://ann:hunter2@127.0.0.1:{port}/shop?sslmode=hunter2",
        "postgresql://ann:a@hunter2@127.0.0.1:{port}/shop",
        "postgresql://ann:hunter2",
        "nosuchbase://ann:hunter2@127.0.0.1:{port}/shop",
    ],
)
def test_no_error_shows_the_password(url):
    with socket.socket() as unanswered, pytest.raises(InputError) as raised:
        unanswered.bind(("127.0.0.1", 0))
        found(url.format(port=unanswered.getsockname()[1]))
    assert "hunter2" not in "".join(traceback.format_exception(raised.value))


@pytest.mark.skipif(
    not shutil.which("initdb") and not list(Path("/usr/lib/postgresql").glob("*/bin/initdb")),
    reason="needs PostgreSQL's server",
)
def test_postgresql_is_read_in_a_read_only_transaction(monkeypatch):
    import psycopg

    read_table, modes = urls._table, []

    def watched(connection, name):
        modes.append(connection.exec_driver_sql("SHOW transaction_read_only").scalar())
        return read_table(connection, name)

    monkeypatch.setattr(urls, "_table", watched)
    with postgres() as server:
        with psycopg.connect(server.url) as connection:
            connection.execute(SHOP)
        check_shop(sources := found(server.url))
        with pytest.raises(InputError, match="authentication failed") as raised:
            found(server.url.replace(PASSWORD, "hunter2"))
    assert modes == ["on", "on"]
    assert PASSWORD not in repr(sources) and "hunter2" not in str(raised.value)
