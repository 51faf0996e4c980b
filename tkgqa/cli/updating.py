"""`tkgqa add`, `tkgqa remove` and `tkgqa close`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import tkgqa
from agent.answering.wording import counted
from agent.terminal import options
from agent.terminal.output import progress_bar, say, show_json
from tkgqa.cli.previewing import show_content, show_description
from tkgqa.cli.reading_flags import FILES_HELP, DryRun, with_reading_flags

if TYPE_CHECKING:
    from indices.updating.committing import Change

Files = Annotated[list[str], Argument(metavar="SOURCE...", help=FILES_HELP)]


TableName = Annotated[
    str | None,
    Option(
        "--table", metavar="NAME", help="The table that the rows are for. By default their headings tell."
    ),
]


@with_reading_flags
def add(
    directory: options.Directory,
    files: Files,
    table: TableName = None,
    keep_both: Annotated[
        bool, Option("--keep-both", help="Take nothing for a correction of what is there.")
    ] = False,
    dry_run: DryRun = False,
    as_json: options.AsJson = False,
    *,
    reading: options.Given,
) -> None:
    """Add the facts and rows in files. One with a known key corrects what is there."""
    change = _change(directory, files, reading | {"table": table}, dry_run, True, keep_both)
    _show(change, "added", "already there", dry_run, as_json)


@with_reading_flags
def remove(
    directory: options.Directory,
    files: Files,
    table: TableName = None,
    dry_run: DryRun = False,
    as_json: options.AsJson = False,
    *,
    reading: options.Given,
) -> None:
    """Remove the facts and rows in files."""
    change = _change(directory, files, reading | {"table": table}, dry_run, False)
    _show(change, "removed", "not there", dry_run, as_json)


def close(
    directory: options.Directory,
    subject: Annotated[str, Argument(metavar="SUBJECT", help="A name or an id.")],
    relation: Annotated[str, Argument(metavar="RELATION")],
    end: Annotated[str, Option(metavar="DATE", help="When it ended.")],
    object: Annotated[str | None, Argument(metavar="[OBJECT]", help="Needed if several are ongoing.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """Give an end to an ongoing fact."""
    from indices.updating.closing import closing

    change = tkgqa.open(directory)._update(closing(subject, relation, object, end), None)
    _show(change, "closed", "already closed", False, as_json)


def _change(
    directory: Path,
    files: list[str],
    reading: options.Given,
    dry_run: bool,
    is_adding: bool,
    keep_both: bool = False,
) -> "Change":
    from indices.index import Index
    from indices.options import BuildOptions
    from indices.reading.problems import Problems
    from indices.reading.tables import Findings
    from indices.sourcing import Content
    from indices.updating import changes
    from indices.updating.reading import read_given

    chosen = BuildOptions.given(reading, for_update=True)
    if not dry_run:
        agent = tkgqa.open(directory)
        with progress_bar() as progress:
            if is_adding:
                return agent._update(changes.addition(files, chosen, progress, keep_both), progress)
            return agent._update(changes.removal(files, chosen, progress), progress)
    index, findings = Index.open(directory), Findings(Problems(patient=True))
    index.need_facts("An update")
    with progress_bar() as progress:
        given = read_given(files, chosen, index, progress, findings)
    show_content(Content(given.facts), findings, chosen.skip_bad_rows)
    return changes.added(given, index, keep_both) if is_adding else changes.removed(given, index)


def _show(change: "Change", verb: str, unchanged: str, dry_run: bool, as_json: bool) -> None:
    from indices.tables.describing import describe

    if as_json:
        show_json(change.counts())
        return

    def said(counts: dict[str, int], noun: str) -> str:
        parts = [f"{counted(counts[verb], noun, f'{noun}s')} {'would be ' * dry_run}{verb}"]
        parts += [f"{counts['removed']:,} replaced"] * bool(counts["removed"] and verb == "added")
        parts += [f"{counts['closed']:,} closed"] * bool(counts["closed"] and verb != "closed")
        parts += [f"{counts['unchanged']:,} {unchanged}"] * bool(counts["unchanged"])
        return f"{', '.join(parts)}."

    for own in change.tables:
        if not own.table.pieces:
            show_description(describe(own.table.model_copy(update={"rows": own.added.height})))
        say(f"{own.table.name}: {said(own.counts(), 'row')}")
    if change.facts and (any(change.facts.counts().values()) or not change.tables):
        say(said(change.facts.counts(), "fact"))
