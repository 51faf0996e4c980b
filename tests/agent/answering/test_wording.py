import csv
import io

import pytest

from agent.answering.answer import Answer
from agent.answering.spreadsheet import to_csv
from agent.answering.wording import dated, listed, rounded
from tests.agent.scripted import scripted_agent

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
    assert rows[1:] == ["2005,1", "2006,2", "2007,0", "2008,1"]


@pytest.mark.parametrize(
    ("number", "text"),
    [(1234567.891, "1234567.89"), (-2 / 3, "-0.667"), (0.0000123456, "0.0000123"), (2.5, "2.5"), (0, "0")],
)
def test_rounding_keeps_small_numbers_legible(number, text):
    assert rounded(number) == text


def test_an_average_is_rounded_in_the_text_alone(make_index, tmp_path):
    rows = [("Mill", "output", value, year) for value, year in [("1", "2001"), ("1", "2002"), ("2", "2003")]]
    agent = scripted_agent(make_index([*rows, ("Kiln", "output", "0.12345", "2001")]), home=tmp_path)
    mill = '(facts "Mill" "output" _)'
    answer = agent.query(f"(average {mill})")
    assert (answer.text, answer.answers) == ("About 1.33.", ["1.33333333333333"])
    assert agent.query(f"(top (group {mill} subject average))").text == "Mill (about 1.33)."
    assert agent.query(f"(average (last {mill} 2))").text == "1.5."
    assert agent.query('(sum (facts "Kiln" "output" _))').text == "0.12345."
