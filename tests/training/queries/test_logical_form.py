"""Real steps of each PEFT method on a tiny Llama."""

import shlex
from importlib.util import find_spec

import pytest

from agent.agent import Agent
from agent.routes.sparql.logical_forms import completion, prompt
from agent.routes.sparql.networks import FormWriter
from agent.routes.sparql.parts import SERVED_NAME
from retriever.sexpr.text import read_form
from tests.agent.model_server import model_server
from tests.training.queries.conftest import ANSWERS, LESSONS, write_lessons
from tests.training.reader.tiny import save_tiny_model

CONFIG = "tuned_layers = 1\n[logical_form]\nlearning_rate = {rate}\nmax_steps = {steps}\nlogging_steps = 1\n"
CONFIG += "per_device_train_batch_size = 4\nwarmup_steps = 2\n"
REPLIES = [completion(read_form(lesson["sexpr"]), True) for lesson in LESSONS]


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    asked = [message["content"] for lesson in LESSONS for message in prompt(lesson["question"])]
    return save_tiny_model(tmp_path_factory.mktemp("base"), [*asked, *REPLIES])


def test_the_thought_takes_the_steps_in_the_order_in_which_they_run():
    form = read_form("(COUNT (JOIN (R [lives in]) (JOIN [likes] [Grey Tower])))")
    assert completion(form, True).startswith(
        "From [Grey Tower]; what has it as [likes]; its [lives in]; count"
    )
    assert completion(form, False).startswith("Form: (COUNT")


def test_an_adapter_learns_is_attached_and_answers(train, cli, data, base, index, tmp_path):
    figures = train(
        "logical-form", CONFIG.format(rate=1e-2, steps=80), "--data", data, "--base-model", base
    ).json
    assert figures["loss_at_last"] < figures["loss_at_first"] / 10
    line = shlex.split(cli("attach", index, tmp_path / "model").out.partition("serve it with: ")[2])
    assert line[:3] == ["vllm", "serve", str(base)]
    assert line[-1].startswith(f"{SERVED_NAME}={index}/")
    for lesson, answers in zip(LESSONS, ANSWERS, strict=True):
        answer = cli("ask", index, lesson["question"], "--route", "sparql", "--json").json
        assert (answer["route"], answer["answers"]) == ("sparql", answers)
    with model_server() as server:
        server.models, server.script[:] = [SERVED_NAME], REPLIES[:1]
        agent = Agent.open(index, llm_url=server.url, routes="sparql")
        assert agent.ask(LESSONS[0]["question"]).answers == ANSWERS[0]
        assert [request["model"] for request in server.requests] == [SERVED_NAME]

    base.rename(moved := base.with_name("moved"))
    try:
        with pytest.warns(UserWarning, match="cannot run"):
            assert Agent.open(index).ask("Who directed Hamlet?").status == "not_understood"
        assert cli("ask", index, LESSONS[0]["question"], "--route", "sparql").code == 2
    finally:
        moved.rename(base)


@pytest.mark.parametrize(("method", "rate"), [("qlora", 1e-2), ("p-tuning", 1e-1), ("freeze", 1e-2)])
def test_the_other_methods_learn_and_load(train, cli, data, base, index, tmp_path, method, rate):
    if method == "qlora" and not find_spec("bitsandbytes"):
        pytest.skip("bitsandbytes is not installed")
    flags = ("--data", data, "--base-model", base, "--method", method, "--no-chain-of-thought")
    figures = train("logical-form", CONFIG.format(rate=rate, steps=40), *flags).json
    assert figures["loss_at_last"] < figures["loss_at_first"] * 0.7
    assert ("vllm serve" in cli("attach", index, tmp_path / "model").out) == (method == "qlora")
    asked = [prompt(LESSONS[0]["question"])]
    (tuned,), (plain,) = (FormWriter.open(folder).write(asked, 2) for folder in (tmp_path / "model", base))
    assert len(tuned) == 2
    assert tuned != plain


def test_bad_input_is_named(train, data, base, tmp_path):
    bare = write_lessons(tmp_path / "bare.jsonl", [{"question": "Who?", "sexpr": "(JOIN"}])
    for flags, cause in [
        (("--data", bare), "No question has a readable 'sexpr'"),
        (("--data", data, "--method", "magic"), "Bad setting method"),
        (("--data", f"a={data}", "--labels", f"b={data}"), "no --data is named b"),
    ]:
        ran = train("logical-form", "", *flags, "--base-model", base)
        assert (ran.code, cause in ran.err) == (2, True), ran.err
