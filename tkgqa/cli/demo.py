"""`tkgqa demo`."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Option

import tkgqa
from agent.demo import FACTS, QUESTIONS
from agent.terminal.output import progress_bar, say
from tkgqa.cli.display import show_answer


def demo(
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The folder for the index; ~/.tkgqa/demo by default.")
    ] = None,
) -> None:
    """Index a small bundled graph and answer a few questions."""
    from agent.settings import Settings

    folder = out or Settings.load().home / "demo"
    with progress_bar() as progress:
        agent = tkgqa.index(FACTS, folder, force=out is None, progress=progress)
    say(f"The demo graph has {agent.info()['facts']} facts about an invented group of islands.")
    for question in QUESTIONS:
        say(f"\n> {question}", "cyan")
        show_answer(agent.ask(question))
    quoted = shlex.quote(str(folder))
    say(f"\nThe facts are in {FACTS}\nThe index is in {folder}\nGo on with:")
    say(f'  tkgqa ask {quoted} "What can I ask?"\n  tkgqa chat {quoted}')
