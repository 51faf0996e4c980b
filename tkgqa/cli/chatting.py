"""`tkgqa chat`."""

import contextlib
import importlib
import sys
from collections.abc import Iterator
from typing import Annotated

from typer import Option

import tkgqa
from agent.llm.errors import ModelServerError
from agent.terminal import options
from agent.terminal.output import say
from agent.terminal.running import report
from indices.errors import InputError
from tkgqa.cli.display import show_answer

_GOODBYES = ("quit", "exit", "bye", "q")
_WELCOME = 'Ask a question. "What can I ask?" gives examples, "why?" the evidence, and "quit" ends.'


def chat(
    directory: options.Directory,
    thread: Annotated[
        str | None, Option(metavar="NAME", help="Save the conversation under this name, or resume it.")
    ] = None,
    as_of: options.AsOf = None,
    route: options.Route = None,
    threshold: options.Threshold = None,
    aliases: options.Aliases = None,
    encoder: options.Encoder = None,
    llm_url: options.LlmUrl = None,
    llm_model: options.LlmModel = None,
    planner_model: options.PlannerModel = None,
) -> None:
    """Hold a conversation, with follow-up questions."""
    from agent.dialogue.messages import intent_of
    from agent.limits import QuestionError
    from retriever.graph import TimeLimitError

    agent = tkgqa.open(
        directory,
        as_of=as_of,
        routes=route,
        threshold=threshold,
        aliases=aliases,
        encoder=encoder,
        llm_url=llm_url,
        llm_model=llm_model,
        planner_model=planner_model,
    )
    with agent.chat(thread) as conversation:
        say(_WELCOME, "dim", stderr=True)
        if earlier := conversation.questions:
            say(f"Resuming after: {earlier[-1]}", "dim", stderr=True)
        for message in _messages():
            try:
                answer = conversation.ask(message)
            except (QuestionError, TimeLimitError, ModelServerError) as error:
                report(error)
                continue
            why = intent_of(message) == "why"
            show_answer(answer, reading=not why, evidence=why)
            say("")


def _messages() -> Iterator[str]:
    interactive = sys.stdin.isatty()
    if interactive:
        # Importing readline gives `input` line editing. Windows has its own.
        with contextlib.suppress(ImportError):
            importlib.import_module("readline")
    while True:
        try:
            message = input("> " if interactive and sys.stdout.isatty() else "").strip()
        except EOFError:
            return
        except UnicodeDecodeError:
            raise InputError("The input is not valid UTF-8 text.") from None
        if message.lower().strip("/:.!") in _GOODBYES:
            return
        if message:
            yield message
