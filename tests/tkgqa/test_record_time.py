import json
import logging
from datetime import UTC, datetime

import pytest
from starlette.testclient import TestClient

import tkgqa
from agent.dialogue.messages import intent_of
from agent.serve.app import create_app
from agent.serve.following import Follower
from agent.serve.settings import ServerSettings
from agent.settings import Settings
from indices.history.moments import version_at
from indices.storage.history import Version
from tkgqa.cli import main

FACTS = """subject,relation,object,start,end
Mira Holm,works at,Tern,2019,
Ivo Park,works at,Tern,2015,
Bo Lind,works at,Auk,2020,
"""
BOATS = "boat,seats\nPetrel,12\nSkua,8\nDunlin,4\n"
WHERE = "Where does Mira Holm work?"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    def call(*arguments, code=0):
        assert main(arguments) == code
        printed = capsys.readouterr()
        return printed.err if code else printed.out

    monkeypatch.chdir(tmp_path)
    (tmp_path / "facts.csv").write_text(FACTS)
    call("index", "facts.csv", "--out", "index")
    (tmp_path / "facts.csv").write_text(
        FACTS.replace("Tern,2019", "Gull,2019") + "Cy Voss,works at,Auk,2021,\n"
    )
    return call


def test_sync_history_undo_and_prune(run, tmp_path):
    assert run("sync", "index", "--dry-run").startswith("Would be: 1 added, 1 corrected.")
    said = run("sync", "index")
    assert said.startswith("Version 2: 1 added, 1 corrected.") and "object from Tern to Gull" in said
    assert run("sync", "index") == "No fact or row has changed.\n"
    assert "Cy Voss works at Auk" in run("history", "index", "Cy Voss")
    assert "--force" in run("index", "facts.csv", "--out", "index", code=2)
    assert run("undo", "index").startswith("Version 3 is as version 1 was: 1 corrected, 1 removed.")
    assert "undo (to 1)" in run("history", "index")
    (tmp_path / "facts.csv").write_text(FACTS.partition("Ivo")[0])
    assert "--yes" in run("sync", "index", code=2)
    assert json.loads(run("sync", "index", "--yes", "--json"))["removed"] == 2
    assert run("prune", "index", "--before", "3") == "Deleted 2 versions.\n"
    assert "--yes" in run("erase", "index", "Ivo Park", code=2)
    assert run("erase", "index", "Ivo Park", "--yes").startswith("Erased from every version: 1 fact.")


def test_every_exact_route_answers_as_it_did_then(run, tmp_path):
    run("sync", "index")
    for command in (
        ("ask", "index", WHERE),
        ("query", "index", '(objects (facts "Mira Holm" "works at" _))'),
        ("query", "index", "SELECT object FROM facts WHERE subject = 'Mira Holm'", "--sql"),
        ("query", "index", 'SELECT ?o { ?s rdfs:label "Mira Holm" ; relation:works%20at ?o }', "--sparql"),
    ):
        answers = [
            json.loads(run(*command, "--json", *then))["answers"] for then in ((), ("--known-at", "1"))
        ]
        assert answers == [["Gull"], ["Tern"]], command
    run("export", "index", "then.csv", "--known-at", "1")
    assert "Gull" not in (tmp_path / "then.csv").read_text()
    (tmp_path / "asked.jsonl").write_text(json.dumps({"question": WHERE, "answers": ["Tern"]}))
    assert (
        json.loads(run("eval", "index", "asked.jsonl", "--known-at", "1", "--json"))["overall"]["exact"] == 1
    )
    assert "Voss" not in run("ask", "index", "Where does Cy work?", "--known-at", "1")
    with pytest.raises(tkgqa.InputError, match="needs the latest version"):
        tkgqa.open("index", known_at=1).undo()


def test_sql_reads_the_rows_of_any_version(tmp_path):
    (boats := tmp_path / "boats.csv").write_text(BOATS)
    agent = tkgqa.index(boats, tmp_path / "index")
    for text in (BOATS.replace("Petrel,12\n", ""), BOATS.replace("8", "9")):
        boats.write_text(text)
        agent.sync()
    query = "SELECT seats || ' at ' || _line FROM stored.boats"
    assert [agent.query(query, language="sql", known_at=version).answers for version in (1, 2, 3)] == [
        ["12 at 2", "8 at 3", "4 at 4"],
        ["8 at 2", "4 at 3"],
        ["12 at 2", "9 at 3", "4 at 4"],
    ]
    assert agent.ask("What was corrected by the last sync?").answers == ["Skua: seats from 8 to 9"]
    assert agent.ask("What changed in the last update?", known_at=2).answers == ["Petrel (seats 12)"]
    assert agent.ask("What changed in the last update?", known_at=1).status == "no_facts"


@pytest.mark.parametrize("question", ["What changed in 2020?", "What changed in the last version of Tern?"])
def test_a_question_about_the_data_is_not_one_about_the_index(question):
    assert intent_of(question) == "question"


@pytest.mark.parametrize(
    ("known_at", "meant"),
    [
        *((given, 1) for given in (1, "1", "v1", "2024-03-05T10:00", "2024-03-05T09:00:00Z")),
        *((given, 2) for given in ("2024-03-05", "5 March 2024", datetime(2024, 3, 5, 22, tzinfo=UTC))),
        *((given, 3) for given in ("2024", "2024-03-06", "2024-03-05T23:30:00.5+00:00")),
        *((given, "no version") for given in (0, 4, "-1")),
        ("2023", "Nothing is recorded"),
        *((given, "neither a version nor a time") for given in ("soon", "03/04/2024")),
    ],
)
def test_a_time_means_the_last_version_made_by_its_end(known_at, meant):
    versions = [
        Version(number=n, time=datetime(2024, 3, 5, hour, tzinfo=UTC), action="sync", digest="", next_fact=0)
        for n, hour in enumerate((9, 22, 23), 1)
    ]
    if isinstance(meant, int):
        assert version_at(versions, known_at, "Europe/Oslo").number == meant
    else:
        with pytest.raises(tkgqa.InputError, match=meant):
            version_at(versions, known_at, "Europe/Oslo")


def test_a_watched_file_is_synced_and_the_server_takes_known_at(run, tmp_path, caplog):
    folders, settings = {"staff": tmp_path / "index"}, Settings.load()
    follower = Follower("staff", tmp_path / "index", settings)

    def looked():
        follower.look()
        return len(tkgqa.open("index").history())

    assert [looked(), looked(), looked()] == [1, 2, 2]
    (tmp_path / "facts.csv").write_text(FACTS.partition("Ivo")[0])
    with caplog.at_level(logging.WARNING):
        assert [looked(), looked(), looked()] == [2, 2, 2]
    assert caplog.text.count("This sync deletes") == 1
    with TestClient(
        create_app(folders, settings, ServerSettings.load(), False), "http://localhost"
    ) as client:
        replies = [
            client.post("/v1/ask", json={"question": WHERE, "known_at": own}) for own in (None, 1, "2", 9)
        ]
    assert [own.json().get("answers") for own in replies] == [["Gull"], ["Tern"], ["Gull"], None]
    assert replies[-1].status_code == 400


def test_two_messages_at_once_on_one_thread_are_both_kept(run):
    agent, other = tkgqa.open("index"), "Where does Bo Lind work?"
    with agent.chat("both") as first, agent.chat("both") as second:
        under_way = first.stream(WHERE)
        next(under_way)
        second.ask(other)
        list(under_way)
        assert second.questions == [other, WHERE]
