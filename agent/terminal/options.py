"""The arguments and options that several commands share."""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

Directory = Annotated[Path, Argument(metavar="DIR", help="An index folder.")]
Questions = Annotated[
    Path, Argument(metavar="QUESTIONS", help="JSON Lines, a JSON list, QALD JSON or CSV; may be gzipped.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
AsOf = Annotated[
    str | None, Option("--as-of", metavar="DATE", help='The date that "now" means; today by default.')
]
KnownAt = Annotated[
    str | None,
    Option(
        "--known-at", metavar="VERSION_OR_TIME", help="Use the index as it was then; see `tkgqa history`."
    ),
]
Encoder = Annotated[
    str | None, Option("--encoder", metavar="MODEL", help="The index's encoder, if its folder has moved.")
]
TopK = Annotated[
    int | None,
    Option("--top-k", metavar="N", help="The groups of facts to retrieve for a sub-question; 15 by default."),
]
Seed = Annotated[int, Option("--seed", min=0, help="The seed of every random choice.")]
Device = Annotated[str, Option("--device", help="auto, cpu or cuda.")]
WorkDir = Annotated[
    Path | None,
    Option("--work-dir", metavar="DIR", help="Where unfinished work is kept, to be resumed from."),
]


def _model_option(flag: str, metavar: str, text: str) -> Any:
    return Annotated[str | None, Option(flag, metavar=metavar, help=text, rich_help_panel="Model server")]


_SETTINGS = {
    "as_of": AsOf,
    "known_at": KnownAt,
    "routes": Annotated[
        str | None,
        Option(
            "--route", help="The routes to try, in order and comma-separated: plan, sparql, read, predict."
        ),
    ],
    "threshold": Annotated[
        float | None, Option("--threshold", help="Decline readings with less confidence than this (0 to 1).")
    ],
    "aliases": Annotated[
        Path | None,
        Option("--aliases", metavar="FILE", help="Your own names for entities and phrases for relations."),
    ],
    "encoder": Encoder,
    "top_k": TopK,
    "predictor": Annotated[
        str | None, Option("--predictor", help="What scores the predict route's answers: soft, aqua or both.")
    ],
    "llm_url": _model_option("--llm-url", "URL", "An OpenAI-compatible base URL."),
    "llm_model": _model_option("--llm-model", "NAME", "The model to ask for."),
    "planner_model": _model_option("--planner-model", "NAME", "Another model for writing plans."),
    "reasoner_model": _model_option("--reasoner-model", "NAME", "Another model for the read route."),
    "sparql_model": _model_option("--sparql-model", "NAME", "Another model for the sparql route."),
    "sparql_writer": _model_option(
        "--sparql-writer",
        "WHO",
        "Who writes for the sparql route: uniq-gen, llm4qa, chat-sparql or chat-form.",
    ),
    "decomposer": _model_option(
        "--decomposer", "WHO", "Who splits questions for the read route: local or model."
    ),
}

Given = dict[str, Any]
"""Settings by name, with None for each whose flag was not given."""
Command = Callable[..., None]


def with_settings(*names: str) -> Callable[[Command], Command]:
    """Gives a command the flags of these settings, or of all. It gets their values as `settings`."""
    return with_flags({name: _SETTINGS[name] for name in names or _SETTINGS}, "settings")


def with_flags(flags: dict[str, Any], together: str) -> Callable[[Command], Command]:
    """Adds flags, by name and annotation, to a command. Its parameter `together` gets their values."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**arguments: Any) -> None:
            values = {name: arguments.pop(name) for name in flags}
            command(**{together: values}, **arguments)

        own = [parameter for name, parameter in signature(command).parameters.items() if name != together]
        added = [
            Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=flags[name]) for name in flags
        ]
        run.__signature__ = Signature(own + added)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in own + added}
        return run

    return decorate
