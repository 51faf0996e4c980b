import json

import pytest

from agent.evaluation.output import open_output
from agent.llm.errors import ModelServerError
from indices.errors import InputError
from indices.parts import Card
from tests.agent.model_server import model_server
from tests.agent.scripted import EMPTY, FACTS, HOME, LEADER_NOW, VISITORS, scripted_agent

ROWS = [
    {"id": "then", "question": LEADER_NOW, "answers": ["Ada Voss"], "as_of": "2005", "type": "who"},
    {"id": "all", "question": VISITORS, "answers": ["Ada Voss", "Ben Oake", "김민준"], "type": "who"},
    {"id": "odd", "question": "Who is boss?", "answers": []},
    {"id": "none", "question": EMPTY, "answers": []},
    {"id": "picked", "question": "2", "history": [HOME], "answers": ["Eastmere"]},
]
IDS = [row["id"] for row in ROWS]


def write(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def ids(path):
    return [json.loads(line)["id"] for line in path.read_bytes().splitlines()]


@pytest.fixture
def questions(tmp_path):
    return write(tmp_path / "questions.jsonl", ROWS)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "results" / "out.jsonl"


def test_answers_are_written_in_order_and_scored(guild_agent, questions, out):
    scores = guild_agent.evaluate(questions, out)
    assert ids(out) == IDS
    assert list(out.parent.iterdir()) == [out]
    assert (scores["overall"]["exact"], scores["overall"]["declined"], scores["resumed"]) == (1, 1, 0)
    assert scores["by_type"]["who"]["questions"] == 2
    assert guild_agent.evaluate(questions)["overall"]["exact"] == 1


def test_a_limit_neither_loses_nor_scores_later_answers(guild_agent, questions, out):
    guild_agent.evaluate(questions, out, limit=2)
    assert guild_agent.evaluate(questions, out)["resumed"] == 2
    assert guild_agent.evaluate(questions, out, limit=1)["overall"]["questions"] == 1
    assert ids(out) == IDS


def test_a_run_resumes_wherever_it_was_cut(guild_agent, questions, out):
    guild_agent.evaluate(questions, out)
    whole = out.read_bytes()
    first = whole.index(b"\n")
    for cut in (0, 3, 40, first, first + 1, first + 5, whole.index("김".encode()) + 1, len(whole) - 1):
        out.write_bytes(whole[:cut])
        scores = guild_agent.evaluate(questions, out)
        assert (scores["resumed"], scores["overall"]["exact"]) == (whole[:cut].count(b"\n"), 1)
        assert ids(out) == IDS


def test_corrected_gold_is_rescored_without_asking_again(guild_agent, questions, out):
    guild_agent.evaluate(questions, out)
    scores = guild_agent.evaluate(write(questions, [ROWS[0] | {"answers": ["Ben Oake"]}, *ROWS[1:]]), out)
    assert (scores["resumed"], scores["overall"]["exact"]) == (5, pytest.approx(2 / 3))


def test_answers_from_another_run_are_neither_reused_nor_lost(make_index, questions, out, tmp_path):
    index = make_index(FACTS + "Ada Voss,sells,tar,2012,2012\n")
    aliases = tmp_path / "aliases.toml"
    aliases.write_text('entities."Ada Voss" = "Ada"')
    scripted_agent(index, aliases=aliases).evaluate(questions, out)
    before = out.read_bytes()

    def refuses(cause, index=index, questions=questions, **settings):
        with pytest.raises(InputError, match=cause):
            scripted_agent(index, aliases=aliases, **settings).evaluate(questions, out)
        assert out.read_bytes() == before

    refuses("other questions", questions=write(tmp_path / "reversed.jsonl", ROWS[::-1]))
    refuses("other questions", questions=write(tmp_path / "fewer.jsonl", ROWS[:2]))
    refuses("another index", index=make_index(FACTS + "Ada Voss,sells,oars,2012,2012\n"))
    refuses("other settings", threshold=0.9)
    refuses("--as-of", as_of="1999")
    aliases.write_text('entities."Ada Voss" = "Addy"')
    refuses("other settings")
    (tmp_path / "part").mkdir()
    (tmp_path / "part" / "weights.json").write_text("[1]")
    trained = index.attach(
        "planner", tmp_path / "part", Card(1, 1, index.encoder.name, index.version, None, {})
    )
    refuses("trained parts", index=trained)
    assert scripted_agent(trained).evaluate(questions, out, overwrite=True, limit=2)["resumed"] == 0
    assert ids(out) == IDS[:2]


@pytest.mark.parametrize("text", ["my notes", "my notes\n", json.dumps(ROWS[0]), json.dumps(ROWS[0]) + "\n"])
@pytest.mark.parametrize("overwrite", [False, True])
def test_an_unrelated_file_is_never_touched(guild_agent, questions, tmp_path, text, overwrite):
    (tmp_path / "notes").write_text(text)
    with pytest.raises(InputError, match="not the output of an evaluation"):
        guild_agent.evaluate(questions, tmp_path / "notes", overwrite=overwrite)
    assert (tmp_path / "notes").read_text() == text


def test_two_runs_cannot_share_a_file(guild_agent, questions, out):
    with open_output(out), pytest.raises(InputError, match="Another evaluation"):
        guild_agent.evaluate(questions, out)


def test_a_broken_model_server_stops_the_run_resumably(guild_index, questions, out):
    with model_server() as server:
        server.script[:] = [(400, {"error": {"message": "It is down."}})]
        settings = {"llm_url": server.url, "llm_trust": True}
        with pytest.raises(ModelServerError, match=r"(?s)is down.*Stopped after 2 of 5"):
            scripted_agent(guild_index, **settings).evaluate(questions, out)
        assert ids(out) == IDS[:2]
        server.script[:] = ["(unknown)"]
        assert scripted_agent(guild_index, llm_retries=9, **settings).evaluate(questions, out)["resumed"] == 2
    assert ids(out) == IDS


def test_one_over_long_question_does_not_stop_the_run(guild_agent, questions, out):
    write(questions, [{"id": "long", "question": "x" * 3000, "answers": ["Ada Voss"]}, ROWS[0]])
    with pytest.warns(UserWarning, match="long counts as declined.*2,000"):
        assert guild_agent.evaluate(questions, out)["overall"]["exact"] == 0.5
