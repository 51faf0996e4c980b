"""Prometheus metrics and the access log. Neither holds anything that a client wrote."""

from __future__ import annotations

import logging
import os
import time

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    generate_latest,
    multiprocess,
)
from starlette.types import ASGIApp, Message, Receive, Scope, Send

SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"
"""The variable that names the folder through which workers add up their metrics."""

_CLIENT_LEFT = 499
_QUIET = ("/health", "/metrics")
_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120)

_log = logging.getLogger(__name__)


class Metrics:
    def __init__(self) -> None:
        own = self._registry = CollectorRegistry()
        self.requests = Counter("tkgqa_requests", "HTTP requests.", ["route", "status"], registry=own)
        self.seconds = Histogram(
            "tkgqa_request_seconds", "Time to a response's end.", ["route"], buckets=_SECONDS, registry=own
        )
        self.answers = Counter("tkgqa_answers", "Questions handled.", ["model", "status"], registry=own)
        self.pending = Gauge(
            "tkgqa_pending", "Questions running or waiting.", multiprocess_mode="livesum", registry=own
        )
        if SHARED_FOLDER in os.environ:
            self._registry = CollectorRegistry()
            multiprocess.MultiProcessCollector(self._registry)  # type: ignore[no-untyped-call]
        else:
            ProcessCollector(registry=own)

    def text(self) -> bytes:
        return generate_latest(self._registry)


class Observed:
    """A request is known by its route's pattern, so a key in a path or query is never written down."""

    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app = app
        self._metrics = metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, begun, status = time.perf_counter(), 0, _CLIENT_LEFT

        async def noting(message: Message) -> None:
            nonlocal begun, status
            begun = message.get("status", begun)
            if message["type"] != "http.response.start" and not message.get("more_body"):
                status = begun
            await send(message)

        try:
            await self._app(scope, receive, noting)
        except Exception:
            status = 500
            raise
        finally:
            route = getattr(scope.get("route"), "path", "/mcp" if scope["path"] == "/mcp" else "other")
            seconds = time.perf_counter() - started
            self._metrics.requests.labels(route, status).inc()
            self._metrics.seconds.labels(route).observe(seconds)
            if route not in _QUIET:
                client, _ = scope["client"] or ("-", 0)
                _log.info("%s %s %s %d %.0f ms", client, scope["method"], route, status, 1000 * seconds)
