"""`tkgqa train`."""

from typing import Annotated

from typer import Option

import tkgqa
from agent.terminal import options
from agent.terminal.output import progress_bar, say, show_json
from tkgqa.cli.display import show_fields


def planner(
    directory: options.Directory,
    questions: options.Questions,
    seed: Annotated[int, Option(min=0, help="The seed of every random choice.")] = 0,
    minutes: Annotated[float, Option(help="The time to spend, at most.")] = 12,
    as_json: options.AsJson = False,
    encoder: options.Encoder = None,
) -> None:
    """Adapt the planner to this graph, from questions and their answers."""
    agent = tkgqa.open(directory, encoder=encoder)
    with progress_bar() as progress:
        figures = agent.train_planner(questions, seed=seed, minutes=minutes, progress=progress)
    if as_json:
        show_json(figures)
    else:
        show_fields(figures)
    say(f"Later commands on {directory} use the trained planner.", stderr=True)
