"""`tkgqa sync`, `history`, `undo`, `prune` and `erase`."""

import sys
from typing import Annotated, Any

import typer
from typer import Argument, Option

import tkgqa
from agent.answering.wording import counted
from agent.terminal import options
from agent.terminal.output import progress_bar, say, show_json, show_table, visible
from tkgqa.cli.reading_flags import with_reading_flags

_KINDS = ("added", "corrected", "removed")
_CHANGES_SHOWN = 10
Yes = Annotated[bool, Option("--yes", "-y", help="Do not ask before deleting.")]


def _confirm(question: str) -> bool:
    return sys.stdin.isatty() and typer.confirm(f"{visible(question)} Go on?", err=True)


@with_reading_flags
def sync(
    directory: options.Directory,
    files: Annotated[
        list[str] | None,
        Argument(metavar="[SOURCE]...", help="Only these, which may be new or have moved. By default all."),
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Show what would change, and write nothing.")] = False,
    yes: Yes = False,
    as_json: options.AsJson = False,
    *,
    reading: options.Given,
) -> None:
    """Make an index match its sources as they are now, as one new version."""
    agent = tkgqa.open(directory)
    before, questions = agent.history()[-1]["version"], list[str]()

    def run(consent: Any) -> dict[str, Any]:
        with progress_bar() as progress:
            return agent.sync(files or (), dry_run=dry_run, yes=consent, progress=progress, **reading)

    # The question is put once the progress bar and the writer's lock are out of the way.
    try:
        synced = run(yes or dry_run or questions.append)
    except tkgqa.InputError:
        if not (questions and _confirm(questions[0])):
            raise
        synced = run(questions[0].__eq__)
    if as_json:
        show_json(synced)
    elif any(synced[kind] for kind in _KINDS):
        _show(synced, "Would be" if dry_run else f"Version {synced['version']}")
    elif synced["version"] > before:
        say(f"Version {synced['version']}: only the places of facts and rows, or their schema, changed.")
    else:
        say("No fact or row has changed.")


def undo(directory: options.Directory, as_json: options.AsJson = False) -> None:
    """Take back the last change. Repeat it to go further back."""
    with progress_bar() as progress:
        undone = tkgqa.open(directory).undo(progress=progress)
    if as_json:
        show_json(undone)
    else:
        _show(undone, f"Version {undone['version']} is as version {undone['restored']} was")


def _counts(counts: dict[str, Any]) -> str:
    return ", ".join(f"{counts[kind]:,} {kind}" for kind in _KINDS if counts[kind]) or "nothing changed"


def _show(changed: dict[str, Any], opening: str) -> None:
    say(f"{opening}: {_counts(changed)}.")
    for name, counts in changed["tables"].items() if len(changed["tables"]) > 1 else ():
        say(f"{name}: {_counts(counts)}.")
    for change in changed["changes"][:_CHANGES_SHOWN]:
        say(f"  {change['change']:<9} {change['text']}" + f"  [{change['source']}]" * bool(change["source"]))
    if (more := sum(changed[kind] for kind in _KINDS) - _CHANGES_SHOWN) > 0:
        say(f"  and {more:,} more")


def history(
    directory: options.Directory,
    name: Annotated[
        str | None, Argument(metavar="[NAME]", help="List the changes about this name or id.")
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """List an index's versions, or the changes about a name."""
    entries = tkgqa.open(directory).history(name)
    if as_json:
        show_json(entries)
    elif name is None:
        rows = (
            (
                own["version"],
                own["time"],
                own["action"] + f" (to {own.get('restores')})" * ("restores" in own),
                _counts(own) * (own["action"] != "erase"),
                ", ".join(own["sources"]),
            )
            for own in entries
        )
        show_table(("version", "time", "command", "changes", "sources"), rows)
    elif entries:
        fields = ("version", "time", "change", "text", "source")
        show_table(
            ("version", "time", "change", "what", "source"), ([own[key] for key in fields] for own in entries)
        )
    else:
        say(f"No version has anything named {name}.")


def prune(
    directory: options.Directory,
    before: Annotated[str, Option(metavar="VERSION_OR_TIME", help="The earliest version to keep.")],
) -> None:
    """Delete old versions, and what only they held."""
    with progress_bar() as progress:
        count = tkgqa.open(directory).prune(before, progress=progress)
    say(f"Deleted {counted(count, 'version', 'versions')}.")


def erase(
    directory: options.Directory,
    name: Annotated[str, Argument(metavar="NAME", help="A name or an id.")],
    every: Annotated[bool, Option("--all", help="Erase every thing that has this name.")] = False,
    forget: Annotated[
        bool, Option("--forget", help="Also delete the saved conversations that mention it.")
    ] = False,
    yes: Yes = False,
    as_json: options.AsJson = False,
) -> None:
    """Remove a thing from every version and every derived file. This cannot be undone."""
    erased = tkgqa.open(directory).erase(name, all=every, forget=forget, yes=yes or _confirm)
    if as_json:
        show_json(erased)
        return
    counts = [
        counted(erased[f"{noun}s"], noun, f"{noun}s")
        for noun in ("fact", "row", "cell", "phrase")
        if erased[f"{noun}s"]
    ]
    say(f"Erased from every version: {', '.join(counts) or 'the name'}.")
    chats = "These conversations were deleted" if forget else "These saved conversations may still hold it"
    for key, advice in (
        ("parts", "These trained parts may still hold it. Train them again"),
        ("conversations", chats),
        ("sources", "Take it out of the sources too, or a sync brings it back"),
    ):
        if erased[key]:
            say(f"{advice}: {', '.join(erased[key])}.")
    if erased["still_named"]:
        say("The name still stands in another thing's name, a heading or the name of a file.")
