"""`tkgqa train kge`: fits the embeddings until validation stops improving, and calibrates their scores."""

from __future__ import annotations

import copy
import shutil
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from indices.embeddings.tables import FORMAT, PART, Embeddings
from indices.errors import InputError
from indices.index import Index
from indices.parts import Card
from indices.progress import Progress
from indices.storage.arrays import Array
from training.embeddings.examples import FIRST, HEAD, LAST, ROLE, Known, Vocabulary, both_ways, without
from training.embeddings.knobs import KgeKnobs
from training.embeddings.network import ComplEx
from training.embeddings.ranks import measure
from training.fitting import Checkpoint, Figures, logistic
from training.folders import run_folder

_HELD_OUT, _MOST_VALIDATED, _FEWEST_FACTS = 0.05, 3000, 20
_LEAST_GAIN = 0.001
_STEPS_AN_EPOCH = 40
"""A small graph gets smaller batches, so that an epoch still has about this many."""


class Learner:
    def __init__(self, vocabulary: Vocabulary, knobs: KgeKnobs) -> None:
        self._knobs = knobs
        torch.manual_seed(knobs.seed)
        rank = knobs.rank or (128 if len(vocabulary.periods) else 256)
        sizes = len(vocabulary.terms), vocabulary.roles, len(vocabulary.periods)
        self.network = ComplEx(*sizes, rank).to(knobs.device)
        self.optimizer = torch.optim.Adagrad(self.network.parameters(), knobs.learning_rate, foreach=True)

    def epoch(self, facts: Array, number: int) -> float:
        """A fact that lasts is seen in another of its periods each time. Gives the mean loss."""
        knobs, rng = self._knobs, np.random.default_rng([self._knobs.seed, number])
        torch.manual_seed(int(rng.integers(2**31)))
        rows = rng.permutation(both_ways(facts))
        rows[:, FIRST] = rng.integers(rows[:, FIRST], rows[:, LAST] + 1)
        if not len(self.network.times):
            rows = _in_runs(rows, knobs.together, rng)
        size, losses, bf16 = min(knobs.batch_size, max(len(rows) // _STEPS_AN_EPOCH, 32)), [], knobs.bf16
        for batch in torch.from_numpy(rows[:, :LAST]).to(knobs.device).split(size):
            with torch.autocast(knobs.device, torch.bfloat16, enabled=bf16):
                loss = self.network.loss(batch, knobs.n3, knobs.smoothing, knobs.most_rivals)
            self.optimizer.zero_grad()
            loss.backward()
            self.optimizer.step()
            losses.append(loss.item())
        return float(np.mean(losses))


def _in_runs(rows: Array, length: int, rng: np.random.Generator) -> Array:
    """Shuffled runs of up to `length` rows with one head and role."""
    rows = rows[np.lexsort((rows[:, ROLE], rows[:, HEAD]))]
    positions = np.arange(len(rows))
    is_first = np.diff(rows[:, [HEAD, ROLE]], axis=0, prepend=-1).any(axis=1)
    within = positions - np.maximum.accumulate(np.where(is_first, positions, 0))
    places = rng.permutation(len(rows))[positions - within % length]
    shuffled: Array = rows[np.argsort(places, kind="stable")]
    return shuffled


def train_kge(
    index: Index, knobs: KgeKnobs, valid: Path | None, test: Path | None, work: Path, progress: Progress
) -> Figures:
    """Validation facts that the index holds are learned last, once they have served. Test facts never are."""
    index.need_facts("Training embeddings")
    began, vocabulary = time.monotonic(), Vocabulary(index, knobs.timed)
    rng, indexed = np.random.default_rng(knobs.seed), vocabulary.indexed()
    tested, unrankable = vocabulary.read(test) if test else (indexed[:0], 0)
    learnable = without(indexed, tested)
    if len(learnable) < _FEWEST_FACTS:
        raise InputError(f"Embeddings need at least {_FEWEST_FACTS} facts between entities to learn from.")
    share = min(max(round(_HELD_OUT * len(learnable)), 2), _MOST_VALIDATED)
    held = vocabulary.read(valid)[0] if valid else rng.permutation(learnable)[:share]
    if not len(facts := without(learnable, held)):
        raise InputError(f"{valid} holds every fact of the index, which leaves none to learn from.")
    true = np.concatenate([learnable, held])
    validated = rng.permutation(held)[:_MOST_VALIDATED]
    folder = run_folder(work, PART, index.version, knobs.model_dump(), held.tolist(), tested.tolist())
    learner = Learner(vocabulary, knobs)
    history = _fit(learner, facts, validated, Known(true, vocabulary.roles), knobs, folder, progress)
    best = max(history, key=lambda entry: entry["mrr"])
    calibration = _calibration(_tables(learner.network, vocabulary, facts), facts, held, validated)
    rounds = max(best["epoch"] // 4, 2) if len(facts) < len(learnable) else 0
    for number in range(rounds):
        progress("Learning the validation facts", number, rounds)
        learner.epoch(learnable, len(history) + number + 1)
    figures: Figures = {
        "model": "TNTComplEx" if len(vocabulary.periods) else "ComplEx",
        "entities": len(vocabulary.terms),
        "periods": len(vocabulary.periods),
        "facts": len(learnable),
        "epochs": len(history),
        "valid": {name: value for name, value in best.items() if name not in ("loss", "seconds")},
    }
    if test:
        known = Known(np.concatenate([true, tested]), vocabulary.roles)
        figures["test"] = measure(learner.network, tested, known, unrankable) | {
            "without_vectors": unrankable
        }
    with tempfile.TemporaryDirectory() as out:
        replace(_tables(learner.network, vocabulary, learnable), calibration=calibration).save(Path(out))
        index.attach(PART, Path(out), Card(FORMAT, 1, index.encoder.name, index.version, details=figures))
    shutil.rmtree(folder)
    return figures | {"seconds": round(time.monotonic() - began, 1)}


def _fit(
    learner: Learner,
    facts: Array,
    valid: Array,
    known: Known,
    knobs: KgeKnobs,
    folder: Path,
    report: Progress,
) -> list[Figures]:
    """Leaves the network as it was at its best, and gives the figures of each epoch."""
    network, best = learner.network, copy.deepcopy(learner.network)
    checkpoint = Checkpoint(folder / "epochs.pt", network=network, best=best, adagrad=learner.optimizer)
    history = checkpoint.history
    while not _is_done(history, knobs):
        began, number = time.monotonic(), len(history) + 1
        figures = {"epoch": number, "loss": round(learner.epoch(facts, number), 4)}
        figures |= measure(network, valid, known)
        if all(figures["mrr"] > entry["mrr"] for entry in history):
            best.load_state_dict(network.state_dict())
        checkpoint.save(figures | {"seconds": round(time.monotonic() - began, 2)})
        report("Epochs", number, None)
    network.load_state_dict(best.state_dict())
    return history


def _is_done(history: list[Figures], knobs: KgeKnobs) -> bool:
    if len(history) >= knobs.epochs or sum(entry["seconds"] for entry in history) >= 60 * knobs.minutes:
        return True
    scores = [entry["mrr"] for entry in history]
    earlier, recent = scores[: -knobs.patience], scores[-knobs.patience :]
    return bool(earlier) and max(recent) < max(earlier) + _LEAST_GAIN


def _tables(network: ComplEx, vocabulary: Vocabulary, facts: Array) -> Embeddings:
    return Embeddings.searchable(
        terms=vocabulary.terms,
        periods=vocabulary.periods,
        trained_roles=np.unique(both_ways(facts)[:, ROLE]),
        calibration=np.zeros(3, np.float32),
        **{name: table.detach().cpu().numpy().copy() for name, table in network.named_parameters()},
    )


def _calibration(tables: Embeddings, facts: Array, held: Array, asked: Array) -> Array:
    """Platt's scaling, on the candidates for heads and roles of which a link was held out."""
    known, missing = (Known(rows, len(tables.roles)) for rows in (facts, held))
    signals, truths = [], []
    for head, role, period in np.unique(both_ways(asked)[:, [HEAD, ROLE, FIRST]], axis=0).tolist():
        vector = tables.role_at(role, np.array([period]))
        likely = tables.likely(head, vector, known.tails(head, role, period))
        signals.append(likely.signals)
        truths.append(np.isin(likely.rows, missing.tails(head, role, period)))
    return logistic(np.concatenate(signals), np.concatenate(truths))
