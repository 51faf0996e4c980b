import io
import sys
from datetime import date

import polars as pl
import pytest

from agent.answering.answer import Answer
from indices.errors import InputError
from retriever.result import ResultTable
from tkgqa.cli.display import show_answer

MARKUP = "<img src=x onerror=alert(1)>"


def answer(columns, rows, status="answered"):
    return Answer(question="?", status=status, text=MARKUP, confidence=1, table=ResultTable(columns, rows))


def test_frames_have_typed_columns_and_keep_those_with_one_heading():
    found = answer(["day", "sum", "sum"], [["2024-01-05", 1, "=1"], ["2024-01-06", None, "x"]])
    assert found.to_polars().schema == {"day": pl.Date, "sum": pl.Int64, "sum 2": pl.String}
    assert found.to_polars().rows() == [(date(2024, 1, 5), 1, "=1"), (date(2024, 1, 6), None, "x")]
    frame = found.to_pandas()
    assert (frame["day"].dt.day.tolist(), frame["sum"].sum(), frame["sum 2"][0]) == ([5, 6], 1, "=1")
    with pytest.raises(InputError, match="no result"):
        answer(["a"], [], "not_understood").to_polars()


def test_a_notebook_shows_a_table_in_which_all_is_text():
    shown = answer([MARKUP, "sum"], [[f"{MARKUP}\x1b", at] for at in range(31)])._repr_html_()
    assert "<img" not in shown and "\x1b" not in shown
    assert shown.count("<tr>") == 31
    assert "30 of 31 rows" in shown


@pytest.mark.parametrize("is_terminal", [True, False])
def test_a_terminal_draws_bars_both_ways_from_zero(monkeypatch, is_terminal):
    screen = io.StringIO()
    screen.isatty = lambda: is_terminal
    monkeypatch.setattr(sys, "stdout", screen)
    monkeypatch.setenv("COLUMNS", "100")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    show_answer(answer(["name", "sum"], [["gain", 20], ["loss", -10], ["none", None]]))
    lengths = [line.count("█") for line in screen.getvalue().splitlines()[-3:]]
    assert lengths == ([20, 10, 0] if is_terminal else [0, 0, 0])
