import io
import json

import pytest

import tkgqa
from tkgqa.cli import main

FACTS = """subject,relation,object,date
Alma Reyl,criticised,Boris Tann,2023-05-04
Edith Crowe,criticised,Boris Tann,2024-04-03
Boris Tann,criticised,Carla Voss,2023-01-20
Carla Voss,visited,Fenwick Museum,2022-06-01
"""
ORDERS = "order,day,region,net sales,profit\nA1,2024-01-05,Northmark,400,40\nA2,2024-02-05,Sudmark,100,30\n"
CRITICS = '(subjects (facts _ "criticised" "Boris Tann"))'


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "facts.csv").write_text(FACTS)
    tkgqa.index(tmp_path / "facts.csv", tmp_path / "index")
    return tmp_path / "index"


def test_names_and_phrases_apply_at_once_and_outlast_updates_and_rebuilds(folder):
    agent = tkgqa.open(folder)
    agent.teach("Zebbleton", "Fenwick Museum")
    agent.teach("zinged means criticised")
    agent.teach("took flak from", "criticised", kind="inverse")
    assert agent.ask("Who took flak from Boris Tann?").answers == ["Carla Voss"]
    (more := folder.parent / "more.csv").write_text("subject,relation,object,date\nAl,visited,Oslo,2020\n")
    agent.add(more)
    assert agent.ask("Who visited Zebbleton?").answers == ["Carla Voss"]
    rebuilt = tkgqa.index([folder.parent / "facts.csv", more], folder)
    assert rebuilt.ask("Who zinged Carla Voss?").answers == ["Boris Tann"]
    assert [entry["kind"] for entry in rebuilt.teach("ZEBBLETON", forget=True)] == ["phrase", "inverse"]
    assert rebuilt.ask("Who visited Zebbleton?").answers == []


def test_a_fiscal_year_is_read_once_its_start_is_known(folder):
    agent, question = tkgqa.open(folder, as_of="2024-05-15"), "Who criticised Boris Tann last fiscal year?"
    agent.teach("The fiscal year starts in April")
    answer = agent.ask(question)
    assert answer.answers == ["Alma Reyl"]
    assert answer.notes == ['"last fiscal year" was read as "the year ending March 2024"']


def test_a_confirmed_question_holds_only_while_its_dates_do(folder):
    tkgqa.open(folder, as_of="2024-05-15").teach("Who grumbled last year?", CRITICS)
    agent = tkgqa.open(folder)
    assert agent.ask("who grumbled last year", as_of="2024-12-01").answers == ["Alma Reyl", "Edith Crowe"]
    assert agent.ask("who grumbled last year", as_of="2025-01-01").plan != CRITICS


def test_words_for_a_table_are_spelled_out_in_the_question(tmp_path):
    (tmp_path / "orders.csv").write_text(ORDERS)
    agent = tkgqa.index(tmp_path / "orders.csv", tmp_path / "index")
    agent.teach("margin is Profit over (net sales + 1)")
    agent.teach("takings", "net sales")
    kinds = [entry["kind"] for entry in agent.teach("the north", "Northmark")]
    assert kinds == ["measure", "phrase", "name"]
    reworded = agent.ask("Margins and takings in the north, beside Margin Call").question
    assert reworded == "profit divided by (net sales plus 1) and net sales in Northmark, beside Margin Call"
    assert agent.ask(reworded).question == reworded


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("the Fen", "Fenwick Musem"), "nearest are 'Fenwick Museum'"),
        (("zinged",), "Say what"),
        (("who", "criticised"), "cannot be taught"),
        (("fiscal year", "6 April"), "first of a month"),
        (("Who grumbled?", '(subjects (facts _ "praised" _))'), "praised"),
    ],
)
def test_a_faulty_lesson_is_refused_and_stores_nothing(folder, arguments, cause):
    with pytest.raises(tkgqa.InputError, match=cause):
        tkgqa.open(folder).teach(*arguments)
    assert tkgqa.open(folder).teach() == []


def test_two_agents_do_not_lose_each_other_s_lessons_and_the_command_lists_them(folder, capsys):
    first, second = tkgqa.open(folder), tkgqa.open(folder)
    first.teach("zinged", "criticised")
    second.teach("Zebbleton", "Fenwick Museum")
    assert main(["teach", str(folder), "--json"]) == 0
    assert [entry["words"] for entry in json.loads(capsys.readouterr().out)] == ["zinged", "Zebbleton"]
    assert main(["teach", str(folder), "never", "--forget"]) == 2


def test_a_reading_picked_in_chat_can_be_remembered(folder, monkeypatch, capsys):
    question = "Who secretly criticised Carla Voss?"
    monkeypatch.setattr("sys.stdin", io.StringIO(f"remember\n{question}\n1\nremember\n"))
    assert main(["chat", str(folder)]) == 0
    said = capsys.readouterr().err
    assert said.index("nothing to remember") < said.index('Say "remember"') < said.index("Remembered")
    assert tkgqa.open(folder).ask(question).answers == ["Boris Tann"]
