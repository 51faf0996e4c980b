"""ComplEx and TNTComplEx as they are trained: reciprocal relations, cross-entropy and N3 (Lacroix et al.)."""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch.nn import functional

from agent.routes.predict.networks.complex import product

_INITIAL_SIZE = 1e-2


class ComplEx(nn.Module):
    """With periods, each role also has a part that is turned by the time's vector."""

    def __init__(self, entities: int, roles: int, periods: int, rank: int) -> None:
        super().__init__()
        self.entities, self.roles, self.times, self.timed_roles = (
            nn.Parameter(_INITIAL_SIZE * torch.randn(rows, 2 * rank))
            for rows in (entities, roles, periods, roles if periods else 0)
        )

    def factors(self, heads: Tensor, roles: Tensor, periods: Tensor) -> list[Tensor]:
        """The head and the parts of the role, each (batch, 2 rank)."""
        found = [functional.embedding(heads, self.entities), functional.embedding(roles, self.roles)]
        if len(self.times):
            time = functional.embedding(periods, self.times)
            found.append(product(functional.embedding(roles, self.timed_roles), time))
        return found

    def forward(self, heads: Tensor, roles: Tensor, periods: Tensor) -> Tensor:
        """The score of every tail, (batch, entities)."""
        return _query(self.factors(heads, roles, periods)) @ self.entities.T

    def loss(self, batch: Tensor, n3: float, smoothing: float, most_rivals: int) -> Tensor:
        """`batch` has the columns head, role, tail and period.

        Neighbouring rows that differ only in the tail are scored once. A large graph's rivals are sampled.
        """
        tails = batch[:, 2]
        asked, run, sizes = batch[:, [0, 1, 3]].unique_consecutive(True, True, dim=0)
        factors = self.factors(*asked.T)
        if len(self.entities) > most_rivals:
            drawn = torch.randint(len(self.entities), (most_rivals,), device=batch.device)
            chosen, positions = torch.cat([tails, drawn]).unique(return_inverse=True)
            rivals, targets = functional.embedding(chosen, self.entities), positions[: len(tails)]
        else:
            rivals, targets = self.entities, tails
        cost = -(_query(factors) @ rivals.T).log_softmax(1, torch.float32)[run, targets].mean()
        seen, counts = torch.cat([batch[:, 0], tails]).unique(return_counts=True)
        ends = _cubed(functional.embedding(seen, self.entities), counts)
        parts = sum(_cubed(part, sizes) for part in factors[1:])
        # Each of a timed role's two parts is a term of its own, with both ends.
        cost = cost + n3 * ((len(factors) - 1) * ends + parts) / len(batch)
        if len(self.times) > 1:
            cost = cost + smoothing * _cubed(self.times.diff(dim=0)) / (len(self.times) - 1)
        return cost


def _query(factors: list[Tensor]) -> Tensor:
    head, role, *timed = factors
    return product(head, role + timed[0] if timed else role)


def _cubed(vectors: Tensor, counts: Tensor | int = 1) -> Tensor:
    real, imaginary = vectors.chunk(2, dim=-1)
    squared = real * real + imaginary * imaginary
    return ((squared * (squared + 1e-12).sqrt()).sum(dim=-1) * counts).sum()
