"""Evaluation and embedding on a Ray cluster of two workers."""

import os
import socket
import subprocess
import sys

import pytest

import tkgqa
from indices.groups.reuse import KnownWordings
from indices.index import Index
from indices.workers import connection
from tests.agent.evaluation.files import read_answers, write_questions
from tests.agent.model_server import Held, HeldFor, model_server
from tests.agent.serve.graphs import FOR_THE_MODEL, GUILD, KEY
from tests.agent.serve.running import eventually
from tests.ray_cluster import ROOT, VARIABLES, ray_cluster
from tests.stub_server import stub_server
from tests.tkgqa.conftest import Ran


@pytest.fixture(scope="module")
def cluster():
    with ray_cluster() as running:
        yield running


def command(*arguments, cwd=ROOT, **variables):
    """In a process of its own, since Ray reads its variables once."""
    return subprocess.Popen(
        [sys.executable, "-m", "tkgqa", *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        cwd=cwd,
        env=os.environ | VARIABLES | variables,
    )


def finish(process, code=0):
    try:
        out, err = process.communicate(timeout=240)
    finally:
        process.kill()
    assert process.returncode == code, err
    return Ran(code, out, err)


def test_evaluation_gives_the_answers_of_one_process_although_a_worker_is_killed(
    cluster, make_index, tmp_path
):
    folder = make_index(GUILD).path
    questions = write_questions(tmp_path / "questions.jsonl", 30, [FOR_THE_MODEL] * 3)
    with model_server() as model:
        model.script = [step := HeldFor(FOR_THE_MODEL, held := Held("(unknown)"))]
        arguments = ["--out", tmp_path / "ray.jsonl", "--ray", cluster.address, "--llm-url", model.url]
        process = command(
            "eval",
            folder,
            questions,
            *arguments,
            "--route=plan",
            "--json",
            TKGQA_LLM_API_KEY=KEY,
            TKGQA_LLM_TRUST="1",
        )
        try:
            eventually(lambda: len(step.asked) == 2 or process.poll() is not None)
            victim, _ = cluster.busy_workers()
            victim.kill()
            assert held.hung_up.wait(60)
        finally:
            held.released.set()
            ran = finish(process)
        assert {headers["Authorization"] for headers in model.headers} == {f"Bearer {KEY}"}
        tkgqa.open(folder, llm_url=model.url, routes="plan", llm_trust=True).evaluate(
            questions, tmp_path / "one.jsonl"
        )
    assert read_answers(tmp_path / "ray.jsonl") == read_answers(tmp_path / "one.jsonl")
    assert ran.json["overall"]["questions"] == 33
    assert "Warning" not in ran.err
    assert b"perform" in (logs := cluster.logs())
    assert KEY.encode() not in logs + (ran.out + ran.err).encode()


def test_a_node_without_the_index_is_an_error(cluster, make_index, tmp_path):
    """The link leads each process to its own working folder, and only the command's holds the index."""
    folder, questions = make_index(GUILD).path, write_questions(tmp_path / "questions.jsonl", 4)
    arguments = ["eval", f"/proc/self/cwd/{folder.name}", questions, "--ray", cluster.address, "--workers", 1]
    output = finish(command(*arguments, cwd=folder.parent, PYTHONPATH=str(ROOT)), code=2).err
    assert "cannot load the index" in output
    assert "the same index at the same path" in output


def test_embedding_gives_the_vectors_of_one_process(cluster, make_index, embedded):
    folder = make_index(GUILD).path
    output = finish(command("embed", folder, "--ray", cluster.address)).err
    assert "Embedding facts on the Ray cluster" in output
    on_ray, here = (KnownWordings(one, one.encoder).vectors for one in (Index.open(folder), embedded(GUILD)))
    assert len(here) == 2 * len(GUILD)
    assert on_ray.tobytes() == here.tobytes()


@pytest.fixture
def evaluate(cli, islands, tmp_path):
    return lambda address: cli("eval", islands, write_questions(tmp_path / "q.jsonl", 4), "--ray", address)


@pytest.mark.parametrize("address", ["local", "", "ray://127.0.0.1:10001", "127.0.0.1:port", "127.0.0.1"])
def test_what_is_not_an_address_is_refused(evaluate, address):
    ran = evaluate(address)
    assert ran.code == 2
    assert "HOST:PORT" in ran.err


def test_an_unreachable_cluster_is_named(evaluate):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        ran = evaluate(address := f"127.0.0.1:{closed.getsockname()[1]}")
    assert ran.code == 2
    assert f"{address} cannot be reached" in ran.err


def test_a_server_that_is_not_ray_is_named(make_index):
    with stub_server() as server:
        address = f"127.0.0.1:{server.server_port}"
        hasty = {"RAY_gcs_rpc_server_connect_timeout_s": "1", "RAY_py_gcs_connect_timeout_s": "1"}
        output = finish(command("embed", make_index(GUILD).path, "--ray", address, **hasty), code=2).err
    assert f"{address} cannot be joined" in output


def test_without_ray_the_extra_is_named(evaluate, monkeypatch):
    monkeypatch.setattr(connection, "find_spec", lambda name: None)
    ran = evaluate("auto")
    assert ran.code == 2
    assert "tkgqa[ray]" in ran.err
