import io
import json
from typing import NamedTuple

import pytest

import tkgqa
from agent.demo import FACTS
from tkgqa.cli import main


class Ran(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    monkeypatch.setenv("TKGQA_HOME", str(tmp_path / "home"))

    def run(*arguments, typed=""):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        return Ran(main([str(argument) for argument in arguments]), *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def islands(tmp_path_factory):
    folder = tmp_path_factory.mktemp("islands") / "index"
    tkgqa.index(FACTS, folder)
    return folder
