"""`erase` and `prune`. Each writes the whole index anew, and like any change is all or nothing."""

from __future__ import annotations

import hashlib
import mmap
import secrets
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from indices.errors import InputError
from indices.glossary import read_glossary, with_glossary
from indices.groups.store import PART as GROUPS
from indices.history.moments import KnownAt, version_at
from indices.history.past import walk_back
from indices.history.step import Earlier, Step
from indices.index import Index
from indices.progress import Progress
from indices.storage.history import Version
from indices.storage.manifest import MANIFEST
from indices.storage.writer import Writer
from indices.tables.graph.keeping import with_view
from indices.tables.pieces import rows_of
from indices.tables.sql import literal
from indices.updating.changes import current
from indices.updating.committing import numbered_as
from indices.updating.erasing.finding import Erasure, erasure_of
from indices.updating.erasing.rewriting import rewritten


@dataclass(frozen=True)
class Erased:
    index: Index
    """Without it."""
    erasure: Erasure
    digests: list[str]
    """Those that the versions had, by which derived files go."""

    def is_still_named(self) -> bool:
        """Whether a longer name, a heading or a file's name has the name in it."""
        manifest, names = self.index.manifest, self.erasure.mentions.names
        files = [MANIFEST, *(file.name for file in manifest.segments)]
        if any(holds_any(self.index.folder / name, names) for name in files):
            return True
        with self.index.tables.cursor() as cursor:
            tests = (f"contains(concat_ws(' ', *COLUMNS(*)), {literal(name)})" for name in names)
            where = " OR ".join(tests) or "false"
            queries = (f"SELECT 1 FROM {rows_of(table)} WHERE {where} LIMIT 1" for table in self.index.tables)
            return any(cursor.execute(query).fetchall() for query in queries)


def holds_any(file: Path, names: Iterable[str]) -> bool:
    if not file.is_file() or not file.stat().st_size:
        return False
    with file.open("rb") as opened, mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return any(content.find(name.encode()) >= 0 for name in names)


def _with_due_view(writer: Writer, index: Index, progress: Progress) -> Index:
    """Where stated facts or trained parts refer to a table's things, those must have their present names."""
    manifest = index.manifest
    if not manifest.view_is_due or (index.stored_graph.facts.derived.all() and not manifest.numbered_as):
        return index
    writer.commit(with_view(writer, manifest, index.graph(progress)))
    return index.reopened()


def erase(index: Index, name: str, every: bool, confirm: Callable[[str], bool], progress: Progress) -> Erased:
    """`confirm` is told what would go, and says whether to go on."""
    if not name.strip():
        raise InputError("The name is empty.")
    with current(index) as (writer, index):
        index = _with_due_view(writer, index, progress)
        pasts = list(walk_back(index))
        erasure = erasure_of(pasts, name.strip(), every)
        listed = ", ".join(
            f"{count:,} {noun[: -1 if count == 1 else None]}"
            for noun, count in erasure.counts().items()
            if count
        )
        question = (
            f"This erases {name} from every version ({listed or 'only the name'}), and cannot be undone."
        )
        if not confirm(question):
            raise InputError(f"{question} Nothing was changed. If that is meant, pass --yes.")
        fields = rewritten(writer, pasts, erasure, False, progress)
        # With new digests, nothing that was derived from a version is taken for that version's any more.
        history = [own.model_copy(update={"digest": secrets.token_hex(8)}) for own in fields["history"]]
        record = Version(
            number=history[-1].number + 1,
            action="erase",
            digest=secrets.token_hex(8),
            next_fact=fields["next_fact"],
            before=writer.add_arrays("before", Step(Earlier(sources=index.manifest.sources)).packed()),
        )
        parts = {name: part for name, part in index.manifest.parts.items() if name != GROUPS}
        fields |= {"version": record.digest, "history": (*history, record), "parts": parts}
        manifest = index.manifest.model_copy(update=fields | {"numbered_as": (), "lines": None})
        taught = [entry for entry in read_glossary(index.parts) if entry not in erasure.taught]
        writer.commit(with_glossary(writer, manifest, taught))
        return Erased(index.reopened(), erasure, [own.digest for own in index.versions])


def prune(index: Index, before: KnownAt, progress: Progress) -> tuple[Index, int]:
    """The index without the versions before that one, and how many those were."""
    with current(index) as (writer, index):
        first = version_at(index.versions, before, index.timezone).number
        if not (count := first - index.versions[0].number):
            return index, 0
        index = _with_due_view(writer, index, progress)
        manifest = index.manifest
        pasts = list(takewhile(lambda past: past.version.number >= first, walk_back(index)))
        fields = rewritten(writer, pasts, Erasure(), not manifest.view_is_due, progress)
        # The facts keep their ids but not their rows, so this counts as an update for the trained parts.
        digest = hashlib.sha256(f"{manifest.version} from {first}".encode()).hexdigest()[:16]
        *history, last = fields["history"]
        fields |= {"version": digest, "history": (*history, last.model_copy(update={"digest": digest}))}
        writer.commit(manifest.model_copy(update=fields | {"numbered_as": numbered_as(index)}))
        return index.reopened(), count
