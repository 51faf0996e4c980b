"""`POST /v1/ask`: one question, with its answer object whole or at the end of a stream."""

from __future__ import annotations

from functools import partial

from pydantic import Field
from starlette.responses import Response

from agent.answering.answer import Answer
from agent.flow.events import Answered
from agent.serve.errors import ApiError, Json, json_text
from agent.serve.service import Asking, Service, Texts
from agent.serve.streaming import Stream

JSON_LINES = "application/x-ndjson"


class Question(Asking):
    question: str
    history: Texts = Field(default=[], description="The user's earlier messages, oldest first.")
    previous: Answer | str | None = Field(default=None, description="The last answer, or its text.")
    stream: bool | None = Field(default=None, description="Lines of JSON: a model's steps, then the answer.")


async def answer(service: Service, body: Question) -> Response:
    work = partial(service.answered, body.question, body.history, body, previous=body.previous)
    return Stream(work, _Lines()) if body.stream else Json((await work()).answer.to_dict())


class _Lines:
    media_type = JSON_LINES

    def opening(self) -> list[str]:
        return []

    def progress(self, line: str | None) -> list[str]:
        return _line({"step": line} if line else {})

    def result(self, answered: Answered) -> list[str]:
        dialogue = answered.dialogue
        return _line(
            {"answer": answered.answer.to_dict(), "history": dialogue.questions, "pick": dialogue.picks}
        )

    def failure(self, error: ApiError) -> list[str]:
        return _line(error.body)


def _line(data: object) -> list[str]:
    return [f"{json_text(data)}\n"]
