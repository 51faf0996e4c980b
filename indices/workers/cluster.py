"""Workers on a Ray cluster. Each batch is a task, so any live node can take it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import closing, contextmanager
from typing import Any

from indices.errors import InputError
from indices.workers.connection import connected
from indices.workers.jobs import Item, Job, Outcome, Result, perform
from indices.workers.pool import LostWorkerError


@contextmanager
def cluster(address: str, cores: int = 1, gpu: bool = False) -> Iterator[Cluster]:
    """A task reserves up to `cores` or, with `gpu`, a GPU if the cluster has any."""
    with connected(address), closing(Cluster(cores, gpu)) as pool:
        yield pool


class Cluster:
    def __init__(self, cores: int, gpu: bool) -> None:
        import ray

        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        if not (nodes := [node for node in nodes if node.get("CPU", 0) >= 1]):
            raise InputError("The Ray cluster has no node with a CPU for tasks. Start a worker node.")
        gpus = sum(int(min(node.get("GPU", 0), node["CPU"])) for node in nodes) if gpu else 0
        cores = 1 if gpus else min(cores, *(int(node["CPU"]) for node in nodes))
        self.on_gpus = gpus > 0
        self.size = gpus or sum(int(node["CPU"]) // cores for node in nodes)
        # With GPUs, Ray's default is a new process for each task, which would load the model again.
        self._task: Any = ray.remote(num_cpus=cores, num_gpus=int(self.on_gpus), max_calls=0)(perform)
        self._running: dict[Future[Any], Any] = {}

    def submit(self, job: Job[Item, Result], batch: Sequence[Item]) -> Future[Outcome[Result]]:
        reference = self._task.remote(job, batch)
        future: Future[Outcome[Result]] = reference.future()
        self._running[future] = reference
        return future

    def outcome(self, future: Future[Outcome[Result]]) -> Outcome[Result]:
        from ray import exceptions

        del self._running[future]
        try:
            return future.result()
        except exceptions.RayTaskError as error:
            # `perform` returns its errors, so this one came from loading it.
            cause = str(error).strip().rpartition("\n")[2]
            raise InputError(f"A Ray worker cannot run tkgqa: {cause}. Install it on every node.") from error
        except exceptions.RayError as error:
            raise LostWorkerError from error

    def close(self) -> None:
        import ray

        for reference in self._running.values():
            ray.cancel(reference, force=True)
