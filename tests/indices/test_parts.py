import pickle
import shutil

import numpy as np
import pytest
from safetensors.numpy import save_file

from indices import encoder as encoders
from indices.building import BuildOptions, build_index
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


def test_other_facts_keep_the_planner_and_set_other_parts_aside(index, card, trained):
    index.attach("planner", trained, card)
    index.attach("embeddings", trained, card)
    source = index.path.parent / "facts.csv"
    source.write_text("Mira,met,Ivo,2021\n")
    with pytest.warns(UserWarning, match="'embeddings' is kept but not used.*other facts. Train it again"):
        rebuilt = build_index([source], index.path)
    assert rebuilt.parts.cards() == {"planner": card}
    assert "'embeddings' is kept" in rebuilt.summary()["warnings"][-1]
    with pytest.raises(InputError, match="changed while"):
        index.attach("planner", trained, card)
    source.write_text("Mira,met,Ivo,2020\n")
    assert build_index([source], index.path).parts.cards() == {"planner": card, "embeddings": card}


def test_another_encoder_sets_a_part_aside_until_its_own_returns(index, card, trained, tmp_path_factory):
    index.attach("planner", trained, card)
    other = tmp_path_factory.mktemp("encoder")
    for name in ("onnx/model_quantized.onnx", "tokenizer.json"):
        shutil.copy(encoders._locate(encoders.DEFAULT_ENCODER, [name]), other)
    with (other / "model_quantized.onnx").open("ab") as weights:
        weights.write(b"\x32\x01x")  # A doc string, which changes the fingerprint and nothing else.
    source = index.path.parent / "facts.csv"
    with pytest.warns(UserWarning, match="another encoder"):
        rebuilt = build_index([source], index.path, BuildOptions(encoder=str(other)))
    with pytest.warns(UserWarning, match="build the index again with that encoder"):
        assert rebuilt.parts.folder("planner") is None
    assert build_index([source], index.path).parts.cards() == {"planner": card}


def test_parts_outlive_a_damaged_manifest(index, card, trained):
    index.attach("planner", trained, card)
    (index.path / "manifest.json").write_text("{")
    assert build_index([index.path.parent / "facts.csv"], index.path).parts.cards() == {"planner": card}
