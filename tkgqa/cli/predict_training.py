"""The trainers of the predict route."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from agent.terminal import options
from agent.terminal.output import progress_bar, say
from tkgqa.cli.display import show_figures
from tkgqa.cli.trainers import BaseModel, work_folder

Config = Annotated[Path | None, Option(metavar="FILE", help="A TOML file of settings.")]


def kge(
    directory: options.Directory,
    valid: Annotated[
        Path | None, Option(metavar="FILE", help="Facts that tell when to stop; else 5% are held out.")
    ] = None,
    test: Annotated[
        Path | None, Option(metavar="FILE", help="Facts to report on, and never to learn.")
    ] = None,
    rank: Annotated[int | None, Option(help="The size of a vector, in complex numbers.")] = None,
    minutes: Annotated[float | None, Option(help="No epoch begins after this time; 10 by default.")] = None,
    config: Config = None,
    device: options.Device = "auto",
    seed: options.Seed = 0,
    work_dir: options.WorkDir = None,
    as_json: options.AsJson = False,
) -> None:
    """Train graph embeddings, from which missing facts are predicted."""
    from indices.index import Index
    from training.embeddings.knobs import KgeKnobs
    from training.fitting import load_knobs

    index = Index.open(directory)
    knobs = load_knobs(KgeKnobs, config, device, seed=seed, rank=rank, minutes=minutes)
    from training.embeddings.kge import train_kge

    with progress_bar() as progress:
        figures = train_kge(index, knobs, valid, test, work_folder(work_dir), progress)
    show_figures(figures, as_json)
    say(f"Ask for predictions with: tkgqa ask {directory} QUESTION --route plan,predict", stderr=True)


@options.with_settings("llm_url", "llm_model")
def aqua(
    directory: options.Directory,
    settings: options.Given,
    questions: Annotated[
        list[Path] | None,
        Argument(metavar="[QUESTIONS]...", help="Questions with answers. More are made from the graph."),
    ] = None,
    valid: Annotated[
        Path | None,
        Option(metavar="FILE", help="Questions that choose the predictor; else some are held out."),
    ] = None,
    base_model: BaseModel = None,
    config: Config = None,
    device: options.Device = "auto",
    seed: options.Seed = 0,
    work_dir: options.WorkDir = None,
    as_json: options.AsJson = False,
) -> None:
    """Train Aqua-QA, which predicts the answers to questions with and, or, not and several hops."""
    from agent.evaluation.questions import read_questions
    from agent.llm.client import ModelClient
    from agent.settings import Settings
    from indices.index import Index
    from training.aqua.knobs import AquaKnobs
    from training.fitting import load_knobs

    index, loaded = Index.open(directory), Settings.load(**settings)
    given = [one for file in questions or () for one in read_questions(file)]
    held = read_questions(valid) if valid else []
    knobs = load_knobs(AquaKnobs, config, device, seed=seed, base_model=base_model)
    from training.aqua.training import Training

    with progress_bar() as progress:
        client = ModelClient(loaded) if loaded.llm_url else None
        figures = Training(index, knobs, client, work_folder(work_dir), progress).run(given, held)
    show_figures(figures, as_json)
    say(f"Ask for predictions with: tkgqa ask {directory} QUESTION --route predict", stderr=True)


def shapes(
    directory: Annotated[Path | None, Argument(metavar="[DIR]", help="An index folder.")] = None,
    questions: Annotated[
        list[Path] | None, Argument(metavar="[QUESTIONS]...", help="Questions with answers or queries.")
    ] = None,
    data: Annotated[
        list[str] | None, Option(metavar="NAME=FILE", help="Without DIR: questions with queries. Repeatable.")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="MODEL", help="Without DIR: the folder for the model.")
    ] = None,
    valid: Annotated[Path | None, Option(metavar="FILE", help="Questions to report on.")] = None,
    model: Annotated[
        str | None, Option(help="text, graph or both (the default), which is co-distilled.")
    ] = None,
    config: Config = None,
    device: options.Device = "auto",
    seed: options.Seed = 0,
    work_dir: options.WorkDir = None,
    as_json: options.AsJson = False,
) -> None:
    """Train a model that predicts the shape of a question's query."""
    from agent.evaluation.questions import read_questions
    from indices.errors import InputError
    from indices.index import Index
    from training.fitting import load_knobs
    from training.queries.datasets import read_datasets
    from training.shapes.knobs import ShapeKnobs
    from training.stored import next_step

    if bool(directory) == bool(data) or bool(data) != bool(out):
        raise InputError(
            "Give either an index, DIR [QUESTIONS]..., or both --data NAME=FILE and --out MODEL."
        )
    given = [one for file in questions or () for one in read_questions(file)]
    given += [one for dataset in read_datasets(data or ()).values() for one in dataset.questions]
    held, work = read_questions(valid) if valid else [], work_folder(work_dir)
    knobs = load_knobs(ShapeKnobs, config, device, seed=seed, model=model and model.lower())
    from training.shapes.training import GraphTraining, train_on_text

    with progress_bar() as progress:
        if directory:
            figures = GraphTraining(Index.open(directory), knobs, progress).run(given, held, work)
        elif out:
            figures = train_on_text(given, held, knobs, work, out, progress)
    show_figures(figures, as_json)
    if out:
        say(next_step(out), stderr=True)
