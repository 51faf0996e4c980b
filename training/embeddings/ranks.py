"""Filtered ranks of held-out facts, asked from both ends."""

from __future__ import annotations

import numpy as np
import torch

from indices.storage.arrays import Array
from training.embeddings.examples import FIRST, HEAD, ROLE, TAIL, Known, both_ways
from training.embeddings.network import ComplEx

_SCORES_AT_ONCE = 4_000_000


def filtered_ranks(scores: Array, tails: Array, others: list[Array]) -> Array:
    """The other true tails do not count. A tail that ties gets the mean of the places that it could have."""
    own = scores[np.arange(len(tails)), tails][:, None]
    rivals = scores.copy()
    for row, (tail, true) in enumerate(zip(tails, others, strict=True)):
        rivals[row, true] = rivals[row, tail] = -np.inf
    return np.asarray(
        1 + (~(rivals <= own) & (rivals != -np.inf)).sum(axis=1) + (rivals == own).sum(axis=1) / 2
    )


@torch.inference_mode()
def measure(network: ComplEx, facts: Array, known: Known, unrankable: int = 0) -> dict[str, float]:
    """A fact that names something without a vector counts as missed."""
    asked, ranks = both_ways(facts), [np.full(2 * unrankable, np.inf)]
    step = max(_SCORES_AT_ONCE // len(network.entities), 1)
    for first in range(0, len(asked), step):
        rows = asked[first : first + step]
        given = rows[:, [HEAD, ROLE, FIRST]]
        scores = network(*torch.from_numpy(given).to(network.entities.device).T).cpu().numpy()
        ranks.append(filtered_ranks(scores, rows[:, TAIL], [known.tails(*one) for one in given.tolist()]))
    every = np.concatenate(ranks)
    figures = {"mrr": np.mean(1 / every), **{f"hits_at_{k}": np.mean(every <= k) for k in (1, 3, 10)}}
    return {name: round(float(value), 4) for name, value in figures.items()}
