import json
from dataclasses import asdict

import pytest

import tkgqa
from tkgqa.cli import main

STAFF = "Name;Team;From;To\nMira Holm;Nets;5 March 2019;\nIvo Park;Ropes;2015;2018\n"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "staff.csv").write_text(STAFF)
    (tmp_path / "more.csv").write_text(STAFF + "Zoë Brandt;Nets;2021;\n")
    (tmp_path / "bad.csv").write_text(STAFF + "Bo;Nets;2020;;x\n")

    def call(*arguments, code=0):
        assert main(arguments) == code
        printed = capsys.readouterr()
        return printed.err if code else printed.out

    return call


def test_a_dry_run_shows_the_reading_and_writes_nothing(run, tmp_path):
    shown = " ".join(run("index", "staff.csv", "--subject", "name", "--out", "staff", "--dry-run").split())
    assert "staff: 2 rows" in shown and "named by Name, lasting from From to To" in shown
    assert "From start 2019-03-05; 2015" in shown
    (tmp_path / "facts.csv").write_text("subject,relation,object,date\nMira,met,Ivo,5 March 2019\n")
    assert "Mira met Ivo 2019-03-05 facts.csv:2" in " ".join(run("index", "facts.csv", "--dry-run").split())
    assert not (tmp_path / "staff").exists()
    assert "1 bad row" in run("index", "bad.csv", "--subject", "name", "--dry-run", code=2)
    assert "--out" in run("index", "staff.csv", "--subject", "name", code=2)


def test_add_close_and_remove(run):
    run("index", "staff.csv", "--subject", "name", "--out", "staff")
    assert run("add", "staff", "more.csv", "--dry-run").endswith(
        "staff: 1 row would be added, 2 already there.\n"
    )
    assert run("add", "staff", "more.csv") == "staff: 1 row added, 2 already there.\n"
    assert run("close", "staff", "Mira Holm", "team", "--end", "2023") == "staff: 1 row closed.\n"
    assert json.loads(run("ask", "staff", "Who is in the Nets team now?", "--json"))["answers"] == [
        "Zoë Brandt"
    ]
    assert "bad.csv:4" in run("remove", "staff", "bad.csv", code=2)
    counts = json.loads(run("remove", "staff", "bad.csv", "--skip-bad-rows", "--json"))
    assert counts == {"added": 0, "removed": 1, "closed": 0, "unchanged": 1}
    assert "no index" in run("add", "absent", "more.csv", code=2)


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_an_export_reads_back_unchanged(tmp_path, name):
    rows = (
        "s,p,o,start,end,note\n=1+1,mass,1.234,2020,,@x\n'=A1,knows,-Bo,,2021,\n007,knows,NA,2019,unknown,\n"
    )
    (tmp_path / "facts.csv").write_text(rows)
    agent = tkgqa.index(tmp_path / "facts.csv", tmp_path / "first", decimal_comma=False)
    agent.export(tmp_path / name)
    again = tkgqa.index(tmp_path / name, tmp_path / "second")
    first, second = (
        [asdict(f) | {"source": ""} for f in one.query("(facts _ _ _)").evidence] for one in (agent, again)
    )
    assert first == second and {fact["subject"] for fact in first} == {"=1+1", "=A1", "007"}
    assert name != "out.csv" or "\n'=1+1," in (tmp_path / name).read_text()
    assert agent.add(tmp_path / name)["unchanged"] == 3
