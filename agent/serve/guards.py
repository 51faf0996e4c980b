"""Who may call: the checks of the Host and Origin headers, and of the key."""

from __future__ import annotations

import hmac
import socket
from collections.abc import Callable
from ipaddress import ip_address

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from agent.serve.errors import ApiError
from agent.serve.settings import ANY, ServerSettings, host_name

Check = Callable[[str, Headers], ApiError | None]
"""Takes a request's path and headers, and gives the reason to refuse it."""

_OPEN_PATHS = ("/", "/health", "/openapi.json")
_OPEN_FOLDER = "/page/"


class Guard:
    def __init__(self, app: ASGIApp, check: Check) -> None:
        self._app = app
        self._check = check

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = scope["type"] == "http" and self._check(scope["path"], Headers(scope=scope))
        await (refusal.response() if refusal else self._app)(scope, receive, send)


def host_check(server: ServerSettings, exposed: bool) -> Check:
    """Stops DNS rebinding, by which a site reaches a private server under a name of the site's own."""
    names = {"localhost", server.host.lower(), *server.allow_hosts}
    if exposed:
        names.add(socket.gethostname().lower())

    def is_ours(name: str) -> bool:
        try:
            address = ip_address(name)
        except ValueError:
            return name in names
        return exposed or address.is_loopback or name in names

    def check(path: str, headers: Headers) -> ApiError | None:
        if ANY in names or is_ours(host_name(headers.get("host", ""))):
            return None
        return ApiError(400, "host_not_allowed", "This Host is not allowed. Add its name with --allow-host.")

    return check


def origin_check(server: ServerSettings) -> Check:
    """A browser would only hide the response from another site. This also keeps the request from running."""

    def check(path: str, headers: Headers) -> ApiError | None:
        origin, host = headers.get("origin", "").lower(), headers.get("host", "").lower()
        if ANY in server.allow_origins or origin in (
            "",
            f"http://{host}",
            f"https://{host}",
            *server.allow_origins,
        ):
            return None
        return ApiError(403, "origin_not_allowed", "This Origin is not allowed. Add it with --allow-origin.")

    return check


def key_check(server: ServerSettings) -> Check:
    key = server.api_key.get_secret_value().encode() if server.api_key else None

    def check(path: str, headers: Headers) -> ApiError | None:
        if key is None or path in _OPEN_PATHS or path.startswith(_OPEN_FOLDER):
            return None
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and hmac.compare_digest(given.strip().encode(), key):
            return None
        message = "The key is wrong." if given else "Send the server's key as Authorization: Bearer KEY."
        return ApiError(401, "invalid_api_key", message, headers={"WWW-Authenticate": "Bearer"})

    return check
