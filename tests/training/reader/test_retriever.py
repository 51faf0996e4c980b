"""Real steps of the retriever's trainer, on a graph whose relations have names that mean nothing."""

import pytest

import tkgqa
from indices.building import build_index
from tests.agent.model_server import model_server
from tests.agent.reader.ports import number_of, prompt_of
from tests.training.reader.conftest import write_questions

VERBS = {"QX1": "praised", "ZB7": "blamed", "KM4": "paid"}
TOWNS = ["Norhaven", "Eastmere", "Oskwick", "Lundby", "Varrow", "Haldene", "Belmoor", "Ardenfell"]
PEOPLE = ["Ada Voss", "Ben Oake", "Cora Lind", "Dov Marsh", "Eli Strand"]
FACTS = [
    (PEOPLE[(town + shift) % 5], relation, name, str(2000 + town))
    for town, name in enumerate(TOWNS)
    for shift, relation in enumerate(VERBS)
]
ASKED = [(f"Who {VERBS[relation]} {town} in {year}?", [who]) for who, relation, town, year in FACTS]
CONFIG = (
    "[retriever]\nmax_steps = 24\nwarmup_steps = 2\nlearning_rate = 2e-4\nper_device_train_batch_size = 3\n"
)


def teacher(request):
    """Right whenever the fact is shown."""
    who = next(answers[0] for question, answers in ASKED if question in prompt_of(request))
    cited = f"[{number_of(request, who)}]" if who in prompt_of(request) else "None."
    return f'<think>{cited}</think><answer>["{who if who in prompt_of(request) else ""}"]</answer>'


def top_share(index, asked):
    agent = tkgqa.open(index)
    return sum(agent.search(q).sub_questions[0].groups[0].subject == who for q, (who,) in asked) / len(asked)


@pytest.fixture
def train(cli, embedded, tmp_path):
    index = embedded(FACTS).path
    (config := tmp_path / "config.toml").write_text(CONFIG)
    questions = write_questions(tmp_path / "q.jsonl", ASKED[:18])
    with model_server() as server:
        server.script[:] = [teacher]
        flags = ("--config", config, "--device", "cpu", "--llm-url", server.url, "--json", "--debug")
        yield index, lambda trainer, *more: cli("train", trainer, index, questions, *flags, *more).json


def test_tuning_learns_what_the_relations_mean(train, tmp_path):
    index, run = train
    before = top_share(index, ASKED[18:])
    figures = run("retriever")
    assert figures["pairs"] == 18 and figures["loss_at_last"] < figures["loss_at_first"]
    assert before < 0.7 and top_share(index, ASKED[18:]) == 1
    (other := tmp_path / "other.csv").write_text("subject,relation,object\nAda,QX1,Osk\nBen,ZB7,Osk\n")
    with pytest.warns(UserWarning, match="tkgqa embed"):
        agent = tkgqa.open(build_index([other], index).path)
        agent.embed(device="cpu", work_dir=tmp_path)
    assert set(agent.info()["parts"]) == {"retriever", "groups"}
    assert agent.search("Who blamed Osk?").sub_questions[0].groups[0].subject == "Ben"


def test_the_loop_stops_and_keeps_the_round_that_validated_best(train, tmp_path):
    index, run = train
    valid = write_questions(tmp_path / "valid.jsonl", ASKED[18:])
    found = run("self-improve", "--only", "retriever", "--valid", valid, "--top-k", 2, "--rounds", 3)[
        "retriever"
    ]
    scores, best = found["validation"], found["best_round"]
    assert scores[best] == max(scores) > scores[0]
    assert len(scores) == best + 2 and "retriever" in tkgqa.open(index).info()["parts"]
    assert run("self-improve", "--only", "retriever", "--valid", valid, "--top-k", 2)["retriever"] == found
