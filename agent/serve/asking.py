"""`POST /v1/ask`: one question, with its answer object whole or at the end of a stream."""

from __future__ import annotations

from functools import partial

from pydantic import Field
from starlette.responses import Response

from agent.answering.answer import Answer
from agent.as_of import read_as_of
from agent.dialogue.messages import intent_of
from agent.flow.events import Answered
from agent.serve.errors import ApiError, Json, json_text
from agent.serve.served import Served
from agent.serve.service import Asking, Service, Texts
from agent.serve.streaming import Stream
from indices.history.moments import version_at
from indices.time.value import Time

JSON_LINES = "application/x-ndjson"


class Question(Asking):
    question: str
    history: Texts = Field(default=[], description="The user's earlier messages, oldest first.")
    previous: Answer | str | None = Field(default=None, description="The last answer, or its text.")
    stream: bool | None = Field(default=None, description="Lines of JSON: a model's steps, then the answer.")


async def answer(service: Service, body: Question) -> Response:
    served = await service.catalog.current(body.model)
    # The caller is told the date, so that a download can run the query just as it ran now.
    body.as_of = str(read_as_of(body.as_of or service.settings.as_of or Time.today()))
    work = partial(service.answered, body.question, body.history, body, previous=body.previous, served=served)
    return Stream(work, _Steps(body, served)) if body.stream else Json((await work()).answer.to_dict())


class Lines:
    """A stream with a JSON object on each line."""

    media_type = JSON_LINES

    def opening(self) -> list[str]:
        return []

    def failure(self, error: ApiError) -> list[str]:
        return self.line(error.body)

    @staticmethod
    def line(data: object) -> list[str]:
        return [f"{json_text(data)}\n"]


class _Steps(Lines):
    def __init__(self, body: Question, served: Served) -> None:
        self._body, self._index = body, served.resources.index

    def progress(self, line: str | None) -> list[str]:
        return self.line({"step": line} if line else {})

    def result(self, answered: Answered) -> list[str]:
        body, dialogue, versions = self._body, answered.dialogue, self._index.versions
        version = version_at(versions, body.known_at, self._index.timezone) if body.known_at else versions[-1]
        said = {"answer": answered.answer.to_dict(), "history": dialogue.questions, "pick": dialogue.picks}
        return self.line(
            said | {"intent": intent_of(body.question), "as_of": body.as_of, "version": version.digest}
        )
