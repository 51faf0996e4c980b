"""Schemas as TOML, for users to read and change."""

from __future__ import annotations

import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError

from indices.errors import InputError
from indices.tables.schema import Column, TableSchema

_COMPLETE = "complete"
_PREAMBLE = f"""\
# To change what the tables mean, edit this text and pass it to `tkgqa index --schema FILE`.
# With `{_COMPLETE} = true`, a field that is left out is empty. Otherwise it is inferred.

"""
_LISTS = ("key", "label", "ignore", "columns", "references")
"""Fields whose single name may be written without brackets."""


@dataclass(frozen=True)
class TableEdit:
    """The fields of a table's schema that a user has stated. The others are left to inference."""

    name: str
    fields: Mapping[str, Any] = field(default_factory=dict)
    columns: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """The stated fields of each column, by its heading."""
    origin: str = ""
    """Where it was stated, for messages."""

    @classmethod
    def of(cls, schema: TableSchema, origin: str) -> TableEdit:
        """States every field."""
        fields = {name: value for name, value in schema if name not in ("name", "columns")}
        columns = {one.name: one.model_dump(exclude={"name"}) for one in schema.columns}
        return cls(schema.name, fields, columns, origin)

    def stating(self, **fields: Any) -> TableEdit:
        return replace(self, fields={**self.fields, **fields})

    def stating_column(self, name: str, **fields: Any) -> TableEdit:
        return replace(self, columns={**self.columns, name: {**self.columns.get(name, {}), **fields}})


def to_toml(schemas: Sequence[TableSchema]) -> str:
    import tomli_w

    tables = {
        one.name: {_COMPLETE: True} | one.model_dump(mode="json", exclude={"name"}, exclude_defaults=True)
        for one in schemas
    }
    return _PREAMBLE + tomli_w.dumps(tables, indent=2)


def read_schema(path: Path) -> list[TableEdit]:
    """Checks the file by itself. Whether it fits the data shows when the tables are typed."""
    try:
        tables = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read the schema {path}: {error.strerror}.") from None
    except (UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise InputError(f"{path} is not TOML in UTF-8: {error}.") from None
    return [_table(name, entry, str(path)) for name, entry in tables.items()]


def no_such(kind: str, name: str, known: Iterable[str]) -> str:
    """ "there is no column 'x'", and then what was probably meant."""
    known = list(known)
    if nearest := get_close_matches(name, known, n=1):
        return f"there is no {kind} {name!r:.80}. Did you mean {nearest[0]!r}?"
    listed = ", ".join(map(repr, known[:30])) + "..." * (len(known) > 30)
    return f"there is no {kind} {name!r:.80}." + f" There are: {listed}." * bool(known)


def _table(name: str, entry: object, origin: str) -> TableEdit:
    where = f"{origin}, table {name!r:.80}"
    if not isinstance(entry, dict):
        raise InputError(f"{origin}: put {name!r:.80} under a line that names its table, such as [sales].")
    is_complete, listed = entry.pop(_COMPLETE, False), entry.pop("columns", [])
    if not isinstance(is_complete, bool):
        raise InputError(f"{where}: {_COMPLETE} is true or false.")
    if not isinstance(listed, list) or not all(
        isinstance(one, dict) and isinstance(one.get("name"), str) for one in listed
    ):
        raise InputError(f'{where}: write columns = [{{ name = "price", role = "measure" }}].')
    columns: dict[str, dict[str, Any]] = {}
    for column in listed:
        heading = column.pop("name")
        if heading in columns:
            raise InputError(f"{where}: the column {heading!r:.80} is listed twice.")
        columns[heading] = _fields(Column, column, is_complete, f"{where}, column {heading!r:.80}")
    return TableEdit(name, _fields(TableSchema, entry, is_complete, where), columns, origin)


def _fields(model: type[BaseModel], entry: dict[str, Any], is_complete: bool, where: str) -> dict[str, Any]:
    known = {name: about for name, about in model.model_fields.items() if name not in ("name", "columns")}
    optional = {name: about.default for name, about in known.items() if not about.is_required()}
    fields = dict(optional) if is_complete else {}
    for name, value in entry.items():
        if name not in known and name != "name" and name in Column.model_fields:
            raise InputError(f"{where}: {name} is a column's field. Put it in that entry of columns.")
        if name not in known:
            raise InputError(f"{where}: {no_such('field', name, known)}")
        try:
            # TOML has no null, so an empty string stands for it.
            value = None if value == "" and optional.get(name, "") is None else _with_lists(name, value)
            fields[name] = TypeAdapter[Any](known[name].annotation or Any).validate_python(value)
        except ValidationError as error:
            fault = error.errors()[0]
            place = ".".join([name, *(part for part in fault["loc"] if isinstance(part, str))])
            reason = fault["msg"].replace("a valid tuple", "a list").replace("Input should", "it should")
            if name == "succession":
                reason = 'it should be a list of lists of columns, such as [["post"]]'
            raise InputError(f"{where}: {place} is wrong: {reason[0].lower()}{reason[1:]}.") from None
    return fields


def _with_lists(name: str, value: Any) -> Any:
    if name == "foreign_keys" and isinstance(value, list) and all(isinstance(one, dict) for one in value):
        links = ({"references": [], **link} for link in value)
        return [{part: _with_lists(part, own) for part, own in link.items()} for link in links]
    return [value] * bool(value) if name in _LISTS and isinstance(value, str) else value
