"""What a model says that words of the question mean. The user is told, so that no guess is silent."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from pydantic import BaseModel, Field
from rapidfuzz import fuzz

from agent.llm.quoting import quoted_name
from agent.understanding.turn import Turn
from agent.verification.claims import Claims
from agent.verification.errors import UnfaithfulError
from agent.verification.vocabulary import Vocabulary
from indices.text import fold

_PLAINLY_ALIKE = 85
"""A value that is spelled so like the words, or holds them, needs no note."""


class Meaning(BaseModel):
    words: str = Field(description="Copied from the question.")
    values: list[str] = Field(
        [],
        description="What they are in the query. Empty if they describe all of the data, and select nothing.",
    )


class Declared(NamedTuple):
    tokens: set[int]
    values: str
    notes: list[str]


def quoted_from(turn: Turn, words: str) -> list[int]:
    """The tokens of the question that hold these words, if it has them in this order."""
    wanted = fold(words).replace(" ", "")
    places = [at for at, token in enumerate(turn.question.tokens) if token.folded]
    for first in range(len(places) if wanted else 0):
        spelled = ""
        for end, at in enumerate(places[first:], first + 1):
            spelled += turn.question.tokens[at].folded.replace(" ", "")
            if spelled == wanted:
                return places[first:end]
            if not wanted.startswith(spelled):
                break
    return []


def declared(turn: Turn, meanings: Sequence[Meaning], claims: Claims, vocabulary: Vocabulary) -> Declared:
    """Only words of the question and values of the query reach a note."""
    in_query = {fold(text): text for text in (*(own.text for own in claims.constants), *claims.figures)}
    tokens, values, notes = set[int](), list[str](), list[str]()
    for meaning in meanings:
        if not (places := quoted_from(turn, meaning.words)):
            continue
        words = turn.question.written(places)
        meant = [in_query[fold(value)] for value in meaning.values if fold(value) in in_query]
        is_part = any(f" {fold(words)} " in f" {fold(value)} " for value in meant)
        if meant and not is_part and _is_a_thing(words, meant, vocabulary):
            raise UnfaithfulError(
                f"The data has {quoted_name(words)} itself. Put nothing else in its place.",
                f'it puts another name for "{words}"',
            )
        if not meaning.values:
            notes.append(f'"{words}" was taken to describe all of the data')
        elif len(meant) > 1 or (
            meant and fuzz.token_set_ratio(words, meant[0], processor=fold) < _PLAINLY_ALIKE
        ):
            notes.append(f'"{words}" was taken to mean {", ".join(meant)}')
        elif not meant:
            notes.append(f'"{words}" is not in the data by that name, so check the reading')
        tokens.update(places)
        values += meant
    return Declared(tokens, " ".join(values), notes)


def _is_a_thing(words: str, meant: Sequence[str], vocabulary: Vocabulary) -> bool:
    """Whether the words are a value too, in the graph or in the column of those that replace them."""
    columns = {(cell.table, cell.column) for value in meant for cell in vocabulary.cells(value)}
    if columns:
        return any((cell.table, cell.column) in columns for cell in vocabulary.cells(words))
    return vocabulary.uses_graph and vocabulary.has_name(words) and any(map(vocabulary.has_name, meant))
