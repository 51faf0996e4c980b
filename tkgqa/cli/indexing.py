"""`tkgqa index`, `tkgqa export` and `tkgqa info`."""

import shlex
import warnings
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import tkgqa
from agent.answering.wording import counted, listed
from agent.terminal import options
from agent.terminal.output import progress_bar, say, show_json
from tkgqa.cli.display import show_fields

_COUNTED = (("fact", "facts"), ("entity", "entities"), ("relation", "relations"))


def _column(holds: str) -> Any:
    return Option(metavar="COLUMN", help=f"The column of {holds}.", rich_help_panel="Columns")


def index(
    out: Annotated[Path, Option(metavar="DIR", help="The folder for the index.")],
    files: Annotated[
        list[Path] | None,
        Argument(metavar="FILE...", help="RDF, or tables with one fact in each row; may be gzipped."),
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
    labels: Annotated[
        Path | None, Option(metavar="FILE", help="Rows of id and name. Further rows for an id are aliases.")
    ] = None,
    subject: Annotated[str | None, _column("subjects")] = None,
    relation: Annotated[str | None, _column("relations")] = None,
    object: Annotated[str | None, _column("objects")] = None,
    time: Annotated[str | None, _column("the times of point events")] = None,
    start: Annotated[str | None, _column("start times")] = None,
    end: Annotated[str | None, _column("end times")] = None,
    open_end: Annotated[
        list[str] | None,
        Option(
            metavar="[RELATION=]KIND",
            help="What an empty end means: ongoing (the default), unknown or point. Repeatable.",
        ),
    ] = None,
    types: Annotated[
        list[str] | None,
        Option(
            "--type",
            metavar="RELATION=KIND",
            help="What a relation's objects are: entity, number, time or text. Repeatable.",
        ),
    ] = None,
    header: Annotated[
        bool | None, Option("--header/--no-header", help="Whether the first row names the columns.")
    ] = None,
    day_first: Annotated[
        bool | None, Option("--day-first/--month-first", help="How to read a date such as 01/02/2024.")
    ] = None,
    decimal_comma: Annotated[
        bool | None, Option("--decimal-comma/--decimal-point", help="How to read a number such as 1,234.")
    ] = None,
    timezone: Annotated[
        str | None, Option(metavar="ZONE", help="The zone that timestamps are converted to; UTC by default.")
    ] = None,
    encoding: Annotated[
        str | None, Option(metavar="NAME", help="The files' text encoding; UTF-8 by default.")
    ] = None,
    languages: Annotated[
        list[str] | None,
        Option(
            "--language", metavar="TAG", help="The language of an RDF graph's names. Repeatable, best first."
        ),
    ] = None,
    encoder: Annotated[
        str | None, Option(metavar="MODEL", help="The ONNX encoder of names: a Hugging Face id or a folder.")
    ] = None,
) -> None:
    """Build an index from files of facts, or for a SPARQL endpoint."""
    with progress_bar() as progress:
        agent = tkgqa.index(
            files or (),
            out,
            endpoint=endpoint,
            sample=sample,
            progress=progress,
            labels=labels,
            subject=subject,
            relation=relation,
            object=object,
            time=time,
            start=start,
            end=end,
            open_end=open_end,
            types=types,
            header=header,
            day_first=day_first,
            decimal_comma=decimal_comma,
            timezone=timezone,
            encoding=encoding,
            languages=languages,
            encoder=encoder,
        )
    summary = agent.info()
    counts = [counted(summary[many], one, many) for one, many in _COUNTED]
    say(f"Indexed {listed(counts, len(counts))} in {out}.")
    say(f'Next: tkgqa ask {shlex.quote(str(out))} "What can I ask?"', "dim", stderr=True)


def export(
    directory: options.Directory,
    file: Annotated[
        Path, Argument(metavar="FILE", help="Ends in .csv, .parquet, .ttl or .nt; .gz may follow.")
    ],
    labels: Annotated[
        Path | None,
        Option(metavar="FILE", help="Also write the names of the ids, as `index --labels` reads them."),
    ] = None,
) -> None:
    """Write the facts of an index as a table or as RDF."""
    agent = tkgqa.open(directory)
    agent.export(file, labels=labels)
    say(f"Wrote {counted(agent.info()['facts'], 'fact', 'facts')} to {file}.")


def info(directory: options.Directory, as_json: options.AsJson = False) -> None:
    """Describe an index."""
    summary = tkgqa.open(directory).info()
    for warning in summary["warnings"]:
        warnings.warn(warning, stacklevel=1)
    if as_json:
        show_json(summary)
        return
    del summary["warnings"]
    span = " to ".join(summary["time_span"] or ())
    show_fields(summary | {"time_span": span, "parts": list(summary["parts"])})
