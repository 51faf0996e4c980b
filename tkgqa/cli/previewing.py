"""What `--dry-run` prints."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from agent.answering.wording import counted
from agent.terminal.output import progress_bar, say, show_table

if TYPE_CHECKING:
    from indices.reading.layout import Layout
    from indices.reading.tables import Findings
    from indices.sourcing import Content
    from indices.storage.segments import SegmentContent
    from indices.tables.content import TypedTable

_RELATIONS = 40


def show_preview(files: Sequence[str], reading: dict[str, Any]) -> None:
    from indices.options import BuildOptions
    from indices.reading.problems import Problems
    from indices.reading.tables import Findings
    from indices.sourcing import read_sources

    options, findings = BuildOptions.given(reading), Findings(Problems(patient=True))
    with progress_bar() as progress:
        content = read_sources(files, options, progress, findings)
    show_content(content, findings, options.skip_bad_rows)


def show_content(content: Content, findings: Findings, skip_bad_rows: bool) -> None:
    from indices.errors import InputError

    counts = []
    for table in content.tables:
        _show_table(table)
    if content.tables:
        counts.append(counted(sum(table.rows.height for table in content.tables), "row", "rows"))
    if content.facts:
        _show_facts(content.facts, findings.layouts)
        counts.append(counted(len(content.facts.facts["id"]), "fact", "facts"))
    say(f"Read {' and '.join(counts)}. Nothing was written." if counts else "Nothing was written.")
    if bad_rows := findings.problems.listed():
        count = counted(len(bad_rows), "bad row", "bad rows")
        say("\n  ".join([f"\n{count}:", *bad_rows]))
        if not skip_bad_rows:
            raise InputError(f"The {count} would stop it. Mend the rows, or pass --skip-bad-rows.")


def show_description(lines: Sequence[str]) -> None:
    say("\n  ".join(lines))


def _show_table(table: TypedTable) -> None:
    from indices.tables.describing import describe
    from indices.tables.previewing import column_uses, first_rows

    stored, rows = first_rows(table)
    show_description(describe(stored))
    cells = ["; ".join(filter(None, own)) for own in zip(*rows, strict=True)] or [""] * len(table.encodings)
    uses = [(*use, own) for use, own in zip(column_uses(table.schema), cells, strict=True)]
    show_table(["Column", "Read as", "First values"], uses)
    say("")


def _show_facts(content: SegmentContent, layouts: Mapping[str, Layout]) -> None:
    from indices.reading.preview import Preview

    found = Preview(content)
    for name, layout in layouts.items():
        header = f"the header is on line {layout.first_line}" if layout.header else "there is no header"
        notes = [header] * bool(layout.first_line)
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
    say("")
