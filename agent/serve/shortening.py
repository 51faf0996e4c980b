"""An answer cut to a size that a stream's line or an agent's context can take."""

from __future__ import annotations

from typing import Any

from agent.answering.answer import Answer
from agent.serve.errors import json_text

_LEAST_CHARACTERS = 20


class Shortened(Answer):
    """The answer. If `truncated`, its lists or texts are cut; `answers_total` counts all the answers."""

    truncated: bool = False
    answers_total: int = 0


def size(data: object) -> int:
    return len(json_text(data).encode())


def shortened(answer: Answer, most_bytes: int, offset: int = 0) -> Shortened:
    """Lists are cut first, all to one length so that parallel ones stay so; then texts."""
    whole = answer.to_dict()
    parallel: list[list[Any]] = [whole[name] for name in ("answers", "answer_ids", "scores", "predicted")]
    for rows in (*parallel, whole["table"]["rows"] if answer.table else []):
        del rows[:offset]
    del whole["predictions"][: sum(answer.predicted[:offset])]
    kept, items, characters = whole, most_bytes // 4, most_bytes
    while size(kept) > most_bytes and characters > _LEAST_CHARACTERS:
        kept = _cut(whole, items, characters)
        items, characters = (items // 2, characters) if items > 2 else (items, characters // 2)
    return Shortened(**kept, truncated=kept != whole, answers_total=len(answer.answers))


def _cut(value: Any, items: int, characters: int) -> Any:
    match value:
        case str() if len(value) > characters:
            return f"{value[:characters]}…"
        case list():
            return [_cut(item, items, characters) for item in value[:items]]
        case dict():
            return {name: _cut(item, items, characters) for name, item in value.items()}
    return value
