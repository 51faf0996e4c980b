"""`tkgqa attach`, `vllm` and `merge`, which put a trained model to use."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from agent.terminal import options
from agent.terminal.output import say, write_data


def attach(
    directory: options.Directory,
    model: Annotated[Path, Argument(metavar="MODEL", help="The --out folder of a trainer.")],
) -> None:
    """Store a trained model in an index, so that later commands use it."""
    from indices.index import Index
    from training import stored

    stored.attach(Index.open(directory), model)
    say(f"Attached. {stored.use_of(directory, model)}")


def vllm(
    model: Annotated[Path, Argument(metavar="MODEL", help="An adapter's folder, or an index that has one.")],
) -> None:
    """Print the command that serves trained LoRA adapters with vLLM."""
    from training.stored import vllm_line

    write_data(f"{vllm_line(model)}\n")


def merge(
    model: Annotated[Path, Argument(metavar="MODEL", help="An adapter's folder.")],
    out: Annotated[Path, Option(metavar="DIR", help="A new folder for the whole model.")],
    device: options.Device = "auto",
) -> None:
    """Fold a LoRA adapter into its base model, for servers that take no adapters."""
    from training.recipe import load_recipe

    recipe = load_recipe(device=device)
    from training import models

    models.merge(model, recipe, out)
    say(f"Serve it with: {shlex.join(['transformers', 'serve', str(out), '--host', '127.0.0.1'])}")
