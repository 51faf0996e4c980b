"""The text model's other task: writing a logical form, in prefix notation, and answering by running it.

A symbol is AND, a role (which is a JOIN), or one of the question's mentions.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from agent.routes.predict.networks.inputs import padded
from agent.routes.predict.queries import Query
from agent.understanding.hearing import MENTIONS, Heard
from training.aqua.walks import Terms, Walks
from training.shapes.network import Encoded

START, AND, FIRST_ROLE = range(3)
_BEAMS, _LONGEST = 5, 6


class FormWriter(nn.Module):
    def __init__(self, roles: int, width: int) -> None:
        super().__init__()
        self._first_mention = FIRST_ROLE + roles
        self.symbols = nn.Parameter(0.3 * torch.randn(self._first_mention, width))
        self.begin, self.recurrence = nn.Linear(2 * width, width), nn.GRU(width, width, batch_first=True)
        self.attention, self.out = (
            nn.MultiheadAttention(width, 4, batch_first=True),
            nn.Linear(2 * width, width),
        )

    def spelled(self, query: Query | None, heard: Heard) -> list[int]:
        """Empty if the linker missed one of its entities."""
        mentioned = heard.terms.tolist()
        if query is None or any(path.anchor not in mentioned for path in query.paths):
            return []
        symbols = [START] if query.onward is None else [START, FIRST_ROLE + query.onward]
        symbols += [AND] * (len(query.paths) - 1)
        for anchor, roles in query.paths:
            symbols += [
                *(FIRST_ROLE + role for role in roles[::-1]),
                self._first_mention + mentioned.index(anchor),
            ]
        return symbols

    def forward(self, text: Encoded, heard: Sequence[Heard], written: Tensor) -> Tensor:
        """The logits of each next symbol, (batch, written, symbols)."""
        spans = np.zeros((len(heard), MENTIONS, text.items.shape[1]), np.float32)
        for row, one in zip(spans, heard, strict=True):
            for at, (first, end) in enumerate(one.spans.tolist()):
                row[at, first:end] = 1 / (end - first)
        inside = torch.from_numpy(spans).to(written.device)
        table = torch.cat([self.symbols.expand(len(heard), -1, -1), inside @ text.items], dim=1)
        given = table.gather(1, written[..., None].expand(-1, -1, table.shape[2]))
        states = self.recurrence(given, self.begin(text.pooled).tanh()[None])[0]
        context = self.attention(states, text.items, text.items, text.is_real == 0, need_weights=False)[0]
        logits = self.out(torch.cat([states, context], dim=-1)) @ table.mT / table.shape[2] ** 0.5
        is_absent = functional.pad(inside.sum(-1) == 0, (self._first_mention, 0))
        return logits.masked_fill(is_absent[:, None], -1e4)

    def loss(self, text: Encoded, heard: Sequence[Heard], queries: Sequence[Query | None]) -> Tensor:
        forms = [np.array(self.spelled(*pair) or [START, -100]) for pair in zip(queries, heard, strict=True)]
        targets = padded(forms, text.items.device, -100)
        logits = self(text, heard, targets[:, :-1].clamp(min=0))
        return functional.cross_entropy(logits.mT, targets[:, 1:], reduction="sum") / len(heard)

    def ranked(self, text: Encoded, heard: Heard, walks: Walks) -> list[int]:
        """For one question, the answers of the beam's forms by how often they come up (A.2)."""
        beam, done = [(0.0, [START])], list[tuple[float, list[int]]]()
        while beam and len(beam[0][1]) <= _LONGEST:
            wide = Encoded(*(one.expand(len(beam), *one.shape[1:]) for one in text))
            written = torch.tensor([form for _, form in beam], device=text.items.device)
            best = self(wide, [heard] * len(beam), written)[:, -1].log_softmax(-1).topk(_BEAMS)
            grown = [
                (score + gain, [*form, symbol])
                for (score, form), gains, symbols in zip(beam, *(one.tolist() for one in best), strict=True)
                for gain, symbol in zip(gains, symbols, strict=True)
                if START < symbol < self._first_mention + len(heard.terms)
            ]
            beam = []
            for score, form in sorted(grown, reverse=True)[:_BEAMS]:
                is_whole = sum(symbol >= self._first_mention for symbol in form) > form.count(AND)
                (done if is_whole else beam).append((score, form))
        answers = (self._run(iter(form[1:]), heard, walks) for _, form in sorted(done, reverse=True)[:_BEAMS])
        return [term for term, _ in Counter(term for own in answers for term in sorted(own)).most_common()]

    def _run(self, symbols: Iterator[int], heard: Heard, walks: Walks) -> Terms:
        if (symbol := next(symbols)) >= self._first_mention:
            return frozenset([heard.terms.item(symbol - self._first_mention)])
        inner = self._run(symbols, heard, walks)
        return (
            inner & self._run(symbols, heard, walks)
            if symbol == AND
            else walks.hop(inner, symbol - FIRST_ROLE)
        )
