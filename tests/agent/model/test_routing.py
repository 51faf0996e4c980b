"""Who answers: the local planner, the model, or the user's pick. And whether a model is fit to lead."""

import json
import warnings
from pathlib import Path

import pytest

import agent.fitness
import tkgqa
from agent.flow.events import CheckingModel
from agent.llm.errors import ModelServerError
from tests.agent.model_server import calling
from tests.agent.scripted import PLANS, VISITORS, ScriptedPlanner, scripted_agent
from tkgqa.cli import main

SAME, OTHER = PLANS[VISITORS], '(subjects (facts _ "lives in" "Norhaven"))'
CAPTAINS = '(facts _ "captain of" "Kestrel Ferry")'
REPLIES = {
    "had command": f'(subjects (last (before {CAPTAINS} (start (facts "Maeve Dunmore" "captain of" _)))))',
    "how many times": '(count (during (facts "Kestrel Ferry" "called at" "Saltmarsh Quay") "2016"))',
    "never won": f'(except (subjects {CAPTAINS}) (subjects (facts _ "won" "Compass Medal")))',
    "the engineer": '(subjects (during (facts _ "engineer of" "Kestrel Ferry") '
    '(when (facts "Tobias Wren" "captain of" "Kestrel Ferry"))))',
    "which year": '(coarse year (start (facts "Priya Anand" "captain of" _)))',
    "total price": "SELECT sum(price) FROM repairs WHERE year(date) = 2023",
    "most hours": "SELECT workshop FROM repairs GROUP BY 1 ORDER BY sum(hours) DESC LIMIT 1",
    "not been paid": "SELECT count(*) FROM repairs WHERE item = 'clock' AND paid = 'no'",
    "Who is boss": '(subjects (during (facts _ "leads" _) (now)))',
}


def capable(request):
    question = request["messages"][1]["content"].rpartition("Question:")[2]
    return next((reply for words, reply in REPLIES.items() if words in question), "(unknown)")


def weak(request):
    return capable(request) if "Who is boss" in request["messages"][1]["content"] else "Let me think."


@pytest.fixture
def agent_with(guild_index, server, tmp_path):
    def make(*script, confidence=0.95, is_sure=False, llm_trust=True):
        server.script[:], planner = script, type("Planner", (ScriptedPlanner,), locals().copy())
        return scripted_agent(
            guild_index, planner, llm_url=server.url, llm_trust=llm_trust, llm_retries=0, home=tmp_path
        )

    return make


def test_a_local_answer_in_the_sure_band_stands_alone(agent_with, server):
    assert agent_with(OTHER, is_sure=True).ask(VISITORS).confidence == 0.95
    assert not server.requests


def test_agreement_raises_the_confidence(agent_with):
    assert agent_with(SAME, confidence=0.5).ask(VISITORS).confidence == 0.99


def test_the_model_overrules_an_unsure_local_answer(agent_with, server):
    assert agent_with(OTHER, confidence=0.5).ask(VISITORS).plan == OTHER
    assert len(server.requests) == 1


def test_the_model_settles_a_dispute_after_seeing_the_other_plan(agent_with, server):
    assert agent_with(OTHER, SAME).ask(VISITORS).confidence == 0.99
    assert SAME in server.requests[-1]["messages"][-1]["content"]
    insisted = agent_with(OTHER).ask(VISITORS)
    assert (insisted.plan, insisted.confidence < 0.9) == (OTHER, True)


def test_a_local_answer_that_the_model_declines_is_only_offered(agent_with):
    agent = agent_with(calling("cannot_answer", words=["visited"]))
    answer = agent.ask(VISITORS)
    assert (answer.status, answer.answers, answer.unplaced) == ("not_understood", [], ["visited"])
    assert agent.ask(VISITORS, pick=answer.choices[0].id).plan == SAME


def test_only_a_confident_local_answer_outlives_a_broken_server(agent_with):
    assert "the model did not check this" in agent_with((503, {})).ask(VISITORS).text
    with pytest.raises(ModelServerError):
        agent_with((503, {}), confidence=0.5).ask(VISITORS)


def test_a_new_model_is_checked_once_and_then_leads(agent_with, server):
    *events, last = agent_with(capable, llm_trust=False).stream("Who is boss?")
    assert (CheckingModel() in events, last.answer.answers) == (True, ["Ben Oake"])
    probes = Path(agent.fitness.__file__).with_name("questions.jsonl").read_text().splitlines()
    assert len(server.requests) == len(probes) + 1
    assert "Harbour Guild" not in json.dumps(server.requests[:-1])
    assert agent_with(capable, llm_trust=False).ask("Who is boss?").answers == ["Ben Oake"]
    assert len(server.requests) == len(probes) + 2


def test_a_weak_model_makes_nothing_worse(agent_with, server):
    agent = agent_with(weak, confidence=0.5, llm_trust=False)
    with pytest.warns(UserWarning, match="check-model"):
        assert agent.ask(VISITORS).plan == SAME
    with warnings.catch_warnings(action="error"):
        offered = agent.ask("Who is boss?")
    assert (offered.status, offered.answers, len(offered.choices)) == ("not_understood", [], 1)


def test_check_model_says_so_and_keeps_its_verdict(server, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("TKGQA_HOME", str(tmp_path))
    server.script[:] = [weak]
    assert main(["check-model", "--llm-url", server.url]) == 1
    assert "is not fit to lead" in capsys.readouterr().out
    server.script[:] = [capable]
    assert tkgqa.check_model(llm_url=server.url).is_fit
    (kept,) = (tmp_path / "models").iterdir()
    assert json.loads(kept.read_text())["is_fit"]
