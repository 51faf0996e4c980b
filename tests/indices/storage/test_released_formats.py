"""What a release stored must open in every later one, so an archive here is never made again.

format-1 holds an index that was built, updated twice, embedded and trained, and a conversation about it.
format-1-tables holds three files, and the facts that format 1 made of them with --event and --subject.
"""

import shutil
from pathlib import Path

import pytest

import tkgqa
from agent.conversation import Conversation
from agent.dialogue.stores import sqlite_store


def unpacked(name, folder):
    shutil.unpack_archive(Path(__file__).with_name(f"{name}.zip"), folder)
    return folder


@pytest.fixture
def stored(tmp_path):
    return unpacked("format-1", tmp_path)


@pytest.fixture
def flat(tmp_path):
    return unpacked("format-1-tables", tmp_path)


def test_its_facts_and_sources_are_whole(stored):
    agent = tkgqa.open(stored / "index")
    assert (agent.info()["facts"], agent.info()["warnings"]) == (48, [])
    agent.export(stored / "facts.csv")
    rows = (stored / "facts.csv").read_text(encoding="utf-8-sig").splitlines()
    assert {row for row in rows[1:] if "visited" not in row} == {
        "Ada Lovell,mayor of,Eastport,2004-05-01,2012-04-30,first term",
        "Bo Strand,mayor of,Eastport,2012-05-01,2020-04-30,",
        "Di Fjeld,mayor of,Eastport,2020-05-01,,",
        "Cy Marsh,mayor of,Westlow,2010,2014,",
        "Cy Marsh,met,Bo Strand,2013-02-03T14:30,2013-02-03T14:30,",
        "Ada Lovell,speaks,Norwegian,,,",
        "Eastport,boats,120,2019,2019,",
    }
    assert agent.ask("Where did Ada Lovell visit in 2005?").answers == ["Eastport"]
    assert agent.ask("Who was mayor of Eastport in 2021?").evidence[0].source == "later.csv:3"


def test_its_trained_parts_work(stored):
    agent = tkgqa.open(stored / "index")
    assert sorted(agent.info()["parts"]) == ["groups", "kge", "planner"]
    assert agent.ask("Who ran Eastport in 2015?").answers == ["Bo Strand"]
    assert "Norwegian" in str(agent.search("Which language does Ada Lovell speak?", top_k=1))
    assert agent.ask("Where did Bo Strand visit?", route="predict").status == "predicted"


def test_a_removed_thing_is_no_longer_predicted(stored):
    agent, question = tkgqa.open(stored / "index"), "Where did Bo Strand visit?"
    place = agent.ask(question, route="predict").predictions[0].answer
    agent.export(facts := stored / "facts.csv")
    header, *rows = facts.read_text(encoding="utf-8-sig").splitlines(keepends=True)
    facts.write_text(header + "".join(row for row in rows if place in row))
    agent.remove(facts)
    answer = agent.ask(question, route="predict")
    assert answer.plan and place not in answer.answers


def test_it_can_be_updated(stored):
    agent = tkgqa.open(stored / "index")
    agent.close_fact("Di Fjeld", "mayor of", end="2024")
    assert agent.ask("Who was mayor of Eastport in 2025?").status == "no_facts"


def test_its_conversation_goes_on(stored):
    with sqlite_store(stored / "chats.sqlite") as store:
        chat = Conversation(tkgqa.open(stored / "index"), store, "harbour", "first")
        assert [fact.source for fact in chat.ask("Why?").evidence] == ["first.csv:2"]
        assert chat.ask("And in 2015?").answers == ["Bo Strand"]


def test_it_takes_a_table_and_keeps_its_trained_parts(stored):
    (stored / "ferries.csv").write_text("ferry,port,seats\nTern,Eastport,120\nGull,Westlow,80\n")
    agent = tkgqa.open(stored / "index")
    agent.add(stored / "ferries.csv")
    assert agent.query("SELECT sum(seats) FROM ferries", language="sql").answers == ["200"]
    mayors = '(subjects (facts _ "mayor of" (objects (facts "Gull" "port" _))))'
    assert agent.query(mayors).answers == ["Cy Marsh"]
    assert (agent.info()["format"], sorted(agent.info()["parts"])) == (2, ["groups", "kge", "planner"])
    assert agent.ask("Where did Bo Strand visit?", route="predict").status == "predicted"


def test_info_says_when_a_rebuild_would_bring_back_merged_rows(flat):
    agent = tkgqa.open(flat / "index")
    assert agent.info()["facts"] == 21
    agent.remove(flat / "races.csv")
    amounts, cells = agent.info()["warnings"]
    assert "spending.csv, paid.csv" in amounts and "bring back every row" in cells
    with pytest.raises(tkgqa.InputError, match=r"would lose the 2 added from paid\.csv"):
        tkgqa.index(flat / "spending.csv", flat / "index", subject="shop")
    rebuilt = tkgqa.index(flat / "spending.csv", flat / "index", subject="shop", force=True)
    assert rebuilt.info()["warnings"] == []


def test_a_table_that_it_holds_as_facts_is_updated_as_facts(flat):
    agent = tkgqa.open(flat / "index")
    with (flat / "races.csv").open("a") as file:
        file.write("2022-07-02,Auk,Tern,Bay,5\n")
    assert agent.add(flat / "races.csv") == {"added": 7, "removed": 0, "closed": 0, "unchanged": 14}
    assert agent.add(flat / "spending.csv") == {"added": 3, "removed": 0, "closed": 0, "unchanged": 5}
    assert agent.query('(sum (facts "Kiosk" "amount" _))').answers == ["24"]
    assert agent.tables() == {}


def test_it_is_synced_with_a_named_file_and_keeps_what_it_was(stored):
    agent = tkgqa.open(stored / "index")
    with pytest.raises(tkgqa.InputError, match="Name the sources"):
        agent.sync()
    with pytest.raises(tkgqa.InputError, match="closed or removed with an earlier release"):
        tkgqa.index(later := mayors(stored, "Eli Voss"), stored / "index")
    assert agent.sync(later, yes=True)["version"] == 2
    mayors(stored, "Gro Sund")
    assert agent.sync()["added"] == 1
    undone = [agent.undo()["restored"] for _ in range(2)]
    assert (undone, agent.info()["facts"], agent.info()["format"]) == ([2, 1], 48, 2)
    assert agent.ask("Who was mayor of Eastport in 2021?").evidence[0].source == "later.csv:3"
    assert sorted(agent.info()["parts"]) == ["groups", "kge", "planner"]


def mayors(folder, name):
    rows = f"Bo Strand,mayor of,Eastport,2012-05-01,2020-04-30\n{name},mayor of,Eastport,2020-05-01,\n"
    (folder / "later.csv").write_text(f"subject,relation,object,start,end\n{rows}")
    return folder / "later.csv"
