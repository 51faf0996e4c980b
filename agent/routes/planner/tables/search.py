"""A beam search over the actions that the signatures and the schema allow, led by the scorer."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from agent.routes.planner.tables.actions import NAMES, SLOTS, Prefix, Steps, nested
from agent.routes.planner.tables.building import Built, build
from agent.routes.planner.tables.defaults import with_defaults
from agent.routes.planner.tables.linking import Floats, Linked
from agent.routes.planner.tables.network import Encoded, Memory, Network
from agent.routes.planner.tables.wording import Wording
from retriever.plan.nodes import Plan

WIDTH = 10
_LONGEST = 40
_HOPELESS = 7.0
"""How far a prefix's log probability may lie below that of the best whole reading."""


@dataclass(slots=True)
class Candidate:
    steps: Steps
    plan: Plan
    guesses: tuple[str, ...]
    chance: float
    """By the scorer, summed over the lists of steps that give this plan."""
    weakest: float
    """The chance of its least likely choice."""
    unaccounted: Floats
    """For each token, the chance that it asks for something that the plan does not give."""


class _Partial(NamedTuple):
    prefix: Prefix
    score: float
    weakest: float


def coverage(linked: Linked, prefix: Prefix) -> tuple[Floats, Floats]:
    """The tokens that the choices so far account for, and those that name something and are left."""
    used = [linked.places[own] for own in prefix.items if not isinstance(own, str)]
    taken = linked.claims[used].max(axis=0, initial=0)
    return taken, np.maximum(linked.claims.max(axis=0) - taken, 0)


def search(
    network: Network, linked: Linked, wording: Wording, is_in_time: Callable[[], bool]
) -> list[Candidate]:
    """Best first. When time is up, it gives the readings that are whole by then."""
    encoded, memory = network.encode(linked), network.start()
    beam, best = [_Partial(Prefix(), 0.0, 0.0)], -np.inf
    found: dict[Plan, Candidate] = {}
    for _ in range(_LONGEST):
        if not beam or not is_in_time():
            break
        scores, memory = _scores(network, linked, encoded, memory, beam)
        totals = scores + np.array([own.score for own in beam])[:, None]
        grown, parents = list[_Partial](), list[int]()
        for flat in np.argsort(-totals, axis=None)[: 2 * WIDTH]:
            parent, choice = divmod(int(flat), totals.shape[1])
            score = float(totals[parent, choice])
            if len(grown) == WIDTH or not score > max(best - _HOPELESS, -50):
                break
            prefix = beam[parent].prefix.then(linked.items[choice])
            partial = _Partial(prefix, score, min(beam[parent].weakest, float(scores[parent, choice])))
            if not prefix.is_whole:
                grown.append(partial)
                parents.append(parent)
            elif built := build(steps := with_defaults(nested(prefix.items), wording), wording):
                best = max(best, score)
                if built.plan in found:
                    found[built.plan].chance += float(np.exp(score))
                else:
                    found[built.plan] = _candidate(network, linked, encoded, partial, steps, built)
        beam, memory = grown, Memory(memory.hidden[parents], memory.cell[parents])
    return sorted(found.values(), key=lambda own: -own.chance)[:WIDTH]


def _scores(
    network: Network, linked: Linked, encoded: Encoded, memory: Memory, beam: list[_Partial]
) -> tuple[Floats, Memory]:
    """The log probability of each next choice."""
    prefixes = [own.prefix for own in beam]
    allowed, contexts = map(np.array, zip(*map(linked.options, prefixes), strict=True))
    taken, left = map(np.array, zip(*(coverage(linked, own) for own in prefixes), strict=True))
    previous = np.array(
        [linked.number(own.items[-1]) if own.items else NAMES.index("end") for own in prefixes]
    )
    slots = np.array([SLOTS[own.slot[:2]] for own in prefixes])
    scores, memory = network.step(encoded, memory, previous, slots, taken, left, contexts)
    scores = np.where(allowed, scores, -1e4)
    scores -= scores.max(axis=1, keepdims=True)
    return np.where(allowed, scores - np.log(np.exp(scores).sum(axis=1, keepdims=True)), -1e4), memory


def _candidate(
    network: Network, linked: Linked, encoded: Encoded, partial: _Partial, steps: Steps, built: Built
) -> Candidate:
    items = partial.prefix.items
    unaccounted = network.unaccounted(linked, encoded, list(map(linked.number, items)))
    return Candidate(steps, *built, float(np.exp(partial.score)), float(np.exp(partial.weakest)), unaccounted)
