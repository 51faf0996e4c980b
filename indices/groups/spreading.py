"""Encodes batches of wordings in this process, in several, or on a Ray cluster."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from indices.encoder import Encoder, Vectors
from indices.errors import InputError
from indices.groups.encoders import Embed, embedder, torch_twin
from indices.workers.cluster import cluster
from indices.workers.jobs import Job
from indices.workers.pool import in_order
from indices.workers.processes import processes, usable_cores

CORES_EACH = 8
"""The encoder runs its network on every core, but it tokenizes on one, which holds up more than these."""


@contextmanager
def encoding(
    encoder: Encoder, batches: Iterable[Sequence[str]], count: int, device: str, ray: str | None
) -> Iterator[tuple[Iterator[Vectors], str]]:
    """The vectors of each of the `count` batches, in order, and where they are made."""
    if ray is not None:
        with cluster(ray, CORES_EACH, gpu=device != "cpu" and torch_twin(encoder) is not None) as pool:
            if device not in ("auto", "cpu") and not pool.on_gpus:
                cause = (
                    "the cluster has no GPU" if torch_twin(encoder) else "the encoder has only ONNX weights"
                )
                raise InputError(f"Facts cannot be embedded on {device}: {cause}. Use --device cpu.")
            yield in_order(pool, _job(encoder, device if pool.on_gpus else "cpu"), batches), "the Ray cluster"
        return
    embed, device = embedder(encoder, device)
    if device == "cpu" and (workers := min(count, usable_cores() // CORES_EACH)) > 1:
        with processes(workers) as local:
            yield in_order(local, _job(encoder, device), batches), device
    else:
        yield map(embed, batches), device


def _job(encoder: Encoder, device: str) -> Job[Sequence[str], Vectors]:
    """A worker loads the encoder from where this process did, and checks that the weights are the same."""
    return Job(partial(_start, encoder.source, (encoder.name, encoder.fingerprint), device))


def _start(source: str, built_with: tuple[str, str], device: str) -> Embed:
    return embedder(Encoder(source, built_with), device)[0]
