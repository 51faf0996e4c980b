import json

import pytest

from tests.agent.reader.ports import VISITS
from tests.tkgqa.conftest import cli  # noqa: F401

QUESTIONS = [
    ("Who visited Norhaven in 2006?", ["Cora Lind"]),
    ("Who criticised Norhaven in 2010?", ["Dov Marsh"]),
    ("After Ada Voss, who was the first to visit Norhaven?", ["Ben Oake"]),
    ("In which year did Cora Lind visit Norhaven?", ["2006"]),
    ("Who accused Norhaven in 2011?", ["Eastmere"]),
    ("Who led the Harbour Guild in 2003?", ["Ada Voss"]),
    *((f"Who visited Norhaven on {day}?", [name]) for name, day in VISITS[:4]),
]


def write_questions(path, questions):
    path.write_text("".join(json.dumps({"question": q, "answers": a}) + "\n" for q, a in questions))
    return path


@pytest.fixture(scope="session")
def questions(tmp_path_factory):
    return write_questions(tmp_path_factory.mktemp("questions") / "questions.jsonl", QUESTIONS)
