"""`tkgqa check-model`."""

from dataclasses import asdict

import typer

import tkgqa
from agent.terminal import options
from agent.terminal.output import console, say, show_json


@options.with_settings("llm_url", "llm_model")
def check_model(as_json: options.AsJson = False, *, settings: options.Given) -> None:
    """Try a model on questions with known answers, and say whether it is fit to lead."""
    with console(stderr=True).status("Asking the model."):
        verdict = tkgqa.check_model(**settings)
    if as_json:
        show_json(asdict(verdict))
    else:
        for marked in verdict.questions:
            say(f"{marked.outcome:9}{marked.question}")
        role = "is fit to lead" if verdict.is_fit else "is not fit to lead. Its readings will only be offered"
        say(f"{verdict.model} {role}.")
    raise typer.Exit(0 if verdict.is_fit else 1)
