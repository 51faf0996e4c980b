"""The file of an evaluation's answers: JSON Lines, written in order, safe to stop at any moment."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from filelock import FileLock, Timeout

from indices.errors import InputError

Record = dict[str, Any]

_FIELDS = {"id": str | int, "run": dict, "as_of": str, "seconds": float, "answers": list, "answer_ids": list}


class Output:
    def __init__(self, path: Path, file: BinaryIO) -> None:
        self.path = path
        self._file = file
        self._whole_lines_end: int | None = 0

    def records(self, first_id: str | int) -> Iterator[Record]:
        """The whole records in the file. Raises InputError if anything else wrote it."""
        self._file.seek(0)
        for number, line in enumerate(self._file, 1):
            if not line.endswith(b"\n") and (number > 1 or _begins_record(line, first_id)):
                return
            record = _record(line)
            if record is None and number == 1:
                raise InputError(f"{self.path} exists and is not the output of an evaluation. Name another.")
            if record is None:
                raise InputError(f"{self.path}:{number} is damaged. Delete the lines from there on.")
            self._whole_lines_end = self._file.tell()
            yield record

    def clear(self) -> None:
        self._whole_lines_end = 0

    def append(self, record: Record) -> None:
        """The first call drops whatever follows the records that were read."""
        if self._whole_lines_end is not None:
            self._file.truncate(self._whole_lines_end)
            self._whole_lines_end = None
        self._file.write(_line(record))
        self._file.flush()


@contextmanager
def open_output(path: Path) -> Iterator[Output]:
    if path.suffix.lower() in (".gz", ".csv") or (path.exists() and not path.is_file()):
        raise InputError(f"Cannot write answers to {path}: name a plain JSON Lines file, such as out.jsonl.")
    with ExitStack() as stack:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            lock = path.with_name(f".{path.name}.lock")
            stack.enter_context(FileLock(lock, timeout=0))
            stack.callback(lock.unlink, missing_ok=True)
            file = stack.enter_context(path.open("a+b"))
        except Timeout:
            raise InputError(f"Another evaluation is writing {path}.") from None
        except OSError as error:
            raise InputError(f"Cannot write answers to {path}: {error.strerror}.") from None
        yield Output(path, file)


def _line(record: Record) -> bytes:
    return f"{json.dumps(record, ensure_ascii=False)}\n".encode(errors="backslashreplace")


def _begins_record(line: bytes, identifier: str | int) -> bool:
    opening = _line({"id": identifier, "run": {}}).removesuffix(b"}}\n")
    return line.startswith(opening) or opening.startswith(line)


def _record(line: bytes) -> Record | None:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        return None
    whole = isinstance(record, dict) and all(isinstance(record.get(k), kind) for k, kind in _FIELDS.items())
    return record if whole else None
