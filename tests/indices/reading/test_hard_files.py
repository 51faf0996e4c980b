"""Files whose cells, size or time zone need more than plain reading."""

import os
import subprocess
import sys
from datetime import timedelta

import pytest
from openpyxl import Workbook

import tkgqa
from indices.errors import InputError
from indices.progress import silent
from indices.rdf.parsing import read_triples
from indices.reading import lines


def test_a_workbook_of_facts_has_amounts_of_time_and_names_its_hidden_rows(tmp_path):
    book = Workbook()
    book.active.append(["subject", "relation", "object"])
    for name, minutes in (("Ann", 1565), ("Bo", 210), ("Cy", 0.5)):
        book.active.append([name, "lap", timedelta(minutes=minutes)])
    book.active.row_dimensions[3].hidden = True
    book.save(tmp_path / "laps.xlsx")
    with pytest.warns(UserWarning, match="line 3, which the workbook hides"):
        agent = tkgqa.index(tmp_path / "laps.xlsx", tmp_path / "index")
    assert agent.query('(sum (facts _ "lap" _))').answers == ["106530"]
    assert agent.query('(subjects (highest (facts _ "lap" _)))').answers == ["Ann"]


@pytest.mark.parametrize("before", range(0, 12, 3))
def test_a_line_is_whole_or_refused_wherever_a_piece_ends(tmp_path, monkeypatch, before):
    monkeypatch.setattr(lines, "CHARACTERS_AT_ONCE", 7)
    monkeypatch.setenv("TKGQA_MAX_CELL_SIZE", "12")
    (file := tmp_path / "a.csv").write_text(f"{'a' * before}\n{'b' * 12}\nc\n")
    assert [text for batch in lines.read_lines(file, "utf-8") for text in batch["text"]][1:] == [
        "b" * 12,
        "c",
    ]
    for length in (13, 100):
        file.write_text(f"{'a' * before}\n{'b' * length}\nc\n")
        with pytest.raises(InputError, match=r"a\.csv:2: .*12 characters.*TKGQA_MAX_CELL_SIZE"):
            list(lines.read_lines(file, "utf-8"))


def test_a_literal_past_the_parsers_limit(tmp_path):
    (file := tmp_path / "a.nt").write_text(f'<urn:a> <urn:b> "{"x" * 17_000_000}" .\n')
    with pytest.raises(InputError, match=r"a\.nt:1: .*16 MB"):
        read_triples([file], ["a.nt"], "utf-8", silent, {})


def test_time_zones_need_no_database_of_the_system(tmp_path):
    (tmp_path / "a.csv").write_text("subject,relation,object,time\nAnn,met,Bo,2024-03-01T23:30:00Z\n")
    program = (
        "import tkgqa; agent = tkgqa.index('a.csv', 'index', timezone='Europe/Oslo');"
        "print(agent.ask('Who met Bo at 2024-03-01T23:30:00Z?').text)"
    )
    bare = os.environ | {"PYTHONTZPATH": "", "TZDIR": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, env=bare, capture_output=True, text=True
    )
    assert done.stdout == "Ann, at 2024-03-02T00:30:00.\n", done.stderr
