"""A question and its right steps as arrays, which are kept on disk between runs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from agent.routes.planner.tables.actions import NAMES, SLOTS, Prefix, Steps, flattened
from agent.routes.planner.tables.building import build
from agent.routes.planner.tables.catalog import Field
from agent.routes.planner.tables.linking import Argument, Linked
from agent.routes.planner.tables.mentions import Mention
from agent.routes.planner.tables.wording import Wording

Array = NDArray[Any]
SCALE = 150
"""Features lie between 0 and about 1.4, and are stored in bytes."""


@dataclass(slots=True)
class Choices:
    """One right list of steps, choice by choice."""

    items: Array
    slots: Array
    allowed: Array
    contexts: Array


@dataclass(slots=True)
class Lesson:
    text: str
    words: list[str]
    states: Array
    names: list[Array]
    """Those of one source are shared between its lessons."""
    ties: Array
    traits: Array
    readings: list[Choices]
    unaccounted: list[int]
    """The tokens that ask for what the tables lack. If there are any, `readings` is just the nearest."""
    named: dict[int, list[int]]
    """The tokens of each used argument without which the question would have no answer."""
    summary: str


def _bytes(values: Array) -> Array:
    return np.asarray(np.clip(np.rint(values * SCALE), 0, 255), np.uint8)


def _choices(linked: Linked, steps: Steps) -> Choices | None:
    """None if the search could not reach these steps."""
    prefix, items, slots, options = Prefix(), [], [], []
    for item in [*flattened(steps), "end"]:
        if not isinstance(item, str) and item not in linked.places:
            return None
        options.append(linked.options(prefix))
        items.append(linked.number(item))
        slots.append(SLOTS[prefix.slot[:2]])
        if not options[-1][0][items[-1]]:
            return None
        prefix = prefix.then(item)
    allowed, contexts = map(np.array, zip(*options, strict=True))
    return Choices(np.array(items), np.array(slots), allowed, _bytes(contexts))


def lesson_of(
    linked: Linked,
    readings: Sequence[Steps],
    shared: dict[bytes, Array],
    unaccounted: Sequence[int] = (),
    spoken: Mapping[Argument, Sequence[int]] | None = None,
) -> Lesson | None:
    """`spoken` gives the tokens that stand for a column, where they are known."""
    wording = Wording.of(linked.tokens, linked.mentions)
    built = [
        (steps, made) for steps in readings if (made := _choices(linked, steps)) and build(steps, wording)
    ]
    if not built:
        return None
    named: dict[int, list[int]] = {}
    for at in {int(item) - len(NAMES) for item in built[0][1].items if item >= len(NAMES)}:
        own, claimed = linked.arguments[at], np.flatnonzero(linked.claims[at]).tolist()
        if isinstance(own, Mention) and not own.numbers and not own.is_time and not own.is_quoted:
            named[at] = claimed
        elif isinstance(own, Field) and not own.is_label and own is not own.table.time:
            named[at] = list((spoken or {}).get(own, claimed))
    return Lesson(
        linked.text,
        [token.word for token in linked.tokens],
        linked.states.astype(np.float16),
        [shared.setdefault(own.tobytes(), own.astype(np.float16)) for own in linked.names],
        _bytes(linked.ties),
        _bytes(linked.traits),
        [own for _, own in built],
        list(unaccounted),
        {at: [own for own in tokens if linked.tokens[own].content] for at, tokens in named.items()},
        " ".join(map(repr, built[0][0])),
    )
