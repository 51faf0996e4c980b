import textwrap

import pytest

from indices.options import BuildOptions
from indices.progress import silent
from indices.reading.problems import Problems
from indices.tables.finding.sources import find_sources
from indices.tables.inference.tables import type_tables


@pytest.fixture
def typed(tmp_path):
    """Types tables that are given by name, as CSV text or as a list of rows. `toml` is an edited schema."""

    def type_them(toml=None, **tables):
        for name, rows in tables.items():
            lines = rows if isinstance(rows, str) else "\n".join(",".join(map(str, row)) for row in rows)
            (tmp_path / f"{name}.csv").write_text(textwrap.dedent(lines).strip(), encoding="utf-8")
        schema = tmp_path / "schema.toml"
        schema.write_text(toml or "", encoding="utf-8")
        options = BuildOptions(schema=schema if toml else None)
        found = find_sources([tmp_path / f"{name}.csv" for name in tables], options, Problems(), silent)
        return {table.schema.name: table for table in type_tables(found.tables, options)}

    return type_them


@pytest.fixture
def schema(typed):
    """The schema of the first table."""
    return lambda **tables: next(iter(typed(**tables).values())).schema
