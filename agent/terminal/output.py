"""Writing to the terminal, where names and questions stay text: no markup, no control characters."""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich import box
from rich.bar import Bar
from rich.console import Console
from rich.table import Table
from rich.text import Text

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_WIDTH_WHEN_PIPED = 200
_LONGEST_BAR = 30


def visible(text: str) -> str:
    """The text with each control character spelled out as JSON spells it."""
    return _CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def console(*, stderr: bool = False) -> Console:
    width = None if (sys.stderr if stderr else sys.stdout).isatty() else _WIDTH_WHEN_PIPED
    return Console(stderr=stderr, width=width, markup=False, emoji=False, highlight=False)


def say(text: str, style: str = "", *, stderr: bool = False) -> None:
    console(stderr=stderr).print(Text(visible(text), style), soft_wrap=True)


def show_table(
    columns: Sequence[str],
    rows: Iterable[Sequence[object]],
    *,
    numeric: bool = False,
    amounts: Sequence[float | None] = (),
) -> None:
    """With `numeric`, every column but the first is set to the right. A terminal draws `amounts` as bars."""
    screen = console()
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for number, column in enumerate(columns):
        right = numeric and number > 0
        table.add_column(Text(visible(column)), justify="right" if right else "left", overflow="fold")
    can_draw = screen.is_terminal and screen.encoding.startswith("utf")
    if drawn := _bars(amounts, min(_LONGEST_BAR, screen.width // 3)) if can_draw else []:
        table.add_column()
    for at, row in enumerate(rows):
        table.add_row(
            *(Text("" if cell is None else visible(str(cell))) for cell in row), *drawn[at : at + 1]
        )
    screen.print(table)


def _bars(amounts: Sequence[float | None], width: int) -> list[Bar]:
    """They run both ways from zero."""
    values = [amount or 0 for amount in amounts]
    least, most = min([0, *values]), max([0, *values])
    ends = [sorted((-least, value - least)) for value in values] if most > least else []
    return [Bar(most - least, begin, end, width=width, color="cyan") for begin, end in ends]


def show_json(data: object) -> None:
    write_data(visible(json.dumps(data, ensure_ascii=False, indent=2)) + "\n")


def write_data(text: str) -> None:
    """Output for other programs, which is UTF-8 whatever the locale."""
    if sys.stdout.isatty():
        text = visible(text.replace("\r\n", "\n"))
    sys.stdout.flush()
    sys.stdout.buffer.write(text.encode())
    sys.stdout.buffer.flush()


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int | None], None]]:
    """A bar on stderr for the current stage or, where stderr is no terminal, a line for each stage."""
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    screen = console(stderr=True)
    columns = (TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn())
    with Progress(
        *columns,
        TimeElapsedColumn(),
        console=screen,
        transient=True,
        redirect_stdout=False,
        disable=not screen.is_terminal,
    ) as bar:

        def report(stage: str, done: int, total: int | None) -> None:
            stage = visible(stage)
            if not bar.tasks or bar.tasks[0].description != stage:
                for task in bar.task_ids:
                    bar.remove_task(task)
                bar.add_task(stage, total=total)
                if bar.disable:
                    say(f"{stage}...", stderr=True)
            bar.update(bar.task_ids[0], completed=done, total=total)

        yield report
