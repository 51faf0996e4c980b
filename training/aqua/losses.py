"""The losses of Aqua-QA's modules. Where the paper samples negatives, all that there are take part."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from agent.routes.predict.networks.align import TYPE
from agent.routes.predict.networks.aqua import Aqua
from agent.routes.predict.networks.extractor import Extractor, Signed, symbols
from agent.routes.predict.networks.inputs import padded
from agent.routes.predict.networks.speller import LONGEST, SLOTS, Spelling
from agent.routes.predict.queries import Query
from indices.storage.arrays import Array
from training.aqua.lessons import Lesson

_ALIGN_SHARE = 0.2
_TEMPERATURE = 0.2
_MOST_RIVALS = 5000
_FORGOTTEN = 0.15
"""How often an anchor's only facts in a role are hidden, as they are when the answer is missing."""


def contrastive(logits: Tensor, is_positive: Tensor, is_negative: Tensor | None = None) -> Tensor:
    """Each positive stands against the negatives alone (equation 10). A row's positives count as one."""
    is_negative = ~is_positive if is_negative is None else is_negative
    rivals = logits.float().masked_fill(~is_negative, -1e4).logsumexp(-1, keepdim=True)
    costs = functional.softplus(rivals - logits) * is_positive
    return (costs.sum(-1) / is_positive.sum(-1).clamp(min=1)).mean()


def _marked(sets: Sequence[Sequence[int] | Array], rows: Tensor) -> Tensor:
    """(sets, rows), where the rows ascend and hold every member."""
    marks, options = np.zeros((len(sets), len(rows)), np.bool_), rows.cpu().numpy()
    for mark, members in zip(marks, sets, strict=True):
        mark[options.searchsorted(members)] = True
    return torch.from_numpy(marks).to(rows.device)


def _rivals(aqua: Aqua, sets: Sequence[Array]) -> Tensor:
    """The rows of all entities or, in a large graph, of these and of a sample."""
    count, device = len(aqua.frozen.entities), aqua.frozen.entities.device
    if count <= _MOST_RIVALS:
        return torch.arange(count, device=device)
    return (
        torch.cat([torch.randint(count, (_MOST_RIVALS,)), *map(torch.from_numpy, sets)]).unique().to(device)
    )


def align_loss(aqua: Aqua, lessons: Sequence[Lesson]) -> Tensor:
    """Equation 5, and the speller's likelihood of the query."""
    queries = [one.query for one in lessons if one.query]
    batch = aqua.frozen.batch([one.heard for one in lessons])
    read, spellings = aqua.align(batch), list(map(aqua.spelling, queries))
    fits = aqua.speller.fits(spellings, LONGEST)
    _forget(fits, spellings)
    choices, device = aqua.speller(batch, read, spellings, fits), batch.states.device
    values = torch.tensor([[*one, *[0] * (LONGEST - len(one))] for one in spellings], device=device)
    kinds = np.array([list(SLOTS[one[0]].ljust(LONGEST)) for one in spellings])
    is_entity, is_role = (torch.from_numpy(kinds == kind).to(device) for kind in "er")
    is_right = (
        aqua.speller.options(batch)[:, None].expand(-1, LONGEST, -1)[is_entity] == values[is_entity, None]
    )
    entities = choices.entities[is_entity].masked_fill(~is_right, -1e4).logsumexp(-1)[is_right.any(-1)]
    roles = choices.roles[is_role].gather(1, values[is_role, None])
    likelihood = choices.types[:, 0].gather(1, values[:, :1]).sum() + entities.sum() + roles.sum()
    return _ALIGN_SHARE * _token_loss(aqua, read.tokens, queries, values[:, 0]) - likelihood / len(lessons)


def _forget(fits: Array, spellings: Sequence[Spelling]) -> None:
    for fit, spelling, draws in zip(fits, spellings, torch.rand(len(fits), LONGEST).tolist(), strict=True):
        for at in range(2, len(spelling)):
            if SLOTS[spelling[0]][at - 1] == "e" and draws[at] < _FORGOTTEN and fit[at, spelling[at]] < 0.6:
                fit[at, spelling[at]] = 0


def _token_loss(aqua: Aqua, tokens: Tensor, queries: Sequence[Query], types: Tensor) -> Tensor:
    align, count = aqua.align, len(aqua.frozen.roles)
    anchors = [aqua.frozen.embeddings.rows_of(np.array([p.anchor for p in one.paths])) for one in queries]
    rows = _rivals(aqua, anchors)
    roles = [[role + count * negated for role, negated in one.signed_roles] for one in queries]
    kinds = functional.normalize(tokens[:, TYPE].float(), dim=-1)
    is_alike, is_self = types[:, None] == types, torch.eye(len(types), dtype=torch.bool, device=types.device)
    operators = torch.tensor([one.form.operators for one in queries], device=types.device).float()
    return (
        contrastive(align.entity_logits(tokens, rows), _marked(anchors, rows))
        + contrastive(align.role_logits(tokens), _marked(roles, torch.arange(2 * count, device=rows.device)))
        + contrastive(kinds @ kinds.T / _TEMPERATURE, is_alike & ~is_self, ~is_alike)
        + 3 * functional.binary_cross_entropy_with_logits(align.operator_logits(tokens).float(), operators)
    )


def extractor_loss(extractor: Extractor, lessons: Sequence[Lesson]) -> Tensor:
    written = [np.array(symbols(one.query.signed_roles)) for one in lessons if one.query]
    targets = padded(written, extractor.head.weight.device, -100)
    logits = extractor([one.text for one in lessons], targets[:, :-1].clamp(min=0))
    return functional.cross_entropy(logits.float().mT, targets[:, 1:])


def reasoner_loss(aqua: Aqua, lessons: Sequence[Lesson], tokens: Tensor, roles: Sequence[Signed]) -> Tensor:
    answers = [aqua.frozen.embeddings.rows_of(one.answers) for one in lessons]
    rows = _rivals(aqua, answers)
    return contrastive(
        aqua.reasoner([one.heard for one in lessons], tokens, roles, rows), _marked(answers, rows)
    )
