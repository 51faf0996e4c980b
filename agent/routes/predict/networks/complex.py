"""Complex vectors, which hold their real parts and then their imaginary ones."""

import torch
from torch import Tensor


def product(left: Tensor, right: Tensor) -> Tensor:
    (a, b), (c, d) = left.chunk(2, dim=-1), right.chunk(2, dim=-1)
    return torch.cat([a * c - b * d, a * d + b * c], dim=-1)
