"""Files of questions, with or without their answers."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from agent.as_of import read_as_of
from agent.evaluation.records import field_name, read_records
from indices.errors import InputError
from indices.time.value import Time

_PUBLISHED_NAMES = {"quid": "id", "qtype": "type", "qlabel": "complexity"}


@dataclass(frozen=True, slots=True)
class Question:
    """`answers` is None where the file gives none, and empty where it says that there is no answer."""

    id: str | int
    question: str
    answers: tuple[str, ...] | None = None
    type: str | None = None
    as_of: Time | None = None
    history: tuple[str, ...] = ()
    hard_answers: tuple[str, ...] | None = None
    extra: dict[str, Any] = field(default_factory=dict)


def read_questions(path: Path | str) -> list[Question]:
    """Read JSON Lines, a JSON list or CSV, plain or gzipped. A question with no id gets its position."""
    questions = []
    for position, (place, record) in enumerate(read_records(Path(path)), 1):
        try:
            questions.append(_question(record, position))
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
    if not questions:
        raise InputError(f"{path} holds no questions.")
    return questions


def _question(record: object, position: int) -> Question:
    if not isinstance(record, dict):
        raise InputError('expected an object such as {"question": "..."}.')
    fields = {field_name(key): value for key, value in record.items() if value is not None and value != ""}
    for published, name in _PUBLISHED_NAMES.items():
        if published in fields:
            fields.setdefault(name, fields.pop(published))
    text = fields.pop("question", None)
    if not isinstance(text, str) or not text.strip():
        raise InputError("'question' is missing, empty or not text.")
    identifier, kind, as_of = fields.pop("id", position), fields.pop("type", None), fields.pop("as_of", None)
    return Question(
        id=identifier if type(identifier) is int else _text("id", identifier),
        question=text.strip(),
        answers=_texts("answers", fields.pop("answers", None)),
        type=None if kind is None else _text("type", kind),
        as_of=None if as_of is None else read_as_of(_text("as_of", as_of)),
        history=_texts("history", fields.pop("history", None)) or (),
        hard_answers=_texts("hard_answers", fields.pop("hard_answers", None)),
        extra=fields,
    )


def _texts(name: str, values: object) -> tuple[str, ...] | None:
    if values is None:
        return None
    return tuple(_text(name, value) for value in (values if isinstance(values, list) else [values]))


def _text(name: str, value: object) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case float() if value.is_integer():
            return str(int(value))
        case str() | int() | float():
            return str(value).strip()
    raise InputError(f"'{name}' holds {value!r:.60}, which is not text or a number.")
