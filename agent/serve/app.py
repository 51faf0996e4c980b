"""Puts the HTTP application together."""

from __future__ import annotations

from collections.abc import AsyncIterator, Mapping
from contextlib import AbstractContextManager, ExitStack, asynccontextmanager
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from mcp.server.transport_security import TransportSecuritySettings
from sse_starlette.sse import AppStatus
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware

from agent.dialogue.stores import Store, postgres_store, sqlite_store
from agent.serve import data_routes, guards, pages, routes
from agent.serve.catalog import Catalog
from agent.serve.errors import as_api_error
from agent.serve.exchange import Exchange
from agent.serve.metrics import Metrics, Observed
from agent.serve.service import Service
from agent.serve.settings import ServerSettings
from agent.serve.tools import mcp_server
from agent.settings import Settings
from indices.errors import InputError


def open_store(settings: Settings, server: ServerSettings) -> AbstractContextManager[Store]:
    if server.conversations is None:
        return sqlite_store(settings.chats)
    where = server.conversations.get_secret_value()
    if where.startswith(("postgresql://", "postgres://")):
        return postgres_store(where)
    if "://" in where or "password=" in where:
        raise InputError("--conversations takes a file's path, or a URL that begins with postgresql://")
    return sqlite_store(Path(where).expanduser())


def create_app(
    folders: Mapping[str, Path], settings: Settings, server: ServerSettings, exposed: bool
) -> FastAPI:
    """`exposed` is whether the server listens beyond loopback."""
    with ExitStack() as stack:
        store = stack.enter_context(open_store(settings, server))
        service = Service(Catalog(folders, settings, server), store, settings, server)
        opened = stack.pop_all()
    # Otherwise a shutdown would cut off the MCP calls in progress. No stream here outlasts its call.
    AppStatus.disable_automatic_graceful_drain()  # type: ignore[no-untyped-call]
    tools = mcp_server(service)
    # Stateless, so that any worker can take any request. The guards below stand in for the SDK's own.
    mcp_app = tools.streamable_http_app(
        stateless_http=True,
        max_request_body_size=server.max_request_bytes,
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
    )

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        with opened, service.catalog.watching():
            async with tools.session_manager.run():
                yield

    app = FastAPI(
        title="tkgqa",
        version=version("tkgqa"),
        lifespan=lifespan,
        docs_url=None,  # Both pages load their scripts from the network.
        redoc_url=None,
        redirect_slashes=False,
        strict_content_type=False,
        middleware=_layers(server, exposed, service.metrics),
        exception_handlers=dict.fromkeys((HTTPException, RequestValidationError), _refuse),
    )
    app.include_router(routes.router(service))
    app.include_router(data_routes.router(service))
    app.include_router(pages.router())
    app.router.routes.extend(mcp_app.routes)
    return app


def _layers(server: ServerSettings, exposed: bool, metrics: Metrics) -> list[Middleware]:
    """Outermost first. A browser's preflight has no key, so CORS comes before that check."""
    return [
        Middleware(Observed, metrics),
        Middleware(guards.Guard, guards.host_check(server, exposed)),
        Middleware(guards.Guard, guards.origin_check(server)),
        Middleware(
            CORSMiddleware,
            allow_origins=server.allow_origins,
            allow_methods=["*"],
            allow_headers=["*"],
            expose_headers=["Retry-After"],
        ),
        Middleware(guards.Guard, guards.key_check(server)),
        Middleware(Exchange, server),
    ]


async def _refuse(request: Request, error: Exception) -> Response:
    return as_api_error(error).response()
