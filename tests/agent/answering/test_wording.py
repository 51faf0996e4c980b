import csv
import io

import pytest

from agent.answering.answer import Answer
from agent.answering.spreadsheet import to_csv
from agent.answering.wording import dated, listed

VISITS = '(facts _ "visited" "Norhaven")'


@pytest.mark.parametrize(
    ("plan", "text"),
    [
        (f"(subjects (first {VISITS}))", "Ada Voss, on 2005-04-02."),
        (f"(subjects {VISITS})", "Ada Voss (2005-04-02), Ben Oake (2006-07-11) and 김민준 (2008-01-15)."),
        ('(objects (facts "Sam_Reed_(pilot)" "lives in" _))', "Eastmere."),
        ('(when (facts "Ada Voss" "leads" _))', "2001-03-01 to 2009-06-30."),
        ('(duration (facts "Ada Voss" "leads" _) year)', "8 years."),
        (f"(count {VISITS})", "4."),
        (f"(exists {VISITS})", "Yes."),
        (f"(top (group {VISITS} year count))", "2006 (2)."),
    ],
)
def test_each_sort_of_result_has_its_sentence(guild_agent, plan, text):
    assert guild_agent.query(plan).text.partition(" Note: ")[0] == text


@pytest.mark.parametrize(
    ("time", "words"),
    [
        ("2006", "in 2006"),
        ("-0043-03", "in -0043-03"),
        ("-0043-03-15", "on -0043-03-15"),
        ("2024-03-01T09:00", "at 2024-03-01T09:00"),
        ("2001/2005", "from 2001 to 2005"),
        ("2001/..", "from 2001"),
        ("../2005", "until 2005"),
    ],
)
def test_times_take_their_preposition(time, words):
    assert dated(time) == words


def test_lists_stay_readable_when_names_hold_commas():
    assert listed(["Voss, Ada", "Oake, Ben", "Kim"], 5) == "Voss, Ada; Oake, Ben and Kim"


def test_no_csv_cell_is_a_formula():
    names = ["=1+1", " @cmd", "+x", "-2+3", "\t=x", "-12.5", 'a,"b"']
    answer = Answer(question="q", status="answered", answers=names, answer_ids=names, text="", confidence=1)
    cells = [row[0] for row in csv.reader(io.StringIO(to_csv(answer)))]
    assert cells == ["answer", "'=1+1", "' @cmd", "'+x", "'-2+3", "'\t=x", "-12.5", 'a,"b"']


def test_a_grouped_result_is_exported_as_its_table(guild_agent):
    rows = to_csv(guild_agent.query(f"(group {VISITS} year count)")).splitlines()
    assert rows[1:] == ["2005,1", "2006,2", "2008,1"]
