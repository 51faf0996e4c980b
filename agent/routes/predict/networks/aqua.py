"""The trained part `aqua`: its networks together, as they are stored and asked."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from pydantic import BaseModel
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from agent.routes.predict.networks.align import Align
from agent.routes.predict.networks.extractor import Extractor, Signed
from agent.routes.predict.networks.inputs import Frozen
from agent.routes.predict.networks.reasoner import Module, Reasoner
from agent.routes.predict.networks.speller import SLOTS, Speller, Spelling
from agent.routes.predict.queries import TYPES, Query
from agent.understanding.hearing import Heard
from indices.embeddings.tables import Embeddings, Likely
from retriever.graph import Graph
from retriever.soft.fuzzy import Fuzzy

_DESIGN, _EXTRACTOR = "design.json", "extractor"
_BEAM = 32
_RANKED = 200


class Design(BaseModel):
    """The networks' sizes, and what validation chose."""

    width: int
    layers: int
    busiest: list[int]
    """Rows of entities."""
    without: tuple[Module, ...] = ()
    by_model: bool = False
    """Whether a model wrote the sub-questions."""
    calibration: tuple[float, ...] = (0.0, 0.0, 0.0)
    share: float = 0.0
    """The reasoner's part in a score. The rest is soft execution's."""
    mixed_share: float = 0.5
    """The best of the shares that use both."""


class Aqua:
    def __init__(
        self, graph: Graph, embeddings: Embeddings, design: Design, folder: Path | None = None
    ) -> None:
        """With no `folder`, the networks are untrained."""
        self.design, self._folder, self._embeddings = design, folder, embeddings
        self.frozen = Frozen(graph, embeddings, np.array(design.busiest))
        sizes = graph.encoder.dimension, design.width, design.layers
        self.align, self.speller = Align(self.frozen, *sizes), Speller(self.frozen, *sizes[1:])
        self.reasoner = Reasoner(self.frozen, *sizes, design.without)
        for name in ("align", "speller", "reasoner") if folder else ():
            self._load(getattr(self, name), name)

    @classmethod
    def open(cls, graph: Graph, embeddings: Embeddings, folder: Path, predictor: str | None) -> Aqua:
        """`predictor` overrides the one that validated best."""
        made = cls(graph, embeddings, Design.model_validate_json((folder / _DESIGN).read_bytes()), folder)
        shares = {"soft": 0.0, "aqua": 1.0, "both": made.design.mixed_share}
        made.design.share = shares.get(predictor or "", made.design.share)
        if made.design.share and "relations" not in made.design.without:
            _ = made.extractor
        return made

    @cached_property
    def extractor(self) -> Extractor:
        """It is large, and soft execution does without it."""
        assert self._folder
        self._load(made := Extractor.described(self._folder / _EXTRACTOR, len(self.frozen.roles)), _EXTRACTOR)
        return made

    def _load(self, network: nn.Module, name: str) -> None:
        assert self._folder
        network.load_state_dict(load_file(self._folder / f"{name}.safetensors"))
        network.eval().to("cuda" if torch.cuda.is_available() else "cpu")

    def save(self, folder: Path) -> None:
        (folder / _DESIGN).write_text(self.design.model_dump_json(), encoding="utf-8")
        networks = dict.fromkeys(("align", "speller", "reasoner"), torch.float32)
        if "relations" not in self.design.without:
            self.extractor.describe(folder / _EXTRACTOR)
            networks[_EXTRACTOR] = torch.bfloat16
        for name, kind in networks.items():
            weights = {
                key: one.to("cpu", kind, copy=True) for key, one in getattr(self, name).state_dict().items()
            }
            save_file(weights, folder / f"{name}.safetensors")

    def spelling(self, query: Query) -> Spelling:
        slots, values = query.form.slots, query.spelled
        rows = self._embeddings.rows_of(np.array(values)).tolist()
        chosen = (row if slot == "e" else value for slot, row, value in zip(slots, rows, values, strict=True))
        return TYPES.index(query.type), *chosen

    def _query(self, spelling: Spelling) -> Query:
        rows, roles = ([v for s, v in zip(SLOTS[spelling[0]], spelling, strict=True) if s == k] for k in "er")
        return Query.of(TYPES[spelling[0]], self._embeddings.terms[rows].tolist(), roles)

    @torch.inference_mode()
    def queries(self, heard: Heard) -> list[tuple[Query, float]]:
        """The likeliest first."""
        batch, found = self.frozen.batch([heard]), Counter[Query]()
        for spelling, chance in self.speller.search(batch, self.align(batch), _BEAM):
            found[self._query(spelling).ordered(heard.places)] += chance  # type: ignore[assignment]
        return list(found.most_common())

    @torch.no_grad()
    def tokens(self, heard: Sequence[Heard]) -> Tensor:
        return self.align(self.frozen.batch(heard)).tokens

    @torch.inference_mode()
    def extracted(self, questions: Sequence[str]) -> list[Signed]:
        return (
            [()] * len(questions) if "relations" in self.design.without else self.extractor.extract(questions)
        )

    @torch.inference_mode()
    def likely(self, heard: Heard, extracted: Signed) -> Likely:
        rows = torch.arange(len(self.frozen.entities), device=self.frozen.entities.device)
        logits = self.reasoner([heard], self.tokens([heard]), [extracted], rows)[0]
        best, chosen = logits.topk(min(_RANKED, len(rows)))
        signals = torch.stack([best, best - best[0], torch.ones_like(best)], dim=1)
        signals[:, 0] -= logits.logsumexp(0)
        return Likely(chosen.cpu().numpy(), signals.cpu().numpy())

    def reasoned(self, likely: Likely) -> Fuzzy:
        order = likely.rows.argsort()
        order = order[~np.isin(likely.rows[order], self._embeddings.removed)]
        scores = likely.scores(np.array(self.design.calibration))
        return Fuzzy(self._embeddings.terms[likely.rows[order]], scores[order])
