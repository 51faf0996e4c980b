"""Named arrays in one safetensors file, read in place through a memory map."""

from __future__ import annotations

import json
import mmap
from bisect import bisect_right
from collections.abc import Container, Iterable, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Arrays = dict[str, Array]

_DTYPES = {"U8": "u1", "I32": "<i4", "I64": "<i8", "F32": "<f4", "F64": "<f8"}


def map_arrays(path: Path) -> Arrays:
    """Read-only views, which outlive the file's deletion. The safetensors library would copy them."""
    with path.open("rb") as file:
        memory = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    body = 8 + int.from_bytes(memory[:8], "little")
    content = np.frombuffer(memory, np.uint8)[body:]
    return {
        name: content[slice(*entry["data_offsets"])].view(_DTYPES[entry["dtype"]]).reshape(entry["shape"])
        for name, entry in json.loads(memory[8:body]).items()
        if name != "__metadata__"
    }


def write_arrays(path: Path, arrays: Arrays) -> None:
    """With the widest types first, which aligns all. The library would copy them or hide an `OSError`."""
    codes = {np.dtype(kind): code for code, kind in _DTYPES.items()}
    names = sorted(arrays, key=lambda name: (-arrays[name].itemsize, name))
    bounds = pairwise(accumulate((arrays[name].nbytes for name in names), initial=0))
    entries = {
        name: {"dtype": codes[arrays[name].dtype], "shape": arrays[name].shape, "data_offsets": offsets}
        for name, offsets in zip(names, bounds, strict=True)
    }
    header = json.dumps(entries, separators=(",", ":")).encode()
    header += b" " * (-len(header) % 8)
    with path.open("wb") as file:
        file.write(len(header).to_bytes(8, "little") + header)
        for name in names:
            file.write(arrays[name].ravel().data)


def joined(files: Sequence[Arrays], name: str) -> Array:
    """One array of each file, end to end. A single file's is not copied."""
    return files[0][name] if len(files) == 1 else np.concatenate([file[name] for file in files])


def pack_json(value: object) -> Array:
    return np.frombuffer(json.dumps(value, ensure_ascii=False).encode(), np.uint8)


def unpack_json(array: Array) -> Any:
    return json.loads(array.tobytes())


def pack_strings(name: str, strings: Iterable[str]) -> Arrays:
    """UTF-8 with a zero byte after each string, and the offset at which each begins."""
    content = np.frombuffer("".join(f"{string}\0" for string in strings).encode(), np.uint8)
    offsets = np.concatenate([[0], np.flatnonzero(content == 0) + 1]).astype(np.int64)
    return {name: content, f"{name}.offsets": offsets}


class Strings:
    """The strings that `pack_strings` wrote under one name in several files, end to end."""

    def __init__(self, files: Sequence[Arrays], name: str) -> None:
        self._pieces = [(file[name], file[f"{name}.offsets"]) for file in files]
        self._firsts = [0, *accumulate(len(offsets) - 1 for _, offsets in self._pieces)]

    def __getitem__(self, position: int) -> str:
        piece = bisect_right(self._firsts, position) - 1
        content, offsets = self._pieces[piece]
        position -= self._firsts[piece]
        return content[offsets[position] : offsets[position + 1] - 1].tobytes().decode()

    @cached_property
    def all(self) -> list[str]:
        return [text for content, _ in self._pieces for text in content.tobytes().decode().split("\0")[:-1]]


def positions_by_value(values: Iterable[str], skipped: Container[int] = ()) -> dict[str, tuple[int, ...]]:
    found: dict[str, list[int]] = {}
    for position, value in enumerate(values):
        if position not in skipped:
            found.setdefault(value, []).append(position)
    return {value: tuple(positions) for value, positions in found.items()}


def spread(firsts: Array, lasts: Array) -> Array:
    """The ranges from each first up to each last, end to end."""
    sizes = lasts - firsts
    positions: Array = np.repeat(firsts - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum())
    return positions
