"""`tkgqa embed` and `tkgqa search`."""

import sys
from contextlib import redirect_stdout
from typing import Annotated

from typer import Argument, Option

import tkgqa
from agent.answering.wording import counted, listed
from agent.terminal import options
from agent.terminal.output import progress_bar, say, show_json, show_table

_TIMES_SHOWN = 3


@options.with_settings("encoder")
def embed(
    directory: options.Directory,
    device: options.Device = "auto",
    work_dir: options.WorkDir = None,
    ray: Annotated[
        str | None, Option(metavar="ADDRESS", help="Encode on the Ray cluster at HOST:PORT, or auto.")
    ] = None,
    *,
    settings: options.Given,
) -> None:
    """Embed the facts, for `search` and the read route. Only what is new is encoded."""
    agent = tkgqa.open(directory, **settings)
    # Ray prints its notices where the results go.
    with progress_bar() as progress, redirect_stdout(sys.stderr):
        agent.embed(device=device, work_dir=work_dir, progress=progress, ray=ray)
    groups = agent.info()["parts"]["groups"]["details"]["groups"]
    say(f"{directory} has {counted(groups, 'group', 'groups')} of facts embedded.")


@options.with_settings("top_k", "as_of", "aliases", "encoder")
def search(
    directory: options.Directory,
    question: Annotated[list[str], Argument(metavar="QUESTION", help="A question or a topic.")],
    plain: Annotated[
        bool, Option("--plain", help="The nearest groups, with no filter or splitting.")
    ] = False,
    as_json: options.AsJson = False,
    *,
    settings: options.Given,
) -> None:
    """Show the facts that the read route retrieves for a question."""
    found = tkgqa.open(directory, **settings).search(" ".join(question), plain=plain)
    if as_json:
        show_json(found.to_dict())
        return
    say(f"Wanted: {found.answer_type}", "dim")
    if found.unplaced:
        say(f"Not in this graph: {', '.join(found.unplaced)}", "yellow")
    for number, part in enumerate(found.sub_questions, 1):
        say(f"\n{number}. {part.text}", "bold")
        if filters := [*part.names, *part.limits, *filter(None, [part.order])]:
            say(f"Filters: {'; '.join(filters)}", "dim")
        rows = [
            [
                f"{group.cosine:.2f}",
                group.subject,
                group.relation,
                group.object,
                _times(group.times, group.facts),
            ]
            for group in part.groups
        ]
        if rows:
            show_table(["Cosine", "Subject", "Relation", "Object", "When"], rows)
        else:
            say("No facts.")


def _times(times: list[str], total: int) -> str:
    more = [f"{total - _TIMES_SHOWN:,} more"] * (total > _TIMES_SHOWN)
    return listed([*times[:_TIMES_SHOWN], *more], _TIMES_SHOWN + 1)
