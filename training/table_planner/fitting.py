"""Fits the scorer: to choose a question's right steps, and to tell the words that some steps leave out."""

from __future__ import annotations

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from agent.routes.planner.tables.actions import NAMES
from agent.routes.planner.tables.linking import CONTEXTS, TRAITS, Tie
from training.table_planner.lessons import SCALE, Lesson
from training.table_planner.network import Questions, Readings, Scorer

_BATCH = 32
_RATE = 4e-3
_LEAST_SOURCES = 12
_REMOVED, _UNUSED = 0.07, 0.12
"""The shares of lessons in which a named column or cell is taken out of the tables, or out of the reading."""
_MENTION = 36
"""The trait that marks a value of the question."""


class Batch(NamedTuple):
    asked: Questions
    readings: Readings
    chosen: Tensor
    """(B, items) the reading whose words are checked."""
    unaccounted: Tensor
    """(B, T)"""


def vocabulary_of(sources: Sequence[Sequence[Lesson]]) -> list[str]:
    """The words that are asked of many sources, and so belong to none."""
    counts = Counter(
        word for lessons in sources for word in {own for lesson in lessons for own in lesson.words}
    )
    return sorted(word for word, count in counts.items() if count >= _LEAST_SOURCES and not word.isdigit())


def batches(lessons: Sequence[Lesson], random: Random) -> list[list[Lesson]]:
    """Each holds questions with equally many tokens, and with similarly many arguments."""
    alike = defaultdict(list)
    for lesson in sorted(lessons, key=lambda own: len(own.names) + 14 * random.random()):
        alike[len(lesson.words)].append(lesson)
    found = [own[at : at + _BATCH] for own in alike.values() for at in range(0, len(own), _BATCH)]
    return random.sample(found, len(found))


def batch_of(lessons: Sequence[Lesson], vocabulary: Mapping[str, int], random: Random | None = None) -> Batch:
    """With `random`, some lessons are made into near misses."""
    size, tokens, most = len(lessons), len(lessons[0].words), max(len(own.names) for own in lessons)
    names = np.zeros((size, most, lessons[0].states.shape[1]), np.float16)
    ties, traits = (
        np.zeros((size, most, tokens, len(Tie)), np.uint8),
        np.zeros((size, most, TRAITS), np.uint8),
    )
    present, chosen = np.zeros((size, most), bool), np.zeros((size, len(NAMES) + most), np.float32)
    unaccounted, right = np.zeros((size, tokens), np.float32), []
    for at, lesson in enumerate(lessons):
        count = len(lesson.names)
        names[at, :count], ties[at, :count], traits[at, :count] = lesson.names, lesson.ties, lesson.traits
        present[at, :count], chosen[at, lesson.readings[0].items] = True, 1
        unaccounted[at, lesson.unaccounted] = 1
        draw, named = random.random() if random else 1, [own for own, words in lesson.named.items() if words]
        is_removed = False
        if random and named and draw < _REMOVED + _UNUSED:
            argument = random.choice(named)
            words, used = lesson.named[argument], chosen[at, len(NAMES) :]
            used[argument] = 0
            if is_removed := draw < _REMOVED and not lesson.unaccounted:
                _remove(argument, words, ties[at], traits[at], present[at], used)
            unaccounted[at, [own for own in words if not ties[at, used > 0, own, Tie.WORD].any()]] = 1
        right += [] if lesson.unaccounted or is_removed else [(at, own) for own in lesson.readings]
    length = max((len(own.items) for _, own in right), default=1)
    items, slots = np.zeros((2, len(right), length), np.int64)
    allowed = np.zeros((len(right), length, len(NAMES) + most), bool)
    contexts, is_choice = (
        np.zeros((len(right), length, most, CONTEXTS), np.uint8),
        np.zeros(items.shape, bool),
    )
    for at, (_, own) in enumerate(right):
        steps, count = own.contexts.shape[:2]
        items[at, :steps], slots[at, :steps], is_choice[at, :steps] = own.items, own.slots, True
        allowed[at, :steps, : len(NAMES) + count], contexts[at, :steps, :count] = own.allowed, own.contexts
    of = torch.from_numpy
    asked = Questions(
        torch.tensor([[vocabulary.get(word, 0) for word in own.words] for own in lessons]),
        of(np.array([own.states for own in lessons])).float(),
        *(of(names).float(), of(ties) / SCALE, of(traits) / SCALE, of(present)),
    )
    owners = torch.tensor([at for at, _ in right], dtype=torch.int64)
    readings = Readings(owners, of(items), of(slots), of(allowed), of(contexts) / SCALE, of(is_choice))
    return Batch(asked, readings, of(chosen), of(unaccounted))


def _remove(
    argument: int,
    words: list[int],
    ties: np.ndarray,
    traits: np.ndarray,
    present: np.ndarray,
    used: np.ndarray,
) -> None:
    """As if the tables had no such cell or column. The column that comes closest takes a column's place."""
    is_value = bool(traits[argument, _MENTION])
    gone = ties[:, words, Tie.VALUE].any(1) if is_value else np.arange(len(ties)) == argument
    ties[gone], traits[gone], present[gone] = 0, 0, False
    if is_value:
        ties[:, words, Tie.CELL] = 0
        return
    meanings = ties[:, :, Tie.MEANING].astype(np.int32) * (traits[:, :1] == 0)
    ties[:, :, Tie.NEAREST_MEANING] |= (
        (meanings == meanings.max(0)) * np.minimum(3 * meanings, SCALE)
    ).astype(np.uint8)
    used[meanings[:, words].sum(1).argmax()] = 1


def losses(scorer: Scorer, batch: Batch) -> tuple[Tensor, Tensor, int, int]:
    """The loss of the steps and of the words, and how many questions had steps and got them right.

    Where several lists of steps give the answer, their chances are added.
    """
    encoded, readings = scorer.encode(batch.asked), batch.readings
    logits = scorer.unaccounted(batch.asked, encoded, batch.chosen)
    of_words = functional.binary_cross_entropy_with_logits(logits, batch.unaccounted, reduction="sum")
    if not len(readings.question):
        return torch.zeros(()), of_words, 0, 0
    every = scorer.log_chances(encoded, readings)
    chances = (every.gather(2, readings.items[..., None])[..., 0] * readings.is_choice).sum(1)
    is_own = readings.question == readings.question.unique()[:, None]
    of_steps = -chances.expand(len(is_own), -1).masked_fill(~is_own, -1e9).logsumexp(1).sum()
    is_right = ((every.argmax(-1) == readings.items) | ~readings.is_choice).all(1)
    return of_steps, of_words, len(is_own), int((is_own & is_right).any(1).sum())


def fit(
    scorer: Scorer, lessons: Sequence[Lesson], epochs: int, report: Callable[[str], None], rate: float = _RATE
) -> Iterator[int]:
    """Yields after each epoch."""
    random = Random(0)
    vocabulary = {word: at for at, word in enumerate(scorer.vocabulary, 1)}
    optimizer = torch.optim.AdamW(scorer.parameters(), rate, (0.9, 0.98), weight_decay=0.03, fused=True)
    steps = epochs * len(batches(lessons, random))
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / 100, 1, 1.6 * (1 - step / steps) + 0.01)
    )
    for epoch in range(1, epochs + 1):
        scorer.train()
        totals = np.zeros(4)
        for own in batches(lessons, random):
            of_steps, of_words, count, right = losses(scorer, batch_of(own, vocabulary, random))
            optimizer.zero_grad()
            ((of_steps + 0.5 * of_words) / _BATCH).backward()
            torch.nn.utils.clip_grad_norm_(scorer.parameters(), 3, foreach=True)
            optimizer.step()
            schedule.step()
            totals += of_steps.item(), of_words.item(), count, right
        report(
            f"Epoch {epoch}: loss of steps {totals[0] / totals[2]:.2f}, "
            f"of words {totals[1] / len(lessons):.2f}, "
            f"right {totals[3] / totals[2]:.3f}, after {time.process_time():.0f} s of CPU"
        )
        yield epoch
