import json
import shutil
from urllib.parse import quote

import pytest

from tests.agent.queries.conftest import home, studio  # noqa: F401
from tests.agent.queries.studio import PEOPLE, PLAYS
from tests.tkgqa.conftest import cli  # noqa: F401


def lesson(question, name, relation):
    return {
        "question": question.format(name),
        "sexpr": f"(JOIN (R [{relation}]) [{name}])",
        "sparql": f"SELECT ?x {{ entity:{quote(name)} relation:{quote(relation)} ?x }}",
    }


LESSONS = [
    lesson("Who directed {}?", PLAYS[0], "directed by"),
    lesson("Where does {} live?", PEOPLE[1], "lives in"),
]
ANSWERS = [["Ada Voss"], ["Eastmere"]]


def write_lessons(path, lessons):
    path.write_text("".join(f"{json.dumps(one)}\n" for one in lessons))
    return path


@pytest.fixture
def data(tmp_path):
    return write_lessons(tmp_path / "plays.jsonl", LESSONS * 8)


@pytest.fixture
def index(studio, tmp_path):  # noqa: F811
    return shutil.copytree(studio.path, tmp_path / "index")


@pytest.fixture
def train(cli, tmp_path):  # noqa: F811
    """Trains into `model`, with a configuration's text."""

    def run(trainer, config, *flags):
        (file := tmp_path / "config.toml").write_text(config)
        places = ("--out", tmp_path / "model", "--work-dir", tmp_path / "work", "--config", file)
        return cli("train", trainer, *flags, *places, "--device", "cpu", "--json")

    return run
