"""Makes T5's sentinels fit to stand for runs of syntax."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import torch

_COMMON_TOKENS = 1000


def fresh_sentinels(network: Any, tokenizer: Any, marks: Iterable[str]) -> None:
    """Draws their embeddings anew, spread as those of common words are.

    Pretraining leaves most sentinels almost equal, and T5's embeddings are too large for tuning to part them.
    """
    ids = tokenizer.convert_tokens_to_ids(list(marks))
    with torch.no_grad():
        for layer in (network.get_input_embeddings(), network.get_output_embeddings()):
            words = layer.weight[:_COMMON_TOKENS]  # (tokens, d)
            layer.weight[ids] = words.mean(0) + words.std(0) * torch.randn(len(ids), words.shape[1]).to(words)
