import json

import numpy as np
import pytest
import torch

from indices.embeddings.tables import Embeddings, product
from indices.errors import InputError
from tests.agent.predict.isles import HOME, SILENT, SMALL, TOWNS, facts, trained, voyages
from tkgqa.cli import main
from training.embeddings import kge
from training.embeddings.examples import Vocabulary
from training.embeddings.network import ComplEx
from training.embeddings.ranks import filtered_ranks

BRIEF = SMALL.model_copy(update={"epochs": 4})


@pytest.fixture
def held_out(tmp_path):
    rows = [f"{person}\tspeaks\t{TOWNS[HOME[person]]}\n" for person in SILENT]
    (file := tmp_path / "test.tsv").write_text("".join(rows) + "Ivo Park\tspeaks\tNorrish\n")
    return file


@pytest.mark.parametrize("rivals", [1000, 30], ids=["all rivals", "sampled rivals"])
def test_held_out_facts_are_recovered(make_index, tmp_path, held_out, capsys, rivals):
    (config := tmp_path / "kge.toml").write_text(
        f"epochs = 25\npatience = 25\nn3 = 0.02\nmost_rivals = {rivals}"
    )
    flags = ["--test", held_out, "--rank", 16, "--config", config, "--work-dir", tmp_path, "--json"]
    assert main(list(map(str, ["train", "kge", make_index(facts()).path, *flags]))) == 0
    figures = json.loads(capsys.readouterr().out)
    assert (figures["model"], figures["test"]["without_vectors"]) == ("ComplEx", 1)
    assert 0.75 < figures["test"]["mrr"] <= 7 / 8


def test_test_facts_in_the_index_are_not_learned(make_index, tmp_path, held_out):
    complete = facts() + [(person, "speaks", TOWNS[HOME[person]]) for person in SILENT]
    assert trained(make_index(complete), tmp_path, BRIEF, test=held_out)[1]["facts"] == len(facts()) - 1


def test_a_tie_gets_the_mean_of_its_places_and_a_broken_score_the_last():
    scores = np.array([[5, 5, 5, 9, 1], [0, 0, 0, 0, 0], [np.nan, 1, 2, 3, 4]], np.float32)
    others = [np.array([3]), np.array([], int), np.array([], int)]
    assert filtered_ranks(scores, np.array([0, 2, 0]), others).tolist() == [2, 3, 5]


def test_training_stops_when_validation_does_not_improve(make_index, tmp_path):
    figures = trained(make_index(facts()), tmp_path, SMALL.model_copy(update={"patience": 2}))[1]
    assert figures["epochs"] < SMALL.epochs


def test_a_stopped_run_goes_on_to_the_same_vectors(make_index, tmp_path):
    index, epochs = make_index(facts()), []

    def stopping(stage, done, total):
        epochs.extend([done] * (stage == "Epochs"))
        if epochs == [1, 2]:
            epochs.append("stopped")
            raise KeyboardInterrupt

    whole = Embeddings.of(trained(index, tmp_path, BRIEF)[0])
    with pytest.raises(KeyboardInterrupt):
        kge.train_kge(index, BRIEF, None, None, tmp_path, stopping)
    kge.train_kge(index, BRIEF, None, None, tmp_path, stopping)
    assert epochs == [1, 2, "stopped", 3, 4]
    assert np.allclose(Embeddings.of(type(index).open(index.path)).entities, whole.entities, atol=1e-4)


def test_numpy_scores_as_torch_does(make_index):
    vocabulary = Vocabulary(make_index(voyages()), timed=True)
    network = ComplEx(len(vocabulary.terms), vocabulary.roles, len(vocabulary.periods), 4)
    tables = kge._tables(network, vocabulary, vocabulary.indexed())
    scores = product(tables.entities[3], tables.role_at(1, np.array([2]))) @ tables.entities.T
    assert len(vocabulary.periods) == 4
    assert np.allclose(scores, network(*torch.tensor([[3], [1], [2]]))[0].detach(), atol=1e-9)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([("a", "weight", "3"), ("b", "weight", "4")], "links two entities"),
        ([("a", "met", "b")], "at least 20"),
    ],
)
def test_a_graph_with_nothing_to_learn_is_refused(make_index, tmp_path, rows, cause):
    with pytest.raises(InputError, match=cause):
        trained(make_index(rows), tmp_path)
