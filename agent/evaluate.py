"""`python -m agent.evaluate`, which is also `tkgqa eval`."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from agent.terminal import options
from agent.terminal.opening import open_agent
from agent.terminal.output import progress_bar, say, show_json, show_table
from agent.terminal.running import new_app, run

_SHARES = {
    "hits_at_1": "Hits@1",
    "hits_at_10": "Hits@10",
    "f1": "F1",
    "exact": "Exact",
    "wrong": "Wrong",
    "declined": "Declined",
    "mrr": "MRR",
}
_MACRO = ("precision", "recall", "F1")


@options.with_settings()
def evaluate(
    directory: options.Directory,
    questions: options.Questions,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Write the answers here, and resume from what it holds.")
    ] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Start again instead of resuming.")] = False,
    limit: Annotated[int | None, Option(metavar="N", help="Only the first N questions.")] = None,
    qald: Annotated[
        Path | None, Option(metavar="FILE", help="Also write the answers and their queries as QALD JSON.")
    ] = None,
    workers: Annotated[
        int | None, Option(metavar="N", help="Processes; by default one for each core, if the file is long.")
    ] = None,
    ray: Annotated[
        str | None, Option(metavar="ADDRESS", help="Answer on the Ray cluster at HOST:PORT, or auto.")
    ] = None,
    as_json: options.AsJson = False,
    *,
    settings: options.Given,
) -> None:
    """Answer a file of questions and print the scores."""
    agent = open_agent(directory, settings)
    # Ray prints its notices, such as that of a dead worker, where the results go.
    with progress_bar() as progress, redirect_stdout(sys.stderr):
        scores = agent.evaluate(
            questions,
            out,
            limit=limit,
            overwrite=overwrite,
            qald=qald,
            progress=progress,
            workers=workers,
            ray=ray,
        )
    if scores["resumed"]:
        say(f"Kept {scores['resumed']:,} answers that were already in {out}.", stderr=True)
    if as_json:
        show_json(scores)
    else:
        _show_scores(scores)


def _show_scores(scores: dict[str, Any]) -> None:
    overall = scores["overall"]
    shares = [share for share in _SHARES if overall[share] is not None]
    groups = [("overall", overall), *scores["by_complexity"].items(), *scores["by_type"].items()]
    rows = [
        [
            name,
            f"{group['questions']:,}",
            *("-" if group[share] is None else f"{group[share]:.3f}" for share in shares),
            f"{group['median_ms']:.0f}",
        ]
        for name, group in groups
    ]
    show_table(["", "N", *(_SHARES[share] for share in shares), "ms"], rows, numeric=True)
    if overall["macro_f1"] is not None:
        macro = ", ".join(f"{name} {overall[f'macro_{name.lower()}']:.3f}" for name in _MACRO)
        say(f"\nMacro {macro}; QALD F1 {overall['qald_f1']:.3f}.")
    say(f"\nLatency: median {overall['median_ms']:.1f} ms, 95th percentile {overall['p95_ms']:.1f} ms.")


if __name__ == "__main__":
    app = new_app("Answer a file of questions and print the scores.")
    app.command()(evaluate)
    sys.exit(run(app, "python -m agent.evaluate"))
