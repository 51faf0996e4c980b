"""Checks a question against the limits before any work is done on it."""

from __future__ import annotations

from collections.abc import Sequence

from agent.settings import Settings
from indices.errors import InputError


class QuestionError(InputError):
    """One question cannot be asked. Others can."""


def check_question(question: str, settings: Settings) -> None:
    if fault := _fault(question, settings):
        raise QuestionError(fault)


def check_plan_text(plan: str, settings: Settings) -> None:
    if len(plan) > settings.max_plan_length:
        raise InputError(
            f"The plan has {len(plan):,} characters, and the limit is "
            f"{settings.max_plan_length:,} (TKGQA_MAX_PLAN_LENGTH)."
        )


def recent_history(history: Sequence[str], settings: Settings) -> tuple[str, ...]:
    """The latest messages, without any that would have been refused when it was asked."""
    return tuple(message for message in history[-settings.max_history :] if not _fault(message, settings))


def _fault(question: str, settings: Settings) -> str | None:
    if len(question) > settings.max_question_length:
        return (
            f"The question has {len(question):,} characters, and the limit is "
            f"{settings.max_question_length:,} (TKGQA_MAX_QUESTION_LENGTH)."
        )
    if not question.strip():
        return "The question is empty."
    if question.encode(errors="replace").decode() != question:
        return "The question is not valid UTF-8 text."
    return None
