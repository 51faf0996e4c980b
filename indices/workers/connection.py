"""Joins a running Ray cluster. None is ever started here."""

from __future__ import annotations

import logging
import os
import signal
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from ipaddress import ip_address
from urllib.parse import urlsplit

from indices.errors import InputError

_AUTO = "auto"
_CONNECT_SECONDS = 5
# By default Ray tries a silent address for many minutes.
_WHILE_JOINING = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_NUM_REDIS_GET_RETRIES": "1",
    "RAY_py_gcs_connect_timeout_s": str(_CONNECT_SECONDS),
}
# Otherwise Ray replaces a loopback address with that of the interface that leads to 8.8.8.8.
_ON_LOOPBACK = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}


@contextmanager
def connected(address: str) -> Iterator[None]:
    """A connection that the calling program has already made is used instead, and left open."""
    if find_spec("ray") is None:
        raise InputError("--ray needs Ray. Install it on every node with: pip install 'tkgqa[ray]'")
    if address == _AUTO:
        address = os.environ.get("RAY_ADDRESS") or _AUTO
    on_loopback = address != _AUTO and _reach(address)
    with _defaults(_WHILE_JOINING | (_ON_LOOPBACK if on_loopback else {})):
        import ray

        if joining := not ray.is_initialized():
            _join(address)
    try:
        yield
    finally:
        if joining:
            ray.shutdown()


def _reach(address: str) -> bool:
    """Checks that something listens there, and tells whether it is on loopback."""
    try:
        parts = urlsplit(f"//{address}")
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if not host or not port or parts.netloc != address or "@" in address:
        raise InputError(
            "--ray takes the HOST:PORT of a running cluster's head, such as 127.0.0.1:6379, or auto."
        )
    try:
        with socket.create_connection((host, port), _CONNECT_SECONDS) as connection:
            return ip_address(connection.getpeername()[0]).is_loopback
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"The Ray cluster at {address} cannot be reached: {cause}.") from None


def _join(address: str) -> None:
    import ray

    on_terminate = signal.getsignal(signal.SIGTERM)
    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    # Ray raises built-in errors and its own here, which share no other base class.
    except Exception as error:
        ray.shutdown()
        cause = " ".join(str(error.__cause__ or error).partition("Last connection error")[0].split())
        raise InputError(
            f"The Ray cluster at {address} cannot be joined: {cause.rstrip('.')}. Give the address that "
            "`ray start --head` printed, and run this on one of the cluster's nodes."
        ) from error
    finally:
        if threading.current_thread() is threading.main_thread() and on_terminate is not None:
            signal.signal(signal.SIGTERM, on_terminate)


@contextmanager
def _defaults(variables: dict[str, str]) -> Iterator[None]:
    added = {name: value for name, value in variables.items() if name not in os.environ}
    os.environ.update(added)
    try:
        yield
    finally:
        for name in added:
            os.environ.pop(name, None)
