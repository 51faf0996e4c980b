"""The trainers of the sparql route."""

from pathlib import Path
from typing import Annotated

from typer import Option

from agent.terminal import options
from agent.terminal.output import progress_bar
from tkgqa.cli.trainers import BaseModel, Config, finish, work_folder

Labels = Annotated[
    list[str] | None,
    Option(metavar="NAME=FILE", help="Names for a graph's ids: a JSON object, or rows of id and name."),
]
Limit = Annotated[
    int | None, Option(min=1, metavar="N", help="A seeded sample of N questions of each graph.")
]
Out = Annotated[Path, Option("--out", metavar="MODEL", help="The folder for the trained model.")]


def logical_form(
    data: Annotated[list[str], Option(metavar="NAME=FILE", help="Questions with a `sexpr`. Repeatable.")],
    out: Out,
    labels: Labels = None,
    method: Annotated[str | None, Option(help="lora (the default), qlora, p-tuning or freeze.")] = None,
    chain_of_thought: Annotated[
        bool, Option(help="Whether the model writes the steps before the form.")
    ] = True,
    limit: Limit = None,
    base_model: BaseModel = None,
    config: Config = None,
    device: options.Device = "auto",
    seed: options.Seed = 0,
    work_dir: options.WorkDir = None,
    as_json: options.AsJson = False,
) -> None:
    """Tune a language model to write S-expressions (LLM4QA)."""
    from training.queries.datasets import read_datasets
    from training.recipe import load_recipe

    datasets = read_datasets(data, labels or ())
    recipe = load_recipe(config, device, seed, base_model, method=method and method.lower())
    from training.queries.logical_form import train_logical_form

    figures = train_logical_form(datasets, recipe, chain_of_thought, limit, work_folder(work_dir), out)
    finish(figures, as_json, out)


def sparql(
    data: Annotated[list[str], Option(metavar="NAME=FILE", help="Questions with a `sparql`. Repeatable.")],
    out: Out,
    labels: Labels = None,
    resources: Annotated[bool, Option(help="Whether the model is given extracted resources.")] = True,
    limit: Limit = None,
    base_model: BaseModel = None,
    config: Config = None,
    device: options.Device = "auto",
    seed: options.Seed = 0,
    work_dir: options.WorkDir = None,
    as_json: options.AsJson = False,
) -> None:
    """Tune one T5 to write SPARQL for each named graph (UniQ-Gen)."""
    from training.queries.datasets import read_datasets
    from training.recipe import load_recipe

    datasets = read_datasets(data, labels or ())
    recipe = load_recipe(config, device, seed, query_model=base_model)
    from training.queries.sparql import Training

    with progress_bar() as progress:
        figures = Training(datasets, recipe, resources, limit, work_folder(work_dir)).run(out, progress)
    finish(figures, as_json, out)
