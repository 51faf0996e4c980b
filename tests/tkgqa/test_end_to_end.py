"""English in, answers out, through the commands and the real planner."""

import json
import subprocess
import sys

import pytest

import tkgqa
from agent.demo import FACTS, QUESTIONS
from indices.index import Index
from indices.parts import Card

DEMO_ANSWERS = [["Tomas Brandvold"], ["Mirela Okonkwo"], ["Saltgrass Energy"], ["4"], ["2014-10-06"], []]


@pytest.fixture
def demo_questions(tmp_path):
    rows = [
        {"question": q, "answers": a, "type": "demo"} for q, a in zip(QUESTIONS, DEMO_ANSWERS, strict=True)
    ]
    (tmp_path / "questions.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return tmp_path / "questions.jsonl"


@pytest.mark.parametrize(("question", "expected"), list(zip(QUESTIONS, DEMO_ANSWERS, strict=True)))
def test_the_demo_questions_are_answered(cli, islands, question, expected):
    answer = cli("ask", islands, question, "--json").json
    assert (answer["status"], answer["answers"]) == ("answered" if expected else "no_facts", expected)
    assert answer["evidence"] if expected else answer["nearby"]


def test_the_demo_leaves_an_index_to_go_on_with(cli, tmp_path):
    ran = cli("demo")
    assert ran.code == 0, ran.err
    assert "Mirela Okonkwo" in ran.out
    assert f"The index is in {tmp_path / 'home' / 'demo'}" in ran.out
    assert cli("ask", tmp_path / "home" / "demo", *QUESTIONS[0].split()).out.startswith("Tomas Brandvold")


def test_what_the_graph_lacks_is_declined_with_exit_0(cli, islands):
    answer = cli("ask", islands, "Who painted the Mona Lisa?", "--json").json
    assert (answer["status"], answer["answers"]) == ("not_understood", [])


def test_every_example_is_answered(islands):
    agent = tkgqa.open(islands)
    assert {agent.ask(example).status for example in agent.examples()} == {"answered"}


def test_namesakes_are_told_apart_by_a_pick(cli, tmp_path):
    facts = "subject,relation,object,start,end\np1,works for,Kiln Works,2001,\np2,works for,Rope Walk,2003,\n"
    (tmp_path / "facts.csv").write_text(facts)
    (tmp_path / "labels.csv").write_text("p1,Sam Reed\np2,Sam Reed\n")
    index, question = tmp_path / "index", "Who does Sam Reed work for?"
    tkgqa.index(tmp_path / "facts.csv", index, labels=tmp_path / "labels.csv")
    assert "--pick p2" in cli("ask", index, question).out
    assert cli("ask", index, question, "--pick", "p2", "--json").json["answers"] == ["Rope Walk"]
    assert "facts.csv:3" in cli("chat", index, typed=f"{question}\np2\nwhy?\n").out


def test_a_chat_resumes_with_follow_ups(cli, islands):
    first = cli(
        "chat", islands, "--thread", "t", typed=f"{QUESTIONS[0]}\n{'x' * 3000}\nquit\n{QUESTIONS[2]}\n"
    )
    assert (first.code, "2,000" in first.err, "Saltgrass" in first.out) == (0, True, False)
    second = cli("chat", islands, "--thread", "t", typed="And in 2015?\nwhy?\n")
    assert f"Resuming after: {QUESTIONS[0]}" in second.err
    assert second.out.startswith("Mirela Okonkwo")
    assert "islands.csv:4" in second.out


def test_eval_scores_and_the_module_resumes_it(cli, islands, demo_questions, tmp_path):
    arguments = [islands, demo_questions, "--out", tmp_path / "out.jsonl"]
    assert "Hits@1" in cli("eval", *arguments, "--limit", 2).out
    ran = subprocess.run([sys.executable, "-m", "agent.evaluate", *arguments, "--json"], capture_output=True)
    scores = json.loads(ran.stdout)
    assert (scores["resumed"], scores["overall"]["exact"], scores["by_type"]["demo"]["declined"]) == (2, 1, 1)


def test_training_stores_a_part_that_later_commands_use(cli, demo_questions, tmp_path):
    tkgqa.index(FACTS, tmp_path / "index")
    ran = cli("train", "planner", tmp_path / "index", demo_questions, "--minutes", 1)
    assert ran.code == 0, ran.err
    assert "planner" in cli("info", tmp_path / "index", "--json").json["parts"]
    asked = cli("ask", tmp_path / "index", QUESTIONS[0], "--json")
    assert (asked.json["answers"], asked.err) == (DEMO_ANSWERS[0], "")


def test_an_unusable_part_is_a_warning(cli, tmp_path):
    tkgqa.index(FACTS, tmp_path / "index")
    index = Index.open(tmp_path / "index")
    (tmp_path / "part").mkdir()
    (tmp_path / "part" / "other.json").write_text("{}")
    index.attach("planner", tmp_path / "part", Card(1, 1, index.encoder.name, index.version, None, {}))
    ran = cli("ask", tmp_path / "index", QUESTIONS[0], "--json")
    assert ran.json["answers"] == DEMO_ANSWERS[0]
    assert "Warning: Answering without the trained planner" in ran.err


def test_a_cold_ask_needs_no_heavy_library(islands):
    script = (
        "import sys; from tkgqa.cli import main; code = main(sys.argv[1:]);"
        "print(code, *{'polars', 'agent.llm.client', 'torch'} & sys.modules.keys())"
    )
    ran = subprocess.run([sys.executable, "-c", script, "ask", islands, QUESTIONS[0]], capture_output=True)
    assert ran.stdout.splitlines()[-1] == b"0"
