"""Lessons in the work folder, since reading tens of thousands of questions takes minutes."""

from __future__ import annotations

import json
from collections.abc import Callable
from pathlib import Path

import numpy as np

from agent.routes.predict import queries
from agent.understanding.hearing import Heard
from training.aqua.lessons import Lesson

_HEARD = ("states", "terms", "spans", "signals", "parts")


def kept(folder: Path, make: Callable[[], list[Lesson]]) -> list[Lesson]:
    if (file := folder / "lessons.npz").is_file():
        return _read(file)
    if lessons := make():
        _write(lessons, draft := folder / "draft.npz")
        draft.replace(file)
    return lessons


def _write(lessons: list[Lesson], file: Path) -> None:
    columns = {name: [getattr(one.heard, name) for one in lessons] for name in _HEARD}
    columns["answers"] = [one.answers for one in lessons]
    arrays = {name: np.concatenate(own) for name, own in columns.items()}
    arrays |= {f"{name} ends": np.cumsum(list(map(len, own)))[:-1] for name, own in columns.items()}
    rest = json.dumps([(one.text, one.query, one.is_made) for one in lessons])
    np.savez(file, allow_pickle=False, rest=np.frombuffer(rest.encode(), np.uint8), **arrays)


def _read(file: Path) -> list[Lesson]:
    with np.load(file) as stored:
        columns = [np.split(stored[name], stored[f"{name} ends"]) for name in (*_HEARD, "answers")]
        rest = json.loads(stored["rest"].tobytes())
    lessons = []
    for (text, query, is_made), states, terms, spans, signals, parts, answers in zip(
        rest, *columns, strict=True
    ):
        paths = query and tuple(queries.Path(anchor, tuple(roles)) for anchor, roles in query[1])
        heard = Heard(states, terms, spans, signals, parts)
        lessons.append(
            Lesson(text, heard, query and queries.Query(query[0], paths, query[2]), answers, is_made)
        )
    return lessons
