"""QALD JSON, the format of the QALD challenges and GERBIL, as a file of questions."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from indices.errors import InputError

_TRUTH = {True: "yes", False: "no"}


def is_qald(document: object) -> bool:
    questions = document.get("questions") if isinstance(document, dict) else None
    return isinstance(questions, list) and all(isinstance(question, dict) for question in questions)


def qald_records(path: Path, document: Any) -> Iterator[tuple[str, object]]:
    """The English wording of each question, with every value of its answers."""
    for number, item in enumerate(document["questions"], 1):
        place = f"{path}, question {number}"
        try:
            yield place, _record(item) if isinstance(item.get("question"), list) else item
        except (AttributeError, KeyError, TypeError):
            raise InputError(f"{place}: its wordings, query or answers are not as QALD has them.") from None
        except StopIteration:
            raise InputError(f"{place}: there is no English wording.") from None


def _record(item: dict[str, Any]) -> dict[str, Any]:
    english = (
        one["string"] for one in item["question"] if one.get("language", "en").lower().startswith("en")
    )
    record = {"id": item.get("id"), "question": next(english), "sparql": item.get("query", {}).get("sparql")}
    if item.get("answers") is not None:
        record["answers"] = list(dict.fromkeys(value for one in item["answers"] for value in _values(one)))
    return record


def _values(result: dict[str, Any]) -> list[str]:
    if "boolean" in result:
        return [_TRUTH[str(result["boolean"]).lower() == "true"]]
    return [term["value"] for row in result.get("results", {}).get("bindings", []) for term in row.values()]
