"""The trainers of the read route."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from agent.terminal import options
from agent.terminal.output import progress_bar
from indices.errors import InputError
from tkgqa.cli.display import show_figures
from tkgqa.cli.trainers import BaseModel, Config, finish, work_folder

if TYPE_CHECKING:
    from training.reader.traces import Trace

Limit = Annotated[int, Option(min=1, metavar="N", help="Use a seeded sample of at most N questions.")]
Data = Annotated[
    list[str], Option(metavar="NAME=FILE", help="Traces from `tkgqa train distill`. Repeatable.")
]
OutModel = Annotated[Path, Option("--out", metavar="MODEL", help="The folder for the adapter.")]

_TEACHING = ("llm_url", "llm_model", "top_k", "as_of", "aliases", "encoder")


@options.with_settings(*_TEACHING)
def distill(
    directory: options.Directory,
    questions: options.Questions,
    out: Annotated[
        Path, Option(metavar="FILE", help="Write the traces here, and resume from what it holds.")
    ],
    limit: Limit = 10_000,
    seed: options.Seed = 0,
    device: options.Device = "auto",
    work_dir: options.WorkDir = None,
    as_json: options.AsJson = False,
    *,
    settings: options.Given,
) -> None:
    """Write reasoning traces for the reasoner: by a teacher at --llm-url, or else from executed plans."""
    from training.reader.jobs import Job

    with progress_bar() as progress:
        figures = Job(directory, settings, work_dir, progress).distill(questions, out, limit, seed, device)
    show_figures(figures, as_json)


def sft(
    data: Data,
    out: OutModel,
    base_model: BaseModel = None,
    config: Config = None,
    device: options.Device = "auto",
    seed: options.Seed = 0,
    work_dir: options.WorkDir = None,
    as_json: options.AsJson = False,
) -> None:
    """Tune the reasoner on traces, with LoRA or QLoRA."""
    from training.recipe import load_recipe

    traces, recipe = _traces(data), load_recipe(config, device, seed, base_model)
    from training.reader.sft import train_sft

    finish(train_sft(traces, recipe, work_folder(work_dir), out), as_json, out)


def grpo(
    data: Data,
    out: OutModel,
    base_model: BaseModel = None,
    config: Config = None,
    device: options.Device = "auto",
    seed: options.Seed = 0,
    work_dir: options.WorkDir = None,
    as_json: options.AsJson = False,
) -> None:
    """Refine the reasoner by rewarding its form, answers and grounding. Give SFT's result as --base-model."""
    from training.recipe import load_recipe

    traces, recipe = _traces(data), load_recipe(config, device, seed, base_model)
    from training.reader.grpo import train_grpo

    finish(train_grpo(traces, recipe, work_folder(work_dir), out), as_json, out)


@options.with_settings(*_TEACHING)
def retriever(
    directory: options.Directory,
    questions: options.Questions,
    limit: Limit = 2000,
    base_model: BaseModel = None,
    config: Config = None,
    device: options.Device = "auto",
    seed: options.Seed = 0,
    work_dir: options.WorkDir = None,
    as_json: options.AsJson = False,
    *,
    settings: options.Given,
) -> None:
    """Tune the encoder of facts from questions and their answers, and embed the facts again."""
    from training.reader.jobs import Job
    from training.recipe import load_recipe

    with progress_bar() as progress:
        job = Job(directory, settings, work_dir, progress)
        figures = job.retriever(questions, limit, load_recipe(config, device, seed), base_model)
    finish(figures, as_json)


@options.with_settings(*_TEACHING)
def self_improve(
    directory: options.Directory,
    questions: options.Questions,
    out: Annotated[Path | None, Option(metavar="MODEL", help="The folder for the best adapter.")] = None,
    valid: Annotated[
        Path | None, Option(metavar="FILE", help="Validation questions; by default a fifth is held out.")
    ] = None,
    only: Annotated[str | None, Option(metavar="LOOP", help="Run one loop: retriever or reasoner.")] = None,
    rounds: Annotated[int, Option(min=1, help="The most rounds of each loop.")] = 3,
    limit: Limit = 2000,
    base_model: BaseModel = None,
    config: Config = None,
    device: options.Device = "auto",
    seed: options.Seed = 0,
    work_dir: options.WorkDir = None,
    as_json: options.AsJson = False,
    *,
    settings: options.Given,
) -> None:
    """Improve the retriever and then the reasoner, round by round, while validation improves."""
    from training.reader.jobs import Job
    from training.recipe import load_recipe

    if only not in (None, "retriever", "reasoner"):
        raise InputError(f"There is no loop {only!r}. Give retriever or reasoner.")
    if (out is None) != (only == "retriever"):
        raise InputError("Give --out for the reasoner's adapter, or else --only retriever.")
    with progress_bar() as progress:
        job, recipe = (
            Job(directory, settings, work_dir, progress),
            load_recipe(config, device, seed, base_model),
        )
        figures = job.self_improve(questions, valid, limit, recipe, rounds, only != "reasoner", out)
    finish(figures, as_json, out)


def _traces(data: list[str]) -> list["Trace"]:
    from training.reader.traces import read_traces

    return read_traces(Path(given if Path(given).exists() else given.split("=", 1)[-1]) for given in data)
