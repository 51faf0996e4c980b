"""`tkgqa add`, `tkgqa remove` and `tkgqa close`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import tkgqa
from agent.answering.wording import counted
from agent.terminal import options
from agent.terminal.output import progress_bar, say, show_json
from tkgqa.cli.previewing import show_content
from tkgqa.cli.reading_flags import FILES_HELP, DryRun, with_reading_flags

Files = Annotated[list[str], Argument(metavar="SOURCE...", help=FILES_HELP)]


@with_reading_flags
def add(
    directory: options.Directory,
    files: Files,
    dry_run: DryRun = False,
    as_json: options.AsJson = False,
    *,
    reading: options.Given,
) -> None:
    """Add the facts in files. A row with an end closes the ongoing fact that has its start."""
    _show(
        _change(directory, files, reading, dry_run, is_adding=True),
        "added",
        "already there",
        dry_run,
        as_json,
    )


@with_reading_flags
def remove(
    directory: options.Directory,
    files: Files,
    dry_run: DryRun = False,
    as_json: options.AsJson = False,
    *,
    reading: options.Given,
) -> None:
    """Remove the facts in files."""
    _show(
        _change(directory, files, reading, dry_run, is_adding=False), "removed", "not there", dry_run, as_json
    )


def close(
    directory: options.Directory,
    subject: Annotated[str, Argument(metavar="SUBJECT", help="A name or an id.")],
    relation: Annotated[str, Argument(metavar="RELATION")],
    end: Annotated[str, Option(metavar="DATE", help="When it ended.")],
    object: Annotated[str | None, Argument(metavar="[OBJECT]", help="Needed if several are ongoing.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """Give an end to an ongoing fact."""
    counts = tkgqa.open(directory).close_fact(subject, relation, object, end=end)
    _show(counts, "closed", "already closed", False, as_json)


def _change(
    directory: Path, files: list[str], reading: options.Given, dry_run: bool, is_adding: bool
) -> dict[str, int]:
    if not dry_run:
        agent = tkgqa.open(directory)
        with progress_bar() as progress:
            return (agent.add if is_adding else agent.remove)(files, progress=progress, **reading)

    from indices.index import Index
    from indices.options import BuildOptions
    from indices.reading.problems import Problems
    from indices.reading.tables import Findings
    from indices.sourcing import Content
    from indices.updating.changes import _read
    from indices.updating.comparing import adding, removing
    from indices.updating.renumbering import renumbered

    index = Index.open(directory)
    index.need_facts("An update")
    options, findings = BuildOptions.given(reading), Findings(Problems(patient=True))
    with progress_bar() as progress:
        content = _read(files, options, index, progress, findings)
    show_content(Content(content), findings, options.skip_bad_rows)
    return (adding if is_adding else removing)(
        renumbered(content, index.graph(), with_aliases=False), index
    ).counts()


def _show(counts: dict[str, int], verb: str, unchanged: str, dry_run: bool, as_json: bool) -> None:
    if as_json:
        show_json(counts)
        return
    parts = [f"{counted(counts[verb], 'fact', 'facts')} {'would be ' * dry_run}{verb}"]
    parts += [f"{counts['closed']:,} closed"] * bool(counts["closed"] and verb != "closed")
    parts += [f"{counts['unchanged']:,} {unchanged}"] * bool(counts["unchanged"])
    say(f"{', '.join(parts)}.")
