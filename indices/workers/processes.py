"""Workers on this machine. Unlike those of `multiprocessing`, loky's need no `__main__` guard."""

from __future__ import annotations

import os
import signal
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import closing, contextmanager
from typing import Any

from loky import BrokenProcessPool, ProcessPoolExecutor, cpu_count

from indices.workers.jobs import Item, Job, Outcome, Result, perform
from indices.workers.pool import LostWorkerError, Pool

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_SECONDS_BETWEEN_CHECKS = 0.5


def usable_cores() -> int:
    """Within this process's affinity and its container's quota."""
    return int(cpu_count())


@contextmanager
def processes(count: int) -> Iterator[Pool]:
    """Leaving the block kills the workers."""
    with closing(_Processes(count)) as pool:
        yield pool


class _Processes:
    def __init__(self, size: int) -> None:
        self.size = size
        self._executor = self._new_executor()

    def _new_executor(self) -> Any:
        return ProcessPoolExecutor(self.size, initializer=_serve, initargs=(os.getpid(),), env=_ONE_THREAD)

    def submit(self, job: Job[Item, Result], batch: Sequence[Item]) -> Future[Outcome[Result]]:
        while True:
            try:
                with _interrupts_held():
                    future: Future[Outcome[Result]] = self._executor.submit(perform, job, batch)
                return future
            except BrokenProcessPool:
                self.close()
                self._executor = self._new_executor()

    def outcome(self, future: Future[Outcome[Result]]) -> Outcome[Result]:
        try:
            return future.result()
        except BrokenProcessPool as error:
            raise LostWorkerError from error

    def close(self) -> None:
        self._executor.shutdown(kill_workers=True)


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """A worker inherits the mask, so Ctrl-C cannot make it print a traceback while it starts."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _serve(parent: int) -> None:
    """Leaves Ctrl-C to the parent, and ends the worker if the parent is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_SECONDS_BETWEEN_CHECKS)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()
