"""The trained part `aqua`, which is opened only if it can be used."""

from __future__ import annotations

import warnings
from importlib.util import find_spec
from typing import TYPE_CHECKING

from indices.embeddings.tables import Embeddings
from indices.errors import InputError
from indices.index import Index
from retriever.graph import Graph

if TYPE_CHECKING:
    from agent.routes.predict.networks.aqua import Aqua

AQUA = "aqua"
FORMAT = 1


def open_aqua(index: Index, graph: Graph, embeddings: Embeddings, predictor: str | None) -> Aqua | None:
    """Without it, the planner reads the question. That is an error only if its reasoner was asked for."""
    card, again = index.parts.cards().get(AQUA), f"Run `tkgqa train aqua {index.path}`."
    if (folder := index.parts.folder(AQUA)) is None or card is None:
        cause = None
    elif card.details.get("embeddings") != embeddings.fingerprint or card.format > FORMAT:
        cause = f"Aqua-QA was trained on other embeddings, or by a later release. {again}"
    elif find_spec("torch") is None:
        cause = "Aqua-QA needs torch. Install the extra: pip install '.[train]'"
    else:
        from agent.routes.predict.networks.aqua import Aqua

        return Aqua.open(graph, embeddings, folder, predictor)
    if predictor in ("aqua", "both"):
        raise InputError(cause or f"This index has no Aqua-QA reasoner. {again}")
    if cause:
        warnings.warn(f"Predicting from the planner's readings alone. {cause}", stacklevel=1)
    return None
