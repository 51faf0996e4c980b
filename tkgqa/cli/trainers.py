"""What the commands that tune Hugging Face models share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from agent.terminal.output import say
from tkgqa.cli.display import show_figures

Config = Annotated[
    str | None,
    Option(metavar="FILE", help="A TOML file of settings, or a preset: cpu or gpu (by the device)."),
]
BaseModel = Annotated[
    str | None, Option("--base-model", metavar="MODEL", help="The model, or earlier result, to start from.")
]


def work_folder(work_dir: Path | None) -> Path:
    from agent.settings import Settings

    return work_dir or Settings.load().work


def finish(figures: dict[str, Any], as_json: bool, model: Path | None = None) -> None:
    from accelerate import PartialState

    from training.stored import next_step

    if PartialState().is_main_process:
        show_figures(figures, as_json)
        if model:
            say(next_step(model), stderr=True)
