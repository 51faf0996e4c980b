"""A model's side of the tools: their declarations, the running of a call, and the result in few tokens."""

from __future__ import annotations

import inspect
from dataclasses import dataclass
from functools import cache
from typing import Any, get_type_hints

from pydantic import BaseModel, ValidationError, create_model

from agent.answering.answer import Answer
from agent.llm.messages import ToolCall
from agent.tools.toolbox import Toolbox
from indices.errors import InputError

TOOLS = tuple(name for name in vars(Toolbox) if not name.startswith("_"))

_ANSWERS_SHOWN = 20
_SUMMARY_LENGTH = 120


@dataclass(frozen=True, slots=True)
class ToolOutput:
    call: ToolCall
    data: dict[str, Any]
    summary: str
    """One line for the user. It never holds the model's own words."""
    answer: Answer | None = None
    """Of a query that ran."""


@cache
def _arguments(name: str) -> type[BaseModel]:
    method = getattr(Toolbox, name)
    types = get_type_hints(method, include_extras=True)
    _, *parameters = inspect.signature(method).parameters.values()
    fields: dict[str, Any] = {
        own.name: (types[own.name], ... if own.default is own.empty else own.default) for own in parameters
    }
    return create_model(name, __doc__=method.__doc__, **fields)


def declaration(name: str, arguments: type[BaseModel] | None = None) -> dict[str, Any]:
    """An OpenAI function tool. `arguments` are those of one that is not in the toolbox."""
    schema = (arguments or _arguments(name)).model_json_schema()
    definitions, description = schema.pop("$defs", {}), schema.pop("description")

    def plain(part: Any) -> Any:
        """Without titles and references, which cost tokens and which some servers cannot follow."""
        if isinstance(part, dict):
            whole = definitions[part["$ref"].rpartition("/")[2]] if "$ref" in part else part
            return {key: plain(value) for key, value in whole.items() if key not in ("title", "default")}
        return list(map(plain, part)) if isinstance(part, list) else part

    return {
        "type": "function",
        "function": {"name": name, "description": description, "parameters": plain(schema)},
    }


def read_arguments(call: ToolCall, arguments: type[BaseModel]) -> Any:
    try:
        return arguments.model_validate_json(call.arguments.strip() or "{}")
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"])) or "the arguments"
        raise InputError(f"Bad call of {call.name}: {place}: {problem['msg']}.") from None


def call_tool(toolbox: Toolbox, call: ToolCall) -> ToolOutput:
    """A mistake comes back as the output's `error`."""
    try:
        result = getattr(toolbox, call.name)(**dict(read_arguments(call, _arguments(call.name))))
    except InputError as error:
        return ToolOutput(call, {"error": str(error)}, "refused")
    if not isinstance(result, Answer):
        data = result.model_dump(mode="json", exclude_defaults=True)
        return ToolOutput(call, data, _counts(data))
    summary = result.reading or f"{len(result.answers):,} found"
    return ToolOutput(call, _brief(result), summary[:_SUMMARY_LENGTH], result)


def _brief(answer: Answer) -> dict[str, Any]:
    rows = answer.table.rows if answer.table else answer.answers
    data = {
        "status": answer.status,
        "reading": answer.reading,
        "columns": answer.table and answer.table.columns,
        "rows": rows[:_ANSWERS_SHOWN],
        "total": len(rows),
        "notes": answer.notes,
    }
    return {key: value for key, value in data.items() if value or key == "total"}


def _counts(data: dict[str, Any]) -> str:
    lists = {key: value for key, value in data.items() if isinstance(value, list)}
    counted = (
        f"{len(value):,} {key.replace('_', '-')}" for key, value in lists.items() if key != "time_span"
    )
    return ", ".join(counted) or "nothing found"
