"""The commands and Python names that need no planner."""

import dataclasses
import inspect
import subprocess
import sys

import pytest

import tkgqa
from indices.options import BuildOptions
from tkgqa.cli import indexing

MAYORS = '(facts _ "mayor of" "Port Averil")'


def test_index_flags_reach_the_index(cli, tmp_path):
    (tmp_path / "facts.csv").write_bytes("who,did,what,a,b\nq1,ran,1984,01/02/2020,\n".encode("cp1252"))
    (tmp_path / "labels.csv").write_text("q1,Ada Voss\n")
    columns = ["--subject", "who", "--relation", "did", "--object", "what", "--start", "a", "--end", "b"]
    flags = [
        "--header",
        "--day-first",
        "--open-end",
        "ran=point",
        "--type",
        "ran=entity",
        "--encoding",
        "cp1252",
    ]
    out = tmp_path / "index"
    ran = cli(
        "index", tmp_path / "facts.csv", "--out", out, "--labels", tmp_path / "labels.csv", *columns, *flags
    )
    assert (ran.code, ran.out) == (0, f"Indexed 1 fact, 2 entities and 1 relation in {out}.\n"), ran.err
    answer = cli("query", out, '(subjects (facts _ "ran" _))', "--json").json
    assert (answer["answers"], answer["answer_ids"]) == (["Ada Voss"], ["q1"])
    assert (answer["evidence"][0]["start"], answer["evidence"][0]["end"]) == ("2020-02-01", "2020-02-01")


def test_every_build_option_has_a_flag():
    flags = inspect.signature(indexing.index).parameters.keys() - {
        "files",
        "out",
        "endpoint",
        "sample",
        "dry_run",
        "force",
    }
    assert flags == {field.name for field in dataclasses.fields(BuildOptions)} - {
        "table"
    }  # It is for updates.


def test_info_counts(cli, islands):
    assert cli("info", islands, "--json").json["facts"] == 101
    assert ["facts", "101"] in [line.split() for line in cli("info", islands).out.splitlines()]


def test_query_shows_the_answer_reading_and_sources(cli, islands, monkeypatch):
    monkeypatch.setenv("TKGQA_MAX_EVIDENCE", "2")
    out = cli("query", islands, f"(count {MAYORS})").out
    assert out.startswith("4.")
    assert all(part in out for part in ("Read as: ", "islands.csv:2", "1996-05-01 to 2004-05-03", "2 of 4"))


def test_query_prints_csv(cli, islands):
    ran = cli("query", islands, f"(subjects (during {MAYORS} (now)))", "--as-of", "2000", "--csv")
    assert ran.out == "answer,answer_id\r\nHedda Quarrie,Hedda Quarrie\r\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["query", "DIR", "(subjects (facts"], "Error: "),
        (["query", "DIR", '(facts "Nobody" _ _)'], "Nobody"),
        (["ask", "DIR", "x" * 2001], "2,000"),
        (["ask", "DIR", "Who?", "--route", "oracle"], "no route 'oracle'"),
        (["ask", "DIR", "Who?", "--as-of", "soon"], "soon"),
        (["ask", "DIR", "Who?", "--json", "--csv"], "not both"),
        (["ask", "DIR"], "QUESTION"),
        (["ask", "no-such-index", "Who?"], "no-such-index"),
        (["eval", "DIR", "no-such-file.jsonl"], "no-such-file.jsonl"),
        (["index", "no-such-file.csv", "--out", "DIR"], "no-such-file.csv"),
    ],
)
def test_bad_input_exits_2_with_its_cause(cli, islands, arguments, cause):
    ran = cli(*[islands if argument == "DIR" else argument for argument in arguments])
    assert (ran.code, ran.out) == (2, "")
    assert cause in ran.err
    assert "Traceback" not in ran.err


def test_python_does_what_the_commands_do(tmp_path):
    (tmp_path / "facts.csv").write_text("subject,relation,object,start,end\nAda,ran,Guild,2020,\n")
    built = tkgqa.index(str(tmp_path / "facts.csv"), str(tmp_path / "index"), open_end={"ran": "point"})
    answer = tkgqa.open(tmp_path / "index").query('(when (facts "Ada" "ran" _))')
    assert isinstance(built, tkgqa.Agent)
    assert isinstance(answer, tkgqa.Answer)
    assert answer.answers == ["2020"]
    assert dir(tkgqa) == ["Agent", "Answer", "InputError", "check_model", "index", "open"]
    with pytest.raises(tkgqa.InputError, match="no option colour"):
        tkgqa.index(tmp_path / "facts.csv", tmp_path / "index", colour="red")


def test_commands_import_only_what_they_need(islands):
    script = (
        "import sys; from tkgqa.cli import main; main(sys.argv[1:]);"
        "print(*{'numpy', 'polars', 'langgraph', 'httpx2'} & sys.modules.keys())"
    )
    for arguments, expected in ((["--version"], ""), (["query", islands, MAYORS], "numpy")):
        ran = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True)
        assert ran.stdout.splitlines()[-1] == expected
