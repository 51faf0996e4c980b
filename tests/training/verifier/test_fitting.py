from pathlib import Path
from random import Random

import numpy as np

from agent.verification.learned.network import load
from indices.index import Index
from retriever.local import LocalGraph
from training.planner.corpus import AS_OF, read_domain
from training.verifier.fitting import Sample, fit
from training.verifier.wordings import made_questions, read_entries, read_frames

CORPUS = Path(__file__).parents[3] / "corpus"


def test_the_claim_at_fault_is_learned_from_marks_of_whole_candidates(tmp_path):
    random, samples = Random(0), []
    for at in range(4000):
        words = random.sample(["please", "team", "exactly", "deputy"], 2)
        signals = [["left", f"left: is {word}"] for word in words]
        vectors = np.zeros((2, 4), np.float16)
        samples.append(
            Sample(f"graph {at % 8}", "twin", signals, vectors, [True] * 2, 0.9, "deputy" not in words, False)
        )
    network, confidences = fit(samples, 0)
    network.save(tmp_path / "weights.safetensors")
    team, deputy = load(tmp_path / "weights.safetensors").log_odds(
        [["left", "left: is team"], ["left", "left: is deputy"]], None
    )
    assert deputy < 0 < team
    assert np.array_equal(confidences > 0.5, [sample.is_right for sample in samples])


def test_a_twin_has_a_plan_that_finds_its_fact_and_a_near_miss_has_none(tmp_path):
    next(read_domain(CORPUS / "bands", tmp_path / "index"))
    graph, frames = LocalGraph(Index.open(tmp_path / "index")), read_frames(CORPUS / "variants")
    entries = read_entries(CORPUS / "variants", "bands")
    made = [one for entry in entries for one in made_questions(graph, entry, frames, Random(0))]
    twins = [one for one in made if one.plan]
    assert np.mean([graph.session(AS_OF).size(one.plan) > 0 for one in twins]) > 0.9
    assert {one.changed for one in made if not one.plan} >= {wording.words for wording in entries[0].other}
