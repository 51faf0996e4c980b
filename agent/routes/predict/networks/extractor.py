"""Aqua-QA's relation extraction (4.3): FLAN-T5 writes `<START> role <SEP> <NEG> role <END>`.

Each role is one token of a vocabulary of its own, so nothing can be written that the graph lacks.
"""

from __future__ import annotations

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
import transformers
from torch import Tensor, nn

from agent.llm.pretrained import loaded
from indices.encoder import MAX_TOKENS

START, END, SEP, NEG, FIRST_ROLE = range(5)
_LONGEST = 10

Signed = Sequence[tuple[int, bool]]
"""Roles, each with whether it is negated."""


class Extractor(nn.Module):
    def __init__(self, t5: Any, tokenizer: Any, roles: int) -> None:
        super().__init__()
        self.config, self._tokenizer = t5.config, tokenizer
        self._lock = threading.Lock()  # A fast tokenizer cannot be shared.
        self.encoder, self.decoder = t5.encoder, t5.decoder
        self.encoder.embed_tokens.requires_grad_(False)
        self.decoder.embed_tokens = None
        self.symbols = nn.Embedding(FIRST_ROLE + roles, t5.config.d_model)
        self.head = nn.Linear(t5.config.d_model, FIRST_ROLE + roles)

    @classmethod
    def pretrained(cls, model: str, names: Sequence[str]) -> Extractor:
        """A role begins as the mean of the tokens of its relation's name."""
        # FLAN-T5's files draw a harmless warning about tied weights.
        transformers.logging.set_verbosity_error()
        t5 = loaded(transformers.T5ForConditionalGeneration, model, dropout_rate=0.0)
        tokenizer = loaded(transformers.AutoTokenizer, model)
        made = cls(t5, tokenizer, 2 * len(names))
        with torch.no_grad():
            made.symbols.weight *= t5.shared.weight.std()
            made.symbols.weight[START] = t5.shared.weight[t5.config.decoder_start_token_id]
            for role in range(2 * len(names)):
                ids, at = tokenizer(names[role // 2]).input_ids[:-1] or [0], FIRST_ROLE + role
                made.symbols.weight[at] = 0.3 * made.symbols.weight[at] + t5.shared.weight[ids].mean(0)
                made.head.weight[at] += t5.lm_head.weight[ids].mean(0)
        return made

    @classmethod
    def described(cls, folder: Path, roles: int) -> Extractor:
        """Of the size that `describe` wrote down, and without weights."""
        t5 = transformers.T5ForConditionalGeneration(transformers.AutoConfig.from_pretrained(folder))
        return cls(t5, transformers.AutoTokenizer.from_pretrained(folder), roles)

    def describe(self, folder: Path) -> None:
        self.config.save_pretrained(folder)
        self._tokenizer.save_pretrained(folder)

    def _read(self, questions: Sequence[str]) -> dict[str, Tensor]:
        texts = [f"Relations of: {question}" for question in questions]
        with self._lock:
            given = self._tokenizer(
                texts, padding=True, truncation=True, max_length=MAX_TOKENS, return_tensors="pt"
            )
        given = given.to(self.head.weight.device)
        states = self.encoder(
            input_ids=given.input_ids, attention_mask=given.attention_mask
        ).last_hidden_state
        return {"encoder_hidden_states": states, "encoder_attention_mask": given.attention_mask}

    def forward(self, questions: Sequence[str], written: Tensor) -> Tensor:
        """The logits of each next symbol, (batch, symbols written, vocabulary)."""
        states = self.decoder(inputs_embeds=self.symbols(written), use_cache=False, **self._read(questions))
        return self.head(states.last_hidden_state)

    def extract(self, questions: Sequence[str]) -> list[Signed]:
        read, past = self._read(questions), None
        written = torch.full((len(questions), 1), START, device=self.head.weight.device)
        while written.shape[1] <= _LONGEST and not (written == END).any(1).all():
            step = self.decoder(
                inputs_embeds=self.symbols(written[:, -1:]), cache=past, use_cache=True, **read
            )
            past = step.cache
            written = torch.cat([written, self.head(step.last_hidden_state).argmax(-1)], dim=1)
        return list(map(read_symbols, written.tolist()))


def symbols(roles: Signed) -> list[int]:
    written = [one for role, negated in roles for one in (SEP, *[NEG] * negated, FIRST_ROLE + role)]
    return [START, *written[1:], END]


def read_symbols(written: list[int]) -> Signed:
    written = written[: written.index(END)] if END in written else written
    return [(one - FIRST_ROLE, written[at - 1] == NEG) for at, one in enumerate(written) if one >= FIRST_ROLE]
