"""Embeds the wordings that are new, keeping each finished batch so that a stopped run can go on."""

from __future__ import annotations

import hashlib
import shutil
from pathlib import Path

import numpy as np
from filelock import FileLock

from indices.encoder import Encoder
from indices.errors import InputError
from indices.groups.encoders import fact_encoder
from indices.groups.reuse import KnownWordings, digests_of, write_wordings
from indices.groups.spreading import encoding
from indices.groups.store import PART, WORDING, FactGroups, card_of, write_groups
from indices.groups.table import GroupTable
from indices.index import Index
from indices.progress import Progress
from indices.storage.arrays import Array
from indices.vectors import sample_step

BATCH = 8192


def embed_facts(
    index: Index,
    work: Path,
    device: str = "auto",
    progress: Progress | None = None,
    ray: str | None = None,
) -> Index:
    """The index with its groups embedded. `ray` is the address of a cluster that does the encoding."""
    index.need_facts("Embedding the facts for the read route")
    if not len(index.facts):
        raise InputError(f"The index in {index.path} holds no facts to embed.")
    encoder = fact_encoder(index)
    folder = work / f"groups-{WORDING}-{index.version}-{encoder.fingerprint}"
    work.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        embed_into(folder, index, encoder, device, progress or (lambda *_: None), ray)
        index = index.attach(PART, folder / PART, card_of(index, FactGroups(folder / PART, encoder)))
        shutil.rmtree(folder, ignore_errors=True)
    return index


def embed_into(
    folder: Path, index: Index, encoder: Encoder, device: str, report: Progress, ray: str | None = None
) -> None:
    """Writes the part to `folder/groups`, and keeps the batches beside it."""
    report("Putting the facts into words", 0, None)
    table, known = GroupTable(index), KnownWordings(index, encoder)
    digests = digests_of(map(table.text, range(len(table.of_entry))))
    rows = known.find(digests)
    (kept := folder / "batches").mkdir(parents=True, exist_ok=True)
    batches = {kept / _name(digests[entries]): entries for entries in _split(np.flatnonzero(rows < 0))}
    _embed_missing(table, encoder, batches, device, report, ray)

    report("Building the FAISS index", 0, None)
    shape = (len(digests), encoder.dimension)
    vectors = np.memmap(kept / "vectors", np.float16, "w+", shape=shape)
    for entries in _split(np.flatnonzero(rows >= 0)):
        vectors[entries] = known.vectors[rows[entries]]
    for file, entries in batches.items():
        vectors[entries] = np.load(file)
    sample = np.asarray(vectors[:: sample_step(len(vectors))], np.float32)
    write_groups(folder / PART, table, (np.asarray(some, np.float32) for some in _split(vectors)), sample)
    write_wordings(folder / PART, digests, vectors)


def _embed_missing(
    table: GroupTable,
    encoder: Encoder,
    batches: dict[Path, Array],
    device: str,
    report: Progress,
    ray: str | None,
) -> None:
    missing = {file: entries for file, entries in batches.items() if not _is_whole(file, len(entries))}
    if not missing:
        return
    total = sum(map(len, batches.values()))
    done = total - sum(map(len, missing.values()))
    texts = ([table.text(entry) for entry in entries.tolist()] for entries in missing.values())
    with encoding(encoder, texts, len(missing), device, ray) as (encoded, where):
        for file, entries in missing.items():
            report(f"Embedding facts on {where}", done, total)
            draft = file.with_name("draft.npy")
            np.save(draft, next(encoded).astype(np.float16))
            draft.replace(file)
            done += len(entries)


def _split(array: Array) -> list[Array]:
    return [array[first : first + BATCH] for first in range(0, len(array), BATCH)]


def _name(digests: Array) -> str:
    """By content, since a resumed run may find other wordings known."""
    return f"{hashlib.sha256(digests.tobytes()).hexdigest()[:24]}.npy"


def _is_whole(file: Path, count: int) -> bool:
    try:
        return len(np.load(file, mmap_mode="r")) == count
    except (OSError, ValueError, EOFError):
        return False
