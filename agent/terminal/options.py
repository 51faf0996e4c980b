"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Directory = Annotated[Path, Argument(metavar="DIR", help="An index folder.")]
Questions = Annotated[
    Path, Argument(metavar="QUESTIONS", help="JSON Lines, a JSON list or CSV; may be gzipped.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
AsOf = Annotated[
    str | None, Option("--as-of", metavar="DATE", help='The date that "now" means; today by default.')
]
Route = Annotated[str | None, Option("--route", help="The routes to try, comma-separated. There is: plan.")]
Threshold = Annotated[
    float | None, Option("--threshold", help="Decline readings with less confidence than this (0 to 1).")
]
Aliases = Annotated[
    Path | None,
    Option("--aliases", metavar="FILE", help="Your own names for entities and phrases for relations."),
]
Encoder = Annotated[
    str | None, Option("--encoder", metavar="MODEL", help="The index's encoder, if its folder has moved.")
]

_MODEL = "Model server"
LlmUrl = Annotated[
    str | None,
    Option(
        "--llm-url",
        metavar="URL",
        help="An OpenAI-compatible base URL, for questions that are not understood locally.",
        rich_help_panel=_MODEL,
    ),
]
LlmModel = Annotated[
    str | None, Option("--llm-model", metavar="NAME", help="The model to ask for.", rich_help_panel=_MODEL)
]
PlannerModel = Annotated[
    str | None,
    Option(
        "--planner-model", metavar="NAME", help="Another model for writing plans.", rich_help_panel=_MODEL
    ),
]
