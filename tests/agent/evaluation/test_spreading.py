"""Evaluation in several processes of this machine."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

import tkgqa
from agent.evaluation import spreading
from agent.llm.errors import ModelServerError
from agent.resources import Resources
from agent.settings import Settings
from indices.errors import InputError
from tests.agent.evaluation.files import read_answers, write_questions
from tests.agent.model_server import Held, HeldFor, model_server
from tests.agent.serve.graphs import FOR_THE_MODEL, GUILD
from tests.agent.serve.running import eventually


@pytest.fixture(scope="module")
def guild(make_index):
    return make_index(GUILD)


def workers_of(process):
    return [child for child in process.children() if "LokyProcess" in " ".join(child.cmdline())]


def test_workers_give_the_answers_and_warnings_of_one_process(guild, tmp_path, monkeypatch):
    questions = write_questions(tmp_path / "questions.jsonl", 40, ["x" * 3000])
    monkeypatch.setattr(spreading, "QUESTIONS_TO_REPAY", 10)
    monkeypatch.setattr(spreading, "usable_cores", lambda: 2)
    agent, seen = tkgqa.open(guild.path), set()
    with pytest.warns(UserWarning, match="41 counts as declined"):
        agent.evaluate(questions, tmp_path / "one.jsonl", workers=1)
    agent.evaluate(questions, out := tmp_path / "two.jsonl", limit=3)
    with pytest.warns(UserWarning, match="41 counts as declined") as warned:
        scores = agent.evaluate(questions, out, progress=lambda *_: seen.update(workers_of(psutil.Process())))
    assert (scores["resumed"], len(seen), len(warned)) == (3, 2, 1)
    assert read_answers(out) == read_answers(tmp_path / "one.jsonl")
    assert not workers_of(psutil.Process())


def test_the_default_grows_with_the_file_up_to_the_cores(guild, monkeypatch):
    monkeypatch.setattr(spreading, "usable_cores", lambda: 8)
    resources = Resources(guild, Settings())
    assert [spreading.default_workers(resources, count) for count in (1, 499, 500, 10**6)] == [1, 1, 2, 8]


def test_a_changed_index_is_not_mixed_in(make_index, tmp_path):
    folder, questions = make_index(GUILD).path, write_questions(tmp_path / "questions.jsonl", 12)
    agent = tkgqa.open(folder)
    agent.evaluate(questions, tmp_path / "one.jsonl")
    (other := tmp_path / "other.csv").write_text("subject,relation,object\nCy Lund,leads,Harbour Guild\n")
    tkgqa.index(other, folder)
    with pytest.warns(UserWarning, match="before its facts changed.*answered in this process"):
        agent.evaluate(questions, tmp_path / "two.jsonl", workers=2)
    assert read_answers(tmp_path / "two.jsonl") == read_answers(tmp_path / "one.jsonl")


def test_workers_keep_the_bound_on_model_requests_and_stop_resumably(guild, tmp_path):
    questions, out = write_questions(tmp_path / "questions.jsonl", 4, [FOR_THE_MODEL] * 6), tmp_path / "out"
    with model_server() as model, ThreadPoolExecutor(1) as pool:
        model.script = [step := HeldFor(FOR_THE_MODEL, held := Held((500, {})))]
        agent = tkgqa.open(
            guild.path, llm_url=model.url, llm_concurrency=2, llm_retries=0, routes="plan", llm_trust=True
        )
        run = pool.submit(agent.evaluate, questions, out, workers=5)
        try:
            eventually(lambda: len(step.asked) >= 2 or run.done())
            assert len(workers_of(psutil.Process())) == 2
        finally:
            held.released.set()
        with pytest.raises(ModelServerError, match=r"replied 500.*\nStopped after 4 of 10"):
            run.result()
        assert (len(step.asked), len(read_answers(out))) == (2, 4)
        model.script = ["(unknown)"]
        assert agent.evaluate(questions, out)["resumed"] == 4


@pytest.mark.parametrize("how", ["Ctrl-C", "kill"])
def test_no_worker_outlives_a_stopped_command(guild, tmp_path, how):
    questions, out = write_questions(tmp_path / "questions.jsonl", 20_000), tmp_path / "out.jsonl"
    command = [sys.executable, "-m", "agent.evaluate", guild.path, questions, "--out", out, "--workers", "2"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
        eventually(lambda: process.poll() is not None or (out.exists() and out.stat().st_size))
        workers = workers_of(psutil.Process(process.pid))
        if how == "kill":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGINT)
        # The workers hold the pipe too, so it closes only when they are gone.
        _, errors = process.communicate(timeout=60)
    assert len(workers) == 2
    assert how == "kill" or (process.returncode, errors) == (130, "Answering...\n")
    assert tkgqa.open(guild.path).evaluate(questions, out, limit=1)["resumed"] == 1


def test_bad_numbers_and_agents_that_cannot_be_copied_are_refused(guild, guild_agent, tmp_path):
    questions = write_questions(tmp_path / "questions.jsonl", 4)
    with pytest.raises(InputError, match="1 or more"):
        tkgqa.open(guild.path).evaluate(questions, workers=0)
    with pytest.raises(InputError, match=r"tkgqa\.open"):
        guild_agent.evaluate(questions, workers=2)
