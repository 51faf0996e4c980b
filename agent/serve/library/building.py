"""Builds or syncs one index, in a process of its own, so that the server can stop it and stays responsive.

It reads a `Job` from standard input, and writes lines of JSON: progress, and then a `result` or an `error`.
"""

from __future__ import annotations

import filecmp
import json
import sys
import time
import warnings
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from indices.errors import InputError

if TYPE_CHECKING:
    from indices.index import Index
    from indices.updating.committing import Change

_CHANGES_GIVEN = 100
_SECONDS_BETWEEN_REPORTS = 0.25


class Job(BaseModel):
    index: Path
    upload: Path
    """The folder of this upload, in which a new index is built before it is moved into place."""
    files: list[Path]
    options: dict[str, Any]
    dry_run: bool
    yes: bool
    encoder: str | None
    home: Path


class _UnconfirmedError(InputError):
    pass


class _Reporter:
    def __init__(self) -> None:
        self._stage, self._due = "", 0.0

    def __call__(self, stage: str, done: int, total: int | None) -> None:
        if stage != self._stage or time.monotonic() > self._due:
            self._stage, self._due = stage, time.monotonic() + _SECONDS_BETWEEN_REPORTS
            _write(stage=stage, done=done, total=total)


def _write(**fields: object) -> None:
    print(json.dumps(fields), flush=True)


def _data_files(job: Job) -> list[Path]:
    """Several files are read as a folder of them is, so that a README among them is passed over."""
    from indices.options import BuildOptions
    from indices.tables.finding.files import named_files

    if len(job.files) < 2:
        return job.files
    return list(named_files([job.files[0].parent], BuildOptions()).values())


def _build(job: Job) -> dict[str, Any]:
    from indices.building import build_index
    from indices.options import BuildOptions

    options, draft = BuildOptions.given(job.options | {"encoder": job.encoder}), job.upload / "index"
    version = build_index(_data_files(job), draft, options, _Reporter()).versions[-1]
    if not job.dry_run:
        draft.rename(job.index)
    return {"created": True, "version": version.number, "corrected": 0, "removed": 0, **version.counts}


def _sync(job: Job) -> dict[str, Any]:
    from indices.index import Index
    from indices.updating.changes import update
    from indices.updating.syncing.comparing import syncing

    index, report, deletions = Index.open(job.index, job.encoder), _Reporter(), list[str]()
    index.need_facts("An update")
    known = [Path(own.location) for own in index.manifest.sources if own.location]
    known = [own for own in known if own.exists()]
    # A file that comes again unchanged is the known one, so that sending it twice changes nothing.
    inputs = [next((own for own in known if _is_copy(own, file)), file) for file in _data_files(job)]
    if job.options:
        inputs += [own for own in known if own.name not in {file.name for file in job.files}]
    if not inputs:
        raise InputError("The graph has no files that can be read again. Send them with this change.")

    def confirm(deleted: str) -> bool:
        if not (job.yes or job.dry_run):
            raise _UnconfirmedError(f"{deleted} Nothing was changed. If that is meant, send yes=true.")
        deletions.append(deleted)
        return True

    compare = syncing(inputs, job.options, confirm, report)
    synced, change = (index, compare(index)) if job.dry_run else update(index, compare, report)
    if synced is not index:
        _tidy(job, synced, known)
    return _described(index, change) | {"version": synced.versions[-1].number, "deletes": " ".join(deletions)}


def _is_copy(known: Path, file: Path) -> bool:
    has_log = file.with_name(f"{file.name}-wal").exists()
    return known.name == file.name and not has_log and filecmp.cmp(known, file, shallow=False)


def _tidy(job: Job, synced: Index, known: list[Path]) -> None:
    from agent.serve.following import after_sync
    from agent.settings import Settings

    for file in known:
        is_used = any(own.location == str(file) for own in synced.manifest.sources)
        if file.is_relative_to(job.upload.parent) and not is_used:
            file.unlink()
    after_sync(synced, Settings.load(encoder=job.encoder, home=job.home))


def _described(before: Index, change: Change) -> dict[str, Any]:
    edits = [own for own in change.edits or () if any(own.counts().values())]
    old, new = (
        {name for origin in own or () for name in origin.files}
        for own in (before.manifest.sources, change.sources)
    )
    return change.summary() | {
        "created": False,
        "changes": list(islice(chain.from_iterable(own.listed() for own in edits), _CHANGES_GIVEN)),
        "replaces": sorted(old - new),
    }


def main() -> None:
    job = Job.model_validate_json(sys.stdin.buffer.read())
    try:
        with warnings.catch_warnings(record=True) as caught:
            result = _sync(job) if job.index.exists() else _build(job)
    except InputError as error:
        _write(error=str(error), needs_yes=isinstance(error, _UnconfirmedError))
    else:
        said = (str(own.message) for own in caught if issubclass(own.category, UserWarning))
        _write(result=result | {"warnings": list(dict.fromkeys(said))})


if __name__ == "__main__":
    main()
