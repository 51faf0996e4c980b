"""`tkgqa index`, `tkgqa export` and `tkgqa info`."""

import shlex
import warnings
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import tkgqa
from agent.answering.wording import counted, listed
from agent.terminal import options
from agent.terminal.output import progress_bar, say, show_json
from tkgqa.cli.display import show_fields
from tkgqa.cli.previewing import show_description, show_preview
from tkgqa.cli.reading_flags import FILES_HELP, DryRun, with_reading_flags

_COUNTED = (("fact", "facts"), ("entity", "entities"), ("relation", "relations"))


@with_reading_flags
def index(
    out: Annotated[Path | None, Option(metavar="DIR", help="The folder for the index.")] = None,
    files: Annotated[
        list[str] | None,
        Argument(metavar="SOURCE...", help=FILES_HELP),
    ] = None,
    endpoint: Annotated[
        str | None, Option(metavar="URL", help="A SPARQL endpoint, in place of files. Its facts stay there.")
    ] = None,
    sample: Annotated[
        int | None,
        Option(
            metavar="N", help="The triples to read from an endpoint beside its names; 500,000 by default."
        ),
    ] = None,
    timezone: Annotated[
        str | None, Option(metavar="ZONE", help="The zone that timestamps are converted to; UTC by default.")
    ] = None,
    encoder: Annotated[
        str | None, Option(metavar="MODEL", help="The ONNX encoder of names: a Hugging Face id or a folder.")
    ] = None,
    force: Annotated[bool, Option("--force", help="Replace an index even if its updates are lost.")] = False,
    dry_run: DryRun = False,
    *,
    reading: options.Given,
) -> None:
    """Build an index from tables, databases or files of facts, or for a SPARQL endpoint."""
    from indices.storage.manifest import read_manifest

    reading |= {"timezone": timezone, "encoder": encoder}
    if dry_run:
        if endpoint:
            raise tkgqa.InputError("--dry-run goes with files, not with --endpoint.")
        show_preview(files or (), reading)
        return
    if out is None:
        raise tkgqa.InputError("Give the folder for the index with --out DIR.")
    with progress_bar() as progress:
        agent = tkgqa.index(
            files or (), out, endpoint=endpoint, sample=sample, force=force, progress=progress, **reading
        )
    tables = agent.tables()
    for table in tables.values():
        show_description(table["description"])
    if tables:
        rows = sum(table["rows"] for table in tables.values())
        counts = [counted(len(tables), "table", "tables"), counted(rows, "row", "rows")]
        stated = read_manifest(out).history[0].next_fact
        counts += [counted(stated, "other fact", "other facts")] * bool(stated)
    else:
        summary = agent.info()
        counts = [counted(summary[many], one, many) for one, many in _COUNTED]
    say(f"Indexed {listed(counts, len(counts))} in {out}.")
    say(f'Next: tkgqa ask {shlex.quote(str(out))} "What can I ask?"', "dim", stderr=True)


def export(
    directory: options.Directory,
    file: Annotated[
        Path, Argument(metavar="FILE", help="Ends in .csv, .parquet, .xlsx, .ttl or .nt; .gz may follow.")
    ],
    labels: Annotated[
        Path | None,
        Option(metavar="FILE", help="Also write the names of the ids, as `index --labels` reads them."),
    ] = None,
    table: Annotated[str | None, Option(metavar="NAME", help="Write this table, and not the facts.")] = None,
    known_at: options.KnownAt = None,
) -> None:
    """Write the facts of an index as a table or as RDF, or write one of its tables."""
    count = tkgqa.open(directory, known_at=known_at).export(file, labels=labels, table=table)
    noun = "fact" if table is None else "row"
    say(f"Wrote {counted(count, noun, f'{noun}s')} to {file}.")


def info(directory: options.Directory, as_json: options.AsJson = False) -> None:
    """Describe an index."""
    summary = tkgqa.open(directory).info()
    for warning in summary["warnings"]:
        warnings.warn(warning, stacklevel=1)
    if as_json:
        show_json(summary)
        return
    del summary["warnings"]
    tables = summary.pop("tables")
    if summary["facts"] is None:
        summary = {"facts": "not counted until a question needs the tables as a graph"} | {
            name: value for name, value in summary.items() if value is not None
        }
    else:
        summary["time_span"] = " to ".join(summary["time_span"] or ())
    show_fields(summary | {"parts": list(summary["parts"])})
    for table in tables.values():
        say("")
        show_description(table["description"])
