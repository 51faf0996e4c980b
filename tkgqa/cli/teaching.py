"""`tkgqa teach`."""

from typing import Annotated

from typer import Argument, Option

import tkgqa
from agent.terminal import options
from agent.terminal.output import say, show_json, show_table

_KINDS = "name, phrase, inverse, wording, measure, fiscal year or question. By default the meaning tells."


def teach(
    directory: options.Directory,
    words: Annotated[
        str | None,
        Argument(metavar="[WORDS]", help='Your words, or a sentence: "margin is profit over sales".'),
    ] = None,
    meaning: Annotated[
        str | None, Argument(metavar="[MEANING]", help="A name, relation, column, formula, month or query.")
    ] = None,
    kind: Annotated[str | None, Option("--kind", metavar="KIND", help=_KINDS)] = None,
    forget: Annotated[bool, Option("--forget", help="Delete what these words were taught to mean.")] = False,
    as_json: options.AsJson = False,
) -> None:
    """Teach the index a name, phrase, measure, fiscal year or question. With no words, list them."""
    entries = tkgqa.open(directory).teach(words, meaning, kind=kind, forget=forget)
    if as_json:
        show_json(entries)
    elif forget:
        say(f"Forgotten: {words}")
    elif words is not None:
        say(f"Taught: {entries[-1]['text']}")
    elif entries:
        show_table(("kind", "words", "meaning"), [(e["kind"], e["words"], e["meaning"]) for e in entries])
    else:
        say("Nothing has been taught yet.", stderr=True)
