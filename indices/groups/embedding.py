"""Embeds every group, keeping each finished batch so that a stopped run goes on where it was."""

from __future__ import annotations

import shutil
from pathlib import Path

import numpy as np
from filelock import FileLock

from indices.encoder import Encoder, Vectors
from indices.groups.encoders import embedder, fact_encoder
from indices.groups.store import PART, WORDING, FactGroups, card_of, write_groups
from indices.groups.table import GroupTable
from indices.index import Index
from indices.progress import Progress
from indices.vectors import sample_step

BATCH = 8192


def embed_facts(index: Index, work: Path, device: str = "auto", progress: Progress | None = None) -> Index:
    """The index with its groups embedded."""
    index.need_facts("Embedding the facts for the read route")
    encoder = fact_encoder(index)
    folder = work / f"groups-{WORDING}-{index.version}-{encoder.fingerprint}"
    work.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        embed_into(folder, index, encoder, device, progress or (lambda *_: None))
        index = index.attach(PART, folder / PART, card_of(index, FactGroups(folder / PART, encoder)))
        shutil.rmtree(folder, ignore_errors=True)
    return index


def embed_into(folder: Path, index: Index, encoder: Encoder, device: str, report: Progress) -> None:
    """Writes the part to `folder/groups`, and keeps the batches beside it."""
    table = GroupTable(index)
    (batches := folder / "batches").mkdir(parents=True, exist_ok=True)
    files = _embed_missing(table, encoder, batches, device, report)
    report("Building the FAISS index", 0, None)
    step = sample_step(len(table.of_entry))
    sample = np.concatenate([_read(file)[::step].copy() for file in files])
    write_groups(folder / PART, table, map(_read, files), sample)


def _embed_missing(
    table: GroupTable, encoder: Encoder, folder: Path, device: str, report: Progress
) -> list[Path]:
    total = len(table.of_entry)
    files = {first: folder / f"{first}.npy" for first in range(0, total, BATCH)}
    embed, device = embedder(encoder, device)
    for first, file in files.items():
        report(f"Embedding facts on {device}", first, total)
        entries = range(first, min(first + BATCH, total))
        if not _is_whole(file, len(entries)):
            draft = file.with_name("draft.npy")
            np.save(draft, embed([table.text(entry) for entry in entries]).astype(np.float16))
            draft.replace(file)
    return list(files.values())


def _is_whole(file: Path, count: int) -> bool:
    try:
        return len(np.load(file, mmap_mode="r")) == count
    except (OSError, ValueError, EOFError):
        return False


def _read(file: Path) -> Vectors:
    return np.asarray(np.load(file), np.float32)
