"""The flags that say how files are read, which `index`, `add` and `remove` share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from agent.terminal.options import with_flags

FILES_HELP = "CSV or other delimited text, a workbook, Parquet, JSON, RDF, a folder, a database file or URL."
DryRun = Annotated[bool, Option("--dry-run", help="Show how the files would be read, and write nothing.")]


def _column(help: str, flag: str = "", kind: Any = str, metavar: str = "COLUMN") -> Any:
    return Annotated[
        kind | None, Option(*flag.split(), metavar=metavar, help=help, rich_help_panel="Columns")
    ]


def _cells(help: str, flag: str, kind: Any = bool, metavar: str | None = None) -> Any:
    return Annotated[kind | None, Option(flag, metavar=metavar, help=help, rich_help_panel="Files and cells")]


with_reading_flags = with_flags(
    {
        "subject": _column("The column of subjects. Alone, it makes each other column a relation."),
        "relation": _column(
            "The column of relations, or the one relation of all rows.", metavar="COLUMN|NAME"
        ),
        "object": _column("The column of objects."),
        "time": _column("The column of the times of point events."),
        "start": _column("The column of start times."),
        "end": _column("The column of end times."),
        "event": _column("Each row is an event of this kind, such as meeting.", "--event", metavar="NOUN"),
        "participants": _column(
            "A column of those who take part in the event. Repeatable.", "--participant", list[str]
        ),
        "ignore": _column("A column to leave out. Repeatable.", "--ignore", list[str]),
        "schema": _column(
            "A schema that `tkgqa schema` printed, as you edited it.", "--schema", Path, "FILE"
        ),
        "header": _cells("Whether the first row names the columns.", "--header/--no-header"),
        "sheets": _cells("A workbook's sheet, by name or number. Repeatable.", "--sheet", list[str], "NAME"),
        "labels": _cells(
            "Rows of id and name. Further rows for an id are aliases.", "--labels", Path, "FILE"
        ),
        "open_end": _cells(
            "What an empty end means: ongoing (the default), unknown or point. Repeatable.",
            "--open-end",
            list[str],
            "[RELATION=]KIND",
        ),
        "types": _cells(
            "What a relation's objects are: entity, number, time or text. Repeatable.",
            "--type",
            list[str],
            "RELATION=KIND",
        ),
        "day_first": _cells("How to read a date such as 01/02/2024.", "--day-first/--month-first"),
        "decimal_comma": _cells("How to read a number such as 1,234.", "--decimal-comma/--decimal-point"),
        "encoding": _cells("The files' text encoding; UTF-8 by default.", "--encoding", str, "NAME"),
        "languages": _cells(
            "The language of an RDF graph's names. Repeatable, best first.", "--language", list[str], "TAG"
        ),
        "skip_bad_rows": _cells("List bad rows and go on without them.", "--skip-bad-rows"),
    },
    "reading",
)
