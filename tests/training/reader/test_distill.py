import pytest

from tests.agent.model_server import model_server, replying
from tests.agent.reader.ports import prompt_of, says
from tests.training.reader.conftest import QUESTIONS, write_questions
from training.reader import rewards
from training.reader.pairs import contrast_rows
from training.reader.rounds import improve
from training.reader.traces import read_traces


def test_plans_write_traces_that_earn_every_reward(cli, ports, tmp_path):
    asked = [
        *QUESTIONS,
        ("Who visited Norhaven on 5 May 2010?", []),
        ("Who visited Norhaven in 2008?", ["Nobody"]),
    ]
    file, out = write_questions(tmp_path / "q.jsonl", asked), tmp_path / "traces.jsonl"
    assert (
        cli("train", "distill", ports.path, file, "--out", out, "--json").json["traces_kept"]
        == len(asked) - 1
    )
    traces = {trace.question: trace for trace in read_traces([out])}
    assert traces.pop("Who visited Norhaven in 2008?").completion is None
    for question, answers in asked[:-1]:
        text, facts = traces[question].completion, traces[question].facts
        assert rewards.format_reward(text) == rewards.answer_reward(text, answers) == 1
        assert rewards.grounding_reward(text, facts, answers) == 1
    (row,) = contrast_rows(ports, [traces["Who criticised Norhaven in 2010?"]], 0)
    assert row["positive"] in (
        "Dov Marsh criticised Norhaven in May 2010",
        "Norhaven criticised by Dov Marsh in May 2010",
    )
    assert row["inverse"].startswith(("Norhaven criticised Dov Marsh", "Dov Marsh criticised by Norhaven"))
    assert "Dov Marsh" in row["wrong_fact"] and "criticised" not in row["wrong_fact"]
    assert "criticised" in row["wrong_time"] and "2010" not in row["wrong_time"]


def test_a_few_summaries_are_written_too(cli, ports, tmp_path):
    file, out = write_questions(tmp_path / "q.jsonl", QUESTIONS[:1] * 20), tmp_path / "traces.jsonl"
    cli("train", "distill", ports.path, file, "--out", out)
    (summary,) = [trace for trace in read_traces([out]) if trace.answers is None]
    assert "Cora Lind visited Norhaven on 2006-07-11 [" in summary.completion


def test_a_teacher_is_kept_when_right_and_a_dead_one_loses_nothing(
    cli, ports, questions, tmp_path, monkeypatch
):
    monkeypatch.setenv("TKGQA_LLM_RETRIES", "0")
    monkeypatch.setenv("TKGQA_LLM_CONCURRENCY", "1")
    out = tmp_path / "traces.jsonl"
    with model_server() as teacher:
        command = (
            "train",
            "distill",
            ports.path,
            questions,
            "--out",
            out,
            "--llm-url",
            teacher.url,
            "--json",
        )
        teacher.script[:] = [*[says("Ben Oake")] * 3, (500, "down")]
        assert cli(*command).code == 1
        first = out.read_text()
        assert first.count("\n") == 3
        out.write_text(first + first[:50])
        teacher.script[:], teacher.requests[:] = [says("Ben Oake")], []
        assert cli(*command).json == {"questions": 10, "traces_kept": 3, "answered_rightly": 0.3}
        assert out.read_text().startswith(first)
        asked_again = {prompt_of(request) for request in teacher.requests}
        assert asked_again == {trace.prompt[-1]["content"] for trace in read_traces([out])[3:]}
        assert {request["temperature"] for request in teacher.requests} == {0.5}
        assert all("Question:" in prompt_of(request) for request in teacher.requests)
        assert "other questions or settings" in cli(*command, "--top-k", 3).err


def test_a_file_that_is_no_traces_is_left_alone(cli, ports, questions):
    before = questions.read_bytes()
    assert cli("train", "distill", ports.path, questions, "--out", questions).code == 2
    assert questions.read_bytes() == before


@pytest.mark.parametrize(
    ("text", "form", "answer", "grounding"),
    [
        ('<think>[1]</think><answer>["Ada"]</answer>', 1, 1, 1),
        ('<think>[2]</think><answer>["Ada"]</answer>', 1, 1, 0),
        ('<think>[1][2][9]</think><answer>["Ada"]</answer>', 1, 1, 1 / 3),
        ('<think>[1][2]</think><answer>["Ada", "Ben"]</answer>', 1, 2 / 3, 1),
        ("<think>None.</think><answer>[]</answer>", 1, 0, 0),
        ('[1] <answer>["Ada"]</answer>', 0, 1, 1),
        ("Ada", 0, 0, 0),
    ],
)
def test_rewards(text, form, answer, grounding):
    assert rewards.format_reward(text) == form
    assert rewards.answer_reward(text, ["Ada"]) == pytest.approx(answer)
    assert rewards.grounding_reward(text, [["Ada", "Osk"], ["Ben", "Osk"]], ["Ada"]) == pytest.approx(
        grounding
    )


@pytest.mark.parametrize(
    ("scores", "best", "ran"), [([1, 2, 3, 2, 9], 2, 4), ([5, 5, 9], 0, 2), ([1, 2, 3, 4, 5, 6], 4, 5)]
)
def test_rounds_end_when_validation_stops_improving(scores, best, ran):
    found = improve(0, lambda last, number: last + 1, lambda model, number: scores[model], 4)
    assert found == (best, best, scores[:ran])


def test_a_teacher_may_reason_in_its_own_field_but_must_reason(cli, ports, questions, tmp_path):
    answer, reasoning = '<answer>["Ben Oake"]</answer>', "As 2005 < 2007, he goes in <answer>."
    with model_server() as teacher:
        command = ("train", "distill", ports.path, questions, "--llm-url", teacher.url, "--out")
        teacher.script[:] = [replying(f"So:\n{answer}", reasoning=reasoning)]
        assert cli(*command, tmp_path / "kept.jsonl").code == 0
        teacher.script[:] = [answer]
        silent = cli(*command, tmp_path / "none.jsonl")
    completions = {trace.completion for trace in read_traces([tmp_path / "kept.jsonl"])}
    assert completions == {None, f"<think>{reasoning}</think>{answer}"}
    assert silent.code == 2 and "No trace was kept" in silent.err
