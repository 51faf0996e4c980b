import json
import stat

import pytest

import tkgqa
from indices.errors import InputError

FACTS = "subject,relation,object,start,end\nMira Holm,works at,Tern,2019,\nIvo Park,works at,Tern,2015,2018\n"


@pytest.fixture
def agent(tmp_path):
    (tmp_path / "facts.csv").write_text(FACTS)
    (tmp_path / "more.csv").write_text(FACTS + "Bo Lind,works at,Gull,2020,\n")
    (tmp_path / "mira.csv").write_text(FACTS.partition("Ivo")[0])
    return tkgqa.index(tmp_path / "facts.csv", tmp_path / "index")


def flip(path, position):
    with path.open("r+b") as file:
        file.seek(position)
        byte = file.read(1)[0]
        file.seek(position)
        file.write(bytes([byte ^ 1]))


def test_a_flipped_bit_is_reported_and_never_merged(agent, tmp_path):
    [segment] = (tmp_path / "index").glob("segment-*")
    content = segment.read_bytes()
    body = 8 + int.from_bytes(content[:8], "little")
    flip(segment, body + json.loads(content[8:body])["facts.timing"]["data_offsets"][0])
    for use in (lambda: tkgqa.open(tmp_path / "index"), lambda: agent.add(tmp_path / "more.csv"), agent.info):
        with pytest.raises(InputError, match="does not match its checksum"):
            use()


def test_a_flipped_bit_in_the_manifest_is_reported(agent, tmp_path):
    manifest = tmp_path / "index" / "manifest.json"
    flip(manifest, manifest.read_bytes().index(b"UTC"))
    with pytest.raises(InputError, match=r"manifest\.json does not match"):
        tkgqa.open(tmp_path / "index")


def test_a_flipped_bit_in_a_part_sets_it_aside(agent, tmp_path):
    agent.embed(device="cpu")
    [vectors] = (tmp_path / "index").glob("part-*/groups.safetensors")
    flip(vectors, vectors.stat().st_size - 1)
    again = tkgqa.open(tmp_path / "index")
    with pytest.warns(UserWarning, match="'groups' is damaged"):
        assert again._resources.groups is None
    again.embed(device="cpu")
    assert again.info()["warnings"] == []


def test_a_removed_name_is_neither_found_nor_suggested(agent, tmp_path):
    agent.remove(tmp_path / "mira.csv")
    index = agent._resources.index
    assert "Holm" not in str(agent.ask("Where does Mira work?").to_dict())
    assert (index.terms.find("Mira Holm"), index.names.folded) == ((), ["ivo park", "tern"])
    entries, _ = index.names.nearest(index.encoder.vector("Mira Holm"), 2)
    assert sorted(map(index.names.spelling, entries)) == ["Ivo Park", "Tern"]
    agent.add(tmp_path / "mira.csv")
    assert agent.ask("Where does Mira Holm work?").answers == ["Tern"]
    assert len(agent._resources.index.terms) == len(index.terms)


def test_derived_files_follow_the_index_and_are_private(agent, tmp_path, monkeypatch):
    monkeypatch.setenv("TKGQA_HOME", str(tmp_path / "home"))
    (tmp_path / "index" / "manifest.json").chmod(0o600)
    agent = tkgqa.open(tmp_path / "index")
    for change in (
        lambda: agent.remove(tmp_path / "mira.csv"),
        lambda: tkgqa.index(tmp_path / "more.csv", tmp_path / "index"),
    ):
        agent.query("ASK { ?s ?p ?o }", language="sparql")
        [store] = (tmp_path / "home").glob("stores/*/")
        assert stat.S_IMODE(store.stat().st_mode) == 0o700
        change()
        assert not store.exists()
    assert {stat.S_IMODE(file.stat().st_mode) for file in (tmp_path / "index").glob("*-*")} == {0o600}
