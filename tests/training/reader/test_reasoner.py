"""Real steps of SFT and GRPO on a tiny model, which then answers through a real server."""

import json
import shlex
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest
import torch
from safetensors.torch import load_file

import tkgqa
from tests.agent.serve.running import eventually
from tests.training.reader.conftest import QUESTIONS, write_questions
from tests.training.reader.tiny import save_tiny_model
from tkgqa.cli import main
from training import runs
from training.reader.traces import read_traces

QUESTION, (RIGHT,) = QUESTIONS[0]
CONFIG = """
[sft]
learning_rate = 1e-2
max_steps = {steps}
per_device_train_batch_size = 2
gradient_accumulation_steps = 1
save_steps = 2

[grpo]
learning_rate = 3e-4
max_steps = 8
max_completion_length = 32
"""


class Lab:
    """Traces in which the teacher is torn between the right answer and a wrong one."""

    def __init__(self, folder, ports):
        self.folder, self.index = folder, shutil.copytree(ports.path, folder / "index")
        self.questions = write_questions(folder / "q.jsonl", QUESTIONS[:1] * 5)
        self.traces, self.torn = folder / "traces.jsonl", folder / "torn.jsonl"
        assert (
            main(["train", "distill", str(self.index), str(self.questions), "--out", str(self.traces)]) == 0
        )
        line = self.traces.read_text().splitlines()[0]
        wrong = json.loads(line)
        wrong["completion"] = wrong["completion"].replace(RIGHT, "Norhaven")
        self.torn.write_text(f"{line}\n{json.dumps(wrong)}\n")
        texts = [
            text
            for t in read_traces([self.torn])
            for text in (t.completion, *(m["content"] for m in t.prompt))
        ]
        self.base = save_tiny_model(folder / "base", texts)

    def flags(self, name, base, steps=40, more=""):
        (config := self.folder / f"{name}.toml").write_text(more + CONFIG.format(steps=steps))
        places = ("--out", self.folder / name, "--work-dir", self.folder / f"{name}-work", "--config", config)
        return [*map(str, places), "--base-model", str(base), "--device", "cpu", "--json"]

    def weights(self, name):
        return load_file(self.folder / name / "adapter_model.safetensors")


@pytest.fixture(scope="module")
def lab(tmp_path_factory, ports):
    lab = Lab(tmp_path_factory.mktemp("lab"), ports)
    assert main(["train", "sft", "--data", f"torn={lab.torn}", *lab.flags("sft", lab.base), "--debug"]) == 0
    return lab


@pytest.fixture(scope="module")
def refined(lab):
    assert (
        main(["train", "grpo", "--data", str(lab.traces), *lab.flags("grpo", lab.folder / "sft"), "--debug"])
        == 0
    )
    return lab.folder / "grpo"


def figures(model):
    return json.loads((model / "tkgqa-model.json").read_text())["figures"]


def test_sft_learns_the_completion_and_not_the_prompt(lab):
    found = figures(lab.folder / "sft")
    assert found["loss_at_last"] < 0.2 < 2 < found["loss_at_first"]
    assert len(Path(found["metrics"]).read_text().splitlines()) >= found["steps"] == 40


def test_grpo_learns_to_prefer_the_right_answer(refined):
    logged = [json.loads(line) for line in Path(figures(refined)["metrics"]).read_text().splitlines()]
    rewards = [entry["rewards/answer/mean"] for entry in logged if "reward" in entry]
    assert rewards[0] < 0.8 < 0.9 < sum(rewards[-3:]) / 3


def test_a_stopped_run_resumes_to_the_same_weights(cli, lab, monkeypatch):
    def sft(name):
        return cli("train", "sft", "--data", lab.torn, *lab.flags(name, lab.base, steps=6))

    assert sft("whole").code == 0
    on_log = runs._Log.on_log
    with monkeypatch.context() as patch:
        patch.setattr(runs._Log, "on_log", lambda *a, **k: 1 / (5 - a[2].global_step) and on_log(*a, **k))
        assert sft("stopped").code == 1
    again = sft("stopped").err
    assert "Step 5 of 6" in again and "Step 4 of 6" not in again
    torch.testing.assert_close(lab.weights("stopped"), lab.weights("whole"))
    assert sft("stopped").json["steps"] == 6


@pytest.mark.skipif(sys.platform != "linux", reason="bitsandbytes is installed on Linux only")
def test_qlora_learns(cli, lab):
    found = cli(
        "train", "sft", "--data", lab.torn, *lab.flags("qlora", lab.base, 15, "quantize = true\n")
    ).json
    assert found["loss_at_last"] < 0.7 * found["loss_at_first"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listening:
        return str(listening.getsockname()[1])


def test_two_processes_train_one_adapter(lab):
    launch = ["-m", "accelerate.commands.launch", "--multi_gpu", "--num_processes", "2"]
    launch += ["--main_process_ip", "127.0.0.1", "--main_process_port", free_port()]
    command = [
        "-m",
        "tkgqa",
        "train",
        "sft",
        "--data",
        str(lab.traces),
        *lab.flags("two", lab.base, 10),
        "--debug",
    ]
    ran = subprocess.run([sys.executable, *launch, *command], capture_output=True, text=True, timeout=600)
    assert ran.returncode == 0, ran.stderr
    found = json.loads(ran.stdout[ran.stdout.index("{") :])
    assert found["loss_at_last"] < 0.7 * found["loss_at_first"]
    assert len(list(Path(found["metrics"]).parent.glob("checkpoint-10/rng_state_*.pth"))) == 2


def test_self_improvement_keeps_its_best_round(cli, lab, refined):
    flags = ("--only", "reasoner", "--valid", lab.questions, *lab.flags("improved", refined))
    found = cli("train", "self-improve", lab.index, lab.questions, *flags).json["reasoner"]
    assert found == {"validation": [1.0, 1.0], "best_round": 0}
    torch.testing.assert_close(lab.weights("improved"), lab.weights("grpo"))


def test_an_attached_adapter_gives_its_vllm_line(cli, lab):
    assert "tkgqa attach" in cli("vllm", lab.index).err
    assert cli("attach", lab.index, lab.base).code == 2
    assert cli("attach", lab.index, lab.folder / "sft").code == 0
    *command, module = shlex.split(cli("vllm", lab.index).out)
    assert command[:3] == ["vllm", "serve", str(lab.base)]
    assert command[-4:] == ["--enable-lora", "--max-lora-rank", "16", "--lora-modules"]
    name, folder = module.split("=")
    assert name == "tkgqa-reasoner" and (Path(folder) / "adapter_model.safetensors").is_file()


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("epochs = 2", "epochs"),
        ("[sft]\nlr = 1", "lr, which SFTConfig"),
        ("[sft", "TOML"),
        ('preset = "x"', "cpu, gpu"),
    ],
)
def test_a_bad_configuration_is_named(cli, lab, tmp_path, config, message):
    (file := tmp_path / "bad.toml").write_text(config)
    ran = cli(
        "train", "sft", "--data", lab.torn, "--out", tmp_path / "out", "--config", file, "--device", "cpu"
    )
    assert ran.code == 2 and message in ran.err


def test_a_folder_of_other_files_is_not_written_to(cli, lab):
    assert "left alone" in cli("train", "sft", "--data", lab.torn, "--out", lab.index).err


@contextmanager
def transformers_serve(model, log):
    port = free_port()
    command = [
        Path(sys.executable).with_name("transformers"),
        "serve",
        model,
        "--host",
        "127.0.0.1",
        "--port",
        port,
    ]
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as process:

        def is_up():
            assert process.poll() is None, log.read_text()
            try:
                return httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success
            except httpx.TransportError:
                return False

        try:
            eventually(is_up, 300)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


def test_the_tuned_model_answers_through_transformers_serve(cli, lab, refined, tmp_path):
    merged = tmp_path / "merged"
    assert cli("merge", refined, "--out", merged).code == 0
    with transformers_serve(merged, tmp_path / "log") as url:
        agent = tkgqa.open(lab.index, routes="read", llm_url=url, reasoner_model=str(merged), reply_tokens=40)
        answer = agent.ask(QUESTION)
        assert (answer.route, answer.answers, answer.evidence[0].start) == ("read", [RIGHT], "2006-07-11")
        assert agent.ask("Who accused Norhaven in 2011?").status == "not_understood"
