"""The `tkgqa` command. Each command imports what it needs when it runs."""

from collections.abc import Sequence
from typing import Annotated

import typer

from agent.evaluate import evaluate
from agent.serve.commands import mcp, serve
from agent.terminal.output import say
from agent.terminal.running import new_app, run
from tkgqa.cli import (
    asking,
    chatting,
    checking,
    demo,
    history,
    indexing,
    models,
    predict_training,
    query_training,
    reader_training,
    schema,
    searching,
    teaching,
    training,
    updating,
)


def main(arguments: Sequence[str] | None = None) -> int:
    app = new_app("Exact, cited answers to English questions over dated facts. Start with: tkgqa demo")
    app.callback()(_common)
    for command in (demo.demo, indexing.index, asking.ask, chatting.chat, asking.query, indexing.info):
        app.command()(command)
    for command in (updating.add, updating.remove, updating.close, indexing.export):
        app.command()(command)
    for command in (history.sync, history.history, history.undo, history.prune, history.erase):
        app.command()(command)
    app.command()(schema.schema)
    app.command()(teaching.teach)
    app.command("eval")(evaluate)
    app.command()(searching.embed)
    app.command()(searching.search)
    app.command()(serve)
    app.command()(mcp)
    app.command()(checking.check_model)
    train = new_app("Train a part of the agent.")
    reading = reader_training
    for trainer in (
        training.planner,
        reading.retriever,
        reading.distill,
        reading.sft,
        reading.grpo,
        reading.self_improve,
        query_training.logical_form,
        query_training.sparql,
        predict_training.kge,
        predict_training.aqua,
        predict_training.shapes,
    ):
        train.command()(trainer)
    for command in (models.attach, models.vllm, models.merge):
        app.command()(command)
    app.add_typer(train, name="train")
    return run(app, "tkgqa", arguments)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        say(f"tkgqa {version('tkgqa')}")
        raise typer.Exit


def _common(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass
