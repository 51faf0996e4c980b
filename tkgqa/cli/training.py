"""`tkgqa train`."""

from typing import Annotated

from typer import Option

import tkgqa
from agent.terminal import options
from agent.terminal.output import progress_bar, say
from tkgqa.cli.display import show_figures


def planner(
    directory: options.Directory,
    questions: options.Questions,
    seed: options.Seed = 0,
    minutes: Annotated[float, Option(help="The time to spend, at most.")] = 12,
    as_json: options.AsJson = False,
    encoder: options.Encoder = None,
) -> None:
    """Adapt the planner to this graph, from questions and their answers."""
    agent = tkgqa.open(directory, encoder=encoder)
    with progress_bar() as progress:
        figures = agent.train_planner(questions, seed=seed, minutes=minutes, progress=progress)
    show_figures(figures, as_json)
    say(f"Later commands on {directory} use the trained planner.", stderr=True)
