import pytest

from indices.time.value import Time
from retriever.timex.cycles import find_cycles
from retriever.timex.finder import find_times
from retriever.timex.fiscal import in_calendar_words

AS_OF = Time.of(2024, 5, 15)


def cycles(text):
    return [
        (text[c.start : c.end], c.weekdays or c.clock) for c in find_cycles(text, find_times(text, AS_OF))
    ]


@pytest.mark.parametrize(
    ("phrase", "meaning"),
    [
        ("on a Friday", (5,)),
        ("on Mondays or Tuesdays", (1, 2)),
        ("at weekends", (6, 7)),
        ("on a weekday", (1, 2, 3, 4, 5)),
        ("after 7:30 pm", ((">", 19 * 60 + 30),)),
        ("before noon", (("<", 12 * 60),)),
        ("between 10pm and 06:00", ((">=", 22 * 60), ("<=", 6 * 60))),
        ("in the afternoon", ((">=", 12 * 60), ("<", 18 * 60))),
    ],
)
def test_a_cycle_is_found_beside_a_date(phrase, meaning):
    assert cycles(f"Who called {phrase} in 2021?") == [(phrase, meaning)]


@pytest.mark.parametrize(
    "text",
    [
        "Who played Ash Wednesday?",
        "on Sunday 31 March 2024",
        "on 5 March 2010 at 3 pm",
        "after 25:00",
        "on Tuesday",
    ],
)
def test_names_and_dates_are_no_cycles(text):
    assert cycles(text) == []


@pytest.mark.parametrize(
    ("phrase", "first_month", "words"),
    [
        ("FY24", 4, "the year ending March 2024"),
        ("FY 2023/24", 7, "the year ending June 2024"),
        ("fiscal year 2022", 1, "the year ending December 2022"),
        ("last fiscal year", 4, "the year ending March 2024"),
        ("the current financial year", 10, "the year ending September 2024"),
        ("Q1 FY2024", 10, "the quarter ending December 2023"),
        ("the third quarter of last fiscal year", 4, "the quarter ending December 2023"),
        ("last fiscal quarter", 2, "the quarter ending April 2024"),
        ("fiscal Q3", 4, "the quarter ending December 2023"),
    ],
)
def test_a_fiscal_period_is_put_in_calendar_words(phrase, first_month, words):
    assert list(in_calendar_words(f"in {phrase}?", first_month, AS_OF)) == [(3, 3 + len(phrase), words)]
