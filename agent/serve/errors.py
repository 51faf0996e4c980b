"""Every failure as an HTTP status and an error object in OpenAI's form."""

from __future__ import annotations

import json
import logging
from collections.abc import Mapping
from typing import Any

from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse

from agent.dialogue.stores import StoreError
from agent.llm.errors import ModelServerError
from agent.terminal.output import visible
from indices.errors import InputError
from retriever.graph import TimeLimitError
from retriever.remote.errors import EndpointError

_log = logging.getLogger(__name__)

_TYPES = {401: "authentication_error", 403: "permission_error"}


def json_text(data: object) -> str:
    """On one line for any reader's idea of a line, with names in their own script."""
    return visible(json.dumps(data, ensure_ascii=False, separators=(",", ":")))


class Json(JSONResponse):
    def render(self, content: Any) -> bytes:
        return json_text(content).encode()


class Problem(BaseModel):
    message: str
    type: str
    param: str | None
    code: str


class ErrorBody(BaseModel):
    error: Problem


class ApiError(Exception):
    def __init__(
        self,
        status: int,
        code: str,
        message: str,
        param: str | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(message)
        self.status = status
        self.headers = headers
        kind = "server_error" if status >= 500 else _TYPES.get(status, "invalid_request_error")
        self.body = ErrorBody(error=Problem(message=message, type=kind, param=param, code=code)).model_dump()

    def response(self) -> Json:
        return Json(self.body, self.status, self.headers)


def unavailable(code: str, message: str, seconds: int) -> ApiError:
    return ApiError(503, code, message, headers={"Retry-After": str(seconds)})


def as_api_error(error: Exception) -> ApiError:
    """What the client is told. Faults are logged, and an unforeseen one is not described."""
    match error:
        case ApiError():
            return error
        case RequestValidationError():
            return _invalid(error)
        case HTTPException(status_code=404):
            return ApiError(404, "unknown_url", "There is no such route. OpenAI's base URL here ends in /v1.")
        case HTTPException():
            return ApiError(error.status_code, "invalid_request", f"{error.detail}.", headers=error.headers)
        case TimeLimitError():
            return ApiError(422, "time_limit", f"{error} TKGQA_TIME_LIMIT sets it.")
        case InputError():
            return ApiError(400, "invalid_input", str(error))
        case ModelServerError():
            _log.warning("%s", error)
            return ApiError(502, "model_server_error", str(error))
        case EndpointError():
            _log.warning("%s", error)
            return ApiError(
                502, "endpoint_error", "The graph's endpoint failed. The server's log has the cause."
            )
        case StoreError():
            _log.warning("%s %s", error, error.__cause__ or "")
            return unavailable("conversations_unavailable", str(error), 5)
    _log.error("A request failed.", exc_info=error)
    return ApiError(500, "internal_error", "The server failed. Its log has the cause.")


def _invalid(error: RequestValidationError) -> ApiError:
    problem = error.errors()[0]
    if problem["type"] == "json_invalid":
        cause = f"{problem['ctx']['error']} at character {problem['loc'][-1]}"
        return ApiError(400, "invalid_json", f"The body is not valid JSON: {cause}.")
    param = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in problem["loc"][1:])[1:]
    if not param:
        return ApiError(400, "invalid_json", "Send a JSON object, with Content-Type: application/json.")
    cause = problem["msg"].removeprefix("Value error, ").removesuffix(".")
    return ApiError(400, "invalid_value", f"Bad {param}: {cause}.", param)
