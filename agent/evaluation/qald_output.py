"""An evaluation's answers as QALD JSON, which GERBIL scores."""

from __future__ import annotations

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from agent.evaluation.records import read_text
from indices.errors import InputError
from indices.rdf.iris import is_iri

_SYSTEM = "tkgqa"


class QaldOutput:
    """It takes the place only of a file that it wrote itself, since gold answers come in the same format."""

    def __init__(self, path: Path, questions: Path, out: Path | None) -> None:
        if path.suffix.lower() == ".gz" or path.resolve() in (questions.resolve(), out and out.resolve()):
            raise InputError(f"Cannot write QALD JSON to {path}: name a plain file of its own.")
        if path.exists() and (not path.is_file() or _object(path).get("system") != _SYSTEM):
            raise InputError(f"{path} exists and is not the output of an evaluation. Name another.")
        self._path = path
        self._dataset = _object(questions).get("dataset") or {"id": questions.name.partition(".")[0]}
        self._questions: list[dict[str, Any]] = []

    def add(self, answer: Mapping[str, Any]) -> None:
        """`answer` is an answer object with its id."""
        self._questions.append(
            {
                "id": answer["id"],
                "question": [{"language": "en", "string": answer["question"]}],
                "query": {"sparql": answer["sparql"]} if answer["sparql"] else {},
                "answers": [_result(answer)],
            }
        )

    def write(self) -> None:
        path, document = (
            self._path,
            {"dataset": self._dataset, "system": _SYSTEM, "questions": self._questions},
        )
        data = json.dumps(document, ensure_ascii=False, indent=1).encode(errors="backslashreplace")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            (draft := path.with_name(f".{path.name}.draft")).write_bytes(data)
            draft.replace(path)
        except OSError as error:
            raise InputError(f"Cannot write answers to {path}: {error.strerror}.") from None


def _object(path: Path) -> dict[str, Any]:
    """The file's QALD document, or nothing."""
    with suppress(InputError, ValueError, RecursionError):
        if path.is_file() and isinstance(found := json.loads(read_text(path)), dict) and "questions" in found:
            return found
    return {}


def _result(answer: Mapping[str, Any]) -> dict[str, Any]:
    if answer["answers"] in (["yes"], ["no"]) and answer["text"].startswith(("Yes.", "No.")):
        return {"head": {}, "boolean": answer["answers"] == ["yes"]}
    pairs = zip(answer["answers"], answer["answer_ids"], strict=True)
    terms = (
        {"type": "uri", "value": id} if is_iri(id) else {"type": "literal", "value": name}
        for name, id in pairs
    )
    return {"head": {"vars": ["result"]}, "results": {"bindings": [{"result": term} for term in terms]}}
