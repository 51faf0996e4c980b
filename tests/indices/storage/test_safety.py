import errno
import json
import os
import shutil
import subprocess
import sys

import pytest

import tkgqa
from indices import index as index_module
from indices.building import build_index
from indices.errors import InputError
from indices.index import Index
from indices.storage.manifest import read_manifest

# Runs a command, and stops to be killed just before or just after the manifest is swapped.
PAUSED = """
import pathlib, sys
import tkgqa

verb, source, out, moment = sys.argv[1:]
swap = pathlib.Path.replace

def paused_swap(draft, target):
    if moment == "after":
        swap(draft, target)
    print("paused", flush=True)
    sys.stdin.read()

pathlib.Path.replace = paused_swap
tkgqa.index(source, out) if verb == "index" else getattr(tkgqa.open(out), verb)(source)
"""


@pytest.fixture
def folder(make_index):
    return make_index("Mira,met,Ivo,2020\n").path


@pytest.fixture
def newer(tmp_path):
    path = tmp_path / "newer.csv"
    path.write_text("Ada,met,Bo,2021\nBo,met,Cy,2022\n")
    return path


def kill(verb, source, out, moment):
    command = [sys.executable, "-c", PAUSED, verb, source, out, moment]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as build:
        try:
            assert build.stdout.readline() == "paused\n"
            with pytest.raises(InputError, match="Another process is writing"):
                build_index([source], out)
        finally:
            build.kill()


def stored(folder):
    return {path.name for path in folder.iterdir()} - {"tkgqa.lock"}


@pytest.mark.parametrize(("moment", "facts"), [("before", 1), ("after", 2)])
def test_a_killed_build_leaves_a_whole_index_and_the_next_clears_up(folder, newer, moment, facts):
    kill("index", newer, folder, moment)
    assert Index.open(folder).summary()["facts"] == facts
    assert len(build_index([newer], folder).facts) == 2
    assert len(stored(folder)) == 3


@pytest.mark.parametrize(
    ("verb", "moment", "facts"), [("add", "before", 1), ("add", "after", 3), ("remove", "after", 0)]
)
@pytest.mark.filterwarnings("ignore:Facts that the index does not hold")
def test_a_killed_update_leaves_a_whole_index_and_can_be_repeated(folder, newer, verb, moment, facts):
    if verb == "remove":
        newer.write_text("Mira,met,Ivo,2020\n")
    kill(verb, newer, folder, moment)
    assert Index.open(folder).summary()["facts"] == facts
    getattr(agent := tkgqa.open(folder), verb)(newer)
    assert agent.info()["facts"] == (3 if verb == "add" else 0)


def test_a_killed_first_build_can_be_run_again(tmp_path, newer):
    kill("index", newer, tmp_path / "index", "before")
    assert len(build_index([newer], tmp_path / "index").facts) == 2


def test_a_failed_write_changes_nothing(folder, newer, tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    before = stored(folder)
    with pytest.raises(InputError, match=r"Cannot read .*absent\.csv"):
        build_index([tmp_path / "absent.csv"], folder)
    monkeypatch.setattr(os, "fsync", full_disk)
    for out in (folder, tmp_path / "new"):
        with pytest.raises(InputError, match="No space left"):
            build_index([newer], out)
    with pytest.raises(InputError, match="No space left"):
        tkgqa.open(folder).add(newer)
    assert stored(folder) == before
    assert not (tmp_path / "new").exists()
    assert len(Index.open(folder).facts) == 1


@pytest.mark.parametrize("name", ["notes.txt", "manifest.json"])
def test_a_folder_that_is_not_an_index_is_left_alone(tmp_path, newer, name):
    out = tmp_path / "out"
    out.mkdir()
    (out / name).write_text('{"format": 1}')
    with pytest.raises(InputError, match="not empty and is not an index"):
        build_index([newer], out)
    with pytest.raises(InputError, match="is a file"):
        build_index([newer], out / name)
    assert [(path.name, path.read_text()) for path in out.iterdir()] == [(name, '{"format": 1}')]


def test_a_rebuild_spares_open_indexes_and_the_users_files(folder, newer):
    old = Index.open(folder)
    (folder / "notes.txt").write_text("mine")
    assert build_index([newer], folder).version != old.version
    assert old.names.spelling(old.names.nearest(old.encoder.vector("Mira"), 1)[0][0]) == "Mira"
    assert (old.terms.find("Ada"), old.facts.source(0), old.summary()["facts"]) == ((), "facts.csv:1", 1)
    assert (folder / "notes.txt").read_text() == "mine"


def test_opening_during_a_swap_gets_the_new_index(folder, newer, monkeypatch):
    stale = [read_manifest(folder)]
    build_index([newer], folder)
    monkeypatch.setattr(
        index_module, "read_manifest", lambda path: stale.pop() if stale else read_manifest(path)
    )
    assert len(Index.open(folder).facts) == 2


def segment(folder):
    return next(folder.glob("segment-*"))


def edit_manifest(folder, **fields):
    path = folder / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))


def overwrite(path, offset):
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(b"\xff" * 16)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (shutil.rmtree, "no index at .* does not exist"),
        (lambda folder: [path.unlink() for path in folder.iterdir()], "is not an index"),
        (lambda folder: segment(folder).unlink(), "damaged: segment-.* is missing"),
        (lambda folder: os.truncate(segment(folder), 100), "damaged: segment-.* has 100 bytes instead of"),
        (lambda folder: overwrite(segment(folder), 0), "damaged: segment-.* does not match"),
        (lambda folder: overwrite(segment(folder), segment(folder).stat().st_size // 2 + 2000), "damaged"),
        (lambda folder: (folder / "manifest.json").unlink(), "damaged: manifest.json is missing"),
        (lambda folder: (folder / "manifest.json").write_text("{"), "damaged: manifest.json is unreadable"),
        (lambda folder: edit_manifest(folder, segments=[]), "damaged: .* no valid 'segments'"),
        (lambda folder: edit_manifest(folder, format=99), "format 99, which is newer.*Upgrade"),
    ],
)
def test_damage_is_named_and_a_rebuild_mends_it(folder, newer, damage, message):
    damage(folder)
    with pytest.raises(InputError, match=message):
        Index.open(folder).summary()
    assert len(build_index([newer], folder).facts) == 2
