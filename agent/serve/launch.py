"""Starts the HTTP server's processes."""

from __future__ import annotations

import gc
import os
import signal
import socket
import tempfile
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from ipaddress import ip_address
from pathlib import Path
from typing import Any

import uvicorn
from starlette.types import ASGIApp
from uvicorn.supervisors import Multiprocess

from agent.process import tune_process
from agent.serve.catalog import Catalog, named_folders
from agent.serve.metrics import SHARED_FOLDER
from agent.serve.settings import ServerSettings
from agent.settings import Settings
from agent.terminal.output import say
from indices.errors import InputError

_LOGGING: dict[str, Any] = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"line": {"format": "%(asctime)s %(levelname)s %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "line"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"agent.serve": {"level": "INFO"}},
}
_KEEP_ALIVE_SECONDS = 75
"""Longer than clients and proxies keep an idle connection, so that none is closed under a request."""


def serve_http(directories: Sequence[str], settings: Settings, server: ServerSettings) -> None:
    """Returns after a graceful shutdown."""
    family, address = _address(server)
    exposed = not ip_address(address[0]).is_loopback
    if exposed and not (server.api_key or server.allow_no_key):
        raise InputError(
            f"Other machines could reach {server.host}. Set a key in TKGQA_API_KEY, or give --allow-no-key."
        )
    with _listen(family, address, server) as listener, ExitStack() as stack:
        folders = {} if server.library and not directories else named_folders(directories, settings)
        if server.watch:
            from agent.serve.following import following

            # In this process alone, however many workers there are.
            stack.enter_context(following(folders, settings))
        make = partial(_load, folders, settings, server, exposed)
        announce = partial(_announce, listener, folders, server.library)
        if server.workers == 1:
            app = make()
            _run_here(_config(lambda: app, server), listener, announce)
        else:
            from agent.serve.app import open_store

            # What would fail in every worker is reported once, here.
            with open_store(settings, server):
                Catalog(folders, settings, server)
            gc.collect()
            _run_workers(_config(make, server), listener, announce)


def _address(server: ServerSettings) -> tuple[socket.AddressFamily, Any]:
    try:
        found = socket.getaddrinfo(server.host.strip("[]"), server.port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError) as error:
        raise InputError(f"Cannot listen on the host {server.host}: {error}") from None
    family, *_, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
    return family, address


def _listen(family: socket.AddressFamily, address: Any, server: ServerSettings) -> socket.socket:
    try:
        listener = socket.create_server(address, family=family)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise InputError(
            f"Cannot listen on {server.host}, port {server.port}: {cause}. See --host and --port."
        ) from None
    # Connections inherit this. Without it a response in two writes waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _load(folders: dict[str, Path], settings: Settings, server: ServerSettings, exposed: bool) -> ASGIApp:
    from agent.serve.app import create_app

    tune_process()
    app = create_app(folders, settings, server, exposed)
    # A full collection stops every thread, so it is spared all that is loaded by now.
    gc.freeze()
    return app


def _config(factory: Callable[[], ASGIApp], server: ServerSettings) -> uvicorn.Config:
    return uvicorn.Config(
        factory,
        factory=True,
        workers=server.workers,
        lifespan="on",
        ws="none",
        log_config=_LOGGING,
        access_log=False,
        server_header=False,
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=server.shutdown_wait,
        timeout_worker_healthcheck=60,
    )


def _run_here(config: uvicorn.Config, listener: socket.socket, announce: Callable[[], None]) -> None:
    running = uvicorn.Server(config)
    # uvicorn raises the signal again once it has shut down, which would make a clean exit a failure.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: setattr(running, "should_exit", True))
    announce()
    running.run([listener])


def _run_workers(config: uvicorn.Config, listener: socket.socket, announce: Callable[[], None]) -> None:
    with tempfile.TemporaryDirectory(prefix="tkgqa-metrics-") as folder:
        os.environ[SHARED_FOLDER] = folder
        supervisor = Multiprocess(config, sockets=[listener])
        announce()
        supervisor.run()


def _announce(listener: socket.socket, folders: dict[str, Path], library: Path | None) -> None:
    host, port, *_ = listener.getsockname()
    host = "localhost" if ip_address(host).is_unspecified else f"[{host}]" if ":" in host else host
    url = f"http://{host}:{port}"
    served = [*folders, *[f"the library {library}"] * bool(library)]
    say(f"Serving {', '.join(served)} at {url}", "bold")
    say(f"  Web page  {url}/\n  OpenAI    {url}/v1\n  MCP       {url}/mcp")
