"""`tkgqa chat`."""

import contextlib
import importlib
import re
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

from typer import Option

from agent.llm.errors import ModelServerError
from agent.terminal import options
from agent.terminal.opening import open_agent
from agent.terminal.output import say
from agent.terminal.running import report
from indices.errors import InputError
from tkgqa.cli.display import show_answer

if TYPE_CHECKING:
    from agent.agent import Agent
    from agent.answering.answer import Answer

_GOODBYES = ("quit", "exit", "bye", "q")
_REMEMBER = re.compile(r"/?remember(?: (?:it|that|this))?[.!]?", re.I)
_OFFER = 'Say "remember" to have this question read so from now on.'
_WELCOME = 'Ask a question. "What can I ask?" gives examples, "why?" the evidence, and "quit" ends.'


@options.with_settings()
def chat(
    directory: options.Directory,
    thread: Annotated[
        str | None, Option(metavar="NAME", help="Save the conversation under this name, or resume it.")
    ] = None,
    *,
    settings: options.Given,
) -> None:
    """Hold a conversation, with follow-up questions."""
    from agent.answering.offers import is_offer
    from agent.dialogue.messages import intent_of
    from agent.limits import QuestionError
    from agent.terminal.progress import watched
    from retriever.graph import TimeLimitError

    agent = open_agent(directory, settings)
    with agent.chat(thread) as conversation:
        say(_WELCOME, "dim", stderr=True)
        if earlier := conversation.questions:
            say(f"Resuming after: {earlier[-1]}", "dim", stderr=True)
        complaint, last, picked = None, None, None
        for message in _messages():
            complaint = _refresh(agent, complaint)
            if _REMEMBER.fullmatch(message):
                _remember(agent, picked)
                continue
            try:
                answer = watched(conversation.stream(message))
            except (QuestionError, TimeLimitError, ModelServerError) as error:
                report(error)
                continue
            why = intent_of(message) == "why"
            show_answer(answer, reading=not why, evidence=why)
            if not why:
                picked, last = _picked(last, answer, conversation.questions), answer
            if picked and not why:
                say(_OFFER, "dim", stderr=True)
            if answer.choices and is_offer(answer.choices[0].id):
                say("Reply with a number to run that reading.", "dim", stderr=True)
            say("")


def _picked(last: "Answer | None", answer: "Answer", questions: list[str]) -> tuple[str, str] | None:
    """The question and its query, if a reading was just picked for one that needs no conversation."""
    from agent.answering.offers import is_offer, query_of
    from agent.understanding.leaning import stands_alone
    from agent.understanding.question import classify_alone
    from indices.time.value import Time

    query = query_of(answer)
    is_picked = last and last.question == answer.question and any(is_offer(own.id) for own in last.choices)
    if not (is_picked and query and query.language in ("plan", "sql")):
        return None
    is_whole = len(questions) == 1 or stands_alone(classify_alone(answer.question, Time.today(), "UTC"))
    return (answer.question, query.text) if is_whole else None


def _remember(agent: "Agent", picked: tuple[str, str] | None) -> None:
    if picked is None:
        say("There is nothing to remember: no reading was just picked.", stderr=True)
        return
    try:
        agent.teach(*picked, kind="question")
    except InputError as error:
        report(error)
    else:
        say("Remembered. `tkgqa teach` lists and deletes what was taught.", "dim", stderr=True)


def _refresh(agent: "Agent", complaint: str | None) -> str | None:
    """Gives what is wrong with the index's new version, which is said only if it differs from `complaint`."""
    try:
        if agent.refresh():
            say("The index has changed. Answers now come from its new version.", "dim", stderr=True)
    except InputError as error:
        if str(error) != complaint:
            say(f"Warning: Answering from the index as it was. {error}", "yellow", stderr=True)
        return str(error)
    return None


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
