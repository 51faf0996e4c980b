"""Worker processes that are reused, and killed when a query's time is up."""

from __future__ import annotations

import json
import signal
import subprocess
import sys
import threading
import weakref
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from retriever.sparql.engine import Deadline, QueryError

_WORKERS = 4
_UNCAUGHT_ERROR = 1
_POLL_SECONDS = 0.05
_START = (
    "import runpy, sys; sys.path.insert(0, sys.argv.pop(1)); runpy.run_path(sys.argv.pop(1), {}, '__main__')"
)
"""Runs a file with the very copy of the packages that started it, however that was found."""
_PACKAGES = Path(__file__).parents[2]


class _Worker:
    def __init__(self, script: Path, arguments: list[str]) -> None:
        command = [sys.executable, "-P", "-c", _START, str(_PACKAGES), str(script), *arguments]
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        self._lines: SimpleQueue[bytes] = SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        assert self.process.stdout
        with self.process.stdout as lines:
            for line in lines:
                self._lines.put(line)
        self._lines.put(b"")

    def send(self, request: dict[str, Any]) -> None:
        assert self.process.stdin
        with suppress(OSError):
            self.process.stdin.write(json.dumps(request).encode() + b"\n")
            self.process.stdin.flush()

    def receive(self, deadline: Deadline) -> dict[str, Any] | None:
        """None if the process has died."""
        while True:
            wait = min(deadline.left(), _POLL_SECONDS)
            with suppress(Empty):
                line = self._lines.get(timeout=wait)
                return json.loads(line) if line.endswith(b"\n") else None

    def kill(self) -> None:
        assert self.process.stdin
        self.process.kill()
        self.process.wait()
        with suppress(OSError):
            self.process.stdin.close()


class Pool:
    """Threads may share it. Each worker runs `script`, with the memory limit and any `store` as arguments."""

    def __init__(self, script: Path, memory_mb: int, store: Path | None = None) -> None:
        self._script, self._memory_mb, self.store = script, memory_mb, store
        self._places = threading.Semaphore(_WORKERS)
        self._idle: list[_Worker] = []
        weakref.finalize(self, _kill_all, self._idle)

    def ask(self, request: dict[str, Any], deadline: Deadline) -> dict[str, Any]:
        while not self._places.acquire(timeout=min(deadline.left(), _POLL_SECONDS)):
            pass
        worker = None
        try:
            if (worker := self._waiting()) is None:
                worker = _Worker(self._script, [str(part) for part in (self._memory_mb, self.store) if part])
                with deadline.paused():
                    if worker.receive(deadline) is None:
                        remedy = f" Delete {self.store}, and it is made again." if self.store else ""
                        raise RuntimeError(f"The worker for queries did not start.{remedy}")
            worker.send(request | {"seconds": min(deadline.left(), sys.maxsize)})
            if (reply := worker.receive(deadline)) is None:
                raise QueryError(f"The query was stopped: {self._cause(worker.process.wait())}.")
            self._idle.append(worker)
            worker = None
            return reply
        finally:
            if worker:
                worker.kill()
            self._places.release()

    def _waiting(self) -> _Worker | None:
        with suppress(IndexError):
            while (worker := self._idle.pop()).process.poll() is not None:
                worker.kill()
            return worker
        return None

    def _cause(self, code: int) -> str:
        if code == _UNCAUGHT_ERROR:
            return "its worker process failed"
        if code == -signal.SIGSEGV:
            return "it is nested too deeply"
        return f"it needs more than the limit of {self._memory_mb:,} MB of memory (TKGQA_MAX_QUERY_MEMORY)"


def _kill_all(workers: list[_Worker]) -> None:
    while workers:
        workers.pop().kill()
