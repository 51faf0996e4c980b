"""`tkgqa ask` and `tkgqa query`."""

import os
import re
import shlex
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import tkgqa
from agent.answering.wording import counted
from agent.terminal import options
from agent.terminal.opening import open_agent
from agent.terminal.output import console, say, show_json, write_data
from indices.errors import InputError
from tkgqa.cli.display import show_answer

AsCsv = Annotated[bool, Option("--csv", help="Print the answers, or a grouped result's table, as CSV.")]
Out = Annotated[
    Path | None, Option("--out", metavar="FILE", help="Write the result as .csv, .parquet or .xlsx.")
]

_LIMITS_FOR_A_FILE: dict[str, Any] = {"max_rows": 1_000_000, "time_limit": 120}
"""The usual ones suit a screen or a reply."""
_PICKS_SHOWN = 10
_PREPARING = "Running. The first query on a large index waits for its store to be built."
_SPARQL = re.compile(r"\s*((prefix|base|ask|construct|describe)\b|select\b(?=.*\{)(?=.*[?$]\w))", re.I | re.S)
_SQL = re.compile(r"\s*(--|/\*|(select|with|from|values)\b)", re.IGNORECASE)


@options.with_settings()
def ask(
    directory: options.Directory,
    question: Annotated[list[str], Argument(metavar="QUESTION", help="A question in English.")],
    as_json: options.AsJson = False,
    as_csv: AsCsv = False,
    out: Out = None,
    pick: Annotated[
        list[str] | None, Option(metavar="ID", help="The id of a choice: an entity or a reading. Repeatable.")
    ] = None,
    history: Annotated[
        list[str] | None, Option(metavar="QUESTION", help="An earlier question, oldest first. Repeatable.")
    ] = None,
    *,
    settings: options.Given,
) -> None:
    """Answer one question."""
    from agent.terminal.progress import watched

    _check_format(as_json, as_csv)
    agent = open_agent(directory, settings)
    if out:
        agent.check_output(out)
    answer = watched(agent.stream(" ".join(question), history=history or (), pick=pick or ()))
    _print(answer, as_json, as_csv, out)
    if answer.choices and not as_json:
        say("Ask again with one of:", stderr=as_csv)
        for number, choice in enumerate(answer.choices[:_PICKS_SHOWN], 1):
            say(f"{number}. --pick {shlex.quote(choice.id)}", stderr=as_csv)


def query(
    directory: options.Directory,
    text: Annotated[
        str, Argument(metavar="TEXT", help="A plan in its text form, or - to read standard input.")
    ],
    sql: Annotated[bool, Option("--sql", help="TEXT is one SQL SELECT over the index's tables.")] = False,
    sparql: Annotated[bool, Option("--sparql", help="TEXT is a SPARQL query.")] = False,
    sexpr: Annotated[bool, Option("--sexpr", help="TEXT is an S-expression.")] = False,
    as_json: options.AsJson = False,
    as_csv: AsCsv = False,
    out: Out = None,
    as_of: options.AsOf = None,
    known_at: options.KnownAt = None,
) -> None:
    """Run a plan, SQL, SPARQL or an S-expression."""
    _check_format(as_json, as_csv)
    if (
        len(flags := [flag for flag, on in (("--sql", sql), ("--sparql", sparql), ("--sexpr", sexpr)) if on])
        > 1
    ):
        raise InputError(f"Give {flags[0]} or {flags[1]}, not both.")
    limits = {
        name: most
        for name, most in _LIMITS_FOR_A_FILE.items()
        if out and f"TKGQA_{name.upper()}" not in os.environ
    }
    agent = tkgqa.open(directory, as_of=as_of, known_at=known_at, **limits)
    if out:
        agent.check_output(out)
    text = _piped() if text == "-" else text
    if not sql and not sparql and (language := _looks_like(text)):
        raise InputError(f"This looks like {language}. Add --{language.lower()}.")
    screen = console(stderr=True)
    with screen.status(_PREPARING) if sparql and screen.is_terminal else nullcontext():
        answer = agent.query(
            text, language="sql" if sql else "sparql" if sparql else "sexpr" if sexpr else "plan"
        )
    _print(answer, as_json, as_csv, out)


def _looks_like(text: str) -> str | None:
    """Both languages have SELECT, but only SPARQL's needs braces and variables."""
    return "SPARQL" if _SPARQL.match(text) else "SQL" if _SQL.match(text) else None


def _piped() -> str:
    try:
        return sys.stdin.read().removeprefix("\ufeff")
    except UnicodeError:
        raise InputError("Standard input is not valid UTF-8 text.") from None


def _check_format(as_json: bool, as_csv: bool) -> None:
    if as_json and as_csv:
        raise InputError("Give --json or --csv, not both.")


def _print(answer: "tkgqa.Answer", as_json: bool, as_csv: bool, out: Path | None) -> None:
    has_result = answer.status not in ("not_understood", "ambiguous")
    rows = answer.save(out, overwrite=True) if out and has_result else None
    if as_json:
        show_json(answer.to_dict())
    elif as_csv:
        from agent.answering.spreadsheet import to_csv

        write_data(to_csv(answer))
        if not answer.answers or answer.notes:
            say(answer.text, stderr=True)
    else:
        show_answer(answer, table=out is None)
    if rows is not None:
        say(f"Wrote {counted(rows, 'row', 'rows')} to {out}.", stderr=True)
    elif out:
        say(f"There is no result, so {out} was not written.", stderr=True)
