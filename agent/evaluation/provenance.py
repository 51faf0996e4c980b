"""Digests of all that an answer depends on, so that answers from another run are never taken for its own."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from pathlib import Path

from agent.evaluation.questions import Question
from agent.resources import Resources

CAUSES = {
    "question": "for other questions",
    "index": "from another index, or before its facts changed",
    "parts": "with other trained parts",
    "settings": "with other settings",
    "code": "by another version of tkgqa",
}

# These may be changed to get a stopped run going again, since no answer depends on them.
_NEUTRAL = {"llm_api_key", "llm_timeout", "llm_retries", "llm_concurrency", "home", "encoder"}
_COVERED_ELSEWHERE = {"aliases", "as_of", "known_at"}


def of_run(resources: Resources) -> dict[str, str]:
    index, settings = resources.index, resources.settings
    folders = [index.parts.folder(name) for name in sorted(index.parts.cards())]
    values = settings.model_dump(mode="json", exclude=_NEUTRAL | _COVERED_ELSEWHERE)
    return {
        "index": _digest([index.version, index.encoder.name]),
        "parts": _contents(path for folder in folders if folder for path in sorted(folder.rglob("*"))),
        "settings": _digest([values, _contents([settings.aliases] if settings.aliases else [])]),
        "code": _code(),
    }


def of_question(question: Question) -> str:
    return _digest([question.id, question.question, question.history, str(question.as_of)])


@cache
def _code() -> str:
    roots = [Path(str(files(package))) for package in ("agent", "retriever", "indices")]
    return _contents(p for root in roots for p in sorted(root.rglob("*")) if "__pycache__" not in p.parts)


def _contents(paths: Iterable[Path]) -> str:
    return _digest([hashlib.sha256(path.read_bytes()).hexdigest() for path in paths if path.is_file()])


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]
