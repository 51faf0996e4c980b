import numpy as np
import pytest

from indices import vectors
from indices.building import build_index
from indices.encoder import Encoder
from indices.errors import InputError
from indices.groups import embedding, encoders, spreading
from indices.groups.reuse import KnownWordings
from indices.groups.store import FactGroups
from indices.groups.table import GroupTable
from indices.index import Index

MANY = [(f"Pilot {at}", "visited", f"Port {at % 7}", f"{1950 + at}") for at in range(40)]


def test_groups_are_worded_both_ways_with_their_times(make_index):
    table = GroupTable(
        make_index(
            [
                ("Ada", "visited", "Osk", "2005-04-02"),
                ("Ada", "visited", "Osk", "2005-04-20"),
                *(("Ben", "visited", "Osk", year) for year in ("2009", "2001")),
                *(("Cy", "visited", "Osk", str(year)) for year in range(1990, 1995)),
                ("Ada", "REPORTS_TO", "Ben", "2001", "2003"),
                ("Ben", "REPORTS_TO", "Cy", "2001", ""),
                ("Osk", "population", "900"),
            ]
        )
    )
    texts = {table.text(entry) for entry in range(len(table.of_entry))}
    assert (len(table), len(texts)) == (6, 11)
    assert texts >= {
        "Ada visited Osk in April 2005",
        "Osk visited by Ada in April 2005",
        "Ben visited Osk in 2001 2009",
        "Cy visited Osk from 1990 to 1994",
        "Ada reports to Ben from 2001 to 2003",
        "Ben reports to Cy since 2001",
        "Osk population 900",
    }


@pytest.fixture
def encoded(monkeypatch):
    """The texts that this process encodes."""
    texts, encode = [], Encoder.encode
    monkeypatch.setattr(Encoder, "encode", lambda self, some: texts.extend(some) or encode(self, some))
    return texts


def rebuilt(index, rows, file):
    file.write_text("subject,relation,object,time\n" + "".join(f"{','.join(row)}\n" for row in rows))
    with pytest.warns(UserWarning, match="tkgqa embed"):
        return build_index([file], index.path)


def vectors_by_text(index):
    table, known = GroupTable(index), KnownWordings(index, index.encoder)
    return {table.text(entry): vector.tobytes() for entry, vector in enumerate(known.vectors)}


@pytest.mark.parametrize("limit", [vectors.EXACT_LIMIT, 10], ids=["exact", "compressed"])
def test_only_new_wordings_are_encoded(embedded, encoded, tmp_path, monkeypatch, limit):
    monkeypatch.setattr(vectors, "EXACT_LIMIT", limit)
    before = vectors_by_text(index := embedded(MANY))
    added = [("Ada", "visited", "Osk", "2001"), ("Pilot 9", "visited", "Port 2", "1999")]
    index = rebuilt(index, [*added, *reversed(MANY[3:])], tmp_path / "facts.csv")
    encoded.clear()
    index = embedding.embed_facts(index, tmp_path, "cpu")
    assert sorted(encoded) == [
        "Ada visited Osk in 2001",
        "Osk visited by Ada in 2001",
        "Pilot 9 visited Port 2 in 1959 1999",
        "Port 2 visited by Pilot 9 in 1959 1999",
    ]
    after = vectors_by_text(index)
    assert len(after) == 76
    assert all(after[text] == before[text] for text in after.keys() - encoded)
    groups, table = FactGroups.of(index), GroupTable(index)
    for group in range(len(table)):
        assert groups.cosines(index.encoder.vector(table.text(group)), np.array([group])) > 0.97


def test_removing_facts_encodes_nothing(embedded, encoded, tmp_path):
    index = rebuilt(embedded(MANY), MANY[:5], tmp_path / "facts.csv")
    encoded.clear()
    assert len(FactGroups.of(embedding.embed_facts(index, tmp_path, "cpu"))) == 5
    assert not encoded


@pytest.mark.parametrize("fault", ["another encoder", "unreadable"])
def test_vectors_that_cannot_be_trusted_are_made_again(embedded, encoded, tmp_path, fault):
    index = embedded(MANY)
    folder, _ = index.parts.stored("groups")
    if fault == "unreadable":
        file = folder / "wordings.safetensors"
        file.write_bytes(bytes(file.stat().st_size))
    else:
        file = folder / "tkgqa-card.json"
        file.write_text(file.read_text().replace(index.encoder.fingerprint, "0" * 16, 1))
    encoded.clear()
    assert FactGroups.of(embedding.embed_facts(index, tmp_path, "cpu"))
    assert len(encoded) == 80


def test_several_processes_give_the_vectors_of_one(embedded, encoded, monkeypatch):
    monkeypatch.setattr(embedding, "BATCH", 16)
    alone = vectors_by_text(embedded(MANY))
    monkeypatch.setattr(spreading, "usable_cores", lambda: 2 * spreading.CORES_EACH)
    encoded.clear()
    assert vectors_by_text(embedded(MANY)) == alone
    assert not alone.keys() & encoded


def test_a_stopped_run_embeds_only_what_is_left(make_index, encoded, tmp_path, monkeypatch):
    index = make_index(MANY)
    encoded.clear()
    monkeypatch.setattr(embedding, "BATCH", 16)

    def stop_at_48(stage, done, total):
        if done == 48:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        embedding.embed_facts(index, tmp_path, "cpu", stop_at_48)
    assert FactGroups.of(Index.open(index.path)) is None
    torn, *whole = tmp_path.glob("*/batches/*.npy")
    assert len(whole) == 2
    torn.write_bytes(torn.read_bytes()[:200])
    groups = FactGroups.of(embedding.embed_facts(index, tmp_path, "cpu"))
    assert (len(groups), len(encoded)) == (40, 80 + 16)
    assert not list(tmp_path.glob("*/batches"))


@pytest.mark.parametrize("limit", [vectors.EXACT_LIMIT, 10], ids=["exact", "compressed"])
def test_either_kind_of_index_finds_a_group_and_scores_a_subset(embedded, monkeypatch, limit):
    monkeypatch.setattr(vectors, "EXACT_LIMIT", limit)
    index = embedded(MANY)
    groups, table = FactGroups.of(index), GroupTable(index)
    vector = index.encoder.vector(table.text(17))
    found, cosines = groups.nearest(vector, 5)
    assert found[0] == 17 and len(set(found)) == 5
    assert groups.cosines(vector, found) == pytest.approx(cosines, abs=1e-4)


def test_vectors_of_other_facts_are_not_used(embedded, tmp_path):
    index = embedded(MANY)
    (other := tmp_path / "other.csv").write_text("subject,relation,object\nAda,knows,Ben\n")
    with pytest.warns(UserWarning, match="tkgqa embed"):
        assert FactGroups.of(build_index([other], index.path)) is None


def test_sentence_transformers_gives_the_vectors_that_onnx_does():
    encoder, texts = Encoder(), ["Ada visited Osk in April 2005", "Ben reports to Cy since 2001"]
    by_torch = encoders.torch_embedder(encoders.torch_twin(encoder), "cpu")(texts)
    assert np.sum(by_torch * encoder.encode(texts), axis=1).min() > 0.97


def test_a_gpu_that_is_not_there_is_an_error(monkeypatch):
    monkeypatch.setattr(encoders, "_has_gpu", lambda: False)
    assert encoders.embedder(Encoder())[1] == "cpu"
    with pytest.raises(InputError, match="--device cpu"):
        encoders.embedder(Encoder(), "cuda")
