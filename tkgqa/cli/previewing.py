"""What `--dry-run` prints."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from agent.answering.wording import counted
from agent.terminal.output import progress_bar, say, show_table

if TYPE_CHECKING:
    from indices.index import Index
    from indices.storage.segments import SegmentContent

_RELATIONS = 40


def show_preview(
    files: Sequence[Path], reading: dict[str, Any], known: Index | None = None
) -> SegmentContent:
    from indices.errors import InputError
    from indices.options import BuildOptions
    from indices.reading.preview import preview

    options = BuildOptions.given(reading)
    with progress_bar() as progress:
        found = preview(files, options, progress, known)
    for name, layout in found.layouts.items():
        header = f"the header is on line {layout.first_line}" if layout.header else "there is no header"
        notes = [header] * bool(layout.first_line)
        notes += [f"each row is an event of the type {layout.event}"] * bool(layout.event)
        notes += [f'the relation is "{layout.constant}"'] * bool(layout.constant)
        say(f"{name}: {'; '.join(notes)}" if notes else name, "bold")
        show_table(["Column", "Read as"], layout.uses())
        say("")
    relations = found.relations()
    show_table(["Relation", "Objects", "Facts"], relations[:_RELATIONS], numeric=True)
    if len(relations) > _RELATIONS:
        say(f"and {len(relations) - _RELATIONS:,} more", "dim")
    say("")
    show_table(["Subject", "Relation", "Object", "When", "Details", "Source"], found.first_facts())
    say(f"\nRead {counted(len(found.content.facts['id']), 'fact', 'facts')}. Nothing was written.")
    if found.bad_rows:
        count = counted(len(found.bad_rows), "bad row", "bad rows")
        say("\n  ".join([f"\n{count}:", *found.bad_rows]))
        if not options.skip_bad_rows:
            raise InputError(f"The {count} would stop it. Mend the rows, or pass --skip-bad-rows.")
    return found.content
