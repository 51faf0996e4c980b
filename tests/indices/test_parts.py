import pickle

import numpy as np
import pytest
from safetensors.numpy import save_file

from indices.building import build_index
from indices.errors import InputError
from indices.index import Index
from indices.parts import Card


@pytest.fixture
def index(make_index):
    return make_index("Mira,met,Ivo,2020\n")


@pytest.fixture
def card(index):
    return Card(1, 2, index.encoder.name, index.version, None, {"questions": 3})


@pytest.fixture
def trained(tmp_path):
    save_file({"weights": np.ones(3)}, tmp_path / "weights.safetensors")
    return tmp_path


def test_parts_are_copied_in_and_replaced_by_name(index, card, trained):
    index.attach("planner", trained, card)
    index.attach("shapes", trained, card)
    index.attach("planner", trained, card)
    parts = Index.open(index.path).parts
    assert parts.cards() == {"planner": card, "shapes": card}
    assert (parts.folder("planner") / "weights.safetensors").is_file()
    assert parts.folder("other") is None
    assert len(list(index.path.glob("part-*"))) == 2


@pytest.mark.parametrize("name", ["model.pkl", "model.bin", "model.json", "model.safetensors"])
def test_pickles_are_refused(index, card, trained, name):
    (trained / name).write_bytes(pickle.dumps({"weights": [1, 2, 3]}))
    with pytest.raises(InputError, match="no pickles"):
        index.attach("planner", trained, card)
    assert not list(index.path.glob("part-*"))


@pytest.mark.parametrize("name", ["weights.safetensors", "tkgqa-card.json"])
def test_a_damaged_part_counts_as_absent(index, card, trained, name):
    (index.attach("planner", trained, card).parts.folder("planner") / name).write_bytes(b"{")
    reopened = Index.open(index.path)
    assert (reopened.parts.cards(), reopened.parts.folder("planner")) == ({}, None)
    assert "'planner' is damaged" in reopened.summary()["warnings"][-1]


def test_a_rebuild_keeps_parts_only_for_the_same_facts(index, card, trained):
    index.attach("planner", trained, card)
    source = index.path.parent / "facts.csv"
    assert build_index([source], index.path).parts.cards() == {"planner": card}
    source.write_text("Mira,met,Ivo,2021\n")
    assert build_index([source], index.path).parts.cards() == {}
    with pytest.raises(InputError, match="changed while"):
        index.attach("planner", trained, card)
